"""The forms in which a trainer takes its data."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from datasets import Dataset
from torch import Tensor
from transformers import EvalPrediction

# A dataset, a list of rows or a dict of columns. A validation set may also be a dict of these.
Examples: TypeAlias = Dataset | Iterable[Any] | Mapping[str, Any]


@runtime_checkable
class ScoredRows(Protocol):
    """A dataset, encoded for evaluation."""

    samples: int

    def __len__(self) -> int: ...

    def collate(self, rows: list[Any]) -> dict[str, Tensor]: ...

    def score(self, logits: np.ndarray, labels: np.ndarray) -> tuple[EvalPrediction, dict[str, float]]:
        """The predictions in the dataset's order, and their scores if it has gold labels."""
