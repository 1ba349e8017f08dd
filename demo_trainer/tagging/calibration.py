"""The temperature that turns a tagger's logits into probabilities that mean something."""

from collections.abc import Sequence

from torch import Tensor

from ..data.batching import evenly_spread
from ..data.sentences import Sentence
from .head import label_factors
from .labels import LabelSet

_SUPPORT_MARGIN = 5.0
_MOST_SENTENCES = 32


def calibration_sentences(sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    return evenly_spread([one for one in sentences if one.spans], _MOST_SENTENCES)


def support_temperature(entity_logits: Tensor, labels: LabelSet, least: float) -> float:
    """From the logits of the support set's entity units.

    Further training widens the lead of their best type over the runner-up without making the model right
    more often. The temperature takes that back: it brings the median lead down to a fixed margin.
    """
    of_types = entity_logits.softmax(dim=-1) @ label_factors(labels)[:, :-1].to(entity_logits)
    best, second = (of_types + 1e-30).log().topk(2, dim=-1).values.unbind(-1)
    return round(max(least, (best - second).median().item() / _SUPPORT_MARGIN), 3)
