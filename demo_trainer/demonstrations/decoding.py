"""The part of a tagger's record that says how the model's output becomes entities."""

import math
from dataclasses import dataclass, field

from ..errors import DemoTrainerError, check_choice

DECODERS = ("spans", "argmax")


@dataclass(frozen=True)
class Decoding:
    """The defaults are what a record of format version 1 means, and so never change.

    The costs and the temperature apply to `spans` alone. The temperature changes scores, and no span.
    An entity may cross a line break only if its type is among `multiline_types`.
    """

    decoder: str = "argmax"
    span_cost: float = 0.0
    outside_cost: float = 0.0
    temperature: float = field(
        default=1.0, compare=False
    )  # It belongs to the weights, and changes with them.
    multiline_types: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_choice("The decoder", self.decoder, DECODERS)
        if (
            not all(map(math.isfinite, (self.span_cost, self.outside_cost, self.temperature)))
            or self.temperature <= 0
        ):
            raise DemoTrainerError("The decoder's costs must be numbers, and its temperature above 0.")
