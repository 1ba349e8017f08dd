"""Choosing examples, rendering them, and freezing the result."""
