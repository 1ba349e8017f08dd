"""From a file's bytes to lines and JSON records, within stated limits."""

import ast
import gc
import gzip
import io
import json
import math
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import psutil
from charset_normalizer import from_bytes
from charset_normalizer.utils import identify_sig_or_bom

from ..errors import DataError
from .report import ReadReport

MAX_FILE_BYTES = 2**31  # After decompression.
MAX_RECORD_CHARACTERS = 10_000_000  # A line, a table's row, or an element of a JSON array.
MAX_NESTING = 100
LEAST_FACTOR, WHOLE_FILE_FACTOR = (
    15,
    100,
)  # Bytes of memory per byte: of CoNLL, and of other formats at worst.

GZIP_MAGIC = b"\x1f\x8b"

# In order of preference. Unrestricted, the library takes short Western samples for cp1250.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_READ_ERRORS = (OSError, EOFError, zlib.error, UnicodeError, LookupError)
# Any bytes pass for Latin-1, so refuse what it would garble: damaged UTF-8, and words of another script.
_GARBLED = re.compile(rb"[\xc2\xc3\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]|[\x80-\x9f\xa1-\xff]{4}")
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


class Row(NamedTuple):
    """One example as it was stored, and where: the place goes into error messages."""

    place: str
    fields: Any


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Reading makes millions of lists and no cycles. Searching those for cycles only takes time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def refusing(problem: str, advice: str, errors: Any = Exception) -> Iterator[None]:
    """Turn a library's `errors` into ours. Arrow, datasets and openpyxl have no base class for theirs."""
    try:
        yield
    except DataError:
        raise
    except errors as error:
        raise DataError(f"{problem} ({error}). {advice}") from error


def read_bytes(path: Path) -> bytes:
    """A plain or gzipped file's content."""
    advice, content = "Check the path, and that the file is whole.", io.BytesIO()
    with refusing(f"{path}: cannot be read", advice, _READ_ERRORS), path.open("rb") as file:
        stream: Any = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
        check_file_size(path, path.stat().st_size)
        while part := stream.read(2**16):
            content.write(part)
            check_file_size(path, content.tell())
    check_memory(path, content.tell())
    return content.getvalue()


def check_file_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise DataError(f"{path}: holds more than {MAX_FILE_BYTES:,} bytes. Split it into several files.")


def check_memory(path: Path, size: int, factor: int = LEAST_FACTOR) -> None:
    if size * factor > (memory := psutil.virtual_memory().total):
        raise DataError(
            f"{path}: reading it may take {size * factor / 1e9:.1f} GB, and this machine has "
            f"{memory / 1e9:.1f}. Use a part of it."
        )


def check_record_size(place: str, size: int) -> None:
    if size > MAX_RECORD_CHARACTERS:
        advice = "Split it into several."
        raise DataError(f"{place}: is longer than {MAX_RECORD_CHARACTERS:,} characters. {advice}")


def decode(
    data: bytes, name: object, encoding: str | None = None, report: ReadReport | None = None, line: int = 1
) -> str:
    """As `encoding`, or else as the byte-order mark says, as UTF-8, or as Windows-1252."""
    if not encoding:
        # No limit on oddness, and not `best()`: both turn down valid UTF-8 and short French lines.
        matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
        encoding = min((match.encoding for match in matches), key=_ENCODINGS.index)
        if not encoding.startswith("utf") and _GARBLED.search(data):
            encoding = "utf-8"  # It fails below, with the line.
        elif not encoding.startswith("utf"):
            above = data.decode(errors="replace").partition("\ufffd")[0].count("\n")
            (noted := report or ReadReport()).note("legacy_encoding", f"{name}, line {line + above}")
            if report is None:
                noted.warn()
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise DataError(f"{encoding!r} is not an encoding. Try 'utf-8' or 'cp1252'.") from error
    except UnicodeError as error:
        line += data.count(b"\n", 0, getattr(error, "start", 0))
        raise DataError(
            f"{name}, line {line}: this is not {encoding} text. Save the file as UTF-8, "
            "or name its encoding, for example encoding='cp1251'."
        ) from error
    if "\0" in text:
        line += text.count("\n", 0, text.index("\0"))
        raise DataError(
            f"{name}, line {line}: a NUL character: this is not text, or is UTF-16 without its mark. "
            f"Save it as UTF-8, or name its encoding."
        )
    return text


