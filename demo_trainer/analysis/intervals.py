"""How uncertain an F1 from few examples is."""

import numpy as np

_DRAWS = 2000


def f1_interval(right: np.ndarray, wrong: np.ndarray) -> tuple[float, float]:
    """A 95% interval, from each example's right answers, and its missed and spurious ones together.

    It is a Bayesian bootstrap over the examples. Half a right and half a wrong answer are added, so that a
    handful of examples without a mistake do not pass for certainty.

    Example:
        >>> [round(one, 1) for one in f1_interval(np.ones(5), np.zeros(5))]
        [0.8, 1.0]
    """
    rng, (kinds, counts) = (
        np.random.default_rng(0),
        np.unique(np.c_[right, wrong], axis=0, return_counts=True),
    )
    hits, mistakes = (
        rng.gamma(counts, size=(_DRAWS, len(counts))) @ kinds + rng.gamma(0.5, size=(_DRAWS, 2))
    ).T
    low, high = np.quantile(2 * hits / (2 * hits + mistakes), [0.025, 0.975])
    return (float(low) if right.any() else 0.0), (float(high) if wrong.any() else 1.0)
