"""Which sentences to label next."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..data.unlabeled import Text, build_pool, split_passages
from ..prompting.classifier import Classifier
from ..tagging.tagger import Tagger


def suggest(
    tagger: Tagger, texts: Sequence[Text], excluded: Sequence[Text], count: int, size: int
) -> list[str]:
    """The `count` best sentences, out of a fixed sample of `size`."""
    without = [one.words for one in split_passages(excluded, tagger.word_pattern)]
    pool = build_pool(texts, tagger.word_pattern, without, size)
    sentences = [one.words for one in pool]
    return [pool[at].text for at in rank_sentences(sentences, tagger.predict_probabilities(sentences), count)]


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
