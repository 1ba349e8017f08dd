"""Sequence labelling with a demonstration: training, scoring and prediction."""
