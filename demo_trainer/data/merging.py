"""Several training files as one set, in which a later label of the same text wins."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from datasets import Dataset

from ..errors import DataError
from .corpus import read_corpus, to_dataset
from .report import ReadReport
from .sentences import span_types
from .texts import has_label_lists, read_examples, texts_to_dataset
from .words import unspaced


def merge_corpora(paths: Sequence[Path], types: Sequence[str] | None, **options: Any) -> Dataset:
    parts = [_read(read_corpus, path, "tokens_column", sheet_types=types, **options) for path in paths]
    sentences = _latest(paths, parts, lambda one: one.words)
    found = span_types(sentences)
    if not set(types or ()) <= set(found):
        raise DataError(f"types is {types!r}, but the files have the types {found}. Give a list of those.")
    (report := ReadReport()).note_similar("the training files", found)
    report.warn()
    return to_dataset(sentences, types or found)


def merge_texts(paths: Sequence[Path], multi_label: bool | None, **options: Any) -> Dataset:
    """If one file has lists of labels, all are read so."""
    parts = [_read(read_examples, path, "text_columns", multi_label=multi_label, **options) for path in paths]
    if len({has_label_lists(examples) for examples, _, _ in parts}) > 1:
        return merge_texts(paths, True, **options)
    if len({len(examples[0].texts) for examples, _, _ in parts}) > 1:
        raise DataError(f"Of {[*map(str, paths)]}, some have single texts and some pairs. Give one kind.")
    names = [name for _, own, _ in parts for name in own or ()]
    return texts_to_dataset(_latest(paths, parts, lambda one: one.texts), names)


def _read(read: Callable[..., Any], path: Path, column: str, **options: Any) -> Any:
    """A named column of texts need not be in every file."""
    try:
        return read(path, **options)
    except DataError as error:
        try:
            return read(path, **{**options, column: None})
        except DataError:
            raise error from None


def _latest(paths: Sequence[Path], parts: Sequence[Any], text: Callable[[Any], Sequence[str]]) -> list[Any]:
    """Files split and space a text differently, so blanks do not count."""
    kept: list[tuple[str, Any]] = []
    for path, (examples, _, report) in zip(paths, parts, strict=True):
        own = [(unspaced(text(one)), one) for one in examples]
        keys = {key for key, _ in own}
        report.note("relabelled", str(path), sum(key in keys for key, _ in kept))
        report.warn()
        kept = [entry for entry in kept if entry[0] not in keys] + own
    return [one for _, one in kept]
