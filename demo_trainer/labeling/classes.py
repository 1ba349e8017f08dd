"""Labelling whole texts: a frozen sentence encoder, and the head of the method `contrastive`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from ..checkpoints.published import default_device
from ..classification.embedding import SentenceEncoder
from ..classification.head import Head, fit_head
from ..classification.pooling import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from ..classification.preparation import choose_classes
from ..classification.trainer import PromptTrainer
from ..classification.views import describe_classes, targets_of
from ..data.schemes import Span
from ..data.texts import LabelledText
from ..errors import DemoTrainerError
from ..modeling.languages import detect_language, model_for
from ..prompting.config import PromptConfig
from ..workflows.suggestion import rank_scores
from .answers import Answer, Kind, Types


class ClassReading(NamedTuple):
    length: int  # Of the text.
    states: Tensor  # Its embedding, as one row.


@dataclass(frozen=True)
class ClassModel:
    types: Types
    described: Tensor  # The embeddings of the classes' names or label words.
    head: Head
    multi_label: bool

    def _scores(self, embeddings: Tensor) -> Tensor:
        logits = self.head.logits(embeddings)
        return logits.sigmoid() if self.multi_label else logits.softmax(dim=1)

    def suggest(self, reading: ClassReading) -> dict[Span, float]:
        (scores,) = self._scores(reading.states).tolist()
        by_class = dict(zip(self.types, scores, strict=True))
        best = max(by_class, key=by_class.__getitem__)
        chosen = [name for name in by_class if by_class[name] >= 0.5] if self.multi_label else [best]
        return {Span(0, reading.length, name): by_class[name] for name in chosen}

    def rank(self, readings: Sequence[ClassReading], count: int) -> list[int]:
        scores = self._scores(torch.cat([one.states for one in readings]))
        return rank_scores(scores.numpy(), self.multi_label, count)


class ClassTask:
    """The head starts from the classes' names, which count as one example each.

    Args:
        texts: Their language picks the encoder, unless `model` names one.
        model: A sentence encoder's Hub id or folder.
        multi_label: Whether a text has any number of classes, and not exactly one.
    """

    def __init__(
        self, texts: Sequence[str], model: str | os.PathLike[str] | None = None, multi_label: bool = False
    ) -> None:
        self._texts, self._model, self._multi_label = texts, model, multi_label
        self.kind: Kind = "classes" if multi_label else "class"
        self._args = PromptConfig(method="contrastive", disable_tqdm=True)

    @cached_property
    def _encoder(self) -> SentenceEncoder:
        any_classes = self._args.changed(label_words={"yes": "yes", "no": "no"})  # Its own head is not used.
        model = self._model or model_for(detect_language(self._texts), DEFAULT_ENCODER, MULTILINGUAL_ENCODER)
        encoder = SentenceEncoder(model, any_classes, None, None, None, None, None, None, ())
        encoder.model.to(default_device())
        return encoder

    def check_types(self, types: Types) -> None:
        choose_classes([], list(types), self.label_words(types))

    def label_words(self, types: Types) -> Types:
        """A class's own name is spelled out as words. A number says nothing, and is left out."""
        given = {name: words for name, words in types.items() if words != [name]}
        spelled: Types = {name: [] for name in types}
        for one in describe_classes(list(types), given):
            spelled[str(one.label)].append(one.texts[0])
        return spelled

    def read(self, texts: Sequence[str]) -> list[ClassReading]:
        embeddings = self._encoder.embed([text.strip() for text in texts]).cpu()
        return [
            ClassReading(len(text), row[None].clone()) for text, row in zip(texts, embeddings, strict=True)
        ]

    def fit(
        self,
        types: Types,
        answers: Sequence[Answer],
        readings: Sequence[ClassReading],
        start: ClassModel | None,
    ) -> ClassModel:
        descriptions = describe_classes(list(types), self.label_words(types))
        if start is not None and list(start.types.items()) == list(types.items()):
            described = start.described
        else:
            described = self._encoder.embed([one.texts[0] for one in descriptions]).cpu()
        embeddings = torch.cat([*(one.states for one in readings), described])
        targets = targets_of([*map(self._example, answers), *descriptions], list(types))
        length = embeddings.norm(dim=1).mean()
        head = fit_head(embeddings / length, targets, self._multi_label)
        return ClassModel(types, described, Head(head.weight / length, head.bias), self._multi_label)

    def save(self, model: ClassModel, answers: Sequence[Answer], folder: Path) -> None:
        """A new trainer fits the same head. It takes no step, so the encoder stays as it is."""
        if self._multi_label and not answers:
            raise DemoTrainerError("Answer at least one text first.")
        settings = {"label_words": self.label_words(model.types), "num_train_epochs": 0}
        args = self._args.changed(output_dir=str(folder), overwrite_output_dir=True, **settings)
        support = [self._example(answer) for answer in answers]
        trainer = PromptTrainer(self._encoder.model.config.name_or_path, args, train_dataset=support or None)
        with trainer.training():
            trainer.save_model()

    def _example(self, answer: Answer) -> LabelledText:
        names = tuple(span.type for span in answer.spans)
        return LabelledText((answer.item.text.strip(),), names if self._multi_label else names[0])
