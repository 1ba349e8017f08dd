"""`PromptDataCollator`: templates, fresh demonstrations and second views, for any training loop."""

import json
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import torch
from transformers import (
    PreTrainedTokenizerFast,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
)

from ..data.labels import Label
from ..data.texts import LabelledText, has_label_lists, holds_texts, label_order, read_texts
from ..demonstrations.modes import resolve_mode
from ..demonstrations.record import ATTENTIONS
from ..demonstrations.tokenization import boundary_ids, vocabulary_fingerprint
from ..errors import DataError, DemoTrainerError, check_choice, setting
from ..training.rows import Examples
from .augmentation import AUGMENTATIONS, Augmenter
from .encoding import IGNORE, Encoded, encode_queries, pad, report_cuts, with_demonstrations
from .label_words import LabelWords, choose_label_words, label_word_ids
from .pool import DemonstrationPool
from .presets import generic_preset
from .prompt import METHODS, PAPERS_METHODS, DemonstrationSet, Prompt
from .similarity import embed
from .templates import Part, check_template, compile_template
from .tokenizer import PromptTokenizer

SECOND_VIEWS = ("both", "templates", "demonstrations", *AUGMENTATIONS)
DEMO_SETS = 2

Row: TypeAlias = LabelledText | Mapping[str, object]


def default_length(classes: int, limit: int) -> int:
    return min(limit, 512, max(256, 48 * (classes + 1)))


def method_mode(method: str, mode: str | None) -> str:
    """The demonstration mode that a method runs with."""
    check_choice("method", method, METHODS)
    if method.startswith("lmbff"):
        return resolve_mode(mode or "standard")
    if mode is not None and resolve_mode(mode) != "none":
        advice = f"Drop the mode {mode}, or use lmbff."
        raise DemoTrainerError(f"The method {method} has no demonstrations. {advice}")
    return "none"


