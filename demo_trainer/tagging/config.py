"""The settings of `DemoTrainer`."""

import json
from dataclasses import dataclass, field
from typing import Any

from ..data.rules import Rules, read_rules
from ..data.schemes import TAG_SCHEMES
from ..data.words import WORD_PATTERNS
from ..demonstrations.decoding import DECODERS
from ..demonstrations.demonstration import DEFAULT_SHARE
from ..demonstrations.modes import resolve_mode
from ..demonstrations.record import ATTENTIONS, PLACEMENTS, TOKENIZATIONS
from ..demonstrations.selection import SELECTIONS
from ..demonstrations.templates import resolve_template
from ..errors import DemoTrainerError, check_choice, setting
from ..training.config import RunConfig, option


@dataclass
class DemoConfig(RunConfig):
    """`TrainingArguments` with a demonstration's settings, and defaults for a few dozen sentences.

    Example:
        >>> DemoConfig(output_dir="out", demo_mode="SR").demo_mode
        'random_support'
    """

    learning_rate: float = option(1e-4, "The peak learning rate.")
    warmup_steps: float = option(0.1, "Warm-up steps, or below 1 their share of all steps.")
    per_device_train_batch_size: int = option(8, "Sentences per device and step.")
    per_device_eval_batch_size: int = option(32, "Sentences per device in evaluation.")
    logging_steps: float = option(10, "Log the loss every so many steps.")

    demo_mode: str = option(
        "standard",
        "none, standard, wrong_labels, no_labels, random_vocab or random_support (NO, ST, SW, SN, TR, SR).",
    )
    demo_template: str = option(
        "context", "context, no_context, lexical, or a string with {context}, {entity}, {type}, {lexical}."
    )
    demo_selection: str = option(
        "frequent", "Each type's example: its most `frequent` mention, or a `random` one."
    )
    demo_examples: dict | str | None = field(
        default=None, metadata={"help": 'Your own choice of mentions, as JSON: {"PER": "Ada Lovelace"}.'}
    )
    demo_length_ratio: float = option(1.0, "The relative length of a random demonstration.")
    demo_share: float = option(DEFAULT_SHARE, "The part of max_length that the demonstration may take.")
    demo_seed: int = option(42, "The seed for random selection and the random modes.")
    demo_attention: str = option(
        "shared", "shared: the demonstration is computed once. full: everything attends to everything."
    )
    demo_placement: str | None = option(None, "after or before the input; by default before only if shared.")
    tag_scheme: str = option(
        "auto",
        "io or bio. auto takes bio with a warm start, or if two spans of one type touch in the support set.",
    )
    tokenization: str = option(
        "auto",
        "text: the model reads raw text, and labels every token. words: it reads word by word, as in the "
        "paper. auto takes text, unless word_splitting or label_all_tokens asks for words.",
    )
    word_splitting: str = option(
        "auto",
        "How text is split into words: punctuation, whitespace or character. auto follows the support set.",
    )
    max_length: int | None = option(None, "The most tokens of input and demonstration; by default up to 512.")
    label_all_tokens: bool = option(
        True, "Train on the later tokens of a word too. The stock pipeline reads some of them."
    )
    score_against_io: bool = option(
        False,
        "Score with touching spans of one type merged, as the paper does, and on the original spans too.",
    )
    warm_start: str = option(
        "auto",
        "auto: the packaged adapter that was made for this model. Or none, a folder or a Hub id.",
    )
    names_as_prior: bool = option(
        True, "Start the head from the types' names, if the warm start knows names."
    )
    frozen_layers: int | None = option(
        None,
        "How many of the lowest layers stay as they are; by default none without a warm start.",
    )
    decoder: str = option("spans", "spans: the best segmentation. argmax: each word alone, as in the paper.")
    start_at_priors: bool = option(True, "Start a new head at the frequencies of the labels.")
    rules: dict | str | None = option(
        None,
        "A YAML or JSON file with each type's known `names` and `patterns`. They are saved with the model.",
    )

    def __post_init__(self) -> None:
        self.demo_mode = resolve_mode(self.demo_mode)
        self.tag_scheme = str(self.tag_scheme).lower()
        resolve_template(self.demo_template)
        self.warm_start = str(self.warm_start or "none")
        check_choice("decoder", self.decoder, DECODERS)
        check_choice("demo_selection", self.demo_selection, SELECTIONS)
        check_choice("demo_attention", self.demo_attention, ATTENTIONS)
        check_choice("tag_scheme", self.tag_scheme, ("auto", *TAG_SCHEMES))
        check_choice("word_splitting", self.word_splitting, ("auto", *WORD_PATTERNS))
        check_choice("tokenization", self.tokenization, ("auto", *TOKENIZATIONS))
        if self.tokenization == "text" and self._asks_for_words:
            raise DemoTrainerError(
                f"{setting('tokenization', 'text')} splits no words, and labels every token. "
                f"Drop {setting('word_splitting')} and {setting('label_all_tokens')}."
            )
        if self.demo_placement is not None:
            check_choice("demo_placement", self.demo_placement, PLACEMENTS)
        if self.demo_placement == "after" and self.demo_attention == "shared":
            raise DemoTrainerError(
                f"{setting('demo_placement', 'after')} needs {setting('demo_attention', 'full')}. "
                "Change one of them."
            )
        if isinstance(self.demo_examples, str):
            self.demo_examples = _parse_examples(self.demo_examples)
        if self.rules is not None:  # Read now, so that mistakes show early and no path is saved.
            self.rules = read_rules(self.rules)  # type: ignore[assignment]
        if self.metric_for_best_model is None and self.selects_by_validation:
            self.metric_for_best_model = "f1"
        super().__post_init__()

    @property
    def _asks_for_words(self) -> bool:
        return self.word_splitting != "auto" or not self.label_all_tokens

    @property
    def chosen_tokenization(self) -> str:
        return self.tokenization.replace("auto", "words" if self._asks_for_words else "text")

    def to_dict(self) -> dict[str, Any]:
        settings = super().to_dict()
        return {**settings, "rules": self.rules.to_dict()} if isinstance(self.rules, Rules) else settings


def _parse_examples(text: str) -> dict[str, Any]:
    try:
        examples = json.loads(text)
    except ValueError:
        examples = None
    if not isinstance(examples, dict):
        raise DemoTrainerError(f'demo_examples is {text!r}. Write JSON such as {{"PER": "Ada Lovelace"}}.')
    return examples
