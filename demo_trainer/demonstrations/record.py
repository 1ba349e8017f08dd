"""The versioned JSON file that holds a frozen demonstration. docs/reference/checkpoints.md describes it."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from transformers import PreTrainedTokenizerFast
from transformers.utils import cached_file

from ..data.schemes import TAG_SCHEMES
from ..data.words import word_splitter
from ..data.writing import write_fields
from ..errors import CheckpointError
from .modes import MODES
from .tokenization import FILE_NAME, vocabulary_fingerprint

FORMAT_VERSION = 3
# The version that introduced each field. A record is written in the oldest version that has all its fields.
_INTRODUCED_IN = {"decoding": 2, "long_texts": 3, "tokenization": 3, "precision": 3}
PLACEMENTS = ("after", "before")
ATTENTIONS = ("full", "shared")
TOKENIZATIONS = ("text", "words")
PRECISIONS = ("fastest", "float32")

Checks = Mapping[str, Callable[[Any], bool]]


def is_count(value: Any) -> bool:
    return type(value) is int and value >= 0


def is_text(value: Any) -> bool:
    return isinstance(value, str)


def list_of(check: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(map(check, value))


def _one_demonstration(value: Any) -> bool:
    return len(value) == 1 and is_text(value[0]["text"]) and list_of(is_count)(value[0]["input_ids"])


def _word_splitting(value: Any) -> bool:
    return is_text(value["name"]) and word_splitter(value["pattern"]) is not None


def _decoding(value: Any) -> bool:
    numbers = (value[name] for name in ("span_cost", "outside_cost", "temperature"))
    return (
        is_text(value["decoder"])
        and list_of(is_text)(value["multiline_types"])
        and all(type(one) in (int, float) for one in numbers)
    )


def _decoding_of_text(value: Any) -> bool:
    at_mark, between_letters = value["cut_costs"]
    numbers = at_mark, between_letters, value["begin_weight"]
    return _decoding(value) and all(type(one) in (int, float) for one in numbers)


# What the records of both tasks hold.
COMMON_FIELDS: dict[str, Callable[[Any], bool]] = {
    "mode": MODES.__contains__,
    "seed": lambda value: type(value) is int,
    "labels": list_of(is_text),
    **dict.fromkeys(("template", "vocabulary_sha256"), is_text),
    **dict.fromkeys(("max_length", "start_token_id", "separator_token_id"), is_count),
}
_FIELDS: dict[str, Callable[[Any], bool]] = {
    "demonstrations": _one_demonstration,
    "length_ratio": lambda value: type(value) in (int, float),
    "placement": PLACEMENTS.__contains__,
    "attention": ATTENTIONS.__contains__,
    "tag_scheme": TAG_SCHEMES.__contains__,
    "word_splitting": _word_splitting,
    **dict.fromkeys(("position_offset", "window_overlap"), is_count),
    **COMMON_FIELDS,
}
_ADDED_FIELDS: dict[int, Checks] = {  # By format version.
    2: {"decoding": _decoding},
    3: {
        "decoding": _decoding_of_text,
        "tokenization": TOKENIZATIONS.__contains__,
        "precision": PRECISIONS.__contains__,
    },
}


def write_record(fields: dict[str, Any], directory: str | os.PathLike[str], task: str = "tagging") -> Path:
    """Write the file in one step, so that a killed process cannot leave half of it."""
    path = Path(directory) / FILE_NAME
    version = max(_INTRODUCED_IN.get(name, 1) for name in fields)
    write_fields(path, {"format_version": version, "task": task, **fields})
    return path


def given_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that are None: transformers takes `subfolder=None` for a value."""
    return {key: value for key, value in options.items() if value is not None}


def find_file(source: str | os.PathLike[str], name: str, **hub_kwargs: Any) -> Path | None:
    """A file of a folder or Hub repository; None if the model exists and lacks it."""
    options = given_options(hub_kwargs)
    if Path(source).is_dir():
        path = Path(source, options.get("subfolder", ""), name)
        return path if path.is_file() else None
    try:
        found = cached_file(os.fspath(source), name, _raise_exceptions_for_missing_entries=False, **options)
    except (OSError, ValueError) as error:
        if options.get("local_files_only") and name != "config.json":
            # Offline, a file that the repository lacks looks like a repository that is not cached.
            find_file(source, "config.json", **hub_kwargs)
            return None
        raise CheckpointError(
            f"{source} is not a folder and could not be loaded from the Hub. "
            f"Check the path or id, the revision and the token. {error}"
        ) from error
    return Path(found) if found else None


def find_record(source: str | os.PathLike[str], **hub_kwargs: Any) -> Path:
    path = find_file(source, FILE_NAME, **hub_kwargs)
    if path is None:
        raise CheckpointError(
            f"{FILE_NAME} is missing from {source}. A model that was trained with a demonstration "
            "is wrong without it: copy the file from the original checkpoint."
        )
    return path


def record_task(path: Path) -> Any:
    return _read_json(path).get("task")


def _read_json(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise damaged(path, f"it is not valid JSON ({error})") from error
    version = record.get("format_version") if isinstance(record, dict) else None
    if type(version) is not int or version < 1:
        raise damaged(path, "it has no valid format_version")
    if version > FORMAT_VERSION:
        raise CheckpointError(
            f"{path} is too new: it has format version {version}, and this demo-trainer reads up to "
            f"{FORMAT_VERSION}. Upgrade demo-trainer to load this newer format."
        )
    return record


def read_record(
    path: Path, task: str = "tagging", checks: Checks = _FIELDS, added: Mapping[int, Checks] = _ADDED_FIELDS
) -> dict[str, Any]:
    """The fields of a demonstration file, each of which has passed its check."""
    record = _read_json(path)
    if record.get("task") != task:
        raise CheckpointError(
            f"{path} is for the task {record.get('task')!r}, not {task!r}. "
            "Load a tagger with Tagger, and a classifier or an ensemble with Classifier."
        )
    for version in range(2, record["format_version"] + 1):
        checks = {**checks, **added.get(version, {})}
    if record["format_version"] > 1 and task == "tagging" and "rules" in record:
        checks = {**checks, "rules": lambda value: isinstance(value, dict)}
    for name, check in checks.items():
        try:
            valid = check(record[name])
        except Exception:  # tokenizers reports a bad pattern as a bare Exception.
            valid = False
        if not valid:
            raise damaged(path, f"its field {name!r} is absent or invalid")
    return {name: record[name] for name in checks}


def check_vocabulary(tokenizer: PreTrainedTokenizerFast, fingerprint: str, ids: Iterable[int]) -> None:
    """Refuse a tokenizer in which frozen ids would mean other tokens."""
    if vocabulary_fingerprint(tokenizer) != fingerprint:
        raise CheckpointError(
            "This tokenizer has a different vocabulary from the one the demonstration was built with. "
            "Use the tokenizer saved with the demonstration, or build a new demonstration for this one."
        )
    if max(ids, default=0) > max(tokenizer.get_vocab().values()):
        raise damaged(Path(FILE_NAME), "it holds token ids that are not in the vocabulary")


def damaged(path: Path, reason: str) -> CheckpointError:
    return CheckpointError(f"{path} is damaged: {reason}. Download or copy the checkpoint again.")
