"""Telling a classification set from a tagged corpus."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..errors import DataError
from .files import parse_literal
from .formats.sheet_columns import sheet_columns
from .formats.sheets import sheet_tables
from .labels import flag_columns
from .rows import find_column
from .schemes import are_tags
from .sources import Source
from .tables import Table, UnclearSheet
from .text_files import LABEL_COLUMNS, file_rows, predicted_column
from .texts import holds_texts


def data_kind(
    path: Path, encoding: str | None = None, split: str = "train", text_columns: Sequence[str] | None = None
) -> str:
    """`classification` if the rows have a text and labels that are not tags or spans; else `tagging`.

    Args:
        path: A file or folder.
        encoding: The file's, if it is not to be detected.
        split: The split of a saved dataset, or the worksheet of that name.
        text_columns: The column of texts, or the two of a pair, if their names are unusual.

    Raises:
        DataError: A table could be either.
    """
    source = Source(path.expanduser(), encoding)
    if source.container == "folder":
        return "tagging"
    try:
        rows = file_rows(source, split, text_columns, None).rows
    except DataError:
        # With the header of a classification set, its reader has the better message.
        header = source.head[0].lower() if source.container == "text" else ""
        return "classification" if "label" in header and (text_columns or "text" in header) else "tagging"
    if source.report.format == "sheet":
        return "classification"
    records = [one for _, one in rows if isinstance(one, dict) and (text_columns or holds_texts(one))]
    if not records or (source.report.format == "rasa" and any(fields["spans"] for fields in records)):
        return "tagging"
    if not _has_classes(records, predicted_column(rows)):
        return "tagging"
    if source.report.format in ("csv", "excel") and not (text_columns or ())[1:]:
        tables = sheet_tables(source, text_columns[0] if text_columns else None, split)
        if any(_has_types_too(table, text) for table, text in tables):
            return "tagging"
    return "classification"


def _has_classes(records: Sequence[dict[str, object]], column: str | None) -> bool:
    columns = [column or find_column(fields, LABEL_COLUMNS) for fields in records]
    if not any(columns):
        return bool(flag_columns(records, ()))
    labels = [fields.get(name or "") for fields, name in zip(records, columns, strict=True)]
    given = [one for one in labels if one not in ("", [], "[]")]
    parts: list[object] = []
    for one in given:
        parts += one if isinstance(one, list) else re.findall(r"[\w-]+", str(one))
    return not are_tags(parts) and 2 * sum(map(_is_class, given)) > len(given)


def _has_types_too(table: Table, text: str) -> bool:
    """Whether a table with classes is a sheet of mentions, which has brought such a column along."""
    if table.legend:
        return bool(table.legend.type)
    found = sheet_columns(table, text)
    label = find_column(table.names, LABEL_COLUMNS)
    classes = [label] if label else flag_columns([fields for _, fields in table.rows], ())
    types = [name for name in found.types if name.lower() not in (*LABEL_COLUMNS, "text_b", *classes)]
    filled = [name for name in types if "".join(table.column(name)).strip()]
    if found.is_ours and (filled or types[1:]):
        return True
    is_named_so = label is None or (label.lower().startswith("label") and label not in found.types)
    if not filled or (is_named_so and len(filled) == 1):
        return False
    raise UnclearSheet(
        f"{table.name}: {classes} may hold classes, and {filled} the mentions of types. Say which model you "
        "mean, with --kind classification or --kind tagging. Or put # before the names of the other columns."
    )


def _is_class(label: object) -> bool:
    """A name or a number, or a list or mapping of those. Spans are lists of lists or of mappings."""
    if isinstance(label, str) and label[:1] == "[":
        label = parse_literal(label)
    if isinstance(label, dict) and "choices" not in label:
        return not any(isinstance(one, list | dict) for one in label.values())
    parts = list(label) if isinstance(label, list | dict) else [label]
    names = [
        one["label"] if isinstance(one, dict) and one.keys() == {"label", "score"} else one for one in parts
    ]
    # A tag for each word has repeats, and a list of classes has none.
    return all(isinstance(one, str | int) for one in names) and len(set(names)) == len(names)
