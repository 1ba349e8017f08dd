"""Which texts to label next."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..classification.classifier import Classifier
from ..data.inputs import Input, from_table
from ..data.report import ReadReport
from ..data.unlabeled import Text, build_pool, read_unlabeled, split_passages, whole_texts
from ..data.words import repair_surrogates, split_words
from ..errors import DataError

_TABLES = {".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet"}


def read_candidates(
    path: Path, columns: Sequence[str] | None, encoding: str | None
) -> Sequence[Input | Text]:
    """The records of a table with their other fields, or else plain texts."""
    if columns:
        return list(from_table(path, columns, encoding, ReadReport()))
    texts = read_unlabeled(path, encoding)
    if _TABLES & {suffix.lower() for suffix in path.suffixes}:
        with suppress(DataError):
            if len(
                records := [
                    one for one in from_table(path, ["text"], encoding, ReadReport()) if one.texts[0].strip()
                ]
            ) == len(texts):
                return records
    return texts


def suggest(
    model: Any, candidates: Sequence[Input | Text], excluded: Sequence[Text], count: int, size: int
) -> list[Input]:
    """The `count` best out of a fixed sample of `size`. For a tagger, plain text is cut into sentences."""
    records = {repair_surrogates(one.texts[0]): one for one in reversed(candidates) if isinstance(one, Input)}
    texts: list[Text] = [one.texts[0] if isinstance(one, Input) else one for one in candidates]
    if model.task == "classification":
        chosen = suggest_texts(model, whole_texts(texts, map("".join, excluded), size), count)
    else:
        if records:
            pool = whole_texts(texts, map("".join, excluded), size)
            words = [tuple(one[a:b] for a, b in split_words(one, model.word_pattern)) for one in pool]
        else:
            without = [one.words for one in split_passages(excluded, model.word_pattern)]
            passages = build_pool(texts, model.word_pattern, without, size)
            pool, words = [one.text for one in passages], [one.words for one in passages]
        chosen = [pool[at] for at in rank_sentences(words, model.predict_probabilities(words), count)]
    return [records.get(text) or Input.of(text) for text in chosen]


def suggest_texts(classifier: Classifier, texts: Sequence[str], count: int) -> list[str]:
    """The closest calls. Each predicted class gets one text before any gets two."""
    scores = classifier.predict_probabilities(texts)
    if classifier.multi_label:
        margins, classes = abs(scores - 0.5).min(axis=1), abs(scores - 0.5).argmin(axis=1)
    else:
        margins, classes = np.diff(np.sort(scores)[:, -2:])[:, 0], scores.argmax(axis=1)
    seen: Counter[int] = Counter()
    ranks = {}
    for at in np.argsort(margins, kind="stable"):
        seen[classes[at]] += 1
        ranks[at] = seen[classes[at]]
    return [texts[at] for at in sorted(ranks, key=ranks.__getitem__)[:count]]


def rank_sentences(
    sentences: Sequence[Sequence[str]], probabilities: Sequence[np.ndarray], count: int
) -> list[int]:
    """The indices of the `count` sentences that settle the most doubt for their length, best first.

    A word's doubt is the probability of all tags but its best. It weighs more if the word is frequent, and
    nothing once a chosen sentence has the word, so that the choices differ from each other.

    Example:
        >>> sure, unsure = np.array([[1.0, 0.0]]), np.array([[0.6, 0.4]])
        >>> rank_sentences([["a"], ["Java"], ["Java"], ["Ada"]], [sure, unsure, unsure, unsure], 2)
        [1, 3]
    """
    frequency = Counter(word for words in sentences for word in words)
    settled: set[str] = set()

    def gain(index: int) -> float:
        doubts = dict(zip(sentences[index], 1 - probabilities[index].max(axis=-1), strict=True))
        total = sum(
            doubt * math.log1p(frequency[word]) for word, doubt in doubts.items() if word not in settled
        )
        return float(total) / math.sqrt(max(1, len(sentences[index])))

    # Gains only fall, so a sentence that still leads after its own update is the best.
    queue = [(-gain(index), index) for index in range(len(sentences))]
    heapq.heapify(queue)
    chosen: list[int] = []
    while queue and len(chosen) < count:
        _, index = heapq.heappop(queue)
        entry = -gain(index), index
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            chosen.append(index)
            settled.update(sentences[index])
    return chosen
