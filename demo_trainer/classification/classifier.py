"""`Classifier`: text in, label out."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeAlias, TypedDict

import numpy as np
from huggingface_hub import ModelCard

from ..checkpoints.checkpoints import MEMBER_FOLDER
from ..checkpoints.onnx_files import ONNX_FILES
from ..checkpoints.published import PublishedModel, default_device
from ..data.batching import chunks
from ..data.inputs import FIELDS, refuse_table
from ..data.labels import Label
from ..data.words import repair_surrogates
from ..demonstrations.record import find_record, is_count, read_record, record_task, write_record
from ..demonstrations.tokenizer import carried_record, load_stock_tokenizer
from ..errors import CheckpointError, DataError, DemoTrainerError
from ..modeling.onnx_model import OnnxModel, check_backend
from ..modeling.predictor import checked_threshold
from ..prompting.prompt import Prompt
from .card import classifier_card
from .member import Member

if TYPE_CHECKING:
    import torch
    from transformers import PreTrainedModel, PreTrainedTokenizerFast

ENSEMBLE_TASK = "classification_ensemble"
MOST_MEMBERS = 100


class Prediction(TypedDict):
    label: str | None
    score: float


Input: TypeAlias = str | Sequence[str] | Mapping[str, str]  # A text, a pair, or a row with their fields.
Answer: TypeAlias = Prediction | list[Prediction]  # A list from a model with several labels a text.


class Classifier(PublishedModel):
    """Labels texts or pairs. It averages over its frozen demonstration sets, so a result never changes.

    Args:
        model: A trained model.
        tokenizer: Its tokenizer, such as `trainer.processing_class` or `collator.tokenizer`.
        prompt: By default the one that `tokenizer` carries.
        batch_size: The most inputs per call of the model. By default their tokens decide.
        precision: `float32` runs the model as it is. `fastest` multiplies in bfloat16 where the hardware has
            instructions for it. By default the model's record decides.

    Example:
        >>> classifier = Classifier.from_pretrained(classifier_checkpoint)
        >>> classifier("The handle came off on the second day.")["label"]
        'negative'
    """

    task: ClassVar[Literal["tagging", "classification"]] = "classification"
    word_pattern = None

    def __init__(
        self,
        model: PreTrainedModel | OnnxModel,
        tokenizer: PreTrainedTokenizerFast,
        prompt: Prompt | None = None,
        *,
        batch_size: int | None = None,
        precision: str | None = None,
    ) -> None:
        carried = getattr(tokenizer, "demonstration", None)
        prompt = prompt or carried or carried_record(tokenizer, Prompt)
        self.members = [Member(model, tokenizer, prompt, precision)]
        self.labels = self.types = prompt.labels
        self.multi_label = prompt.multi_label
        self.input_fields, self.batch_size = FIELDS[prompt.texts], batch_size

    @classmethod
    def from_pretrained(
        cls,
        name_or_path: str | os.PathLike[str],
        *,
        backend: str = "torch",
        device: str | int | torch.device | None = None,
        dtype: str | torch.dtype | None = None,
        batch_size: int | None = None,
        revision: str | None = None,
        token: str | bool | None = None,
        subfolder: str | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
        local_files_only: bool = False,
    ) -> Self:
        """Load a checkpoint or an ensemble from a folder or the Hub.

        Args:
            name_or_path: A folder or a Hub id.
            backend: `torch`, or `onnx` for the files of `demo-trainer export`.
            device: By default a GPU, if there is one.
            dtype: By default the fastest that the hardware has natively for a new `contrastive` model, and
                else float32. ONNX also takes `int8`.
            batch_size: The most inputs per call of the model. By default their tokens decide.
            revision: A branch, tag or commit on the Hub.
            token: For a private repository; by default the one you are logged in with.
            subfolder: Where the model is in its folder or repository.
            cache_dir: Where downloads are kept.
            local_files_only: Whether to use only what has been downloaded.
        """
        check_backend(backend, dtype)
        hub: dict[str, Any] = {
            "revision": revision,
            "token": token,
            "cache_dir": cache_dir,
            "local_files_only": local_files_only,
        }
        record = find_record(name_or_path, subfolder=subfolder, **hub)
        folders = [subfolder]
        if record_task(record) == ENSEMBLE_TASK:
            checks = {"members": lambda value: is_count(value) and 1 < value <= MOST_MEMBERS}
            count = read_record(record, ENSEMBLE_TASK, checks)["members"]
            folders = [Path(subfolder or "", MEMBER_FOLDER.format(at)).as_posix() for at in range(count)]
        loaded, precision = [], None if dtype is None else "float32"
        for folder in folders:
            prompt = Prompt.from_pretrained(name_or_path, subfolder=folder, **hub)
            if backend == "onnx":
                _check_exportable(prompt)
                model = OnnxModel.from_pretrained(name_or_path, dtype, device, subfolder=folder, **hub)
            else:
                from ..prompting.models import load_model  # Not above: an ONNX model runs without torch.

                options = {"dtype": dtype, "subfolder": folder, **hub}
                model = load_model(name_or_path, prompt.has_mask, needs_head=True, **options)
                model.to(default_device() if device is None else device)
            tokenizer = load_stock_tokenizer(name_or_path, subfolder=folder, **hub)
            loaded.append(cls(model, tokenizer, prompt, batch_size=batch_size, precision=precision))
        classifier = loaded[0]
        classifier.members = [one.members[0] for one in loaded]
        if len({(member.prompt.labels, member.prompt.texts) for member in classifier.members}) > 1:
            advice = "Copy the ensemble again."
            raise CheckpointError(f"The members of {name_or_path} have different labels. {advice}")
        classifier._load_history(name_or_path, subfolder=subfolder, **hub)
        return classifier

    def __call__(
        self,
        inputs: Input | Iterable[Input],
        batch_size: int | None = None,
        *,
        threshold: float | None = None,
    ) -> Any:
        """The `label` and `score` of an input, or a list of them for several.

        A `multi_label` model gives each input a list: the labels that reach `threshold`, with the best first.

        Args:
            inputs: One or several. An input is a string; for pairs, a tuple of two strings or a dict with
                `text_a` and `text_b`.
            batch_size: The most inputs per call of the model; by default the classifier's own.
            threshold: Below this score, the `label` is None, for "none of these". By default it is 0, or
                0.5 for a `multi_label` model.
        """
        predictions = list(self.stream(inputs, batch_size, threshold=threshold))
        return predictions[0] if self._is_one(inputs) else predictions

    def stream(
        self, inputs: Iterable[Input], batch_size: int | None = None, *, threshold: float | None = None
    ) -> Iterator[Answer]:
        """Yield each input's prediction in order, reading a few thousand ahead and no more.

        Args:
            inputs: Texts or pairs, such as the lines of an open file.
            batch_size: The most inputs per call of the model; by default the classifier's own.
            threshold: The least score of a label, as in a call.
        """
        checked_threshold(threshold)
        for logits in self._logits(inputs, batch_size):
            for scores in self.members[0].prompt.decoding.probabilities(logits):
                yield self.decide(scores, threshold)

    def decide(self, scores: np.ndarray, threshold: float | None = None) -> Answer:
        """The prediction that a call gives for these scores.

        Args:
            scores: One row of `predict_probabilities`.
            threshold: The least score of a label, as in a call.
        """
        least = 0.5 * self.multi_label if threshold is None else threshold
        best = np.argsort(-scores, kind="stable")[: (scores >= least).sum()]
        if self.multi_label:
            return [Prediction(label=self.labels[at], score=float(scores[at])) for at in best]
        return Prediction(label=self.labels[best[0]] if len(best) else None, score=float(scores.max()))

    def predict_logits(self, inputs: Iterable[Input], batch_size: int | None = None) -> np.ndarray:
        """A row per input and a column per label of `labels`: the mean over windows, sets and members.

        Args:
            inputs: Texts or pairs.
            batch_size: The most inputs per call of the model; by default the classifier's own.
        """
        no_rows = np.empty((0, len(self.labels)), np.float32)
        return np.concatenate([no_rows, *self._logits(inputs, batch_size)])

    def predict_probabilities(self, inputs: Iterable[Input], batch_size: int | None = None) -> np.ndarray:
        """A row per input and a column per label of `labels`. "None of these" has what a row lacks to 1.

        Args:
            inputs: Texts or pairs.
            batch_size: The most inputs per call of the model; by default the classifier's own.
        """
        return self.members[0].prompt.decoding.probabilities(self.predict_logits(inputs, batch_size))

    def _logits(self, inputs: Iterable[Input], batch_size: int | None) -> Iterator[np.ndarray]:
        refuse_table(inputs)
        rows = (self._texts(one, at) for at, one in enumerate([inputs] if self._is_one(inputs) else inputs))
        for chunk in chunks(rows, size=lambda texts: sum(map(len, texts))):
            size = batch_size or self.batch_size
            by_member = [one.logits(chunk, size, report=not at) for at, one in enumerate(self.members)]
            yield np.mean(by_member, axis=0)

    def _is_one(self, inputs: object) -> bool:
        is_pair = isinstance(inputs, tuple) and len(inputs) == 2 and isinstance(inputs[0], str)
        return isinstance(inputs, str | Mapping) or (is_pair and self.members[0].prompt.texts == 2)

    def _texts(self, given: object, index: int) -> tuple[str, ...]:
        fields = self.input_fields
        texts = [given.get(name) for name in fields] if isinstance(given, Mapping) else given
        texts = texts if isinstance(texts, list | tuple) else [texts]
        if len(texts) != len(fields) or not all(isinstance(text, str) for text in texts):
            pair = "a tuple of two strings, or a dict with text_a and text_b"
            wanted = "a string" if len(fields) == 1 else pair
            raise DataError(f"Input {index} is {given!r:.60}. Give {wanted}.")
        return tuple(repair_surrogates(str(text)) for text in texts)

    def _check_exportable(self) -> None:
        _check_exportable(self.members[0].prompt)

    def export(self, folder: Path, dtypes: Sequence[str] = tuple(ONNX_FILES)) -> list[Path]:
        """Add ONNX files to the folder of this model, and return their paths.

        Args:
            folder: Where the model has been saved.
            dtypes: Which to write: `float32`, `int8` or both.
        """
        from ..modeling.onnx_export import export_onnx

        self._check_exportable()
        return export_onnx(self.members[0].model, folder, dtypes)

    def _write_model(self, folder: Path) -> None:
        for at, member in enumerate(self.members):
            target = folder / MEMBER_FOLDER.format(at) if self.members[1:] else folder
            if isinstance(member.model, OnnxModel):
                raise DemoTrainerError("An ONNX model has no weights to save. Load it with backend='torch'.")
            member.model.save_pretrained(target)
            member.tokenizer.save_pretrained(target)
        if self.members[1:]:
            write_record({"members": len(self.members)}, folder, ENSEMBLE_TASK)

    def _card(self, model_id: str | None) -> ModelCard:
        return classifier_card([member.prompt for member in self.members], self.run, model_id)


def label_of(prediction: Answer) -> Label:
    """A prediction's label as a labelled text has it. Below a threshold, there is none."""
    if isinstance(prediction, list):
        return tuple(sorted(str(one["label"]) for one in prediction))
    return () if prediction["label"] is None else prediction["label"]


def _check_exportable(prompt: Prompt) -> None:
    if prompt.has_mask or prompt.texts == 2:
        raise DemoTrainerError(
            "A classifier with a prompt, or of pairs, does not run with ONNX. Use the method contrastive."
        )
