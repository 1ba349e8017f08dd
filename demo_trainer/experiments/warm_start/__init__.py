"""Making a warm start: a low-rank adapter that has learned other people's entity types."""
