"""Downloading, converting and checking the files of a data folder."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from http.client import HTTPException
from itertools import product
from pathlib import Path
from urllib.request import urlopen

import yaml

from ...data import manifest
from ...data.writing import write_whole
from ...errors import DataError
from .conversion import convert_columns, convert_ontonotes, convert_rows

logger = logging.getLogger(__name__)

GITHUB = "https://raw.githubusercontent.com"
ONTONOTES_TERMS = "Weischedel et al. 2013. Your own copy of LDC2013T19, under the LDC's user agreement."

_SPLIT_SEEDS = (13, 21, 42, 87, 100)
_MOST_BYTES = 2**28


@dataclass(frozen=True)
class DataSet:
    """`files` has, for each path in a data folder, the paths at the host that it is made from.

    `convert` takes those paths with their contents.
    """

    name: str
    credit: str
    terms: str
    files: dict[str, list[str]]
    convert: Callable[[Sequence[tuple[str, bytes]]], str]

    @property
    def repositories(self) -> list[str]:
        return sorted({"/".join(path.split("/")[:2]) for paths in self.files.values() for path in paths})


@cache
def data_sets() -> dict[str, DataSet]:
    stored = yaml.safe_load(Path(__file__).with_name("sources.yaml").read_bytes())

    def full(source: str) -> str:
        repository, path = source.split(":")
        return f"{stored['repositories'][repository]}/{path}"

    sets = {}
    for name, one in stored["tagging"].items():
        files = {f"tagging/{name}/{split}.txt": [full(source)] for split, source in one["files"].items()}
        sets[name] = DataSet(name, one["credit"], one["terms"], files, convert_columns)
    for name, one in stored["classification"].items():
        shots, suffix = f"prompts:data/k-shot/{one['folder']}", "tsv" if "columns" in one else "csv"
        sources = {
            "train": [f"prompts:data/glue_pretrain/{one['folder']}/{part}.json" for part in ("train", "dev")],
            "test": [f"{shots}/16-42/test.{suffix}"],
            **{split: [source] for split, source in one.get("files", {}).items()},
        }
        for seed, part in product(_SPLIT_SEEDS, ("train", "dev")):
            sources[f"16-{seed}/{part}"] = [f"{shots}/16-{seed}/{one.get(part, part)}.{suffix}"]
        files = {f"classification/{name}/{split}.tsv": list(map(full, own)) for split, own in sources.items()}
        sets[name] = DataSet(name, one["credit"], one["terms"], files, partial(convert_rows, layout=one))
    return sets


def prepare(data_set: DataSet, folder: Path, host: str = GITHUB) -> None:
    """Write the set's files that are missing. One whose hash is wrong is never written."""
    for name, paths in data_set.files.items():
        target = folder / name
        if manifest.is_pinned(target):
            continue
        _check_free(target)
        downloads = [(path, _download(f"{host.rstrip('/')}/{path}")) for path in paths]
        origin = paths[0] if len(paths) == 1 else f"{paths[0]}, or a file after it,"
        try:
            text = data_set.convert(downloads)
        except (ValueError, LookupError, TypeError, AttributeError, OSError) as error:
            raise DataError(
                f"{origin} is not the file that was pinned ({error!r}). Try again, or another --mirror."
            ) from error
        if hashlib.sha256(text.encode()).hexdigest() != manifest.pinned_hashes()[name]:
            raise DataError(
                f"{origin} gives the wrong hash for {name}, which is not written. "
                f"Try again, or another --mirror."
            )
        write_whole(target, text)


def prepare_ontonotes(source: Path, folder: Path) -> None:
    """Convert the `*gold_conll` files under folders named train, development and test."""
    files = sorted(
        path
        for path in source.rglob("*gold_conll")
        if not {"arabic", "chinese"} & set(path.relative_to(source).parts)
    )
    for split, part in {"train": "train", "validation": "development", "test": "test"}.items():
        own: Sequence[Path] = [path for path in files if part in path.relative_to(source).parts]
        if not own:
            raise DataError(
                f"{source} has no *gold_conll file under a folder {part}. "
                f"Name the folder that holds all three splits."
            )
        target, text = folder / f"tagging/ontonotes5/{split}.txt", convert_ontonotes(own)
        if not (manifest.is_pinned(target) or (target.exists() and target.read_bytes() == text.encode())):
            _check_free(target)
            write_whole(target, text)
        if not manifest.is_pinned(target):
            logger.warning(
                "%s differs from version 12 of the CoNLL-formatted release, which the paper used.", target
            )


def _check_free(target: Path) -> None:
    if target.exists():
        raise DataError(
            f"{target} exists, and is not the pinned file. Move it away, or choose another folder."
        )


def _download(url: str) -> bytes:
    try:
        with urlopen(url, timeout=60) as response:
            return response.read(_MOST_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        raise DataError(
            f"{url} could not be downloaded ({error}). Check the connection, and repeat the command."
        ) from error
