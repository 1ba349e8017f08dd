"""Packed prompts: all questions about a sentence go behind it, so that the sentence is read once.

A question sees the sentence and itself, and takes the positions that follow the sentence. The sentence sees
only itself. So an answer does not depend on which other questions are asked.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

_MOST_TOKENS = 384  # Attention costs the square of a row's length.
_SENTENCE, _PADDING = 0, -1


@dataclass
class Pack:
    """`sentence` has its start and end tokens. `questions` are keyed by number, and have end tokens."""

    sentence: tuple[int, ...]
    questions: dict[int, Sequence[int]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.sentence) + sum(map(len, self.questions.values()))


def pack(prompts: Sequence[tuple[tuple[int, ...], Sequence[int]]], together: bool = True) -> list[Pack]:
    """Group pairs of a sentence and a question. Without `together`, each pair has a pack of its own."""
    packs: list[Pack] = []
    last: dict[tuple[int, ...], Pack] = {}
    for number, (sentence, question) in enumerate(prompts):
        if not together or sentence not in last or len(last[sentence]) + len(question) > _MOST_TOKENS:
            last[sentence] = Pack(sentence)
            packs.append(last[sentence])
        last[sentence].questions[number] = question
    return packs


def packed_inputs(packs: Sequence[Pack], pad_id: int, position_offset: int) -> dict[str, Tensor]:
    """A batch for a model with absolute positions and SDPA attention."""
    tables = []
    for one in packs:
        table = [(id_, at, _SENTENCE) for at, id_ in enumerate(one.sentence)]
        for part, question in enumerate(one.questions.values(), 1):
            table += [(id_, at, part) for at, id_ in enumerate(question, len(one.sentence) - 1)]
        tables.append(torch.tensor(table))
    ids, positions, parts = pad_sequence(tables, batch_first=True, padding_value=_PADDING).unbind(-1)
    ends = torch.tensor([len(one.sentence) - 1 for one in packs])
    is_shared = torch.arange(ids.shape[1]) < ends[:, None]  # The sentence's end token is its own.
    sees = (parts[:, :, None] == parts[:, None, :]) | is_shared[:, None, :]
    return {
        "input_ids": ids.masked_fill(parts == _PADDING, pad_id),
        "position_ids": positions.clamp(min=0) + position_offset,
        "attention_mask": sees[:, None],
    }
