"""The temperature that turns a tagger's logits into probabilities that mean something."""

import math
from collections.abc import Sequence

from torch import Tensor

from ..data.sentences import Sentence

_SUPPORT_MARGIN = 5.0
_MOST_SENTENCES = 32


def calibration_sentences(sentences: Sequence[Sentence]) -> list[Sentence]:
    """An evenly spread few of those with an entity."""
    useful = [one for one in sentences if one.spans]
    stride = max(1, math.ceil(len(useful) / _MOST_SENTENCES))
    return useful[::stride]


def support_temperature(entity_logits: Tensor) -> float:
    """From the logits of the support set's entity words.

    Further training widens the lead of their best label over the runner-up without making the model right
    more often. The temperature takes that back: it brings the median lead down to a fixed margin.
    """
    best, second = entity_logits.topk(2, dim=-1).values.unbind(-1)
    return round(max(1.0, (best - second).median().item() / _SUPPORT_MARGIN), 3)
