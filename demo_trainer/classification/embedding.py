"""The method `contrastive`: a sentence encoder, its loss and its head."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast, broadcast_object_list
from torch import Tensor, nn
from torch.nn import functional
from tqdm.auto import tqdm
from transformers import PreTrainedModel

from ..checkpoints.run_record import Teaching
from ..data.batching import length_batches
from ..data.texts import LabelledText, has_label_lists, label_order, read_texts
from ..data.unlabeled import whole_texts
from ..errors import DemoTrainerError
from ..modeling.inference import tokens_per_batch
from ..modeling.languages import detect_language, model_for
from ..modeling.loading import ModelSource
from ..prompting.config import PromptConfig
from ..prompting.encoding import Encoded, encode_windows, pad
from ..prompting.losses import supervised_contrastive_loss
from ..prompting.models import fit_model
from ..prompting.prompt import LabelDecoding, Prompt
from ..prompting.sentence_models import read_sentence_settings
from ..prompting.tokenizer import PromptTokenizer
from ..training.rows import Examples
from ..training.starting import ModelInit, TokenizerSource, find_tokenizer, first_model, hub_options
from .head import calibration_scale, fit_head, self_train
from .pooling import (
    DEFAULT_ENCODER,
    MULTILINGUAL_ENCODER,
    add_pooling,
    embed_batch,
    embedding_offset,
    last_linear,
)
from .preparation import check_settings, choose_classes, contrastive_prompt, describe_run, load_for_training
from .rows import TrainingRows
from .steps import Steps, choose_steps, even_examples, rough_duration
from .views import ViewCollator, describe_classes, gather_views, targets_of

logger = logging.getLogger(__name__)

MAX_UNLABELED_TEXTS = 4000

_TOKENS_PER_PART = 512
_STEP_COST = 2  # Against reading the same tokens: the backward pass covers half of the layers.

Unlabeled = str | Path | Examples
Windows = list[list[Encoded]]  # Those of each text.


class SentenceEncoder:
    """Steps train the encoder, and the head is then fitted to its embeddings.

    The arguments are those of `PromptTrainer`.
    """

    def __init__(
        self,
        model: ModelSource | None,
        args: PromptConfig,
        dataset: Examples | None,
        processing_class: TokenizerSource | None,
        model_init: ModelInit | None,
        model_init_kwargs: dict[str, Any] | None,
        unlabeled: Unlabeled | None,
        max_unlabeled_samples: int | None,
        held_out: Sequence[str],
    ) -> None:
        self._args = args
        self.positive_label = args.positive_label

        self._support = [] if dataset is None else read_texts(dataset)
        words = args.label_words if isinstance(args.label_words, dict) else args.preset(texts=1).label_words
        labels = choose_classes(self._support, label_order(dataset), words)
        self._descriptions = describe_classes(labels, words)
        self._pool = _read_pool(unlabeled, self._support, held_out, max_unlabeled_samples)

        load = partial(load_for_training, has_mask=False, labels=len(labels))
        source, language = model, None
        if model is None and model_init is None and processing_class is None:
            texts = [text for one in self._support or self._descriptions for text in one.texts]
            language = detect_language([*texts, *self._pool])
            source = model_for(language, DEFAULT_ENCODER, MULTILINGUAL_ENCODER)
        loaded = first_model(source, load, args, model_init, model_init_kwargs, DEFAULT_ENCODER)
        hub_kwargs = hub_options(args, model_init_kwargs)
        self._settings = read_sentence_settings(loaded.config.name_or_path, **hub_kwargs)
        tokenizer = PromptTokenizer.copy_of(find_tokenizer(loaded, processing_class, hub_kwargs))
        self._settings.apply_case(tokenizer)
        prompt = contrastive_prompt(self._support, labels, loaded, tokenizer, args, self._settings.max_length)
        check_settings(prompt, loaded, self.positive_label)
        self.tokenizer = tokenizer.carrying(prompt)
        self.use_model(loaded)

        self.collator = ViewCollator(tokenizer, self._descriptions, args.second_view, args.augmentation_rate)
        examples = even_examples(self._support, prompt.seed)
        tokens_per_epoch = sum(len(own[0].ids) for own in self._encode([one.texts for one in examples]))
        self.steps = choose_steps(examples, tokens_per_epoch, args)

        self.run = describe_run(self._support, loaded)
        self.run.language = language
        described = [(one.texts, one.label) for one in self._descriptions]
        facts: Teaching = {"unlabeled_sentences": len(self._pool)} if self._pool else {}
        self.run.add_teaching([described, self._pool], facts)

    @property
    def prompt(self) -> Prompt:
        return self.tokenizer.demonstration

    @property
    def train_rows(self) -> TrainingRows:
        """For the head alone, the Trainer takes one step on a row without a label, which changes nothing."""
        return TrainingRows(self.steps.examples or [LabelledText(("",))])

    def use_model(self, model: PreTrainedModel) -> None:
        self.model = fit_model(model, self.prompt)
        add_pooling(model, self._settings)
        self._embeddings: Tensor | None = None  # Of the examples and the descriptions.

    def take_decoding(self, checkpoint: Path) -> None:
        """The decoding belongs to the head, whose weights the Trainer loads from there."""
        self._set_decoding(Prompt.from_pretrained(checkpoint).decoding)

    def _set_decoding(self, decoding: LabelDecoding) -> None:
        self.tokenizer.demonstration = replace(self.prompt, decoding=decoding)

    def go_on_cutting(self, stored: Prompt) -> None:
        """Resume a run of format version 2 as it began: on the start of each text, and on every example."""
        self.tokenizer.carrying(
            replace(self.prompt, max_length=stored.max_length, long_texts="cut", precision="float32")
        )
        self.steps = Steps(self._support) if self._support else self.steps
        self._embeddings = None

    # The steps.

    def loss(self, run: nn.Module, batch: Mapping[str, Tensor], accelerator: Accelerator) -> Tensor:
        """The contrastive loss over the views of all processes. `run` is the Trainer's wrapped model."""
        lengths = batch["attention_mask"].sum(dim=1).tolist()
        parts = [list(range(len(lengths)))]
        if accelerator.num_processes == 1 and accelerator.device.type == "cpu":  # Padding costs most there.
            parts = list(length_batches(lengths, _TOKENS_PER_PART))
        embeddings = []
        for rows in parts:
            width = max(lengths[at] for at in rows)
            inputs = {key: batch[key][rows, :width] for key in ("input_ids", "attention_mask")}
            embeddings.append(embed_batch(self.model, inputs, run))

        order = [at for rows in parts for at in rows]
        in_order = {key: values[order] for key, values in batch.items()}
        features, labels = gather_views(functional.normalize(torch.cat(embeddings)), in_order, accelerator)
        loss = supervised_contrastive_loss(features, labels, self._args.contrastive_temperature)
        return loss * accelerator.num_processes  # DDP averages the gradients, and these shares must add up.

    # The head. Call these in all processes.

    def start(self) -> None:
        """Say what lies ahead, calibrate while the encoder knows no example, and fit a first head."""
        windows = self._encode([one.texts for one in self._head_rows()])
        self._announce(windows)
        self._embeddings = self._embed(windows)
        unit_length = self._embeddings / self._embeddings.norm(dim=1).mean()
        examples = 0 if self.prompt.multi_label else len(self._support)
        self._scale = calibration_scale(unit_length, self._targets(), examples)
        self._fit(self._embeddings, pool=None)

    def fit_head(self) -> None:
        """Fit the head to the encoder as it is now, with the unlabelled texts if there are any."""
        if self.steps.examples or self._embeddings is None:
            self._embeddings = self._embed(self._encode([one.texts for one in self._head_rows()]))
        pool = self._embed(self._encode([(text,) for text in self._pool])) if self._pool else None
        self._fit(self._embeddings, pool)

    def _head_rows(self) -> list[LabelledText]:
        return [*self._support, *self._descriptions]

    def _targets(self) -> Tensor:
        return targets_of(self._head_rows(), self.prompt.labels).to(self.model.device)

    @torch.no_grad()
    def _fit(self, embeddings: Tensor, pool: Tensor | None) -> None:
        length = embeddings.norm(dim=1).mean()
        embeddings, targets = embeddings / length, self._targets()
        head = fit_head(embeddings, targets, self.prompt.multi_label)
        if pool is not None:
            head = self_train(head, embeddings, targets, pool / length)

        weight = self._scale * head.weight / length
        bias = self._scale * head.bias - weight @ embedding_offset(self.model).float()
        last_linear(self.model).load_state_dict(broadcast({"weight": weight, "bias": bias}))
        if not self.prompt.multi_label:
            none_logit = round(self._scale * head.none_logit(embeddings, targets), 4)
            (none_logit,) = broadcast_object_list([none_logit])
            self._set_decoding(replace(self.prompt.decoding, none_logit=none_logit))

    def _announce(self, windows: Windows) -> None:
        steps = self.steps
        if not steps.examples:
            logger.info("Only the head is fitted: %s.", steps.reason)
        else:
            logger.info("The upper half of the encoder is trained: %s.", steps.reason)
        if 0 < len(steps.examples) < len(self._support):
            message = "To even out the classes, the steps use %d of the %d examples. The head uses all."
            logger.info(message, len(steps.examples), len(self._support))

        head_fits = 2 if steps.examples else 1
        pool = self._encode([(text,) for text in self._pool])
        tokens = head_fits * _count_tokens(windows) + _STEP_COST * steps.tokens + _count_tokens(pool)
        duration = rough_duration(tokens * self._seconds_per_token(windows))
        logger.info("Training should take %s, not counting any scoring.", duration)

    def _seconds_per_token(self, windows: Windows) -> float:
        """Measured on one small batch of these texts."""
        sample: Windows = []
        for own in windows:
            sample.append(own[:1])
            if _count_tokens(sample) >= tokens_per_batch(self.model.device) // 4:
                break
        self._embed(self._encode([("",)]))  # The first call of a model is slower.
        began = time.perf_counter()
        self._embed(sample).cpu()
        return (time.perf_counter() - began) / _count_tokens(sample)

    def embed(self, texts: Sequence[str]) -> Tensor:
        """What the head is fitted to: a row for each text."""
        return self._embed(self._encode([(text,) for text in texts]))

    def _encode(self, texts: Sequence[Sequence[str]]) -> Windows:
        return encode_windows(self.prompt, texts, self.tokenizer)

    @torch.no_grad()
    def _embed(self, windows: Windows) -> Tensor:
        """Each text's embedding: the mean over its windows."""
        model, was_training = self.model, self.model.training
        rows = [one for own in windows for one in own]
        embeddings = torch.empty(len(rows), last_linear(model).in_features, device=model.device)
        batches = list(length_batches([len(one.ids) for one in rows], tokens_per_batch(model.device)))
        is_quiet = self._args.disable_tqdm or self._args.process_index > 0
        model.eval()
        for indices in tqdm(batches, desc="Reading", delay=5, leave=False, disable=is_quiet):
            batch = pad([rows[at] for at in indices], self.tokenizer.pad_token_id)
            batch = {key: values.to(model.device) for key, values in batch.items()}
            with self._args.autocast():
                embeddings[indices] = embed_batch(model, batch)
        model.train(was_training)
        by_text = embeddings.split([len(own) for own in windows])
        return torch.stack([own.mean(dim=0) for own in by_text])


def _count_tokens(windows: Windows) -> int:
    return sum(len(one.ids) for own in windows for one in own)


def _read_pool(
    unlabeled: Unlabeled | None, support: Sequence[LabelledText], held_out: Sequence[str], size: int | None
) -> list[str]:
    if unlabeled is None:
        return []
    if has_label_lists(support):
        raise DemoTrainerError(
            "A classifier with several labels per text cannot learn from unlabelled text. Leave it out."
        )
    known = [*(one.texts[0] for one in support), *held_out]
    return whole_texts(unlabeled, known, size)
