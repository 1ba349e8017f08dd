"""How good the model is, judged by randomly chosen texts before it has learned from them."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..analysis.intervals import f1_interval
from ..data.schemes import Span
from .answers import Answer

LEAST_CHECKS = 3

_LEAST_RECENT = 12  # The estimate uses the later half of the checks, and at least so many.
_LEAST_FOR_HELPING, _LEAST_FOR_FLAT = 6, 25
_WORTHWHILE_GAIN = 0.02


class Check(NamedTuple):
    """A random text's suggestions.

    Attributes:
        suggested: By the model that the user saw.
        earlier: By one that had learned from only the first half of its answers.
        types: Those that the two knew.
    """

    suggested: Sequence[Span]
    earlier: Sequence[Span]
    types: tuple[str, ...]


class Score(NamedTuple):
    """An F1, its 95% interval, and how many accepted spans it rests on."""

    f1: float
    low: float
    high: float
    mentions: int


class Quality(NamedTuple):
    """A score is None while there is nothing to judge it by.

    Attributes:
        texts: How many checks the scores use.
        overall: For all types together.
        by_type: For each.
        with_half: The F1 on the same texts, from half of the answers.
        trend: Whether doubling the answers has lately helped.
        history: What the overall F1 was after each check.
    """

    texts: int
    overall: Score | None
    by_type: dict[str, Score | None]
    with_half: float | None
    trend: Literal["helping", "flat", "unknown"]
    history: list[float]


def estimate(checked: Sequence[tuple[Check, Answer]], types: Collection[str]) -> Quality:
    """`checked` is in the order of the answers. Early ones tell of a weaker model, and so drop out."""
    counts = _count(checked, types)
    history = [_f1(_recent(counts[:end])) for end in range(LEAST_CHECKS, len(counts) + 1)]
    recent = _recent(checked)
    overall = _score(_recent(counts))
    by_type = {type_: _score(_count(recent, [type_])) for type_ in types}
    if overall is None or len(checked) < _LEAST_FOR_HELPING:
        return Quality(len(recent), overall, by_type, None, "unknown", history)

    earlier = [(check._replace(suggested=check.earlier), answer) for check, answer in recent]
    with_half = _f1(_count(earlier, types))
    trend: Literal["helping", "flat", "unknown"] = "unknown"
    if overall.f1 - with_half >= _WORTHWHILE_GAIN:
        trend = "helping"
    elif len(checked) >= _LEAST_FOR_FLAT:
        trend = "flat"
    return Quality(len(recent), overall, by_type, with_half, trend, history)


def _recent(rows: Sequence) -> Sequence:
    return rows[-max(_LEAST_RECENT, len(rows) // 2) :]


def _count(checked: Sequence[tuple[Check, Answer]], types: Collection[str]) -> np.ndarray:
    """For each text, how many spans were right, spurious and missed."""
    rows = []
    for check, answer in checked:
        judged = {*types} & {*check.types} & {*answer.types}
        suggested = {span for span in check.suggested if span.type in judged}
        accepted = {span for span in answer.spans if span.type in judged}
        rows.append((len(suggested & accepted), len(suggested - accepted), len(accepted - suggested)))
    return np.array(rows, int).reshape(-1, 3)


def _f1(counts: Sequence) -> float:
    right, spurious, missed = np.sum(counts, axis=0)
    return float(2 * right / max(1, 2 * right + spurious + missed))


def _score(counts: Sequence) -> Score | None:
    if len(counts) < LEAST_CHECKS or not np.any(counts):
        return None
    right, spurious, missed = np.transpose(counts)
    return Score(_f1(counts), *f1_interval(right, spurious + missed), int(right.sum() + missed.sum()))
