"""Recognising a file's format, and handing it to that format's reader."""

import re
from collections.abc import Iterable, Sequence

from ...errors import DataError, check_choice
from ..cells import Cells
from ..files import Row
from ..rows import class_names, find_column
from ..schemes import are_tags, looks_like_tag
from ..sources import Source
from .brat import is_brat, read_brat
from .columns import named_columns, read_columns, split_columns
from .conllu import looks_like_conllu, read_conllu
from .dialects import is_python, read_python
from .inline import looks_like_inline, read_inline
from .joined import joining_sign, read_joined
from .rasa import is_rasa, read_rasa
from .records import read_records, with_columns, with_lists
from .sheets import read_sheets
from .webanno import is_webanno, read_webanno

_JSON = ("json", "jsonl", "doccano", "prodigy", "label_studio")
FORMATS = (
    "conll",
    "conllu",
    "csv",
    "excel",
    "inline",
    "joined",
    "sheet",
    "brat",
    "rasa",
    "webanno",
    "python",
    "parquet",
    "datasets",
    *_JSON,
)


def read_file(
    source: Source,
    format: str | None,
    split: str,
    tokens_column: str | None,
    tags_column: str | None,
    types: Sequence[str] | None = None,
) -> tuple[list[Row], Sequence[str] | None]:
    """The rows, with the columns asked for or else the usual ones, and any stored names of integer tags."""
    path, report = source.path, source.report
    columns = tokens_column, tags_column
    if format is not None:
        check_choice("format", format, FORMATS)
    is_guess = format is None
    report.format = format = format or _recognise(source)
    if format in ("parquet", "datasets"):
        dataset = source.dataset(split)
        names = class_names(dataset, tags_column)
        return list(read_records(source.rows_of(dataset), report, *columns)), names
    if format in _JSON:
        return list(read_records(source.records(), report, *columns)), None
    if format in ("rasa", "python"):
        records = list((read_rasa if format == "rasa" else read_python)(path, source.text))
        return list(read_records(records, report, *columns)), None

    if format == "sheet" or (is_guess and not tags_column and _may_be_sheet(source, format)):
        sheet = read_sheets(source, tokens_column, types, split)
        if sheet is not None:
            return [with_columns(row, *columns) for row in sheet], None
    if format == "sheet":
        raise DataError(f"{path}: no column behind the texts lists words from them. Add one for each type.")

    rows: Iterable[Row]
    if format == "brat":
        rows = read_brat(path, source.encoding, report)
    elif format == "conllu":
        rows = read_conllu(path, source.lines)
    elif format == "webanno":
        rows = read_webanno(path, source.lines, report)
    elif format == "inline":
        lines = (Row(f"{path}, line {number}", line) for number, line in enumerate(source.lines, 1))
        rows = read_inline(lines, report)
    elif format == "joined":
        rows = read_joined(path, source.lines)
    else:
        return _read_words(source, split, is_guess, *columns), None
    return [with_columns(row, *columns) for row in rows], None


def _read_words(source: Source, split: str, is_guess: bool, words: str | None, tags: str | None) -> list[Row]:
    """Columns of words and of tags, under a header or without one."""
    report = source.report
    tables = source.tables(lambda names: _columns(names, words, tags) is not None, split)
    if not tables and source.container == "excel":
        raise DataError(
            f"{source.path}: no worksheet has the columns word and tag, or a column of texts beside one that "
            "lists words from them. Add such a header as its first row."
        )
    if not tables:
        parts = (split_columns(source.path, *part) for part in source.parts())
        try:
            return [
                with_columns(row, words, tags)
                for row in read_columns(source.path, parts, report, words, tags)
            ]
        except DataError:
            if is_guess and not _shows_tags(source.head):
                raise _unknown(source) from None
            raise
    source.note_unread(tables)
    report.format = "csv" if report.format == "conll" else report.format
    rows: list[Row] = []
    for table in tables:
        if _holds_sentences(table.cells, words, tags):
            rows += read_records(with_lists(table.rows), report, words, tags)
        else:
            found = read_columns(table.name, [table.cells], report, words, tags)
            rows += (with_columns(row, words, tags) for row in found)
    return rows


def _may_be_sheet(source: Source, format: str) -> bool:
    is_named_so = not {".csv", ".tsv"}.isdisjoint(one.lower() for one in source.path.suffixes)
    return format == "excel" or (format in ("conll", "inline") and is_named_so)


def _recognise(source: Source) -> str:
    if source.container == "folder" or (source.container == "text" and is_brat(source.path)):
        return "brat"
    if source.container != "text":
        return source.container
    for name, fits in {"webanno": is_webanno, "rasa": is_rasa, "python": is_python}.items():
        if fits(source.text):
            return name
    if looks_like_conllu(source.head):
        return "conllu"
    if joining_sign(source.head):
        return "joined"
    return "inline" if looks_like_inline(source.head, source.text) else "conll"


def _columns(header: Sequence[str], words: str | None, tags: str | None) -> tuple[int, int] | None:
    """`sentence` holds the words only if nothing else does: it may number them."""
    return named_columns(header, words, tags) or named_columns(header, words or "sentence", tags)


def _holds_sentences(table: Cells, tokens_column: str | None, tags_column: str | None) -> bool:
    """Whether each row is a whole sentence, and not a word."""
    _, tag = _columns(table[0][1], tokens_column, tags_column) or (0, 0)
    cells = [row[tag].strip() for _, row in table[1:] if tag < len(row)]
    lists = [parts for cell in cells if (parts := cell.replace(",", " ").split())[1:]]
    has_tag_lists = 2 * sum(all(map(looks_like_tag, one)) and are_tags(one) for one in lists) > len(lists)
    return has_tag_lists or any(cell.startswith("[") for cell in cells)


def _shows_tags(lines: Sequence[str]) -> bool:
    rows = [re.split(r"[\s,;\"]+", line) for line in lines[:200] if line.strip()]
    return 4 * sum(any(looks_like_tag(cell) or cell == "0" for cell in row) for row in rows) > len(rows)


def _unknown(source: Source) -> DataError:
    number, line = next((entry for entry in enumerate(source.head, 1) if entry[1].strip()), (1, ""))
    names = [name.strip('" ') for name in re.split("[,;\t]", line)]
    seen = "No line has inline markup, and no column holds tags"
    if find_column(names, ["text"]) and (column := find_column(names, ["entities", "spans"])):
        seen = f"It is a table, and its column {column!r} holds prose, not lists such as [[0, 3, 'PER']]"
    return DataError(
        f"{source.path}, line {number}: the format of {line[:80]!r} is not known. {seen}. "
        f"Write sentences such as [Ada](person) wrote, or use one of these formats: {', '.join(FORMATS)}."
    )
