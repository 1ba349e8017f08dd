"""What a Label Studio project calls its fields, and predictions under those names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self
from xml.etree import ElementTree

from ..analysis.writers import label_studio_prediction
from ..errors import DataError
from ..modeling.predictor import Predictor
from .batching import Texts

_VARIABLE = re.compile(r"\$(\w+(?:\.\w+|\[\d+\])*)")  # Such as $body, $doc.body or $pages[0].
_PLAIN_FILE_KEY = "$undefined$"  # Label Studio gives the lines of a plain file this key.


@dataclass(frozen=True)
class Project:
    """The control that a model fills, and the texts that it reads.

    Args:
        from_name: The control's name.
        to_name: The name of the `<Text>` that the control labels.
        values: The `value` of each `<Text>` that the model reads, such as `$body`.
        labels: The project's name for each of the model's labels that it has.
        tags: Whether the control marks spans.
        single_choice: Whether it takes one label for the whole text.
    """

    from_name: str
    to_name: str
    values: list[str]
    labels: dict[str, str]
    tags: bool
    single_choice: bool

    @classmethod
    def from_config(cls, config: object, model: Predictor) -> Self:
        """Of several controls, the one that shares most labels with the model is filled."""
        root = _parse(config)
        tags = model.task == "tagging"
        kind = "labels" if tags else "choices"
        texts = {one.get("name", ""): one for one in root.iter("text")}

        controls = [one for one in root.iter(kind) if _targets(one, texts)]
        control = max(controls, key=lambda one: len(_labels(one, model)), default=None)
        if control is None or not _labels(control, model) or len(texts) < len(model.input_fields):
            raise DataError(
                f"The labelling config needs <{kind.title()}> for a <Text>, with some of these labels: "
                f"{', '.join(model.types)}."
            )

        targets = _targets(control, texts)
        names = list(dict.fromkeys([*targets, *texts]))[: len(model.input_fields)]
        read = [text for name, text in texts.items() if name in names]
        if any(text.get("valuetype", "").lower() == "url" for text in read):
            raise DataError(
                'The project gives its texts by address (valueType="url"), and this server fetches nothing. '
                "Import the texts themselves, and remove valueType from <Text>."
            )
        return cls(
            from_name=control.get("name", ""),
            to_name=targets[0],
            values=[text.get("value", "") for text in read],
            labels=_labels(control, model),
            tags=tags,
            single_choice=not tags and control.get("choice", "single").lower() != "multiple",
        )

    def texts_of(self, task: object) -> Texts:
        data = task.get("data") if isinstance(task, Mapping) else None
        if not isinstance(data, Mapping):
            raise DataError("Each task needs its `data`.")
        texts = tuple(_shown_text(value, data) for value in self.values)
        return texts if len(texts) > 1 else texts[0]

    def prediction(self, found: Sequence[Mapping[str, Any]], version: str) -> dict[str, Any]:
        """`found` has a text's entities, or its labels with the best first."""
        key = "entity_group" if self.tags else "label"
        known = [{**one, key: self.labels[one[key]]} for one in found if one[key] in self.labels]
        if self.single_choice:
            known = known[:1]
        return label_studio_prediction(known, self.tags, "e", self.from_name, self.to_name, version)


def _parse(config: object) -> ElementTree.Element:
    """Tags and attributes get lower case, since Label Studio reads them in any."""
    if not isinstance(config, str) or "<!DOCTYPE" in config:
        raise DataError("The request needs the project's labelling config, as XML without a DOCTYPE.")
    try:
        root = ElementTree.fromstring(config)
    except (ElementTree.ParseError, ValueError) as error:
        raise DataError("The labelling config is not valid XML.") from error
    for element in root.iter():
        element.tag = element.tag.lower()
        element.attrib = {name.lower(): value for name, value in element.items()}
    return root


def _targets(control: ElementTree.Element, texts: Mapping[str, ElementTree.Element]) -> list[str]:
    names = (name.strip() for name in control.get("toname", "").split(","))
    return [name for name in names if name in texts]


def _labels(control: ElementTree.Element, model: Predictor) -> dict[str, str]:
    """A label answers to its value and its `predicted_values`, in any letter case."""
    offered = {}
    for label in control.iterfind(".//*"):
        value = label.get("value", "")
        for name in [*label.get("predicted_values", "").split(","), value]:
            offered[name.strip().casefold()] = label.get("alias") or value
    if control.get("value") and not offered:  # Each task brings its own.
        return {name: name for name in model.types}
    return {name: offered[name.casefold()] for name in model.types if name.casefold() in offered}


def _shown_text(value: str, data: Mapping[str, object]) -> str:
    """The text that `<Text value=...>` shows for a task, since that is what offsets count."""
    whole_key = value.removeprefix("$")
    if whole_key in data:
        return _as_text(data[whole_key], value)
    if _PLAIN_FILE_KEY in data:
        return _as_text(data[_PLAIN_FILE_KEY], value)
    if not _VARIABLE.search(value):
        return _as_text(None, value)
    return _VARIABLE.sub(lambda match: _as_text(_look_up(match[1], data), match[0]), value)


def _look_up(path: str, data: object) -> object:
    for step in re.findall(r"\w+", path):
        if isinstance(data, list):
            data = {str(at): item for at, item in enumerate(data)}
        data = data.get(step) if isinstance(data, Mapping) else None
    return data


def _as_text(found: object, variable: str) -> str:
    if type(found) not in (str, int, float):
        raise DataError(f"Each task needs a text or a number at {variable} in its data.")
    if isinstance(found, float) and found.is_integer():
        return str(int(found))  # As a browser shows it.
    return str(found)
