"""The rows of a classification set's file, in any format, and the columns that hold its texts and labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ..errors import DataError, setting
from .files import Row
from .formats.label_studio import is_task, leaf, task_results
from .formats.rasa import is_rasa, read_rasa
from .formats.sheet_columns import TEXT_NAMES, sheet_columns
from .inputs import FIELDS
from .legend import Legend
from .report import ReadReport
from .rows import find_column
from .sources import Source
from .tables import Table

LABEL_COLUMNS = ("label_text", "label", "labels", "category", "class", "intent", "intents", "cats")

_GLUE_COLUMNS = ("sentence1 sentence2", "premise hypothesis", "question1 question2", "question sentence")
_TEXT_COLUMNS = [names.split() for names in ("text_a text_b", *_GLUE_COLUMNS, *TEXT_NAMES)]
_FASTTEXT = re.compile(r"(?<!\S)__label__([^\s,]+)(?:\s*,(?=\s))?")


def columns_advice() -> str:
    return (
        "Name the columns text and label (for pairs text_a, text_b and label), "
        f"or give their names as {setting('text_columns')} and {setting('label_column')}."
    )


class FileRows(NamedTuple):
    """With the names of integer labels and whether labels are lists, where the file says so."""

    rows: list[Row]
    label_names: list[str] | None = None
    multi_label: bool | None = None


def label_feature(dataset: object, label_column: str | None) -> object:
    features = getattr(dataset, "features", None) or {}
    return features.get(label_column or find_column(features, LABEL_COLUMNS))


def label_order(dataset: object, label_column: str | None = None) -> list[str] | None:
    """The names of the label column's `ClassLabel`, if it has one."""
    from datasets import ClassLabel

    feature = label_feature(dataset, label_column)
    feature = getattr(feature, "feature", feature)
    return list(feature.names) if isinstance(feature, ClassLabel) else None


def file_rows(source: Source, split: str, columns: Sequence[str] | None, label: str | None) -> FileRows:
    """`columns` and `label` are those that the user has named."""
    source.report.format = {"text": "csv"}.get(source.container, source.container)
    if source.container in ("parquet", "datasets"):
        dataset = source.dataset(split)
        return FileRows(source.rows_of(dataset), label_order(dataset, label))
    if source.container == "json":
        records = _with_rejects_as_class(source.records())
        return FileRows([row for record in records if (row := _flattened(record, source.report))])
    if source.container == "text" and is_rasa(source.text):
        source.report.format = "rasa"
        return FileRows(list(read_rasa(source.path, source.text)))
    if source.container == "text" and _FASTTEXT.match(source.text.lstrip()):
        source.report.format = "fasttext"
        rows = [
            Row(
                f"{source.path}, line {at}", {"text": _FASTTEXT.sub("", one), "label": _FASTTEXT.findall(one)}
            )
            for at, one in enumerate(source.lines, 1)
            if one.strip()
        ]
        return FileRows(rows)
    return _table_rows(source, split, columns, label)


def _table_rows(source: Source, split: str, columns: Sequence[str] | None, label: str | None) -> FileRows:
    def has_labels(names: Sequence[str]) -> bool:
        legend = Legend.of(names)
        if legend and legend.text and (legend.label or legend.labels):
            return True
        return bool(find_text_columns(names, columns) and find_label_column(names, label))

    tables = source.tables(has_labels, split)
    if not tables and label is None:  # It may have a column for each label.
        tables = source.tables(lambda names: bool(find_text_columns(names, columns) and names[2:]), split)
    if not tables:
        head = source.head if source.container == "text" else []
        number, line = next(((at, line) for at, line in enumerate(head, 1) if line.strip()), (1, ""))
        raise DataError(
            f"{source.path}, line {number}: {line[:80]!r} is not the header that is needed. "
            f"{columns_advice()}"
        )
    source.note_unread(tables)
    rows: list[Row] = []
    has_lists = None
    for table in tables:
        legend = _classifier_legend(table, columns) if label in (None, "label") else None
        if legend is None:
            rows += table.rows
            continue
        source.report.format = "sheet"
        if legend.labels:
            has_lists = True
        elif table.legend and not has_lists:  # Its classes may hold commas, and only `;` adds a second.
            has_lists = None if any(";" in cell for cell in table.column(legend.label[0])) else False
        rows += _corrected_rows(
            replace(table, is_escaped=table.worksheet is None), legend, columns, source.report
        )
    return FileRows(rows, multi_label=has_lists)


