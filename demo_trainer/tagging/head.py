"""Where a new head starts: at the frequencies of the labels, or fitted to a warm encoder's states."""

import torch
from torch import Tensor
from torch.nn import functional

from .losses import partial_cross_entropy

_PENALTY = 0.005


def prior_bias(labels: Tensor, size: int) -> Tensor:
    """Without it the encoder has to learn that most words are O.

    On text with few entities it may do so by giving all words one state, and then finds no entity for the
    rest of a short training.
    """
    priors = torch.bincount(labels, minlength=size).add(1).log()
    return priors - priors.mean()


@torch.enable_grad()
def fit_to_states(states: Tensor, allowed: Tensor) -> dict[str, Tensor]:
    """The weight and bias of a logistic regression with an L2 penalty, on standardised states.

    `allowed` has a row per state, which marks the labels that it may have.
    scikit-learn's has no row for a label that the support set lacks, such as the I tag of one-word types.
    """
    mean, spread = states.mean(dim=0), (states.std(dim=0, correction=0) + 1e-3) * states.shape[1] ** 0.5
    features = functional.pad((states - mean) / spread, (0, 1), value=1.0)
    solution = features.new_zeros(allowed.shape[1], features.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS([solution], max_iter=100, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = partial_cross_entropy(features @ solution.T, allowed)
        total = total + _PENALTY / 2 * solution.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    weight = solution.detach()[:, :-1] / spread
    return {"weight": weight, "bias": solution.detach()[:, -1] - weight @ mean}
