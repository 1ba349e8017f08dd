"""The files that commands write: whole or not at all, and never over an input, a model or labels."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..data.writing import aside
from ..errors import DemoTrainerError

# How this package's predictions and reports begin, if it has no note of having written a file.
_OWN_OUTPUT = re.compile(
    rb'"score": |^(\xef\xbb\xbf)?"input",|^(<!doctype html|# Reproduction)|^\{\s*"(f1|precision|accuracy)"',
    re.I,
)


def check_output(path: Path | None, *sources: Path | None) -> None:
    """Refuse before any work is done."""
    if path is None:
        return
    if path.is_dir() or not path.parent.is_dir():
        raise DemoTrainerError(f"{path} cannot be written. Name a file in a folder that exists.")
    if _is_input(path, sources):
        raise DemoTrainerError(f"{path} is the input, and would be lost. Write to another file.")
    if _belongs_to_model(path.resolve()):
        raise DemoTrainerError(f"{path} is a file of a model. Write to another file.")
    if path.is_file() and path.stat().st_size and not _is_own_output(path) and _holds_labels(path):
        raise DemoTrainerError(f"{path} holds labelled data, which would be lost. Write to another file.")


def check_output_folder(folder: Path | None, source: Path) -> None:
    """A folder for copies of the files in `source` must hold nothing that they could replace."""
    if folder is None:
        return
    if folder.resolve().is_relative_to(source.resolve()):
        raise DemoTrainerError(f"{folder} is within the input. Name a folder outside {source}.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DemoTrainerError(f"{folder} is not an empty folder. Name a new one.")


@contextmanager
def output_file(path: Path) -> Iterator[Path]:
    """Where to write. It becomes `path` at the end, unless that is a device or a pipe."""
    if path.exists() and not path.is_file():
        yield path
        return
    with aside(path.resolve()) as partial:
        yield partial
    with suppress(OSError):
        for note in _notes(path):
            note.touch()


def _is_input(path: Path, sources: tuple[Path | None, ...]) -> bool:
    """A folder's files are inputs too, and so is the file behind standard input."""
    if not path.is_file():
        return False
    with suppress(OSError, ValueError, AttributeError):
        if os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno())):
            return True
    given = [one for one in sources if one is not None and one.exists()]
    return any(path.samefile(one) or one.resolve() in path.resolve().parents for one in given)


def _belongs_to_model(path: Path) -> bool:
    from ..checkpoints.checkpoints import MODEL_FILES, RESUME_FILES, holds_model, matches

    names = (*MODEL_FILES, *RESUME_FILES, "README.md", "vocab.*", "merges.txt", "special_tokens_map.json")
    return any(
        holds_model(one) and matches(path.relative_to(one).as_posix(), names) for one in path.parents[:2]
    )


def _notes(path: Path) -> tuple[Path, Path]:
    """Empty files in the cache. They are named by a hash of the output's path, and by one of its content."""
    from huggingface_hub import cached_assets_path

    folder = cached_assets_path("demo-trainer", subfolder="outputs")
    with path.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    return folder / hashlib.sha256(os.fsencode(path.resolve())).hexdigest(), folder / content


def _is_own_output(path: Path) -> bool:
    """Predictions in text or CoNLL look like labels, and corrected predictions are labels."""
    with suppress(OSError):
        was_written, is_unchanged = (note.exists() for note in _notes(path))
        if was_written or is_unchanged:
            return is_unchanged
    with path.open("rb") as file:
        start = file.read(2**16)
    return _OWN_OUTPUT.search(start) is not None and b'"annotations"' not in start


def _holds_labels(path: Path) -> bool:
    from ..data.corpus import read_corpus
    from ..data.kinds import data_kind
    from ..data.tables import UnclearSheet
    from ..data.texts import read_examples

    try:
        is_texts = data_kind(path) == "classification"
        return bool(read_examples(path)[0] if is_texts else read_corpus(path)[1])
    except UnclearSheet:
        return True
    except DemoTrainerError:  # Labels with a typing error are labels too.
        with path.open("rb") as file:
            start = file.read(2**16)
        return re.search(rb'\]\(\w|\b[BI]-\w|"(ner_tags|labels?|spans|annotations)"', start) is not None
