"""The loss of words whose label is only partly known."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..data.sentences import Sentence
from .encoding import IGNORE
from .labels import LabelSet


def label_masks(labels: LabelSet, sentences: Sequence[Sentence]) -> tuple[Tensor, list[int]]:
    """A table whose rows mark the labels that a word may have, and each sentence's `open_id` in it.

    The first rows are the labels themselves. Any further one is for words that are `O`, or of a type which
    their sentence says nothing about.
    """
    single = torch.eye(len(labels.names), dtype=torch.bool)
    open_labels = [labels.open_labels(one) for one in sentences]
    kinds = sorted(set(open_labels) - {()})
    either = [single[[labels.outside or 0, *kind]].any(dim=0) for kind in kinds]
    ids = {kind: len(single) + at for at, kind in enumerate(kinds)}
    return torch.stack([*single, *either]), [ids.get(kind, IGNORE) for kind in open_labels]


def partial_cross_entropy(
    logits: Tensor, allowed: Tensor, smoothing: float = 0.0, weights: Tensor | float = 1.0
) -> Tensor:
    """The sum, over the words, of minus the log of the probability of all labels that the word may have.

    For a word with one such label, that is the usual cross-entropy.

    Args:
        logits: A row per word, and a column per label.
        allowed: Of the same shape: whether the word may have that label.
        smoothing: The share of the target that is spread over all labels.
        weights: How much each word counts.
    """
    log_probabilities = logits.log_softmax(dim=-1)
    of_allowed = log_probabilities.masked_fill(~allowed, -torch.inf).logsumexp(dim=-1)
    of_all = log_probabilities.mean(dim=-1)
    return -(weights * ((1 - smoothing) * of_allowed + smoothing * of_all)).sum()
