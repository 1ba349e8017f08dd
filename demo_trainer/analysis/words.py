"""What taggers predict for the words of known entities: confidence, flips and name regularity bias."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..data.rows import read_sentences
from ..data.schemes import OUTSIDE, TagReader, is_outside
from ..data.sentences import Sentence
from ..errors import DataError
from ..tagging.metrics import score_spans
from ..tagging.tagger import Tagger

NRB_TYPES = {"LOCATION": "LOC", "ORGANIZATION": "ORG", "PERSON": "PER"}


class WordPrediction(NamedTuple):
    """One word of a gold entity. `probabilities` has an entry for each type, and for `O`."""

    sentence: int
    word: int
    gold: str
    predicted: str
    probabilities: dict[str, float]

    @property
    def confidence(self) -> float:
        return self.probabilities[self.predicted]


def predict_entity_words(
    tagger: Tagger, dataset: Any, rename: Mapping[str, str] | None = None
) -> list[WordPrediction]:
    """The tagger's view of each word inside a gold entity. `rename` maps the dataset's types to its own.

    Example:
        >>> from demo_trainer import Tagger
        >>> rows = [{"tokens": ["Marie", "Curie", "left"], "ner_tags": ["B-PERSON", "I-PERSON", "O"]}]
        >>> [one.gold for one in predict_entity_words(Tagger.from_pretrained(checkpoint), rows, NRB_TYPES)]
        ['PER', 'PER']
    """
    sentences, reader = read_sentences(dataset), TagReader(tagger.labels.names)
    label_types = [OUTSIDE if is_outside(name) else reader.parts(name)[1] for name in tagger.labels.names]
    types = [OUTSIDE, *reader.types]
    to_types = np.array([[own == type_ for type_ in types] for own in label_types], dtype=np.float32)
    words = []
    for index, scores in enumerate(tagger.predict_probabilities([one.words for one in sentences])):
        for start, end, type_ in sentences[index].spans:
            for at in range(start, end):
                probabilities = dict(zip(types, (scores[at] @ to_types).tolist(), strict=True))
                gold = (rename or {}).get(type_, type_)
                words.append(WordPrediction(index, at, gold, label_types[scores[at].argmax()], probabilities))
    return words


def score_targets(words: Sequence[WordPrediction], ignore: Collection[str] = ("MISC",)) -> dict[str, float]:
    """Entity scores on a set such as NRB, in which only one entity of each sentence is annotated.

    Whatever was predicted for other words does not count, and a type in `ignore` counts as no entity.
    """
    if not words:
        raise DataError("There is no annotated entity to score. Check the dataset's tags.")
    by_sentence: dict[int, list[tuple[str, str]]] = {}
    for one in words:
        tags = by_sentence.setdefault(one.sentence, [])
        tags += [(OUTSIDE, OUTSIDE)] * (one.word - len(tags))
        tags.append((one.gold, OUTSIDE if one.predicted in ignore else one.predicted))

    def spans(types: Sequence[str]) -> Any:
        tags = [type_ if type_ == OUTSIDE else f"I-{type_}" for type_ in types]
        return TagReader(tags).spans(tags)

    gold = [Sentence(("",) * len(tags), spans([pair[0] for pair in tags])) for tags in by_sentence.values()]
    return score_spans(gold, [spans([pair[1] for pair in tags]) for tags in by_sentence.values()])


def count_flips(
    gold: Sequence[str], before: Sequence[str], after: Sequence[str]
) -> tuple[Counter[tuple[str, str]], Counter[tuple[str, str]]]:
    """How many words go from each type to each, and how many of those end right. Unchanged ones count too."""
    if not len(gold) == len(before) == len(after):
        raise DataError("The predictions are for different words. Run both taggers on the same sentences.")
    pairs = list(zip(before, after, strict=True))
    return Counter(pairs), Counter(pair for pair, right in zip(pairs, gold, strict=True) if pair[1] == right)


def cumulative_shares(confidences: Sequence[float], thresholds: Sequence[float]) -> list[float]:
    """The share of predictions whose confidence is at most each threshold.

    Example:
        >>> cumulative_shares([0.4, 0.5, 0.9, 1.0], [0.3, 0.5, 1.0])
        [0.0, 0.5, 1.0]
    """
    return (np.searchsorted(np.sort(confidences), thresholds, side="right") / len(confidences)).tolist()
