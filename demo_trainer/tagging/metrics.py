"""Entity-level scores from seqeval."""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
from seqeval.metrics.sequence_labeling import get_entities, precision_recall_fscore_support

from ..data.schemes import Span, merge_neighbours, spans_to_tags
from ..data.sentences import Sentence
from .decoding import Tagged

_SCORES = ("precision", "recall", "f1")


class EntityScores(evaluate.Metric):
    """Micro-averaged and per-type precision, recall and F1 of BIO tags.

    `evaluate.load("seqeval")` downloads a script; this works offline.

    Example:
        >>> EntityScores().compute(predictions=[["B-PER", "O"]], references=[["B-PER", "B-LOC"]])["recall"]
        0.5
    """

    def __init__(self, **kwargs: Any) -> None:
        # In memory, several processes need no lock files.
        super().__init__(**{"keep_in_memory": True, "seed": 0, **kwargs})

    def _info(self) -> evaluate.MetricInfo:
        tags = datasets.List(datasets.Value("string"))
        return evaluate.MetricInfo(
            description="Entity-level precision, recall and F1.",
            citation="",
            inputs_description="Lists of BIO tags, one list per sentence.",
            features=datasets.Features({"predictions": tags, "references": tags}),
        )

    def _compute(self, predictions: list[list[str]], references: list[list[str]]) -> dict[str, float]:
        types = sorted({entity[0] for tags in (predictions, references) for entity in get_entities(tags)})
        if not types:
            return dict.fromkeys(_SCORES, 0.0)
        overall = precision_recall_fscore_support(references, predictions, average="micro", zero_division=0)
        scores = {name: float(value) for name, value in zip(_SCORES, overall[:3], strict=True)}
        per_type = precision_recall_fscore_support(references, predictions, average=None, zero_division=0)
        for type_, *values, support in zip(types, *per_type, strict=True):
            scores.update(
                {f"{type_}_{name}": float(value) for name, value in zip(_SCORES, values, strict=True)}
            )
            scores[f"{type_}_support"] = int(support)
        return scores


def score_tagged(tagged: Sequence[Tagged], against_io: bool = False) -> dict[str, float]:
    """An entity is right if its first character, its last and its type are."""
    return score_spans([one.sentence for one in tagged], [one.spans for one in tagged], against_io)


def score_spans(
    gold: Sequence[Sentence], predicted: Sequence[Sequence[Span]], against_io: bool = False
) -> dict[str, float]:
    """Score predicted spans against gold sentences. Those that a sentence says nothing about do not count.

    With `against_io`, neighbouring spans of one type count as one, as in Zhang et al. 2022, and the
    scores on the original spans are added as `original_spans_f1` and so on.
    """
    predicted = [one.judged(spans) for one, spans in zip(gold, predicted, strict=True)]

    def tags(spans_of_each: Sequence[Sequence[Span]]) -> list[list[str]]:
        # A closing O keeps the rows from being empty, which Arrow cannot type.
        return [
            spans_to_tags(merge_neighbours(spans) if against_io else spans, len(sentence.words) + 1)
            for sentence, spans in zip(gold, spans_of_each, strict=True)
        ]

    scores = EntityScores().compute(predictions=tags(predicted), references=tags([one.spans for one in gold]))
    if against_io:
        original = score_spans(gold, predicted)
        scores.update({f"original_spans_{name}": original[name] for name in _SCORES})
    return scores
