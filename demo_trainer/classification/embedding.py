"""The method `contrastive`: a sentence encoder, its loss and its head."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast, broadcast_object_list
from torch import Tensor
from torch.nn import functional
from transformers import PreTrainedModel

from ..checkpoints.run_record import Teaching
from ..data.batching import length_batches
from ..data.texts import LabelledText, label_order, read_texts
from ..data.unlabeled import whole_texts
from ..modeling.inference import tokens_per_batch
from ..modeling.loading import ModelSource
from ..prompting.config import PromptConfig
from ..prompting.encoding import encode_queries, pad, report_cuts
from ..prompting.losses import supervised_contrastive_loss
from ..prompting.models import fit_model
from ..prompting.prompt import LabelDecoding, Prompt
from ..prompting.tokenizer import PromptTokenizer
from ..training.rows import Examples
from ..training.starting import ModelInit, TokenizerSource, find_tokenizer, first_model, hub_options
from .head import calibration_scale, fit_head, self_train
from .pooling import DEFAULT_ENCODER, add_pooling, last_linear
from .preparation import check_settings, choose_classes, contrastive_prompt, describe_run, load_for_training
from .rows import TrainingRows
from .views import NO_NAME, ViewCollator, describe_classes, targets_of

logger = logging.getLogger(__name__)

MAX_UNLABELED_TEXTS = 4000

_TOKENS_PER_PART = 512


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
        unlabeled: Any,
        size: int | None,
        held_out: Sequence[str],
    ) -> None:
        self._args, self._hub_kwargs = args, hub_options(args, model_init_kwargs)
        self._support = [] if dataset is None else read_texts(dataset)
        self._label_names, words = label_order(dataset), args.label_words
        given = words if isinstance(words, dict) else args.preset(texts=1).label_words
        labels = choose_classes(self._support, self._label_names, given)
        self._descriptions = describe_classes(labels, given)
        load = partial(load_for_training, has_mask=False, labels=len(labels))
        model = first_model(model, load, args, model_init, model_init_kwargs, DEFAULT_ENCODER)
        tokenizer = PromptTokenizer.copy_of(find_tokenizer(model, processing_class, self._hub_kwargs))
        self.demonstration = prompt = contrastive_prompt(self._support, labels, model, tokenizer, args)
        self.tokenizer, self.positive_label = tokenizer.carrying(prompt), args.positive_label
        check_settings(prompt, model, self.positive_label)
        self.use_model(model)

        views = self._descriptions, args.second_view, args.augmentation_rate
        self.collator = ViewCollator(prompt, self.tokenizer, *views)
        self.run, self.train_rows = describe_run(self._support, model), TrainingRows(self._support)
        self.default_steps: int | None = None
        if not self._support:  # The names alone give the head, and a step on them changes nothing.
            self.train_rows, self.default_steps = TrainingRows([LabelledText(("",))]), 1
        known = [*(one.texts[0] for one in self._support), *held_out]
        self._pool = [] if unlabeled is None else whole_texts(unlabeled, known, size)
        if self._pool and prompt.multi_label:
            logger.warning("A model with several labels per text does not learn from unlabelled text.")
            self._pool = []
        described = [(one.texts, one.label) for one in self._descriptions]
        facts: Teaching = {"unlabeled_sentences": len(self._pool)} if self._pool else {}
        self.run.add_teaching([described, self._pool], facts)
        report_cuts(
            encode_queries(prompt, [one.texts for one in self._support], tokenizer), prompt.max_length
        )

    def use_model(self, model: PreTrainedModel) -> None:
        self.model = fit_model(model, self.demonstration)
        add_pooling(model, **self._hub_kwargs)

    def take_decoding(self, checkpoint: Path) -> None:
        """The decoding belongs to the head, whose weights the Trainer loads from there."""
        self._set_decoding(Prompt.from_pretrained(checkpoint).decoding)

    def _set_decoding(self, decoding: LabelDecoding) -> None:
        self.demonstration = self.tokenizer.demonstration = replace(self.demonstration, decoding=decoding)

    def loss(self, model: PreTrainedModel, batch: Mapping[str, Tensor], accelerator: Accelerator) -> Tensor:
        """Over the views of all processes, with each description once."""
        parts = [list(range(len(batch["labels"])))]
        if accelerator.num_processes == 1 and accelerator.device.type == "cpu":  # Padding costs most there.
            parts = list(length_batches(batch["attention_mask"].sum(dim=1).tolist(), _TOKENS_PER_PART))
        features = torch.cat([self._embed(model, batch, rows) for rows in parts])
        order = [at for rows in parts for at in rows]
        features = functional.normalize(features.float(), dim=1)
        own = {"features": features.detach(), **{key: batch[key][order] for key in ("labels", "names")}}
        own["is_real"] = batch["is_real"][order].long()
        every = accelerator.gather(accelerator.pad_across_processes(own))
        start = accelerator.process_index * len(every["features"]) // accelerator.num_processes
        features = every["features"].slice_scatter(features, start=start, end=start + len(features))
        names = every["names"].masked_fill(every["is_real"] == 0, NO_NAME)
        is_repeat = (names[:, None] == names).tril(-1).any(dim=1) & (names != NO_NAME)
        kept = (every["is_real"] == 1) & ~is_repeat
        temperature = self._args.contrastive_temperature
        loss = supervised_contrastive_loss(features[kept], every["labels"][kept], temperature)
        return loss * accelerator.num_processes  # DDP averages the gradients, and these shares must add up.

    def _embed(self, model: PreTrainedModel, batch: Mapping[str, Tensor], rows: list[int]) -> Tensor:
        width, held = int(batch["attention_mask"][rows].sum(dim=1).max()), []
        with last_linear(self.model).register_forward_pre_hook(lambda _, inputs: held.append(inputs[0])):
            logits = model(**{key: batch[key][rows, :width] for key in ("input_ids", "attention_mask")})[0]
        return held[0] + 0 * logits.sum()  # DDP follows the graph back from the model's own output.

    @torch.no_grad()
    def _embed_all(self, texts: Sequence[Sequence[str]]) -> Tensor:
        model, was_training = self.model, self.model.training
        encoded = encode_queries(self.demonstration, texts, self.tokenizer)
        result = torch.empty(len(texts), last_linear(model).in_features, device=model.device)
        model.eval()
        for rows in length_batches([len(one.ids) for one in encoded], tokens_per_batch(model.device)):
            batch = pad([encoded[at] for at in rows], self.tokenizer.pad_token_id)
            with self._args.autocast():
                on_device = {key: values.to(model.device) for key, values in batch.items()}
                result[rows] = self._embed(model, on_device, list(range(len(rows)))).float()
        model.train(was_training)
        return result

    @torch.no_grad()
    def fit_head(self, is_start: bool = False) -> None:
        """Call it in all processes. The start also finds the factor that calibrates the scores."""
        prompt, rows = self.demonstration, [*self._support, *self._descriptions]
        embeddings = self._embed_all([one.texts for one in rows])
        length = embeddings.norm(dim=1).mean()
        embeddings, targets = embeddings / length, targets_of(rows, prompt.labels).to(embeddings.device)
        if is_start:
            examples = 0 if prompt.multi_label else len(self._support)
            self._scale = calibration_scale(embeddings, targets, examples)
        head = fit_head(embeddings, targets, prompt.multi_label)
        if self._pool and not is_start:
            pool = self._embed_all([(text,) for text in self._pool]) / length
            head = self_train(head, embeddings, targets, pool)
        fitted = {"weight": self._scale * head.weight / length, "bias": self._scale * head.bias}
        last_linear(self.model).load_state_dict(broadcast(fitted))
        if not prompt.multi_label:
            (none,) = broadcast_object_list([round(self._scale * head.none_logit(embeddings), 4)])
            self._set_decoding(replace(prompt.decoding, none_logit=none))
