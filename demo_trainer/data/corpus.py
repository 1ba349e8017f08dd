"""`load_corpus`: any source in, one dataset layout out."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from datasets import ClassLabel, Dataset, DatasetDict, Features, List, Value, load_dataset

from ..errors import DataError
from .files import read_rows
from .schemes import TagReader, scheme_labels, spans_to_tags
from .sentences import Sentence, class_names, memory_rows, parse_rows, span_types

# These repositories hold loading scripts, which datasets does not run; the Hub keeps Parquet copies.
_SCRIPT_DATASETS = ("eriktks/conll2003", "eriktks/conll2000", "tner/ontonotes5", "CogComp/trec")
_FILE_SUFFIXES = (".txt", ".conll", ".conllu", ".bio", ".iob", ".tsv", ".csv", ".json", ".jsonl", ".gz")


def load_corpus(
    source: Any,
    *,
    split: str = "train",
    types: Sequence[str] | None = None,
    tokens_column: str | None = None,
    tags_column: str | None = None,
    label_names: Sequence[str] | None = None,
    format: str | None = None,
    encoding: str | None = None,
    **hub_kwargs: Any,
) -> Dataset:
    """Load tagged sentences as a dataset with `tokens` and `ner_tags` (BIO, as `ClassLabel`).

    Args:
        source: A CoNLL or JSON Lines file (plain or gzipped), a Hub dataset id, a `Dataset`,
            a `DatasetDict`, a list of rows or a dict of columns.
        split: The split to take from a Hub dataset or a `DatasetDict`.
        types: The types to keep. Spans of other types become `O`.
        tokens_column: The column of words, if it is not `tokens` or `words`.
        tags_column: The column of tags, if it is not `ner_tags`, `tags`, `labels`, `ner` or `chunk_tags`.
        label_names: The names of integer tags, in id order.
        format: `conll` or `jsonl`; by default the file's content decides.
        encoding: The file's encoding, if it is not UTF-8 or UTF-16.
        **hub_kwargs: Passed to `datasets.load_dataset`, such as `name`, `revision` and `token`.

    Example:
        >>> corpus = load_corpus([{"tokens": ["Ada", "Lovelace", "wrote"], "tags": ["PER", "PER", "O"]}])
        >>> corpus.features["ner_tags"].feature.int2str(corpus[0]["ner_tags"])
        ['B-PER', 'I-PER', 'O']
    """
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the dataset"
    if isinstance(source, str) and is_hub_id(source):
        source = load_from_hub(source, split, hub_kwargs)
    elif hub_kwargs:
        raise DataError(
            f"Unknown arguments for {name}: {sorted(hub_kwargs)}. They apply to Hub datasets only."
        )
    if isinstance(source, DatasetDict):
        if split not in source:
            raise DataError(f"There is no split {split!r}. Choose one of {list(source)}.")
        source = source[split]
    if isinstance(source, str | os.PathLike):
        rows = read_rows(Path(source).expanduser(), format, encoding)
    else:
        rows = memory_rows(source)
        label_names = label_names or class_names(source, tags_column)
    if not rows:
        raise DataError(f"{name} holds no sentences. Add at least one, with a tag for each word.")
    sentences = parse_rows(rows, tokens_column, tags_column, label_names)
    found = sorted({*span_types(sentences), *TagReader(label_names or ()).types})
    if types is None:
        return to_dataset(sentences, found)
    if isinstance(types, str) or not set(types) <= set(found):
        raise DataError(f"types is {types!r}, but {name} has the types {found}. Give a list of those.")
    return to_dataset(sentences, types)


def to_dataset(sentences: Sequence[Sentence], types: Sequence[str]) -> Dataset:
    """Store sentences with the spans of `types`."""
    labels = scheme_labels(types)
    ids = {label: index for index, label in enumerate(labels)}
    columns = {
        "tokens": [list(sentence.words) for sentence in sentences],
        "ner_tags": [
            [ids[tag] for tag in spans_to_tags((s for s in one.spans if s.type in types), len(one.words))]
            for one in sentences
        ],
    }
    features = Features({"tokens": List(Value("string")), "ner_tags": List(ClassLabel(names=labels))})
    # Casting integers in Arrow is many times faster than encoding each one as a ClassLabel.
    plain = Dataset.from_dict(columns).data.table.cast(features.arrow_schema)
    return Dataset(plain)


def is_hub_id(source: str) -> bool:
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
