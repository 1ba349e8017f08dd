"""What the cloze and the first tagger say about proposed spans."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.sentences import Sentence
from ..teachers import voting
from .cloze import Cloze, Mention
from .label_words import LabelWords, tokens_of
from .proposals import Proposal


class Evidence(NamedTuple):
    """A row for each span, and types in the order of the label words. `states` goes on with the support's."""

    logits: np.ndarray  # Of every label word.
    cloze: np.ndarray
    tagger: np.ndarray
    texts: list[str]
    states: np.ndarray
    known: list[int]

    def probabilities(self, tagger_weight: float) -> np.ndarray:
        return voting.type_spans(self.cloze, self.tagger, self.texts, self.states, self.known, tagger_weight)


def gather_evidence(
    cloze: Cloze,
    label_words: LabelWords,
    support: Sequence[Sentence],
    pool: Sequence[Sentence],
    proposals: Sequence[Proposal],
    tagger_types: Sequence[str],
    show_progress: bool = False,
) -> Evidence:
    types, count = list(label_words), len(proposals)
    mentions = [Mention(pool[one.sentence].words, one.start, one.end) for one in proposals]
    known = [(Mention(one.words, *span[:2]), span.type) for one in support for span in one.spans]
    every = [*mentions, *(mention for mention, _ in known)]
    logits, states = cloze.read(every, tokens_of(label_words, cloze.tokenizer), show_progress)
    tagged = np.array([one.types for one in proposals])
    return Evidence(
        logits[:count],
        voting.cloze_scores(logits, [len(words) for words in label_words.values()])[:count],
        tagged[:, [tagger_types.index(type_) for type_ in types]] + 1e-9,
        [mention.text for mention in mentions],
        states,
        [types.index(type_) for _, type_ in known],
    )
