"""Labelled texts and pairs of texts, for classification."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

from datasets import ClassLabel, Dataset, Features, Value

from ..errors import DataError
from .corpus import resolve_source, source_name
from .files import Row, without_garbage_collection
from .formats.label_studio import is_task, task_results
from .report import ReadReport
from .sentences import find_column, memory_rows
from .sources import Source
from .tables import table_rows
from .words import repair_surrogates

FIELDS = {1: ("text",), 2: ("text_a", "text_b")}
LABEL_COLUMNS = ("label_text", "label", "labels", "category", "class")

_GLUE_COLUMNS = ("sentence1 sentence2", "premise hypothesis", "question1 question2", "question sentence")
_TEXT_COLUMNS = [names.split() for names in ("text_a text_b", *_GLUE_COLUMNS, "text", "sentence")]
_ADVICE = (
    "Name the columns text and label (for pairs text_a, text_b and label), "
    "or give their names as text_columns and label_column."
)


@dataclass(frozen=True)
class LabelledText:
    """One text or a pair, and its class if that is known."""

    texts: tuple[str, ...]
    label: str | None = None


def load_texts(
    source: Any,
    *,
    split: str = "train",
    text_columns: str | Sequence[str] | None = None,
    label_column: str | None = None,
    label_names: Sequence[str] | None = None,
    encoding: str | None = None,
    **hub_kwargs: Any,
) -> Dataset:
    """Load labelled texts as a dataset with `text` (or `text_a` and `text_b`) and `label`, a `ClassLabel`.

    Args:
        source: A CSV, TSV, Excel, JSON or Parquet file, a saved or Hub dataset, a `Dataset`, a
            `DatasetDict`, a list of rows or a dict of columns.
        split: The split to take from a Hub dataset or a `DatasetDict`.
        text_columns: The column of texts, or the two of a pair, if their names are unusual.
        label_column: The column of labels, if its name is unusual.
        label_names: The names of integer labels, in id order.
        encoding: The file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
        **hub_kwargs: Passed to `datasets.load_dataset`.

    Example:
        >>> load_texts([{"text": "Lovely.", "label": "good"}, {"text": "Dull.", "label": "bad"}])[0]
        {'text': 'Lovely.', 'label': 1}
    """
    options: Any = {"text_columns": text_columns, "label_column": label_column, "label_names": label_names}
    examples, names, report = read_examples(source, split=split, encoding=encoding, **options, **hub_kwargs)
    report.warn()
    return texts_to_dataset(examples, names)


@without_garbage_collection()
def read_examples(
    source: Any,
    *,
    split: str = "train",
    text_columns: str | Sequence[str] | None = None,
    label_column: str | None = None,
    label_names: Sequence[str] | None = None,
    encoding: str | None = None,
    **hub_kwargs: Any,
) -> tuple[list[LabelledText], Sequence[str] | None, ReadReport]:
    """What `load_texts` reads: the examples, the labels' names if any are stored, and a report."""
    name, report = source_name(source), ReadReport()
    columns = [text_columns] if isinstance(text_columns, str) else text_columns
    source = resolve_source(source, split, hub_kwargs)
    if isinstance(source, Path):
        rows, stored_names = file_rows(Source(source, encoding, report), split, columns, label_column)
    else:
        rows, stored_names = memory_rows(source), label_order(source, label_column)
    if not rows:
        reasons = " ".join(map(report.describe, report.counts))
        raise DataError(f"{name} holds no texts. Add at least one, with its label. {reasons}".strip())
    label_names = label_names or stored_names
    examples = parse_texts(rows, columns, label_column, label_names)
    report.note_similar(name, {str(one.label) for one in examples})
    return examples, label_names, report


def texts_to_dataset(examples: Sequence[LabelledText], label_names: Sequence[str] | None = None) -> Dataset:
    names = list(dict.fromkeys([*(label_names or ()), *sorted({str(one.label) for one in examples})]))
    ids = {name: index for index, name in enumerate(names)}
    fields = FIELDS[len(examples[0].texts)]
    columns: dict[str, Any] = {name: [one.texts[at] for one in examples] for at, name in enumerate(fields)}
    columns["label"] = [ids[str(one.label)] for one in examples]
    features = Features({**dict.fromkeys(fields, Value("string")), "label": ClassLabel(names=names)})
    return Dataset(Dataset.from_dict(columns).data.table.cast(features.arrow_schema))


def label_order(dataset: Any, label_column: str | None = None) -> list[str] | None:
    """The names of the label column's `ClassLabel`, if it has one."""
    features = getattr(dataset, "features", None) or {}
    feature = features.get(label_column or find_column(features, LABEL_COLUMNS))
    return list(feature.names) if isinstance(feature, ClassLabel) else None


def holds_texts(columns: Iterable[str]) -> bool:
    """Whether these are the columns of a classification set, and not of a tagged corpus."""
    columns = list(columns)
    return _text_columns(columns, None) is not None and find_column(columns, ("tokens", "words")) is None


