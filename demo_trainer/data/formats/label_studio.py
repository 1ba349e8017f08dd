"""The tasks of a Label Studio export, for spans and for classes."""

import re
from typing import Any

from ...errors import DataError
from ..report import ReadReport

_ADDRESS = re.compile(r"/data/(upload|local-files)/\S*|(s3|gs|azure-blob)://\S+|https?://\S+\.(txt|html?)")
_OTHER_SPANS = ("hypertextlabels", "paragraphlabels")


def leaf(label: object) -> object:
    """A taxonomy's label is a path. Its last step is the name."""
    return label[-1] if isinstance(label, list) and label else label


def is_task(fields: object) -> bool:
    return isinstance(fields, dict) and isinstance(fields.get("data"), dict)


def task_results(
    place: str, task: dict[str, Any], kind: str, report: ReadReport
) -> tuple[dict[str, Any], list[dict[str, Any]]] | None:
    """The task's texts, and the values of one annotation's results of a `kind`.

    Predictions are no annotations.
    """
    report.format = "label_studio"
    annotations = _objects(place, task.get("annotations") or task.get("completions") or [])
    valid = [a for a in annotations if not (a.get("was_cancelled") or a.get("last_action") == "rejected")]
    if not valid:
        report.note("rejected" if annotations else "unannotated", place)
        return None
    report.note("several_annotations", place, len(valid) > 1)
    chosen = next((one for one in valid if one.get("ground_truth")), valid[-1])
    every = _objects(place, chosen.get("result") or [])
    if other := next((one["type"] for one in every if one.get("type") in _OTHER_SPANS), None):
        advice = "Label the texts with the tags Text and Labels."
        raise DataError(
            f"{place}: the results of the type {other} do not count a text's characters. {advice}"
        )
    results = [one for one in every if _kind(one) == kind]
    texts = {key: value for key, value in task["data"].items() if isinstance(value, str)}
    if not {"text", "text_a"} & texts.keys():
        named = [key for key in texts if any(one.get("to_name") == key for one in results)] or list(texts)
        if len(named) != 1:
            advice = "Name the annotated one 'text'."
            raise DataError(f"{place}: the task's data has the texts {list(texts)}. {advice}")
        texts = {"text": texts[named[0]]}
    if _ADDRESS.fullmatch(texts.get("text", "").strip()):
        raise DataError(
            f"{place}: the text is the address of a file, {texts['text']!r:.80}, as the project has "
            'valueType="url". Put each file\'s content in place of its address.'
        )
    return texts, _objects(place, [one.get("value") for one in results])


def _kind(result: dict[str, object]) -> object:
    value = result.get("value")
    if result.get("type") != "taxonomy" or not isinstance(value, dict):
        return result.get("type")
    return "labels" if "start" in value else "choices"


def _objects(place: str, value: object) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(one, dict) for one in value):
        advice = "Export the project again as JSON."
        raise DataError(f"{place}: {value!r:.60} is not what Label Studio writes. {advice}")
    return value
