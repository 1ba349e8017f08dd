"""Between a text's characters and its pieces, such as words or tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from .schemes import Span

Offsets = list[tuple[int, int]]  # The start and end of each piece, in order.


def covering(pieces: Sequence[tuple[int, int]], start: int, end: int) -> tuple[int, int]:
    """The first piece that has one of these characters, and the piece after the last that has.

    Example:
        >>> covering([(0, 3), (4, 9), (10, 12)], 5, 11)
        (1, 3)
    """
    first = bisect_right(pieces, start, key=lambda piece: piece[1])
    return first, max(first, bisect_left(pieces, end, key=lambda piece: piece[0]))


def in_pieces(spans: Iterable[Span], pieces: Sequence[tuple[int, int]]) -> list[Span]:
    """Spans of characters as spans of pieces. A piece that two spans share goes to the first."""
    moved: list[Span] = []
    for start, end, type_ in spans:
        first, last = covering(pieces, start, end)
        first = max(first, moved[-1].end) if moved else first
        if first < last:
            moved.append(Span(first, last, type_))
    return moved


def in_characters(spans: Iterable[Span], pieces: Sequence[tuple[int, int]]) -> list[Span]:
    return [Span(pieces[start][0], pieces[end - 1][1], type_) for start, end, type_ in spans]


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Without the blanks at its edges. Of blanks alone, the start is left."""
    kept = text[start:end].rstrip()
    return start + len(kept) - len(kept.lstrip()), start + len(kept)


def cut_words(text: str, words: Offsets, spans: Sequence[Span]) -> Offsets:
    """The words, cut so that each span starts and ends with one. The spans have no blank at an edge."""
    starts, ends = {start for start, _ in words}, {end for _, end in words}
    cuts = {span.start for span in spans} - starts | {span.end for span in spans} - ends
    if not cuts:
        return words
    pieces = []
    for start, end in pairwise(sorted({*starts, *ends, *cuts})):
        first, last = covering(words, start, end)
        # Between two words there may be an invisible character, and a span may start or end with it.
        is_wanted = first < last or start in cuts or end in cuts
        if is_wanted and text[start:end].strip():
            pieces.append(trimmed(text, start, end))
    return pieces


def locate(text: str, words: Iterable[str]) -> Offsets | None:
    """Where each word stands in the text. None if they are not its words, in order."""
    offsets, end = [], 0
    for word in words:
        start = text.find(word, end)
        if start < 0 or not word:
            return None
        end = start + len(word)
        offsets.append((start, end))
    return offsets


def gaps_between(text: str, words: Offsets) -> tuple[str, ...]:
    """What stands before each word, and after the last."""
    edges = [0, *(at for word in words for at in word), len(text)]
    return tuple(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
