"""Means over runs, and paired differences with a confidence interval."""

import math
import statistics
from collections.abc import Hashable, Iterable, Mapping
from functools import cache
from typing import NamedTuple, TypeVar

from scipy import stats

Key = TypeVar("Key", bound=Hashable)


class Summary(NamedTuple):
    mean: float
    deviation: float
    runs: int


class Difference(NamedTuple):
    """`low` and `high` bound a 95% interval; a single pair has none."""

    mean: float
    low: float | None
    high: float | None
    pairs: int

    def with_pairs(self, pairs: int) -> "Difference":
        """The interval that so many pairs would give, if they had the same mean and deviation.

        Example:
            >>> round(Difference(2.0, -3.0, 7.0, pairs=3).with_pairs(12).low, 1)
            0.7
        """
        if self.high is None:
            return self
        margin = (self.high - self.mean) * _margin_factor(pairs) / _margin_factor(self.pairs)
        return Difference(self.mean, self.mean - margin, self.mean + margin, pairs)


@cache
def _margin_factor(pairs: int) -> float:
    """Half the width of a 95% interval, in deviations."""
    return float(stats.t.ppf(0.975, pairs - 1)) / math.sqrt(pairs)


def summarise(values: Iterable[float]) -> Summary | None:
    """The deviation divides by the number of runs, as that of Zhang et al.'s Table 2 does.

    Example:
        >>> summarise([1, 3])
        Summary(mean=2.0, deviation=1.0, runs=2)
    """
    values = list(values)
    return Summary(statistics.fmean(values), statistics.pstdev(values), len(values)) if values else None


def subtract(first: Mapping[Key, float], second: Mapping[Key, float]) -> dict[Key, float]:
    """The differences at the keys that both have."""
    return {key: value - second[key] for key, value in first.items() if key in second}


def paired_difference(first: Mapping[Key, float], second: Mapping[Key, float]) -> Difference | None:
    """Student's interval for `first` minus `second`. The keys name independent units, such as splits."""
    values = list(subtract(first, second).values())
    if len(values) < 2:
        return Difference(values[0], None, None, 1) if values else None
    mean = statistics.fmean(values)
    error = stats.sem(values)
    # Equal differences have no spread, for which scipy gives no interval.
    low, high = stats.t.interval(0.95, len(values) - 1, mean, error) if error else (mean, mean)
    return Difference(mean, float(low), float(high), len(values))


def gains_on_hardest(baseline: Mapping[str, float], improved: Mapping[str, float]) -> list[tuple[str, float]]:
    """From the lowest baseline up: each task, and the mean gain on it and all harder ones."""
    gains = subtract(improved, baseline)
    tasks = sorted(map(str, gains), key=baseline.__getitem__)
    return [(task, statistics.fmean(gains[one] for one in tasks[: at + 1])) for at, task in enumerate(tasks)]
