"""Argument parsing for the command and the recipes."""
