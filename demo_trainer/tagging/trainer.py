"""`DemoTrainer`: the Trainer for few-shot tagging with a demonstration."""

import logging
import os
from collections.abc import Callable, Mapping
from typing import Any

import torch
from huggingface_hub import ModelCard
from torch.utils.data import DataLoader
from transformers import EvalPrediction, TrainingArguments, set_seed
from transformers.modeling_outputs import TokenClassifierOutput
from transformers.trainer_utils import EvalLoopOutput

from ..data.sentences import (
    TAG_COLUMNS,
    Sentence,
    class_names,
    find_column,
    memory_rows,
    parse_rows,
    read_sentences,
    row_words,
    span_types,
)
from ..demonstrations.demonstration import Demonstration
from ..demonstrations.tokenizer import DemoTokenizer
from ..errors import DataError, DemoTrainerError
from ..hub.run_record import RunRecord
from ..modeling.loading import DEFAULT_MODEL, HUB_OPTIONS, first_model
from ..training.trainer import TaskTrainer
from .card import tagger_card
from .collator import DemoDataCollator
from .config import DemoConfig
from .labels import LabelSet
from .loaders import Rows, ScoredRows, gather_words
from .metrics import score_spans
from .models import fit_head, load_model
from .preparation import choose_demonstration, describe_run, find_tokenizer, keep_demonstration
from .priors import StartAtPriors
from .shared_attention import enable_sharing, packed_logits

logger = logging.getLogger(__name__)


def _without_columns(dataset: Any) -> Any:
    """Turn a dict of columns into rows: the Trainer would take it for a dict of datasets."""
    if isinstance(dataset, Mapping) and find_column(dataset, TAG_COLUMNS) is not None:
        return [row.fields for row in memory_rows(dataset)]
    return dataset


