"""Accuracy, F1 and Matthews correlation."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.metrics import accuracy_score, matthews_corrcoef, precision_recall_fscore_support

from ..data.labels import Label, as_tuple


def score_labels(
    gold: Sequence[Label | None], predicted: Sequence[Label | None], positive_label: str | None = None
) -> dict[str, float]:
    """Overall and per-label scores. `f1` is that of `positive_label`, or else the mean over the labels.

    Rows with a tuple of labels are scored by `score_label_lists`.

    Example:
        >>> scores = score_labels(["a", "a", "b", "b"], ["a", "b", "b", "b"], positive_label="b")
        >>> scores["accuracy"], scores["f1"]
        (0.75, 0.8)
    """
    if isinstance(gold[0], tuple):
        return score_label_lists(list(map(as_tuple, gold)), list(map(as_tuple, predicted)))
    labels = sorted({*gold, *predicted}, key=str)
    precision, recall, f1, support = precision_recall_fscore_support(
        gold, predicted, labels=labels, zero_division=0
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # It warns if only one label occurs.
        matthews = matthews_corrcoef(gold, predicted)
    f1_of = dict(zip(labels, f1, strict=True))
    scores = {
        "accuracy": float(accuracy_score(gold, predicted)),
        "f1": float(f1.mean() if positive_label is None else f1_of.get(positive_label, 0)),
        "matthews": float(matthews),
        "samples": len(gold),
    }
    scores.update(_per_label(labels, precision, recall, f1, support))
    return scores


def score_label_lists(
    gold: Sequence[tuple[str, ...]], predicted: Sequence[tuple[str, ...]]
) -> dict[str, float]:
    """`f1` is the micro average, and `accuracy` the share of texts whose labels are all right.

    Example:
        >>> scores = score_label_lists([("a", "b"), ()], [("a",), ()])
        >>> scores["accuracy"], round(scores["micro_f1"], 2), scores["macro_f1"]
        (0.5, 0.67, 0.5)
    """
    labels = sorted({label for row in (*gold, *predicted) for label in row})
    # The last two columns are there because scikit-learn takes a single one for two classes.
    true, found = (
        [[label in row for label in (*labels, None, None)] for row in rows] for rows in (gold, predicted)
    )
    precision, recall, f1, support = precision_recall_fscore_support(true, found, zero_division=0)
    micro = precision_recall_fscore_support(true, found, average="micro", zero_division=0)
    scores = {
        "accuracy": float(accuracy_score(true, found)),
        **dict(zip(("precision", "recall", "f1"), map(float, micro[:3]), strict=True)),
        "samples": len(gold),
    }
    scores.update(_per_label(labels, precision, recall, f1, support))
    return {**scores, "micro_f1": scores["f1"], "macro_f1": float(f1.sum() / max(1, len(labels)))}


def _per_label(
    labels: Sequence[Label | None],
    precision: np.ndarray,
    recall: np.ndarray,
    f1: np.ndarray,
    support: np.ndarray,
) -> dict[str, float]:
    scores: dict[str, float] = {}
    for at, label in enumerate(labels):
        scores[f"{label}_precision"], scores[f"{label}_recall"] = float(precision[at]), float(recall[at])
        scores[f"{label}_f1"], scores[f"{label}_support"] = float(f1[at]), int(support[at])
    return scores
