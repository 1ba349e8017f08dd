"""The templates and label words of the paper's 14 tasks, and generic ones for any other."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from ..errors import check_choice


@dataclass(frozen=True)
class Preset:
    template: str
    further_templates: list[str]
    label_words: dict[str, str] | None = None
    max_length: int | None = None
    metric: str = "accuracy"
    positive_label: str | None = None


@cache
def _stored() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))


def task_names() -> list[str]:
    return list(_stored()["tasks"])


def task_preset(task: str) -> Preset:
    """Example:
    >>> task_preset("sst2").template
    '{text} It was {mask}.'
    """
    check_choice("task", task, task_names())
    return Preset(**_stored()["tasks"][task])


def generic_preset(texts: int) -> Preset:
    return Preset(**_stored()["generic"]["single" if texts == 1 else "pair"])
