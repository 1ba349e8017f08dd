"""Whole runs as plain functions: train a tagger, train a classifier, cross-validate, suggest."""
