"""The linear head of a contrastive classifier. It is fitted to embeddings, and not trained by steps."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_PENALTY = 1e-3  # On the squared weights, against the summed loss of unit-length embeddings.
_LIST_PENALTY = 1e-6  # Each label is rare among the rows, and a stronger penalty keeps it below 0.5.
_TAUGHT_PENALTY = 1e-2  # Model-made labels hold mistakes, and must not be fitted as closely.
_TAUGHT_SHARE = 0.75
_ROUNDS = 2
_FOLDS = 5
_NONE_SHARE = 0.3


class Head(NamedTuple):
    weight: Tensor
    bias: Tensor

    def logits(self, embeddings: Tensor) -> Tensor:
        return functional.linear(embeddings, self.weight, self.bias)

    def none_logit(self, examples: Tensor) -> float:
        """The logit of "none of these": a share of what the labelled examples get for their own class.

        A text that resembles no example has small logits for all classes, and then a low score.
        """
        return _NONE_SHARE * self.logits(examples).amax(dim=1).mean().item()


def fit_head(
    embeddings: Tensor,
    targets: Tensor,
    multi_label: bool,
    weights: Tensor | None = None,
    penalty: float | None = None,
) -> Head:
    """Logistic regression. `targets` has a column per class."""
    penalty = penalty or (_LIST_PENALTY if multi_label else _PENALTY)
    shares = torch.ones_like(targets[:, 0]) if weights is None else weights
    scale = 10  # Steps of this size suit the weights and the bias alike.
    weight = embeddings.new_zeros(targets.shape[1], embeddings.shape[1], requires_grad=True)
    bias = embeddings.new_zeros(targets.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([weight, bias], max_iter=60, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        logits = functional.linear(embeddings, scale * weight, bias)
        if multi_label:
            each = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none").sum(dim=1)
        else:
            each = functional.cross_entropy(logits, targets, reduction="none")
        total = (each @ shares + penalty / 2 * (scale * weight).square().sum()) / shares.sum()
        total.backward()
        return total

    with torch.enable_grad():
        optimizer.step(loss)
    return Head(scale * weight.detach(), bias.detach() - (0 if multi_label else bias.detach().mean()))


def self_train(head: Head, embeddings: Tensor, targets: Tensor, pool: Tensor) -> Head:
    """Fit again with the surer texts of each predicted class. Together they weigh as much as the examples.

    Texts that "none of these" wins are left out.
    """
    pool = pool[head.logits(pool).amax(dim=1) > head.none_logit(embeddings)]
    for _ in range(_ROUNDS if len(pool) else 0):
        confidence, labels = head.logits(pool).softmax(dim=1).max(dim=1)
        order = confidence.argsort(descending=True, stable=True)
        by_class = (order[labels[order] == label] for label in labels.unique())
        kept = torch.cat([own[: max(1, int(_TAUGHT_SHARE * len(own)))] for own in by_class])
        share = min(1, len(embeddings) / len(kept))
        head = fit_head(
            torch.cat([embeddings, pool[kept]]),
            torch.cat([targets, functional.one_hot(labels[kept], targets.shape[1])]),
            multi_label=False,
            weights=torch.cat([torch.ones_like(targets[:, 0]), torch.full_like(confidence[kept], share)]),
            penalty=_TAUGHT_PENALTY,
        )
    return head


def calibration_scale(embeddings: Tensor, targets: Tensor, examples: int) -> float:
    """The factor on the logits that best predicts the first `examples` rows, each left out of its fit.

    The encoder must not have learned those rows yet.
    """
    by_class = targets[:examples].argmax(dim=1).argsort(stable=True)
    logits, labels = [], []
    for left_out in (by_class[fold::_FOLDS] for fold in range(min(_FOLDS, examples))):
        is_kept = torch.ones_like(targets[:, 0], dtype=torch.bool).index_fill(0, left_out, False)
        if not len(left_out := left_out[targets[left_out] @ targets[is_kept].sum(dim=0) > 0]):
            continue  # Nothing else shows these classes.
        head = fit_head(embeddings[is_kept], targets[is_kept], multi_label=False)
        logits.append(head.logits(embeddings[left_out]))
        labels.append(targets[left_out].argmax(dim=1))
    if not logits:
        return 1.0
    scales = [tenths / 10 for tenths in range(5, 16)]
    return min(scales, key=lambda one: functional.cross_entropy(one * torch.cat(logits), torch.cat(labels)))
