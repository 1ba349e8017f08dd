"""What a sheet that we write says about its own columns.

It is the name of a last, empty column. There it outlasts sorting, moved columns, and saving in another
format or with another program. It is spelled as a URL's query, so that it holds no delimiter or quote.
"""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Self
from urllib.parse import parse_qs, urlencode

_START = "demo-trainer:"


@dataclass(frozen=True)
class Legend:
    """The names of the columns, by what they hold.

    Attributes:
        text: The text, or the two of a pair.
        type: A tagger's types.
        label: A classifier's one label.
        labels: A classifier's list of labels.
        own: The input's other columns.
        escaped: Whether the cells were written for CSV, as `spreadsheets.restored` undoes.

    Example:
        >>> str(Legend(text=("body",), type=("city", "first name")))
        'demo-trainer:text=body&type=city&type=first+name'
    """

    text: tuple[str, ...] = ()
    type: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    own: tuple[str, ...] = ()
    escaped: bool = False

    def __str__(self) -> str:
        fields = {**asdict(self), "escaped": ["yes"] if self.escaped else []}
        return _START + urlencode(fields, doseq=True, errors="replace")

    @classmethod
    def of(cls, header: Iterable[str]) -> Self | None:
        """With the names as the header spells them now, and without the columns that have been deleted."""
        names = {name.strip().lower(): name.strip() for name in header}
        written = next(filter(is_legend, names.values()), None)
        if written is None:
            return None
        fields = {key.lower(): values for key, values in parse_qs(written[len(_START) :]).items()}

        def columns(key: str) -> tuple[str, ...]:
            listed = (name.strip().lower() for name in fields.get(key, ()))
            return tuple(names[name] for name in listed if name in names)

        text, types, label, labels, own = map(columns, ("text", "type", "label", "labels", "own"))
        return cls(text, types, label, labels, own, escaped="escaped" in fields)


def is_legend(name: str) -> bool:
    return re.fullmatch(rf"{_START}[\w%=&+.~-]*", name.strip(), re.IGNORECASE) is not None
