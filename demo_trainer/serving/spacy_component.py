"""A tagger or a classifier as a component of a spaCy pipeline. The model is loaded when it is first used."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.training import Example

    from ..classification.classifier import Classifier
    from ..tagging.tagger import Entity, Tagger


class Component:
    """Fills `doc.ents` or `doc.cats`. Entities that earlier components have set stay.

    Args:
        model: A folder or Hub id.
        threshold: The least score of an entity. With several labels a text, `score` counts a label from here.
        **options: For `from_pretrained`: `backend`, `dtype`, `device` and `revision`.
    """

    def __init__(self, model: str, threshold: float | None = None, **options: str | None) -> None:
        self._source = model
        self._threshold = threshold
        self._options = options

    @cached_property
    def predictor(self) -> Tagger | Classifier:
        """Not named `model`: spaCy looks at that before it has read a saved pipeline."""
        return self._load(**self._options)

    def _load(self, **options: str | None) -> Tagger | Classifier:
        from ..analysis.models import load_any  # Not above: spaCy imports this module in every program.

        backend = options.pop("backend", None) or "torch"
        return cast("Tagger | Classifier", load_any(self._source, backend, **options))

    @property
    def labels(self) -> tuple[str, ...]:
        """The entity types, or the classes."""
        return tuple(self.predictor.types)

    @property
    def hide_labels(self) -> bool:
        """Keeps spaCy from asking for `labels` while the model is neither loaded nor in a folder.

        spaCy asks before it has read a saved pipeline, and the model that the config names may be gone.
        """
        is_in_folder = any(
            Path(self._source, name).is_file() for name in ("config.json", "demonstration.json")
        )
        return not is_in_folder and "predictor" not in vars(self)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        """Label a stream of documents, `batch_size` at a time."""
        from ..classification.classifier import Classifier

        model, stream = self.predictor, iter(docs)
        while batch := list(islice(stream, batch_size)):
            texts = [doc.text for doc in batch]
            if isinstance(model, Classifier):
                for doc, scores in zip(batch, model.predict_probabilities(texts), strict=True):
                    doc.cats.update(zip(model.labels, scores.tolist(), strict=True))
            else:
                for doc, entities in zip(batch, model(texts, threshold=self._threshold), strict=True):
                    _add_entities(doc, entities)
            yield from batch

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """The scores of spaCy's own `ner` or `textcat`, for `nlp.evaluate`.

        Args:
            examples: Documents with their predicted and their right labels.
            **options: For `Scorer.score_cats`, such as `positive_label`.
        """
        from spacy.scorer import Scorer, get_ner_prf

        from ..classification.classifier import Classifier

        model = self.predictor
        if not isinstance(model, Classifier):
            return get_ner_prf(examples)
        own: dict[str, Any] = {"labels": self.labels, "multi_label": model.multi_label}
        if model.multi_label:
            own["threshold"] = self._threshold
        return Scorer.score_cats(examples, "cats", **{**own, **options})

    def to_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        """Write the model itself into the folder `path`. spaCy's `exclude` has no effect."""
        is_onnx = self._options.get("backend") == "onnx"  # Such a model has no weights to save.
        model = self._load(revision=self._options.get("revision")) if is_onnx else self.predictor
        model.save_pretrained(path, onnx=is_onnx)

    def from_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        """Use the model in the folder `path` from now on. spaCy's `exclude` has no effect."""
        self._source = os.fspath(Path(path).resolve())
        vars(self).pop("predictor", None)
        return self


def _add_entities(doc: Doc, entities: Iterable[Entity]) -> None:
    """An entity that ends inside one of spaCy's tokens grows to it."""
    spans = list(doc.ents)
    taken = {token.i for span in spans for token in span}
    for one in entities:
        span = doc.char_span(one["start"], one["end"], label=one["entity_group"], alignment_mode="expand")
        tokens = {token.i for token in span or ()}
        if tokens and taken.isdisjoint(tokens):
            taken.update(tokens)
            spans.append(span)
    doc.set_ents(spans)
