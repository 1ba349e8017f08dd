"""`Tagger`: text in, entities out.

What needs torch is imported where it is used, so that an ONNX model starts without it.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypedDict, overload

import numpy as np
from huggingface_hub import ModelCard
from scipy.special import softmax

from ..checkpoints.onnx_files import ONNX_FILES
from ..checkpoints.published import PublishedModel, default_device
from ..data.batching import chunks
from ..data.schemes import Span, spans_to_tags
from ..data.sentences import Sentence
from ..demonstrations.demonstration import Demonstration
from ..demonstrations.record import PRECISIONS
from ..demonstrations.tokenization import has_marker
from ..demonstrations.tokenizer import DemoTokenizer, carried_record, load_tokenizer
from ..errors import DemoTrainerError, check_choice
from ..modeling.loading import default_max_length, length_limit
from ..modeling.onnx_model import OnnxModel, check_backend
from ..modeling.predictor import checked_threshold
from .blocks import BLOCK_LENGTH, blocks
from .card import tagger_card
from .decoding import Decoder, Tagged, with_decoder
from .encoding import Encoder, Input, Tokenized
from .inputs import checked_texts, checked_words
from .labels import LabelSet, are_placeholders, config_labels
from .reading import Backend, read_units

if TYPE_CHECKING:
    import torch
    from transformers import PreTrainedModel, PreTrainedTokenizerFast


class Entity(TypedDict):
    entity_group: str
    score: float
    word: str
    start: int
    end: int


class Tagger(PublishedModel):
    """Finds entities with a trained model and its demonstration, in texts of any length.

    If the model was saved with rules, their matches come first, with a score of 1.

    Args:
        model: A token-classification model.
        tokenizer: Its tokenizer, such as `trainer.processing_class` or `collator.tokenizer`.
        demonstration: By default the one that `tokenizer` carries, or none.
        batch_size: The most inputs per call of the model. By default their tokens decide.
        decoder: `spans` or `argmax`; by default the one that the model was trained for.
        precision: `float32` runs the model as it is. `fastest` runs a copy in bfloat16 where the hardware
            has instructions for it. By default the model's record decides.

    Example:
        >>> tagger = Tagger.from_pretrained(checkpoint)
        >>> tagger(["", " "])
        [[], []]
        >>> len(tagger.predict_tags([["Ada", "Lovelace", "wrote", "."]])[0])
        4
    """

    task: ClassVar[Literal["tagging", "classification"]] = "tagging"
    input_fields = ("text",)

    def __init__(
        self,
        model: PreTrainedModel | OnnxModel,
        tokenizer: PreTrainedTokenizerFast,
        demonstration: Demonstration | None = None,
        *,
        batch_size: int | None = None,
        decoder: str | None = None,
        precision: str | None = None,
    ) -> None:
        demonstration = demonstration or getattr(tokenizer, "demonstration", None)
        if demonstration is None and has_marker(tokenizer):
            demonstration = carried_record(tokenizer, Demonstration)
        labels = config_labels(model.config)
        limit = model.length_limit if isinstance(model, OnnxModel) else length_limit(model)
        if demonstration is None:
            demonstration = Demonstration.empty(tokenizer, labels, default_max_length(limit, tokenizer))
        elif demonstration.max_length > limit:
            # A collator sees only the tokenizer, which may not know how many positions the model has.
            room = limit - 2 - len(demonstration.input_ids)
            overlap = max(0, min(demonstration.window_overlap, room // 2))
            demonstration = replace(demonstration, max_length=limit, window_overlap=overlap)
        if are_placeholders(labels) and len(labels) == len(demonstration.labels):
            labels = list(demonstration.labels)
        if decoder not in (None, demonstration.decoding.decoder):
            demonstration = replace(demonstration, decoding=with_decoder(demonstration.decoding, decoder))
        if isinstance(model, OnnxModel):
            model.check_demonstration(demonstration)
        self.model = model
        self.tokenizer = DemoTokenizer.wrap(tokenizer, demonstration)
        self.demonstration = demonstration
        self.labels = LabelSet(labels)
        self.decoder = Decoder.of(demonstration, self.labels)
        self.types, self.word_pattern = self.decoder.types, demonstration.word_pattern
        self.batch_size = batch_size
        self.precision = precision or demonstration.precision
        check_choice("precision", self.precision, PRECISIONS)
        self._backend: Backend = _backend_of(model, demonstration, self.precision)
        self.encoder = Encoder(tokenizer, demonstration)

    @classmethod
    def from_pretrained(
        cls,
        name_or_path: str | os.PathLike[str],
        *,
        backend: str = "torch",
        device: str | int | torch.device | None = None,
        dtype: str | torch.dtype | None = None,
        batch_size: int | None = None,
        decoder: str | None = None,
        revision: str | None = None,
        token: str | bool | None = None,
        subfolder: str | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
        local_files_only: bool = False,
    ) -> Self:
        """Load a checkpoint, or any token-classification model, from a folder or the Hub.

        Args:
            name_or_path: A folder or a Hub id.
            backend: `torch`, or `onnx` for the files of `demo-trainer export`.
            device: By default a GPU, if there is one.
            dtype: By default the fastest that the hardware has natively; float32 for a model that reads
                word by word. ONNX also takes `int8`.
            batch_size: The most inputs per call of the model. By default their tokens decide.
            decoder: `spans` or `argmax`; by default the one that the model was trained for.
            revision: A branch, tag or commit on the Hub.
            token: For a private repository; by default the one you are logged in with.
            subfolder: Where the model is in its folder or repository.
            cache_dir: Where downloads are kept.
            local_files_only: Whether to use only what has been downloaded.
        """
        check_backend(backend, dtype)
        hub_kwargs: dict[str, Any] = {
            "revision": revision,
            "token": token,
            "subfolder": subfolder,
            "cache_dir": cache_dir,
            "local_files_only": local_files_only,
        }
        tokenizer = load_tokenizer(name_or_path, **hub_kwargs)
        if backend == "onnx":
            exported = OnnxModel.from_pretrained(name_or_path, dtype, device, **hub_kwargs)
            tagger = cls(exported, tokenizer, batch_size=batch_size, decoder=decoder)
            tagger._load_history(name_or_path, **hub_kwargs)
            return tagger
        from .models import load_model

        model = load_model(name_or_path, needs_head=True, dtype=dtype, **hub_kwargs)
        tagger = cls(
            model.to(default_device() if device is None else device),
            tokenizer,
            batch_size=batch_size,
            decoder=decoder,
            precision=None if dtype is None else "float32",
        )
        if isinstance(tokenizer, DemoTokenizer):
            tagger._load_history(name_or_path, **hub_kwargs)
        return tagger

    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, texts: str, batch_size: int | None = None, *, threshold: float | None = None
    ) -> list[Entity]: ...
    @overload
    def __call__(
        self, texts: Iterable[str], batch_size: int | None = None, *, threshold: float | None = None
    ) -> list[list[Entity]]: ...
    def __call__(
        self, texts: str | Iterable[str], batch_size: int | None = None, *, threshold: float | None = None
    ) -> Any:
        """The entities of a text, or a list of them for each of several.

        Args:
            texts: A text, or any number of them.
            batch_size: The most inputs per call of the model.
            threshold: Entities that score lower are left out.
        """
        found = self.stream(texts, batch_size, threshold=threshold)
        return next(found) if isinstance(texts, str) else list(found)

    def stream(
        self, texts: Iterable[str], batch_size: int | None = None, *, threshold: float | None = None
    ) -> Iterator[list[Entity]]:
        """Yield each text's entities in order, reading a few thousand texts ahead and no more."""
        least = checked_threshold(threshold) or 0
        for chunk in chunks(checked_texts(texts)):
            for text, found in zip(chunk, self._find(chunk, batch_size), strict=True):
                yield [
                    Entity(entity_group=type_, score=score, word=text[start:end], start=start, end=end)
                    for (start, end, type_), score in found.items()
                    if not score < least
                ]

    def tag_sentences(self, sentences: Iterable[Sentence], batch_size: int | None = None) -> Iterator[Tagged]:
        """For scoring: the entities of each labelled sentence, as a call with its raw text finds them."""
        for chunk in chunks(sentences, size=lambda one: len(one.words)):
            inputs = [one.text if one.is_raw else one for one in chunk]
            yield from map(Tagged.of, chunk, self._find(inputs, batch_size))

    def predict_tags(
        self, sentences: Iterable[Sequence[str]], batch_size: int | None = None
    ) -> list[list[str]]:
        """One BIO tag per word, for sentences that are split into words already."""
        tagged = self.tag_sentences(_as_sentences(sentences), batch_size)
        return [spans_to_tags(one.spans, len(one.sentence.words)) for one in tagged]

    def predict_spans(
        self, sentences: Iterable[Sequence[str]], batch_size: int | None = None
    ) -> list[list[Span]]:
        """The same as spans: the index of the first word, that of the word after the last, and the type."""
        return [one.spans for one in self.tag_sentences(_as_sentences(sentences), batch_size)]

    def predict_probabilities(
        self, sentences: Iterable[Sequence[str]], batch_size: int | None = None
    ) -> list[np.ndarray]:
        """For each sentence, the model's output at each word's first token: a column per `labels.names`."""
        outside = np.eye(len(self.labels.names))[self.labels.outside or 0]
        return [
            one.by_word(probabilities, one.words, outside)
            for chunk in chunks(checked_words(sentences))
            for one, probabilities in self.read(chunk, batch_size)
        ]

    def read(
        self, inputs: Sequence[Input], batch_size: int | None = None
    ) -> list[tuple[Tokenized, np.ndarray]]:
        """Each input as it was tokenized, and the probability of each label for each of its units."""
        tokenized = self.encoder.tokenize(inputs)
        size, width = batch_size or self.batch_size, len(self.labels.names)
        logits = read_units(self._backend, self.encoder, tokenized, width, size)
        return [(one, softmax(own, axis=-1)) for one, own in zip(tokenized, logits, strict=True)]

    def _find(self, inputs: Sequence[str | Sentence], batch_size: int | None) -> list[dict[Span, float]]:
        """Each input's entities, as spans of characters with their scores."""
        found: list[dict[Span, float]] = [{} for _ in inputs]
        parts = ((at, *block) for at, one in enumerate(inputs) for block in self._blocks(one))
        for chunk in chunks(parts, size=_block_size, limit=BLOCK_LENGTH):
            readings = self.read([block for _, _, block in chunk], batch_size)
            for (at, offset, _), (tokenized, probabilities) in zip(chunk, readings, strict=True):
                for (start, end, type_), score in self.decoder.entities(probabilities, tokenized).items():
                    found[at][Span(offset + start, offset + end, type_)] = score
        return found

    def _blocks(self, one: str | Sentence) -> Iterable[tuple[int, str | Sentence]]:
        is_text = isinstance(one, str) and self.demonstration.tokenization == "text"
        return blocks(str(one)) if is_text else [(0, one)]

    def export(self, folder: Path, dtypes: Sequence[str] = tuple(ONNX_FILES)) -> list[Path]:
        """Add ONNX files to the folder of this model. A shared demonstration is inside their graphs.

        Args:
            folder: Where the model has been saved.
            dtypes: Which to write: `float32`, `int8` or both.
        """
        from ..modeling.onnx_export import export_onnx
        from .backends import inference_module

        wrap = partial(inference_module, demonstration=self.demonstration)
        return export_onnx(self.model, folder, dtypes, wrap, self.demonstration.shared_ids)

    def _card(self, model_id: str | None) -> ModelCard:
        return tagger_card(self.demonstration, self.labels.names, self.run, model_id)

    def _write_model(self, folder: Path) -> None:
        if isinstance(self.model, OnnxModel):
            raise DemoTrainerError("An ONNX tagger has no weights to save. Load it with backend='torch'.")
        self.model.config.id2label = dict(enumerate(self.labels.names))
        self.model.config.label2id = {name: index for index, name in enumerate(self.labels.names)}
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)


def _as_sentences(sentences: Iterable[Sequence[str]]) -> Iterator[Sentence]:
    return (Sentence(tuple(words)) for words in checked_words(sentences))


def _block_size(part: tuple[int, int, str | Sentence]) -> int:
    _, _, block = part
    return len(block) if isinstance(block, str) else len(block.words)


def _backend_of(model: PreTrainedModel | OnnxModel, demonstration: Demonstration, precision: str) -> Backend:
    if isinstance(model, OnnxModel):
        return model
    from .backends import TorchBackend

    return TorchBackend(model, demonstration, precision)
