"""Opening whatever a user names, as far as that is the same for tagging and classification."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import DataError
from .files import (
    WHOLE_FILE_FACTOR,
    Row,
    check_memory,
    decode,
    looks_like_json,
    read_bytes,
    read_json,
    refusing,
    split_lines,
)
from .report import ReadReport
from .sentences import is_dataset, memory_rows
from .tables import Cells, IsHeader, find_sheet, find_table

if TYPE_CHECKING:
    from datasets import Dataset

_MAGIC = {b"PAR1": "parquet", b"PK\x03\x04": "excel"}
_PART_SIZE = 100_000
_BLANK_LINE = re.compile(r"\n[ \t\r,;]*+\n")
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
        is_json = looks_like_json(self.text) or {".json", ".jsonl"} & set(self.path.suffixes)
        return "json" if is_json else "text"

    def records(self) -> list[Row]:
        check_memory(self.path, len(self.data), WHOLE_FILE_FACTOR)
        return list(read_json(self.path, self.text))

    def table(self, is_header: IsHeader) -> Cells | None:
        if self.container == "excel":
            return find_sheet(self.path, self.data, is_header, self.report)
        return find_table(self.path, self.head, lambda: self.lines, is_header)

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


def lower_keys(fields: Any) -> dict[str, Any]:
    return {str(key).lower(): value for key, value in fields.items()} if isinstance(fields, dict) else {}


def first_of(fields: dict[str, Any], names: Sequence[str]) -> Any:
    return next((fields[name] for name in names if fields.get(name) is not None), None)
