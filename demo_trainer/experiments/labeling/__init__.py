"""The labelling loop, measured with a simulated labeller who answers with a corpus's own labels."""
