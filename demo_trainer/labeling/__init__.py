"""Labelling with a model that learns from every answer: the loop, its store and its page."""
