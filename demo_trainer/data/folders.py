"""Finding the text files of a folder."""

from collections.abc import Iterator
from pathlib import Path

from .files import detect_encoding
from .report import ReadReport

_SAMPLE_BYTES = 2**16


def text_files(folder: Path, report: ReadReport) -> Iterator[Path]:
    """In the order of their names, subfolders included. Hidden files and folders are no documents."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from text_files(path, report)
        elif path.is_file() and _is_text(path):
            yield path
        else:
            report.note("not_text", str(path))


def _is_text(path: Path) -> bool:
    """A damaged .txt file is an error when it is read, and is not passed over."""
    if path.suffix.lower() == ".txt":
        return True
    with path.open("rb") as file:
        return detect_encoding(file.read(_SAMPLE_BYTES)) is not None
