"""Records with words and tags, or with a text and spans of characters, as annotation tools export them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from ...errors import DataError
from ..files import Row, parse_literal
from ..offsets import Offsets, tagged_row
from ..report import ReadReport
from ..rows import LABELLED_COLUMN, TOKEN_COLUMNS
from ..schemes import Span, are_tags
from ..sources import first_of, lower_keys
from ..units import Annotated, Marked, in_characters
from .dialects import plain_records
from .label_studio import is_task, leaf, task_results

_TEXTS = ("text", "sentence", "content", "data", "full_text")
_SPANS = ("spans", "entities", "ents", "label", "labels", "annotations", "ner")
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_TYPES = ("label", "labels", "type", "entity_group", "entity_type", "entity", "tag", "taxonomy")
_STARTS = ("start", "start_offset", "start_char", "start_position", "begin")
_ENDS = ("end", "end_offset", "end_char", "end_position")
_PAIRS = ("span", "offsets", "offset", "position")


def with_lists(rows: Sequence[Row]) -> list[Row]:
    """A table's cells that hold a list, as pandas and Label Studio write them, become lists."""

    def parsed(key: str, cell: str) -> object:
        if key.lower() == "text":
            return cell
        cell = cell.strip()
        return parse_literal(cell) if cell.startswith("[") and cell.endswith("]") else cell or None

    return [Row(place, {key: parsed(key, cell) for key, cell in fields.items()}) for place, fields in rows]


def read_records(
    rows: Sequence[Row], report: ReadReport, tokens_column: str | None, tags_column: str | None
) -> Iterator[Row]:
    """Rows with words and tags pass as they are. The others get those, under the names asked for."""
    span_keys = [tags_column.lower()] if tags_column else _SPANS
    rows = list(plain_records(rows, report))
    has_spans = any(first_of(lower_keys(row.fields), span_keys) is not None for row in rows)
    found: list[Row | Annotated] = []
    for place, stored in rows:
        fields = lower_keys(stored)
        if fields.get("answer") in ("reject", "ignore"):
            report.note("rejected", place)
        elif not is_task(stored) and _has_tags(fields, tokens_column):
            found.append(Row(place, stored))
        elif record := _from_spans(place, stored, span_keys, has_spans, report):
            found.append(record)
    found = _joined(found, report) if report.format == "prodigy" else found
    spans = iter(in_characters([one for one in found if isinstance(one, Annotated)], report))
    for one in found:
        if isinstance(one, Row):
            yield one
        elif row := tagged_row(one.place, one.text, next(spans), report, one.words):
            report.note("no_span", one.place, report.format == "doccano" and not one.marks)
            if one.labelled_types is not None:
                row.fields[LABELLED_COLUMN] = one.labelled_types
            yield with_columns(row, tokens_column, tags_column)


def _joined(records: list[Row | Annotated], report: ReadReport) -> list[Row | Annotated]:
    """Prodigy's `ner.teach` asks about one span at a time, so a text has a record for each."""
    first: dict[str, Annotated] = {}
    kept = []
    for one in records:
        if isinstance(one, Annotated) and len(one.marks) == 1 and first.setdefault(one.text, one) is not one:
            report.note("joined", one.place)
            first[one.text].marks.extend({*one.marks} - {*first[one.text].marks})
        else:
            kept.append(one)
    return kept


def with_columns(row: Row, tokens_column: str | None, tags_column: str | None) -> Row:
    """A reader's row, with its words and tags under the names that were asked for."""
    names = {"tokens": tokens_column, "ner_tags": tags_column}
    return Row(row.place, {names.get(key) or key: value for key, value in row.fields.items()})


def _has_tags(fields: dict[str, Any], tokens_column: str | None) -> bool:
    if not isinstance(_text_of(fields), str) or "ner_tags" in fields:
        return True
    tokens = first_of(fields, [tokens_column.lower()] if tokens_column else TOKEN_COLUMNS)
    has_words = isinstance(tokens, list) and not any(isinstance(one, dict) for one in tokens)
    lists = {key: value for key, value in fields.items() if isinstance(value, list) and value}
    has_offsets = any(isinstance(one, list | dict) for key in _SPANS for one in lists.get(key, ()))
    # Beside spans, a list of strings may be the parts of speech.
    has_tag_list = any(
        isinstance(one[0], int) or are_tags(one) or "O" in one for one in lists.values() if one is not tokens
    )
    return has_words and (has_tag_list or not (has_offsets or first_of(fields, _SPANS) == []))


