"""What the corpora's types mean: their kinds, the names of each kind, and which kind includes which."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import yaml

from ...errors import DataError
from ...modeling.names import name_words, plain_name


@dataclass(frozen=True)
class Kind:
    """An entry of recipes/configs/warm_start_kinds.yaml, which explains the fields."""

    names: Sequence[str] = ()
    foreign: Sequence[str] = ()
    types: Sequence[str] = ()
    words: Sequence[str] = ()
    is_a: str | None = None
    capitals: bool | None = None


class Kinds:
    def __init__(self, entries: Mapping[str, Kind]) -> None:
        self._entries = entries
        self._of_type = {type_: kind for kind, entry in entries.items() for type_ in entry.types}
        self.of_word = {word: kind for kind, entry in entries.items() for word in entry.words}
        for kind in entries:
            self.chain(kind)

    @classmethod
    def read(cls, path: Path | None) -> Self:
        entries = yaml.safe_load(path.read_bytes()) if path else {}
        try:
            return cls({kind: Kind(**fields) for kind, fields in entries.items()})
        except TypeError as error:
            raise DataError(f"{path} has an entry with an unknown field ({error}). Remove it.") from error

    def of_type(self, type_: str) -> str:
        """The kind that lists this type, or else the one that has its name."""
        return self._of_type.get(" ".join(name_words(type_)), plain_name(type_))

    def chain(self, kind: str) -> list[str]:
        """The kind, and then each wider one that includes it."""
        chain = [kind]
        while wider := self._entry(chain[-1]).is_a:
            if wider in chain:
                raise DataError(f"The kind {wider!r} includes itself. Remove an `is_a` that leads to it.")
            chain.append(wider)
        return chain

    def names(self, kind: str, with_foreign: bool) -> list[str]:
        """The kind's own name comes first."""
        entry = self._entry(kind)
        foreign = entry.foreign if with_foreign else ()
        return [kind, *(name.lower() for name in (*entry.names, *foreign))]

    def has_capitals(self, kind: str) -> bool:
        stated = (self._entry(one).capitals for one in self.chain(kind))
        return next((one for one in stated if one is not None), False)

    def _entry(self, kind: str) -> Kind:
        return self._entries.get(kind, Kind())
