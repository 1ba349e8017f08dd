"""The answer to each route of the server."""

import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..classification.classifier import Classifier, Prediction
from ..errors import DataError
from ..modeling.predictor import checked_threshold
from ..tagging.tagger import Entity, Tagger
from .batching import Batcher
from .inference import Parameters, read_input
from .label_studio import Project

logger = logging.getLogger(__name__)

Body = Mapping[str, object]


class Service:
    """Turns the parsed body of a request into the JSON text of its answer. It keeps nothing of either."""

    def __init__(self, model: Tagger | Classifier, threshold: float | None, version: str) -> None:
        self._model = model
        self._threshold = checked_threshold(threshold)
        self._version = version
        # A result is a tagger's list of entities, or a classifier's row of probabilities.
        predict: Any = model.predict_probabilities if isinstance(model, Classifier) else model
        self._batcher: Batcher[Any] = Batcher(predict)

    async def infer(self, body: Body) -> str:
        model, given = self._model, body.get("inputs")
        parameters = Parameters.read(body.get("parameters") or {}, model, self._threshold)
        inputs = [read_input(one, model) for one in (given if isinstance(given, list) else [given])]
        gives_one_label = isinstance(model, Classifier) and not model.multi_label and parameters.top_k == 0

        def finish(results: Sequence[Any]) -> str:
            shown = (self._shown(one, parameters) for one in results)
            if isinstance(given, list) and gives_one_label:  # As the stock pipeline.
                return _json_list(labels[0] for labels in shown)
            if isinstance(given, list) or isinstance(model, Classifier):
                return _json_list(shown)  # `InferenceClient` expects one text's labels inside a list too.
            return _json_list(next(shown))

        return await self._batcher(inputs, finish)

    async def set_up(self, body: Body) -> str:
        project = Project.from_config(body.get("schema"), self._model)
        if missing := [name for name in self._model.types if name not in project.labels]:
            logger.warning("The project lacks the labels %s, so their predictions are left out.", missing)
        return json.dumps({"model_version": self._version})

    async def pre_annotate(self, body: Body) -> str:
        project = Project.from_config(body.get("label_config"), self._model)
        tasks = body.get("tasks")
        if not isinstance(tasks, list):
            raise DataError("`tasks` must be a list.")
        parameters = Parameters(self._threshold)

        def finish(results: Sequence[Any]) -> str:
            shown = (self._shown(one, parameters) for one in results)
            predictions = _json_list(project.prediction(one, self._version) for one in shown)
            return f'{{"results": {predictions}, "model_version": {json.dumps(self._version)}}}'

        return await self._batcher([project.texts_of(task) for task in tasks], finish)

    async def ignore(self, body: Body) -> str:
        """Label Studio reports each annotation, for backends that train."""
        return json.dumps({"status": "ignored"})

    def _shown(self, result: Any, parameters: Parameters) -> list[Entity] | list[Prediction]:
        if isinstance(self._model, Classifier):
            return parameters.labels(result, self._model)
        return parameters.entities(result)


def _json_list(items: Iterable[object]) -> str:
    """Item by item: one long call of `json.dumps` would stop all other threads."""
    return f"[{', '.join(map(json.dumps, items))}]"
