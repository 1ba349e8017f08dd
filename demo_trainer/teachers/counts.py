"""Making a student find as many spans as its teacher proposed.

It learns only the spans that were not doubted, but every word outside them. So it finds too few.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from accelerate.utils import broadcast_object_list

from ..data.schemes import is_outside
from ..data.sentences import Sentence
from ..tagging.tagger import Tagger

_SENTENCES = 300
_SHIFTS = np.arange(0, 6.5, 0.5)


@torch.no_grad()
def match_count(student: Tagger, pool: Sequence[Sentence], proposed: Mapping[int, int]) -> None:
    """Lower the head's bias for O. `proposed` counts the spans of each sentence. Call it in all processes."""
    sample = range(0, len(pool), math.ceil(len(pool) / _SENTENCES))
    probabilities = student.predict_probabilities([pool[at].words for at in sample])
    outside, wanted = np.array([*map(is_outside, student.labels.names)]), sum(proposed[at] for at in sample)

    def gap(shift: float) -> int:
        weights = (rows * np.exp(-shift * outside) for rows in probabilities)
        found = (student.decoder.decode(rows / rows.sum(axis=1, keepdims=True)) for rows in weights)
        return abs(sum(map(len, found)) - wanted)

    (shift,) = broadcast_object_list([float(min(_SHIFTS, key=gap))])
    student.model.classifier.bias[outside.tolist()] -= shift  # type: ignore[union-attr]
