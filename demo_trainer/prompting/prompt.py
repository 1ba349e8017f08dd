"""The frozen record of a classifier: all that decides how an input is encoded and scored."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from transformers import PreTrainedTokenizerFast

from ..demonstrations.modes import MODES
from ..demonstrations.record import (
    check_vocabulary,
    damaged,
    find_record,
    is_count,
    is_text,
    list_of,
    read_record,
    write_record,
)
from .templates import FILTERS, Part

TASK = "classification"
METHODS = ("finetune", "pet", "lmbff", "pet_supcon", "lmbff_supcon")


@dataclass(frozen=True)
class DemonstrationSet:
    """One demonstration per class, each closed by the separator."""

    text: str
    input_ids: tuple[int, ...] = field(repr=False)


@dataclass(frozen=True)
class Prompt:
    """A classifier's template, label words and demonstration sets. docs/checkpoints.md has each field."""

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

    @property
    def has_mask(self) -> bool:
        return self.method != "finetune"

    @property
    def room(self) -> int:
        """How many tokens the filled template may take beside any of the demonstration sets."""
        return self.max_length - 2 - max((len(one.input_ids) for one in self.demonstrations), default=0)

    def check_tokenizer(self, tokenizer: PreTrainedTokenizerFast) -> None:
        rows = [
            *self.label_word_ids,
            *(one.ids for one in self.parts),
            *(one.input_ids for one in self.demonstrations),
        ]
        ids = [self.start_token_id, self.separator_token_id, *(id_ for row in rows for id_ in row)]
        check_vocabulary(tokenizer, self.vocabulary_sha256, ids)

    def save_pretrained(self, save_directory: str | os.PathLike[str]) -> Path:
        """Write `demonstration.json` into a folder, and return its path."""
        return write_record(asdict(self), save_directory, TASK)

    @classmethod
    def from_pretrained(cls, name_or_path: str | os.PathLike[str], **hub_kwargs: Any) -> Self:
        path = find_record(name_or_path, **hub_kwargs)
        fields = read_record(path, TASK, _FIELDS)
        fields.update(
            labels=tuple(fields["labels"]),
            label_words=tuple(fields["label_words"]),
            label_word_ids=tuple(map(tuple, fields["label_word_ids"])),
            parts=tuple(
                Part(one["kind"], tuple(one["ids"]), one["prefix"], tuple(one["filters"]))
                for one in fields["parts"]
            ),
            demonstrations=tuple(
                DemonstrationSet(one["text"], tuple(one["input_ids"])) for one in fields["demonstrations"]
            ),
        )
        prompt = cls(**fields)
        if prompt.has_mask and not (
            len(prompt.labels) == len(prompt.label_words) == len(prompt.label_word_ids)
            and [part.kind for part in prompt.parts].count("mask") == 1
            and prompt.texts == 1 + any(part.kind == "text_b" for part in prompt.parts)
            and prompt.room > sum(len(part.ids) for part in prompt.parts)
        ):
            raise damaged(path, "its fields contradict each other")
        return prompt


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
    "labels": list_of(is_text),
    "label_words": list_of(is_text),
    "label_word_ids": list_of(lambda ids: bool(ids) and list_of(is_count)(ids)),
    "template": is_text,
    "parts": list_of(_part),
    "demonstrations": list_of(lambda one: is_text(one["text"]) and list_of(is_count)(one["input_ids"])),
    "mode": MODES.__contains__,
    "seed": lambda value: type(value) is int,
    "max_length": is_count,
    "start_token_id": is_count,
    "separator_token_id": is_count,
    "vocabulary_sha256": is_text,
}
