"""Turning a corpus's words into text as people type it, so that a warm start learns from raw text."""

import random
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from transformers import PreTrainedTokenizerFast

from ...data.prose import join_words, typed_gaps
from ...data.schemes import Span
from ...data.sentences import Sentence
from .kinds import Kinds

# Each is a share of the sentences.
_LOWER_CASE, _UPPER_CASE = 0.14, 0.03  # Queries and chats are in lower case, and headlines in upper.
_SPACED = 0.2  # A space between all words, as in a corpus.
_WRAPPED = 0.1
_CARELESS = 0.08  # A missing space, or marks around a mention.

_MARKS = (('"', '"'), ("(", ")"), ("_", "_"), ("**", "**"), ("<b>", "</b>"), ("[", "]"), ("2.", ""))
_LIST_SEPARATORS = ("\n", "\n", "\n", ", ", "/", "; ", "\t", " - ")


class Typed(NamedTuple):
    """A text, and its mentions in characters."""

    text: str
    spans: list[Span]


class Typist:
    def __init__(self, tokenizer: PreTrainedTokenizerFast, kinds: Kinds) -> None:
        self._tokenizer = tokenizer
        self._kinds = kinds
        self._usual_case = cache(self._find_usual_case)

    def type(self, sentence: Sentence, lacks_capitals: bool, rng: random.Random) -> Typed:
        words = self._cased(sentence, lacks_capitals, rng)
        gaps = ["", *[" "] * (len(words) - 1), ""] if rng.random() < _SPACED else typed_gaps(words)
        spaces = [at for at, gap in enumerate(gaps) if gap == " "]
        if spaces and rng.random() < _WRAPPED:
            gaps[rng.choice(spaces)] = "\n"
        if sentence.spans and rng.random() < _CARELESS:
            _blur_edges(gaps, rng.choice(sentence.spans), rng)
        text, offsets = join_words(words, gaps)
        spans = [Span(offsets[start][0], offsets[end - 1][1], kind) for start, end, kind in sentence.spans]
        return Typed(text, spans)

    def _cased(self, sentence: Sentence, lacks_capitals: bool, rng: random.Random) -> list[str]:
        """A capital letter should be neither needed nor enough for a mention."""
        draw = rng.random()
        if draw < _LOWER_CASE:
            return [word.lower() for word in sentence.words]
        if draw > 1 - _UPPER_CASE:
            return [word.upper() for word in sentence.words]
        return self._with_capitals(sentence) if lacks_capitals else list(sentence.words)

    def _with_capitals(self, sentence: Sentence) -> list[str]:
        words = [self._usual_case(word) for word in sentence.words]
        for start, end, kind in sentence.spans:
            for at in range(start, end):
                is_small = at > start and len(words[at]) < 4 and at < end - 1  # Of, the, and.
                if not self._kinds.has_capitals(kind):
                    words[at] = words[at] if words[at].isupper() else sentence.words[at]
                elif words[at].islower() and not is_small:
                    words[at] = re.sub(r"(?<![\w'’])\w", lambda match: match[0].upper(), words[at])
        words[0] = words[0][:1].upper() + words[0][1:]
        return words

    def _find_usual_case(self, word: str) -> str:
        """A vocabulary lists frequent tokens first, so the usual spelling has the fewest and lowest ids."""
        spellings = [word, word.capitalize(), word.upper()]
        ids = self._tokenizer([f" {one}" for one in spellings], add_special_tokens=False)["input_ids"]
        if len(word) < 2 or min(map(len, ids)) > 1:
            return word
        rarity = [(len(own), own) for own in ids]
        return spellings[rarity.index(min(rarity))]


def _blur_edges(gaps: list[str], span: Span, rng: random.Random) -> None:
    if rng.random() < 0.5:
        opening, closing = rng.choice(_MARKS)
        gaps[span.start] += opening
        gaps[span.end] = closing + gaps[span.end]
    else:
        edge = rng.choice([span.start, span.end])
        gaps[edge] = rng.choice(["", ".", ",", "/"])


def as_paragraph(parts: Sequence[Typed], rng: random.Random) -> Typed:
    return _joined(parts, rng.choice([" ", " ", "\n", "\n\n"]))


def as_list(parts: Sequence[Typed], rng: random.Random) -> Typed:
    """The mentions alone, one after another, as in a list or a signature."""
    mentions = [
        Typed(part.text[start:end], [Span(0, end - start, kind)])
        for part in parts
        for start, end, kind in part.spans
    ]
    return _joined(mentions or parts, rng.choice(_LIST_SEPARATORS))


def _joined(parts: Sequence[Typed], separator: str) -> Typed:
    text, spans = "", []
    for part in parts:
        text += separator if text else ""
        spans += [Span(len(text) + start, len(text) + end, kind) for start, end, kind in part.spans]
        text += part.text
    return Typed(text, spans)
