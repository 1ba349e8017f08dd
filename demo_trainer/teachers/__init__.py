"""Teachers: text in, labels with their confidence and origin out."""
