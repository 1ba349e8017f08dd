"""How far the stock pipeline's entities are from those of `Tagger`, on one checkpoint."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm
from transformers import pipeline

from ..data.schemes import Span, merge_neighbours
from ..data.sentences import Sentence
from ..data.sources import Source
from ..tagging.tagger import Tagger

Mention = tuple[int, int, str]
Offsets = list[tuple[int, int]]

STYLES = ("spaced", "punctuated")
SPACED = r"[\s()<>]"  # The card says to replace these with spaces, which moves no offset.

_CLOSING = frozenset([*".,;:!?)]}%", "'s", "'S", "n't", "'", "''", "..."])
_OPENING = frozenset([*"([{$", "``"])


def write_out(words: Sequence[str], style: str) -> tuple[str, Offsets]:
    """The text of a sentence and each word's offsets. `punctuated` sets marks as a writer would.

    Example:
        >>> write_out(["Ana", "(", "Peru", ")", "said", '"', "no", '"', "."], "punctuated")[0]
        'Ana (Peru) said "no".'
    """
    text, offsets, attached, in_quotes = "", [], True, False
    for word in words:
        in_quotes ^= word == '"'
        closes = word in _CLOSING or (word == '"' and not in_quotes)
        if not attached and not (closes and style == "punctuated"):
            text += " "
        offsets.append((len(text), len(text) + len(word)))
        text += word
        attached = style == "punctuated" and (word in _OPENING or (word == '"' and in_quotes))
    return text, offsets


def compare_with_pipeline(
    checkpoint: str | os.PathLike[str], sentences: Sequence[Sentence], styles: Iterable[str] = STYLES
) -> dict[str, dict[str, float]]:
    """For each way of writing the sentences: the F1 scores, and how often the two disagree.

    `pipeline_f1` counts exact character spans. `pipeline_word_f1` gives each word the type that the
    pipeline gave its first character, which leaves out how the pipeline groups tokens into words.
    """
    tagger = Tagger.from_pretrained(checkpoint)
    stock = pipeline("token-classification", os.fspath(checkpoint), aggregation_strategy="first")
    results = {}
    for style in styles:
        texts, offsets = zip(*(write_out(sentence.words, style) for sentence in sentences), strict=True)
        gold = [_in_characters(one.spans, words) for one, words in zip(sentences, offsets, strict=True)]
        ours = [_mentions(entities) for entities in tagger(texts)]
        theirs = [_mentions(stock(text)) for text in tqdm(texts, desc=f"Pipeline, {style}", disable=None)]
        by_word = [_by_word(*pair, tagger.labels.scheme) for pair in zip(theirs, offsets, strict=True)]
        results[style] = {
            "sentences": len(texts),
            "differing_sentences": sum(a != b for a, b in zip(ours, theirs, strict=True)),
            "entity_agreement": _f1(ours, theirs),
            "tagger_f1": _f1(gold, ours),
            "pipeline_f1": _f1(gold, theirs),
            "pipeline_word_f1": _f1(gold, by_word),
        }
    return results


def compare_on_texts(checkpoint: str | os.PathLike[str], path: Path) -> dict[str, float]:
    """The F1 of each way to tag a JSON Lines file whose records have a `text` and its `spans`."""
    records = [fields for _, fields in Source(path).records()]
    texts, gold = [one["text"] for one in records], [set(map(tuple, one["spans"])) for one in records]
    stock = pipeline("token-classification", os.fspath(checkpoint), aggregation_strategy="first")
    found = {
        "tagger_f1": Tagger.from_pretrained(checkpoint)(texts),
        "pipeline_f1": stock(texts),
        "pipeline_f1_simple": stock(texts, aggregation_strategy="simple"),
        "pipeline_f1_with_spaces": stock([re.sub(SPACED, " ", text) for text in texts]),
    }
    return {name: _f1(gold, [*map(_mentions, own)]) for name, own in found.items()}


def _in_characters(spans: Iterable[Span], offsets: Offsets) -> set[Mention]:
    return {(offsets[start][0], offsets[end - 1][1], type_) for start, end, type_ in spans}


def _by_word(mentions: set[Mention], offsets: Offsets, scheme: str) -> set[Mention]:
    starts = [start for start, _ in offsets]
    spans = [Span(bisect_left(starts, a), bisect_left(starts, b), type_) for a, b, type_ in sorted(mentions)]
    spans = [span for span in spans if span.start < span.end]
    return _in_characters(merge_neighbours(spans) if scheme == "io" else spans, offsets)


def _mentions(entities: Iterable[Mapping[str, Any]]) -> set[Mention]:
    return {(entity["start"], entity["end"], entity["entity_group"]) for entity in entities}


def _f1(first: Sequence[set[Mention]], second: Sequence[set[Mention]]) -> float:
    total = sum(map(len, first)) + sum(map(len, second))
    return 2 * sum(len(a & b) for a, b in zip(first, second, strict=True)) / total if total else 1.0
