"""One reader per kind of annotation file. Each gives rows of words and tags that remember their place."""
