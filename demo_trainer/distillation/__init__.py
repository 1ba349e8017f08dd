"""Label words and unlabelled text, turned into an ordinary tagger."""
