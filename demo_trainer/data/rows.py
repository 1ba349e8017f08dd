"""Turning stored rows, whatever their column names and tag scheme, into checked sentences."""

import logging
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np

from ..errors import DataError, setting
from .alignment import trimmed
from .files import Row
from .report import ReadReport
from .schemes import OUTSIDE, UNKNOWN, Span, TagReader, unknown_ranges, unstacked, without_overlaps
from .sentences import Sentence
from .words import repair_surrogates

logger = logging.getLogger(__name__)

TOKEN_COLUMNS = ("tokens", "words")
TAG_COLUMNS = ("ner_tags", "tags", "labels", "ner", "chunk_tags")
IGNORED_COLUMN = "ignored_spans"
LINES_COLUMN = "line_starts"
LABELLED_COLUMN = "labelled_types"
TEXT_COLUMN, SPANS_COLUMN = "text", "spans"
GAPS_COLUMN = "gaps_between_tokens"  # From a reader to `parse_rows`: a file's column may be named `text`.


def find_column(columns: Iterable[str], usual: Sequence[str]) -> str | None:
    by_name = {str(column).lower(): column for column in columns}
    return next((by_name[name] for name in usual if name in by_name), None)


def class_names(dataset: object, tags_column: str | None = None) -> list[str] | None:
    """The names of the tag column's `ClassLabel`, if it has one."""
    from datasets import ClassLabel

    features = getattr(dataset, "features", None) or {}
    feature = features.get(tags_column or find_column(features, TAG_COLUMNS))
    inner = getattr(feature, "feature", None)
    return list(inner.names) if isinstance(inner, ClassLabel) else None


def is_dataset(value: object, kind: str = "Dataset") -> bool:
    """It does not import datasets, which takes a second: if nothing has, there is no such value."""
    return "datasets" in sys.modules and isinstance(value, getattr(sys.modules["datasets"], kind))


def memory_rows(dataset: Any) -> list[Row]:
    """Rows of a `Dataset`, a `DataFrame`, a dict of columns or a list of dicts."""
    if is_dataset(dataset):
        dataset = dataset.with_format(None).to_list()
    elif hasattr(dataset, "columns") and hasattr(dataset, "notna"):  # pandas, whose empty cells are NaN.
        dataset = dataset.astype(object).where(dataset.notna(), None).to_dict("records")
    elif isinstance(dataset, Mapping):
        if any(is_dataset(column) for column in dataset.values()):
            raise DataError(
                f"This dataset has the splits {list(dataset)}. Pass one, such as dataset['train']."
            )
        if len({len(column) for column in dataset.values()}) > 1:
            raise DataError("The columns have different numbers of rows. Give each one entry per sentence.")
        dataset = [dict(zip(dataset, values, strict=True)) for values in zip(*dataset.values(), strict=True)]
    elif isinstance(dataset, str) or not isinstance(dataset, Iterable):
        raise DataError(f"Expected a dataset, got {dataset!r}. Read files with load_corpus(path).")
    return [Row(f"row {index}", fields) for index, fields in enumerate(dataset)]


def read_sentences(dataset: Any, label_names: Sequence[str] | None = None) -> list[Sentence]:
    """The sentences of an in-memory dataset."""
    if isinstance(dataset, list) and all(isinstance(row, Sentence) for row in dataset):
        return dataset
    return parse_rows(memory_rows(dataset), label_names=class_names(dataset) or label_names)


def parse_rows(
    rows: Sequence[Row],
    tokens_column: str | None = None,
    tags_column: str | None = None,
    label_names: Sequence[str] | None = None,
    report: ReadReport | None = None,
) -> list[Sentence]:
    """Check every row and read its labels. `report` is given for a file, and not for a dataset."""
    texts = [_raw_text(row) for row in rows]
    is_tagged = [
        raw is None or tags_column or find_column(row.fields, TAG_COLUMNS)
        for row, raw in zip(rows, texts, strict=True)
    ]
    tagged = iter(
        _parse_tags(list(compress(rows, is_tagged)), tokens_column, tags_column, label_names, report)
    )
    sentences = []
    for row, raw, has_tags in zip(rows, texts, is_tagged, strict=True):
        sentence = next(tagged) if has_tags else None
        if raw is not None:
            sentence = _with_text(row, *raw, sentence, report)
        assert sentence is not None
        sentences.append(sentence)
    return sentences


