"""Labelling entities: a warm encoder's states, and the head that `train` would fit to them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from ..checkpoints.published import default_device
from ..data.schemes import Span, scheme_labels
from ..data.sentences import Sentence
from ..demonstrations.demonstration import Demonstration
from ..errors import DemoTrainerError, setting
from ..modeling.names import NameEncoder
from ..modeling.shared_attention import supports_sharing
from ..modeling.warm_start import WarmStart
from ..tagging.backends import StatesBackend
from ..tagging.calibration import calibration_sentences, support_temperature
from ..tagging.config import DemoConfig
from ..tagging.decoding import Decoder
from ..tagging.encoding import Encoder, Tokenized
from ..tagging.head import Evidence, Head
from ..tagging.labels import LabelSet
from ..tagging.layout import learn_cut_costs, multiline_types
from ..tagging.preparation import start_tagger
from ..tagging.prior import Prior, fit_head, name_vectors
from ..tagging.reading import read_units
from ..tagging.starting import Start, Support, choose_model, load_base
from ..tagging.trainer import DemoTrainer
from ..workflows.suggestion import rank_readings
from .answers import Answer, Kind, Types


class Taught(NamedTuple):
    """An answer in the forms that fitting needs."""

    answer: Answer
    labels: list[str]
    sentence: Sentence
    evidence: Evidence


@dataclass
class TaggedReading:
    tokenized: Tokenized
    states: Tensor
    taught: Taught | None = None  # Kept, since every later fit needs it again.


@dataclass(frozen=True)
class EntityModel:
    types: Types
    prior: Prior
    head: Head
    record: Demonstration
    decoder: Decoder

    def suggest(self, reading: TaggedReading) -> dict[Span, float]:
        return self.decoder.entities(self.head(reading.states).softmax(dim=1).numpy(), reading.tokenized)

    def rank(self, readings: Sequence[TaggedReading], count: int) -> list[int]:
        read = [(one.tokenized, self.head(one.states).softmax(dim=1).numpy()) for one in readings]
        return rank_readings(read, count)


class _Loaded(NamedTuple):
    name: str | os.PathLike[str]
    language: str | None
    warm: WarmStart
    record: Demonstration
    encoder: Encoder
    backend: StatesBackend
    names: NameEncoder


class EntityTask:
    """The model has no demonstration: one would change the states of every text whenever it changed.

    Args:
        texts: Their language picks the encoder, unless `model` names one.
        model: A Hub id or a folder.
        warm_start: As in `DemoConfig`. It must have a name head.
    """

    kind: Kind = "spans"

    def __init__(
        self, texts: Sequence[str], model: str | os.PathLike[str] | None = None, warm_start: str = "auto"
    ) -> None:
        self._texts, self._model = texts, model
        self._args = DemoConfig(demo_mode="none", warm_start=warm_start)

    @cached_property
    def _loaded(self) -> _Loaded:
        model, language = choose_model(self._model, self._texts, self._args, {})
        any_type = Support([], None, {"entity": ["entity"]})  # Each fit puts its own labels into the record.
        _, base, record, warm, _ = start_tagger(model, any_type, self._args, {})
        if warm is None or warm.name_encoder is None:
            raise DemoTrainerError(
                "Labelling starts from the types' names, and this model has no warm start that knows names. "
                f"Leave out {setting('model_name_or_path')}, or give a {setting('warm_start')} made for it."
            )
        backend = StatesBackend(base.model.to(default_device()), record, record.precision)
        encoder, names = Encoder(base.tokenizer, record), NameEncoder(warm.name_encoder)
        return _Loaded(base.model.config.name_or_path, language, warm, record, encoder, backend, names)

    def check_types(self, types: Types) -> None:
        if not types:
            raise DemoTrainerError("There must be at least one type.")

    def label_words(self, types: Types) -> Types:
        return types

    def read(self, texts: Sequence[str]) -> list[TaggedReading]:
        encoder, backend = self._loaded.encoder, self._loaded.backend
        tokenized = encoder.tokenize(texts)
        states = read_units(backend, encoder, tokenized, backend.width)
        # A copy each, so that a text which is kept does not hold on to its whole batch.
        return [TaggedReading(one, torch.tensor(own)) for one, own in zip(tokenized, states, strict=True)]

    def fit(
        self,
        types: Types,
        answers: Sequence[Answer],
        readings: Sequence[TaggedReading],
        start: EntityModel | None,
    ) -> EntityModel:
        labels = LabelSet(scheme_labels(types))
        if start is not None and start.types == types:
            prior, first = start.prior, start.head
        else:
            vectors = name_vectors(self._loaded.names, labels.types, types)
            prior, first = Prior(self._loaded.warm, labels, vectors), None

        taught = [_taught(answer, one, labels) for answer, one in zip(answers, readings, strict=True)]
        head = prior.head()
        if taught:
            head = fit_head(Evidence.joined([one.evidence for one in taught]), labels, prior, first)

        sentences = [one.sentence for one in taught]
        decoding = replace(
            self._loaded.record.decoding,
            multiline_types=tuple(multiline_types(sentences, reads_text=True)),
            cut_costs=learn_cut_costs(sentences, [one.tokenized for one in readings]),
            temperature=_temperature(head, taught, labels, self._loaded.record.decoding.temperature),
        )
        record = replace(self._loaded.record, labels=tuple(labels.names), decoding=decoding)
        return EntityModel(types, prior, head, record, Decoder.of(record, labels))

    def save(self, model: EntityModel, answers: Sequence[Answer], folder: Path) -> None:
        """The trainer gets the head as it is: a second fit would differ by rounding, in close calls."""
        loaded = self._loaded
        args = self._args.changed(output_dir=str(folder), overwrite_output_dir=True)
        base = load_base(loaded.name, args, {})
        loaded.warm.merge(base.model)
        if supports_sharing(base.model.config):
            args = args.changed(frozen_layers=base.model.config.num_hidden_layers)
        support = Support([_sentence(answer) for answer in answers], None, model.types)
        trainer = DemoTrainer(Start(support, base, model.record, loaded.warm, loaded.language), args)
        with trainer.training():
            trainer.model.classifier.load_state_dict(model.head._asdict())
            trainer.run.head, trainer.run.names = "fitted", model.types
        trainer.save_model()


def _sentence(answer: Answer) -> Sentence:
    return replace(Sentence.from_text(answer.item.text, answer.spans), labelled_types=answer.types)


def _taught(answer: Answer, reading: TaggedReading, labels: LabelSet) -> Taught:
    if reading.taught is None or reading.taught[:2] != (answer, labels.names):
        sentence = _sentence(answer)
        evidence = Evidence.of(reading.states, [sentence], [reading.tokenized], labels)
        reading.taught = Taught(answer, labels.names, sentence, evidence)
    return reading.taught


def _temperature(head: Head, taught: Sequence[Taught], labels: LabelSet, least: float) -> float:
    """As `DemoTrainer.calibrate` finds it."""
    chosen = set(calibration_sentences([one.sentence for one in taught]))
    if not chosen:
        return least
    states, allowed, _ = Evidence.joined([one.evidence for one in taught if one.sentence in chosen])
    is_entity = ~allowed[:, labels.outside]
    return support_temperature(head(states[is_entity]), labels, least) if is_entity.any() else least