class PromptDataCollator:
    """Puts each text into a template with a mask, and appends one demonstration per class.

    Its batches suit `AutoModelForMaskedLM` under a stock `Trainer`. A draw depends only on the seed, the
    epoch, the row's text and the view.

    Args:
        tokenizer: The model's tokenizer.
        support: The labelled texts that demonstrations are drawn from.
        template: Such as `"{text} It was {mask}."`; by default a generic one.
        label_words: A word for each label; by default the labels' names.
        method: `lmbff`, or `pet` for no demonstrations. With `_supcon` added, each row has two views.
        mode: The demonstration mode; by default `standard`.
        second_view: What differs in it: `both`, `templates`, `demonstrations`, or a text augmentation.
        further_templates: For second views; by default generic ones.
        augmentation_rate: The share of words that an augmentation changes.
        similarity_model: A sentence encoder. With one, draws come from the most similar half of a class.
        demo_sets: How many demonstration sets are frozen for prediction.
        max_length: The most tokens of an input with its demonstrations.
        seed: For all draws.
        attention: `full`, or `shared`: the demonstrations come first, and attend only to each other.

    Example:
        >>> words = {"negative": "N", "positive": "Y"}
        >>> collator = PromptDataCollator(tokenizer, reviews, "{text} It was {mask}.", words)
        >>> batch = collator([reviews[0], reviews[1]])
        >>> (batch["input_ids"] == tokenizer.mask_token_id).sum(dim=1)
        tensor([1, 1])
    """

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerFast,
        support: Examples,
        template: str | None = None,
        label_words: LabelWords | None = None,
        *,
        method: str = "lmbff",
        mode: str | None = None,
        second_view: str = "both",
        further_templates: Sequence[str] | None = None,
        augmentation_rate: float = 0.1,
        similarity_model: str | None = None,
        demo_sets: int = DEMO_SETS,
        max_length: int | None = None,
        seed: int = 42,
        attention: str = "full",
    ) -> None:
        check_choice("With PromptDataCollator, method", method, PAPERS_METHODS)
        mode = method_mode(method, mode)
        check_choice("The attention", attention, ATTENTIONS)
        check_choice("second_view", second_view, SECOND_VIEWS)
        if demo_sets < 1 or not 0 <= augmentation_rate <= 1:
            raise DemoTrainerError(
                f"Set {setting('demo_sets')} to at least 1, "
                f"and {setting('augmentation_rate')} to between 0 and 1."
            )
        self.examples = read_texts(support)
        if has_label_lists(self.examples):
            raise DataError(f"The method {method} gives each text one label. Use the method contrastive.")
        self._label_names = label_order(support)
        boundary_ids(tokenizer)
        self.tokenizer = PromptTokenizer.copy_of(tokenizer)
        self.prompt = self._describe(method, mode, template, label_words, max_length, seed)
        self.second_view = second_view if method.endswith("_supcon") else None
        is_augmented = self.second_view in AUGMENTATIONS
        self._augment = Augmenter(second_view, augmentation_rate) if is_augmented else None
        self._epoch = torch.zeros((), dtype=torch.long).share_memory_()  # Loader workers see it change.

        embeddings = embed(similarity_model, self.examples) if similarity_model and mode != "none" else None
        self._pool = DemonstrationPool(self.examples, self.prompt, self.tokenizer, embeddings)
        if self.prompt.has_mask:
            self._pool.check_room(self.prompt.template, self.prompt.parts)
        self._pool.report()
        self._further = self._view_templates(further_templates)
        sets = self._freeze(demo_sets)
        self.prompt = replace(self.prompt, demonstrations=sets, attention=attention if sets else "full")
        self.tokenizer.carrying(self.prompt)
        queries = encode_queries(self.prompt, [one.texts for one in self.examples], self.tokenizer)
        report_cuts(queries, self.prompt.max_length)

    def _describe(
        self,
        method: str,
        mode: str,
        template: str | None,
        given: LabelWords | None,
        max_length: int | None,
        seed: int,
    ) -> Prompt:
        used = {str(one.label) for one in self.examples}
        labels = list(dict.fromkeys([*(self._label_names or ()), *sorted(used)]))
        words: dict[str, str] = {}
        texts = len(self.examples[0].texts) if self.examples else 1
        if method != "finetune":
            if self.tokenizer.mask_token_id is None:
                raise DemoTrainerError(
                    "The tokenizer has no mask token. Use a masked language model, or finetune."
                )
            template = template or generic_preset(texts).template
            check_template(template, texts)
            words = choose_label_words(given, labels, used)
            labels = list(words)
        if len(labels) < 2 or not used:
            advice = "Add examples of at least two classes."
            raise DataError(f"The support set has the labels {sorted(used)}. {advice}")
        start, separator = boundary_ids(self.tokenizer)
        return Prompt(
            method=method,
            texts=texts,
            labels=tuple(labels),
            label_words=tuple(words.values()),
            label_word_ids=label_word_ids(words, self.tokenizer),
            template=template if words and template else "",
            parts=compile_template(template, self.tokenizer) if words and template else (),
            demonstrations=(),
            mode=mode,
            seed=seed,
            max_length=max_length or default_length(len(labels), self.tokenizer.model_max_length),
            start_token_id=start,
            separator_token_id=separator,
            vocabulary_sha256=vocabulary_fingerprint(self.tokenizer),
        )

    def _view_templates(self, given: Sequence[str] | None) -> list[tuple[Part, ...]]:
        if self.second_view == "demonstrations" and self.prompt.mode == "none":
            raise DemoTrainerError(
                f"Without demonstrations, both views would be equal. Choose another {setting('second_view')}."
            )
        if self.second_view not in ("both", "templates"):
            return []
        given = [given] if isinstance(given, str) else given
        compiled = []
        for template in given or generic_preset(self.prompt.texts).further_templates:
            check_template(template, self.prompt.texts)
            compiled.append(compile_template(template, self.tokenizer))
            self._pool.check_room(template, compiled[-1])
        return compiled

    def _freeze(self, count: int) -> tuple[DemonstrationSet, ...]:
        draws = (self._pool.draw(None, self.prompt.parts, self._rng("frozen", at)) for at in range(count))
        distinct = dict.fromkeys(tuple(ids) for ids in draws if ids)
        return tuple(DemonstrationSet(self.tokenizer.decode(list(ids)), ids) for ids in distinct)

    def _rng(self, *key: object) -> random.Random:
        return random.Random(json.dumps([self.prompt.seed, *key]))

    def set_epoch(self, epoch: int) -> None:
        """Call this before each pass over the data, so that it gets other draws.

        Args:
            epoch: The number of the pass.
        """
        self._epoch.fill_(epoch)

    @property
    def callback(self) -> TrainerCallback:
        """Calls `set_epoch` under a `Trainer`."""
        return EpochCallback(self.set_epoch)

    def _view(self, texts: tuple[str, ...], view: int) -> Encoded:
        key, parts, query = (int(self._epoch), texts), self.prompt.parts, texts
        if view and self._further:
            parts = self._rng(*key, "template").choice(self._further)
        if view and self._augment:
            rng = self._rng(*key, "augmentation")
            query = tuple(self._augment(text, rng) for text in texts)
        draw = view if self.second_view in ("both", "demonstrations") else 0
        demonstrations = self._pool.draw(texts, parts, self._rng(*key, draw))
        room = self.prompt.max_length - 2 - len(demonstrations)
        (encoded,) = encode_queries(self.prompt, [query], self.tokenizer, parts, room)
        return with_demonstrations(self.prompt, encoded, demonstrations)

    def _read(self, features: Sequence[Row]) -> tuple[list[LabelledText], torch.Tensor]:
        if isinstance(features[0], Mapping) and not holds_texts(features[0]):
            raise DataError(
                f"The rows have no text, only {list(features[0])}. If a Trainer removed it, pass "
                "train_dataset=collator.examples, or set remove_unused_columns=False."
            )
        examples = read_texts(list(features), self._label_names, needs_labels=False)
        ids: dict[Label | None, int] = {label: at for at, label in enumerate(self.prompt.labels)}
        ids[None] = IGNORE
        for one in examples:
            if one.label not in ids or len(one.texts) != self.prompt.texts:
                raise DataError(
                    f"A row has the label {one.label!r} and {len(one.texts)} texts."
                    f" Give {self.prompt.texts}, and one of the labels {list(self.prompt.labels)}."
                )
        return examples, torch.tensor([ids[one.label] for one in examples])

    def class_batch(self, features: Sequence[Row]) -> dict[str, torch.Tensor]:
        """A batch whose `labels` are class numbers. A second view's keys start with `second_`.

        Args:
            features: Rows with `text` (or `text_a` and `text_b`) and `label`, or some of `examples`.
        """
        examples, classes = self._read(features)
        batch = {"labels": classes}
        for view, prefix in enumerate(["", "second_"] if self.second_view else [""]):
            padded = pad([self._view(one.texts, view) for one in examples], self.tokenizer.pad_token_id)
            batch.update({prefix + name: values for name, values in padded.items()})
        return batch

    def __call__(self, features: Sequence[Row]) -> dict[str, torch.Tensor]:
        """A batch whose `labels` hold the label word at the mask. Second views follow all first views.

        Args:
            features: Rows with `text` (or `text_a` and `text_b`) and `label`, or some of `examples`.
        """
        prompt = self.prompt
        if not prompt.has_mask:
            return self.class_batch(features)
        spelled = zip(prompt.label_words, prompt.label_word_ids, strict=True)
        if several := [word for word, ids in spelled if ids[1:]]:
            raise DemoTrainerError(
                f"The label words {several} have several tokens, and a masked language model's "
                "own loss takes one. Choose words of one token, or train with PromptTrainer."
            )
        examples, classes = self._read(features)
        views = 2 if self.second_view else 1
        rows = [self._view(one.texts, view) for view in range(views) for one in examples]
        batch = pad(rows, self.tokenizer.pad_token_id)
        word_ids = [IGNORE if at == IGNORE else prompt.label_word_ids[at][0] for at in classes.tolist()]
        is_mask = batch["input_ids"] == self.tokenizer.mask_token_id
        return {**batch, "labels": torch.where(is_mask, torch.tensor(word_ids * views)[:, None], IGNORE)}


class EpochCallback(TrainerCallback):
    def __init__(self, set_epoch: Callable[[int], None]) -> None:
        self._set_epoch = set_epoch

    def on_epoch_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        self._set_epoch(int(state.epoch or 0))
