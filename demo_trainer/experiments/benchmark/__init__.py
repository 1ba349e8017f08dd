"""Speed and memory of every way to tag and train, measured side by side."""
