"""The hash of every file of a data folder, which tells the papers' data from any other."""

import gzip
import hashlib
from functools import cache
from pathlib import Path

import yaml


@cache
def pinned_hashes() -> dict[str, str]:
    """By the file's path in a data folder."""
    return yaml.load(Path(__file__).with_name("hashes.yaml").read_bytes(), yaml.BaseLoader)


def is_pinned(path: Path) -> bool:
    """Whether the file, or its gzipped copy, has the content that its place in a data folder calls for."""
    expected = {pinned_hashes().get("/".join(path.parts[-depth:])) for depth in (2, 3, 4)}
    zipped = path.with_name(f"{path.name}.gz")
    if not (path.is_file() or zipped.is_file()):
        return False
    content = path.read_bytes() if path.is_file() else gzip.decompress(zipped.read_bytes())
    return hashlib.sha256(content).hexdigest() in expected