def _classifier_legend(table: Table, columns: Sequence[str] | None) -> Legend | None:
    """What a classifier's sheet says. One from before the legend is known by `label` and `score`."""
    texts = tuple(find_text_columns(table.names, columns) or ())
    if legend := table.legend:
        if not legend.label and not legend.labels:
            return None
        return replace(legend, text=texts) if texts and (columns or not legend.text) else legend
    names = [name.lower() for name in table.names]
    if ("label", "score") not in pairwise(names):
        return None
    label, _, *notes = table.names[names.index("label") :]
    if notes and not _are_notes(table, texts[0], notes):
        return None
    cells = table.column(label)
    if any(";" in cell for cell in cells) and not all(map(str.strip, cells)):
        return Legend(text=texts, labels=(label,))
    return Legend(text=texts, label=(label,))


def _are_notes(table: Table, text: str, names: Sequence[str]) -> bool:
    """Whether none of these columns lists mentions, as it would had a tagger been given the sheet."""
    types = set(sheet_columns(table, text).types) & set(names)
    return not any(cell.strip() for name in types for cell in table.column(name))


def _corrected_rows(
    table: Table, legend: Legend, columns: Sequence[str] | None, report: ReadReport
) -> list[Row]:
    """An empty text has no label, and neither has a text for which the model chose none of its classes."""
    is_named = columns is not None and len(columns) == len(legend.text)
    names = columns if columns and is_named else FIELDS[len(legend.text)]
    label_column = (legend.label or legend.labels)[0]
    listed = {part.strip() for cell in table.column(label_column) for part in cell.split(";")}
    rows = []
    for place, fields in table.rows:
        texts = {name: fields[column] for name, column in zip(names, legend.text, strict=True)}
        label = fields[label_column]
        if label.strip() or (legend.labels and "".join(texts.values()).strip()):
            rows.append(Row(place, {**texts, "label": _divided(label, listed) if legend.labels else label}))
        else:
            report.note("unannotated", place)
    return rows


def _divided(cell: str, listed: set[str]) -> list[str]:
    """At each semicolon, and at commas between labels that the sheet also lists alone."""
    labels = []
    for part in cell.split(";"):
        pieces = [piece.strip() for piece in part.split(",")]
        labels += pieces if listed.issuperset(pieces) else [part]
    return labels


def predicted_column(rows: Sequence[Row]) -> str | None:
    """The column that `predict` wrote, and someone corrected. It is newer than a `label_text` beside it."""
    records = [fields for _, fields in rows if isinstance(fields, dict)]
    lists = (fields["labels"] for fields in records if isinstance(fields.get("labels"), list))
    if any(isinstance(one, dict) and "score" in one for own in lists for one in own):
        return "labels"
    if records and all({"label", "score"} <= fields.keys() for fields in records):
        is_id = "label_text" in records[0] and all(type(fields["label"]) is int for fields in records)
        return None if is_id else "label"
    return None


def _with_rejects_as_class(records: list[Row]) -> list[Row]:
    """Where Prodigy has asked about one label alone, `reject` is the other class."""
    asked = [
        fields.get("label") if isinstance(fields, dict) and "answer" in fields else None
        for _, fields in records
    ]
    if not all(isinstance(label, str) and label == asked[0] for label in asked):
        return records
    other = {"label": f"not {asked[0]}", "answer": "accept"} if asked else {}
    return [Row(place, {**one, **other} if one["answer"] == "reject" else one) for place, one in records]


def _flattened(record: Row, report: ReadReport) -> Row | None:
    """An annotation tool's record as texts and a label."""
    place, fields = record
    if is_task(fields):
        found = task_results(place, fields, "choices", report)
        if found is None:
            return None
        choices = [value.get("choices", value.get("taxonomy")) for value in found[1]]
        chosen = [leaf(one) for own in choices for one in (own if isinstance(own, list) else [own])]
        return Row(place, {**found[0], "label": chosen})
    if isinstance(fields, dict) and fields.get("answer") in ("reject", "ignore"):
        report.note("rejected", place)
        return None
    if isinstance(fields, dict) and "accept" in fields:
        return Row(place, {**fields, "label": fields["accept"]})
    return record


def find_text_columns(present: Iterable[str], wanted: Sequence[str] | None) -> list[str] | None:
    by_name = {str(name).lower(): name for name in present}
    for names in _TEXT_COLUMNS if wanted is None else [[name.lower() for name in wanted]]:
        if all(name in by_name for name in names):
            return [by_name[name] for name in names]
    return None


def find_label_column(present: Iterable[str], wanted: str | None) -> str | None:
    return find_column(present, LABEL_COLUMNS if wanted is None else [wanted.lower()])
