"""Whole runs, from files to scores."""