def read_texts(
    dataset: Any, label_names: Sequence[str] | None = None, needs_labels: bool = True
) -> list[LabelledText]:
    """The examples of an in-memory dataset."""
    if isinstance(dataset, list) and all(isinstance(row, LabelledText) for row in dataset):
        return dataset
    if isinstance(dataset, str | os.PathLike):
        raise DataError(f"Expected a dataset, got {dataset!r}. Read files with load_texts(path).")
    names = label_order(dataset) or label_names
    return parse_texts(memory_rows(dataset), label_names=names, needs_labels=needs_labels)


def parse_texts(
    rows: Sequence[Row],
    text_columns: Sequence[str] | None = None,
    label_column: str | None = None,
    label_names: Sequence[str] | None = None,
    needs_labels: bool = True,
) -> list[LabelledText]:
    if text_columns is not None and len(text_columns) not in FIELDS:
        raise DataError(f"text_columns is {text_columns!r}. Name one column, or the two of a pair.")
    examples: list[LabelledText] = []
    for place, fields in rows:
        if not isinstance(fields, Mapping):
            raise DataError(f"{place}: expected an object with 'text' and 'label'. Write one per example.")
        columns, column = _text_columns(fields, text_columns), _label_column(fields, label_column)
        if columns is None or (column is None and needs_labels):
            raise DataError(f"{place}: the columns are {list(fields)}. {_ADVICE}")
        if examples and len(columns) != len(examples[0].texts):
            raise DataError(f"{place}: single texts and pairs are mixed. Give every row the same columns.")
        texts = tuple(_text(fields[name], name, place) for name in columns)
        label = None if column is None else _label(fields[column], label_names, place)
        examples.append(LabelledText(texts, label))
    return examples


def file_rows(
    source: Source, split: str, columns: Sequence[str] | None, label: str | None
) -> tuple[list[Row], list[str] | None]:
    """A classification file's rows, and the labels' names if it stores any."""
    source.report.format = {"text": "csv"}.get(source.container, source.container)
    if source.container in ("parquet", "datasets"):
        dataset = source.dataset(split)
        return source.rows_of(dataset), label_order(dataset, label)
    if source.container == "json":
        return [row for record in source.records() if (row := _flattened(record, source.report))], None
    cells = source.table(lambda names: bool(_text_columns(names, columns) and _label_column(names, label)))
    if cells is None:
        lines = source.lines if source.container == "text" else []
        number, line = next(((at, line) for at, line in enumerate(lines, 1) if line.strip()), (1, ""))
        raise DataError(
            f"{source.path}, line {number}: {line[:80]!r} is not the header that is needed. {_ADVICE}"
        )
    return table_rows(source.path, cells), None


def _flattened(record: Row, report: ReadReport) -> Row | None:
    """An annotation tool's record as texts and a label."""
    place, fields = record
    if is_task(fields):
        found = task_results(place, fields, "choices", report)
        if found is None:
            return None
        choices = [value.get("choices") for value in found[1]]
        return Row(place, {**found[0], "label": choices[0] if len(choices) == 1 else choices})
    if isinstance(fields, dict) and fields.get("answer") in ("reject", "ignore"):
        report.note("rejected", place)
        return None
    if isinstance(fields, dict) and "accept" in fields:
        return Row(place, {**fields, "label": fields["accept"]})
    return record


def _text_columns(present: Iterable[str], wanted: Sequence[str] | None) -> list[str] | None:
    by_name = {str(name).lower(): name for name in present}
    for names in _TEXT_COLUMNS if wanted is None else [[name.lower() for name in wanted]]:
        if all(name in by_name for name in names):
            return [by_name[name] for name in names]
    return None


def _label_column(present: Iterable[str], wanted: str | None) -> str | None:
    return find_column(present, LABEL_COLUMNS if wanted is None else [wanted.lower()])


def _text(value: Any, column: str, place: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise DataError(f"{place}: {column!r} is {value!r:.60}. Write a text there, or remove the row.")
    return repair_surrogates(value.strip())


def _label(value: Any, names: Sequence[str] | None, place: str) -> str:
    if isinstance(value, list) and len(value) == 1:  # As annotation tools write it.
        value = value[0]
    value = value.item() if getattr(value, "ndim", None) == 0 else value
    if not isinstance(value, str | Integral) or not str(value).strip():
        raise DataError(
            f"{place}: the label is {value!r:.60}. Give each row one label, as text or an integer."
        )
    text = repair_surrogates(str(value).strip())
    is_id = re.fullmatch(r"-?\d{1,9}", text) and not (isinstance(value, str) and text in (names or ()))
    if not names or not is_id:
        return text
    if not 0 <= int(text) < len(names):
        raise DataError(
            f"{place}: label {text} is outside the {len(names)} label names. Remove unlabelled rows."
        )
    return names[int(text)]
