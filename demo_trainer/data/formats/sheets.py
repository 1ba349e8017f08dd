"""Sheets: a row per text, and for each type a column that lists its mentions.

`predict` writes them, people correct them, and `train` finds each mention in its text again.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...errors import DataError
from ..cells import Cells, MergedCell
from ..files import Row
from ..legend import is_legend
from ..offsets import tagged_row
from ..report import ReadReport
from ..rows import LABELLED_COLUMN
from ..schemes import Span, are_tags
from ..sources import Source
from ..tables import Table, UnclearSheet
from .columns import named_columns
from .mentions import read_cell
from .sheet_columns import TEXT_NAMES, own_column_advice, sheet_columns, text_column


def sheet_tables(source: Source, wanted: str | None, split: str = "train") -> list[tuple[Table, str]]:
    """The tables that have a row per text, each with its column of texts."""
    usual = {wanted.lower()} if wanted else set(TEXT_NAMES)

    def names_the_text(names: Sequence[str]) -> bool:
        return any(map(is_legend, names)) or (len(names) > 1 and any(name.lower() in usual for name in names))

    def is_full(names: Sequence[str]) -> bool:
        return len(names) > 1 and all(names[: max(2, sum(map(bool, names)))])

    found = []
    try:
        tables = source.tables(names_the_text, split)
        if not tables and wanted is None:
            tables = source.tables(is_full, split)
        for table in tables:
            has_tags = not table.legend and _has_tags(table.cells)
            table = table if table.legend else replace(table, is_escaped=table.worksheet is None)
            if not has_tags and (table.rows or table.legend) and (column := text_column(table, wanted)):
                found.append((table, column))
    except DataError:
        if source.container == "excel" or any(map(names_the_text, source.headers())):
            raise
    return found


def _has_tags(cells: Cells) -> bool:
    """In the last column, or in one that is named so."""
    _, tag = named_columns(cells[0][1], None, None) or (0, -1)
    columns = ([row[at] for _, row in cells if row[at:]] for at in {tag, -1})
    return any(map(are_tags, columns))


def read_sheets(
    source: Source, wanted: str | None, types: Sequence[str] | None, split: str
) -> list[Row] | None:
    """None if the file is no sheet. `types` names the columns of types, in place of the evidence."""
    rows: list[Row] = []
    read = []
    for table, column in sheet_tables(source, wanted, split):
        chosen = [name for name in table.names if name in (types or ()) and name != column]
        if not chosen and not (found := sheet_columns(table, column).types):
            continue
        if not types:
            chosen = found
            _note_guess(table, column, chosen, source.report)
        rows += _tagged(table, column, chosen, source.report)
        read.append(table)
    if not read:
        return None
    source.report.format = "sheet"
    source.note_unread(read)
    return rows


def _note_guess(table: Table, text: str, types: Sequence[str], report: ReadReport) -> None:
    legend = table.legend
    stated = (*legend.text, *legend.type, *legend.own) if legend else ()
    if any(name not in (text, *stated) for name in table.names):
        others = [name for name in table.names if name not in (text, *types)]
        report.note("sheet_columns", f"{table.name}, types {types}, other columns {others}")


def _tagged(table: Table, column: str, types: Sequence[str], report: ReadReport) -> Iterator[Row]:
    for place, fields in _with_merged_texts_joined(table.rows, column):
        text = fields[column]
        spans = _spans(place, text, {type_: fields[type_] for type_ in types}, table)
        if row := tagged_row(place, text, spans, report):
            yield Row(place, {**row.fields, LABELLED_COLUMN: types})


def _with_merged_texts_joined(rows: Sequence[Row], column: str) -> list[Row]:
    """A text that is merged over several rows has the mentions of all of them."""
    joined: list[Row] = []
    for place, fields in rows:
        if not joined or not isinstance(fields[column], MergedCell):
            joined.append(Row(place, dict(fields)))
            continue
        for name, cell in fields.items():
            if not isinstance(cell, MergedCell) and cell.strip():
                joined[-1].fields[name] += f"\n{cell}"
    return joined


def _spans(place: str, text: str, cells: Mapping[str, str], table: Table) -> list[Span]:
    mentions = [(one, type_) for type_, cell in cells.items() for one in read_cell(text, cell)]
    # Numbered and longer mentions take their places first.
    mentions.sort(key=lambda entry: (entry[0].number is None, -len(entry[0].words)))
    counts = Counter((one.words, one.number, type_) for one, type_ in mentions)
    taken = bytearray(len(text))
    spans = []
    for (words, number, places), type_ in mentions:
        count = counts.pop((words, number, type_), 0)
        if not count:  # It was placed when it was first listed.
            continue
        places = places if number is None else places[number - 1 : number]
        free = [(start, end) for start, end in places if not any(taken[start:end])]
        if not free or len(free) > count:
            is_stated = table.legend is not None and type_ in table.legend.type
            advice = "" if is_stated else f" {own_column_advice(type_)}"
            raise UnclearSheet(
                f"{place}, column {type_!r}: {_problem(words, len(places), len(free))}{advice}"
            )
        for start, end in free:
            taken[start:end] = b"\1" * (end - start)
            spans.append(Span(start, end, type_))
    return spans


def _problem(words: str, places: int, free: int) -> str:
    if not places:
        return (
            f"the text does not have {words!r:.60} there. Copy the words from the text, into a cell of text."
        )
    if not free:
        return f"{words!r:.60} is listed under another type too, or inside another mention. Remove one."
    advice = f"List it that often, or say which, as in '{words:.60} (#2)'."
    return f"the text has {words!r:.60} {free} times. {advice}"
