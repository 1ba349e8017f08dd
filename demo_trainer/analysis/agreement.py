"""How far the stock pipeline's entities are from those of `Tagger`, on one checkpoint."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from transformers import pipeline

from ..data.alignment import Offsets, in_characters
from ..data.schemes import Span, merge_neighbours
from ..data.sentences import Sentence
from ..tagging.tagger import Tagger


def compare_on_texts(
    tagger: Tagger, checkpoint: str | os.PathLike[str], sentences: Sequence[Sentence]
) -> dict[str, float]:
    """The F1 of each, by exact characters. The pipeline is called as the model's card shows."""
    texts, gold = [one.text for one in sentences], [set(one.character_spans()) for one in sentences]
    stride = tagger.demonstration.window_overlap
    stock = pipeline(
        "token-classification", os.fspath(checkpoint), aggregation_strategy="simple", stride=stride
    )
    return {
        "tagger_f1": _f1(gold, [_mentions(one) for one in tagger(texts)]),
        "pipeline_f1": _f1(gold, [_mentions(stock(text)) for text in texts]),
    }


def compare_by_word(checkpoint: str | os.PathLike[str], sentences: Sequence[Sentence]) -> dict[str, float]:
    """For a model that reads word by word, on words with spaces between them.

    `pipeline_f1` counts exact characters. `pipeline_word_f1` gives each word the type that the pipeline gave
    its first character, which leaves out how the pipeline groups tokens into words.
    """
    tagger = Tagger.from_pretrained(checkpoint)
    stock = pipeline("token-classification", os.fspath(checkpoint), aggregation_strategy="first")
    texts, offsets = zip(*(one.written() for one in sentences), strict=True)
    gold = [set(one.character_spans()) for one in sentences]
    ours = [_mentions(entities) for entities in tagger(texts)]
    theirs = [_mentions(stock(text)) for text in texts]
    by_word = [_by_word(*pair, tagger.labels.scheme) for pair in zip(theirs, offsets, strict=True)]
    return {
        "sentences": len(texts),
        "differing_sentences": sum(a != b for a, b in zip(ours, theirs, strict=True)),
        "entity_agreement": _f1(ours, theirs),
        "tagger_f1": _f1(gold, ours),
        "pipeline_f1": _f1(gold, theirs),
        "pipeline_word_f1": _f1(gold, by_word),
    }


def _by_word(mentions: set[Span], offsets: Offsets, scheme: str) -> set[Span]:
    starts = [start for start, _ in offsets]
    spans = [Span(bisect_left(starts, a), bisect_left(starts, b), type_) for a, b, type_ in sorted(mentions)]
    spans = [span for span in spans if span.start < span.end]
    return set(in_characters(merge_neighbours(spans) if scheme == "io" else spans, offsets))


def _mentions(entities: Iterable[Mapping[str, Any]]) -> set[Span]:
    return {Span(entity["start"], entity["end"], entity["entity_group"]) for entity in entities}


def _f1(first: Sequence[set[Span]], second: Sequence[set[Span]]) -> float:
    total = sum(map(len, first)) + sum(map(len, second))
    return 2 * sum(len(a & b) for a, b in zip(first, second, strict=True)) / total if total else 1.0
