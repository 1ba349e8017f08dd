"""From the probabilities of units to entities and their scores, for prediction and evaluation alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import logit, softmax

from ..data.alignment import covering, in_characters, in_pieces
from ..data.rules import Rules
from ..data.schemes import Span
from ..data.sentences import Sentence
from ..demonstrations.decoding import Decoding
from ..demonstrations.demonstration import Demonstration
from .encoding import Tokenized
from .labels import LabelSet
from .lattice import IMPOSSIBLE, Lattice
from .layout import BETWEEN_LETTERS, UNBREAKABLE, Layout, lay_out

_COSTS = {"span_cost": 2.0, "outside_cost": 1.0}
_COSTS_WITH_BEGINS = {"span_cost": 1.0, "outside_cost": 1.0, "begin_weight": 1.0, "temperature": 1.25}
_TINY = 1e-30
_JOINERS = "-‐‑/=_"


def new_decoding(decoder: str, knows_begins: bool = False) -> Decoding:
    """Today's costs for a decoder. `knows_begins` says that the model's B tags can be relied on."""
    if decoder != "spans":
        return Decoding(decoder)
    return Decoding(decoder, **(_COSTS_WITH_BEGINS if knows_begins else _COSTS))  # type: ignore[arg-type]


def with_decoder(decoding: Decoding, decoder: str) -> Decoding:
    """Another decoder, with what was learned about the text."""
    new = new_decoding(decoder, knows_begins=decoding.begin_weight > 0)
    return replace(new, multiline_types=decoding.multiline_types, cut_costs=decoding.cut_costs)


class Tagged(NamedTuple):
    """A sentence and the entities found in it, as spans of its words. Those are cut where an entity ends."""

    sentence: Sentence
    spans: list[Span]
    scores: list[float]

    @classmethod
    def of(cls, sentence: Sentence, found: dict[Span, float]) -> "Tagged":
        return cls(*sentence.cut_for(list(found)), list(found.values()))

    def judged(self) -> "Tagged":
        """With only the entities that the sentence can call right or wrong."""
        scores, kept = dict(zip(self.spans, self.scores, strict=True)), self.sentence.judged(self.spans)
        return Tagged(self.sentence, kept, [scores[span] for span in kept])


class Decoder:
    """Decodes as a checkpoint's record says.

    `argmax` gives each unit its best label. `spans` finds the segmentation whose words' log-probabilities
    have the highest sum, less a cost for each span, each outside word and each cut inside a word. So one
    doubtful word does not cut a name in two.

    The matches of the rules stand, and the model decodes what lies between them.

    Example:
        >>> labels, words = LabelSet(["O", "I-ORG"]), np.array([[0.1, 0.9], [0.6, 0.4], [0.1, 0.9]])
        >>> Decoder(labels, Decoding("argmax")).decode(words)
        [Span(start=0, end=1, type='ORG'), Span(start=2, end=3, type='ORG')]
        >>> Decoder(labels, Decoding("spans", span_cost=2.0)).decode(words)
        [Span(start=0, end=3, type='ORG')]
    """

    def __init__(
        self, labels: LabelSet, settings: Decoding, rules: Rules | None = None, tokenization: str = "words"
    ) -> None:
        self.labels, self.settings, self.rules = labels, settings, rules or Rules()
        self.types = sorted({*labels.types, *self.rules.types})
        self._reads_text = tokenization == "text"
        # Columns that sum the labels of each type, those that open and that continue a span of it, and O.
        self._any = labels.columns()
        self._opening, self._continuing = labels.columns("BSU"), labels.columns("IMEL")
        self._opening += self._any * ~self._opening.any(axis=0)
        self._continuing += self._any * ~self._continuing.any(axis=0)
        self._outside = 1 - self._any.sum(axis=1)

    @classmethod
    def of(cls, record: Demonstration, labels: LabelSet) -> Self:
        return cls(labels, record.decoding, record.rules, record.tokenization)

    def entities(
        self, probabilities: np.ndarray, tokenized: Tokenized, rules: bool = True
    ) -> dict[Span, float]:
        """Spans of characters, in order, with their scores. `probabilities` has a row per unit.

        For `spans`, a score is the probability that exactly this span, with this type, is part of the
        segmentation. For `argmax` it is the mean over the span, as in the stock pipeline. A rule's is 1.
        """
        layout = lay_out(tokenized, reads_text=self._reads_text)
        probabilities = probabilities[layout.kept]
        matches = self._matches(tokenized) if rules else []
        known = in_pieces(matches, layout.units)
        spans = self._decode(probabilities, layout, known)
        scores = self._scores(probabilities, layout, known, spans)
        found = dict.fromkeys(matches, 1.0)
        for span, score in zip(in_characters(spans, layout.units), scores, strict=True):
            if self._reads_text and self.settings.decoder == "spans":
                # A long name has more ways to be wrong than the lattice sees, unless the model is certain.
                score **= len(tokenized.text[span.start : span.end].split())
            found[_fitted_to_words(span, tokenized)] = score
        return _without_overlaps(found)

    def decode(
        self, probabilities: np.ndarray, line_starts: Sequence[int] = (), known: Sequence[Span] = ()
    ) -> list[Span]:
        """Spans of words, from a row per word. `line_starts` are the words that follow a line break."""
        return sorted(
            [*known, *self._decode(probabilities, Layout.of_words(len(probabilities), line_starts), known)]
        )

    def _matches(self, tokenized: Tokenized) -> list[Span]:
        if given := tokenized.given:
            return in_characters(self.rules.spans(given.words, given.line_starts), tokenized.words)
        matches = self.rules.matches(tokenized.text, tokenized.words)
        return [Span(start, end, span.type) for span, start, end in matches]

    def _decode(self, probabilities: np.ndarray, layout: Layout, known: Sequence[Span]) -> list[Span]:
        if self.settings.decoder == "spans" and self.labels.types:
            segments = self._lattice(probabilities, layout, known).best()
            return [Span(start, end, self.labels.types[type_]) for start, end, type_ in segments]
        return self._each_alone(probabilities, layout, known)

    def _each_alone(self, probabilities: np.ndarray, layout: Layout, known: Sequence[Span]) -> list[Span]:
        # Where no entity can start or end, a unit goes with the one before it.
        (firsts,) = np.nonzero(layout.joints != UNBREAKABLE)
        edges = [*firsts.tolist(), len(probabilities)]
        is_free = np.ones(len(probabilities), bool)
        for start, end, _ in known:
            is_free[start:end] = False
        best = [int(probabilities[at].argmax()) if is_free[at] else None for at in firsts]
        spans = []
        for first, last, type_ in self.labels.decode(best):
            start, end = edges[first], edges[last]
            cuts = [] if type_ in self.settings.multiline_types else layout.line_starts
            cuts = [at for at in cuts if start < at < end]
            spans += [Span(a, b, type_) for a, b in zip([start, *cuts], [*cuts, end], strict=True)]
        return spans

    def _scores(
        self, probabilities: np.ndarray, layout: Layout, known: Sequence[Span], spans: Sequence[Span]
    ) -> list[float]:
        if self.settings.decoder == "argmax" or not spans:
            return [float(probabilities[start:end].max(axis=-1).mean()) for start, end, _ in spans]
        tempered = softmax(np.log(probabilities.astype(float) + 1e-45) / self.settings.temperature, axis=-1)
        segments = [(start, end, self.labels.types.index(type_)) for start, end, type_ in spans]
        # IO tags cannot tell a name from its parts, so that doubt is not the model's.
        in_parts_too = self._reads_text and self.labels.scheme == "io"
        return self._lattice(tempered, layout, known).probabilities(segments, in_parts_too)

    def _lattice(self, probabilities: np.ndarray, layout: Layout, known: Sequence[Span]) -> Lattice:
        settings, weights = self.settings, layout.weights[:, None]
        outside, of_type, opening, continuing = (
            np.log(probabilities.astype(float) @ columns + _TINY)
            for columns in (self._outside, self._any, self._opening, self._continuing)
        )
        to_open, to_close = self._cut_costs(layout, outside, of_type, continuing)
        begins = settings.begin_weight * (opening - of_type)
        begins[list(layout.line_starts)] = 0  # The model may not have seen that the line has ended.
        opens = weights * of_type + begins - settings.span_cost - to_open[:, None]
        goes_on = continuing - of_type
        goes_on[list(layout.bound)] = 0
        continues = weights * of_type + goes_on
        if len(layout.line_starts):
            on_one_line = np.isin(self.labels.types, settings.multiline_types, invert=True)
            continues[np.ix_(layout.line_starts, on_one_line)] = IMPOSSIBLE
        for start, end, _ in known:
            opens[start:end] = continues[start:end] = IMPOSSIBLE
        return Lattice(layout.weights * (outside - settings.outside_cost), opens, continues, -to_close)

    def _cut_costs(
        self, layout: Layout, outside: np.ndarray, of_type: np.ndarray, continuing: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """What it costs to start before each unit, and to end after it. The arguments are log-probabilities.

        The units of a run of letters share one vote. But on a cut there, the unit beyond it counts in full.
        """
        costs = np.array([0.0, *self.settings.cut_costs, -IMPOSSIBLE])[layout.joints]
        rest = (1 - layout.weights) * (layout.joints == BETWEEN_LETTERS)
        is_outside = outside - np.logaddexp.reduce(of_type, axis=1)
        goes_on = logit(np.exp(continuing).sum(axis=1).clip(max=1 - 1e-12))
        to_open = costs - rest * np.roll(is_outside, 1).clip(min=0)
        to_close = np.roll(costs + rest * goes_on, -1)
        return to_open.clip(min=0), to_close.clip(min=0)


def _fitted_to_words(span: Span, tokenized: Tokenized) -> Span:
    """Of a list of words, whole ones. Of raw text, without a mark that only leads to the next word."""
    start, end, type_ = span
    text, words = tokenized.text, tokenized.words
    first, last = covering(words, start, end)
    if first == last:
        return span
    if tokenized.given:
        return Span(words[first][0], words[last - 1][1], type_)
    if end < words[last - 1][1]:  # `Berlin-` of `Berlin-based`.
        end = start + len(text[start:end].rstrip(_JOINERS) or text[start:end])
    if start > words[first][0]:
        start = end - len(text[start:end].lstrip(_JOINERS) or text[start:end])
    token_start, _ = tokenized.units[covering(tokenized.units, end - 1, end)[0]]
    # `Inc.` without its comma, though `.,` is one token.
    if start < token_start and not any(map(str.isalnum, text[token_start:end])):
        first, last = covering(words, token_start, token_start + 1)
        end = min(end, words[first][1]) if first < last else end
    return Span(start, end, type_)


def _without_overlaps(found: dict[Span, float]) -> dict[Span, float]:
    """Two entities can claim one character only where a token runs into a rule's match. The surer stays."""
    kept: list[Span] = []
    for span in sorted(found):
        if not kept or kept[-1].end <= span.start:
            kept.append(span)
        elif found[span] > found[kept[-1]]:
            kept[-1] = span
    return {span: found[span] for span in kept}
