"""The frozen demonstration, with everything else that decides how an input is encoded."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from transformers import PreTrainedTokenizerFast

from ..data.rows import class_names, read_sentences
from ..data.rules import Rules
from ..data.schemes import TAG_SCHEMES, TagReader, scheme_labels
from ..data.sentences import span_types
from ..data.words import WORD_PATTERNS, infer_word_splitting
from ..errors import DemoTrainerError, check_choice
from .decoding import Decoding
from .modes import resolve_mode
from .record import (
    ATTENTIONS,
    PLACEMENTS,
    PRECISIONS,
    TOKENIZATIONS,
    check_vocabulary,
    damaged,
    find_record,
    read_record,
    write_record,
)
from .segments import Room, build_segments, text_ids, word_ids
from .selection import select_examples
from .templates import resolve_template
from .tokenization import boundary_ids, input_tokenizer, vocabulary_fingerprint

DEFAULT_MAX_LENGTH = 512
DEFAULT_SHARE = 0.25
_WINDOW_OVERLAP = 64


@dataclass(frozen=True)
class Demonstration:
    """Labelled examples that are joined to every input, frozen as token ids.

    Build one with `from_dataset`, or restore one with `from_pretrained`. `text` is for reading; the
    model gets `input_ids`. docs/reference/checkpoints.md explains each field.

    Example:
        >>> demonstration = Demonstration.from_dataset(support, tokenizer, template="no_context")
        >>> demonstration.text
        '[SEP] Warsaw is LOC . [SEP] Toyota is ORG . [SEP] Marie Curie is PER .'
    """

    text: str
    input_ids: tuple[int, ...] = field(repr=False)
    mode: str
    seed: int
    template: str
    length_ratio: float
    placement: str
    attention: str
    position_offset: int
    tag_scheme: str
    labels: tuple[str, ...]
    word_splitting: str
    word_pattern: str = field(repr=False)
    max_length: int
    window_overlap: int
    start_token_id: int
    separator_token_id: int
    vocabulary_sha256: str = field(repr=False)
    decoding: Decoding = field(default_factory=Decoding)
    rules: Rules = field(default_factory=Rules)
    tokenization: str = "words"
    precision: str = "float32"

    def __post_init__(self) -> None:
        check_choice("The placement", self.placement, PLACEMENTS)
        check_choice("The attention", self.attention, ATTENTIONS)
        check_choice("The tokenization", self.tokenization, TOKENIZATIONS)
        check_choice("The precision", self.precision, PRECISIONS)
        if self.attention == "shared" and (self.placement != "before" or not self.input_ids):
            raise DemoTrainerError("Shared attention needs a demonstration that is placed before the input.")
        if self.room <= self.window_overlap:
            raise DemoTrainerError(f"max_length={self.max_length} leaves no room for the input. Raise it.")

    @classmethod
    def from_dataset(
        cls,
        dataset: Any,
        tokenizer: PreTrainedTokenizerFast,
        mode: str = "standard",
        *,
        template: str = "context",
        selection: str = "frequent",
        examples: Any = None,
        length_ratio: float = 1.0,
        seed: int = 42,
        placement: str = "after",
        tag_scheme: str | None = None,
        label_names: Sequence[str] | None = None,
        word_splitting: str = "auto",
        max_length: int | None = None,
        share: float = DEFAULT_SHARE,
        tokenization: str = "words",
    ) -> Self:
        """Build a demonstration with one segment per type of a support set.

        Args:
            dataset: Rows with `tokens` and `ner_tags`.
            tokenizer: The model's tokenizer.
            mode: `none`, `standard`, `wrong_labels`, `no_labels`, `random_vocab` or `random_support`,
                or the paper's abbreviation.
            template: `context`, `no_context`, `lexical`, or a string with the fields `{context}`,
                `{entity}`, `{type}` and `{lexical}`.
            selection: `frequent` (each type's most frequent mention) or `random`.
            examples: Your own choice: `{"PER": "Ada Lovelace"}`, or a list of tagged rows.
            length_ratio: The length of a random demonstration relative to the contexts it replaces.
            seed: For random selection and the random modes.
            placement: `after` the input, as in the paper, or `before` it.
            tag_scheme: `bio` or `io`, for `labels`. By default `labels` are the dataset's own.
            label_names: The names of bare integer tags.
            word_splitting: `punctuation`, `whitespace` or `character`; `auto` follows the dataset.
            max_length: The most tokens of input and demonstration together.
            share: The part of `max_length` that the demonstration may take. The paper's runs allow 0.75.
            tokenization: `words` suits a script that tokenizes lists of words, and labels each word's first
                token. `text`, which `DemoTrainer` uses, reads raw text and needs a label for every token.
        """
        mode, template = resolve_mode(mode), resolve_template(template)
        support = read_sentences(dataset, label_names)
        chosen = select_examples(support, selection, seed, examples)
        check_choice("word_splitting", word_splitting, ("auto", *WORD_PATTERNS))
        if tokenization == "text":
            word_splitting = "punctuation"  # It only says where entities had better not be cut.
        elif word_splitting == "auto":
            word_splitting = infer_word_splitting([word for one in support for word in one.words])
        labels = class_names(dataset) or label_names or scheme_labels(span_types(support))
        if tag_scheme is not None:
            check_choice("tag_scheme", tag_scheme, TAG_SCHEMES)
            labels = scheme_labels(span_types(support), tag_scheme)
        max_length = max_length or min(tokenizer.model_max_length, DEFAULT_MAX_LENGTH)
        _, separator = boundary_ids(tokenizer)
        fields: dict[str, Any] = {"mode": mode, "template": template, "length_ratio": length_ratio}
        reader = input_tokenizer(
            tokenizer, WORD_PATTERNS[word_splitting] if tokenization == "words" else None
        )
        to_ids = partial(word_ids if tokenization == "words" else text_ids, reader)
        room = Room(max_length - 2, share)
        segments = build_segments(chosen, support, reader, to_ids, room, seed=seed, **fields)
        text = " ".join(f"{tokenizer.sep_token} {segment.text}" for segment in segments)
        ids = tuple(id_ for segment in segments for id_ in (separator, *segment.ids))
        fields.update(text=text, input_ids=ids, seed=seed, placement=placement, tokenization=tokenization)
        return cls._freeze(tokenizer, labels, word_splitting, max_length, **fields)

    @classmethod
    def empty(cls, tokenizer: PreTrainedTokenizerFast, labels: Sequence[str], max_length: int) -> Self:
        """The encoding of an ordinary token-classification model, which has no demonstration."""
        blank = {"text": "", "input_ids": (), "mode": "none", "seed": 0, "template": "", "length_ratio": 1.0}
        return cls._freeze(tokenizer, labels, "punctuation", max_length, placement="after", **blank)

    @classmethod
    def _freeze(
        cls, tokenizer: PreTrainedTokenizerFast, labels: Sequence[str], rule: str, length: int, **fields: Any
    ) -> Self:
        start, separator = boundary_ids(tokenizer)
        room = length - 2 - len(fields["input_ids"])
        return cls(
            attention="full",
            position_offset=0,
            tag_scheme=TagReader(labels).scheme,
            labels=tuple(labels),
            word_splitting=rule,
            word_pattern=WORD_PATTERNS[rule],
            max_length=length,
            window_overlap=max(0, min(_WINDOW_OVERLAP, room // 2)),
            start_token_id=start,
            separator_token_id=separator,
            vocabulary_sha256=vocabulary_fingerprint(tokenizer),
            **fields,
        )

    @property
    def splitting_pattern(self) -> str | None:
        """How a text is split before it is tokenized; None if the tokenizer gets it as it is."""
        return self.word_pattern if self.tokenization == "words" else None

    def shortened(self, size: int) -> Self:
        """With as many of its first segments as take `size` tokens at most."""
        ids = self.input_ids
        ends = [
            at for at, id_ in enumerate((*ids, self.separator_token_id)) if id_ == self.separator_token_id
        ]
        return replace(self, input_ids=ids[: max(at for at in ends if at <= size)], attention="full")

    @property
    def prefix_ids(self) -> tuple[int, ...]:
        """The ids in front of an input's own tokens."""
        if self.placement == "before" and self.input_ids:
            return (self.start_token_id, *self.input_ids[1:], self.separator_token_id)
        return (self.start_token_id,)

    @property
    def shared_ids(self) -> tuple[int, ...]:
        """The tokens that are computed once for all inputs."""
        return self.prefix_ids if self.attention == "shared" else ()

    @property
    def suffix_ids(self) -> tuple[int, ...]:
        """The ids behind an input's own tokens."""
        return (*(self.input_ids if self.placement == "after" else ()), self.separator_token_id)

    @property
    def room(self) -> int:
        """How many of an input's tokens fit beside the demonstration."""
        return self.max_length - 2 - len(self.input_ids)

    def check_tokenizer(self, tokenizer: PreTrainedTokenizerFast) -> None:
        """Refuse a tokenizer in which the frozen ids would mean other tokens."""
        check_vocabulary(tokenizer, self.vocabulary_sha256, self.prefix_ids + self.suffix_ids)

    def save_pretrained(self, save_directory: str | os.PathLike[str]) -> Path:
        """Write `demonstration.json` into a folder, and return its path."""
        fields = asdict(self)
        one = {"text": fields.pop("text"), "input_ids": fields.pop("input_ids")}
        fields["word_splitting"] = {"name": self.word_splitting, "pattern": fields.pop("word_pattern")}
        if fields.pop("rules"):
            fields["rules"] = self.rules.to_dict()
        # It is written in the oldest version that can hold it, so that older releases read it.
        if (self.tokenization, self.precision) == ("words", "float32"):
            del fields["tokenization"], fields["precision"]
            del fields["decoding"]["cut_costs"], fields["decoding"]["begin_weight"]
            if self.decoding == Decoding() and not self.rules:
                del fields["decoding"]
        return write_record({"demonstrations": [one], **fields}, save_directory)

    @classmethod
    def from_pretrained(cls, name_or_path: str | os.PathLike[str], **hub_kwargs: Any) -> Self:
        """Restore a demonstration from a folder or Hub id.

        `hub_kwargs` are `revision`, `token`, `subfolder`, `cache_dir` and `local_files_only`.
        """
        path = find_record(name_or_path, **hub_kwargs)
        fields = read_record(path)
        (one,), splitting = fields.pop("demonstrations"), fields.pop("word_splitting")
        fields.update(labels=tuple(fields["labels"]), word_splitting=splitting["name"])
        try:
            fields["rules"] = Rules(fields.get("rules"))  # Not read_rules: a record must not name a file.
        except DemoTrainerError as error:
            raise damaged(path, f"its field 'rules' is invalid ({error})") from error
        try:
            if stored := fields.pop("decoding", None):
                fields["decoding"] = Decoding.from_dict(stored)
            return cls(one["text"], tuple(one["input_ids"]), word_pattern=splitting["pattern"], **fields)
        except DemoTrainerError as error:
            raise damaged(path, f"its fields contradict each other ({error})") from error
