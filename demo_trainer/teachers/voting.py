"""From what the cloze and the tagger say about spans to a type for each, and which are in doubt."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

_SETTLED_WEIGHT = 3.0
_NEIGHBOUR_WEIGHT = 12.0
_DOUBTED_SHARE = 0.25
_SURE = 0.9


def cloze_scores(logits: np.ndarray, words_per_type: Sequence[int]) -> np.ndarray:
    """Log-probabilities of the types. A word counts by how far it exceeds its mean over all spans."""
    scores = log_softmax(logits, axis=1)
    scores -= logsumexp(scores, axis=0)
    parts = np.split(scores, np.cumsum(words_per_type)[:-1], axis=1)
    return log_softmax(np.stack([logsumexp(one, axis=1) - np.log(one.shape[1]) for one in parts], 1), axis=1)


def add_votes(
    cloze: np.ndarray, tagger: np.ndarray, cloze_weights: np.ndarray, tagger_weights: np.ndarray
) -> np.ndarray:
    """A weighted sum of log-probabilities. The tagger's have a floor, so that it has no veto.

    A span takes the weights of the types that the tagger gives it.
    """
    tagger = (tagger + 1e-9) / (tagger + 1e-9).sum(axis=1, keepdims=True)
    floored = np.log(0.95 * tagger + 0.05 / tagger.shape[1])
    return (tagger @ cloze_weights)[:, None] * cloze + (tagger @ tagger_weights)[:, None] * floored


def average_repeats(scores: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """Give all mentions of one name their mean."""
    numbers: dict[str, int] = {}
    groups = np.array([numbers.setdefault(text.casefold(), len(numbers)) for text in texts])
    sums = np.zeros((len(numbers), scores.shape[1]))
    np.add.at(sums, groups, scores)
    return (sums / np.bincount(groups)[:, None])[groups]


def smooth(states: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What ridge regression on the spans' states makes of `targets`: similar spans get similar ones."""
    features = (states - states.mean(axis=0)) / (states.std(axis=0) + 1e-6)
    features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-6
    mean, weighted = weights @ targets / weights.sum(), features.T * weights
    solution = np.linalg.solve(weighted @ features + np.eye(len(weighted)), weighted @ (targets - mean))
    return features @ solution + mean


def type_spans(
    scores: np.ndarray, texts: Sequence[str], states: np.ndarray, settled: Mapping[int, int]
) -> np.ndarray:
    """The probability of each type for each proposed span, from its own scores and those of similar spans.

    `states` has a row for each of those, and may go on with labelled ones. `settled` has the type of those
    rows, and of any other whose type is certain.
    """
    count, types = scores.shape
    rows, certain = list(settled), np.eye(types)[list(settled.values())]
    targets, weights = np.zeros((len(states), types)), np.ones(len(states))
    targets[:count] = softmax(2 * average_repeats(scores, texts), axis=1)
    targets[rows], weights[rows] = certain, _SETTLED_WEIGHT
    result = np.zeros_like(targets)
    result[:count] = softmax(scores + _NEIGHBOUR_WEIGHT * smooth(states, targets, weights)[:count], axis=1)
    result[rows] = certain
    return result[:count]


def doubted(probabilities: np.ndarray, sure: float = _SURE) -> np.ndarray:
    """Which are below `sure`. Doubt is limited to a share, so that a timid source still teaches."""
    if not len(probabilities):
        return np.zeros(0, bool)
    return probabilities < min(sure, np.quantile(probabilities, _DOUBTED_SHARE, method="lower"))


def doubted_spans(probabilities: np.ndarray, entity_probability: np.ndarray) -> np.ndarray:
    """Those that the tagger doubts to be entities, and the least confident ones of each type."""
    best, doubts = probabilities.argmax(axis=1), doubted(entity_probability)
    for type_ in np.unique(best):
        doubts[best == type_] |= doubted(probabilities[best == type_, type_], sure=1.0)
    return doubts
