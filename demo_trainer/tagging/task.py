"""Tagging as the trainer sees it: a demonstration, rows to learn from, logits and scores."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import torch
from huggingface_hub import ModelCard
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from ..checkpoints.run_record import RUN_FILE, RunRecord
from ..data.batching import length_batches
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
from ..modeling.shared_attention import enable_sharing, packed_logits, packed_outputs
from ..training.task import Setup
from .card import tagger_card
from .collator import DemoDataCollator
from .config import DemoConfig
from .decoding import Decoder
from .frozen import FrozenLayers
from .labels import LabelSet
from .loaders import Rows, ScoredRows, gather_words
from .models import fit_head, load_model
from .preparation import (
    choose_demonstration,
    describe_run,
    find_tokenizer,
    keep_demonstration,
    with_rules,
    without_demonstration,
)
from .starting import count_frozen_layers, find_warm_start
from .tagger import Tagger

logger = logging.getLogger(__name__)

_TOKENS_PER_BATCH = 2048
_LEAST_STUDENT_STEPS = 60
_PSEUDO_LABELS_PER_SUPPORT_SENTENCE = 20


class TaggingTask:
    """Prepares the model for a support set.

    `built` is the demonstration that was made from the support set, if none was given or inherited.
    Without `attach_built`, the model does not get it. `types` are for a run without a support set.
    """

    loaded_by = "Tagger"
    scored_outputs = staticmethod(gather_words)

    def __init__(
        self,
        setup: Setup,
        demonstration: Demonstration | None,
        attach_built: bool = True,
        types: Sequence[str] = (),
    ) -> None:
        self._args: DemoConfig = setup.args
        dataset = setup.train_dataset
        self.support = [] if dataset is None else read_sentences(dataset)
        if dataset is not None and not span_types(self.support):
            raise DataError(
                "The support set has no entity: every tag is O. Label at least one mention per type."
            )
        self._tag_names, self.built = class_names(dataset), None
        self.model = model = setup.first_model(load_model)
        tokenizer, inherited = find_tokenizer(model, setup.processing_class, setup.hub_kwargs)
        given = demonstration or getattr(setup.data_collator, "demonstration", None)
        if inherited and given in (None, inherited):
            chosen = keep_demonstration(inherited, model, self.support, self._args)
        elif dataset is None and types:
            chosen = without_demonstration(model, tokenizer, types, self._args)
        elif dataset is None:
            raise DemoTrainerError(
                "The model has no demonstration yet. Pass the support set as train_dataset."
            )
        else:
            chosen = choose_demonstration(given, model, tokenizer, self.support, self._tag_names, self._args)
            self.built = None if given else chosen
        if self.built and not attach_built:
            chosen = replace(chosen, text="", input_ids=(), mode="none", placement="after", attention="full")
        chosen = with_rules(chosen, inherited, self._args)
        self.demonstration, self.run = chosen, describe_run(self.support, model)
        self.warm = find_warm_start(model, self.support, self._args, is_checkpoint=inherited is not None)
        if self.warm:
            self.warm.merge(model)
            self.run.warm_start = self.warm.name
        self.run.frozen_layers = count_frozen_layers(model, self.support, self._args, self.warm is not None)
        self._frozen: FrozenLayers | None = None
        self.fit_model(model)

        self._own_collator = setup.data_collator
        self._encode_with(tokenizer, chosen)
        self.train_rows = self._rows(self.support)
        self._steps: int | None = None
        self._warned_types: set[str] = set()

    def _encode_with(self, tokenizer: PreTrainedTokenizerFast, demonstration: Demonstration) -> None:
        self.demonstration, self.tokenizer = demonstration, DemoTokenizer.wrap(tokenizer, demonstration)
        own = DemoDataCollator(self.tokenizer, demonstration)
        self.collator, self.encoder = self._own_collator or own, own.encoder
        self.labels = LabelSet(demonstration.labels)
        self.decoder = Decoder(self.labels, demonstration.decoding, demonstration.rules)

    def adopt(self, tagger: Tagger) -> None:
        """Take the weights and the demonstration of a tagger that started from the same model."""
        self._encode_with(tagger.tokenizer, tagger.demonstration)
        self.fit_model(self.model).load_state_dict(cast(PreTrainedModel, tagger.model).state_dict())

    @property
    def trains_head_only(self) -> bool:
        return 0 < self.run.frozen_layers == self.model.config.num_hidden_layers

    @property
    def default_steps(self) -> int | None:
        return 1 if self.trains_head_only else self._steps  # The head is fitted before its one epoch.

    def resume(self, checkpoint: Path) -> bool:
        stored, steps = RunRecord.load(checkpoint / RUN_FILE), self.default_steps
        self.run.warm_start, self.run.frozen_layers = stored.warm_start, stored.frozen_layers
        self._steps = self._steps and stored.planned_steps
        self.set_decoding(**vars(Demonstration.from_pretrained(checkpoint).decoding))
        return self.default_steps != steps

    @contextmanager
    def training(self) -> Iterator[None]:
        """Layers are frozen only meanwhile: the caller may go on to train the same model another way."""
        self._frozen = FrozenLayers(self.model, self.run.frozen_layers) if self.run.frozen_layers else None
        try:
            yield
        finally:
            if self._frozen:
                self._frozen.release()
            self._frozen = None

    def compute_frozen(self) -> None:
        """Run the frozen layers over the training rows in large batches, which is twice as fast."""
        pieces, shown = self.train_rows.pieces, self.demonstration
        prefix = len(shown.shared_ids)
        frame = 2 + len(shown.input_ids) - prefix
        for rows in length_batches([len(one.ids) + frame for one in pieces], _TOKENS_PER_BATCH):
            if self._frozen is None or self._frozen.is_full:
                return
            arrays = self.encoder.frame([pieces[at] for at in rows])
            ids, mask = (
                torch.from_numpy(arrays[key]).to(self.model.device) for key in ("input_ids", "attention_mask")
            )
            with self._args.autocast():
                real = mask[:, prefix:].bool()
                self._frozen.states(ids[0, :prefix], ids[:, prefix:], real, shown.position_offset)

    def set_decoding(self, **changes: Any) -> None:
        self.decoder.settings = replace(self.demonstration.decoding, **changes)
        self.demonstration = self.tokenizer.demonstration = replace(
            self.demonstration, decoding=self.decoder.settings
        )

    def _rows(self, sentences: Sequence[Sentence]) -> Rows:
        return Rows(sentences, self.encoder, self.labels, self._args.label_all_tokens)

    def learn_also(self, sentences: Sequence[Sentence], repeats: int = 0, passes: int = 1) -> None:
        """Train on these beside the support set, which by default is repeated to a twentieth of them."""
        if unknown := sorted(set(span_types(sentences)) - set(self.labels.types)):
            raise DataError(
                f"The teacher gave the types {unknown}, and the support set has only {self.labels.types}. "
                "Label an example of each, or leave them out."
            )
        share = _PSEUDO_LABELS_PER_SUPPORT_SENTENCE * max(1, len(self.support))
        repeats = repeats or max(1, math.ceil(len(sentences) / share))
        self.train_rows = self._rows([*self.support * repeats, *sentences])
        self._steps = max(_LEAST_STUDENT_STEPS, passes * self._args.steps_per_epoch(len(self.train_rows)))
        is_warm, taught = self.warm is not None, len(sentences)
        self.run.frozen_layers = count_frozen_layers(self.model, self.support, self._args, is_warm, taught)

    def fit_model(self, model: PreTrainedModel) -> PreTrainedModel:
        fit_head(model, self.demonstration.labels)
        if self.demonstration.attention == "shared":
            enable_sharing(model)
        if model is not self.model:  # `model_init` has made another.
            self.model = model
            if self.warm and self.warm.fits(model):
                self.warm.merge(model)
            self._frozen = self._frozen and FrozenLayers(model, self.run.frozen_layers)
        return model

    def is_columns(self, dataset: dict[str, Any]) -> bool:
        return find_column(dataset, TAG_COLUMNS) is not None

    @property
    def train_batch(self) -> Any:
        return self.collator  # Not a method: a loader's workers would each get a copy of the model.

    def logits(
        self, model: PreTrainedModel, inputs: dict[str, torch.Tensor], cached: bool = False
    ) -> torch.Tensor:
        """Frozen layers are computed once for each training sentence, and every time for any other."""
        input_ids, mask, demonstration = inputs["input_ids"], inputs["attention_mask"], self.demonstration
        frozen, is_shared = (
            self._frozen if cached or model.training else None,
            demonstration.attention == "shared",
        )
        if not (is_shared or frozen):
            return model(input_ids=input_ids, attention_mask=mask)[0]
        prefix, run = (
            len(demonstration.prefix_ids) if is_shared else 0,
            frozen.outputs if frozen else packed_outputs,
        )
        return packed_logits(model, input_ids, mask, prefix, demonstration.position_offset, run)

    def scored_rows(self, dataset: Any) -> ScoredRows:
        if not (rows := memory_rows(dataset)):
            raise DataError("The dataset to evaluate has no sentences. Add at least one.")
        has_gold = not isinstance(rows[0].fields, Mapping) or self.is_columns(dict(rows[0].fields))
        if has_gold:
            sentences = parse_rows(rows, label_names=class_names(dataset) or self._tag_names)
        else:
            sentences = [Sentence(row_words(row)) for row in rows]
        if unseen := sorted(set(span_types(sentences)) - set(self.decoder.types) - self._warned_types):
            self._warned_types.update(unseen)
            logger.warning("Training never saw the types %s. Their entities count as missed.", unseen)
        against_io = self._args.score_against_io
        return ScoredRows(sentences, self.encoder, self.decoder, self.collator, has_gold, against_io)

    def predictor(self, model: PreTrainedModel) -> Tagger:
        return Tagger(model, self.tokenizer)

    def card(self, run: RunRecord, model_id: str | None) -> ModelCard:
        return tagger_card(self.demonstration, self.labels.names, run, model_id)
