"""Batches for `DemoTrainer`: tokenized once, and the same global batches on any number of processes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from torch.utils.data import Dataset
from transformers import EvalPrediction

from ..data.rows import (
    SPANS_COLUMN,
    TAG_COLUMNS,
    TEXT_COLUMN,
    class_names,
    find_column,
    memory_rows,
    parse_rows,
    row_words,
)
from ..data.sentences import Sentence
from ..errors import DataError
from ..training.batches import FILLER
from ..training.rows import Examples
from .decoding import Decoder, Tagged
from .encoding import IGNORE, Encoder, Piece
from .labels import LabelSet
from .losses import label_masks
from .metrics import score_tagged


class Rows(Dataset[dict[str, list[int]]]):
    """The windows of some sentences, as features for the collator.

    A token's label is the index of a row of `allowed`, as `label_masks` describes.
    """

    def __init__(
        self,
        sentences: Sequence[Sentence],
        encoder: Encoder,
        labels: LabelSet,
        label_all_tokens: bool = False,
    ) -> None:
        self.sentences = sentences
        self._demonstration = encoder.demonstration
        self.pieces: list[Piece] = []
        self.allowed, open_ids = label_masks(labels, sentences)
        self.tokenized = encoder.tokenize(sentences)
        for sentence, tokenized, open_id in zip(sentences, self.tokenized, open_ids, strict=True):
            units = tokenized.aligned(sentence)
            inner = labels.encode(units, inner=True, open_id=open_id) if label_all_tokens else None
            self.pieces += encoder.pieces(tokenized, labels.encode(units, open_id=open_id), inner)
        self._order: Sequence[int] = range(len(self.pieces))

    @property
    def is_partial(self) -> bool:
        """Whether any token may have several labels."""
        return len(self.allowed) > self.allowed.shape[1]

    def __len__(self) -> int:
        return len(self.pieces)

    def __getitem__(self, index: int) -> dict[str, list[int]]:
        ids, labels = Piece([], []) if index == FILLER else self.pieces[self._order[index]]
        return {
            "input_ids": [self._demonstration.start_token_id, *ids, self._demonstration.separator_token_id],
            "labels": [IGNORE, *labels, IGNORE],
        }


class ScoredRows(Rows):
    """Rows for evaluation, longest first so that batches hold little padding."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        encoder: Encoder,
        decoder: Decoder,
        collate: Callable[[list[Any]], dict[str, torch.Tensor]],
        has_gold: bool,
        against_io: bool,
    ) -> None:
        # Every unit needs a label here, which marks its first token.
        whole = [replace(one, ignored=(), labelled_types=None) for one in sentences]
        super().__init__(whole, encoder, decoder.labels)
        self._whole = whole
        self.sentences, self.samples, self.collate = sentences, len(sentences), collate
        self._decoder, self._has_gold, self._against_io = decoder, has_gold, against_io
        self._order = sorted(self._order, key=lambda index: -len(self.pieces[index].ids))

    def score(self, logits: np.ndarray, labels: np.ndarray) -> tuple[EvalPrediction, dict[str, float]]:
        """Score whole sentences: predictions have one row per sentence and one column per word."""
        outputs = self._by_sentence(logits)
        outside = self._decoder.labels.outside or 0
        one_hot = np.eye(len(self._decoder.labels.names))
        are_ids = outputs[0].ndim == 1  # As `preprocess_logits_for_metrics` may make them.
        blank = outside if are_ids else np.eye(outputs[0].shape[1])[outside]
        rows = zip(self.tokenized, outputs, self.sentences, strict=True)
        predictions = _padded([one.by_word(own, sentence.written()[1], blank) for one, own, sentence in rows])
        if not self._has_gold:
            return EvalPrediction(predictions, None), {}
        tagged = []
        for sentence, tokenized, own in zip(self.sentences, self.tokenized, outputs, strict=True):
            probabilities = one_hot[own] if are_ids else softmax(own, axis=-1)
            tagged.append(Tagged.of(sentence, self._decoder.entities(probabilities, tokenized)))
        gold = _padded([np.array(self._decoder.labels.encode(one), np.int64) for one in self._whole])
        return EvalPrediction(predictions, gold), {
            **score_tagged(tagged, self._against_io),
            "samples": self.samples,
        }

    def _by_sentence(self, values: np.ndarray | list[np.ndarray]) -> list[np.ndarray]:
        """Turn one row per window, in loader order, into an array for each sentence with a row per unit."""
        rows = [row for batch in values for row in batch] if isinstance(values, list) else values
        counts = [sum(label != IGNORE for label in piece.labels) for piece in self.pieces]
        units = np.concatenate([rows[at][:n] for at, n in zip(np.argsort(self._order), counts, strict=True)])
        return np.split(units, np.cumsum([len(one.units) for one in self.tokenized]))[:-1]


def _padded(rows: Sequence[np.ndarray]) -> np.ndarray:
    result = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), IGNORE, dtype=rows[0].dtype)
    for padded, row in zip(result, rows, strict=True):
        padded[: len(row)] = row
    return result


def has_tags(columns: Mapping[str, Any]) -> bool:
    return find_column(columns, TAG_COLUMNS) is not None or {TEXT_COLUMN, SPANS_COLUMN} <= columns.keys()


def scored_sentences(dataset: Examples, tag_names: Sequence[str] | None) -> tuple[list[Sentence], bool]:
    """The sentences, and whether they have gold labels. `tag_names` serve if the dataset names none."""
    rows = memory_rows(dataset)
    if not rows:
        raise DataError("The dataset to evaluate has no sentences. Add at least one.")
    first = rows[0].fields
    if isinstance(first, Mapping) and not has_tags(dict(first)):
        return [Sentence(row_words(row)) for row in rows], False
    return parse_rows(rows, label_names=class_names(dataset) or tag_names), True


def gather_words(logits: torch.Tensor, labels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Keep only the labelled positions of each row, moved to its front."""
    ignored = labels == IGNORE
    order = ignored.byte().argsort(dim=1, stable=True)[:, : max(1, int((~ignored).sum(dim=1).max()))]
    return logits.take_along_dim(order[..., None], dim=1), labels.take_along_dim(order, dim=1)
