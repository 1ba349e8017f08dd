"""The answers on disk. A change is there before its call returns, and several commands can share a file."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from ..data.schemes import Span
from ..data.writing import aside
from ..errors import DataError
from .answers import Answer, Kind, Types, from_line, to_line
from .quality import Check

_NOTES_VERSION = 1


class Notes(NamedTuple):
    """What a session needs to resume, and what must not be taken for labels.

    Attributes:
        added: The types that were added on the page.
        skipped: The keys of the skipped texts.
        checks: By key, what the model had suggested for each randomly chosen text.
    """

    added: Types
    skipped: tuple[str, ...]
    checks: dict[str, Check]


class Store:
    """The output file has a line for each answered text. A hidden file beside it has the `Notes`.

    `answers` and `notes` are replaced, and never changed in place, so another thread may keep reading them.
    """

    def __init__(self, path: Path, kind: Kind) -> None:
        if path.suffix.lower() != ".jsonl" or path.is_dir() or not path.parent.is_dir():
            raise DataError(f"{path} cannot take the answers. Name a .jsonl file in a folder that exists.")
        self.path, self.kind = path, kind
        self.answers: dict[str, Answer] = {}
        self.notes = Notes({}, (), {})
        self._file = path.resolve()
        self._notes_file = self._file.with_name(f".{self._file.name}.notes")
        self._lock = FileLock(self._file.with_name(f".{self._file.name}.lock"))
        self._lines: dict[str, bytes] = {}  # As they were read, so that fields added by hand stay.
        self._known: dict[Path, bytes] = {}
        self.refresh()  # A file that holds something else is refused before anything is written.
        with self.changing():
            if not self._file.exists():  # Notes of a deleted file must not come back.
                self.write_notes(Notes({}, (), {}))
                self._write(self._file, b"")

    def refresh(self) -> None:
        """Take in what another command has written."""
        for path, parse in ((self._file, self._parse_answers), (self._notes_file, self._parse_notes)):
            content = path.read_bytes() if path.exists() else b""
            if content != self._known.get(path, b""):
                parse(content)
                self._known[path] = content

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Write only in here: the files are up to date, and no other command writes meanwhile."""
        with self._lock:
            self.refresh()
            yield

    def write_answer(self, key: str, answer: Answer | None) -> None:
        """Add or replace the answer for a text. None removes it."""
        lines, answers = dict(self._lines), dict(self.answers)
        if answer is None:
            del lines[key], answers[key]
        else:
            lines[key], answers[key] = to_line(self.kind, answer), answer
        self._write(self._file, b"".join(line + b"\n" for line in lines.values()))
        self._lines, self.answers = lines, answers

    def write_notes(self, notes: Notes) -> None:
        self._write(self._notes_file, json.dumps({"version": _NOTES_VERSION, **notes._asdict()}).encode())
        self.notes = notes

    def _write(self, path: Path, content: bytes) -> None:
        with aside(path) as partial, partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        self._known[path] = content

    def _parse_answers(self, content: bytes) -> None:
        lines, answers = {}, {}
        for number, line in enumerate(content.split(b"\n"), 1):
            if not line.strip():
                continue
            place = f"{self.path}, line {number}"
            answer = from_line(self.kind, line, place)
            key = answer.item.key
            if key in answers:
                raise DataError(f"{place}: an earlier line has the same text. Remove one of the two.")
            lines[key], answers[key] = line, answer
        self._lines, self.answers = lines, answers

    def _parse_notes(self, content: bytes) -> None:
        try:
            stored = json.loads(content) if content else {"added": {}, "skipped": [], "checks": {}}
            if stored.get("version", 0) > _NOTES_VERSION:
                raise ValueError("a newer version wrote it")
            checks = {
                key: Check([Span(*one) for one in now], [Span(*one) for one in earlier], tuple(types))
                for key, (now, earlier, types) in stored["checks"].items()
            }
            self.notes = Notes(dict(stored["added"]), tuple(stored["skipped"]), checks)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            advice = "Remove it. It holds skipped texts and scores, and no answer."
            raise DataError(f"{self._notes_file} cannot be read ({error}). {advice}") from None
