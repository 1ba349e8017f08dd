"""Running a model for other programs: the HTTP server and the spaCy component."""
