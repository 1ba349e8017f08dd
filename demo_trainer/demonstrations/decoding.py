"""The part of a tagger's record that says how the model's output becomes entities."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from ..errors import DemoTrainerError, check_choice

DECODERS = ("spans", "argmax")


@dataclass(frozen=True)
class Decoding:
    """The defaults are what a record of format version 1 means, and so never change.

    The costs and the temperature apply to `spans` alone. The temperature changes scores, and no span.
    An entity may cross a line break only if its type is among `multiline_types`. Of `cut_costs`, an entity
    pays the first to start or end at a mark inside a word, and the second to do so between two letters.
    `begin_weight` is how much it counts that the model gives an entity's first token a B tag.
    """

    decoder: str = "argmax"
    span_cost: float = 0.0
    outside_cost: float = 0.0
    # It belongs to the weights, and changes with them.
    temperature: float = field(default=1.0, compare=False)
    multiline_types: tuple[str, ...] = ()
    cut_costs: tuple[float, float] = (0.0, 0.0)
    begin_weight: float = 0.0

    def __post_init__(self) -> None:
        check_choice("The decoder", self.decoder, DECODERS)
        numbers = (self.span_cost, self.outside_cost, self.temperature, *self.cut_costs, self.begin_weight)
        if not all(map(math.isfinite, numbers)) or self.temperature <= 0:
            raise DemoTrainerError("The decoder's costs must be numbers, and its temperature above 0.")

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """From a record's field, of any version."""
        known = {one.name: stored[one.name] for one in fields(cls) if one.name in stored}
        lists = {name: tuple(value) for name, value in known.items() if isinstance(value, list)}
        known.update(lists)
        return cls(**known)
