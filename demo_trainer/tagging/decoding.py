"""From the probabilities of words to spans and their scores, for prediction and evaluation alike."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import log_softmax, softmax

from ..data.rules import Rules
from ..data.schemes import Span
from ..data.sentences import Sentence
from ..demonstrations.decoding import Decoding
from .labels import LabelSet

_IMPOSSIBLE = -1e4
_COSTS = {"span_cost": 2.0, "outside_cost": 1.0}


def new_decoding(decoder: str, multiline_types: Sequence[str] = ()) -> Decoding:
    """Today's settings for a decoder, before calibration."""
    return Decoding(decoder, multiline_types=tuple(multiline_types), **(_COSTS if decoder == "spans" else {}))


class Decoder:
    """Decodes as a checkpoint's record says. `line_starts` are the words that follow a line break.

    `argmax` gives each word its best label. `spans` finds the segmentation whose words' log-probabilities
    have the highest sum, less a cost for each span and each outside word. So one doubtful word does not
    cut a name in two.

    `known` are the spans that rules have found. They stand, and the model decodes the words between them.

    Example:
        >>> labels, words = LabelSet(["O", "I-ORG"]), np.array([[0.1, 0.9], [0.6, 0.4], [0.1, 0.9]])
        >>> Decoder(labels, Decoding("argmax")).decode(words)
        [Span(start=0, end=1, type='ORG'), Span(start=2, end=3, type='ORG')]
        >>> Decoder(labels, Decoding("spans", span_cost=2.0)).decode(words)
        [Span(start=0, end=3, type='ORG')]
    """

    def __init__(self, labels: LabelSet, settings: Decoding, rules: Rules | None = None) -> None:
        self.labels, self.settings, self.rules = labels, settings, rules or Rules()
        self.types = sorted({*labels.types, *self.rules.types})
        # Columns that sum the labels of each type, those that continue a span of it, and O.
        self._any, self._continuing = labels.columns(), labels.columns("IMEL")
        self._continuing += self._any * ~self._continuing.any(axis=0)
        self._outside = 1 - self._any.sum(axis=1)

    def decode(
        self, probabilities: np.ndarray, line_starts: Sequence[int] = (), known: Sequence[Span] = ()
    ) -> list[Span]:
        """`probabilities` has a row per word and a column per label."""
        spans = list(known)
        for at, rows, lines in _between(known, probabilities, line_starts):
            spans += [Span(at + start, at + end, type_) for start, end, type_ in self._decode(rows, lines)]
        return sorted(spans)

    def decode_sentence(self, probabilities: np.ndarray, sentence: Sentence) -> list[Span]:
        """With the rules applied to its words."""
        lines = sentence.line_starts
        return self.decode(probabilities, lines, self.rules.spans(sentence.words, lines))

    def _decode(self, probabilities: np.ndarray, line_starts: Sequence[int]) -> list[Span]:
        if self.settings.decoder == "spans" and self.labels.types:
            return self._best(*self._weights(probabilities, line_starts))
        spans = []
        for start, end, type_ in self.labels.decode(probabilities.argmax(-1)):
            cuts = (
                []
                if type_ in self.settings.multiline_types
                else [at for at in line_starts if start < at < end]
            )
            spans += [Span(a, b, type_) for a, b in zip([start, *cuts], [*cuts, end], strict=True)]
        return spans

    def decode_padded(self, predictions: np.ndarray, sentences: Sequence[Sentence]) -> list[list[Span]]:
        """The spans in a trainer's logits, or in the ids that `preprocess_logits_for_metrics` made."""
        return [
            self.decode_sentence(rows, one)
            for rows, one in zip(self.unpadded(predictions, sentences), sentences, strict=True)
        ]

    def unpadded(self, predictions: np.ndarray, sentences: Sequence[Sentence]) -> list[np.ndarray]:
        rows = (
            softmax(predictions, axis=-1)
            if predictions.ndim == 3
            else np.eye(len(self._any))[predictions.clip(0)]
        )
        return [row[: len(one.words)] for row, one in zip(rows, sentences, strict=True)]

    def scores(
        self,
        probabilities: np.ndarray,
        spans: Sequence[Span],
        line_starts: Sequence[int] = (),
        known: Sequence[Span] = (),
    ) -> list[float]:
        """For `argmax`, the mean over a span's words, as in the stock pipeline.

        For `spans`, the probability that exactly this span, with this type, is part of the segmentation.
        A known span scores 1.
        """
        scores, ordered = dict.fromkeys(known, 1.0), sorted(spans)
        for at, rows, lines in _between(known, probabilities, line_starts):
            own = ordered[bisect_left(ordered, (at,)) : bisect_left(ordered, (at + len(rows),))]
            moved = [Span(start - at, end - at, type_) for start, end, type_ in own]
            scores.update(zip(own, self._scores(rows, moved, lines), strict=True))
        return [scores[span] for span in spans]

    def _scores(
        self, probabilities: np.ndarray, spans: Sequence[Span], line_starts: Sequence[int]
    ) -> list[float]:
        if self.settings.decoder == "argmax" or not spans:
            return [float(probabilities[start:end].max(axis=-1).mean()) for start, end, _ in spans]
        tempered = log_softmax(
            np.log(probabilities.astype(float) + 1e-45) / self.settings.temperature, axis=-1
        )
        outside, opens, continues = self._weights(np.exp(tempered), line_starts)
        before, after = _totals_before(outside, opens, continues), _totals_after(outside, opens, continues)
        scores = []
        for start, end, type_ in spans:
            at = self.labels.types.index(type_)
            own = opens[start, at] + continues[start + 1 : end, at].sum()
            scores.append(min(1.0, float(np.exp(before[start] + own + after[end] - before[-1]))))
        return scores

    def _weights(self, probabilities: np.ndarray, line_starts: Sequence[int]) -> tuple[np.ndarray, ...]:
        """What each word adds to a segmentation as an O, as a type's first word, and as a later one."""
        outside, opens, continues = (
            np.log(probabilities.astype(float) @ columns + 1e-30)
            for columns in (self._outside, self._any, self._continuing)
        )
        if len(line_starts):
            on_one_line = np.isin(self.labels.types, self.settings.multiline_types, invert=True)
            continues[np.ix_(line_starts, on_one_line)] = _IMPOSSIBLE
        return outside - self.settings.outside_cost, opens - self.settings.span_cost, continues

    def _best(self, outside: np.ndarray, opens: np.ndarray, continues: np.ndarray) -> list[Span]:
        """Viterbi's algorithm. `inside` is, for each type, the best total with a span of it still open."""
        best, inside, starts = 0.0, np.full(opens.shape[1], -np.inf), np.zeros(opens.shape[1], int)
        last: list[Span | None] = []  # The span that ends the best segmentation up to each word.
        for at, (free, opening, continuing) in enumerate(zip(outside, opens, continues, strict=True)):
            opened, continued = best + opening, inside + continuing
            starts[opened > continued] = at
            inside = np.maximum(opened, continued)
            type_ = inside.argmax()
            last.append(
                Span(int(starts[type_]), at + 1, self.labels.types[type_])
                if inside[type_] > best + free
                else None
            )
            best = max(best + free, inside[type_])
        spans, end = [], len(last)
        while end:
            span = last[end - 1]
            spans += [span] if span else []
            end = span.start if span else end - 1
        return spans[::-1]


