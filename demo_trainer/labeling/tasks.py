"""What the loop needs of a tagger or a classifier: a frozen encoder, and a head that is quick to fit."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from torch import Tensor

from ..data.schemes import Span
from .answers import Answer, Kind, Types


class Reading(Protocol):
    """A text as the encoder has read it."""

    @property
    def states(self) -> Tensor: ...


class Model(Protocol):
    """A fitted head. It never changes, so any thread may use it."""

    @property
    def types(self) -> Types: ...

    def suggest(self, reading: Any) -> dict[Span, float]:
        """The spans that it finds, with their scores."""

    def rank(self, readings: Sequence[Any], count: int) -> list[int]:
        """The indices of the texts that would teach it most, best first."""


class Task(Protocol):
    """Its methods are called from one thread, and the first call loads the encoder."""

    @property
    def kind(self) -> Kind: ...

    def check_types(self, types: Types) -> None:
        """Refuse what could not be learned. This one does not load the encoder."""

    def label_words(self, types: Types) -> Types:
        """What to give `train`, for it to start as this task does."""

    def read(self, texts: Sequence[str]) -> Sequence[Reading]: ...

    def fit(self, types: Types, answers: Sequence[Answer], readings: Sequence[Any], start: Any) -> Model:
        """There is a reading for each answer. `start` is None, or an earlier model to go on from."""

    def save(self, model: Any, answers: Sequence[Answer], folder: Path) -> None:
        """Write a checkpoint that predicts what `model` suggests, in place of any model in the folder."""
