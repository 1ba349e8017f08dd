"""`load_corpus`: any source in, one dataset layout out."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from datasets import ClassLabel, Dataset, Features, List, Value, load_dataset
from pyarrow import Table, concat_tables

from ..errors import DataError
from .files import without_garbage_collection
from .formats.detection import read_file
from .formats.inline import read_inline
from .formats.records import read_records
from .report import ReadReport
from .rows import (
    IGNORED_COLUMN,
    LABELLED_COLUMN,
    LINES_COLUMN,
    SPANS_COLUMN,
    TEXT_COLUMN,
    class_names,
    memory_rows,
    parse_rows,
)
from .schemes import (
    OUTSIDE,
    UNKNOWN,
    TagReader,
    prefixed_types,
    scheme_labels,
    spans_to_tags,
    unstacked,
    without_prefixes,
)
from .sentences import Sentence, span_types, type_names, with_types_renamed
from .sources import DataSource, Source, choose_split

_PART = 5000
# These repositories hold loading scripts, which datasets does not run; the Hub keeps Parquet copies.
_SCRIPT_DATASETS = ("eriktks/conll2003", "eriktks/conll2000", "tner/ontonotes5", "CogComp/trec")
_FILE_SUFFIXES = (
    ".txt",
    ".conll",
    ".conllu",
    ".bio",
    ".iob",
    ".tsv",
    ".csv",
    ".json",
    ".jsonl",
    ".gz",
    ".xlsx",
    ".parquet",
    ".ann",
    ".md",
)


@without_garbage_collection()
def load_corpus(
    source: DataSource,
    *,
    split: str = "train",
    types: Sequence[str] | None = None,
    tokens_column: str | int | None = None,
    tags_column: str | int | None = None,
    label_names: Sequence[str] | None = None,
    format: str | None = None,
    encoding: str | None = None,
    **hub_kwargs: Any,
) -> Dataset:
    """Load tagged sentences as a dataset with `tokens` and `ner_tags` (BIO, as `ClassLabel`).

    A file that gave raw text also has `text` and `spans` (`start`, `end` and `label`, in characters). Those
    are what is trained on and scored.

    Args:
        source: A file or folder in any format of docs/reference/data-formats.md, a Hub dataset id, a
            `Dataset`, a `DatasetDict`, a `DataFrame`, a list of rows or of sentences with inline
            markup, or a dict of columns.
        split: The split to take from a Hub dataset, a `DatasetDict`, a folder that holds one, or a
            workbook with a worksheet for each.
        types: The types to keep. Spans of other types become `O`. Of a sheet, its columns of types.
        tokens_column: The column of words: its name or, in a file of columns, its number from 1.
        tags_column: The column of tags, likewise. Neither is needed where names are usual.
        label_names: The names of integer tags, in id order.
        format: Such as `conll`, `jsonl` or `inline`; by default the file's content decides.
        encoding: The file's encoding, if it is not to be detected.
        **hub_kwargs: Passed to `datasets.load_dataset`, such as `name`, `revision` and `token`.

    Example:
        >>> corpus = load_corpus([{"tokens": ["Ada", "Lovelace", "wrote"], "tags": ["PER", "PER", "O"]}])
        >>> corpus.features["ner_tags"].feature.int2str(corpus[0]["ner_tags"])
        ['B-PER', 'I-PER', 'O']
    """
    sentences, found, report = read_corpus(
        source,
        split=split,
        label_names=label_names,
        format=format,
        encoding=encoding,
        sheet_types=types,
        tokens_column=tokens_column,
        tags_column=tags_column,
        **hub_kwargs,
    )
    report.warn()
    if types is None:
        return to_dataset(sentences, found)
    if isinstance(types, str) or not set(types) <= set(found):
        raise DataError(
            f"types is {types!r}, but {source_name(source)} has the types {found}. Give a list of those."
        )
    return to_dataset(sentences, types)


@without_garbage_collection()
def read_corpus(
    source: DataSource,
    *,
    split: str = "train",
    tokens_column: str | int | None = None,
    tags_column: str | int | None = None,
    label_names: Sequence[str] | None = None,
    format: str | None = None,
    encoding: str | None = None,
    sheet_types: Sequence[str] | None = None,
    **hub_kwargs: Any,
) -> tuple[list[Sentence], list[str], ReadReport]:
    """What `load_corpus` reads: the sentences, their types, and the report of what rules had to decide.

    The arguments are those of `load_corpus`. `sheet_types` names a sheet's columns of types.
    """
    name = source_name(source)
    report = ReadReport()
    words, tags = (None if column is None else str(column) for column in (tokens_column, tags_column))
    source = resolve_source(source, split, hub_kwargs)
    if isinstance(source, Path):
        rows, stored_names = read_file(
            Source(source, encoding, report), format, split, words, tags, sheet_types
        )
    else:
        rows, stored_names = memory_rows(source), class_names(source, tags)
        is_markup = all(isinstance(row.fields, str) for row in rows)
        rows = list(read_inline(rows, report) if is_markup else read_records(rows, report, words, tags))
    if not rows:
        reasons = " ".join(map(report.describe, report.counts))
        raise DataError(f"{name} holds no sentences. Add at least one, with its entities. {reasons}".strip())
    label_names = label_names or stored_names
    sentences = parse_rows(rows, words, tags, label_names, report)
    if report.format != "sheet":
        sentences = _with_plain_types(sentences, name, report)
    if not label_names:
        sentences = with_types_renamed(sentences, report.usual_spellings(name, type_names(sentences)))
    places = [row.place for row in rows]
    report.note_conflicts(places, [one.words for one in sentences], [one.spans for one in sentences])
    named_tags = [tag for stack in label_names or () if stack != UNKNOWN for tag in unstacked(stack)]
    return sentences, sorted({*span_types(sentences), *TagReader(named_tags).types}), report


def _with_plain_types(sentences: list[Sentence], name: str, report: ReadReport) -> list[Sentence]:
    types = span_types(sentences)
    prefixed = prefixed_types(types)
    if not prefixed and OUTSIDE not in types:
        return sentences
    report.note("prefixed_types", f"{name}, {sorted(prefixed)}", len(prefixed))
    return [replace(one, spans=tuple(without_prefixes(one.spans, prefixed))) for one in sentences]


def source_name(source: object) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the dataset"


def resolve_source(source: Any, split: str, hub_kwargs: dict[str, Any]) -> Any:
    """A `Path`, or data in memory."""
    if isinstance(source, str) and _is_hub_id(source):
        return load_from_hub(source, split, hub_kwargs)
    if hub_kwargs:
        raise DataError(
            f"Unknown arguments for {source_name(source)}: {sorted(hub_kwargs)}. "
            f"They apply to Hub datasets only."
        )
    return Path(source).expanduser() if isinstance(source, str | os.PathLike) else choose_split(source, split)


def to_dataset(sentences: Sequence[Sentence], types: Sequence[str]) -> Dataset:
    """Store sentences with the spans of `types`. Arrow needs room to convert, so it gets a part at a time."""
    features = Features(
        {"tokens": List(Value("string")), "ner_tags": List(ClassLabel(names=scheme_labels(types)))}
    )
    if any(one.is_raw for one in sentences):
        features[TEXT_COLUMN] = Value("string")
        features[SPANS_COLUMN] = List(
            {"start": Value("int32"), "end": Value("int32"), "label": Value("string")}
        )
    if any(one.ignored for one in sentences):
        features[IGNORED_COLUMN] = List(List(Value("int32")))
    if any(one.line_starts for one in sentences):
        features[LINES_COLUMN] = List(Value("int32"))
    if any(one.labelled_types is not None for one in sentences):
        features[LABELLED_COLUMN] = List(Value("string"))
    starts = range(0, max(1, len(sentences)), _PART)
    tables = [_table(sentences[at : at + _PART], types, features) for at in starts]
    # Without a fingerprint, datasets would copy all the data to hash it.
    return Dataset(concat_tables(tables), fingerprint=uuid4().hex)


def _table(sentences: Sequence[Sentence], types: Sequence[str], features: Features) -> Table:
    ids = {label: index for index, label in enumerate(scheme_labels(types))}

    def tag_ids(sentence: Sentence) -> list[int]:
        kept = (span for span in sentence.spans if span.type in types)
        return [ids[tag] for tag in spans_to_tags(kept, len(sentence.words))]

    def spans(sentence: Sentence) -> list[dict[str, int | str]]:
        kept = (span for span in sentence.character_spans() if span.type in types)
        return [{"start": start, "end": end, "label": type_} for start, end, type_ in kept]

    columns = {
        TEXT_COLUMN: [one.text if one.is_raw else None for one in sentences],
        SPANS_COLUMN: [spans(one) if one.is_raw else None for one in sentences],
        "tokens": [one.words for one in sentences],
        "ner_tags": [tag_ids(one) for one in sentences],
        IGNORED_COLUMN: [one.ignored for one in sentences],
        LINES_COLUMN: [one.line_starts for one in sentences],
        LABELLED_COLUMN: [one.labelled_types for one in sentences],
    }
    # This is many times faster than having datasets encode each integer as a ClassLabel.
    return Table.from_pydict({name: columns[name] for name in features}, features.arrow_schema)


def _is_hub_id(source: str) -> bool:
    path = Path(source).expanduser()
    local = path.exists() or path.suffix.lower() in _FILE_SUFFIXES or source.startswith((".", "/", "~"))
    return not local and source.count("/") <= 1


def load_from_hub(name: str, split: str, hub_kwargs: dict[str, Any]) -> Dataset:
    if name in _SCRIPT_DATASETS:
        hub_kwargs = {"revision": "refs/convert/parquet", **hub_kwargs}
    try:
        return load_dataset(name, split=split, **hub_kwargs)
    except Exception as error:  # datasets and its HTTP client share no base class.
        raise DataError(
            f"{name!r} is not a file, and its split {split!r} could not be loaded from the Hub ({error}). "
            "Check the path or the id."
        ) from error
