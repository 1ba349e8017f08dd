"""From sentences to a backend's output for each word. Nothing here needs torch."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np

from ..data.batching import length_batches
from ..modeling.turns import run_batch
from .encoding import IGNORE, Encoder


class Backend(Protocol):
    """Logits for a batch. A shared demonstration is inside the backend, and not in the batch."""

    computes_padding: bool

    @property
    def tokens_per_batch(self) -> int: ...

    def __call__(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray: ...


def read_words(
    backend: Backend,
    encoder: Encoder,
    sentences: Sequence[Sequence[str]],
    width: int,
    batch_size: int | None = None,
) -> np.ndarray:
    """The backend's output at the first token of each word, for all sentences in one array."""
    # Each word is "labelled" with its row of the result, so windows and batches can come in any order.
    ends = np.cumsum([len(words) for words in sentences])
    pieces = [
        piece
        for tokenized, end in zip(encoder.tokenize(sentences), ends, strict=True)
        if tokenized.ids
        for piece in encoder.pieces(tokenized, range(end - len(tokenized.word_starts), end))
    ]
    demonstration = encoder.demonstration
    cached = len(demonstration.shared_ids)
    frame = len(demonstration.input_ids) + 2 - cached
    lengths = [len(piece.ids) + frame for piece in pieces]
    outputs = np.empty((ends[-1], width), dtype=np.float32)
    for indices in length_batches(lengths, backend.tokens_per_batch, batch_size, backend.computes_padding):
        batch = encoder.frame([pieces[index] for index in indices])
        input_ids, mask, rows = (
            np.ascontiguousarray(batch[key][:, cached:]) for key in ("input_ids", "attention_mask", "labels")
        )
        logits = run_batch(partial(backend, input_ids, mask))
        outputs[rows[rows != IGNORE]] = logits[rows != IGNORE]
    return outputs
