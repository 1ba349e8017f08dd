"""All ways to divide a row of units into spans: the best one, and the probability of a span."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

IMPOSSIBLE = -1e4

Segment = tuple[int, int, int]  # The first unit, the one after the last, and the index of a type.


class Lattice(NamedTuple):
    """What each unit adds to a segmentation's total.

    Attributes:
        outside: If it is in no span.
        opens: If it is the first of a span. There is a column for each type.
        continues: If it is a later one, likewise.
        closes: Further, if it is the last.
    """

    outside: np.ndarray
    opens: np.ndarray
    continues: np.ndarray
    closes: np.ndarray

    def best(self) -> list[Segment]:
        """Viterbi's algorithm. `inside` is, for each type, the best total with a span of it still open."""
        types = self.opens.shape[1]
        best, inside, starts = 0.0, np.full(types, -np.inf), np.zeros(types, int)
        last: list[Segment | None] = []  # The span that ends the best segmentation up to each unit.
        for at, (free, opening, continuing, closing) in enumerate(zip(*self, strict=True)):
            opened, continued = best + opening, inside + continuing
            starts[opened > continued] = at
            inside = np.maximum(opened, continued)
            type_ = int(inside.argmax())
            closed = inside[type_] + closing
            last.append((int(starts[type_]), at + 1, type_) if closed > best + free else None)
            best = max(best + free, closed)
        segments, end = [], len(last)
        while end:
            segment = last[end - 1]
            segments += [segment] if segment else []
            end = segment[0] if segment else end - 1
        return segments[::-1]

    def probabilities(self, segments: Sequence[Segment], in_parts_too: bool = False) -> list[float]:
        """The weight of the segmentations that have each, as a share of the weight of all.

        With `in_parts_too`, those that cut it into several spans of its type count as well.
        """
        before, after = self._totals_before(), self._totals_after()
        later = self.continues
        if in_parts_too:
            later = np.logaddexp(later, self.opens + np.roll(self.closes, 1)[:, None])
        probabilities = []
        for start, end, type_ in segments:
            own = self.opens[start, type_] + later[start + 1 : end, type_].sum() + self.closes[end - 1]
            probabilities.append(min(1.0, float(np.exp(before[start] + own + after[end] - before[-1]))))
        return probabilities

    def _totals_before(self) -> np.ndarray:
        """For each gap, the log of the summed weights of all segmentations of the units before it."""
        totals, inside = np.zeros(len(self.outside) + 1), np.full(self.opens.shape[1], -np.inf)
        for at, (free, opening, continuing, closing) in enumerate(zip(*self, strict=True)):
            inside = np.logaddexp(totals[at] + opening, inside + continuing)
            totals[at + 1] = np.logaddexp.reduce(inside + closing, initial=totals[at] + free)
        return totals

    def _totals_after(self) -> np.ndarray:
        totals = np.zeros(len(self.outside) + 1)
        going_on = np.full(self.opens.shape[1], -np.inf)  # The rest, if the next unit continues a span.
        for at in reversed(range(len(self.outside))):
            rest = np.logaddexp(self.closes[at] + totals[at + 1], going_on)
            totals[at] = np.logaddexp.reduce(self.opens[at] + rest, initial=self.outside[at] + totals[at + 1])
            going_on = self.continues[at] + rest
        return totals
