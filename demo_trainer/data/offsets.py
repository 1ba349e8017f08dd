"""From spans of characters to spans of words, by rules that are counted in a report."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from ..errors import DataError
from .files import Row
from .report import ReadReport
from .schemes import Span, spans_to_tags, without_overlaps
from .sentences import LINES_COLUMN
from .words import WORD_PATTERNS, line_starts, repair_surrogates, split_words

Offsets = list[tuple[int, int]]


def tagged_row(
    place: str, text: str, spans: Sequence[Span], report: ReadReport, words: Offsets | None = None
) -> Row | None:
    """The row of a text whose `spans` count characters. `words` are the file's own, if it has any."""
    text = repair_surrogates(text)
    for start, end, type_ in spans:
        if not 0 <= start <= end <= len(text):
            raise DataError(
                f"{place}: the {type_!r:.40} span {start} to {end} is not within the text's {len(text)} "
                "characters. Export the file again, and do not edit its texts."
            )
    words = words or split_words(text, WORD_PATTERNS["punctuation"])
    words = _split_at_punctuation(text, words, spans, place, report)
    starts, ends = [start for start, _ in words], [end for _, end in words]
    found = []
    for start, end, type_ in spans:
        first, last = bisect_right(ends, start), bisect_left(starts, end)
        if first >= last or start == end:
            report.note("blank_span", place)
        else:
            report.note("widened", place, starts[first] < start or ends[last - 1] > end)
            found.append(Span(first, last, type_))
    if not words:
        report.note("blank_text", place)
        return None
    tags = spans_to_tags(without_overlaps(found, len(words), place, report), len(words))
    fields = {"tokens": [text[start:end] for start, end in words], "ner_tags": tags}
    return Row(place, {**fields, LINES_COLUMN: lines} if (lines := line_starts(text, words)) else fields)


def _split_at_punctuation(
    text: str, words: Offsets, spans: Sequence[Span], place: str, report: ReadReport
) -> Offsets:
    """`London` of `London-based` is meant as it is marked; `Londo` of `London` is a slip of the mouse."""

    def is_letter(char: str) -> bool:
        return char.isalnum() or unicodedata.category(char) in ("Mn", "Mc", "Cf")

    edges = sorted({at for span in spans for at in span[:2] if 0 < at < len(text) and span.start < span.end})
    cuts = [at for at in edges if not (is_letter(text[at - 1]) and is_letter(text[at]))]
    pieces: Offsets = []
    for start, end in words:
        inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        report.note("word_split", place, bool(inner))
        pieces += zip([start, *inner], [*inner, end], strict=True)
    return pieces
