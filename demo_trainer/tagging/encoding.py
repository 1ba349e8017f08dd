"""The one path from characters to model inputs, for training, evaluation and prediction."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from transformers import PreTrainedTokenizerFast

from ..data.alignment import Offsets, covering, in_characters, in_pieces, trimmed
from ..data.sentences import Sentence
from ..data.words import repair_surrogates, split_words
from ..demonstrations.demonstration import Demonstration
from ..demonstrations.tokenization import input_tokenizer

IGNORE = -100

Input = str | Sentence | Sequence[str]  # Raw text, a sentence of either kind, or a list of words.


class Tokenized(NamedTuple):
    """An input as the model reads it. A *unit* gets one label: a token, or a word if the record says so.

    Attributes:
        text: The input, or its words joined.
        words: Where its words are in `text`.
        given: The input, if it came as words. Then entities end at their edges.
        ids: Its tokens.
        starts: The index of each unit's first token.
        units: Where each unit is in `text`. One that has only blanks is empty.
    """

    text: str
    words: Offsets
    given: Sentence | None
    ids: list[int]
    starts: Sequence[int]
    units: Offsets

    def aligned(self, sentence: Sentence) -> Sentence:
        """The labels of the sentence that this was made from, with units in place of words."""
        _, words = sentence.written()
        spans = in_pieces(in_characters(sentence.spans, words), self.units)
        ignored = [
            covering(self.units, words[start][0], words[end - 1][1]) for start, end in sentence.ignored
        ]
        units = tuple(self.text[start:end] for start, end in self.units)
        return Sentence(units, tuple(spans), tuple(ignored), labelled_types=sentence.labelled_types)

    def by_word(self, rows: np.ndarray, words: Offsets, blank: np.ndarray | int) -> np.ndarray:
        """Of a row for each unit, that of each word's first. A word that the tokenizer drops gets `blank`."""
        places = (covering(self.units, *word) for word in words)
        firsts = [first if first < last else len(rows) for first, last in places]
        return np.concatenate([rows, np.asarray(blank, rows.dtype)[None]])[firsts]


class Window(NamedTuple):
    """Tokens `start:end` go to the model; it answers for `own_start:own_end`, and the rest is context."""

    start: int
    end: int
    own_start: int
    own_end: int


class Piece(NamedTuple):
    """The tokens of one window, without the demonstration, and a label or `IGNORE` for each."""

    ids: list[int]
    labels: list[int]


