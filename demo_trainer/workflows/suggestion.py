"""Which texts to label next, for `suggest` and for the labelling page."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..data.batching import chunks
from ..data.inputs import Input, from_table
from ..data.report import ReadReport
from ..data.unlabeled import Text, build_pool, read_unlabeled, split_passages, whole_texts
from ..data.words import repair_surrogates
from ..errors import DataError
from ..tagging.encoding import Tokenized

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
    if records or model.task == "classification":
        pool = whole_texts(texts, map("".join, excluded), size)
    else:
        without = [one.words for one in split_passages(excluded, model.word_pattern)]
        pool = [one.text for one in build_pool(texts, model.word_pattern, without, size)]

    if model.task == "classification":
        ranks = rank_scores(model.predict_probabilities(pool), model.multi_label, count)
    else:
        ranks = rank_readings((one for chunk in chunks(pool) for one in model.read(chunk)), count)
    return [records.get(pool[at]) or Input.of(pool[at]) for at in ranks]


def rank_scores(scores: np.ndarray, multi_label: bool, count: int) -> list[int]:
    """The indices of a classifier's closest calls. Each predicted class gets one before any gets two."""
    if multi_label:
        margins, classes = abs(scores - 0.5).min(axis=1), abs(scores - 0.5).argmin(axis=1)
    else:
        margins, classes = np.diff(np.sort(scores)[:, -2:])[:, 0], scores.argmax(axis=1)
    seen: Counter[int] = Counter()
    ranks = {}
    for at in np.argsort(margins, kind="stable").tolist():
        seen[classes[at]] += 1
        ranks[at] = seen[classes[at]]
    return sorted(ranks, key=ranks.__getitem__)[:count]


def rank_readings(readings: Iterable[tuple[Tokenized, np.ndarray]], count: int) -> list[int]:
    """The indices of the `count` texts that a tagger would learn most from. `Tagger.read` gives readings."""
    return rank_doubts([word_doubts(*one) for one in readings], count)


def word_doubts(tokenized: Tokenized, probabilities: np.ndarray) -> list[tuple[str, float]]:
    """Each word, with the probability of all labels but the best one at its most doubtful unit."""
    doubts = np.zeros(len(tokenized.words) + 1)  # The last is for what follows the last word.
    word_ends = [end for _, end in tokenized.words]
    own_words = np.searchsorted(word_ends, [start for start, _ in tokenized.units], side="right")
    is_blank = np.array([start == end for start, end in tokenized.units], bool)
    np.maximum.at(doubts, own_words[~is_blank], 1 - probabilities[~is_blank].max(axis=1))
    words = (tokenized.text[start:end] for start, end in tokenized.words)
    return list(zip(words, doubts[:-1].tolist(), strict=True))


def rank_doubts(texts: Sequence[Sequence[tuple[str, float]]], count: int) -> list[int]:
    """The indices of the `count` texts that settle the most doubt for their length, best first.

    A word's doubt weighs more if the word is frequent. It weighs nothing once a chosen text has the word, so
    that the choices differ from each other.

    Example:
        >>> rank_doubts([[("a", 0.0)], [("Java", 0.4)], [("Java", 0.4)], [("Ada", 0.4)]], 2)
        [1, 3]
    """
    frequency = Counter(word for text in texts for word, _ in text)
    settled: set[str] = set()

    def gain(index: int) -> float:
        doubts = dict(texts[index])
        total = sum(doubts[word] * math.log1p(frequency[word]) for word in doubts if word not in settled)
        return total / math.sqrt(max(1, len(texts[index])))

    # Gains only fall, so a text that still leads after its own update is the best.
    queue = [(-gain(index), index) for index in range(len(texts))]
    heapq.heapify(queue)
    chosen: list[int] = []
    while queue and len(chosen) < count:
        _, index = heapq.heappop(queue)
        entry = -gain(index), index
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            chosen.append(index)
            settled.update(word for word, _ in texts[index])
    return chosen
