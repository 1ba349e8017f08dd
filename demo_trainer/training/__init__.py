"""The settings and the trainer that both tasks share."""
