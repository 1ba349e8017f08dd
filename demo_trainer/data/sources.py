"""Opening whatever a user names, as far as that is the same for tagging and classification."""

from __future__ import annotations

import codecs
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ..errors import DataError
from .cells import LINES_ABOVE_HEADER
from .files import (
    WHOLE_FILE_FACTOR,
    Row,
    check_memory,
    decode,
    endings,
    looks_like_json,
    read_bytes,
    read_json,
    refusing,
    split_lines,
)
from .report import ReadReport
from .rows import is_dataset, memory_rows
from .tables import IsHeader, Table, UnclearSheet, find_table, header_splits
from .workbooks import Worksheet, read_worksheets

if TYPE_CHECKING:
    from datasets import Dataset

# A path or a Hub id; or a `Dataset`, a `DatasetDict`, a `DataFrame`, a list of rows or a dict of columns.
DataSource: TypeAlias = "str | os.PathLike[str] | Dataset | Iterable[Any]"

_MAGIC = {b"PAR1": "parquet", b"PK\x03\x04": "excel"}
_PART_SIZE = 100_000
_BLANK_LINE = re.compile(r"\n[ \t\r,;]*+\n")
_SPLITS = {
    "train": "train",
    "training": "train",
    "test": "test",
    "dev": "validation",
    "validation": "validation",
}
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


@dataclass
class Source:
    """A file or folder. It is read once, however many formats are tried on it."""

    path: Path
    encoding: str | None = None
    report: ReadReport = field(default_factory=ReadReport)

    @cached_property
    def data(self) -> bytes:
        return read_bytes(self.path)

    @cached_property
    def text(self) -> str:
        return decode(self.data, self.path, self.encoding, self.report)

    @cached_property
    def lines(self) -> list[str]:
        check_memory(self.path, len(self.data), WHOLE_FILE_FACTOR)
        return split_lines(self.path, self.text)

    @cached_property
    def head(self) -> list[str]:
        """The first lines, which show the format."""
        return split_lines(self.path, self.text[:_PART_SIZE])

    def parts(self) -> Iterator[tuple[list[str], int]]:
        """Some thousand lines at a time, up to a blank one, and the number of lines above them."""
        start = above = 0
        while start < len(self.text):
            blank = _BLANK_LINE.search(self.text, start + _PART_SIZE)
            end = blank.end() if blank else len(self.text)
            lines = split_lines(self.path, self.text[start:end], above)
            yield lines, above
            start, above = end, above + len(lines) - 1

    @cached_property
    def container(self) -> str:
        """`datasets`, `folder`, `parquet`, `excel`, `json` or `text`."""
        if self.path.is_dir():
            is_saved = any((self.path / name).is_file() for name in ("state.json", "dataset_dict.json"))
            return "datasets" if is_saved else "folder"
        if self.data.startswith(_OLD_EXCEL):
            advice = "Save it as .xlsx or CSV."
            raise DataError(f"{self.path}: this is an old Office file, or has a password. {advice}")
        if kind := _MAGIC.get(self.data[:4]):
            return kind
        is_json = looks_like_json(self.text) or {".json", ".jsonl"} & endings(self.path)
        return "json" if is_json else "text"

    def records(self) -> list[Row]:
        check_memory(self.path, len(self.data), WHOLE_FILE_FACTOR)
        return list(read_json(self.path, self.text))

    @cached_property
    def worksheets(self) -> list[Worksheet]:
        return read_worksheets(self.path, self.data)

    def headers(self) -> Iterator[list[str]]:
        """Whatever could be a text file's header."""
        return (names for _, _, names in header_splits(self.head))

    def tables(self, is_header: IsHeader, split: str = "train") -> list[Table]:
        """A text file's table, or each worksheet's, from the row that `is_header` accepts."""
        if self.container != "excel":
            cells = find_table(self.path, self.head, lambda: self.lines, is_header)
            is_quoted = self.data.startswith(codecs.BOM_UTF8 + b'"')
            return [Table(str(self.path), cells, is_quoted=is_quoted)] if cells else []
        tables = []
        for title, cells, _, unsolved in self._worksheets_of(split):
            top = ([cell.strip() for cell in row] for _, row in cells[:LINES_ABOVE_HEADER])
            start = next((at for at, names in enumerate(top) if is_header(names)), None)
            if start is None:
                continue
            name = f"{self.path}, worksheet {title!r}" if self.worksheets[1:] else str(self.path)
            if unsolved:
                raise UnclearSheet(
                    f"{name}, cell {unsolved[0]}: its formula has no stored value. "
                    "Open the file in a spreadsheet program and save it, or type the value."
                )
            tables.append(Table(name, cells[start:], title))
        return tables

    def _worksheets_of(self, split: str) -> list[Worksheet]:
        """A workbook may have a worksheet for each split, and then the test set must not be trained on."""
        visible = [one for one in self.worksheets if not one.is_hidden]
        splits = [_SPLITS.get(one.title.strip().lower()) for one in visible]
        if split in splits and len({*splits} - {None}) > 1:
            return [one for one, own in zip(visible, splits, strict=True) if own == split]
        return visible

    def note_unread(self, tables: Sequence[Table]) -> None:
        """Report the worksheets other than these."""
        if self.container == "excel":
            read = {table.worksheet for table in tables}
            unread = [one.title for one in self.worksheets if one.title not in read]
            self.report.note("other_sheet", f"{self.path}, {unread}", len(unread))

    def table_rows(self, is_header: IsHeader, split: str = "train") -> list[Row] | None:
        """The rows of all its tables; None if it has none."""
        tables = self.tables(is_header, split)
        if not tables:
            return None
        self.note_unread(tables)
        return [row for table in tables for row in table.rows]

    def dataset(self, split: str) -> Dataset:
        """A Parquet file, or a folder that `save_to_disk` wrote."""
        from datasets import Dataset, load_from_disk
        from pyarrow import parquet

        with refusing(f"{self.path}: cannot be read as a stored dataset", "Save it again."):
            if self.path.is_dir():
                return choose_split(load_from_disk(os.fspath(self.path)), split)
            return Dataset(parquet.read_table(io.BytesIO(self.data)))

    def rows_of(self, dataset: Dataset) -> list[Row]:
        with refusing(f"{self.path}: is damaged", "Save it again."):  # Arrow checks a text's bytes only now.
            return [Row(f"{self.path}, {place}", fields) for place, fields in memory_rows(dataset)]


def choose_split(dataset: Any, split: str) -> Any:
    if not is_dataset(dataset, "DatasetDict"):
        return dataset
    if split not in dataset:
        raise DataError(f"There is no split {split!r}. Choose one of {list(dataset)}.")
    return dataset[split]


def lower_keys(fields: object) -> dict[str, Any]:
    return {str(key).lower(): value for key, value in fields.items()} if isinstance(fields, dict) else {}


def first_of(fields: dict[str, Any], names: Sequence[str]) -> Any:
    return next((fields[name] for name in names if fields.get(name) is not None), None)