def read_text(path: Path, encoding: str | None, report: ReadReport | None = None) -> str:
    return decode(read_bytes(path), path, encoding, report)


def split_lines(path: Path, text: str, above: int = 0) -> list[str]:
    # Not splitlines(): that also breaks at U+2028 and U+0085, which occur inside words.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    longest = max(lines, key=len)
    if len(longest) > MAX_RECORD_CHARACTERS:
        check_record_size(f"{path}, line {above + lines.index(longest) + 1}", len(longest))
    return lines


def stream_lines(
    file: IO[bytes], name: str, encoding: str | None, report: ReadReport, keep_ends: bool = False
) -> Iterator[Row]:
    """Each line as soon as it arrives, by the rules of `decode`."""
    stream: Any = file if hasattr(file, "peek") else io.BufferedReader(file)
    with refusing(f"{name}: cannot be read", "Check its encoding, and that it is whole.", _READ_ERRORS):
        if stream.peek(2).startswith(GZIP_MAGIC):
            stream = gzip.GzipFile(fileobj=stream)
        marked, _ = identify_sig_or_bom(stream.peek(4))
        wide = encoding or (marked if marked in ("utf_16", "utf_32") else None)
        # Latin-1 passes the bytes through, for `decode` to judge line by line.
        lines, number = io.TextIOWrapper(stream, wide or "latin-1", newline="" if keep_ends else None), 0
        while line := lines.readline(4 * MAX_RECORD_CHARACTERS + 2):
            number, line = number + 1, line if keep_ends else line.removesuffix("\n")
            check_record_size(f"{name}, line {number}", -(-len(line) // 4))  # It may end inside a character.
            text = line if wide else decode(line.encode("latin-1"), name, None, report, number)
            check_record_size(f"{name}, line {number}", len(text))
            yield Row(f"{name}, line {number}", text.removeprefix("\ufeff"))


def parse_literal(cell: str) -> Any:
    """A table's cell that holds a list or a mapping, as JSON, Python or NumPy print it; else the cell."""
    text = cell.strip()
    is_numpy = "," not in re.sub(_STRING, "", text)  # Python would join its strings.
    if is_numpy and text[:1] == "[" and text[1:2] not in "[{":
        text = "[" + ",".join(re.findall(rf"{_STRING}|\S+", text[1:-1])) + "]"
    for parse in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):
                return parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return cell


def looks_like_json(text: str) -> bool:
    return re.match(r'\s*(\{\s*"|\[\s*(\{\s*"|\[\s*"|\]\s*\Z)|\["[^\n]*",\s*\{)', text) is not None


def read_json(path: Path | str, text: str, line: int = 1) -> Iterator[Row]:
    """The records of JSON Lines, of one array, or of objects that follow each other."""
    if "\n" not in text:
        text = text.replace("\r", "\n")

    def skip(position: int) -> int:
        return _SPACE.match(text, position).end()  # type: ignore[union-attr]

    position, counted, number = skip(0), 0, 0
    in_array = re.match(r'\s*\[(?!\s*")', text) is not None
    if in_array:
        position = skip(position + 1)
    while position < len(text) and not (in_array and text[position] == "]"):
        line, counted, number = line + text.count("\n", counted, position), position, number + 1
        place = f"{path}, line {line}" + (f", record {number}" if in_array else "")
        try:
            value, end = _DECODER.raw_decode(text, position)
        except RecursionError as error:
            raise _too_deep(place) from error
        except ValueError as error:
            advice = "Repair it, or export the file again."
            raise DataError(f"{place}: not valid JSON ({error}). {advice}") from error
        check_record_size(place, end - position)
        brackets = text.count("[", position, end) + text.count("{", position, end)
        if brackets > MAX_NESTING and isinstance(value, list | dict) and _is_too_deep(value):
            raise _too_deep(place)
        yield Row(place, value)
        position = skip(end)
        if text.startswith(",", position):
            position = skip(position + 1)
    if in_array and text[position:].strip() != "]":
        advice = "Export the file again."
        raise DataError(f"{path}, line {line}: the JSON array does not end here as it should. {advice}")


def _is_too_deep(value: Any, levels: int = MAX_NESTING) -> bool:
    inner = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_too_deep(one, levels - 1) for one in inner if isinstance(one, list | dict))


def _too_deep(place: str) -> DataError:
    return DataError(f"{place}: the JSON is nested more than {MAX_NESTING} levels deep. Remove such fields.")
