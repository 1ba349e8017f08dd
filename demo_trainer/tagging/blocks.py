"""Cutting a very long document into blocks, so that memory does not grow with it."""

import re
from collections.abc import Iterator

BLOCK_LENGTH = 100_000  # Characters.
# Where a block had best end: with a paragraph, a sentence, a line or a word.
_ENDS = [re.compile(one) for one in (r"\n\s*\n", r"(?<=\w{3}[.!?])(?=\s)|(?<=[。！？])", r"\n", r"(?=\s)")]


def blocks(text: str, length: int | None = None, slack: float = 0.1) -> Iterator[tuple[int, str]]:
    """Each block's start in the text, and its own text. There is at least one.

    To end at a good place, a block may fall short of `length` by the share `slack`.
    """
    start, length = 0, length or BLOCK_LENGTH
    while len(text) - start > length:
        limit = start + length
        found = (pattern.search(text, limit - int(slack * length), limit) for pattern in _ENDS)
        end = next((one.end() for one in found if one), limit)
        yield start, text[start:end]
        start = end
    yield start, text[start:]
