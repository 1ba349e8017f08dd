"""Accuracy, F1 and Matthews correlation."""

import warnings
from collections.abc import Sequence

from sklearn.metrics import accuracy_score, matthews_corrcoef, precision_recall_fscore_support


def score_labels(
    gold: Sequence[str], predicted: Sequence[str], positive_label: str | None = None
) -> dict[str, float]:
    """Overall and per-label scores. `f1` is that of `positive_label`, or else the mean over the labels.

    Example:
        >>> scores = score_labels(["a", "a", "b", "b"], ["a", "b", "b", "b"], positive_label="b")
        >>> scores["accuracy"], scores["f1"]
        (0.75, 0.8)
    """
    labels = sorted({*gold, *predicted})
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
    for at, label in enumerate(labels):
        scores[f"{label}_precision"], scores[f"{label}_recall"] = float(precision[at]), float(recall[at])
        scores[f"{label}_f1"], scores[f"{label}_support"] = float(f1[at]), int(support[at])
    return scores