class DemoTrainer(TaskTrainer):
    """Trains a tagger on a support set, with a demonstration from it joined to every input.

    Args:
        model: A Hub id, a folder or a token-classification model. One of this package's
            checkpoints keeps its demonstration.
        args: A `DemoConfig`.
        train_dataset: The support set, with `tokens` and `ner_tags`.
        eval_dataset: A validation set, or a dict of them.
        processing_class: The tokenizer; by default the model's own.
        demonstration: A demonstration to use instead of building one from `args`.
        model_init_kwargs: For loading `model` by name: `revision`, `subfolder`, `cache_dir` and so on.
        **kwargs: Passed to `Trainer`. `compute_metrics` gets one row per sentence and one column per
            word, and its results are added to the entity scores.

    Example:
        >>> trainer = DemoTrainer(model, DemoConfig(output_dir="out", max_steps=2), train_dataset=support)
        >>> trainer.demonstration.labels
        ('O', 'I-LOC', 'I-ORG', 'I-PER')
    """

    loaded_by = "Tagger"
    scored_rows = ScoredRows

    def __init__(
        self,
        model: Any = None,
        args: TrainingArguments | None = None,
        data_collator: Callable[..., Any] | None = None,
        train_dataset: Any = None,
        eval_dataset: Any = None,
        processing_class: Any = None,
        model_init: Callable[..., Any] | None = None,
        *,
        demonstration: Demonstration | None = None,
        model_init_kwargs: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        config = DemoConfig.from_arguments(args)
        support = [] if train_dataset is None else read_sentences(train_dataset)
        if train_dataset is not None and not span_types(support):
            raise DataError(
                "The support set has no entity: every tag is O. Label at least one mention per type."
            )
        config.check_validation_set(eval_dataset)
        options = {"token": config.hub_token, **(model_init_kwargs or {})}
        hub_kwargs = {key: options.get(key) for key in HUB_OPTIONS}

        set_seed(config.seed)  # The new head must not depend on what ran before.
        if model_init is not None and model is None:
            first = first_model(model_init)
        elif model is None or isinstance(model, str | os.PathLike):
            first = model = load_model(model or DEFAULT_MODEL, **options)
        else:
            first = model
        tokenizer, inherited = find_tokenizer(first, processing_class, hub_kwargs)
        demonstration = demonstration or getattr(data_collator, "demonstration", None)
        if inherited and demonstration in (None, inherited):
            demonstration = keep_demonstration(inherited, first, support, config)
        elif train_dataset is None:
            raise DemoTrainerError(
                "The model has no demonstration yet. Pass the support set as train_dataset."
            )
        else:
            chosen = choose_demonstration(
                demonstration, first, tokenizer, support, class_names(train_dataset), config
            )
            demonstration = chosen if demonstration else self._adopt(chosen)
        self.demonstration = demonstration
        self._fit_model(first)

        tokenizer = DemoTokenizer.wrap(tokenizer, demonstration)
        collator = DemoDataCollator(tokenizer, demonstration)
        self.labels = LabelSet(demonstration.labels)
        self._encoder = collator.encoder
        self._tag_names = class_names(train_dataset)
        self._warned_types: set[str] = set()
        self._encoded: dict[int, tuple[Any, ScoredRows]] = {}
        self._support = train_dataset, support
        run = describe_run(support, first)
        if eval_dataset is not None:
            eval_dataset = _without_columns(eval_dataset)
            for dataset in eval_dataset.values() if isinstance(eval_dataset, Mapping) else [eval_dataset]:
                rows = self._scored_rows(dataset)  # Bad validation data fails now, not after the first epoch.
                self._encoded[id(dataset)] = dataset, rows
                run.validation_sentences += len(rows.sentences)
        config = self._plan_rows(first, config, run)
        super().__init__(
            model=model,
            model_init=model_init,
            args=config.for_rows(len(self._train_rows), has_validation=eval_dataset is not None),
            run=run,
            demonstration=demonstration,
            data_collator=data_collator or collator,
            train_dataset=train_dataset,
            eval_dataset=eval_dataset,
            processing_class=tokenizer,
            **kwargs,
        )
        if config.start_at_priors:
            self.add_callback(StartAtPriors(lambda: self._train_rows))

    def _adopt(self, built: Demonstration) -> Demonstration:
        """The model's demonstration, where none was given or inherited."""
        return built

    def _plan_rows(self, model: Any, config: DemoConfig, run: RunRecord) -> DemoConfig:
        """Set the rows to train on, and return the settings for them."""
        self._train_rows = Rows(self._support[1], self._encoder, self.labels, config.label_all_tokens)
        return config

    def _fit_model(self, model: Any) -> Any:
        fit_head(model, self.demonstration.labels)
        if self.demonstration.attention == "shared":
            enable_sharing(model)
        return model

    def call_model_init(self, trial: Any = None) -> Any:
        return self._fit_model(super().call_model_init(trial))

    def model_card(self, run: RunRecord, model_id: str | None) -> ModelCard:
        return tagger_card(self.demonstration, self.labels.names, run, model_id)

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        outputs = TokenClassifierOutput(logits=self._logits(model, inputs))
        loss = self._global_loss(outputs, inputs["labels"], num_items_in_batch)
        return (loss, outputs) if return_outputs else loss

    def _logits(self, model: Any, inputs: dict[str, Any]) -> torch.Tensor:
        input_ids, attention_mask = inputs["input_ids"], inputs["attention_mask"]
        demonstration = self.demonstration
        if demonstration.attention == "full":
            return model(input_ids=input_ids, attention_mask=attention_mask)["logits"]
        if isinstance(model, torch.nn.DataParallel):  # It cannot divide a packed sequence.
            model = model.module
        return packed_logits(
            model, input_ids, attention_mask, len(demonstration.prefix_ids), demonstration.position_offset
        )

    def get_train_dataloader(self) -> DataLoader[Any]:
        if self.train_dataset is None:
            raise DemoTrainerError("There is nothing to train on. Pass the support set as train_dataset.")
        if self.train_dataset is not self._support[0]:
            raise DemoTrainerError(
                "The demonstration is frozen from the first train_dataset. Make a new trainer."
            )
        return self._train_loader(self._train_rows, self.data_collator)

    def evaluate(self, eval_dataset: Any = None, *args: Any, **kwargs: Any) -> dict[str, float]:
        return super().evaluate(_without_columns(eval_dataset), *args, **kwargs)

    def get_test_dataloader(self, test_dataset: Any) -> DataLoader[Any]:
        known = self._encoded.get(id(test_dataset))
        return self._loader(
            known[1] if known else self._scored_rows(test_dataset),
            self.args.eval_batch_size,
            self.data_collator,
        )

    def _scored_rows(self, dataset: Any) -> ScoredRows:
        rows = memory_rows(dataset)
        if not rows:
            raise DataError("The dataset to evaluate has no sentences. Add at least one.")
        has_gold = (
            not isinstance(rows[0].fields, Mapping) or find_column(rows[0].fields, TAG_COLUMNS) is not None
        )
        if has_gold:
            sentences = parse_rows(rows, label_names=class_names(dataset) or self._tag_names)
        else:
            sentences = [Sentence(row_words(row)) for row in rows]
        if unseen := sorted(set(span_types(sentences)) - set(self.labels.types) - self._warned_types):
            self._warned_types.update(unseen)
            logger.warning("Training never saw the types %s. Their entities count as missed.", unseen)
        return ScoredRows(sentences, self._encoder, self.labels, has_gold)

    def prediction_step(
        self,
        model: Any,
        inputs: dict[str, Any],
        prediction_loss_only: bool,
        ignore_keys: list[str] | None = None,
    ) -> tuple[Any, Any, Any]:
        loss, logits, labels = super().prediction_step(model, inputs, prediction_loss_only, ignore_keys)
        return (loss, None, None) if logits is None else (loss, *gather_words(logits, labels))

    def _score(self, rows: ScoredRows, output: EvalLoopOutput) -> tuple[EvalPrediction, dict[str, float]]:
        """Score whole sentences: predictions have one row per sentence and one column per word."""
        predictions, label_ids = rows.by_sentence(output.predictions), rows.by_sentence(output.label_ids)
        if not rows.has_gold:
            return EvalPrediction(predictions, None), {}
        best = predictions.argmax(-1) if predictions.ndim == 3 else predictions
        spans = [
            self.labels.decode(ids[: len(one.words)]) for ids, one in zip(best, rows.sentences, strict=True)
        ]
        scores = score_spans(rows.sentences, spans, self.args.score_against_io)
        return EvalPrediction(predictions, label_ids), {**scores, "samples": len(rows.sentences)}
