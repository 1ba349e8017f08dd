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
_SCALES = [tenths / 10 for tenths in range(5, 16)]


class Head(NamedTuple):
    weight: Tensor
    bias: Tensor

    def logits(self, embeddings: Tensor) -> Tensor:
        return functional.linear(embeddings, self.weight, self.bias)

    def none_logit(self, examples: Tensor, targets: Tensor) -> float:
        """The logit of "none of these": a share of what the labelled examples get for their own class.

        A text that resembles no example has small logits for all classes, and then a low score.
        """
        best = self.logits(examples).amax(dim=1)
        shares = _even_shares(targets)
        return _NONE_SHARE * (best @ shares / shares.sum()).item()


def fit_head(
    embeddings: Tensor,
    targets: Tensor,
    multi_label: bool,
    weights: Tensor | None = None,
    penalty: float | None = None,
) -> Head:
    """Logistic regression. With one label a text, a class gains no advantage from having more examples.

    Args:
        embeddings: A row per example, of about unit length.
        targets: A row per example, with 1 in the column of each of its labels.
        multi_label: Whether each label has its own sigmoid.
        weights: How much each example counts within its class; by default all alike.
        penalty: On the squared weights of the head.
    """
    if multi_label:
        shares = torch.ones_like(targets[:, 0]) if weights is None else weights
        return _regression(embeddings, targets, shares, penalty or _LIST_PENALTY, multi_label=True)
    head = _regression(embeddings, targets, _even_shares(targets, weights), penalty or _PENALTY)
    # Equal weight is not enough. Few rows are always fitted perfectly, and the boundary then lies midway
    # between the nearest ones. So a class with more rows claims more room, unless it pays for them.
    counts = targets.sum(dim=0).clamp(min=1)
    bias = head.bias - counts.log()
    return Head(head.weight, bias - bias.mean())


def _even_shares(targets: Tensor, weights: Tensor | None = None) -> Tensor:
    """Row weights under which each class weighs as much as the median class did."""
    weights = torch.ones_like(targets[:, 0]) if weights is None else weights
    class_totals = weights @ targets
    median_total = class_totals[class_totals > 0].median()
    return weights * median_total / (targets @ class_totals)


def _regression(
    embeddings: Tensor, targets: Tensor, shares: Tensor, penalty: float, multi_label: bool = False
) -> Head:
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
        size = (scale * weight).square().sum()
        total = (each @ shares + penalty / 2 * size) / shares.sum()
        total.backward()
        return total

    with torch.enable_grad():
        optimizer.step(loss)
    return Head(scale * weight.detach(), bias.detach())


def self_train(head: Head, embeddings: Tensor, targets: Tensor, pool: Tensor) -> Head:
    """Fit again with the surer texts of each predicted class. Together they weigh as much as the examples.

    Texts that "none of these" wins are left out.
    """
    fits_a_class = head.logits(pool).amax(dim=1) > head.none_logit(embeddings, targets)
    pool = pool[fits_a_class]
    for _ in range(_ROUNDS if len(pool) else 0):
        confidence, labels = head.logits(pool).softmax(dim=1).max(dim=1)
        order = confidence.argsort(descending=True, stable=True)
        by_class = (order[labels[order] == label] for label in labels.unique())
        kept = torch.cat([own[: max(1, int(_TAUGHT_SHARE * len(own)))] for own in by_class])

        share = min(1, len(embeddings) / len(kept))
        weights = torch.cat([torch.ones_like(targets[:, 0]), torch.full_like(confidence[kept], share)])
        taught_targets = functional.one_hot(labels[kept], targets.shape[1])
        head = fit_head(
            torch.cat([embeddings, pool[kept]]),
            torch.cat([targets, taught_targets]),
            multi_label=False,
            weights=weights,
            penalty=_TAUGHT_PENALTY,
        )
    return head


def calibration_scale(embeddings: Tensor, targets: Tensor, examples: int) -> float:
    """The factor on the logits that best predicts the first `examples` rows, each left out of its fit.

    The encoder must not have learned those rows yet.
    """
    by_class = targets[:examples].argmax(dim=1).argsort(stable=True)
    logits, answers = [], []
    for fold in range(min(_FOLDS, examples)):
        left_out = by_class[fold::_FOLDS]
        is_kept = torch.ones_like(targets[:, 0], dtype=torch.bool).index_fill(0, left_out, False)
        kept_of_own_class = targets[left_out] @ targets[is_kept].sum(dim=0)
        left_out = left_out[kept_of_own_class > 0]
        if len(left_out):
            head = fit_head(embeddings[is_kept], targets[is_kept], multi_label=False)
            logits.append(head.logits(embeddings[left_out]))
            answers.append(targets[left_out])
    if not logits:
        return 1.0
    found, right = torch.cat(logits), torch.cat(answers)
    shares = _even_shares(right)
    losses = {
        scale: functional.cross_entropy(scale * found, right, reduction="none") @ shares for scale in _SCALES
    }
    return min(losses, key=losses.__getitem__)