def _between(
    known: Sequence[Span], probabilities: np.ndarray, line_starts: Sequence[int]
) -> Iterator[tuple[int, np.ndarray, list[int]]]:
    """Each run of words outside the known spans: its first index, its rows and its own line starts."""
    starts, ends = [0, *(one.end for one in known)], [*(one.start for one in known), len(probabilities)]
    breaks = set(line_starts)
    for start, end in zip(starts, ends, strict=True):
        if start < end:
            yield start, probabilities[start:end], [at - start for at in range(start, end) if at in breaks]


def _totals_before(outside: np.ndarray, opens: np.ndarray, continues: np.ndarray) -> np.ndarray:
    """For each gap, the log of the summed weights of all segmentations of the words before it."""
    totals, inside = np.zeros(len(outside) + 1), np.full(opens.shape[1], -np.inf)
    for at in range(len(outside)):
        inside = np.logaddexp(totals[at] + opens[at], inside + continues[at])
        totals[at + 1] = np.logaddexp.reduce(inside, initial=totals[at] + outside[at])
    return totals


def _totals_after(outside: np.ndarray, opens: np.ndarray, continues: np.ndarray) -> np.ndarray:
    totals, rest = np.zeros(len(outside) + 1), np.zeros(opens.shape[1])  # `rest` follows a word of each type.
    for at in reversed(range(len(outside))):
        totals[at] = np.logaddexp.reduce(opens[at] + rest, initial=outside[at] + totals[at + 1])
        rest = np.logaddexp(totals[at], continues[at] + rest)
    return totals