def _text_of(fields: dict[str, Any]) -> Any:
    """Label Studio's short export keeps the project's own name for the text."""
    if (text := first_of(fields, _TEXTS)) is not None or not fields.keys() & {"annotator", "annotation_id"}:
        return text
    others = [value for key, value in fields.items() if isinstance(value, str) and key not in _BOOKKEEPING]
    return max(others, key=len, default=None)


def _from_spans(
    place: str, stored: dict[str, Any], span_keys: Sequence[str], has_spans: bool, report: ReadReport
) -> Annotated | None:
    fields = lower_keys(stored)
    if is_task(stored):
        found = task_results(place, stored, "labels", report)
        text = found[0].get("text", "") if found else ""
        return found and Annotated(place, text, _marks(place, found[1]))
    text = _text_of(fields)
    lists = [fields[key] for key in span_keys if isinstance(fields.get(key), list)]
    entries: list[object] = next((one for one in lists if one), [])
    if "answer" in fields or "_input_hash" in fields:
        report.format = "prodigy"
    elif "comments" in fields or (entries and isinstance(entries[0], list) and "label" in fields):
        report.format = "doccano"
    if not lists and report.format != "prodigy":
        if not has_spans or first_of(fields, span_keys) is not None:
            raise DataError(
                f'{place}: a text without a list of spans; the fields are {list(stored)}. Add "spans": '
                "[[start, end, type], ...], or for a classifier use --kind classification or load_texts."
            )
        report.note("no_span_field", place)
    accepted = [one for one in entries if lower_keys(one).get("answer") not in ("reject", "ignore")]
    report.note("rejected", place, len(entries) - len(accepted))
    words = _own_words(text, fields.get("tokens"))
    return Annotated(place, text, _marks(place, accepted), words, fields.get(LABELLED_COLUMN))


def _own_words(text: str, tokens: object) -> Offsets | None:
    """Prodigy's tokens, if they are in order and cover the text."""
    if not isinstance(tokens, list) or not all(isinstance(one, dict) for one in tokens):
        return None
    offsets = [(_offset(one.get("start")), _offset(one.get("end"))) for one in tokens]
    edges = [0, *(at for pair in offsets for at in pair), len(text)]
    if any(type(at) is not int for at in edges) or any(a > b for a, b in pairwise(edges)):
        return None
    if any(text[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True)):
        return None
    return [(start, end) for start, end in offsets if text[start:end].strip()]


def _marks(place: str, entries: Sequence[object]) -> list[Marked]:
    marks = []
    for entry in entries:
        fields = lower_keys(entry)
        if isinstance(entry, list | tuple) and len(entry) == 3:
            fields = dict(zip(("start", "end", "label"), entry, strict=True))
        start, end = first_of(fields, _STARTS), first_of(fields, _ENDS)
        quoted = first_of(fields, ("text", "word", "entity_value"))
        pair = first_of(fields, _PAIRS)
        if start is None and isinstance(pair, list | tuple) and len(pair) == 2:
            start, end = pair
            quoted = quoted or fields.get("name")
        start, end = _offset(start), _offset(end)
        types = first_of(fields, _TYPES)
        types = [leaf(one) for one in (types if isinstance(types, list) else [types])]
        has_types = types and all(isinstance(one, str) and one.strip() for one in types)
        if type(start) is not int or type(end) is not int or not has_types:
            raise DataError(
                f"{place}: {entry!r:.80} is not a span. "
                f"Give its start and end in characters, and its type as text."
            )
        words = quoted if isinstance(quoted, str) else None
        marks += [Marked(Span(start, end, type_.strip()), words) for type_ in types]
    return marks


def _offset(value: object) -> Any:
    """pandas and spreadsheets turn 5 into 5.0 or "5"."""
    match = re.fullmatch(r"(\d{1,12})(\.0)?", str(value)) if isinstance(value, str | float) else None
    return int(match[1]) if match else value
