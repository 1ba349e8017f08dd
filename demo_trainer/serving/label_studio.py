"""What a Label Studio project calls its fields, and predictions under those names."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self
from xml.etree import ElementTree

from ..analysis.writers import label_studio_prediction
from ..errors import DataError
from ..modeling.predictor import Predictor

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Project:
    """`keys` are the fields of a task's data, and `labels` maps the model's names to the project's."""

    from_name: str
    to_name: str
    keys: list[str]
    labels: dict[str, str]

    @classmethod
    def from_config(cls, config: Any, model: Predictor) -> Self:
        """Of several controls, the one that shares most labels with the model is filled."""
        tag, root = "labels" if model.task == "tagging" else "choices", _parse(config)
        texts = {one.get("name"): one.get("value", "") for one in root.iter() if one.tag.lower() == "text"}
        found = []
        for control in (one for one in root.iter() if one.tag.lower() == tag):
            targets = [
                name for name in control.get("toName", "").replace(" ", "").split(",") if name in texts
            ]
            names = list(dict.fromkeys([*targets, *texts]))[: len(model.input_fields)]
            if targets and len(names) == len(model.input_fields):
                keys = [texts[name].removeprefix("$") for name in texts if name in names]
                found.append(cls(control.get("name", ""), targets[0], keys, _labels(control, model)))
        if not found or not (best := max(found, key=lambda one: len(one.labels))).labels:
            raise DataError(
                f"The labelling config needs <{tag.title()}> for a <Text>, with some of these labels: "
                f"{', '.join(model.types)}."
            )
        return best

    def texts_of(self, task: Any) -> Any:
        data = task.get("data") if isinstance(task, Mapping) else None
        # Label Studio gives the lines of a plain file this key.
        texts = (
            [data.get(key, data.get("$undefined$")) for key in self.keys]
            if isinstance(data, Mapping)
            else [None]
        )
        if not all(isinstance(one, str) for one in texts):
            raise DataError(f"Each task needs the texts {self.keys} in its data.")
        return tuple(texts) if texts[1:] else texts[0]

    def prediction(self, found: list[dict[str, Any]], tags: bool, version: str) -> dict[str, Any]:
        key = "entity_group" if tags else "label"
        known = [{**one, key: self.labels[one[key]]} for one in found if one[key] in self.labels]
        return label_studio_prediction(known, tags, "e", self.from_name, self.to_name, version)


def _parse(config: Any) -> ElementTree.Element:
    if not isinstance(config, str) or "<!DOCTYPE" in config:
        raise DataError("The request needs the project's labelling config, as XML without a DOCTYPE.")
    try:
        return ElementTree.fromstring(config)
    except (ElementTree.ParseError, ValueError) as error:
        raise DataError("The labelling config is not valid XML.") from error


def _labels(control: ElementTree.Element, model: Predictor) -> dict[str, str]:
    """A label answers to its value and its `predicted_values`, in any letter case."""
    offered = {
        name.strip().casefold(): one.get("alias") or one.get("value", "")
        for one in control.iter()
        if one is not control
        for name in [*one.get("predicted_values", "").split(","), one.get("value", "")]
    }
    if control.get("value") and not offered:  # Each task brings its own.
        return {name: name for name in model.types}
    return {name: offered[name.casefold()] for name in model.types if name.casefold() in offered}
