"""From tokenized inputs to a backend's output for each unit. Nothing here needs torch."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np

from ..data.batching import length_batches
from ..modeling.turns import run_batch
from .encoding import IGNORE, Encoder, Tokenized


class Backend(Protocol):
    """Logits for a batch. A shared demonstration is inside the backend, and not in the batch."""

    computes_padding: bool

    @property
    def tokens_per_batch(self) -> int: ...

    def __call__(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray: ...


def read_units(
    backend: Backend, encoder: Encoder, inputs: Sequence[Tokenized], width: int, batch_size: int | None = None
) -> list[np.ndarray]:
    """For each input, the backend's output at the first token of each unit."""
    pieces = encoder.numbered_pieces(inputs)
    demonstration = encoder.demonstration
    cached = len(demonstration.shared_ids)
    frame = len(demonstration.input_ids) + 2 - cached
    lengths = [len(piece.ids) + frame for piece in pieces]
    ends = np.cumsum([0, *(len(one.units) for one in inputs)])
    outputs = np.empty((ends[-1], width), dtype=np.float32)
    for indices in length_batches(lengths, backend.tokens_per_batch, batch_size, backend.computes_padding):
        batch = encoder.frame([pieces[index] for index in indices])
        input_ids, mask, rows = (
            np.ascontiguousarray(batch[key][:, cached:]) for key in ("input_ids", "attention_mask", "labels")
        )
        logits = run_batch(partial(backend, input_ids, mask))
        outputs[rows[rows != IGNORE]] = logits[rows != IGNORE]
    return np.split(outputs, ends[1:])[:-1]
