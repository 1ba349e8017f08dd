"""What a user runs: label, train, score and save; and choosing what to label next."""