def _raw_text(row: Row) -> tuple[str, list[Span]] | None:
    """The `text` and the `spans` of a row, if it has them as `load_corpus` gives them."""
    if not isinstance(row.fields, Mapping) or not isinstance(row.fields.get(TEXT_COLUMN), str):
        return None
    stored = row.fields.get(SPANS_COLUMN)
    if not isinstance(stored, list | tuple | np.ndarray) or not all(map(_is_span, stored)):
        return None
    spans = [Span(int(one["start"]), int(one["end"]), one["label"]) for one in stored]
    return repair_surrogates(row.fields[TEXT_COLUMN]), spans


def _is_span(value: object) -> bool:
    kinds = {"start": Integral, "end": Integral, "label": str}
    return isinstance(value, Mapping) and all(isinstance(value.get(key), kind) for key, kind in kinds.items())


def _with_text(
    row: Row, text: str, spans: list[Span], tagged: Sentence | None, report: ReadReport | None
) -> Sentence:
    """A dataset's spans decide over its tags. In a file with both, they may count something else."""
    placed = tagged and tagged.placed_in(text)
    if placed and placed.character_spans() == sorted(spans):
        return placed
    if tagged and report:
        return tagged
    if tagged:
        logger.warning("%s: its tags differ from its text and spans, and the spans are taken.", row.place)
    spans = checked_spans(text, spans, row.place, report or ReadReport())
    sentence, in_words = (placed or Sentence.from_text(text)).cut_for(spans)
    return replace(sentence, spans=tuple(in_words), labelled_types=_labelled_types(row))


def checked_spans(text: str, spans: Iterable[Span], place: str, report: ReadReport) -> list[Span]:
    """Spans of characters, in order, without overlaps and without blanks at their edges."""
    kept = []
    for start, end, type_ in spans:
        if not 0 <= start <= end <= len(text):
            raise DataError(
                f"{place}: the {type_!r:.40} span {start} to {end} is not within the text's {len(text)} "
                "characters. Export the file again, and do not edit its texts."
            )
        start, end = trimmed(text, start, end)
        report.note("blank_span", place, start == end)
        if start < end:
            kept.append(Span(start, end, type_))
    return without_overlaps(kept, len(text), place, report)


def _parse_tags(
    rows: Sequence[Row],
    tokens_column: str | None,
    tags_column: str | None,
    label_names: Sequence[str] | None,
    report: ReadReport | None,
) -> list[Sentence]:
    checked = []
    for row in rows:
        words = row_words(row, tokens_column)
        tags = _list_field(row, tags_column, TAG_COLUMNS, "tags_column")
        if len(words) != len(tags):
            raise DataError(
                f"{row.place}: {len(words)} tokens but {len(tags)} tags. Give exactly one tag per token."
            )
        checked.append((words, tags))
    if label_names is None and {tag for _, tags in checked for tag in tags if isinstance(tag, str)} > {"0"}:
        checked = _zero_as_outside(checked)
    names: dict[Any, str] = {}
    for row, (_, tags) in zip(rows, checked, strict=True):
        for tag in tags:
            if type(tag) not in (str, int) or tag not in names:
                name = _tag_name(tag, label_names, row.place)
                names[tag] = name
    stacks = {name: [OUTSIDE] if name == UNKNOWN else unstacked(name) for name in names.values()}
    reader = TagReader(tag for stack in stacks.values() for tag in stack)
    unusual = {name for name, stack in stacks.items() if stack != [name]}
    report = report or ReadReport()
    sentences = []
    for row, (words, stored) in zip(rows, checked, strict=True):
        own = [names[tag] for tag in stored]
        ignored = _ignored(row, len(words))
        if unusual.isdisjoint(own):
            spans = reader.spans(own)
        else:
            nested = reader.nested_spans(stacks[name] for name in own)
            spans = without_overlaps(nested, len(words), row.place, report)
            ignored += tuple(unknown_ranges(own))
            report.note("unknown_tag", row.place, own.count(UNKNOWN))
        lines, gaps = _lines(row, len(words)), row.fields.get(GAPS_COLUMN)
        sentences.append(Sentence(words, tuple(spans), ignored, lines, _labelled_types(row), gaps))
    return sentences


