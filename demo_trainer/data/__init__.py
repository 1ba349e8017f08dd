"""Corpora: reading files, tag schemes, K-shot sampling and the embedded sample."""
