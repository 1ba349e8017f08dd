"""Sorting a tagger's predictions into right ones and four kinds of mistake."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..data.schemes import Span
from ..data.sentences import Sentence

KINDS = ("right", "wrong type", "wrong boundaries", "missed", "spurious")
NO_ENTITY = "(no entity)"
OTHER_BOUNDARIES = "(other boundaries)"


class Outcome(NamedTuple):
    kind: str
    gold: Span | None
    predicted: Span | None


def compare_spans(gold: Sequence[Span], predicted: Sequence[Span]) -> list[Outcome]:
    """An outcome for each gold span, and for each predicted span that is not paired with one.

    Example:
        >>> [one.kind for one in compare_spans([Span(0, 2, "PER")], [Span(1, 2, "PER"), Span(3, 4, "LOC")])]
        ['wrong boundaries', 'spurious']
    """
    outcomes, paired = [], set()
    for span in gold:
        other = _first_overlap(span, predicted)
        if other is None:
            kind = "missed"
        elif other[:2] != span[:2]:
            kind = "wrong boundaries"
        else:
            kind = "right" if other == span else "wrong type"
        paired.add(other)
        outcomes.append(Outcome(kind, span, other))
    for span in (span for span in predicted if span not in paired):
        outcomes.append(Outcome("wrong boundaries" if _first_overlap(span, gold) else "spurious", None, span))
    return outcomes


def _first_overlap(span: Span, others: Sequence[Span]) -> Span | None:
    at = bisect_right(others, span.start, key=lambda other: other.end)
    return others[at] if at < len(others) and others[at].start < span.end else None


def count_outcomes(gold: Sequence[Sentence], predicted: Sequence[Sequence[Span]]) -> dict[str, int]:
    """How many gold entities there are of each kind, and how many spurious ones."""
    counts = dict.fromkeys(KINDS, 0)
    for sentence, spans in zip(gold, predicted, strict=True):
        for outcome in compare_spans(sentence.spans, sentence.judged(spans)):
            counts[outcome.kind] += outcome.gold is not None or outcome.kind == "spurious"
    return counts


def confusion(outcomes: Iterable[Outcome]) -> Counter[tuple[str, str]]:
    """Gold type against predicted type. Each gold entity counts once, and each spurious one."""
    counts: Counter[tuple[str, str]] = Counter()
    for kind, gold, predicted in outcomes:
        if kind != "wrong boundaries":
            counts[gold.type if gold else NO_ENTITY, predicted.type if predicted else NO_ENTITY] += 1
        elif gold:
            counts[gold.type, OTHER_BOUNDARIES] += 1
    return counts
