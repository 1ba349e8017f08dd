"""The texts that a model is to label, read as a stream from a file, a folder or standard input."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextvars import copy_context
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import Any, Literal, NamedTuple, TypeVar

from ..errors import DataError
from .files import MAX_RECORD_CHARACTERS, Row, endings, mark_of, read_json, stream_lines
from .folders import text_files
from .report import ReadReport
from .sources import Source, lower_keys
from .tables import IsHeader, Table, header_splits

FIELDS = {1: ("text",), 2: ("text_a", "text_b")}

Item = TypeVar("Item")

_TABLE_ENDINGS = (".json", ".csv", ".tsv", ".xlsx", ".parquet")


class Layout(NamedTuple):
    """How an input stood in its file, so that it can be written back alike.

    Attributes:
        kind: What held it. A `sheet` is a workbook, or a CSV file whose cells this package has escaped.
        mark: The byte-order mark, if there was one.
        line_end: What followed the text or its row.
        delimiter: What stood between the cells of `csv`.
    """

    kind: Literal["text", "folder", "jsonl", "json", "csv", "sheet"] = "text"
    mark: str = ""
    line_end: str = "\n"
    delimiter: str = ","

    def around(self, text: str) -> str:
        return self.mark + text + self.line_end


class Input(NamedTuple):
    """One thing to label.

    Attributes:
        texts: Its text, or the two of a pair.
        fields: Its whole record or row, texts included. A folder's file has `path` and `text`.
        columns: The names of the texts among those, as the file spells them.
        id: From `read_inputs`: a file's path within its folder, a row's own `id`, or else its number from 1.
        layout: How it stood in its file.
    """

    texts: tuple[str, ...]
    fields: dict[str, Any]
    columns: tuple[str, ...] = FIELDS[1]
    id: str = ""
    layout: Layout = Layout()

    @classmethod
    def of(cls, *texts: str) -> "Input":
        columns = FIELDS[len(texts)]
        return cls(texts, dict(zip(columns, texts, strict=True)), columns)

    @property
    def others(self) -> dict[str, Any]:
        """Its fields without its texts."""
        own = {name.lower() for name in self.columns}
        return {name: value for name, value in self.fields.items() if name.lower() not in own}


def read_inputs(
    path: Path | None,
    columns: Sequence[str] | None = None,
    format: str | None = None,
    encoding: str | None = None,
    report: ReadReport | None = None,
) -> Iterator[Input]:
    """Each input in order, empty ones too. Only a table is read whole; the rest is read as it is asked for.

    Args:
        path: A file or a folder; None for standard input.
        columns: The column of texts, if not `text`, or the two of a pair.
        format: `lines`, `document`, `jsonl` or `table`; by default as `input_format` says.
        encoding: By default it is detected.
        report: Collects what reading had to decide. Without one, that is logged after the last input.

    Example:
        >>> from demo_trainer.data.embedded import reviews_path
        >>> first = next(read_inputs(reviews_path("train")))
        >>> first.id, len(first.texts), list(first.others)
        ('1', 1, ['label'])
    """
    noted = report or ReadReport()
    format = format or input_format(path, bool(columns))
    inputs = _read(path, columns or FIELDS[1], format, encoding, noted)
    for number, one in enumerate(inputs, 1):
        own = lower_keys(one.others).get("id")
        yield one._replace(id=one.id or str(number if own in (None, "") else own))
    if report is None:
        noted.warn()


def input_format(path: Path | None, has_columns: bool = False) -> str:
    """By the file's ending, or else by whether the user has named columns."""
    if path is None:
        return "jsonl" if has_columns else "lines"
    if path.is_dir():
        return "table" if Source(path).container == "datasets" else "document"
    ending = Path(path.name.removesuffix(".gz")).suffix.lower()
    if ending == ".jsonl":
        return "jsonl"
    return "table" if has_columns or ending in _TABLE_ENDINGS else "lines"


def _read(
    path: Path | None, columns: Sequence[str], format: str, encoding: str | None, report: ReadReport
) -> Iterable[Input]:
    if format == "document" and len(columns) == 2:
        raise DataError("A model for pairs cannot read a document. Give it lines, records or a table.")
    if path and path.is_dir() and format != input_format(path):
        raise DataError(f"{path} is a folder, whose files are documents. To read {format}, name one file.")
    if format == "table":
        if path is None:
            raise DataError("A table needs --file. For standard input, choose lines or jsonl.")
        return from_table(path, columns, encoding, report)
    if path and path.is_dir():
        return _from_folder(path, encoding, report)
    name = str(path or "standard input")
    lines = _lines(path, name, encoding, report)
    if format == "document":
        text, layout = _bare(_joined(lines, name))
        return [Input.of(text)._replace(layout=layout)]
    return _from_json_lines(lines, name, columns) if format == "jsonl" else _from_lines(lines, columns)


def _lines(path: Path | None, name: str, encoding: str | None, report: ReadReport) -> Iterator[Row]:
    # A file of its own: Python aborts at exit if a thread still waits on sys.stdin.
    with open(path or sys.stdin.fileno(), "rb", closefd=path is not None) as file:
        yield from stream_lines(file, name, encoding, report)


def _bare(written: str) -> tuple[str, Layout]:
    """The text without its byte-order mark and its last line end, and those two."""
    mark = "\ufeff" if written.startswith("\ufeff") else ""
    text = written.removeprefix(mark).removesuffix("\n").removesuffix("\r")
    return text, Layout("text", mark, written[len(mark) + len(text) :])


