"""The texts that can be labelled, and searching them."""

import hashlib
import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..data.inputs import Input, read_inputs
from ..data.words import repair_surrogates
from ..errors import DataError
from ..tagging.blocks import blocks

logger = logging.getLogger(__name__)

PASSAGE_LENGTH = 2000  # Characters: about a screenful, and about one window of the encoder.


class Item(NamedTuple):
    """One thing to label.

    Attributes:
        text: A row's text, or a passage of a long one.
        id: The row's own, its number, or a file's path.
        columns: The row's other columns.
        offset: Where a passage starts in its whole text; None if this is all of it.
    """

    text: str
    id: str = ""
    columns: dict[str, Any] | None = None
    offset: int | None = None

    @property
    def key(self) -> str:
        """It depends on the text alone, so an answer still holds after the input was sorted or extended."""
        return hashlib.blake2b(self.text.encode(), digest_size=12).hexdigest()


Pool = dict[str, Item]  # By key, in the order of the input.


def read_pool(
    path: Path,
    columns: Sequence[str] | None = None,
    format: str | None = None,
    encoding: str | None = None,
    whole: bool = False,
) -> Pool:
    """Whatever `predict` reads. Unless texts are to stay `whole`, a long one is cut into passages."""
    if not path.exists():
        raise DataError(f"{path} is not a file or a folder. Check the path.")
    items = [item for one in read_inputs(path, columns, format, encoding) for item in _items(one, whole)]
    pool = pool_of(items)
    if not pool:
        raise DataError(f"{path} holds no text. Give a file or a folder with the texts to label.")
    if len(pool) < len(items):
        logger.info("Of %d texts, %d are empty or repeat an earlier one.", len(items), len(items) - len(pool))
    return pool


def pool_of(items: Iterable[Item]) -> Pool:
    """Without empty texts, and with the first of equal ones."""
    pool: Pool = {}
    for item in items:
        if item.text.strip():
            pool.setdefault(item.key, item)
    return pool


def _items(one: Input, whole: bool) -> list[Item]:
    text = repair_surrogates(one.texts[0])
    columns = {name: value for name, value in one.others.items() if name.lower() != "id"}
    if whole or len(text) <= PASSAGE_LENGTH:
        return [Item(text, one.id, columns)]
    passages = blocks(text, PASSAGE_LENGTH, slack=0.5)
    return [Item(passage, one.id, columns, offset) for offset, passage in passages]


class Hit(NamedTuple):
    """A text, and where it has what was searched for."""

    item: Item
    start: int
    end: int


def search(items: Iterable[Item], query: str) -> list[Hit]:
    """The texts that contain the query, in any letter case and with any blanks between its words.

    Example:
        >>> [hit[1:] for hit in search([Item("To New\\nYork."), Item("To Oslo.")], "new york")]
        [(3, 11)]
    """
    pattern = re.compile(r"\s+".join(map(re.escape, query.split())), re.IGNORECASE)
    return [Hit(item, *match.span()) for item in items if (match := pattern.search(item.text))]
