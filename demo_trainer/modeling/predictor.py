"""What a `Tagger` and a `Classifier` have in common."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, Literal, Protocol, runtime_checkable

from ..checkpoints.run_record import RunRecord
from ..errors import DemoTrainerError


@runtime_checkable
class Predictor(Protocol):
    """A trained model that labels text.

    Example:
        >>> from demo_trainer import Tagger
        >>> predictor: Predictor = Tagger.from_pretrained(checkpoint)
        >>> predictor.task, predictor.types
        ('tagging', ['LOC', 'ORG', 'PER'])
    """

    task: ClassVar[Literal["tagging", "classification"]]
    run: RunRecord | None

    @property
    def types(self) -> Sequence[str]:
        """The entity types, or the classes."""

    @property
    def input_fields(self) -> Sequence[str]:
        """The names of an input's texts: `text`, or `text_a` and `text_b`."""

    @property
    def word_pattern(self) -> str | None:
        """How a text is split into words, if it is."""

    def stream(
        self, inputs: Iterable[Any], /, batch_size: int | None = None, *, threshold: float | None = None
    ) -> Iterator[Any]:
        """Each input's prediction, in order.

        Args:
            inputs: Texts, or pairs of texts. They are read as they are needed.
            batch_size: The most inputs per call of the model.
            threshold: Leave out what scores below it.
        """

    def save_pretrained(self, save_directory: str | os.PathLike[str], *, onnx: bool = False) -> None:
        """Write the model into a folder.

        Args:
            save_directory: The folder. A model that is there is replaced.
            onnx: Write the float32 and int8 exports too.
        """


def checked_threshold(threshold: float | None) -> float | None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise DemoTrainerError(f"The threshold is {threshold}. Scores are probabilities: give 0 to 1.")
    return threshold