def _joined(lines: Iterable[Row], name: str) -> str:
    """With its own line ends, so that offsets count the file's characters."""
    parts = []
    size = 0
    for _, line in lines:
        parts.append(line)
        size += len(line)
        if size > MAX_RECORD_CHARACTERS:
            advice = "Split it, or read it alone with --input_format lines."
            raise DataError(f"{name}: is longer than {MAX_RECORD_CHARACTERS:,} characters. {advice}")
    return "".join(parts)


def _from_lines(lines: Iterable[Row], columns: Sequence[str]) -> Iterator[Input]:
    """Each line is a text, or two with a tab between them."""
    for place, written in lines:
        line, layout = _bare(written)
        texts = line.split("\t") if len(columns) == 2 else [line]
        if len(texts) != len(columns):
            raise DataError(f"{place}: this model takes pairs. Write two texts with one tab between them.")
        yield Input.of(*texts)._replace(layout=layout)


def _from_folder(folder: Path, encoding: str | None, report: ReadReport) -> Iterator[Input]:
    path = None
    for path in text_files(folder, report):
        written = _joined(_lines(path, str(path), encoding, report), str(path))
        mark = _bare(written)[1].mark
        text = written.removeprefix(mark)
        fields = {"path": str(path), "text": text}
        yield Input(
            (text,), fields, id=path.relative_to(folder).as_posix(), layout=Layout("folder", mark, "")
        )
    if path is None:
        raise DataError(f"{folder} holds no text file. Save the documents there as plain text.")


def _from_json_lines(lines: Iterable[Row], name: str, columns: Sequence[str]) -> Iterator[Input]:
    for number, (_, written) in enumerate(lines, 1):
        line, layout = _bare(written)
        yield from _with_texts(read_json(name, line, number), columns, layout._replace(kind="jsonl"))


def from_table(
    path: Path, columns: Sequence[str], encoding: str | None, report: ReadReport
) -> Iterator[Input]:
    """A CSV, TSV, Excel, JSON or Parquet file, which is read whole."""
    source = Source(path, encoding, report)
    if source.container in ("parquet", "datasets"):
        return _with_texts(source.rows_of(source.dataset("train")), columns, Layout("jsonl"))
    if source.container == "json":
        is_array = source.text.lstrip().startswith("[")
        return _with_texts(source.records(), columns, Layout("json" if is_array else "jsonl"))
    wanted = {name.lower() for name in columns}

    def is_header(names: Sequence[str]) -> bool:
        return wanted <= {name.lower() for name in names}

    tables = source.tables(is_header, split="")
    if not tables:
        advice = "Name yours with --text_columns, or pass --input_format lines."
        raise DataError(f"{path}: has no header with the columns {list(columns)}. {advice}")
    source.note_unread(tables)
    rows = [row for table in tables for row in table.rows]
    return _with_texts(rows, columns, _table_layout(source, tables[0], is_header))


def _table_layout(source: Source, table: Table, is_header: IsHeader) -> Layout:
    if table.worksheet is not None or (table.legend and table.legend.escaped):
        return Layout("sheet", mark_of(source.data))
    delimiter = next(one for _, one, names in header_splits(source.head) if is_header(names))
    if len(table.header) == 1 and ".tsv" not in endings(source.path):  # Its header shows no delimiter.
        delimiter = ","
    line_end = re.search(r"\r\n|\r|\n", source.text)
    return Layout("csv", mark_of(source.data), line_end[0] if line_end else "\n", delimiter)


def _with_texts(rows: Iterable[Row], columns: Sequence[str], layout: Layout) -> Iterator[Input]:
    """`columns` name the texts, in any letter case. An empty one is an empty text."""
    usual = {name for names in FIELDS.values() for name in names} & set(columns)
    for place, record in rows:
        given = record if isinstance(record, dict) else {}
        spellings = {key.lower(): key for key in given}
        own = tuple(spellings.get(name.lower(), name) for name in columns)
        if not all(name in given and isinstance(given[name], str | None) for name in own):
            advice = "Add them, or name yours with --text_columns."
            raise DataError(f"{place}: expected an object with the text fields {list(columns)}. {advice}")
        fields = {key.lower() if key.lower() in usual else key: value for key, value in given.items()}
        yield Input(tuple(str(given[name] or "") for name in own), fields, own, layout=layout)


def field_names(inputs: Iterable[Input]) -> list[str]:
    """In the order in which they first occur."""
    return list(dict.fromkeys(name for one in inputs for name in one.fields))


def refuse_table(texts: object) -> None:
    """Looping over a `DataFrame` gives the names of its columns, which a model would take for the texts."""
    names = getattr(texts, "column_names", getattr(texts, "columns", None))
    if names is not None:
        raise DataError(
            f"Expected texts, and got a table with the columns {list(names)}. "
            "Pass its column of texts, as in table['text']."
        )


def as_they_arrive(items: Iterable[Item], most: int) -> Iterator[list[Item]]:
    """Batches of whatever is there already: full ones from a file, and single lines from a slow pipe."""
    queue: Queue[tuple[bool, Any]] = Queue(most)

    def read() -> None:
        try:
            for item in items:
                queue.put((True, item))
            queue.put((False, None))
        except Exception as error:
            queue.put((False, error))

    Thread(target=copy_context().run, args=[read], daemon=True).start()  # Errors name settings as flags.
    while True:
        entries = [queue.get()]
        while entries[-1][0] and len(entries) < most and not queue.empty():
            entries.append(queue.get())
        if batch := [item for is_item, item in entries if is_item]:
            yield batch
        if not entries[-1][0]:
            if entries[-1][1] is not None:
                raise entries[-1][1]
            return
