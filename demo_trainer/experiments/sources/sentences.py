"""Tagged sentences, and the blocks of lines that hold them in a source."""

from collections.abc import Iterator
from itertools import groupby

Sentence = list[tuple[str, str]]
"""Each word with its BIO tag."""


def blocks(data: bytes, comment: str | tuple[str, ...] = ()) -> Iterator[list[str]]:
    """The lines of each sentence, without those that start with `comment`."""
    lines = (line for line in data.decode().split("\n") if not line.startswith(comment))
    return (list(block) for is_text, block in groupby(lines, lambda line: bool(line.strip())) if is_text)


def bio_tags(entity_type: str | None, length: int) -> list[str]:
    return [f"{'I' if at else 'B'}-{entity_type}" if entity_type else "O" for at in range(length)]
