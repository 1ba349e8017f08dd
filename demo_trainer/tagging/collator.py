"""A drop-in for `DataCollatorForTokenClassification` that joins a demonstration to every input."""

import inspect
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
from ..data.sentences import (
    IGNORED_COLUMN,
    LABELLED_COLUMN,
    TAG_COLUMNS,
    find_column,
    parse_rows,
    row_words,
    span_types,
)
from ..demonstrations.demonstration import Demonstration
from ..demonstrations.tokenizer import DemoTokenizer, load_tokenizer
from ..errors import DataError, DemoTrainerError, check_choice
from .encoding import IGNORE, Encoder, Piece
from .labels import LabelSet

logger = logging.getLogger(__name__)


class _SplitBatch(dict[str, Any]):
    """It has more rows than features. A stock Trainer can train on it, but would drop rows when it scores."""

    def items(self) -> Any:
        # This is asked in the main process. A collator's own call may be in a worker, which cannot tell.
        frame = inspect.currentframe()
        while frame := frame and frame.f_back:
            if frame.f_code.co_qualname == "Trainer.evaluation_loop":
                raise DataError(
                    "An input does not fit beside the demonstration, so it became several rows, and the "
                    "Trainer would take those for other examples. Split long inputs yourself, or use "
                    "DemoTrainer or Tagger, which join the rows again."
                )
        return super().items()


class DemoDataCollator:
    """Pads a batch for token classification and joins the demonstration to each row.

    It takes tokenized features (`input_ids`, `labels`) or raw ones (`tokens`, `ner_tags`). An input
    that does not fit beside the demonstration becomes several overlapping rows; nothing is cut.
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
            groups = [self._cut_tokenized(feature, label_key, row) for row, feature in enumerate(features)]
        else:
            label_key = find_column(features[0], TAG_COLUMNS)
            groups = self._cut_raw(features, label_key)
        if any(len(group) > 1 for group in groups):
            self._warn(
                f"Inputs longer than {self.demonstration.room} tokens are split into overlapping rows, "
                "so a batch can have more rows than features."
            )
        width = (self.max_length or self.demonstration.max_length) if self.padding == "max_length" else 0
        pieces = [piece for group in groups for piece in group]
        batch = self.encoder.frame(pieces, width, self.pad_to_multiple_of or 1)
        if label_key is None:
            del batch["labels"]
        else:
            batch["labels"][batch["labels"] == IGNORE] = self.label_pad_token_id
        if tokenized:
            batch.update(_other_columns(features, groups, batch["input_ids"]))
        if (return_tensors or self.return_tensors) == "np":
            return batch
        tensors = {key: torch.from_numpy(value) for key, value in batch.items()}
        return _SplitBatch(tensors) if len(pieces) > len(features) else tensors

    def _cut_tokenized(self, feature: Mapping[str, Any], label_key: str | None, row: int) -> list[Piece]:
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
        return self.encoder.cut(ids[start:end], labels[start:end])

    def _own_tokens(self, ids: list[int]) -> tuple[int, int]:
        """Where the input itself lies, inside the special tokens and any demonstration it has already."""
        prefix, suffix = list(self.demonstration.prefix_ids), list(self.demonstration.suffix_ids)
        has_room = len(ids) >= len(prefix) + len(suffix)
        if has_room and ids[: len(prefix)] + ids[-len(suffix) :] == prefix + suffix:
            return len(prefix), len(ids) - len(suffix)
        return int(ids[:1] == prefix[:1]), len(ids) - int(ids[-1:] == suffix[-1:])

    def _cut_raw(self, features: Sequence[Mapping[str, Any]], tags_key: str | None) -> list[list[Piece]]:
        if not features[0]:
            raise DataError(
                "The features are empty: the Trainer removed their columns. "
                "Set remove_unused_columns=False to pass raw tokens and ner_tags."
            )
        rows = [Row(f"Row {index} of the batch", feature) for index, feature in enumerate(features)]
        words = [row_words(row) for row in rows]
        labels = self._word_labels(rows, tags_key) if tags_key else [[IGNORE] * len(one) for one in words]
        return [self.encoder.pieces(*pair) for pair in zip(self.encoder.tokenize(words), labels, strict=True)]

    def _word_labels(self, rows: list[Row], tags_key: str) -> list[list[int]]:
        tags = [_as_list(row.fields[tags_key]) for row in rows]
        if all(isinstance(tag, Integral) for one in tags for tag in one):
            # Integers are the script's own label ids, and pass through.
            for row, one in zip(rows, tags, strict=True):
                if len(one) != len(row_words(row)):
                    raise DataError(
                        f"{row.place}: {len(row_words(row))} tokens but {len(one)} tags. "
                        "Give exactly one tag per token."
                    )
            return [self._without_unknown(row, one) for row, one in zip(rows, tags, strict=True)]
        sentences = parse_rows(rows, tags_column=tags_key)
        if unknown := sorted(set(span_types(sentences)) - set(self._labels.types)):
            self._warn(f"The types {unknown} are not among the demonstration's labels; they are labelled O.")
        return [self._labels.encode(sentence) for sentence in sentences]

    def _without_unknown(self, row: Row, ids: list[int]) -> list[int]:
        """A stock loss takes one label per word, so the words whose label is open get none."""
        if row.fields.get(IGNORED_COLUMN) is None and row.fields.get(LABELLED_COLUMN) is None:
            return ids
        fields = {**row.fields, "ner_tags": ["O" if id_ == self._labels.outside else "X" for id_ in ids]}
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


def _other_columns(
    features: Sequence[Mapping[str, Any]], groups: list[list[Piece]], input_ids: np.ndarray
) -> dict[str, np.ndarray]:
    """Token types, which are all 0 as in the paper, and numbers such as a row's id or weight."""
    columns = {"token_type_ids": np.zeros_like(input_ids)} if "token_type_ids" in features[0] else {}
    for key, value in features[0].items():
        if isinstance(value, Number) or getattr(value, "ndim", None) == 0:
            columns[key] = np.repeat([feature[key] for feature in features], [len(group) for group in groups])
    return columns
