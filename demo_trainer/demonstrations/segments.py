"""From examples to the tokens of a demonstration, within the room that the model has."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from transformers import PreTrainedTokenizerFast

from ..data.sentences import Sentence
from ..errors import DemoTrainerError, setting
from .modes import RANDOM_MODES, random_pool, randomise, rotate
from .selection import Example
from .templates import CONTEXT_ONLY, render

logger = logging.getLogger(__name__)

_LEAST_ROOM = 8


class Segment(NamedTuple):
    text: str
    ids: list[int]


def build_segments(
    examples: Sequence[Example],
    support: Sequence[Sentence],
    tokenizer: PreTrainedTokenizerFast,
    *,
    mode: str,
    template: str,
    length_ratio: float,
    seed: int,
    capacity: int,
) -> list[Segment]:
    """One segment per example. Of `capacity` tokens, a quarter stays free for the input if it can."""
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
    pool = random_pool(mode, tokenizer, lambda: _token_ids(tokenizer, [" ".join(s.words) for s in support]))

    def build(radius: int) -> list[Segment]:
        shortened = (one.shortened(radius) for one in examples)
        texts = [render(template, one, name) for one, name in zip(shortened, names, strict=True)]
        ids = _token_ids(tokenizer, texts)
        if mode in RANDOM_MODES:
            ids = randomise(ids, pool, length_ratio, seed)
            texts = [" ".join(tokenizer.convert_ids_to_tokens(segment)) for segment in ids]
        return [Segment(*pair) for pair in zip(texts, ids, strict=True)]

    widest = max(len(example.words) for example in examples)
    segments = build(widest)
    budget, whole = capacity - capacity // 4, _length(segments)
    if whole <= budget:
        return segments
    for radius in range(min(widest, capacity) - 1, -1, -1):
        segments = build(radius)
        if _length(segments) <= budget:
            break
    if capacity - _length(segments) < _LEAST_ROOM:
        raise DemoTrainerError(
            f"Even without contexts, the demonstration of {len(examples)} types takes {_length(segments)} of "
            f"{capacity} tokens. Keep fewer types, shorten {setting('demo_template')}, "
            f"or set {setting('demo_mode')} to none."
        )
    logger.warning(
        "The demonstration took %d of %d tokens. Its contexts are shortened to %d words on each side of the "
        "entity, so that it takes %d; all %d types stay.",
        *(whole, capacity, radius, _length(segments), len(examples)),
    )
    return segments


def _length(segments: Sequence[Segment]) -> int:
    return sum(len(segment.ids) + 1 for segment in segments)  # Each has a separator.


def _token_ids(tokenizer: PreTrainedTokenizerFast, texts: list[str]) -> list[list[int]]:
    words = [text.split() or [""] for text in texts]
    return tokenizer(words, is_split_into_words=True, add_special_tokens=False, verbose=False)["input_ids"]
