"""The public sources of the corpora, and building a data folder from them."""
