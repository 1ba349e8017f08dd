"""The tasks of a Label Studio export, for spans and for classes."""

from typing import Any

from ...errors import DataError
from ..report import ReadReport


def is_task(fields: Any) -> bool:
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
    results = [one for one in _objects(place, chosen.get("result") or []) if one.get("type") == kind]
    texts = {key: value for key, value in task["data"].items() if isinstance(value, str)}
    if not {"text", "text_a"} & texts.keys():
        named = [key for key in texts if any(one.get("to_name") == key for one in results)] or list(texts)
        if len(named) != 1:
            advice = "Name the annotated one 'text'."
            raise DataError(f"{place}: the task's data has the texts {list(texts)}. {advice}")
        texts = {"text": texts[named[0]]}
    return texts, _objects(place, [one.get("value") for one in results])


def _objects(place: str, value: Any) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(one, dict) for one in value):
        advice = "Export the project again as JSON."
        raise DataError(f"{place}: {value!r:.60} is not what Label Studio writes. {advice}")
    return value
