"""The tagger that the support set alone gives, and how it does on sentences that it has not seen."""

import copy
import math
import os
from collections.abc import Sequence
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.special import softmax
from transformers import PreTrainedModel

from ..data.sentences import Sentence, read_sentences
from ..demonstrations.tokenizer import load_tokenizer
from ..errors import DemoTrainerError, setting
from ..modeling.loading import DEFAULT_MODEL, HUB_OPTIONS, ModelSource
from ..modeling.warm_start import WarmStart, choose_warm_start
from ..tagging.backends import word_states
from ..tagging.config import DemoConfig
from ..tagging.encoding import IGNORE
from ..tagging.head import fit_to_states
from ..tagging.losses import label_masks
from ..tagging.models import load_model, set_labels
from ..tagging.tagger import Tagger
from ..tagging.trainer import DemoTrainer

MENTION_LABELS = ("O", "B-mention", "I-mention")

_FOLDS = 5
_MOST_CHECKED_SENTENCES = 200


class Reading(NamedTuple):
    """A row per word: the tagger's probabilities, and the mention head's log-odds of being in a mention."""

    probabilities: np.ndarray
    mention_odds: np.ndarray


class _Fitted(NamedTuple):
    tagger: Tagger
    warm: WarmStart | None
    left_out: list[np.ndarray]


class FirstTagger:
    """It is trained when it is first needed, by all processes. `options` are those of `DemoTrainer`.

    Without a support set it is the warm start's mention head, and knows no types.
    """

    def __init__(
        self,
        support: Any,
        model: ModelSource | None,
        args: DemoConfig,
        steps: int | None,
        options: dict[str, Any],
    ) -> None:
        if steps is not None and steps < 1:
            raise DemoTrainerError(f"{setting('proposer_steps')} is {steps}. Ask for at least 1.")
        self._dataset, self._model, self._args, self._options = support, model, args, options
        self.steps, self.support = steps, [] if support is None else read_sentences(support)
        self.checked = self.support[:: max(1, math.ceil(len(self.support) / _MOST_CHECKED_SENTENCES))]

    @property
    def tagger(self) -> Tagger:
        return self._fitted.tagger

    @property
    def has_mention_head(self) -> bool:
        return self._fitted.warm is not None

    @property
    def left_out(self) -> list[np.ndarray]:
        """The probabilities for each sentence of `checked`, from a head that was fitted without it."""
        return self._fitted.left_out

    def read(self, sentences: Sequence[Sequence[str]]) -> list[Reading]:
        tagger, warm, _ = self._fitted
        head, readings = tagger.model.classifier.state_dict(), []  # type: ignore[union-attr]
        for states in _states(tagger, sentences):
            odds = np.zeros(len(states))
            if warm:
                mention = {name: warm.heads[f"mention.{name}"] for name in ("weight", "bias")}
                outside = softmax(_logits(mention, states), axis=1)[:, 0]
                odds = np.log(1 - outside + 1e-4) - np.log(outside + 1e-4)
            readings.append(Reading(softmax(_logits(head, states), axis=1), odds))
        return readings

    @cached_property
    def _fitted(self) -> _Fitted:
        return self._train() if self.support else self._mention_head()

    def _train(self) -> _Fitted:
        with TemporaryDirectory() as folder:
            args = self._args.for_scratch_run(folder).changed(
                max_steps=self.steps or -1, num_train_epochs=-1.0, frozen_layers=None
            )
            model = copy.deepcopy(self._model)
            trainer = DemoTrainer(model, args, train_dataset=self._dataset, **self._options)
            # Before training: an encoder that has learned a sentence would give its labels away.
            left_out = leave_out(Tagger(trainer.model, trainer.processing_class), self.checked)
            trainer.progress.title = "First tagger"
            trainer.train()
        fitted = _Fitted(Tagger(trainer.model, trainer.processing_class), trainer.warm, left_out)
        # A trainer is in reference cycles, which would keep these until the student needs their memory.
        trainer.accelerator.free_memory()
        trainer.optimizer = trainer.lr_scheduler = None
        return fitted

    def _mention_head(self) -> _Fitted:
        source, args = self._model or DEFAULT_MODEL, self._args
        options = {"token": args.hub_token, **(self._options.get("model_init_kwargs") or {})}
        is_name = isinstance(source, str | os.PathLike)
        model: PreTrainedModel = load_model(source, **options) if is_name else copy.deepcopy(source)
        if not (warm := choose_warm_start(args.warm_start, model, False, args.hub_token)):
            raise DemoTrainerError(
                "Without labelled sentences, spans come from a warm start, and this model has none. "
                f"Use the default model and {setting('warm_start')}, or label a few sentences."
            )
        warm.merge(model)
        set_labels(model, MENTION_LABELS)
        model.classifier.load_state_dict({name: warm.heads[f"mention.{name}"] for name in ("weight", "bias")})
        tokenizer = self._options.get("processing_class") or model.config.name_or_path
        if isinstance(tokenizer, str | os.PathLike):
            tokenizer = load_tokenizer(tokenizer, **{key: options.get(key) for key in HUB_OPTIONS})
        return _Fitted(Tagger(model.to(args.device), tokenizer, decoder="spans"), None, [])


def leave_out(tagger: Tagger, sentences: Sequence[Sentence]) -> list[np.ndarray]:
    """Cross-validate a head on the encoder's states. A lone sentence gets equal probabilities."""
    states, size = _states(tagger, [one.words for one in sentences]), len(tagger.labels.names)
    allowed, open_ids = label_masks(tagger.labels, sentences)
    labels = np.concatenate(
        [tagger.labels.encode(one, open_id=id_) for one, id_ in zip(sentences, open_ids, strict=True)]
    )
    lengths = [len(one.words) for one in sentences]
    words, folds = np.concatenate(states), np.repeat(np.arange(len(sentences)) % _FOLDS, lengths)
    logits = np.zeros((len(words), size))
    for fold in np.unique(folds):
        if (kept := (folds != fold) & (labels != IGNORE)).any():
            head = fit_to_states(torch.from_numpy(words[kept]), allowed[labels[kept]])
            logits[folds == fold] = _logits(head, words[folds == fold])
    return np.split(softmax(logits, axis=1), np.cumsum(lengths)[:-1])


def _states(tagger: Tagger, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
    return word_states(tagger.model, tagger.tokenizer, tagger.demonstration, sentences)


def _logits(head: dict[str, torch.Tensor], states: np.ndarray) -> np.ndarray:
    weight, bias = (head[name].float().cpu().numpy() for name in ("weight", "bias"))
    return states @ weight.T + bias
