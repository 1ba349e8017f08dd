"""The frozen record of a classifier: all that decides how an input is encoded and scored."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax
from transformers import PreTrainedTokenizerFast

from ..demonstrations import record
from ..demonstrations.record import is_count, is_text, list_of
from .templates import FILTERS, Part

TASK = "classification"
PAPERS_METHODS = ("finetune", "pet", "lmbff", "pet_supcon", "lmbff_supcon")
METHODS = (*PAPERS_METHODS, "contrastive")
_STEEPNESS = 3  # It is part of the format, and so never changes.


@dataclass(frozen=True)
class LabelDecoding:
    """How logits become scores: a sigmoid each, or a softmax that fades if no logit passes `none_logit`."""

    multi_label: bool = False
    none_logit: float | None = None

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        if self.multi_label:
            return expit(logits)
        scores = softmax(logits, axis=-1)
        if not self.none_logit:
            return scores
        return scores * expit(_STEEPNESS * (logits.max(axis=-1, keepdims=True) / self.none_logit - 1))


@dataclass(frozen=True)
class DemonstrationSet:
    """One demonstration per class, each closed by the separator."""

    text: str
    input_ids: tuple[int, ...] = field(repr=False)


@dataclass(frozen=True)
class Prompt:
    """A classifier's template, label words and demonstration sets. See docs/reference/checkpoints.md."""

    method: str
    texts: int
    labels: tuple[str, ...]
    label_words: tuple[str, ...]
    label_word_ids: tuple[tuple[int, ...], ...] = field(repr=False)
    template: str
    parts: tuple[Part, ...] = field(repr=False)
    demonstrations: tuple[DemonstrationSet, ...] = field(repr=False)
    mode: str
    seed: int
    max_length: int
    start_token_id: int
    separator_token_id: int
    vocabulary_sha256: str = field(repr=False)
    decoding: LabelDecoding = field(default=LabelDecoding(), compare=False)
    attention: str = "full"
    long_texts: str = "cut"  # Or `windows`: the logits are the mean over equal parts of the text.
    precision: str = "float32"

    @property
    def has_mask(self) -> bool:
        return self.method not in ("finetune", "contrastive")

    @property
    def multi_label(self) -> bool:
        return self.decoding.multi_label

    @property
    def room(self) -> int:
        """How many tokens the filled template may take beside any of the demonstration sets."""
        return self.max_length - 2 - max((len(one.input_ids) for one in self.demonstrations), default=0)

    def check_tokenizer(self, tokenizer: PreTrainedTokenizerFast) -> None:
        rows = [(self.start_token_id, self.separator_token_id), *self.label_word_ids]
        rows += [one.ids for one in self.parts] + [one.input_ids for one in self.demonstrations]
        record.check_vocabulary(tokenizer, self.vocabulary_sha256, (id_ for row in rows for id_ in row))

    def save_pretrained(self, save_directory: str | os.PathLike[str]) -> Path:
        """Write `demonstration.json` into a folder, and return its path."""
        fields = asdict(self)
        if (self.long_texts, self.precision) == ("cut", "float32"):
            del fields["long_texts"], fields["precision"]
        if self.method in PAPERS_METHODS and self.attention == "full":
            del fields["decoding"], fields["attention"]
        return record.write_record(fields, save_directory, TASK)

    @classmethod
    def from_pretrained(cls, name_or_path: str | os.PathLike[str], **hub_kwargs: Any) -> Self:
        path = record.find_record(name_or_path, **hub_kwargs)
        fields = record.read_record(path, TASK, _FIELDS, _ADDED_FIELDS)
        if stored := fields.get("decoding"):
            fields["decoding"] = LabelDecoding(stored["multi_label"], stored["none_logit"])
        fields["labels"] = tuple(fields["labels"])
        fields["label_words"] = tuple(fields["label_words"])
        fields["label_word_ids"] = tuple(map(tuple, fields["label_word_ids"]))
        fields["parts"] = tuple(
            Part(one["kind"], tuple(one["ids"]), one["prefix"], tuple(one["filters"]))
            for one in fields["parts"]
        )
        fields["demonstrations"] = tuple(
            DemonstrationSet(one["text"], tuple(one["input_ids"])) for one in fields["demonstrations"]
        )
        prompt = cls(**fields)
        if not prompt._is_consistent():
            raise record.damaged(path, "its fields contradict each other")
        return prompt

    def _is_consistent(self) -> bool:
        if self.long_texts == "windows":
            return self.method == "contrastive" and self.texts == 1 and self.room > 0
        if not self.has_mask:
            return True
        kinds = [part.kind for part in self.parts]
        return (
            len(self.labels) == len(self.label_words) == len(self.label_word_ids)
            and kinds.count("mask") == 1
            and self.texts == (2 if "text_b" in kinds else 1)
            and self.room > sum(len(part.ids) for part in self.parts)
        )


def _decoding(value: Any) -> bool:
    return type(value["multi_label"]) is bool and isinstance(value["none_logit"], int | float | None)


def _part(value: Any) -> bool:
    return (
        value["kind"] in ("literal", "mask", "text", "text_a", "text_b")
        and list_of(is_count)(value["ids"])
        and is_text(value["prefix"])
        and list_of(FILTERS.__contains__)(value["filters"])
    )


_FIELDS: dict[str, Callable[[Any], bool]] = {
    "method": METHODS.__contains__,
    "texts": lambda value: is_count(value) and value in (1, 2),
    "label_words": list_of(is_text),
    "label_word_ids": list_of(lambda ids: bool(ids) and list_of(is_count)(ids)),
    "parts": list_of(_part),
    "demonstrations": list_of(lambda one: is_text(one["text"]) and list_of(is_count)(one["input_ids"])),
    **record.COMMON_FIELDS,
}
_ADDED_FIELDS: dict[int, record.Checks] = {
    2: {"decoding": _decoding, "attention": record.ATTENTIONS.__contains__},
    3: {"long_texts": ("cut", "windows").__contains__, "precision": record.PRECISIONS.__contains__},
}