def cut_windows(length: int, room: int, overlap: int) -> list[Window]:
    """Cover `length` tokens with windows of at most `room`, so that each token has exactly one owner.

    Example:
        >>> cut_windows(10, room=6, overlap=2)
        [Window(start=0, end=6, own_start=0, own_end=5), Window(start=4, end=10, own_start=5, own_end=10)]
    """
    if length <= room:
        return [Window(0, length, 0, length)]
    starts = [*range(0, length - room, room - overlap), length - room]
    handovers = [(left + room + right) // 2 for left, right in pairwise(starts)]
    edges = [0, *handovers, length]
    return [Window(start, start + room, edges[i], edges[i + 1]) for i, start in enumerate(starts)]


class Encoder:
    """Tokenizes inputs, cuts them into windows and joins the demonstration to them."""

    def __init__(self, tokenizer: PreTrainedTokenizerFast, demonstration: Demonstration) -> None:
        self.demonstration = demonstration
        self._backend = input_tokenizer(tokenizer, demonstration.splitting_pattern).backend_tokenizer
        self._pad_id = tokenizer.pad_token_id
        self._blank_id = tokenizer.pad_token_id if tokenizer.unk_token_id is None else tokenizer.unk_token_id

    def tokenize(self, inputs: Sequence[Input]) -> list[Tokenized]:
        """A sentence's labels have no say in this."""
        if not self._backend.encode_special_tokens:  # Pickling for a dataloader worker resets this.
            self._backend.encode_special_tokens = True
        written = [self._written(one) for one in inputs]
        return self._as_text(written) if self.demonstration.tokenization == "text" else self._by_word(written)

    def _written(self, one: Input) -> Tokenized:
        """All but the tokens."""
        if isinstance(one, Sentence) and one.is_raw:
            one = one.text
        if isinstance(one, str):
            words = split_words(one, self.demonstration.word_pattern)
            return Tokenized(repair_surrogates(one), words, None, [], [], [])
        given = replace(one, spans=()) if isinstance(one, Sentence) else Sentence(tuple(one))
        text, words = given.written()
        return Tokenized(repair_surrogates(text), words, given, [], [], [])

    def _as_text(self, written: list[Tokenized]) -> list[Tokenized]:
        encodings = self._backend.encode_batch([one.text for one in written], add_special_tokens=False)
        return [
            one._replace(ids=tokens.ids, starts=range(len(tokens)), units=_units(one.text, tokens.offsets))
            for one, tokens in zip(written, encodings, strict=True)
        ]

    def _by_word(self, written: list[Tokenized]) -> list[Tokenized]:
        """A word that the tokenizer drops becomes the unknown token, so every word keeps its tag."""
        sentences = [
            one.given.words if one.given else [one.text[start:end] for start, end in one.words]
            for one in written
        ]
        # A word's tokens do not depend on its neighbours, so each distinct word is encoded once.
        words = list({word: None for sentence in sentences for word in sentence})
        cleaned = [repair_surrogates(word) for word in words]
        encodings = self._backend.encode_batch_fast(cleaned, add_special_tokens=False)
        tokens = {word: one.ids or [self._blank_id] for word, one in zip(words, encodings, strict=True)}
        results = []
        for one, sentence in zip(written, sentences, strict=True):
            ids: list[int] = []
            starts = []
            for word in sentence:
                starts.append(len(ids))
                ids.extend(tokens[word])
            results.append(one._replace(ids=ids, starts=starts, units=one.words))
        return results

    def cut(self, ids: Sequence[int], labels: Sequence[int]) -> list[Piece]:
        """Split tokens into pieces that fit. Each label is kept in exactly one piece."""
        pieces = []
        windows = cut_windows(len(ids), self.demonstration.room, self.demonstration.window_overlap)
        for start, end, own_start, own_end in windows:
            owned = [*[IGNORE] * (own_start - start), *labels[own_start:own_end], *[IGNORE] * (end - own_end)]
            pieces.append(Piece(list(ids[start:end]), owned))
        return pieces

    def pieces(
        self, tokenized: Tokenized, labels: Sequence[int], inner_labels: Sequence[int] | None = None
    ) -> list[Piece]:
        return self.cut(tokenized.ids, token_labels(tokenized, labels, inner_labels))

    def numbered_pieces(self, inputs: Sequence[Tokenized]) -> list[Piece]:
        """Each unit is "labelled" with its number among all, so windows and batches can come in any order."""
        pieces, count = [], 0
        for one in inputs:
            if one.ids:
                pieces += self.pieces(one, range(count, count + len(one.units)))
            count += len(one.units)
        return pieces

    def frame(self, pieces: Sequence[Piece], width: int = 0, multiple: int = 1) -> dict[str, np.ndarray]:
        """`input_ids`, `attention_mask` and `labels` with the demonstration, padded on the right.

        A piece that does not fit beside the whole demonstration gets as much of it as fits.
        """
        whole = self.demonstration
        rows = []
        for piece in pieces:
            excess = len(piece.ids) - whole.room
            shown = whole.shortened(len(whole.input_ids) - excess) if excess > 0 else whole
            rows.append((len(shown.prefix_ids), [*shown.prefix_ids, *piece.ids, *shown.suffix_ids]))
        needed = max(width, *(len(ids) for _, ids in rows))
        rounded = min(-(-needed // multiple) * multiple, whole.max_length)
        shape = (len(pieces), max(needed, rounded))
        input_ids = np.full(shape, self._pad_id, dtype=np.int64)
        attention_mask = np.zeros(shape, dtype=np.int64)
        labels = np.full(shape, IGNORE, dtype=np.int64)
        for row, (piece, (start, ids)) in enumerate(zip(pieces, rows, strict=True)):
            input_ids[row, : len(ids)] = ids
            attention_mask[row, : len(ids)] = 1
            labels[row, start : start + len(piece.ids)] = piece.labels
        return {"input_ids": input_ids, "attention_mask": attention_mask, "labels": labels}


def token_labels(
    tokenized: Tokenized, labels: Sequence[int], inner_labels: Sequence[int] | None = None
) -> list[int]:
    """Put each unit's label on its first token, and its inner label, if any, on the others."""
    placed = [IGNORE] * len(tokenized.ids)
    ends = [*tokenized.starts[1:], len(placed)]
    for index, (start, label) in enumerate(zip(tokenized.starts, labels, strict=True)):
        placed[start] = label
        if inner_labels is not None:
            placed[start + 1 : ends[index]] = [inner_labels[index]] * (ends[index] - start - 1)
    return placed


def _units(text: str, offsets: Offsets) -> Offsets:
    """Without the blanks that many tokens begin with. Several tokens may share one character."""
    units, last_start, last_end = [], 0, 0
    for start, end in offsets:
        start, end = trimmed(text, start, end)
        last_start, last_end = max(start, last_start), max(end, last_end)
        units.append((last_end if start == end else last_start, last_end))
        last_start = units[-1][0]
    return units
