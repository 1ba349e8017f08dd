"""The unit that a file's offsets count in. Tools differ, and their exports do not say."""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, product
from typing import NamedTuple

from ..errors import DataError
from .report import ReadReport
from .schemes import Span


class Marked(NamedTuple):
    """A span as the file has it, and its words if the file quotes them."""

    span: Span
    quoted: str | None = None


class Annotated(NamedTuple):
    place: str
    text: str
    marks: list[Marked]
    words: list[tuple[int, int]] | None = None
    labelled_types: object = None  # As the record has it. It is checked with the rest of the row.


class Unit(NamedTuple):
    """`line_end` is what a line end counts, where the tool saw another kind than the text has."""

    encoding: str
    line_end: int | None

    def __str__(self) -> str:
        name = {"utf-32-le": "characters", "utf-16-le": "UTF-16 units", "utf-8": "UTF-8 bytes"}[self.encoding]
        return name + f", with {self.line_end} for a line end" * bool(self.line_end)

    def spans(self, text: str, marks: Sequence[Marked]) -> list[Span]:
        """In characters. An offset inside a character, or beyond the text, ends up beyond it."""
        if self == CHARACTERS or not marks or (text.isascii() and "\n" not in text):
            return [one.span for one in marks]
        size = len(" ".encode(self.encoding))
        widths = {char: len(char.encode(self.encoding, "surrogatepass")) // size for char in set(text)}
        if self.line_end:
            widths.update({"\r": 0, "\n": self.line_end})
        offsets = list(accumulate(map(widths.__getitem__, text), initial=0))

        def index(offset: int) -> int:
            at = bisect_left(offsets, offset)
            return at if offsets[at : at + 1] == [offset] else len(text) + 1

        return [Span(index(start), index(end), type_) for (start, end, type_), _ in marks]


_UNITS = [Unit(name, ends) for ends, name in product((None, 1, 2), ("utf-32-le", "utf-16-le", "utf-8"))]
CHARACTERS, _BROWSERS = _UNITS[:2]


def in_characters(records: Sequence[Annotated], report: ReadReport) -> list[list[Span]]:
    """Each record's spans. Quoted words settle its unit; the others share the one that cuts fewest words."""
    is_quoted = [any(mark.quoted is not None for mark in one.marks) for one in records]
    unit = _common_unit([one for one, quoted in zip(records, is_quoted, strict=True) if not quoted], report)
    return [
        _by_quotes(one) if quoted else unit.spans(one.text, one.marks)
        for one, quoted in zip(records, is_quoted, strict=True)
    ]


def _by_quotes(record: Annotated) -> list[Span]:
    text = record.text

    def misses(spans: list[Span]) -> list[str]:
        pairs = zip(spans, (mark.quoted for mark in record.marks), strict=True)
        found = ((text[a:b] if b <= len(text) else "", words) for (a, b, _), words in pairs)
        return [words for own, words in found if words and not _is_quoted(own, words)]

    for unit in _UNITS:
        if not misses(spans := unit.spans(record.text, record.marks)):
            return spans
    raise DataError(
        f"{record.place}: the text does not have {misses([one.span for one in record.marks])[0]!r:.60} at "
        "that span's offsets. If you corrected the words, correct start and end too. Else export it again."
    )


def _is_quoted(found: str, quoted: str) -> bool:
    # Label Studio spells out \n.
    return found.split() in (quoted.split(), quoted.replace("\\n", "\n").split())


def _common_unit(records: Sequence[Annotated], report: ReadReport) -> Unit:
    open_ = [one for one in records if one.marks and (not one.text.isascii() or "\n" in one.text)]
    misfits = {
        unit: [_misfits(one.text, unit.spans(one.text, one.marks)) for one in open_] for unit in _UNITS
    }
    totals = {unit: sum(own) for unit, own in misfits.items()}
    usual = _BROWSERS if report.format == "doccano" else CHARACTERS
    best = min(_UNITS, key=lambda unit: (totals[unit], unit != usual))
    # Slips of the mouse fit no unit. A record in which both units agree says nothing about them.
    telling = [at for at, one in enumerate(open_) if _is_moved(one, best)]
    if 2 * sum(misfits[best][at] for at in telling) > sum(misfits[CHARACTERS][at] for at in telling):
        best = CHARACTERS
    for one in open_:
        spans = best.spans(one.text, one.marks)
        report.note("offset_unit", f"{one.place}, in {best}", _is_moved(one, best))
        rivals = (unit.spans(one.text, one.marks) for unit in _UNITS if totals[unit] <= totals[best])
        report.note("unsure_unit", f"{one.place}, in {best}", any(other != spans for other in rivals))
    return best


def _is_moved(record: Annotated, unit: Unit) -> bool:
    return unit.spans(record.text, record.marks) != CHARACTERS.spans(record.text, record.marks)


def _misfits(text: str, spans: Sequence[Span]) -> int:
    """A span that leaves the text or cuts a word counts thrice. A blank at its edge is a common slip."""
    total = 0
    for start, end, _ in spans:
        if not 0 <= start < end <= len(text) or is_inside_word(text, start) or is_inside_word(text, end):
            total += 3
        elif text[start].isspace() or text[end - 1].isspace():
            total += 1 if text[start:end].strip() else 3
    return total


def is_inside_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and is_spaced_letter(text[at - 1]) and is_spaced_letter(text[at])


def is_spaced_letter(char: str) -> bool:
    return char.isalnum() and unicodedata.east_asian_width(char) != "W"
