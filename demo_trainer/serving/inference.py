"""The JSON of Hugging Face's inference endpoints: what a request holds, and what its answer shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..classification.classifier import Classifier, Prediction
from ..errors import DataError
from ..modeling.predictor import checked_threshold
from ..tagging.tagger import Entity, Tagger
from .batching import Texts

_PAIR_KEYS = (("text", "text_pair"), ("text_a", "text_b"))


def read_input(given: object, model: Tagger | Classifier) -> Texts:
    if len(model.input_fields) == 1:
        if isinstance(given, str):
            return given
        raise DataError('Send {"inputs": "a text"}, or a list of texts.')
    if isinstance(given, Mapping):
        for keys in _PAIR_KEYS:
            if all(isinstance(given.get(key), str) for key in keys):
                return tuple(given[key] for key in keys)
    raise DataError('Send {"inputs": {"text": "...", "text_pair": "..."}}, or a list of such pairs.')


@dataclass(frozen=True)
class Parameters:
    """Which of a model's findings an answer shows. A `top_k` of 0 leaves their number to the classifier."""

    threshold: float | None = None
    top_k: int | None = 0
    ignore_labels: frozenset[str] = frozenset()

    @classmethod
    def read(cls, given: object, model: Tagger | Classifier, default_threshold: float | None) -> Self:
        if not isinstance(given, Mapping):
            raise DataError("`parameters` must be an object.")
        _check_honoured(given, model)

        threshold = given.get("threshold", default_threshold)
        if not isinstance(threshold, int | float | None):
            raise DataError("`threshold` must be a number from 0 to 1.")

        top_k = given.get("top_k", 0)
        if top_k is not None and (type(top_k) is not int or top_k < 0):
            raise DataError("`top_k` must be a whole number, or null for all labels.")

        ignored = given.get("ignore_labels") or []
        if not isinstance(ignored, list) or not all(isinstance(one, str) for one in ignored):
            raise DataError("`ignore_labels` must be a list of labels.")
        if isinstance(model, Classifier) and set(model.labels) <= set(ignored):
            raise DataError("`ignore_labels` names every class. Leave at least one out.")
        return cls(checked_threshold(threshold), top_k, frozenset(ignored))

    def entities(self, found: Sequence[Entity]) -> list[Entity]:
        wanted = (one for one in found if one["entity_group"] not in self.ignore_labels)
        return [one for one in wanted if one["score"] >= (self.threshold or 0)]

    def labels(self, scores: np.ndarray, model: Classifier) -> list[Prediction]:
        is_ignored = [label in self.ignore_labels for label in model.labels]
        scores = np.where(is_ignored, -1, scores)  # Below every threshold.
        if self.top_k == 0:
            decided = model.decide(scores, self.threshold)
            return decided if isinstance(decided, list) else [decided]
        best = np.argsort(-scores, kind="stable")[: self.top_k]
        passed = (at for at in best if scores[at] >= (self.threshold or 0))
        return [Prediction(label=model.labels[at], score=float(scores[at])) for at in passed]


def _check_honoured(given: Mapping[str, object], model: Tagger | Classifier) -> None:
    """Refuse to answer another question than the one that was asked."""
    if isinstance(model, Classifier):
        own = "sigmoid" if model.multi_label else "softmax"
        if given.get("function_to_apply") not in (None, own):
            raise DataError(f"This model's scores come from a {own}. Leave `function_to_apply` out.")
    elif given.get("aggregation_strategy") == "none":
        raise DataError("The server gives whole entities, not tokens. Leave `aggregation_strategy` out.")
