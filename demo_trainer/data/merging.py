"""Several training files as one set, in which a later label of the same text wins."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

from datasets import Dataset

from ..errors import DataError
from .corpus import read_corpus, to_dataset
from .report import ReadReport
from .schemes import Span
from .sentences import Sentence, span_types, type_names, with_types_renamed
from .texts import has_label_lists, read_examples, texts_to_dataset, with_usual_spellings
from .words import unspaced

_ALL = "the training files"

Example = TypeVar("Example")
Result = TypeVar("Result")


def merge_corpora(paths: Sequence[Path], types: Sequence[str] | None, **options: Any) -> Dataset:
    """A later file corrects only what it knows about. `options` are those of `read_corpus`."""
    parts = [_read(read_corpus, path, "tokens_column", sheet_types=types, **options) for path in paths]
    report = ReadReport()
    spellings = report.usual_spellings(_ALL, (name for own, _, _ in parts for name in type_names(own)))
    report.warn()
    parts = [(with_types_renamed(own, spellings), names, noted) for own, names, noted in parts]
    sentences = _latest(paths, parts, lambda one: one.words, _corrected)
    found = span_types(sentences)
    if not set(types or ()) <= set(found):
        raise DataError(f"types is {types!r}, but the files have the types {found}. Give a list of those.")
    return to_dataset(sentences, types or found)


def merge_texts(paths: Sequence[Path], multi_label: bool | None, **options: Any) -> Dataset:
    """If one file has lists of labels, all are read so."""
    parts = [_read(read_examples, path, "text_columns", multi_label=multi_label, **options) for path in paths]
    if len({has_label_lists(examples) for examples, _, _ in parts}) > 1:
        return merge_texts(paths, True, **options)
    if len({len(examples[0].texts) for examples, _, _ in parts}) > 1:
        raise DataError(f"Of {[*map(str, paths)]}, some have single texts and some pairs. Give one kind.")
    names = [name for _, own, _ in parts for name in own or ()]
    examples = _latest(paths, parts, lambda one: one.texts, lambda _, later: later)
    if not names:
        report = ReadReport()
        examples = with_usual_spellings(examples, _ALL, report)
        report.warn()
    return texts_to_dataset(examples, names)


def _read(read: Callable[..., Result], path: Path, column: str, **options: Any) -> Result:
    """A named column of texts need not be in every file."""
    try:
        return read(path, **options)
    except DataError as error:
        try:
            return read(path, **{**options, column: None})
        except DataError:
            raise error from None


def _latest(
    paths: Sequence[Path],
    parts: Sequence[tuple[list[Example], object, ReadReport]],
    text: Callable[[Example], Sequence[str]],
    correct: Callable[[Example, Example], Example],
) -> list[Example]:
    """Files split and space a text differently, so blanks do not count."""
    kept: list[tuple[str, Example]] = []
    for path, (examples, _, report) in zip(paths, parts, strict=True):
        earlier = dict(kept)
        keys = [unspaced(text(one)) for one in examples]
        replaced = set(keys)
        report.note("relabelled", str(path), sum(key in replaced for key, _ in kept))
        report.warn()
        kept = [(key, one) for key, one in kept if key not in replaced]
        for key, one in zip(keys, examples, strict=True):
            kept.append((key, correct(earlier[key], one) if key in earlier else one))
    return [one for _, one in kept]


def _corrected(earlier: Sentence, later: Sentence) -> Sentence:
    """The later sentence, with the earlier one's labels of the types and words that it says nothing about."""
    if later.labelled_types is None and not later.ignored:
        return later
    old_edges, new_edges = _word_edges(earlier), _word_edges(later)

    def moved(start: int, end: int) -> range:
        return range(bisect_right(new_edges, old_edges[start]) - 1, bisect_left(new_edges, old_edges[end]))

    taken = {at for start, end, _ in later.spans for at in range(start, end)}
    unknown = {at for start, end in later.ignored for at in range(start, end)}
    spans = list(later.spans)
    for start, end, type_ in earlier.spans:
        words = moved(start, end)
        is_open = not later.is_labelled_for(type_) or unknown.issuperset(words)
        if words and is_open and taken.isdisjoint(words):
            spans.append(Span(words.start, words.stop, type_))
            taken.update(words)
    if later.labelled_types is not None:  # Its empty cells do not settle what the earlier file left open.
        unknown.update(at for start, end in earlier.ignored for at in moved(start, end))
    labelled = None
    if earlier.labelled_types is not None and later.labelled_types is not None:
        labelled = tuple(sorted({*earlier.labelled_types, *later.labelled_types}))
    ignored = tuple((at, at + 1) for at in sorted(unknown - taken))
    return replace(later, spans=tuple(sorted(spans)), ignored=ignored, labelled_types=labelled)


def _word_edges(sentence: Sentence) -> list[int]:
    """Where each word starts, and the last one ends, in the text without its blanks."""
    return list(accumulate((len(unspaced([word])) for word in sentence.words), initial=0))
