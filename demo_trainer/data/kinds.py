"""Telling a classification set from a tagged corpus."""

from pathlib import Path
from typing import Any

from ..errors import DataError
from .schemes import looks_like_tag
from .sentences import find_column
from .sources import Source
from .texts import LABEL_COLUMNS, file_rows, holds_texts


def data_kind(path: Path, encoding: str | None = None, split: str = "train") -> str:
    """`classification` if the rows have a text and one label that is not a word's tag; else `tagging`."""
    source = Source(path.expanduser(), encoding)
    if source.container == "folder":
        return "tagging"
    try:
        rows, _ = file_rows(source, split, None, None)
    except DataError:
        # With the header of a classification set, its reader has the better message.
        header = source.lines[0].lower() if source.container == "text" else ""
        return "classification" if "label" in header and "text" in header else "tagging"
    records = [fields for _, fields in rows if isinstance(fields, dict) and holds_texts(fields)]
    labels = [fields.get(find_column(fields, LABEL_COLUMNS)) for fields in records]
    return "classification" if 2 * sum(map(_is_class, labels)) > len(rows) else "tagging"


def _is_class(label: Any) -> bool:
    label = label[0] if isinstance(label, list) and len(label) == 1 else label
    is_name = isinstance(label, str) and label[:1] not in ("", "[") and not looks_like_tag(label)
    return is_name or isinstance(label, int)
