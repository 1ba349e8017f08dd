"""The head that a warm start gives before any label: from the types' names, and from where mentions are."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from ..modeling.names import NAME_SCALE, NameEncoder, blend, plain_name
from ..modeling.warm_start import BEGIN, INSIDE, OUTSIDE, WarmStart
from .head import Evidence, Head, fit_to_states, label_factors, minimise
from .labels import LabelSet

_MENTION_WEIGHT = 0.3  # How much the odds of any mention add to those of each type.
_OWN_PENALTY, _BIAS_PENALTY = 4.0, 0.1  # On a type's own trust and bias, beside 1 on what all types share.


class Prior:
    """The name head and the mention head, folded into one linear layer for these labels.

    Args:
        warm: A warm start that has a name head.
        labels: The tagger's labels.
        vectors: A row for each of its types, from `name_vectors`. None leaves the names out.
    """

    def __init__(self, warm: WarmStart, labels: LabelSet, vectors: Tensor | None) -> None:
        self.labels = labels
        self._factors = label_factors(labels)
        # The last column of each matrix is the bias.
        mention, name = (
            torch.column_stack([warm.heads[f"{head}.weight"], warm.heads[f"{head}.bias"]]).float()
            for head in ("mention", "name")
        )
        self._any_mention = (mention[BEGIN] + mention[INSIDE]) / 2 - mention[OUTSIDE]
        self._begins = mention[BEGIN] - mention[INSIDE]
        self._names = torch.zeros(len(labels.types), name.shape[1])
        if vectors is not None:
            self._names = NAME_SCALE * vectors @ name[1:] - name[0]

    def head(self, trust: Tensor | None = None) -> Head:
        """`trust` says, from 0 to 1, how far each type's name counts. By default all count fully."""
        names = self._names if trust is None else trust[:, None] * self._names
        types = names + _MENTION_WEIGHT * self._any_mention
        rows = self._factors @ torch.vstack([torch.zeros_like(self._begins), types, self._begins])
        return Head(rows[:, :-1], rows[:, -1])

    def trust(self, evidence: Evidence) -> Tensor:
        """How far the labelled units bear each name out. One that says nothing, or misleads, gets about 0.

        A small regression finds the factor on each name's logit that fits best. Few units leave it near 1.
        """
        rows = torch.vstack([self._names, self._any_mention, self._begins])
        outputs = Head(rows[:, :-1], rows[:, -1])(evidence.states)
        names, any_mention, begins = outputs[:, :-2], outputs[:, -2:-1], outputs[:, -1:]
        count, factors = len(self._names), self._factors.to(outputs)

        def loss(values: Tensor) -> Tensor:
            own, bias, shared, mention = values.split([count, count, 1, 1])
            types = (1 + shared + own) * names + (_MENTION_WEIGHT + mention) * any_mention + bias
            logits = torch.column_stack([torch.zeros_like(begins), types, begins]) @ factors.T
            penalty = _OWN_PENALTY * own.square().sum() + _BIAS_PENALTY * bias.square().sum()
            return evidence.loss(logits) + (penalty + shared.square().sum() + mention.square().sum()) / 2

        own, _, shared, _ = minimise(loss, outputs.new_zeros(2 * count + 2)).split([count, count, 1, 1])
        # A factor of a half or more only says that the name is too sure, which the fit mends.
        return (2 * (1 + shared + own)).clamp(0, 1).cpu()


def name_vectors(
    encoder: NameEncoder, types: Sequence[str], label_words: Mapping[str, Sequence[str]] | None = None
) -> Tensor:
    """A row for each type: from its label words if it has any, and else from its name."""
    names = [[plain_name(word) for word in (label_words or {}).get(type_) or [type_]] for type_ in types]
    vectors = encoder([name for own in names for name in own])
    return torch.stack([blend(own) for own in vectors.split([len(own) for own in names])])


def fit_head(evidence: Evidence, labels: LabelSet, prior: Prior | None, start: Head | None = None) -> Head:
    """Start from the names as far as the evidence bears them out, and let the evidence correct them."""
    if prior is None:
        return fit_to_states(evidence, labels, start=start)
    return fit_to_states(evidence, labels, prior.head(prior.trust(evidence)), start)
