"""Recognising a file's format, and handing it to that format's reader."""

from collections.abc import Iterable, Sequence

from ...errors import DataError, check_choice
from ..files import Row
from ..sentences import class_names
from ..sources import Source
from ..tables import Cells, table_rows
from .brat import is_brat, read_brat
from .columns import named_columns, read_columns, split_columns
from .conllu import looks_like_conllu, read_conllu
from .inline import looks_like_inline, read_inline
from .records import read_records, with_columns, with_lists

_JSON = ("json", "jsonl", "doccano", "prodigy", "label_studio")
FORMATS = ("conll", "conllu", "csv", "excel", "inline", "brat", "parquet", "datasets", *_JSON)


def read_file(
    source: Source, format: str | None, split: str, tokens_column: str | None, tags_column: str | None
) -> tuple[list[Row], Sequence[str] | None]:
    """The rows, with the columns asked for or else the usual ones, and any stored names of integer tags."""
    path, report, columns = source.path, source.report, (tokens_column, tags_column)
    if format is not None:
        check_choice("format", format, FORMATS)
    report.format = format = format or _recognise(source)
    if format in ("parquet", "datasets"):
        dataset = source.dataset(split)
        names = class_names(dataset, tags_column)
        return list(read_records(source.rows_of(dataset), report, *columns)), names
    if format in _JSON:
        return list(read_records(source.records(), report, *columns)), None

    rows: Iterable[Row]
    if format == "brat":
        rows = read_brat(path, source.encoding, report)
    elif format == "conllu":
        rows = read_conllu(path, source.lines)
    elif format == "inline":
        lines = (Row(f"{path}, line {number}", line) for number, line in enumerate(source.lines, 1))
        rows = read_inline(lines, report)
    else:
        table = source.table(lambda names: named_columns(names, *columns) is not None)
        if table is None and source.container == "excel":
            raise DataError(
                f"{path}: no sheet has a header with the columns word and tag. Add one as its first row."
            )
        report.format = "csv" if table and format == "conll" else format
        if table and _holds_lists(table, *columns):
            return list(read_records(with_lists(table_rows(path, table)), report, *columns)), None
        rows = read_columns(path, table or split_columns(path, source.lines), report, *columns)
    return [with_columns(row, *columns) for row in rows], None


def _recognise(source: Source) -> str:
    if source.container == "folder" or (source.container == "text" and is_brat(source.path)):
        return "brat"
    if source.container != "text":
        return source.container
    if looks_like_conllu(source.lines):
        return "conllu"
    return "inline" if looks_like_inline(source.lines) else "conll"


def _holds_lists(table: Cells, tokens_column: str | None, tags_column: str | None) -> bool:
    """Whether each row is a whole sentence, and not a word."""
    _, tag = named_columns(table[0][1], tokens_column, tags_column) or (0, 0)
    return any(row[tag].startswith("[") for _, row in table[1:] if tag < len(row))
