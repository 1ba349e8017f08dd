"""The temperature that turns a tagger's logits into probabilities that mean something."""

from torch import Tensor

_SUPPORT_MARGIN = 5.0


def support_temperature(entity_logits: Tensor) -> float:
    """From the logits of the support set's entity words.

    Further training widens the lead of their best label over the runner-up without making the model right
    more often. The temperature takes that back: it brings the median lead down to a fixed margin.
    """
    best, second = entity_logits.topk(2, dim=-1).values.unbind(-1)
    return round(max(1.0, (best - second).median().item() / _SUPPORT_MARGIN), 3)
