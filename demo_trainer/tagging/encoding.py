"""The one path from words to model inputs, for training, evaluation and prediction."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from transformers import PreTrainedTokenizerFast

from ..data.words import repair_surrogates
from ..demonstrations.demonstration import Demonstration
from ..demonstrations.tokenization import word_tokenizer

IGNORE = -100


class Tokenized(NamedTuple):
    """A sentence's token ids, and the index of each word's first token."""

    ids: list[int]
    word_starts: list[int]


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
    """Tokenizes words, cuts them into windows and joins the demonstration to them."""

    def __init__(self, tokenizer: PreTrainedTokenizerFast, demonstration: Demonstration) -> None:
        self.demonstration = demonstration
        self._backend = word_tokenizer(tokenizer, demonstration.word_pattern).backend_tokenizer
        self._pad_id = tokenizer.pad_token_id
        self._blank_id = tokenizer.pad_token_id if tokenizer.unk_token_id is None else tokenizer.unk_token_id

    def tokenize(self, sentences: Sequence[Sequence[str]]) -> list[Tokenized]:
        """A word that the tokenizer drops becomes the unknown token, so every word keeps its tag."""
        if not self._backend.encode_special_tokens:  # Pickling for a dataloader worker resets this.
            self._backend.encode_special_tokens = True
        # A word's tokens do not depend on its neighbours, so each distinct word is encoded once.
        words = list({word: None for sentence in sentences for word in sentence})
        cleaned = [repair_surrogates(word) for word in words]
        encodings = self._backend.encode_batch_fast(cleaned, add_special_tokens=False)
        tokens = {word: one.ids or [self._blank_id] for word, one in zip(words, encodings, strict=True)}
        results = []
        for sentence in sentences:
            result = Tokenized([], [])
            for word in sentence:
                result.word_starts.append(len(result.ids))
                result.ids.extend(tokens[word])
            results.append(result)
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
        self, tokenized: Tokenized, word_labels: Sequence[int], inner_labels: Sequence[int] | None = None
    ) -> list[Piece]:
        """Put each word's label on its first token, and its inner label, if any, on the others."""
        labels = [IGNORE] * len(tokenized.ids)
        ends = [*tokenized.word_starts[1:], len(labels)]
        for index, (start, label) in enumerate(zip(tokenized.word_starts, word_labels, strict=True)):
            labels[start] = label
            if inner_labels is not None:
                labels[start + 1 : ends[index]] = [inner_labels[index]] * (ends[index] - start - 1)
        return self.cut(tokenized.ids, labels)

    def frame(self, pieces: Sequence[Piece], width: int = 0, multiple: int = 1) -> dict[str, np.ndarray]:
        """`input_ids`, `attention_mask` and `labels` with the demonstration, padded on the right."""
        prefix, suffix = self.demonstration.prefix_ids, self.demonstration.suffix_ids
        needed = max(width, len(prefix) + max(len(piece.ids) for piece in pieces) + len(suffix))
        rounded = min(-(-needed // multiple) * multiple, self.demonstration.max_length)
        shape = (len(pieces), max(needed, rounded))
        input_ids = np.full(shape, self._pad_id, dtype=np.int64)
        attention_mask = np.zeros(shape, dtype=np.int64)
        labels = np.full(shape, IGNORE, dtype=np.int64)
        for row, piece in enumerate(pieces):
            ids = [*prefix, *piece.ids, *suffix]
            input_ids[row, : len(ids)] = ids
            attention_mask[row, : len(ids)] = 1
            labels[row, len(prefix) : len(prefix) + len(piece.ids)] = piece.labels
        return {"input_ids": input_ids, "attention_mask": attention_mask, "labels": labels}
