"""The settings of `PromptTrainer`."""

import math
from dataclasses import dataclass

from ..data.settings import read_mapping
from ..errors import DemoTrainerError, check_choice
from ..training.config import RunConfig, option
from .collator import DEMO_SETS, SECOND_VIEWS, method_mode
from .presets import Preset, generic_preset, task_preset
from .templates import template_texts

STEP_ORDERS = ("contrastive_first", "mask_first")

_SCHEDULES = ("cosine", "linear", "constant", "constant_with_warmup", "polynomial", "inverse_sqrt")


class _Rate(float):
    """A default that a method may replace, unlike the same number from a user."""


class _Size(int):
    """Likewise."""


_CONTRASTIVE_DEFAULTS = {"learning_rate": 5e-5, "per_device_train_batch_size": 32, "warmup_steps": 0.1}


@dataclass
class PromptConfig(RunConfig):
    """`TrainingArguments` with a prompt's settings, and defaults for a few dozen texts on a laptop.

    Example:
        >>> PromptConfig(output_dir="out", task="cola").preset(texts=1).metric
        'matthews'
    """

    learning_rate: float = option(_Rate(1e-5), "The peak learning rate; 5e-5 for the method contrastive.")
    warmup_steps: float = option(_Size(0), "Warm-up steps, or below 1 their share; 0.1 for contrastive.")
    num_train_epochs: float = option(
        -1.0, "Passes over the data. By default 10, or as many as make 40 to 200 steps; 200 for finetune."
    )
    per_device_train_batch_size: int = option(_Size(8), "Texts per device and step; 32 for contrastive.")
    per_device_eval_batch_size: int = option(16, "Texts per device in evaluation.")
    logging_steps: float = option(10, "Log the losses every so many steps.")

    method: str = option("lmbff_supcon", "finetune, pet, lmbff, pet_supcon, lmbff_supcon or contrastive.")
    task: str | None = option(None, "One of the paper's 14 tasks, whose template and label words then apply.")
    template: str | None = option(None, "Such as '{text} It was {mask}.'; pairs have {text_a} and {text_b}.")
    label_words: dict | str | None = option(
        None, 'A YAML or JSON file, or JSON: {"positive": "great", "negative": "bad"}.'
    )
    further_templates: list[str] | None = option(None, "For second views and ensembles.")
    positive_label: str | None = option(None, "Report this label's F1, instead of the mean over all labels.")
    max_length: int | None = option(
        None, "The most tokens of an input with its demonstrations; for contrastive, of one window."
    )

    demo_mode: str | None = option(
        None, "standard (the default), none, wrong_labels, no_labels, random_vocab or random_support."
    )
    demo_attention: str = option(
        "full", "full, as in the paper. shared: each set is computed once, which makes prediction faster."
    )
    demo_sets: int = option(DEMO_SETS, "How many demonstration sets are frozen, and averaged in prediction.")
    demo_seed: int | None = option(None, "The seed of all draws; by default `seed`.")
    demo_similarity_model: str | None = option(
        None, "A sentence encoder. With one, training draws from the half of a class most like the query."
    )

    second_view: str = option("both", f"What differs in the second view: {', '.join(SECOND_VIEWS)}.")
    augmentation_rate: float = option(0.1, "The share of words that an augmentation changes.")
    step_order: str = option(
        "contrastive_first", "contrastive_first (the authors' code) or mask_first (the poster)."
    )
    contrastive_learning_rate: float | None = option(None, "By default `learning_rate`.")
    contrastive_lr_scheduler_type: str = option("cosine", f"One of {', '.join(_SCHEDULES)}.")
    contrastive_temperature: float = option(0.07, "The temperature of the contrastive loss.")

    def __post_init__(self) -> None:
        method_mode(self.method, self.demo_mode)
        for name, value in _CONTRASTIVE_DEFAULTS.items():
            if isinstance(default := getattr(self, name), _Rate | _Size):
                setattr(self, name, value if self.method == "contrastive" else default.real)
        if self.method == "contrastive" and (self.template or self.further_templates):
            raise DemoTrainerError(
                "The method contrastive has no template. Drop it, or choose another method."
            )
        check_choice("second_view", self.second_view, SECOND_VIEWS)
        check_choice("step_order", self.step_order, STEP_ORDERS)
        check_choice("contrastive_lr_scheduler_type", self.contrastive_lr_scheduler_type, _SCHEDULES)
        if self.contrastive_temperature <= 0:
            raise DemoTrainerError(
                f"contrastive_temperature is {self.contrastive_temperature}. Set it above 0."
            )
        if isinstance(self.further_templates, str):
            self.further_templates = [self.further_templates]
        for template in [*filter(None, [self.template]), *(self.further_templates or ())]:
            template_texts(template)
        if isinstance(self.label_words, str):
            self.label_words = read_mapping(self.label_words, "label_words", '{"positive": "great"}')
        metric = self.main_metric
        if self.metric_for_best_model is None and self.selects_by_validation:
            self.metric_for_best_model = metric
        super().__post_init__()

    @property
    def main_metric(self) -> str:
        return self.preset(texts=1).metric

    def _default_epochs(self, steps_per_epoch: int) -> int:
        if self.method == "contrastive":
            return super()._default_epochs(steps_per_epoch)
        return math.ceil(min(max(10 * steps_per_epoch, 40), 200) / steps_per_epoch)

    def preset(self, texts: int) -> Preset:
        """The task's preset, or else the generic one for single texts or pairs."""
        return generic_preset(texts) if self.task is None else task_preset(self.task)
