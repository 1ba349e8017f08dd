"""Rasa's NLU data: YAML with each intent's examples, whose entities are marked inline."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from ..files import Row, refusing
from .inline import ADDRESS

_ENTITY = re.compile(
    r"\[([^\[\]]++)\](?:\((?!" + ADDRESS + r")([^():]++)[^()]*+\)|(\{[^{}]*+\})|(\[\{[^\[\]]*+\]))"
)


def is_rasa(text: str) -> bool:
    return (
        re.search(r"(?<![^\r\n])nlu:\s*+(?:#[^\r\n]*+\s*+)*+- +(intent|synonym|regex|lookup):", text)
        is not None
    )


def read_rasa(path: Path, text: str) -> Iterator[Row]:
    """Records with `text`, `spans` and `intent`. Synonyms, patterns and lookup tables are no examples."""
    with refusing(f"{path}: cannot be read as Rasa's NLU data", "Check it with `rasa data validate`."):
        for block in yaml.load(re.sub(r"(?m)[ \t]++(?=\r?$)", "", text), yaml.BaseLoader)["nlu"]:
            examples = block.get("examples", "") if "intent" in block else []
            if isinstance(examples, str):
                examples = [{"text": line.strip().removeprefix("-")} for line in examples.split("\n")]
            for number, line in enumerate(filter(None, (one["text"].strip() for one in examples)), 1):
                place = f"{path}, intent {block['intent']}, example {number}"
                yield Row(place, {**_unmarked(line), "intent": block["intent"]})


def _unmarked(line: str) -> dict[str, object]:
    spans, removed = [], 0
    for match in _ENTITY.finditer(line):
        listed = [{"entity": match[2]}] if match[2] else json.loads(match[4] or f"[{match[3]}]")
        start = match.start() - removed
        spans += [[start, start + len(match[1]), one["entity"]] for one in listed]
        removed += len(match[0]) - len(match[1])
    return {"text": _ENTITY.sub(r"\1", line), "spans": spans}
