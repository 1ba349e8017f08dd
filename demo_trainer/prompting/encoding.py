"""From texts to token ids. Training, evaluation and prediction all come through here."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from transformers import PreTrainedTokenizerFast

from .prompt import Prompt
from .templates import Part, text_ids

if TYPE_CHECKING:
    import torch

logger = logging.getLogger(__name__)

IGNORE = -100


class Encoded(NamedTuple):
    ids: list[int]
    was_cut: bool = False
    type_ids: list[int] | None = None
    shared: int = 0  # So many tokens at the start attend only to each other.


def fill(
    parts: Sequence[Part],
    rows: Sequence[Sequence[str]],
    tokenizer: PreTrainedTokenizerFast,
    room: int,
    word: Sequence[int] = (),
) -> list[Encoded]:
    """The template around each row's texts, with `word` in place of the mask if one is given.

    To stay within `room` tokens, the longest text loses tokens from its end; the template never does.
    """
    slots = [part for part in parts if part.is_text]
    tokenized = iter(text_ids(tokenizer, [part.fill(texts) for texts in rows for part in slots]))
    fixed = [word if part.kind == "mask" and word else part.ids for part in parts]
    free = max(0, room - sum(map(len, fixed)))
    filled = []
    for _ in rows:
        whole = [next(tokenized) for _ in slots]
        texts = [ids[:free] for ids in whole]
        for _ in range(sum(map(len, texts)) - free):
            max(texts, key=len).pop()
        remaining = iter(texts)
        pieces = [next(remaining) if part.is_text else ids for part, ids in zip(parts, fixed, strict=True)]
        filled.append(Encoded([id_ for piece in pieces for id_ in piece], texts != whole))
    return filled


def encode_queries(
    prompt: Prompt,
    rows: Sequence[Sequence[str]],
    tokenizer: PreTrainedTokenizerFast,
    parts: Sequence[Part] | None = None,
    room: int | None = None,
) -> list[Encoded]:
    """Whole inputs, but for their demonstrations. `parts` and `room` are the prompt's own by default."""
    if not prompt.has_mask:
        return [_plain(texts, tokenizer, prompt.max_length) for texts in rows]
    filled = fill(parts or prompt.parts, rows, tokenizer, prompt.room if room is None else room)
    return [
        Encoded([prompt.start_token_id, *one.ids, prompt.separator_token_id], one.was_cut) for one in filled
    ]


def encode_windows(
    prompt: Prompt, rows: Sequence[Sequence[str]], tokenizer: PreTrainedTokenizerFast
) -> list[list[Encoded]]:
    """What the model reads of each row: several windows, if the record says so and the text needs them."""
    if prompt.long_texts == "cut":
        return [[query] for query in encode_queries(prompt, rows, tokenizer)]
    return [_windows(ids, prompt) for ids in text_ids(tokenizer, [text for (text,) in rows])]


def _windows(ids: Sequence[int], prompt: Prompt) -> list[Encoded]:
    """The fewest parts that fit. They have equal lengths, because each counts alike in their mean."""
    count = max(1, math.ceil(len(ids) / prompt.room))
    edges = [at * len(ids) // count for at in range(count + 1)]
    first, last = prompt.start_token_id, prompt.separator_token_id
    return [Encoded([first, *ids[start:end], last]) for start, end in pairwise(edges)]


def _plain(texts: Sequence[str], tokenizer: PreTrainedTokenizerFast, max_length: int) -> Encoded:
    """As the stock text-classification pipeline encodes and cuts them.

    The tokenizer's own truncation is a setting, which would reach the other threads that use it.
    """
    encoded = tokenizer(*texts, split_special_tokens=True, verbose=False)
    ids, type_ids = encoded["input_ids"], encoded.get("token_type_ids")
    if len(ids) <= max_length:
        return Encoded(ids, False, type_ids)
    owners = encoded.sequence_ids()  # 0 or 1 for a text's token, and None for a special one.
    first, second = ([at for at, owner in enumerate(owners) if owner == text] for text in (0, 1))
    shorter, longer = sorted([first, second], key=len)
    room = max_length - owners.count(None)
    kept_of_shorter = min(len(shorter), room // 2)
    dropped = {*shorter[kept_of_shorter:], *longer[room - kept_of_shorter :]}
    kept = [at for at in range(len(ids)) if at not in dropped]
    return Encoded([ids[at] for at in kept], True, type_ids and [type_ids[at] for at in kept])


def report_cuts(encoded: Sequence[Encoded], max_length: int) -> int:
    if cut := sum(one.was_cut for one in encoded):
        message = "%d of %d inputs are too long for max_length=%d, and lose the end of their text."
        logger.warning(message, cut, len(encoded), max_length)
    return cut


def pad(rows: Sequence[Encoded], pad_id: int) -> dict[str, torch.Tensor]:
    import torch  # Not above: an ONNX model runs without it.

    return {name: torch.from_numpy(values) for name, values in pad_arrays(rows, pad_id).items()}


def pad_arrays(rows: Sequence[Encoded], pad_id: int) -> dict[str, np.ndarray]:
    """A batch as wide as its longest row."""
    width = max(len(row.ids) for row in rows)

    def padded(lists: Iterable[list[int]], value: int = 0) -> np.ndarray:
        return np.array([[*one, *[value] * (width - len(one))] for one in lists], dtype=np.int64)

    batch = {"input_ids": padded((row.ids for row in rows), pad_id)}
    batch["attention_mask"] = padded([1] * len(row.ids) for row in rows)
    if any(row.shared for row in rows):
        is_shared = np.arange(width) < np.array([[row.shared] for row in rows])
        hidden = is_shared[:, :, None] & ~is_shared[:, None, :]
        batch["attention_mask"] = (batch["attention_mask"].astype(bool)[:, None, :] & ~hidden)[:, None]
    if rows[0].type_ids is not None:
        batch["token_type_ids"] = padded(row.type_ids or [] for row in rows)
    return batch


def with_demonstrations(prompt: Prompt, query: Encoded, ids: Sequence[int]) -> Encoded:
    if prompt.attention == "shared":
        return query._replace(ids=[query.ids[0], *ids, *query.ids[1:]], shared=1 + len(ids))
    return query._replace(ids=[*query.ids, *ids])


def with_frozen_sets(
    prompt: Prompt, queries: Sequence[Sequence[Encoded]], pad_id: int
) -> dict[str, torch.Tensor]:
    """All rows that each query's logits are the mean of, shaped (queries, rows, tokens).

    Those are its windows, or else the query with each of the prompt's demonstration sets. A query with fewer
    windows than another gets empty rows. Shared sets are left to `class_logits`, which computes each once.
    """
    sets = [one.input_ids for one in prompt.demonstrations if prompt.attention == "full"] or [()]
    most_windows = max(map(len, queries))
    rows = []
    for windows in queries:
        filled = [*windows, *[Encoded([])] * (most_windows - len(windows))]
        rows += [window._replace(ids=[*window.ids, *ids]) for window in filled for ids in sets]
    shape = (len(queries), most_windows * len(sets), -1)
    return {name: values.view(shape) for name, values in pad(rows, pad_id).items()}
