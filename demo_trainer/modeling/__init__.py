"""Loading and running encoders, whatever their task."""
