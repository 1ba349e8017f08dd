"""Labelled texts and pairs of texts, for classification."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasets import ClassLabel, Dataset, Features, List, Value

from ..errors import DataError, NoExamples, setting
from .corpus import resolve_source, source_name
from .files import Row, without_garbage_collection
from .inputs import FIELDS
from .labels import Label, as_tuple, flag_columns, read_labels
from .report import ReadReport
from .rows import find_column, memory_rows
from .sources import DataSource, Source
from .text_files import (
    columns_advice,
    file_rows,
    find_label_column,
    find_text_columns,
    label_feature,
    label_order,
    predicted_column,
)
from .words import repair_surrogates

_MOST_SINGLE_EXAMPLES = 1000


@dataclass(frozen=True)
class LabelledText:
    """One text or a pair, and its class or classes if that is known."""

    texts: tuple[str, ...]
    label: Label | None = None


def load_texts(
    source: DataSource,
    *,
    split: str = "train",
    text_columns: str | Sequence[str] | None = None,
    label_column: str | None = None,
    label_names: Sequence[str] | None = None,
    multi_label: bool | None = None,
    encoding: str | None = None,
    **hub_kwargs: Any,
) -> Dataset:
    """Load labelled texts as a dataset with `text` (or `text_a` and `text_b`) and `label`, a `ClassLabel`.

    If rows have several labels or none, `label` is a list of those.

    Args:
        source: A CSV, TSV, Excel, JSON or Parquet file, a saved or Hub dataset, a `Dataset`, a
            `DatasetDict`, a `DataFrame`, a list of rows or a dict of columns.
        split: The split to take from a Hub dataset, a `DatasetDict`, or a workbook with a worksheet for each.
        text_columns: The column of texts, or the two of a pair, if their names are unusual.
        label_column: The column of labels, if its name is unusual.
        label_names: The names of integer labels, in id order.
        multi_label: Whether a row has a list of labels; by default the rows decide.
        encoding: The file's encoding, if it is not to be detected.
        **hub_kwargs: Passed to `datasets.load_dataset`.

    Example:
        >>> load_texts([{"text": "Lovely.", "label": "good"}, {"text": "Dull.", "label": "bad"}])[0]
        {'text': 'Lovely.', 'label': 1}
    """
    examples, names, report = read_examples(
        source,
        split=split,
        text_columns=text_columns,
        label_column=label_column,
        label_names=label_names,
        multi_label=multi_label,
        encoding=encoding,
        **hub_kwargs,
    )
    report.warn()
    return texts_to_dataset(examples, names)


@without_garbage_collection()
def read_examples(
    source: DataSource,
    *,
    split: str = "train",
    text_columns: str | Sequence[str] | None = None,
    label_column: str | None = None,
    label_names: Sequence[str] | None = None,
    multi_label: bool | None = None,
    encoding: str | None = None,
    **hub_kwargs: Any,
) -> tuple[list[LabelledText], Sequence[str] | None, ReadReport]:
    """What `load_texts` reads: the examples, the labels' names if any are stored, and a report."""
    name = source_name(source)
    report = ReadReport()
    columns = [text_columns] if isinstance(text_columns, str) else text_columns
    source = resolve_source(source, split, hub_kwargs)
    if isinstance(source, Path):
        rows, stored_names, has_lists = file_rows(
            Source(source, encoding, report), split, columns, label_column
        )
    else:
        rows, stored_names = memory_rows(source), label_order(source, label_column)
        has_lists = _stores_lists(source, label_column)
    multi_label = has_lists if multi_label is None else multi_label
    if stored_names:  # GLUE and others hide a label as -1.
        hidden = {at for at, one in rows if one.get(find_label_column(one, label_column)) == -1}
        report.note("unannotated", f"{name}, the label -1", len(hidden))
        rows = [row for row in rows if row.place not in hidden]
    if not rows:
        reasons = " ".join(map(report.describe, report.counts))
        raise NoExamples(f"{name} holds no texts. Add at least one, with its label. {reasons}".strip())
    label_names = label_names or stored_names
    column = label_column or (None if stored_names else predicted_column(rows))
    examples = parse_texts(rows, columns, column, label_names, True, multi_label, report)
    if not label_names:
        examples = with_usual_spellings(examples, name, report)
    places = [row.place for row in rows]
    report.note_conflicts(places, [one.texts for one in examples], [one.label for one in examples])
    counts = Counter(label for one in examples for label in as_tuple(one.label))
    if label_column is None and list(counts.values()).count(1) > max(_MOST_SINGLE_EXAMPLES, len(counts) // 2):
        raise DataError(
            f"{name}: its {len(examples)} rows have {len(counts)} different labels, "
            f"such as {next(iter(counts))!r:.60}. "
            f"If those are classes, name their column with {setting('label_column')}."
        )
    return examples, label_names, report


def with_usual_spellings(examples: list[LabelledText], source: str, report: ReadReport) -> list[LabelledText]:
    """`Refund` beside `refund` is a slip, and no class of its own."""
    names = report.usual_spellings(source, (label for one in examples for label in as_tuple(one.label)))
    if not names:
        return examples
    renamed = []
    for one in examples:
        labels = sorted({names.get(label, label) for label in as_tuple(one.label)})
        renamed.append(LabelledText(one.texts, labels[0] if isinstance(one.label, str) else tuple(labels)))
    return renamed


def used_labels(examples: Iterable[LabelledText]) -> list[str]:
    return sorted({label for one in examples for label in as_tuple(one.label)})


def has_label_lists(examples: Iterable[LabelledText]) -> bool:
    return any(isinstance(one.label, tuple) for one in examples)


def texts_to_dataset(examples: Sequence[LabelledText], label_names: Sequence[str] | None = None) -> Dataset:
    names = list(dict.fromkeys([*(label_names or ()), *used_labels(examples)]))
    ids = {name: index for index, name in enumerate(names)}
    fields = FIELDS[len(examples[0].texts)]
    columns: dict[str, Any] = {name: [one.texts[at] for one in examples] for at, name in enumerate(fields)}
    rows = [[ids[name] for name in as_tuple(one.label)] for one in examples]
    feature = ClassLabel(names=names)
    is_multi = has_label_lists(examples)
    columns["label"] = rows if is_multi else [row[0] for row in rows]
    features = {**dict.fromkeys(fields, Value("string")), "label": List(feature) if is_multi else feature}
    return Dataset(Dataset.from_dict(columns).data.table.cast(Features(features).arrow_schema))


def _stores_lists(dataset: object, label_column: str | None = None) -> bool | None:
    """What a `ClassLabel` says. Without one, the rows must tell."""
    feature = label_feature(dataset, label_column)
    return None if label_order(dataset, label_column) is None else not isinstance(feature, ClassLabel)


def holds_texts(columns: Iterable[str]) -> bool:
    """Whether these are the columns of a classification set, and not of a tagged corpus."""
    columns = list(columns)
    return find_text_columns(columns, None) is not None and find_column(columns, ("tokens", "words")) is None


def read_texts(
    dataset: DataSource,
    label_names: Sequence[str] | None = None,
    needs_labels: bool = True,
    multi_label: bool | None = None,
) -> list[LabelledText]:
    """The examples of an in-memory dataset."""
    if isinstance(dataset, list) and all(isinstance(row, LabelledText) for row in dataset):
        return dataset
    if isinstance(dataset, str | os.PathLike):
        raise DataError(f"Expected a dataset, got {dataset!r}. Read files with load_texts(path).")
    names = label_order(dataset) or label_names
    multi_label = _stores_lists(dataset) if multi_label is None else multi_label
    return parse_texts(memory_rows(dataset), None, None, names, needs_labels, multi_label)


def parse_texts(
    rows: Sequence[Row],
    text_columns: Sequence[str] | None = None,
    label_column: str | None = None,
    label_names: Sequence[str] | None = None,
    needs_labels: bool = True,
    multi_label: bool | None = None,
    report: ReadReport | None = None,
) -> list[LabelledText]:
    if text_columns is not None and len(text_columns) not in FIELDS:
        raise DataError(
            f"{setting('text_columns')} is {text_columns!r}. Name one column, or the two of a pair."
        )
    texts: list[tuple[str, ...]] = []
    cells: dict[int, Row] = {}
    for place, fields in rows if label_column else _with_flags_joined(rows, text_columns):
        if not isinstance(fields, Mapping):
            raise DataError(f"{place}: expected an object with 'text' and 'label'. Write one per example.")
        columns, column = find_text_columns(fields, text_columns), find_label_column(fields, label_column)
        if columns is None or (column is None and needs_labels):
            raise DataError(f"{place}: the columns are {list(fields)}. {columns_advice()}")
        if texts and len(columns) != len(texts[0]):
            raise DataError(f"{place}: single texts and pairs are mixed. Give every row the same columns.")
        if column is not None:
            cells[len(texts)] = Row(place, fields[column])
        texts.append(tuple(_text(fields[name], name, place) for name in columns))
    labels = read_labels(list(cells.values()), label_names, multi_label, report or ReadReport())
    by_row = dict(zip(cells, labels, strict=True))
    return [LabelledText(one, by_row.get(at)) for at, one in enumerate(texts)]


def _with_flags_joined(rows: Sequence[Row], text_columns: Sequence[str] | None) -> Sequence[Row]:
    """A table with a column per label gets one column of labels."""
    tables = [fields for _, fields in rows if isinstance(fields, Mapping)]
    if not tables or len(tables) < len(rows) or find_label_column(tables[0], None):
        return rows
    names = flag_columns(tables, [*(find_text_columns(tables[0], text_columns) or ()), "id"])
    joined = (Row(place, {**one, "label": {name: one.get(name) for name in names}}) for place, one in rows)
    return list(joined) if names else rows


def _text(value: object, column: str, place: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise DataError(f"{place}: {column!r} is {value!r:.60}. Write a text there, or remove the row.")
    return repair_surrogates(value.strip())
