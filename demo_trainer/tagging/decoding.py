"""From the scores of words to spans, for prediction, evaluation and teachers alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ..data.schemes import Span
from ..data.sentences import Sentence
from .labels import LabelSet


@dataclass(frozen=True)
class Decoder:
    """Gives each word its best label, as the paper and the stock pipeline do.

    Example:
        >>> Decoder(LabelSet(["O", "I-PER"])).decode(np.array([[0.1, 0.9], [0.8, 0.2]]))
        [Span(start=0, end=1, type='PER')]
    """

    labels: LabelSet

    def decode(self, probabilities: np.ndarray) -> list[Span]:
        """`probabilities` has a row per word and a column per label."""
        return self.labels.decode(probabilities.argmax(-1))

    def decode_padded(self, predictions: np.ndarray, sentences: Sequence[Sentence]) -> list[list[Span]]:
        """The spans in a trainer's logits, or in the ids that `preprocess_logits_for_metrics` made."""
        rows = (row[: len(one.words)] for row, one in zip(predictions, sentences, strict=True))
        return [
            self.decode(softmax(row, axis=-1)) if row.ndim == 2 and len(row) else self.labels.decode(row)
            for row in rows
        ]

    def score(self, probabilities: np.ndarray, span: Span) -> float:
        return float(probabilities[span.start : span.end].max(axis=-1).mean())
