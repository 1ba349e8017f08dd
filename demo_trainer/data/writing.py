"""Writing a file so that a killed process leaves all of it, or the old one."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def aside(path: Path) -> Iterator[Path]:
    """A scratch path beside `path`, which takes its place unless there is an error."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with aside(path) as partial:
        partial.write_bytes(text.encode())


def write_fields(path: Path, fields: Mapping[str, object]) -> None:
    """A JSON object with a line per field, which stays readable when it holds long lists of numbers."""
    lines = [f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items()]
    write_whole(path, "{\n" + ",\n".join(lines) + "\n}\n")
