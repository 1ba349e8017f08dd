"""A tagger's linear head, and fitting it to a warm encoder's states."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional

from ..data.sentences import Sentence
from .encoding import IGNORE, Tokenized
from .labels import LabelSet
from .layout import lay_out
from .losses import label_masks, partial_cross_entropy

_PENALTY = 0.005
# A fit ends when a step gains less. One that goes on from an earlier solution has a user waiting for it.
_TOLERANCE, _TOLERANCE_GOING_ON = 1e-5, 1e-3


class Head(NamedTuple):
    """A linear layer, with a row for each label."""

    weight: Tensor
    bias: Tensor

    def __call__(self, states: Tensor) -> Tensor:
        with torch.autocast(states.device.type, enabled=False):
            return functional.linear(states, self.weight.to(states), self.bias.to(states))

    def to(self, other: Tensor) -> Self:
        """On the device of `other`, and in its precision."""
        return type(self)(self.weight.to(other), self.bias.to(other))

    def towards(self, other: "Head", part: float) -> Self:
        """The head that lies this part of the way from here to `other`."""
        return type(self)(self.weight.lerp(other.weight, part), self.bias.lerp(other.bias, part))


class Evidence(NamedTuple):
    """What a head is fitted to. Each tensor has a row per unit.

    Attributes:
        states: The encoder's output, in float32.
        allowed: Which labels the unit may have: one, unless its sentence says nothing about some types.
        weights: Its share of its word.
    """

    states: Tensor
    allowed: Tensor
    weights: Tensor

    @classmethod
    def of(
        cls, states: Tensor, sentences: Sequence[Sentence], tokenized: Sequence[Tokenized], labels: LabelSet
    ) -> Self:
        """`states` has a row for every unit of the sentences. Those whose label is not known are left out."""
        table, open_ids = label_masks(labels, sentences)
        ids, weights = [], []
        for sentence, one, open_id in zip(sentences, tokenized, open_ids, strict=True):
            ids += labels.encode(one.aligned(sentence), open_id=open_id)
            layout = lay_out(one, reads_text=False)
            weights.append(torch.ones(len(one.units)))
            weights[-1][layout.kept] = torch.from_numpy(layout.weights).float()
        rows = torch.tensor(ids, dtype=torch.long)
        is_known = rows != IGNORE
        allowed, shares = table[rows[is_known]], torch.cat(weights)[is_known]
        return cls(states[is_known.to(states.device)], allowed.to(states.device), shares.to(states.device))

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> Self:
        return cls(*map(torch.cat, zip(*parts, strict=True)))

    def loss(self, logits: Tensor) -> Tensor:
        return partial_cross_entropy(logits, self.allowed, weights=self.weights)


def prior_bias(labels: Tensor, size: int) -> Tensor:
    """Without it the encoder has to learn that most words are O.

    On text with few entities it may do so by giving all words one state, and then finds no entity for the
    rest of a short training.
    """
    priors = torch.bincount(labels, minlength=size).add(1).log()
    return priors - priors.mean()


def label_factors(labels: LabelSet) -> Tensor:
    """Each label as a sum: a column for O, one for each type, and a last one for B against I.

    All types share that last one. So a name of two words is whole even if its type's examples have one.
    """
    of_type = torch.from_numpy(labels.columns())
    begins, goes_on = (torch.from_numpy(labels.columns(one)).sum(dim=1) for one in ("BSU", "IMEL"))
    begin = (begins - goes_on) / 2 if begins.any() else torch.zeros(len(of_type))
    return torch.column_stack([1 - of_type.sum(dim=1), of_type, begin])


def fit_to_states(
    evidence: Evidence, labels: LabelSet, prior: Head | None = None, start: Head | None = None
) -> Head:
    """A logistic regression on standardised states, whose L2 penalty pulls it towards `prior`.

    Args:
        evidence: The labelled units.
        labels: The head's labels.
        prior: The head that holds where the units do not contradict it. By default it is zero.
        start: An earlier solution. After a few more sentences, the fit is much quicker from there.
    """
    states, size = evidence.states, len(labels.names)
    prior = (prior or Head(torch.zeros(size, states.shape[1]), torch.zeros(size))).to(states)
    tolerance = _TOLERANCE if start is None else _TOLERANCE_GOING_ON
    start = (start or prior).to(states)
    if not len(states):
        return prior
    mean = states.mean(dim=0)
    spread = (states.std(dim=0, correction=0) + 1e-3) * states.shape[1] ** 0.5
    features = functional.pad((states - mean) / spread, (0, 1), value=1.0)
    # Tags that mark a span's end, as in BIOES, cannot be told apart by the factors.
    factors = torch.eye(size) if labels.columns("SUEL").any() else label_factors(labels)
    to_factors = torch.linalg.pinv(factors).to(states)
    factors = factors.to(states)

    # What is solved for is the difference to the prior, for each factor and in the units of the features.
    first_weight = (start.weight - prior.weight) * spread
    first_bias = start(mean) - prior(mean)
    offsets = prior(states)

    def loss(change: Tensor) -> Tensor:
        logits = offsets + features @ change.T @ factors.T
        return evidence.loss(logits) + _PENALTY / 2 * change.square().sum()

    with torch.autocast(states.device.type, enabled=False):
        first = to_factors @ torch.column_stack([first_weight, first_bias])
        change = factors @ minimise(loss, first, tolerance)
        weight = change[:, :-1] / spread
        return Head(prior.weight + weight, prior.bias + change[:, -1] - weight @ mean)


@torch.enable_grad()
def minimise(loss: Callable[[Tensor], Tensor], first: Tensor, tolerance: float = _TOLERANCE) -> Tensor:
    """By L-BFGS. scikit-learn's regression takes neither a prior nor units with several labels."""
    solution = first.detach().clone().requires_grad_()
    optimiser = torch.optim.LBFGS(
        [solution], max_iter=100, history_size=10, tolerance_change=tolerance, line_search_fn="strong_wolfe"
    )

    def evaluate() -> Tensor:
        optimiser.zero_grad()
        value = loss(solution)
        value.backward()
        return value

    with torch.autocast(first.device.type, enabled=False):
        optimiser.step(evaluate)
    return solution.detach()
