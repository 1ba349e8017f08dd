"""Spans from a tagger whose types are not to be trusted."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..data.schemes import Span
from ..data.sentences import Sentence
from ..tagging.labels import LabelSet


class Proposal(NamedTuple):
    """`types` has the tagger's probability of each type; the rest is that of no entity."""

    sentence: int
    start: int
    end: int
    types: list[float]


def spans_often_touch(support: Sequence[Sentence]) -> bool:
    """Where they do, a change of type ends a span. Elsewhere it mostly shows doubt about one span."""
    touching = sum(left.end == right.start for one in support for left, right in pairwise(one.spans))
    return 10 * touching > sum(len(one.spans) for one in support)


def propose(probabilities: Sequence[np.ndarray], labels: LabelSet, split_types: bool) -> list[Proposal]:
    """The runs of words that are more likely inside an entity than outside."""
    columns = np.zeros((len(labels.names), len(labels.types)), np.float32)
    for id_ in range(len(labels.names)):
        for span in labels.decode([id_]):
            columns[id_, labels.types.index(span.type)] = 1
    is_inside = columns.sum(axis=1)
    proposals = []
    for sentence, scores in enumerate(probabilities):
        best = np.where(scores @ is_inside > 0.5, (scores * is_inside).argmax(axis=1), is_inside.argmin())
        spans: list[Span] = []
        for span in labels.decode(best):
            if spans and not split_types and spans[-1].end == span.start and spans[-1].type != span.type:
                span = span._replace(start=spans.pop().start)
            spans.append(span)
        proposals += [
            Proposal(sentence, start, end, (scores[start:end] @ columns).mean(axis=0).tolist())
            for start, end, _ in spans
        ]
    return proposals
