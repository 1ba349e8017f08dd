"""From a file's bytes to lines and JSON records, within stated limits."""

import ast
import codecs
import gc
import gzip
import io
import json
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import chardet
import psutil

from ..errors import DataError, setting
from .report import ReadReport

MAX_FILE_BYTES = 2**31  # After decompression.
MAX_RECORD_CHARACTERS = 10_000_000  # A line, a table's row, or an element of a JSON array.
MAX_NESTING = 100
# Bytes of memory per byte of a file: of CoNLL, and of other formats at worst.
LEAST_FACTOR = 15
WHOLE_FILE_FACTOR = 100

GZIP_MAGIC = b"\x1f\x8b"

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_READ_ERRORS = (OSError, EOFError, zlib.error, UnicodeError, LookupError)
_BLOCK_BYTES = 2**20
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
def refusing(
    problem: str, advice: str, errors: type[Exception] | tuple[type[Exception], ...] = Exception
) -> Iterator[None]:
    """Turn a library's `errors` into ours. Arrow, datasets and openpyxl have no base class for theirs."""
    try:
        yield
    except DataError:
        raise
    except errors as error:
        raise DataError(f"{problem} ({error}). {advice}") from error


def endings(path: Path) -> set[str]:
    """In small letters: `A.TSV.gz` has `.tsv` and `.gz`."""
    return {suffix.lower() for suffix in path.suffixes}


def read_bytes(path: Path) -> bytes:
    """A plain or gzipped file's content."""
    advice = "Check the path, and that the file is whole."
    content = io.BytesIO()
    with refusing(f"{path}: cannot be read", advice, _READ_ERRORS), path.open("rb") as file:
        stream = _unzipped(file)
        check_file_size(path, path.stat().st_size)
        while part := stream.read(2**16):
            content.write(part)
            check_file_size(path, content.tell())
    check_memory(path, content.tell())
    return content.getvalue()


def _unzipped(file: io.BufferedReader) -> io.BufferedReader | gzip.GzipFile:
    return gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file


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


def detect_encoding(data: bytes) -> str | None:
    """None if the bytes look like no text."""
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(data, max_bytes=len(data) + 1, encoding_era=era, prefer_superset=True)["encoding"]


def mark_of(data: bytes) -> str:
    """The byte-order mark, as a character, if the bytes start with one."""
    return "\ufeff" if data.startswith(_MARKS) else ""


def decode(
    data: bytes, name: object, encoding: str | None = None, report: ReadReport | None = None, line: int = 1
) -> str:
    """`data` starts at that `line` of the file `name`. Without an `encoding`, chardet tells it."""
    chosen = encoding or detect_encoding(data) or "utf-8"
    try:
        text = data.decode(chosen).removeprefix("\ufeff")
    except LookupError as error:
        raise DataError(f"{chosen!r} is not an encoding. Try 'utf-8' or 'cp1252'.") from error
    except UnicodeError as error:
        line += data.count(b"\n", 0, getattr(error, "start", 0))
        raise DataError(
            f"{name}, line {line}: this is not {chosen} text. Save the file as UTF-8, "
            f"or name its encoding, for example {setting('encoding', 'cp1251')}."
        ) from error
    if "\0" in text:
        line += text.count("\n", 0, text.index("\0"))
        raise DataError(f"{name}, line {line}: a NUL character, so this is not text. Save it as UTF-8.")
    if report and not encoding and not chosen.lower().startswith("utf"):
        report.note("legacy_encoding", f"{name}, as {chosen}", not data.isascii())
    return text


def read_text(path: Path, encoding: str | None, report: ReadReport | None = None) -> str:
    """Without a `report`, an encoding that had to be guessed is logged at once."""
    noted = report or ReadReport()
    text = decode(read_bytes(path), path, encoding, noted)
    if report is None:
        noted.warn()
    return text


def split_lines(path: Path, text: str, above: int = 0) -> list[str]:
    # Not splitlines(): that also breaks at U+2028 and U+0085, which occur inside words.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    longest = max(lines, key=len)
    if len(longest) > MAX_RECORD_CHARACTERS:
        check_record_size(f"{path}, line {above + lines.index(longest) + 1}", len(longest))
    return lines


def stream_lines(file: IO[bytes], name: str, encoding: str | None, report: ReadReport) -> Iterator[Row]:
    """Each line as soon as it arrives, by the rules of `decode`, with its line end and byte-order mark."""
    buffered = file if isinstance(file, io.BufferedReader) else io.BufferedReader(file)  # type: ignore[type-var]
    number = 0
    with refusing(f"{name}: cannot be read", "Check its encoding, and that it is whole.", _READ_ERRORS):
        stream = _unzipped(cast(io.BufferedReader, buffered))
        start = stream.peek(4)
        chosen = encoding or detect_encoding(start) or "utf-8"
        parts: Iterable[IO[str]]
        if encoding or chosen.lower().startswith(("utf-16", "utf-32")):  # Their line ends are not one byte.
            parts = [io.TextIOWrapper(stream, chosen, newline="")]
        else:
            parts = (io.StringIO(text, newline="") for text in _arrived(stream, name, report))
        for part in parts:
            while line := part.readline(MAX_RECORD_CHARACTERS + 3):
                number += 1
                place = f"{name}, line {number}"
                check_record_size(place, len(line.rstrip("\r\n")))
                yield Row(place, mark_of(start) + line.removeprefix("\ufeff") if number == 1 else line)


def _arrived(stream: io.BufferedIOBase, name: str, report: ReadReport) -> Iterator[str]:
    """The whole lines that are there, decoded together: one short line says little about its encoding."""
    line = 1
    most = 4 * MAX_RECORD_CHARACTERS + 3
    while block := stream.read1(_BLOCK_BYTES):
        rest = b"" if block.endswith(b"\n") else stream.readline(most)
        last = line + block.count(b"\n")
        if len(rest) == most:  # No character has more than four bytes.
            check_record_size(f"{name}, line {last}", most)
        yield decode(block + rest, name, None, report, line)
        line = last + rest.count(b"\n")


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

    position = skip(0)
    counted = number = 0
    in_array = re.match(r'\s*\[(?!\s*")', text) is not None
    if in_array:
        position = skip(position + 1)
    while position < len(text) and not (in_array and text[position] == "]"):
        line += text.count("\n", counted, position)
        counted = position
        number += 1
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


def _is_too_deep(value: list[object] | dict[str, object], levels: int = MAX_NESTING) -> bool:
    inner = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_too_deep(one, levels - 1) for one in inner if isinstance(one, list | dict))


def _too_deep(place: str) -> DataError:
    return DataError(f"{place}: the JSON is nested more than {MAX_NESTING} levels deep. Remove such fields.")
