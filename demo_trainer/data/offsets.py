"""The row of a text whose spans count characters, by rules that are counted in a report."""

from collections.abc import Sequence

from .alignment import Offsets
from .files import Row
from .report import ReadReport
from .rows import GAPS_COLUMN, LINES_COLUMN, checked_spans
from .schemes import Span, spans_to_tags
from .sentences import Sentence
from .words import is_letter, repair_surrogates


def tagged_row(
    place: str, text: str, spans: Sequence[Span], report: ReadReport, words: Offsets | None = None
) -> Row | None:
    """`words` are the file's own, if it has any."""
    text = repair_surrogates(text)
    spans = checked_spans(text, spans, place, report)
    sentence = Sentence.from_text(text, spans, words)
    if not sentence.words:
        report.note("blank_text", place)
        return None
    for span in spans:
        report.note("inside_word", place, _cuts_letters(text, span.start) or _cuts_letters(text, span.end))
    tags = spans_to_tags(sentence.spans, len(sentence.words))
    fields = {"tokens": list(sentence.words), "ner_tags": tags, GAPS_COLUMN: sentence.gaps}
    return Row(place, {**fields, LINES_COLUMN: sentence.line_starts} if sentence.line_starts else fields)


def _cuts_letters(text: str, at: int) -> bool:
    """In a script with letter case, that is often a slip of the mouse. In others it is usual."""
    pair = text[max(0, at - 1) : at + 1]
    return len(pair) == 2 and all(map(is_letter, pair)) and pair.lower() != pair.upper()
