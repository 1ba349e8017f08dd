"""From examples to the tokens of a demonstration, within the room that the model has."""

import logging
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from transformers import PreTrainedTokenizerFast

from ..data.prose import join_words, plain_gaps
from ..data.sentences import Sentence
from ..errors import DemoTrainerError
from .modes import RANDOM_MODES, random_pool, randomise, rotate
from .selection import Example
from .templates import CONTEXT_ONLY, render

logger = logging.getLogger(__name__)


class Segment(NamedTuple):
    text: str
    ids: list[int]


class Room(NamedTuple):
    """Input and demonstration have `capacity` tokens together, of which the latter may take a `share`."""

    capacity: int
    share: float

    @property
    def budget(self) -> int:
        return math.ceil(self.share * self.capacity)


def build_segments(
    examples: Sequence[Example],
    support: Sequence[Sentence],
    tokenizer: PreTrainedTokenizerFast,
    to_ids: Callable[[list[str]], list[list[int]]],
    room: Room,
    *,
    mode: str,
    template: str,
    length_ratio: float,
    seed: int,
) -> list[Segment]:
    """One segment per example, as far as they have room. Contexts are shortened before a type is left out."""
    if not 0 < room.share < 1:
        raise DemoTrainerError(f"The demonstration's share is {room.share}. It must lie between 0 and 1.")
    if length_ratio < 0 or (length_ratio != 1 and mode not in (*RANDOM_MODES, "none")):
        raise DemoTrainerError(
            f"The length ratio is {length_ratio}. It cannot be negative, and only the modes "
            f"{' and '.join(RANDOM_MODES)} take one other than 1."
        )
    if mode == "none":
        return []
    names = [example.span.type for example in examples]
    if mode == "wrong_labels":
        if len(names) == 1:
            logger.warning("With one type there is no wrong label: wrong_labels equals standard.")
        names = rotate(names)
    elif mode != "standard":
        template = CONTEXT_ONLY
    pool = random_pool(mode, tokenizer, lambda: to_ids([" ".join(s.words) for s in support]))

    def build(radius: int) -> list[Segment]:
        shortened = (one.shortened(radius) for one in examples)
        texts = [render(template, one, name) for one, name in zip(shortened, names, strict=True)]
        ids = to_ids(texts)
        if mode in RANDOM_MODES:
            ids = randomise(ids, pool, length_ratio, seed)
            texts = [" ".join(tokenizer.convert_ids_to_tokens(segment)) for segment in ids]
        return [Segment(*pair) for pair in zip(texts, ids, strict=True)]

    widest = max(len(example.words) for example in examples)
    segments = build(widest)
    whole = _length(segments)
    if whole <= room.budget:
        return segments
    for radius in range(min(widest, room.capacity) - 1, -1, -1):
        segments = build(radius)
        if _length(segments) <= room.budget:
            break
    while _length(segments) > room.budget:
        segments.pop()
    logger.info(
        "The demonstration took %d tokens, and may take %d. It now shows %d of the %d types, with %d words "
        "on each side of the entity. The model learns every type all the same.",
        *(whole, room.budget, len(segments), len(examples), radius),
    )
    return segments


def _length(segments: Sequence[Segment]) -> int:
    return sum(len(segment.ids) + 1 for segment in segments)  # Each has a separator.


def text_ids(tokenizer: PreTrainedTokenizerFast, texts: list[str]) -> list[list[int]]:
    written = [join_words(words, plain_gaps(words))[0] for words in map(str.split, texts)]
    return tokenizer(written, add_special_tokens=False, verbose=False)["input_ids"]


def word_ids(tokenizer: PreTrainedTokenizerFast, texts: list[str]) -> list[list[int]]:
    words = [text.split() or [""] for text in texts]
    return tokenizer(words, is_split_into_words=True, add_special_tokens=False, verbose=False)["input_ids"]
