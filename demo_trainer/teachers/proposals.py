"""The spans of a text that may be entities: those of the rules, of the first tagger, and their repeats."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..data.rules import Rules
from ..data.schemes import Span
from ..data.sentences import Sentence
from ..tagging.decoding import Decoder
from .voting import doubted

_LONGEST_REPEAT = 6


class Proposal(NamedTuple):
    """`types` has the tagger's probability of each type; the rest is that of no entity."""

    sentence: int
    start: int
    end: int
    types: list[float]
    origin: str = "tagger"


def find_repeats(
    sentences: Sequence[Sequence[str]], found: Sequence[Sequence[Span]], support: Sequence[Sentence] = ()
) -> list[list[Span]]:
    """Further occurrences of the names that were found at least as often as they were passed over."""
    texts = [*zip(map(tuple, sentences), found, strict=True), *((one.words, one.spans) for one in support)]
    accepted = Counter(words[start:end] for words, spans in texts for start, end, _ in spans)
    missed: list[tuple[int, Span, tuple[str, ...]]] = []
    for number, (words, spans) in enumerate(texts[: len(sentences)]):
        taken = {at for start, end, _ in spans for at in range(start, end)}
        for length in range(_LONGEST_REPEAT, 0, -1):
            for start in range(len(words) - length + 1):
                place, name = range(start, start + length), words[start : start + length]
                if name in accepted and taken.isdisjoint(place):
                    taken.update(place)
                    missed.append((number, Span(start, place.stop, ""), name))
    times_missed = Counter(name for _, _, name in missed)
    repeats: list[list[Span]] = [[] for _ in sentences]
    for number, span, name in missed:
        if accepted[name] >= times_missed[name]:
            repeats[number].append(span)
    return repeats


def propose(
    sentences: Sequence[Sequence[str]],
    probabilities: Sequence[np.ndarray],
    decoder: Decoder,
    types: Sequence[str],
    support: Sequence[Sentence] = (),
    rules: Rules | None = None,
) -> list[Proposal]:
    """Rules for other types than `types` give no span. A checkpoint may know further ones too."""
    columns = decoder.labels.columns()[:, [decoder.labels.types.index(type_) for type_ in types]]
    matches = [rules.spans(words) if rules else [] for words in sentences]
    found = [decoder.decode(one, known=known) for one, known in zip(probabilities, matches, strict=True)]
    proposals = []
    for number, repeats in enumerate(find_repeats(sentences, found, support)):
        for span in sorted([*found[number], *repeats]):
            if span not in matches[number]:
                scores = (probabilities[number][span.start : span.end] @ columns).mean(axis=0)
                origin = "repeat" if span in repeats else "tagger"
                proposals.append(Proposal(number, span.start, span.end, scores.tolist(), origin))
            elif span.type in types:
                certain = [float(type_ == span.type) for type_ in types]
                proposals.append(Proposal(number, span.start, span.end, certain, "rule"))
    return proposals


def doubted_words(
    probabilities: Sequence[np.ndarray], decoder: Decoder, proposals: Sequence[Proposal]
) -> list[tuple[int, int]]:
    """The sentence and index of each word that is in no proposal, but may be in an entity all the same.

    The missed entities are mostly among these. A student that learned them as O would miss still more.
    A word next to a proposal is never doubted: it is all that teaches the student where a span ends.
    """
    taken = {(one.sentence, at) for one in proposals for at in range(one.start - 1, one.end + 1)}
    columns = decoder.labels.columns()
    outside = {
        (number, at): 1 - inside
        for number, rows in enumerate(probabilities)
        for at, inside in enumerate((rows @ columns).sum(axis=1).tolist())
        if (number, at) not in taken
    }
    return list(compress(outside, doubted(np.array([*outside.values()]))))
