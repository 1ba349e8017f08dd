"""A drop-in for `DataCollatorForTokenClassification` that joins a demonstration to every input."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Number
from typing import Any, Self

import numpy as np
import torch
from transformers import PreTrainedTokenizerFast

from ..data.files import Row
from ..data.rows import (
    IGNORED_COLUMN,
    LABELLED_COLUMN,
    SPANS_COLUMN,
    TAG_COLUMNS,
    find_column,
    parse_rows,
    row_words,
)
from ..data.sentences import span_types
from ..demonstrations.demonstration import Demonstration
from ..demonstrations.tokenizer import DemoTokenizer, load_tokenizer
from ..errors import DataError, DemoTrainerError, check_choice
from .encoding import IGNORE, Encoder, Piece, Tokenized, token_labels
from .labels import LabelSet

logger = logging.getLogger(__name__)


class DemoDataCollator:
    """Pads a batch for token classification and joins the demonstration to each row.

    It takes tokenized features (`input_ids`, `labels`) or raw ones (`tokens`, `ner_tags`). Each
    feature is one row: an input that does not fit beside the demonstration gets a shorter demonstration.
    Pass `processing_class=collator.tokenizer` to the Trainer, so that checkpoints keep the demonstration.

    Args:
        tokenizer: The model's tokenizer. It is not changed.
        demonstration: The frozen demonstration; by default the one that `tokenizer` carries.
        padding: `True` or `"longest"` pads to the longest row, `"max_length"` to at least `max_length`.
        max_length: The width for `padding="max_length"`, demonstration included.
        pad_to_multiple_of: Round the width up, as far as the model's length allows.
        label_pad_token_id: The label of tokens that take no part in the loss.
        return_tensors: `pt` or `np`.

    Example:
        >>> collator = DemoDataCollator(tokenizer, Demonstration.from_dataset(support, tokenizer))
        >>> sorted(collator([support[0], support[1]]))
        ['attention_mask', 'input_ids', 'labels']
    """

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerFast,
        demonstration: Demonstration | None = None,
        padding: bool | str = True,
        max_length: int | None = None,
        pad_to_multiple_of: int | None = None,
        label_pad_token_id: int = IGNORE,
        return_tensors: str = "pt",
    ) -> None:
        demonstration = demonstration or getattr(tokenizer, "demonstration", None)
        if not isinstance(demonstration, Demonstration):
            raise DemoTrainerError(
                "The collator needs a demonstration. Pass Demonstration.from_dataset(support, tokenizer), "
                "or use DemoDataCollator.from_pretrained(checkpoint)."
            )
        check_choice("return_tensors", return_tensors, ("pt", "np"))
        self.demonstration = demonstration
        # A model that a stock loop trains on these batches has seen full attention; its record must say so.
        self.tokenizer = DemoTokenizer.wrap(tokenizer, replace(demonstration, attention="full"))
        self.padding = padding
        self.max_length = max_length
        self.pad_to_multiple_of = pad_to_multiple_of
        self.label_pad_token_id = label_pad_token_id
        self.return_tensors = return_tensors
        self.encoder = Encoder(tokenizer, demonstration)
        self._labels = LabelSet(demonstration.labels)
        self._warnings: set[str] = set()
        self._rows = self._long_rows = 0

    @classmethod
    def from_pretrained(
        cls,
        name_or_path: str | os.PathLike[str],
        tokenizer: PreTrainedTokenizerFast | None = None,
        **kwargs: Any,
    ) -> Self:
        """The collator of a checkpoint. Give `tokenizer` if the folder holds only a demonstration.

        `revision`, `token`, `subfolder`, `cache_dir` and `local_files_only` select the files; other
        arguments go to the collator.
        """
        names = ("revision", "token", "subfolder", "cache_dir", "local_files_only", "force_download")
        hub_kwargs = {name: kwargs.pop(name) for name in names if name in kwargs}
        demonstration = Demonstration.from_pretrained(name_or_path, **hub_kwargs)
        if tokenizer is None:
            tokenizer = load_tokenizer(name_or_path, **hub_kwargs)
        return cls(tokenizer, demonstration, **kwargs)

    def __call__(
        self, features: Sequence[Mapping[str, Any]], return_tensors: str | None = None
    ) -> dict[str, Any]:
        tokenized = "input_ids" in features[0]
        if tokenized:
            label_key = next((key for key in ("labels", "label") if features[0].get(key) is not None), None)
            pieces = [self._from_tokenized(feature, label_key, row) for row, feature in enumerate(features)]
        else:
            label_key = find_column(features[0], (*TAG_COLUMNS, SPANS_COLUMN))
            pieces = self._from_raw(features, label_key)
        self._check_lengths(pieces)
        width = (self.max_length or self.demonstration.max_length) if self.padding == "max_length" else 0
        batch = self.encoder.frame(pieces, width, self.pad_to_multiple_of or 1)
        if label_key is None:
            del batch["labels"]
        else:
            batch["labels"][batch["labels"] == IGNORE] = self.label_pad_token_id
        if tokenized:
            batch.update(_other_columns(features, batch["input_ids"]))
        if (return_tensors or self.return_tensors) == "np":
            return batch
        return {key: torch.from_numpy(value) for key, value in batch.items()}

    def _check_lengths(self, pieces: Sequence[Piece]) -> None:
        limit = self.demonstration.max_length
        for row, piece in enumerate(pieces):
            if len(piece.ids) + 2 > limit:
                raise DataError(
                    f"Row {row} of the batch has {len(piece.ids) + 2} tokens, and the model reads {limit}. "
                    "Split long inputs when you tokenize them, or use DemoTrainer, which reads any length."
                )
            self._rows += 1
            if len(piece.ids) > self.demonstration.room:
                self._long_rows += 1
                if self._long_rows.bit_count() == 1:  # The first, the second, the fourth and so on.
                    message = "%d of %d inputs so far had over %d tokens, and got a shorter demonstration."
                    logger.warning(message, self._long_rows, self._rows, self.demonstration.room)

    def _from_tokenized(self, feature: Mapping[str, Any], label_key: str | None, row: int) -> Piece:
        ids = _as_list(feature["input_ids"])
        labels = _as_list(feature[label_key]) if label_key else []
        kept = _as_list(feature.get("attention_mask", [1] * len(ids)))
        if len(labels) > len(ids) or len(kept) != len(ids):
            raise DataError(
                f"Row {row} of the batch has {len(ids)} input_ids, {len(labels)} labels and a mask of "
                f"{len(kept)}. Align them to the tokens."
            )
        labels += [IGNORE] * (len(ids) - len(labels))
        positions = [index for index, keep in enumerate(kept) if keep]
        ids, labels = [ids[i] for i in positions], [labels[i] for i in positions]
        start, end = self._own_tokens(ids)
        return Piece(ids[start:end], labels[start:end])

    def _own_tokens(self, ids: list[int]) -> tuple[int, int]:
        """Where the input itself lies, inside the special tokens and any demonstration it has already."""
        prefix, suffix = list(self.demonstration.prefix_ids), list(self.demonstration.suffix_ids)
        has_room = len(ids) >= len(prefix) + len(suffix)
        if has_room and ids[: len(prefix)] + ids[-len(suffix) :] == prefix + suffix:
            return len(prefix), len(ids) - len(suffix)
        return int(ids[:1] == prefix[:1]), len(ids) - int(ids[-1:] == suffix[-1:])

    def _from_raw(self, features: Sequence[Mapping[str, Any]], tags_key: str | None) -> list[Piece]:
        if not features[0]:
            raise DataError(
                "The features are empty: the Trainer removed their columns. "
                "Set remove_unused_columns=False to pass raw tokens and ner_tags."
            )
        rows = [Row(f"Row {index} of the batch", feature) for index, feature in enumerate(features)]
        if tags_key is None:
            unlabelled = self.encoder.tokenize([row_words(row) for row in rows])
            return [Piece(one.ids, [IGNORE] * len(one.ids)) for one in unlabelled]
        are_ids = all(isinstance(tag, Integral) for row in rows for tag in _as_list(row.fields[tags_key]))
        if are_ids and tags_key != SPANS_COLUMN and self.demonstration.tokenization == "words":
            tokenized = self.encoder.tokenize([row_words(row) for row in rows])
            labels = [self._own_ids(row, tags_key) for row in rows]
        else:
            tokenized, labels = self._labelled(rows)
        return [Piece(one.ids, token_labels(one, own)) for one, own in zip(tokenized, labels, strict=True)]

    def _own_ids(self, row: Row, tags_key: str) -> list[int]:
        """Integers are the script's own label ids, and pass through."""
        ids = _as_list(row.fields[tags_key])
        if len(ids) != len(row_words(row)):
            raise DataError(
                f"{row.place}: {len(row_words(row))} tokens but {len(ids)} tags. "
                "Give exactly one tag per token."
            )
        return self._without_unknown(row, ids)

    def _labelled(self, rows: list[Row]) -> tuple[list[Tokenized], list[list[int]]]:
        """The inputs, and a label for each of their units."""
        sentences = parse_rows(rows, label_names=self._labels.names)
        if unknown := sorted(set(span_types(sentences)) - set(self._labels.types)):
            self._warn(f"The types {unknown} are not among the demonstration's labels; they are labelled O.")
        tokenized = self.encoder.tokenize(sentences)
        pairs = zip(tokenized, sentences, strict=True)
        return tokenized, [self._labels.encode(one.aligned(sentence)) for one, sentence in pairs]

    def _without_unknown(self, row: Row, ids: list[int]) -> list[int]:
        """A stock loss takes one label per word, so the words whose label is open get none."""
        if row.fields.get(IGNORED_COLUMN) is None and row.fields.get(LABELLED_COLUMN) is None:
            return ids
        fields = {**row.fields, "ner_tags": ["O" if id_ == self._labels.outside else "X" for id_ in ids]}
        fields.pop(SPANS_COLUMN, None)
        (sentence,) = parse_rows([Row(row.place, fields)])
        unknown = {at for start, end in sentence.ignored for at in range(start, end)}
        if self._labels.open_labels(sentence):
            unknown.update(at for at, id_ in enumerate(ids) if id_ == self._labels.outside)
        return [IGNORE if at in unknown else id_ for at, id_ in enumerate(ids)]

    def _warn(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            logger.warning(message)


def _as_list(values: Any) -> list[Any]:
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _other_columns(features: Sequence[Mapping[str, Any]], input_ids: np.ndarray) -> dict[str, np.ndarray]:
    """Token types, which are all 0 as in the paper, and numbers such as a row's id or weight."""
    columns = {"token_type_ids": np.zeros_like(input_ids)} if "token_type_ids" in features[0] else {}
    for key, value in features[0].items():
        if isinstance(value, Number) or getattr(value, "ndim", None) == 0:
            columns[key] = np.array([feature[key] for feature in features])
    return columns
