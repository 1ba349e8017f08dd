"""Telling a classification set from a tagged corpus."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import DataError
from .files import parse_literal
from .formats.sheets import sheet_columns
from .labels import flag_columns
from .schemes import are_tags
from .sentences import find_column
from .sources import Source
from .texts import LABEL_COLUMNS, file_rows, holds_texts


def data_kind(
    path: Path, encoding: str | None = None, split: str = "train", text_columns: Sequence[str] | None = None
) -> str:
    """`classification` if the rows have a text and labels that are not tags or spans; else `tagging`."""
    source = Source(path.expanduser(), encoding)
    if source.container == "folder":
        return "tagging"
    try:
        rows, _ = file_rows(source, split, text_columns, None)
    except DataError:
        # With the header of a classification set, its reader has the better message.
        header = source.head[0].lower() if source.container == "text" else ""
        return "classification" if "label" in header and (text_columns or "text" in header) else "tagging"
    records = [one for _, one in rows if isinstance(one, dict) and (text_columns or holds_texts(one))]
    if records and source.report.format in ("csv", "excel") and not (text_columns or ())[1:]:
        # A sheet of mentions may have brought a column such as `category` along.
        sheet = sheet_columns(rows[:200], text_columns[0] if text_columns else None)
        if sheet and len(set(sheet[1]) - {*LABEL_COLUMNS, "text_b", *flag_columns(records, ())}) > 1:
            return "tagging"
    if source.report.format == "rasa" and any(fields["spans"] for fields in records):
        return "tagging"
    if records and not any(find_column(fields, LABEL_COLUMNS) for fields in records):
        return "classification" if flag_columns(records, ()) else "tagging"
    labels = [fields.get(find_column(fields, LABEL_COLUMNS)) for fields in records]
    given = [one for one in labels if one not in ("", [], "[]")]
    parts = [
        part for one in given for part in (one if isinstance(one, list) else re.findall(r"[\w-]+", str(one)))
    ]
    return (
        "classification" if not are_tags(parts) and 2 * sum(map(_is_class, given)) > len(given) else "tagging"
    )


def _is_class(label: Any) -> bool:
    """A name or a number, or a list or mapping of those. Spans are lists of lists or of mappings."""
    label = parse_literal(label) if isinstance(label, str) and label[:1] == "[" else label
    parts = list(label) if isinstance(label, list | dict) else [label]
    parts = [
        one.get("label") if isinstance(one, dict) and one.keys() == {"label", "score"} else one
        for one in parts
    ]
    return all(isinstance(one, str | int) for one in parts) and not _repeats(parts)


def _repeats(parts: list[Any]) -> bool:
    """A tag for each word has repeats, and a list of classes has none."""
    return len(set(parts)) < len(parts)
