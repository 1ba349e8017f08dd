"""The batches of a warm start: raw texts from all corpora, with a label for every token."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset
from transformers import PreTrainedTokenizerFast

from ...demonstrations.tokenization import boundary_ids
from ...modeling.names import NameEncoder
from ...modeling.warm_start import BEGIN, INSIDE, OUTSIDE
from ...tagging.encoding import IGNORE
from .mix import Corpus
from .questions import Questioner
from .typist import Typed, Typist, as_list, as_paragraph

_QUESTIONS = 4  # For each text. The head costs little beside the encoder.
_PARAGRAPHS, _LISTS = 0.08, 0.03  # Shares of the texts.
_WITH_PREFIX = 0.5  # The share of batches whose first texts stand before the others, as a demonstration does.
_PLAIN_WORD, _LIKE_A_NAME = 0, 1  # The first two rows of a question.


class Text(NamedTuple):
    corpus: Corpus
    typed: Typed
    ids: list[int]
    offsets: list[tuple[int, int]]


class Batches(Dataset[dict[str, Tensor]]):
    """`count` batches of about `size` tokens. They depend on the seed alone, so a run can be resumed."""

    def __init__(
        self,
        corpora: Sequence[Corpus],
        tokenizer: PreTrainedTokenizerFast,
        typist: Typist,
        questioner: Questioner,
        name_encoder: NameEncoder,
        count: int,
        size: int,
        seed: int,
    ) -> None:
        self._corpora = corpora
        self._tokenizer = tokenizer
        self._typist = typist
        self._questioner = questioner
        self._name_encoder = name_encoder
        self._seed = seed
        # Each corpus has an O of its own, since it labels only its own kinds.
        kinds = sorted({kind for one in corpora for kind in one.kinds})
        self.columns = {name: at for at, name in enumerate([*kinds, *(one.name for one in corpora)])}
        rng = random.Random(seed)
        self._streams = {one.name: one.stream(rng) for one in corpora}
        self._texts = [self._draw_texts(size, rng) for _ in range(count)]

    def __len__(self) -> int:
        return len(self._texts)

    def _draw_texts(self, size: int, rng: random.Random) -> list[Text]:
        texts: list[Text] = []
        while sum(len(one.ids) + 2 for one in texts) < size:
            (corpus,) = rng.choices(self._corpora, [one.share for one in self._corpora])
            typed = self._draw_text(corpus, rng)
            tokens = self._tokenizer(
                typed.text, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True
            )
            if len(tokens["input_ids"]) < self._tokenizer.model_max_length // 4:
                texts.append(Text(corpus, typed, tokens["input_ids"], tokens["offset_mapping"]))
        return texts

    def _draw_text(self, corpus: Corpus, rng: random.Random) -> Typed:
        draw = rng.random()
        count = 2 if draw < _PARAGRAPHS + _LISTS else 1
        sentences = [next(self._streams[corpus.name]) for _ in range(count)]
        parts = [self._typist.type(one, corpus.lacks_capitals, rng) for one in sentences]
        return as_list(parts, rng) if draw < _LISTS else as_paragraph(parts, rng)

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        """The labels have a row for each token, in the order of the prefix and then the other texts."""
        rng = random.Random(f"{self._seed} {index}")
        texts = self._texts[index]
        shown = min(rng.randint(1, 3), len(texts) - 1) if rng.random() < _WITH_PREFIX else 0
        start, end = boundary_ids(self._tokenizer)
        rows, labels = [], []
        mentions: list[str] = []
        for at, text in enumerate(texts):
            opening = [start] if at == 0 or not shown else []
            rows.append(torch.tensor([*opening, *text.ids, end]))
            labels.append(self._labels(text, at, len(mentions), rng))
            labels[-1]["is_text"] = torch.tensor([False] * len(opening) + [True] * len(text.ids) + [False])
            mentions += [text.typed.text[span.start : span.end].lower() for span in text.typed.spans]
        batch = {name: torch.cat([one[name] for one in labels]) for name in labels[0]}
        batch["prefix"] = torch.cat([torch.zeros(0, dtype=torch.long), *rows[:shown]])
        batch["input_ids"] = pad_sequence(rows[shown:], batch_first=True, padding_value=IGNORE)
        batch["mention_vectors"] = self._name_encoder(mentions)
        return batch

    def _labels(self, text: Text, number: int, first_span: int, rng: random.Random) -> dict[str, Tensor]:
        corpus, spans = text.corpus, text.typed.spans
        present = sorted({span.type for span in spans})
        types, mentions, rows, owners = [], [], [], []
        last = None
        for start, end in text.offsets:
            owner = _owner(text.typed, start, end)
            if owner is not None:
                mentions.append(INSIDE if owner == last else BEGIN)
                rows.append(2 + present.index(spans[owner].type))
            elif _looks_like_a_name(text.typed.text, start, end):
                mentions.append(IGNORE)
                rows.append(_LIKE_A_NAME)
            else:
                mentions.append(OUTSIDE)
                rows.append(_PLAIN_WORD)
            types.append(self.columns[corpus.name if owner is None else spans[owner].type])
            owners.append(IGNORE if owner is None else first_span + owner)
            last = owner
        own_types = torch.zeros(len(self.columns), dtype=torch.bool)
        own_types[[self.columns[name] for name in (corpus.name, *corpus.kinds)]] = True
        questions = [self._questioner.ask(corpus, present, rng) for _ in range(_QUESTIONS)]
        return {
            "text_of": torch.full((len(rows),), number),
            "types": torch.tensor(types, dtype=torch.long),
            "own_types": own_types[None],
            "mentions": torch.tensor(mentions if corpus.teaches_mentions else [IGNORE] * len(rows)).long(),
            "owners": torch.tensor(owners, dtype=torch.long),
            "name_vectors": torch.stack([one.vectors for one in questions])[None],
            "answers": torch.tensor([one.answers for one in questions]).T[rows],
            "open_names": torch.tensor([one.open for one in questions]).transpose(0, 1)[rows],
        }


def _owner(typed: Typed, start: int, end: int) -> int | None:
    """The mention that a token is part of. A blank token is part of one only if it stands inside it."""
    is_blank = not typed.text[start:end].strip()
    for at, span in enumerate(typed.spans):
        if (span.start < start < span.end) if is_blank else (start < span.end and end > span.start):
            return at
    return None


def _looks_like_a_name(text: str, start: int, end: int) -> bool:
    """A capital or a digit in a token's word may mark a kind of mention that its corpus does not label."""
    while start > 0 and text[start - 1].isalnum() and text[start : start + 1].islower():
        start -= 1
    return any(char.isupper() or char.isdigit() for char in text[max(start, 1) : end])
