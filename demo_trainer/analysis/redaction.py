"""Giving inputs back as they came, with each entity replaced by its type."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ..data.inputs import Input, Layout, field_names
from ..data.words import repair_surrogates
from .writers import Prediction, as_cell, character_spans, csv_lines, heading, to_json


def redact(text: str, entities: Prediction) -> str:
    """The text with each entity replaced by its type in brackets.

    Example:
        >>> redact("Ada wrote.", [{"entity_group": "person", "start": 0, "end": 3}])
        '[person] wrote.'
    """
    parts = []
    position = 0
    for start, end, type_ in character_spans(entities):
        parts += [text[position:start], f"[{type_}]"]
        position = end
    return "".join([*parts, text[position:]])


def redacted_input(one: Input, entities: Prediction) -> Input:
    """Its column of texts is spelled as in its file again, and an empty cell stays as it was."""
    text = redact(one.texts[0], entities)
    column = one.columns[0]
    fields = {}
    for name, value in one.fields.items():
        if name.lower() == column.lower():
            fields[column] = text if entities else value
        else:
            fields[name] = value
    return one._replace(texts=(text,), fields=fields)


def as_table(inputs: Sequence[Input]) -> list[list[object]]:
    """The header and the rows."""
    names = field_names(inputs)
    rows = ([as_cell(one.fields.get(name)) for name in names] for one in inputs)
    return [[*names], *rows]


def as_written(inputs: Iterable[Input]) -> Iterator[str]:
    """The parts of a file like the one that the inputs came from. Lines and records come one by one."""
    inputs = iter(inputs)
    first = next(inputs, None)
    if first is None:
        return
    inputs = chain([first], inputs)
    layout = first.layout
    if layout.kind == "text":
        yield from map(as_text, inputs)
    elif layout.kind == "folder":
        yield from map(_under_its_path, inputs)
    elif layout.kind == "jsonl":
        yield from (one.layout.around(to_json(one.fields)) for one in inputs)
    elif layout.kind == "json":
        records = ",\n".join(to_json(one.fields) for one in inputs)
        yield f"[\n{records}\n]\n"
    elif layout.kind == "csv":
        yield _as_csv(as_table(list(inputs)), layout)
    else:
        yield layout.mark + csv_lines(as_table(list(inputs)))


def as_text(one: Input) -> str:
    return one.layout.around(repair_surrogates(one.texts[0]))


def _under_its_path(one: Input) -> str:
    text = one.texts[0]
    missing_end = "" if text.endswith("\n") else "\n"
    return heading(one) + text + missing_end


def _as_csv(rows: Iterable[Iterable[object]], layout: Layout) -> str:
    """Nothing is escaped: each cell begins as it did in the user's own CSV file, or with a bracket."""
    file = io.StringIO()
    csv.writer(file, delimiter=layout.delimiter, lineterminator=layout.line_end).writerows(rows)
    return layout.mark + file.getvalue()
