"""`DemoTrainer`: the Trainer for few-shot tagging with a demonstration."""

from collections.abc import Callable
from dataclasses import astuple
from typing import Any

from transformers import PreTrainedModel, PreTrainedTokenizerFast, TrainingArguments

from ..data.sentences import read_sentences
from ..demonstrations.demonstration import Demonstration
from ..modeling.loading import ModelSource
from ..training.task import Setup
from ..training.trainer import FewShotTrainer
from .callbacks import TaggingSteps
from .config import DemoConfig
from .task import TaggingTask


class DemoTrainer(FewShotTrainer):
    """Trains a tagger on a support set, with a demonstration from it joined to every input.

    Args:
        model: A Hub id, a folder or a token-classification model. One of this package's
            checkpoints keeps its demonstration.
        args: A `DemoConfig`.
        train_dataset: The support set, with `tokens` and `ner_tags`.
        eval_dataset: A validation set, or a dict of them.
        processing_class: The tokenizer; by default the model's own.
        demonstration: A demonstration to use instead of building one from `args`.
        pseudo_labels: A teacher's dataset, to learn from too. The demonstration never shows it.
        model_init_kwargs: For loading `model` by name: `revision`, `subfolder`, `cache_dir` and so on.
        **kwargs: Passed to `Trainer`. `compute_metrics` gets one row per sentence and one column per
            word, and its results are added to the entity scores.

    Example:
        >>> trainer = DemoTrainer(model, DemoConfig(output_dir="out", max_steps=2), train_dataset=support)
        >>> trainer.demonstration.labels
        ('O', 'I-LOC', 'I-ORG', 'I-PER')
    """

    task: TaggingTask

    def __init__(
        self,
        model: ModelSource | None = None,
        args: TrainingArguments | None = None,
        data_collator: Callable[..., Any] | None = None,
        train_dataset: Any = None,
        eval_dataset: Any = None,
        processing_class: PreTrainedTokenizerFast | str | None = None,
        model_init: Callable[..., PreTrainedModel] | None = None,
        *,
        demonstration: Demonstration | None = None,
        pseudo_labels: Any = None,
        model_init_kwargs: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        config, data = DemoConfig.from_arguments(args), (data_collator, train_dataset, eval_dataset)
        setup = Setup(model, config, *data, processing_class, model_init, model_init_kwargs)
        task = TaggingTask(setup, demonstration)
        if pseudo_labels is not None:
            task.learn_also(pool := read_sentences(pseudo_labels))
            task.run.add_teaching([*map(astuple, pool)], {"unlabeled_sentences": len(pool)})
        super().__init__(setup, task, **kwargs)
        self.labels = task.labels
        self.add_callback(TaggingSteps(task))
