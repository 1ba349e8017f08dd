"""How far each source of labels is believed for each type: as far as it is right about the support set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..data.rules import Rules
from ..tagging.metrics import score_spans
from .first_tagger import FirstTagger

Counts = dict[str, list[int]]  # For each type, how often a source was right, and out of how many tries.

_TITLES = {"tagger": "first tagger", "cloze": "cloze", "rules": "rules"}


@dataclass
class Trust:
    """The counts of each source that there is, and the F1 of the first tagger on left-out sentences."""

    tagger: Counts = field(default_factory=dict)  # Left-out mentions that it gave their type.
    cloze: Counts = field(default_factory=dict)  # Mentions that it gave their type.
    rules: Counts = field(default_factory=dict)  # Matches that are labelled mentions.
    left_out_f1: float | None = None

    def tagger_weights(self, types: Sequence[str]) -> np.ndarray:
        """Smoothed by Laplace's rule of succession."""
        counts = (self.tagger.get(one, (0, 0)) for one in types)
        return np.array([(right + 1) / (tries + 2) for right, tries in counts])

    def cloze_weights(self, types: Sequence[str]) -> np.ndarray:
        """Not smoothed: a cloze that gets no mention of a type right has no say about it."""
        return np.array([right / tries for right, tries in (self.cloze.get(one, (1, 1)) for one in types)])

    def believes_rules(self, type_: str) -> bool:
        right, tries = self.rules.get(type_, (0, 0))
        return 2 * right >= tries

    def describe(self) -> dict[str, str]:
        """For each type, how often each source was right."""
        lines: dict[str, list[str]] = {}
        for source, title in _TITLES.items():
            for type_, (right, tries) in getattr(self, source).items():
                unused = " (not taught)" if source == "rules" and not self.believes_rules(type_) else ""
                lines.setdefault(type_, []).append(f"{title} {right}/{tries}{unused}")
        return {type_: ", ".join(parts) for type_, parts in sorted(lines.items())}


def count(outcomes: Iterable[tuple[str, bool]]) -> Counts:
    counts: Counts = {}
    for type_, is_right in outcomes:
        right, tries = counts.get(type_, (0, 0))
        counts[type_] = [right + int(is_right), tries + 1]
    return counts


def measure_trust(first: FirstTagger, rules: Rules) -> Trust:
    """All but the cloze's, which can only be judged beside the text's spans."""
    if not (sentences := first.checked):
        return Trust()
    labels, decoder = first.tagger.labels, first.tagger.decoder
    columns, pairs = labels.columns(), list(zip(sentences, first.left_out, strict=True))
    return Trust(
        tagger=count(
            (type_, labels.types[(scores[start:end] @ columns).sum(axis=0).argmax()] == type_)
            for one, scores in pairs
            for start, end, type_ in one.spans
        ),
        rules=count(
            (span.type, span in one.spans)
            for one in first.support
            for span in one.judged(rules.spans(one.words, one.line_starts))
            if span.type in labels.types
        ),
        left_out_f1=score_spans(sentences, [decoder.decode(scores) for _, scores in pairs])["f1"],
    )
