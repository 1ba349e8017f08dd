"""The tagger that the support set and the names give, and how it does on sentences that it has not seen."""

import copy
from collections.abc import Sequence
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch

from ..data.alignment import covering
from ..data.batching import evenly_spread
from ..data.sentences import Sentence
from ..errors import DemoTrainerError, setting
from ..modeling.loading import ModelSource
from ..tagging.backends import StatesBackend
from ..tagging.config import DemoConfig
from ..tagging.encoding import Tokenized
from ..tagging.head import Evidence
from ..tagging.labels import LabelSet
from ..tagging.preparation import start_tagger
from ..tagging.prior import fit_head
from ..tagging.reading import read_units
from ..tagging.starting import Support, check_names
from ..tagging.tagger import Tagger
from ..tagging.trainer import DemoTrainer

_FOLDS = 5
_MOST_CHECKED_SENTENCES = 200


class Reading(NamedTuple):
    """What the first tagger makes of a sentence.

    Attributes:
        sentence: What was read. Raw text is also cut where the tagger ends an entity inside a word.
        probabilities: A row for each of its words.
    """

    sentence: Sentence
    probabilities: np.ndarray


class _Fitted(NamedTuple):
    tagger: Tagger
    left_out: list[np.ndarray]


class FirstTagger:
    """It is trained when it is first needed, by all processes. `options` are those of `DemoTrainer`."""

    def __init__(
        self,
        support: Support,
        model: ModelSource | None,
        args: DemoConfig,
        steps: int | None,
        options: dict[str, Any],
    ) -> None:
        if steps is not None and steps < 1:
            raise DemoTrainerError(f"{setting('proposer_steps')} is {steps}. Ask for at least 1.")
        self._given, self._model, self._args, self._options = support, model, args, options
        self.steps, self.support = steps, support.sentences
        self.checked = evenly_spread(self.support, _MOST_CHECKED_SENTENCES)

    @property
    def tagger(self) -> Tagger:
        return self._fitted.tagger

    @property
    def left_out(self) -> list[np.ndarray]:
        """The probabilities for each sentence of `checked`, from a head that was fitted without it."""
        return self._fitted.left_out

    def read(self, sentences: Sequence[Sentence]) -> list[Reading]:
        tagger, readings = self.tagger, []
        for sentence, (one, probabilities) in zip(sentences, tagger.read(sentences), strict=True):
            found = tagger.decoder.entities(probabilities, one, rules=False)
            cut, _ = sentence.cut_for(list(found))
            readings.append(Reading(cut, word_probabilities(probabilities, one, cut, tagger.labels)))
        return readings

    @cached_property
    def _fitted(self) -> _Fitted:
        with TemporaryDirectory() as folder:
            args = self._args.for_scratch_run(folder).changed(
                max_steps=self.steps or -1, num_train_epochs=-1.0, frozen_layers=None
            )
            start = start_tagger(copy.deepcopy(self._model), self._given, args, self._options)
            if not self.support:
                check_names(start, args)
            trainer = DemoTrainer(start, args, **self._options)
            # Before training: an encoder that has learned a sentence would give its labels away.
            left_out = leave_out(trainer, self.checked)
            trainer.progress.title = "First tagger"
            trainer.train()
        tagger = Tagger(trainer.model, trainer.processing_class)
        # A trainer is in reference cycles, which would keep these until the student needs their memory.
        trainer.accelerator.free_memory()
        trainer.optimizer = trainer.lr_scheduler = None
        return _Fitted(tagger, left_out)


def leave_out(trainer: DemoTrainer, sentences: Sequence[Sentence]) -> list[np.ndarray]:
    """Cross-validate a head on the encoder's states. A lone sentence gets what the names say."""
    labels, tokenized = trainer.labels, trainer.encoder.tokenize(sentences)
    backend = StatesBackend(trainer.model, trainer.demonstration, trainer.demonstration.precision)
    states = [torch.from_numpy(one) for one in read_units(backend, trainer.encoder, tokenized, backend.width)]
    parts = [Evidence.of(own, [sentences[at]], [tokenized[at]], labels) for at, own in enumerate(states)]
    heads = []
    for fold in range(min(_FOLDS, len(sentences))):
        nothing = Evidence(*(rows[:0] for rows in parts[0]))
        kept = [one for at, one in enumerate(parts) if at % _FOLDS != fold]
        heads.append(fit_head(Evidence.joined([nothing, *kept]), labels, trainer.prior))
    of_units = [heads[at % _FOLDS](own).softmax(dim=1).numpy() for at, own in enumerate(states)]
    return [word_probabilities(*one, labels) for one in zip(of_units, tokenized, sentences, strict=True)]


def word_probabilities(
    of_units: np.ndarray, tokenized: Tokenized, sentence: Sentence, labels: LabelSet
) -> np.ndarray:
    """A word's type is the mean opinion of its units. Whether it begins an entity is its first one's."""
    columns = labels.columns()
    same_type = columns @ columns.T + np.diag(1 - columns.sum(axis=1))
    of_labels = of_units.astype(float) + 1e-30
    of_types = of_labels @ same_type
    rows = np.eye(len(labels.names))[[labels.outside or 0] * len(sentence.words)]
    for row, word in zip(rows, sentence.written()[1], strict=True):
        first, last = covering(tokenized.units, *word)
        if first < last:
            row[:] = np.exp(np.log(of_types[first:last]).mean(axis=0)) * of_labels[first] / of_types[first]
    return rows / rows.sum(axis=1, keepdims=True)
