"""Checkpoints on disk and on the Hub, and their model cards."""
