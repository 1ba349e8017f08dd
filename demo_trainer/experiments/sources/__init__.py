"""The public sources of the papers' corpora, and building a data folder from them."""
