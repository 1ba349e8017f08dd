"""Reading rules and lists of names from files, keeping each entry's line for error messages."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

import yaml

from ..errors import DataError
from .files import read_text, split_lines

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_QUOTE = "Put each pattern in 'single quotes', and indent with spaces."
_CUT_OFF = re.compile(r"[ \t]+#\S")
_NOT_LINES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".yaml", ".yml")


class _Placed(str):
    place: str


def _placed(text: str, path: object, line: int) -> str:
    placed = _Placed(text)
    placed.place = f"{path}, line {line}"
    return placed


def placed_like(text: str, original: str) -> str:
    """`text`, with the line of the entry that it replaces."""
    if not isinstance(original, _Placed):
        return text
    placed = _Placed(text)
    placed.place = original.place
    return placed


def place_of(value: object, otherwise: str) -> str:
    return value.place if isinstance(value, _Placed) else otherwise


def read_source(source: str | os.PathLike[str]) -> tuple[object, str, Path]:
    """The content of a file or of JSON text, its name, and the folder that its paths start from."""
    if isinstance(source, str) and source.lstrip().startswith("{"):
        return _from_json(source, "rules"), "rules", Path()
    path = Path(source).expanduser()
    text = "\n".join(split_lines(path, read_text(path, None)))
    parse = _from_json if path.suffix.lower() == ".json" else _from_yaml
    if (content := parse(text, str(path))) is None:
        raise DataError(f"{path}: holds no rules. Write some, or write {{}} to have none.")
    return content, str(path), path.parent


def read_names(folder: Path, file: str | os.PathLike[str], place: str) -> list[str]:
    """One name per line."""
    path = folder / os.path.expanduser(file)
    if not os.path.isfile(path):
        raise DataError(
            f"{place}: there is no file of names {path}. Correct the path, or write names as a list: [a, b]."
        )
    advice = "Save the names in a .txt file, one per line, without a header or other columns."
    if path.suffix.lower() in _NOT_LINES:  # Its header, quotes and other columns would pass for names.
        raise DataError(f"{place}: {path} is not plain text. {advice}")
    lines = enumerate(split_lines(path, read_text(path, None)), 1)
    names = [_placed(line.strip(), path, number) for number, line in lines if line.strip()]
    if not names:
        raise DataError(f"{path}: holds no names. {advice}")
    if row := next((name for name in names if "\t" in name), None):
        raise DataError(f"{place_of(row, place)}: has several columns. {advice}")
    return names


def _mapping(pairs: Iterable[tuple[object, object]], name: str) -> dict[object, object]:
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise DataError(f"{place_of(key, name)}: {key!r:.60} occurs twice. Merge the two entries.")
        mapping[key] = value
    return mapping


def _from_json(text: str, name: str) -> object:
    try:
        return json.loads(text, object_pairs_hook=lambda pairs: _mapping(pairs, name))
    except (json.JSONDecodeError, RecursionError) as error:
        advice = "Repair it, and write each backslash twice."
        raise DataError(f"{name}: not valid JSON ({error}). {advice}") from error


def _from_yaml(text: str, name: str) -> object:
    """Every scalar stays text, or YAML would read the name No as false and 007 as 7."""

    def convert(node: yaml.Node, depth: int) -> object:
        line = node.start_mark.line + 1
        if isinstance(node, yaml.ScalarNode):
            if node.value and not node.style and _CUT_OFF.match(text, node.end_mark.index):
                raise DataError(
                    f"{name}, line {line}: YAML takes what follows '{node.value:.60}' for a comment. "
                    "Put the whole entry in 'single quotes', or a space after a comment's #."
                )
            return _placed(node.value, name, line)
        if depth >= 3:  # Rules nest no deeper: types, their keys, and lists.
            raise DataError(
                f"{name}, line {line}: YAML takes this entry for a list or a mapping. "
                "Put it in 'single quotes'."
            )
        if isinstance(node, yaml.SequenceNode):
            return [convert(one, depth + 1) for one in node.value]
        return _mapping(((convert(key, 3), convert(value, depth + 1)) for key, value in node.value), name)

    try:
        root = yaml.compose(text, _LOADER)
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        place = f"{name}, line {mark.line + 1}" if mark else name
        raise DataError(f"{place}: not valid YAML ({problem}). {_QUOTE}") from error
    return root and convert(root, 0)
