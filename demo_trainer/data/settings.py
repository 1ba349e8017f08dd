"""Settings that users write as YAML or JSON."""

import json
from pathlib import Path
from typing import Any

import yaml

from ..errors import DemoTrainerError
from .files import read_text


def read_yaml(path: Path) -> dict[str, Any]:
    """A file's mapping. Every scalar stays text, or YAML would read the word No as false."""
    text = read_text(path, None)
    try:
        # JSON first: YAML refuses its tabs, and splits its escaped surrogate pairs.
        content = json.loads(text) if path.suffix.lower() == ".json" else yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise DemoTrainerError(f"{path} cannot be read as YAML or JSON: {error}") from error
    if not isinstance(content or {}, dict):
        raise DemoTrainerError(f"{path} must hold one `name: value` pair per line.")
    return content or {}


def read_mapping(value: str, name: str, example: str) -> dict[str, Any]:
    """A mapping that is written out as JSON, or stored in the file that `value` names."""
    if not value.lstrip().startswith("{"):
        return read_yaml(Path(value).expanduser())
    try:
        return json.loads(value)
    except (ValueError, RecursionError) as error:
        advice = f"Write JSON such as {example}, or name a file."
        raise DemoTrainerError(f"{name} is {value!r}. {advice}") from error
