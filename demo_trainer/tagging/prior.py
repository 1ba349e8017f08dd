"""The head that a warm start gives before any label: from the types' names, and from where mentions are."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from ..modeling.names import NAME_SCALE, NameEncoder, blend, is_telling, plain_name
from ..modeling.warm_start import BEGIN, INSIDE, OUTSIDE, WarmStart
from .head import Evidence, Head, fit_to_states, label_factors, minimise
from .labels import LabelSet

_MENTION_WEIGHT = 0.3  # How much the odds of any mention add to those of each type.
_WORDS_LIKE_THE_PRIOR = 3.0  # So many labelled words of each type count as much as the prior.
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
            self._names = (NAME_SCALE * vectors @ name[1:] - name[0]) * vectors.any(dim=1, keepdim=True)

    def head(self, trust: Tensor | None = None) -> Head:
        """`trust` says, from 0 to 1, how far each type's name counts. By default all count fully."""
        names = self._names if trust is None else trust[:, None] * self._names
        types = names + _MENTION_WEIGHT * self._any_mention
        rows = self._factors @ torch.vstack([torch.zeros_like(self._begins), types, self._begins])
        return Head(rows[:, :-1], rows[:, -1])

    def trust(self, evidence: Evidence) -> Tensor:
        """How far the labelled units bear each name out. One that says nothing, or misleads, gets about 0.

        A small regression finds the factors that fit best: one on how the names tell the types apart, one on
        what they say together, and a change to both for each type. Few units leave them near 1.
        """
        rows = torch.vstack([self._names, self._any_mention, self._begins])
        outputs = Head(rows[:, :-1], rows[:, -1])(evidence.states)
        names, any_mention, begins = outputs[:, :-2], outputs[:, -2:-1], outputs[:, -1:]
        common = names.mean(dim=1, keepdim=True)
        count, factors = len(self._names), self._factors.to(outputs)

        def loss(values: Tensor) -> Tensor:
            own, bias, shared = values.split([count, count, 3])
            apart, together, mention = shared
            types = (1 + own) * names + apart * (names - common) + together * common
            types = types + (_MENTION_WEIGHT + mention) * any_mention + bias
            logits = torch.column_stack([torch.zeros_like(begins), types, begins]) @ factors.T
            penalty = _OWN_PENALTY * own.square().sum() + _BIAS_PENALTY * bias.square().sum()
            return evidence.loss(logits) + (penalty + shared.square().sum()) / 2

        own, _, shared = minimise(loss, outputs.new_zeros(2 * count + 3)).split([count, count, 3])
        apart, together, _ = shared
        # A factor of a half or more only says that the name is too sure, which the fit mends.
        return (2 * (1 + own + (apart if count > 1 else together))).clamp(0, 1).cpu()


def name_vectors(
    encoder: NameEncoder, types: Sequence[str], label_words: Mapping[str, Sequence[str]] | None = None
) -> Tensor:
    """A row for each type: from its label words if it has any, and else from its name.

    A name that says nothing, such as `T1`, gets zeros.
    """
    given = [(label_words or {}).get(type_) or [type_] for type_ in types]
    names = [[plain_name(word) for word in words if is_telling(word)] for words in given]
    vectors = encoder([name for own in names for name in own])
    parts = vectors.split([len(own) for own in names])
    return torch.stack([blend(own) if len(own) else torch.zeros(encoder.size) for own in parts])


def fit_head(evidence: Evidence, labels: LabelSet, prior: Prior | None, start: Head | None = None) -> Head:
    """Start from the names as far as the evidence bears them out, and let the evidence correct them.

    A fit makes every labelled unit certain, and with few of them it overshoots. So the head goes only a
    part of the way from the prior to the fit (as in Wortsman et al. 2022). That part grows with the evidence.
    """
    if prior is None:
        return fit_to_states(evidence, labels, start=start)
    before = prior.head(prior.trust(evidence)).to(evidence.states)
    in_entities = evidence.weights[~evidence.allowed[:, labels.outside]].sum().item()
    per_type = max(1.0, in_entities / len(labels.types))
    part = per_type / (per_type + _WORDS_LIKE_THE_PRIOR)
    last_fit = start and before.towards(start.to(evidence.states), 1 / part)
    return before.towards(fit_to_states(evidence, labels, before, last_fit), part)