def _labelled_types(row: Row) -> tuple[str, ...] | None:
    if row.fields.get(LABELLED_COLUMN) is None:
        return None
    types = _list_field(row, LABELLED_COLUMN, (), LABELLED_COLUMN)
    if not all(isinstance(name, str) for name in types):
        raise DataError(f"{row.place}: {LABELLED_COLUMN} is {types!r:.60}. Give the names of types.")
    return tuple(types)


def _lines(row: Row, length: int) -> tuple[int, ...]:
    starts = [] if row.fields.get(LINES_COLUMN) is None else _list_field(row, LINES_COLUMN, (), LINES_COLUMN)
    if not all(isinstance(at, Integral) and 0 <= int(at) < length for at in starts):
        raise DataError(f"{row.place}: {LINES_COLUMN} is {starts!r:.60}. Give indices of its {length} words.")
    return tuple(sorted(set(map(int, starts))))


def _ignored(row: Row, length: int) -> tuple[tuple[int, int], ...]:
    if row.fields.get(IGNORED_COLUMN) is None:
        return ()
    pairs = _list_field(row, IGNORED_COLUMN, (), IGNORED_COLUMN)
    for pair in pairs:
        is_pair = (
            isinstance(pair, list | tuple | np.ndarray)
            and len(pair) == 2
            and all(isinstance(at, Integral) for at in pair)
        )
        if not (is_pair and 0 <= pair[0] < pair[1] <= length):
            raise DataError(
                f"{row.place}: {pair!r:.60} in {IGNORED_COLUMN} is not a span of its {length} words. "
                "Give the index of the first word, and that of the word after the last."
            )
    return tuple((int(start), int(end)) for start, end in pairs)


def row_words(row: Row, tokens_column: str | None = None) -> tuple[str, ...]:
    words = _list_field(row, tokens_column, TOKEN_COLUMNS, "tokens_column")
    for word in words:
        if not isinstance(word, str):
            raise DataError(f"{row.place}: the token {word!r} is not a string. Write every token as text.")
        if not word.isascii() and any("\ud800" <= char <= "\udfff" for char in word):
            raise DataError(
                f"{row.place}: the token {word!r} holds half a surrogate pair. Repair or remove it."
            )
    return tuple(words)


def _zero_as_outside(checked: list[tuple[Any, Sequence[Any]]]) -> list[tuple[Any, Sequence[Any]]]:
    """Beside named tags, the digit 0 is a common misspelling of the letter O."""
    if any(isinstance(tag, str) and tag.isdigit() and tag != "0" for _, tags in checked for tag in tags):
        return checked
    return [(words, [OUTSIDE if tag == "0" else tag for tag in tags]) for words, tags in checked]


def _list_field(row: Row, column: str | None, usual: Sequence[str], argument: str) -> Sequence[Any]:
    if not isinstance(row.fields, Mapping):
        raise DataError(f"{row.place}: expected an object with 'tokens' and 'ner_tags', one per sentence.")
    if column is None:
        column = usual[0] if usual[0] in row.fields else find_column(row.fields, usual)
    if column not in row.fields:
        raise DataError(
            f"{row.place}: no column {column or usual[0]!r} among {list(row.fields)}. "
            f"Name the right one with {setting(argument)}."
        )
    value = row.fields[column]
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple):
        raise DataError(
            f"{row.place}: {column!r} is {value!r:.60}. It must be a list with one entry per word."
        )
    return value


def _tag_name(tag: Any, label_names: Sequence[str] | None, place: str) -> str:
    if isinstance(tag, str) and tag == "_":  # CoNLL's empty cell.
        return OUTSIDE
    if isinstance(tag, str) and tag.strip() and not tag.isdecimal():
        return tag.strip().encode(errors="replace").decode()  # Half a surrogate pair cannot be stored.
    is_id = (isinstance(tag, Integral) and not isinstance(tag, bool)) or (
        isinstance(tag, str) and tag.isdecimal()
    )
    if not is_id:
        raise DataError(f"{place}: {tag!r:.60} is not a tag. Use 'O' for a word outside every entity.")
    if label_names is None:
        raise DataError(
            f"{place}: the tags are integers without names. Give the names in id order, "
            "as in --tag_names O B-PER I-PER, or for load_corpus label_names=['O', 'B-PER', 'I-PER']."
        )
    if len(str(tag)[:10]) > 9 or not 0 <= int(tag) < len(label_names):
        raise DataError(
            f"{place}: tag {tag} is outside the {len(label_names)} label names. List all of them."
        )
    return label_names[int(tag)]
