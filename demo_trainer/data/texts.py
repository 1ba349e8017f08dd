"""Labelled texts and pairs of texts, for classification."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasets import ClassLabel, Dataset, Features, List, Value

from ..errors import DataError, NoExamples
from .corpus import resolve_source, source_name
from .files import Row, without_garbage_collection
from .formats.label_studio import is_task, leaf, task_results
from .formats.rasa import is_rasa, read_rasa
from .formats.sheets import TEXT_NAMES
from .inputs import FIELDS
from .labels import Label, as_tuple, flag_columns, read_labels
from .report import ReadReport
from .sentences import find_column, memory_rows
from .sources import Source
from .spreadsheets import without_apostrophe
from .tables import table_rows
from .words import repair_surrogates

LABEL_COLUMNS = ("label_text", "label", "labels", "category", "class", "intent", "intents", "cats")

_GLUE_COLUMNS = ("sentence1 sentence2", "premise hypothesis", "question1 question2", "question sentence")
_TEXT_COLUMNS = [names.split() for names in ("text_a text_b", *_GLUE_COLUMNS, *TEXT_NAMES)]
_FASTTEXT = re.compile(r"(?<!\S)__label__([^\s,]+)(?:\s*,(?=\s))?")
_MOST_SINGLE_EXAMPLES = 1000
_ADVICE = (
    "Name the columns text and label (for pairs text_a, text_b and label), "
    "or give their names as text_columns and label_column."
)


@dataclass(frozen=True)
class LabelledText:
    """One text or a pair, and its class or classes if that is known."""

    texts: tuple[str, ...]
    label: Label | None = None


def load_texts(
    source: Any,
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
            `DatasetDict`, a list of rows or a dict of columns.
        split: The split to take from a Hub dataset or a `DatasetDict`.
        text_columns: The column of texts, or the two of a pair, if their names are unusual.
        label_column: The column of labels, if its name is unusual.
        label_names: The names of integer labels, in id order.
        multi_label: Whether a row has a list of labels; by default the rows decide.
        encoding: The file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
        **hub_kwargs: Passed to `datasets.load_dataset`.

    Example:
        >>> load_texts([{"text": "Lovely.", "label": "good"}, {"text": "Dull.", "label": "bad"}])[0]
        {'text': 'Lovely.', 'label': 1}
    """
    options: Any = {"text_columns": text_columns, "label_column": label_column, "label_names": label_names}
    options.update(split=split, multi_label=multi_label, encoding=encoding)
    examples, names, report = read_examples(source, **options, **hub_kwargs)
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
    multi_label: bool | None = None,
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
        multi_label = _stores_lists(source, label_column) if multi_label is None else multi_label
    if stored_names:  # GLUE and others hide a label as -1.
        hidden = {at for at, one in rows if one.get(_label_column(one, label_column)) == -1}
        report.note("unannotated", f"{name}, the label -1", len(hidden))
        rows = [row for row in rows if row.place not in hidden]
    if not rows:
        reasons = " ".join(map(report.describe, report.counts))
        raise NoExamples(f"{name} holds no texts. Add at least one, with its label. {reasons}".strip())
    label_names = label_names or stored_names
    examples = parse_texts(rows, columns, label_column, label_names, True, multi_label, report)
    counts = Counter(label for one in examples for label in as_tuple(one.label))
    if label_column is None and list(counts.values()).count(1) > max(_MOST_SINGLE_EXAMPLES, len(counts) // 2):
        raise DataError(
            f"{name}: its {len(examples)} rows have {len(counts)} different labels, "
            f"such as {next(iter(counts))!r:.60}. "
            "If those are classes, name their column with label_column."
        )
    report.note_similar(name, used_labels(examples))
    return examples, label_names, report


def used_labels(examples: Iterable[LabelledText]) -> list[str]:
    return sorted({label for one in examples for label in as_tuple(one.label)})


def has_label_lists(examples: Iterable[LabelledText]) -> bool:
    return any(isinstance(one.label, tuple) for one in examples)


def texts_to_dataset(examples: Sequence[LabelledText], label_names: Sequence[str] | None = None) -> Dataset:
    names = list(dict.fromkeys([*(label_names or ()), *used_labels(examples)]))
    ids = {name: index for index, name in enumerate(names)}
    fields = FIELDS[len(examples[0].texts)]
    columns: dict[str, Any] = {name: [one.texts[at] for one in examples] for at, name in enumerate(fields)}
    rows, feature = [[ids[name] for name in as_tuple(one.label)] for one in examples], ClassLabel(names=names)
    is_multi = has_label_lists(examples)
    columns["label"] = rows if is_multi else [row[0] for row in rows]
    features = {**dict.fromkeys(fields, Value("string")), "label": List(feature) if is_multi else feature}
    return Dataset(Dataset.from_dict(columns).data.table.cast(Features(features).arrow_schema))


def _label_feature(dataset: Any, label_column: str | None) -> Any:
    features = getattr(dataset, "features", None) or {}
    return features.get(label_column or find_column(features, LABEL_COLUMNS))


def _stores_lists(dataset: Any, label_column: str | None = None) -> bool | None:
    """What a `ClassLabel` says. Without one, the rows must tell."""
    feature = _label_feature(dataset, label_column)
    return None if label_order(dataset, label_column) is None else not isinstance(feature, ClassLabel)


def label_order(dataset: Any, label_column: str | None = None) -> list[str] | None:
    """The names of the label column's `ClassLabel`, if it has one."""
    feature = _label_feature(dataset, label_column)
    feature = getattr(feature, "feature", feature)
    return list(feature.names) if isinstance(feature, ClassLabel) else None


def holds_texts(columns: Iterable[str]) -> bool:
    """Whether these are the columns of a classification set, and not of a tagged corpus."""
    columns = list(columns)
    return _text_columns(columns, None) is not None and find_column(columns, ("tokens", "words")) is None


def read_texts(
    dataset: Any,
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
        raise DataError(f"text_columns is {text_columns!r}. Name one column, or the two of a pair.")
    texts: list[tuple[str, ...]] = []
    cells: dict[int, Row] = {}
    for place, fields in rows if label_column else _with_flags_joined(rows, text_columns):
        if not isinstance(fields, Mapping):
            raise DataError(f"{place}: expected an object with 'text' and 'label'. Write one per example.")
        columns, column = _text_columns(fields, text_columns), _label_column(fields, label_column)
        if columns is None or (column is None and needs_labels):
            raise DataError(f"{place}: the columns are {list(fields)}. {_ADVICE}")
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
    if not tables or len(tables) < len(rows) or _label_column(tables[0], None):
        return rows
    names = flag_columns(tables, [*(_text_columns(tables[0], text_columns) or ()), "id"])
    joined = (Row(place, {**one, "label": {name: one.get(name) for name in names}}) for place, one in rows)
    return list(joined) if names else rows


def file_rows(
    source: Source, split: str, columns: Sequence[str] | None, label: str | None
) -> tuple[list[Row], list[str] | None]:
    """A classification file's rows, and the labels' names if it stores any."""
    source.report.format = {"text": "csv"}.get(source.container, source.container)
    if source.container in ("parquet", "datasets"):
        dataset = source.dataset(split)
        return source.rows_of(dataset), label_order(dataset, label)
    if source.container == "json":
        records = _with_rejects_as_class(source.records())
        return [row for record in records if (row := _flattened(record, source.report))], None
    if source.container == "text" and is_rasa(source.text):
        source.report.format = "rasa"
        return list(read_rasa(source.path, source.text)), None
    if source.container == "text" and _FASTTEXT.match(source.text.lstrip()):
        source.report.format = "fasttext"
        lines = ((f"{source.path}, line {at}", one) for at, one in enumerate(source.lines, 1) if one.strip())
        return [
            Row(at, {"text": _FASTTEXT.sub("", one), "label": _FASTTEXT.findall(one)}) for at, one in lines
        ], None
    cells = source.table(lambda names: bool(_text_columns(names, columns) and _label_column(names, label)))
    if cells is None and label is None:
        cells = source.table(lambda names: bool(_text_columns(names, columns) and names[2:]))
    if cells is None:
        head = source.head if source.container == "text" else []
        number, line = next(((at, line) for at, line in enumerate(head, 1) if line.strip()), (1, ""))
        raise DataError(
            f"{source.path}, line {number}: {line[:80]!r} is not the header that is needed. {_ADVICE}"
        )
    return _without_open_rows(table_rows(source.path, cells), source.report), None


def _without_open_rows(rows: list[Row], report: ReadReport) -> list[Row]:
    """In a sheet that `predict` wrote, an empty text and "none of these" have no label."""
    if not rows or list(rows[0].fields)[-2:] != ["label", "score"]:
        return rows
    has_lists, kept = any(";" in one["label"] for _, one in rows), []
    for place, fields in rows:
        has_text = any(cell.strip() for name, cell in fields.items() if name.lower() in TEXT_NAMES)
        if fields["label"].strip() or (has_lists and has_text):
            kept.append(Row(place, {name: without_apostrophe(cell) for name, cell in fields.items()}))
        else:
            report.note("unannotated", place)
    return kept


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
