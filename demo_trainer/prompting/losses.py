"""The supervised contrastive loss of Khosla et al. 2020."""

import torch
from torch import Tensor


def _positives(labels: Tensor) -> Tensor:
    """How far two rows belong together: the share of their labels that both have."""
    if labels.ndim == 1:
        return (labels[:, None] == labels[None, :]).float().fill_diagonal_(0)
    both, counts = labels @ labels.T, labels.sum(dim=1)
    return (both / (counts[:, None] + counts - both).clamp(min=1)).fill_diagonal_(0)


def supervised_contrastive_loss(features: Tensor, labels: Tensor, temperature: float = 0.07) -> Tensor:
    """Pull unit-length features of one class together, and push the others away.

    The mean over an anchor's positives stands outside the logarithm. A row without a positive is
    no anchor, and without any anchor the loss is 0. `labels` are class numbers, or a column per class.

    Example:
        >>> features = torch.tensor([[1.0, 0.0]] * 4 + [[-1.0, 0.0]] * 4)
        >>> round(supervised_contrastive_loss(features, torch.tensor([0] * 4 + [1] * 4)).exp().item(), 3)
        3.0
    """
    positives = _positives(labels)
    similarities = features.float() @ features.float().T / temperature
    itself = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    log_shares = similarities.masked_fill(itself, torch.finfo(similarities.dtype).min).log_softmax(dim=1)
    counts = positives.sum(dim=1)
    per_anchor = -log_shares.masked_fill(itself, 0).mul(positives).sum(dim=1) / counts.clamp(min=1e-6)
    return per_anchor.sum() / (counts > 0).sum().clamp(min=1)


def contrastive_floor(labels: Tensor) -> Tensor:
    """What the loss cannot go below for these labels: an anchor's positives share a probability of 1."""
    counts = _positives(labels).sum(dim=1)
    return counts.clamp(min=1).log().sum() / (counts > 0).sum().clamp(min=1)
