"""`DemoTrainer`: the Trainer for few-shot tagging with a demonstration."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import broadcast, broadcast_object_list
from huggingface_hub import ModelCard
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerFast, TrainingArguments
from transformers.trainer_utils import TrainOutput

from ..checkpoints.run_record import RUN_FILE, RunRecord
from ..data.batching import evenly_spread
from ..data.label_words import WordsSource
from ..data.rows import read_sentences
from ..data.sentences import Sentence, span_types
from ..demonstrations.decoding import Decoding
from ..demonstrations.demonstration import Demonstration
from ..demonstrations.tokenizer import DemoTokenizer
from ..errors import DataError
from ..modeling.loading import ModelSource
from ..modeling.shared_attention import enable_sharing
from ..training.output import check_same_run
from ..training.rows import Examples
from ..training.starting import ModelInit, TokenizerSource, frozen_except
from ..training.trainer import FewShotTrainer, Resume, Trial
from .calibration import calibration_sentences, support_temperature
from .card import tagger_card
from .collator import DemoDataCollator
from .config import DemoConfig
from .decoding import Decoder, with_decoder
from .encoding import IGNORE
from .forward import fill_cache, token_outputs, unit_outputs
from .frozen import FrozenLayers
from .head import Evidence, Head, prior_bias
from .labels import LabelSet
from .loaders import Rows, ScoredRows, gather_words, has_tags, scored_sentences
from .losses import partial_cross_entropy
from .models import new_head, set_labels
from .preparation import describe_run, start_tagger
from .prior import fit_head
from .starting import (
    Start,
    check_names,
    choose_layers,
    load_prior,
    read_support,
)
from .tagger import Tagger

logger = logging.getLogger(__name__)

_LEAST_STUDENT_STEPS = 60
_MOST_SENTENCES_TO_START = 200
_OF_THE_TOKENIZATION = (
    "tokenization",
    "precision",
    "word_splitting",
    "word_pattern",
    "text",
    "input_ids",
    "window_overlap",
)
_PSEUDO_LABELS_PER_SUPPORT_SENTENCE = 20


class DemoTrainer(FewShotTrainer):
    """Trains a tagger on a support set, with a demonstration from it joined to every input.

    Args:
        model: A Hub id, a folder or a token-classification model. One of this package's
            checkpoints keeps its demonstration.
        args: A `DemoConfig`.
        data_collator: A `DemoDataCollator`, whose demonstration is then used.
        train_dataset: The support set, with `tokens` and `ner_tags`.
        eval_dataset: A validation set, or a dict of them.
        processing_class: The tokenizer; by default the model's own.
        model_init: A function that makes a fresh model for each training, in place of `model`.
        demonstration: A demonstration to use instead of building one from `args`.
        label_words: A few words for each type, or a file with them. The head starts from them in place of the
            types' names. With them, `train_dataset` may be None.
        pseudo_labels: A teacher's dataset, to learn from too. The demonstration never shows it.
        model_init_kwargs: For loading `model` by name: `revision`, `subfolder`, `cache_dir` and so on.
        **kwargs: Passed to `Trainer`. `compute_metrics` gets one row per sentence and one column per
            word, and its results are added to the entity scores.

    Example:
        >>> trainer = DemoTrainer(model, DemoConfig(output_dir="out", max_steps=2), train_dataset=support)
        >>> trainer.demonstration.labels
        ('O', 'I-LOC', 'I-ORG', 'I-PER')
    """

    args: DemoConfig
    asked_args: DemoConfig
    demonstration: Demonstration
    train_rows: Rows

    loaded_by = "Tagger"
    is_columns = staticmethod(has_tags)
    scored_outputs = staticmethod(gather_words)

    def __init__(
        self,
        model: ModelSource | Start | None = None,
        args: TrainingArguments | None = None,
        data_collator: Callable[..., Any] | None = None,
        train_dataset: Examples | None = None,
        eval_dataset: Examples | None = None,
        processing_class: TokenizerSource | None = None,
        model_init: ModelInit | None = None,
        *,
        demonstration: Demonstration | None = None,
        label_words: WordsSource | None = None,
        pseudo_labels: Examples | None = None,
        model_init_kwargs: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        self.args = self.asked_args = DemoConfig.from_arguments(args)
        if isinstance(model, Start):  # A workflow has taken these steps itself.
            start = model
        else:
            options = {
                "data_collator": data_collator,
                "processing_class": processing_class,
                "model_init": model_init,
                "demonstration": demonstration,
                "model_init_kwargs": model_init_kwargs,
            }
            start = start_tagger(model, read_support(train_dataset, label_words), self.args, options)
            if label_words is not None:
                check_names(start, self.args)

        support, base, chosen, self.warm, language = start
        self.prior = load_prior(start, self.args)
        self.support, self._tag_names, self._label_words = support
        self.has_built_demonstration = bool(self.support) and not (base.given or base.inherited)
        self.model = base.model
        self.run = describe_run(self.support, base.model)
        self.run.warm_start = self.warm.name if self.warm else None
        self.run.language = language
        self._own_collator = data_collator
        self._frozen: FrozenLayers | None = None
        self._warned_types: set[str] = set()
        self._student_steps: int | None = None
        self._encode_with(base.tokenizer, chosen)
        self._learn_from(self.support, taught=0)
        super().__init__(train_dataset, eval_dataset, model_init, **kwargs)
        if pseudo_labels is not None:
            pool = read_sentences(pseudo_labels)
            self.run.add_teaching(
                [(one.words, one.spans, one.ignored, one.line_starts) for one in pool],
                {"unlabeled_sentences": len(pool)},
            )
            self.learn_also(pool)

    # The steps of a training.

    def train(
        self, resume_from_checkpoint: Resume = None, trial: Trial = None, *args: Any, **kwargs: Any
    ) -> TrainOutput:
        """Train, as `Trainer.train`. `resume_from_checkpoint=True` finds the last whole checkpoint."""
        with self.training(resume_from_checkpoint, trial):
            self.fit_head()
            output = self.train_layers(trial, *args, **kwargs)
            self.calibrate()
        return output

    def fit_head(self) -> None:
        """Fit a new head to a warm encoder's states, from the names on. A cold one starts at the priors."""
        head = new_head(self.model)
        if head is None or self.resumed_from:
            return
        if self.trains_head_only or (self.prior and self.args.start_at_priors):
            head.load_state_dict(broadcast(self._fitted_head()._asdict()))
            self.run.head = "fitted" if self.trains_head_only else "started"
        elif self.args.start_at_priors:
            learned = [label for piece in self.train_rows.pieces for label in piece.labels if label != IGNORE]
            logger.info("The head starts at the frequencies of the labels.")
            likeliest = [label if label < len(head.bias) else self.labels.outside for label in learned]
            head.bias.data.copy_(prior_bias(torch.tensor(likeliest), len(head.bias)))
            self.run.head = "priors"

    def _fitted_head(self) -> Head:
        sentences = self.train_rows.sentences
        if not self.trains_head_only:  # The layers will learn from all of them.
            sentences = evenly_spread(sentences, _MOST_SENTENCES_TO_START)
        if self.prior and self.args.names_as_prior:
            self.run.names = self._label_words or {type_: [type_] for type_ in self.labels.types}
        if self.prior and not sentences:
            logger.info("The head comes from the names alone.")
            return self.prior.head().to(self.model.classifier.weight)
        evidence = self._read(self.model.base_model, sentences)
        logger.info(
            "Fitting the head: a logistic regression on %d of the encoder's states.", len(evidence.states)
        )
        return fit_head(evidence, self.labels, self.prior)

    def train_layers(self, trial: Trial = None, *args: Any, **kwargs: Any) -> TrainOutput:
        if not self.train_rows.sentences:  # The names were all that there is to learn from.
            return TrainOutput(0, 0.0, {})
        return super().train_layers(trial, *args, **kwargs)

    def calibrate(self) -> None:
        """Find the temperature that the span decoder's scores need, on the support set."""
        sentences = calibration_sentences(self.support or self.train_rows.sentences)
        if not sentences or self.demonstration.decoding.decoder != "spans":
            return
        logits, allowed, _ = self._read(self.model, sentences)
        is_entity = ~allowed[:, self.labels.outside]
        least = with_decoder(self.demonstration.decoding, "spans").temperature
        temperature = support_temperature(logits[is_entity], self.labels, least) if is_entity.any() else least
        (temperature,) = broadcast_object_list([temperature])
        self._set_decoding(replace(self.demonstration.decoding, temperature=temperature))

    def _read(self, model: PreTrainedModel, sentences: Sequence[Sentence]) -> Evidence:
        """The output of the model, or of its encoder, at each unit whose label is known."""
        tokenized = self.encoder.tokenize(sentences)
        with self.args.autocast():
            outputs = unit_outputs(model, tokenized, self.encoder, self._frozen)
        return Evidence.of(outputs, sentences, tokenized, self.labels)

    @property
    def can_train(self) -> bool:
        return super().can_train or (self.prior is not None and self._label_words is not None)

    # What is trained, and on what.

    @property
    def trains_head_only(self) -> bool:
        return 0 < self.run.frozen_layers == self.model.config.num_hidden_layers

    def default_steps(self) -> int | None:
        return 1 if self.trains_head_only else self._student_steps  # The head is fitted before its one epoch.

    def learn_also(self, sentences: Sequence[Sentence], repeats: int = 0, passes: int = 1) -> None:
        """Train on these beside the support set, which by default is repeated to a twentieth of them."""
        if unknown := sorted(set(span_types(sentences)) - set(self.labels.types)):
            raise DataError(
                f"The teacher gave the types {unknown}, and the support set has only {self.labels.types}. "
                "Label an example of each, or leave them out."
            )
        share = _PSEUDO_LABELS_PER_SUPPORT_SENTENCE * max(1, len(self.support))
        repeats = repeats or max(1, math.ceil(len(sentences) / share))
        self._learn_from([*self.support * repeats, *sentences], taught=len(sentences))
        steps = passes * self.args.steps_per_epoch(len(self.train_rows))
        self._student_steps = max(_LEAST_STUDENT_STEPS, steps)
        self.replan()

    def _learn_from(self, sentences: Sequence[Sentence], taught: int) -> None:
        self.train_rows = Rows(sentences, self.encoder, self.labels, self.args.label_all_tokens)
        layers = choose_layers(self.model, self.support, self.asked_args, self.warm is not None, taught)
        self.run.frozen_layers, self._reason_for_layers = layers

    def use_demonstration(self, demonstration: Demonstration) -> None:
        """Encode all rows anew, with another demonstration."""
        self._encode_with(self.processing_class, demonstration)
        self.train_rows = Rows(
            self.train_rows.sentences, self.encoder, self.labels, self.args.label_all_tokens
        )
        self.encode_validation()

    def _encode_with(self, tokenizer: PreTrainedTokenizerFast, demonstration: Demonstration) -> None:
        self.processing_class = DemoTokenizer.wrap(tokenizer, demonstration)
        collator = DemoDataCollator(self.processing_class, demonstration)
        self.data_collator = self._own_collator or collator
        self.encoder = collator.encoder
        self.labels = LabelSet(demonstration.labels)
        self.decoder = Decoder.of(demonstration, self.labels)
        self._suit(self.model)

    def _suit(self, model: PreTrainedModel) -> None:
        set_labels(model, self.demonstration.labels)
        if self.demonstration.attention == "shared":
            enable_sharing(model)

    def _set_decoding(self, decoding: Decoding) -> None:
        self.decoder.settings = decoding
        self.processing_class.demonstration = replace(self.demonstration, decoding=decoding)

    # What `FewShotTrainer` asks for.

    def prepare_model(self, model: PreTrainedModel) -> None:
        self._suit(model)
        if self.warm and self.warm.fits(model):
            self.warm.merge(model)

    def check_same_run(self, checkpoint: Path) -> None:
        """What the settings leave to `auto` follows the checkpoint, which may have had other defaults."""
        stored = Demonstration.from_pretrained(checkpoint)
        names: list[str] = []
        if self.args.tokenization == "auto" and stored.tokenization != self.demonstration.tokenization:
            names += _OF_THE_TOKENIZATION
        if self.args.tag_scheme == "auto" and stored.tag_scheme != self.demonstration.tag_scheme:
            names += ["tag_scheme", "labels"]
        resumed = replace(self.demonstration, **{name: getattr(stored, name) for name in names})
        check_same_run(checkpoint, self.run, resumed)
        if names:
            self.use_demonstration(resumed)
            self.replan()

    def resume_from(self, checkpoint: Path) -> None:
        stored = RunRecord.load(checkpoint / RUN_FILE)
        self.run.warm_start, self.run.head, self.run.names = stored.warm_start, stored.head, stored.names
        self.run.frozen_layers, self._reason_for_layers = stored.frozen_layers, "the resumed run did so"
        self._student_steps = self._student_steps and stored.planned_steps
        self._set_decoding(Demonstration.from_pretrained(checkpoint).decoding)

    @contextmanager
    def freezing(self) -> Iterator[None]:
        count = self.run.frozen_layers
        logger.info("Training %s, because %s.", self._describe_layers(), self._reason_for_layers)
        if not count:
            yield
            return
        self._frozen = FrozenLayers(self.model, count)
        try:
            with frozen_except(self.model.base_model, self._frozen.upper_layers):
                yield
        finally:
            self._frozen = None

    def _describe_layers(self) -> str:
        if not self.run.frozen_layers:
            return "the whole model"
        if self.trains_head_only:
            return "the head alone"
        layers = self.model.config.num_hidden_layers
        return f"the head and the top {layers - self.run.frozen_layers} of {layers} layers"

    def get_batch_samples(
        self, epoch_iterator: Iterator[Any], num_batches: int, device: torch.device
    ) -> tuple[list[Any], Any]:
        # The cache is filled only now, when a resumed run has its weights.
        reads_every_row = self.state.max_steps >= self.args.steps_per_epoch(len(self.train_rows))
        if self._frozen and self._frozen.is_empty and reads_every_row:
            with self.args.autocast():
                fill_cache(self._frozen, self.train_rows.pieces, self.encoder, self.model.device)
        return super().get_batch_samples(epoch_iterator, num_batches, device)

    def logits(self, model: nn.Module, inputs: Mapping[str, Tensor]) -> Tensor:
        """Frozen layers are computed once for each training sentence, and every time for any other."""
        frozen = self._frozen if model.training else None
        return token_outputs(model, inputs, self.demonstration, frozen)

    def summed_loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        if not self.train_rows.is_partial:
            return super().summed_loss(logits, labels)
        is_labelled = labels != IGNORE
        allowed = self.train_rows.allowed.to(labels.device)[labels[is_labelled]]
        return partial_cross_entropy(logits[is_labelled], allowed, self.args.label_smoothing_factor)

    def scored_rows(self, dataset: Examples) -> ScoredRows:
        sentences, has_gold = scored_sentences(dataset, self._tag_names)
        if unseen := sorted(set(span_types(sentences)) - set(self.decoder.types) - self._warned_types):
            self._warned_types.update(unseen)
            logger.warning("Training never saw the types %s. Their entities count as missed.", unseen)
        against_io = self.args.score_against_io
        return ScoredRows(sentences, self.encoder, self.decoder, self.data_collator, has_gold, against_io)

    def predictor(self) -> Tagger:
        """The trained model as a `Tagger`. It runs in the same precision as a saved one."""
        tagger = Tagger(self.unwrapped_model(), self.processing_class)
        tagger.run = self.current_run()
        return tagger

    def model_card(self, run: RunRecord, model_id: str | None) -> ModelCard:
        return tagger_card(self.demonstration, self.labels.names, run, model_id)
