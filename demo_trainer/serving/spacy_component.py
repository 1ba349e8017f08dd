"""A tagger or a classifier as a component of a spaCy pipeline. The model is loaded when it is first used."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self


class Component:
    """Fills `doc.ents` or `doc.cats`. Entities that earlier components have set stay."""

    def __init__(self, model: str, threshold: float | None = None, **options: Any) -> None:
        self._source, self._threshold, self._options = model, threshold, options

    @cached_property
    def predictor(self) -> Any:  # Not `model`: spaCy looks at that before it has loaded a saved pipeline.
        from ..analysis.models import load_any

        return load_any(self._source, **self._options)

    @property
    def labels(self) -> tuple[str, ...]:
        """None until the model is loaded: spaCy asks before it has read a saved pipeline."""
        return tuple(self.predictor.types) if "predictor" in vars(self) else ()

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = 256) -> Iterator[Any]:
        model, stream = self.predictor, iter(docs)
        while batch := list(islice(stream, batch_size)):
            texts = [doc.text for doc in batch]
            if model.task == "tagging":
                for doc, entities in zip(batch, model(texts, threshold=self._threshold), strict=True):
                    _add_entities(doc, entities)
            else:
                for doc, scores in zip(batch, model.predict_probabilities(texts), strict=True):
                    doc.cats.update(zip(model.labels, scores.tolist(), strict=True))
            yield from batch

    def to_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        """The saved pipeline holds the model itself."""
        from ..analysis.models import load_any

        is_onnx = self._options.get("backend") == "onnx"
        model = load_any(self._source, revision=self._options.get("revision")) if is_onnx else self.predictor
        model.save_pretrained(path, onnx=is_onnx)

    def from_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        self._source = os.fspath(Path(path).resolve())
        vars(self).pop("predictor", None)
        return self


def _add_entities(doc: Any, entities: Iterable[dict[str, Any]]) -> None:
    """An entity that ends inside one of spaCy's tokens grows to it."""
    spans = list(doc.ents)
    taken = {at for span in spans for at in range(span.start, span.end)}
    for one in entities:
        span = doc.char_span(one["start"], one["end"], label=one["entity_group"], alignment_mode="expand")
        if span and taken.isdisjoint(place := range(span.start, span.end)):
            taken.update(place)
            spans.append(span)
    doc.set_ents(spans)
