"""What the name head is asked about a text: a set of types, as a user might name them."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ...modeling.names import NameEncoder, blend
from .kinds import Kinds
from .mix import Corpus

MAX_NAMES = 16

_LEFT_OUT = 0.12  # How often a mention's kind is not asked for, so that the answer is "none of these".
_AS_LABELLED = 0.55  # Otherwise, how often it is asked for itself, and not by a wider kind.
_MOST_OWN, _MOST_FOREIGN = 8, 4  # Further names: near misses from the corpus, and kinds of other corpora.


class Question(NamedTuple):
    """`answers` and `open` have a row for each kind that a token may have. Column 0 is "none of these".

    `open` is false where the corpus cannot tell whether the name fits, which keeps it out of the loss.
    """

    vectors: Tensor
    answers: list[int]
    open: list[list[bool]]


class Questioner:
    def __init__(self, corpora: Sequence[Corpus], kinds: Kinds, encoder: NameEncoder, foreign: bool) -> None:
        self._chains = {
            wider: kinds.chain(wider) for one in corpora for kind in one.kinds for wider in kinds.chain(kind)
        }
        self._all = sorted(self._chains)
        self._own = {
            one.name: sorted({wider for kind in one.kinds for wider in self._chains[kind]}) for one in corpora
        }
        names = [kinds.names(kind, foreign) for kind in self._all]
        vectors = encoder([name for own in names for name in own])
        self._vectors = dict(zip(self._all, vectors.split([len(own) for own in names]), strict=True))

    def ask(self, corpus: Corpus, present: Sequence[str], rng: random.Random) -> Question:
        """The rows are a plain word, an unlabelled word that looks like a name, and each `present` kind."""
        asked = self._draw_kinds(corpus, present, rng)
        vectors = torch.zeros(MAX_NAMES, self._vectors[asked[0]].shape[1])
        vectors[: len(asked)] = torch.stack([self._draw_name(kind, rng) for kind in asked])
        answers = [0, 0]
        decided = [[True] * len(asked), [kind in corpus.counts for kind in asked]]
        for kind in present:
            chain = self._chains[kind]
            answers.append(next((asked.index(one) + 1 for one in chain if one in asked), 0))
            # Whether a person is an athlete is known only to a corpus that labels athletes.
            decided.append([one in corpus.counts or kind not in self._chains[one] for one in asked])
        padding = [False] * (MAX_NAMES - len(asked))
        return Question(vectors, answers, [[True, *row, *padding] for row in decided])

    def _draw_kinds(self, corpus: Corpus, present: Sequence[str], rng: random.Random) -> list[str]:
        wanted = []
        for kind in present:
            if rng.random() > _LEFT_OUT:
                wanted.append(kind if rng.random() < _AS_LABELLED else rng.choice(self._chains[kind]))
        own = self._own[corpus.name]
        wanted += rng.sample(own, min(len(own), rng.randint(0, _MOST_OWN)))
        wanted += rng.choices(self._all, k=rng.randint(1, _MOST_FOREIGN))
        return list(dict.fromkeys(wanted))[:MAX_NAMES]

    def _draw_name(self, kind: str, rng: random.Random) -> Tensor:
        """The kind's own name, another one, or several as label words."""
        vectors = self._vectors[kind]
        count = rng.choice([0, 1, 3])
        return blend(vectors[rng.choices(range(len(vectors)), k=count) or [0]])
