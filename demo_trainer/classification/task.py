"""Classification as the trainer sees it: a prompt, rows to learn from, logits and scores."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

from huggingface_hub import ModelCard
from torch import Tensor
from transformers import PreTrainedModel

from ..checkpoints.run_record import RUN_FILE, RunRecord
from ..data.texts import holds_texts, label_order, read_texts
from ..errors import DataError, DemoTrainerError
from ..prompting.collator import PromptDataCollator
from ..prompting.config import PromptConfig
from ..prompting.models import class_logits, fit_model, load_model
from ..training.task import Setup
from .card import classifier_card
from .classifier import Classifier
from .preparation import build_collator, check_settings, describe_run
from .rows import ScoredRows, TrainingRows

_NEW_HEAD_STEPS = 200  # After a prompt's 40 steps, a new head still gives every text one label.


class PromptTask:
    """Prepares the model for a support set."""

    loaded_by = "Classifier"
    is_columns = staticmethod(holds_texts)
    training = staticmethod(nullcontext)

    def __init__(self, setup: Setup) -> None:
        args: PromptConfig = setup.args
        dataset, given = setup.train_dataset, setup.data_collator
        if dataset is None or not (support := read_texts(dataset)):
            raise DataError("There is nothing to train on. Pass the support set as train_dataset.")
        if not isinstance(given, PromptDataCollator | None):
            raise DemoTrainerError("data_collator must be a PromptDataCollator. Pass one, or leave it out.")
        self._label_names = label_order(dataset)
        has_mask = given.prompt.has_mask if given else args.method != "finetune"
        self.default_steps = None if has_mask else _NEW_HEAD_STEPS
        labels = {*(self._label_names or ()), *(one.label for one in support)}
        head = {} if has_mask else {"num_labels": len(labels), "ignore_mismatched_sizes": True}
        model = setup.first_model(lambda name, **options: load_model(name, has_mask, **{**options, **head}))

        self.collator = given or build_collator(
            model, setup.processing_class, dataset, args, setup.hub_kwargs
        )
        self.demonstration, self.tokenizer = self.collator.prompt, self.collator.tokenizer
        self.positive_label = args.positive_label or args.preset(self.demonstration.texts).positive_label
        check_settings(self.demonstration, model, self.positive_label)
        self.fit_model(model)
        self.run, self.train_rows = describe_run(support, model), TrainingRows(support)
        self.train_batch = self.collator.class_batch

    def fit_model(self, model: PreTrainedModel) -> PreTrainedModel:
        return fit_model(model, self.demonstration)

    def resume(self, checkpoint: Path) -> bool:
        steps = self.default_steps
        self.default_steps = steps and RunRecord.load(checkpoint / RUN_FILE).planned_steps
        return self.default_steps != steps

    def logits(self, model: PreTrainedModel, inputs: dict[str, Tensor]) -> Tensor:
        return class_logits(model, inputs, self.demonstration, self.tokenizer.mask_token_id)

    def scored_outputs(self, logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        return logits, labels

    def scored_rows(self, dataset: Any) -> ScoredRows:
        examples = read_texts(dataset, self._label_names, needs_labels=False)
        return ScoredRows(examples, self.demonstration, self.tokenizer, self.positive_label)

    def predictor(self, model: PreTrainedModel) -> Classifier:
        return Classifier(model, self.tokenizer)

    def card(self, run: RunRecord, model_id: str | None) -> ModelCard:
        return classifier_card([self.demonstration], run, model_id)
