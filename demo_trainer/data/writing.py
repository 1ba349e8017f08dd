"""Writing a file so that a killed process leaves all of it, or the old one."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def write_whole(path: Path, text: str) -> None:
    """Write UTF-8 beside `path`, and rename it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    partial.write_bytes(text.encode())
    partial.replace(path)


def write_fields(path: Path, fields: Mapping[str, Any]) -> None:
    """A JSON object with a line per field, which stays readable when it holds long lists of numbers."""
    lines = [f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items()]
    write_whole(path, "{\n" + ",\n".join(lines) + "\n}\n")
