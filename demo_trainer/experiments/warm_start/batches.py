"""The batches of a warm start. An episode is a batch whose types a demonstration defines."""

import random
import string
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset
from transformers import PreTrainedTokenizerFast

from ...data.sentences import Sentence
from ...demonstrations.demonstration import Demonstration
from ...tagging.encoding import IGNORE, Encoder
from .mix import Casing, Corpus

OUTSIDE, BEGIN, INSIDE = range(3)

_EPISODE_TYPES = 4
_EPISODE_SHARE = 0.5  # Of an episode's sentences; the others come from the whole mix, as in any batch.
_CONTEXT_CHOICES = 4


class Batches(Dataset[dict[str, Any]]):
    """`count` batches that depend on the seed alone, so that a resumed run sees the same ones."""

    def __init__(
        self,
        corpora: Sequence[Corpus],
        tokenizer: PreTrainedTokenizerFast,
        count: int,
        size: int,
        episodes: float,
        seed: int,
    ) -> None:
        self._corpora = corpora
        self._plain = Demonstration.empty(tokenizer, ["O"], tokenizer.model_max_length)
        self._encoder, self._casing = Encoder(tokenizer, self._plain), Casing(corpora)
        # Each corpus has an O of its own, since it labels only its own types.
        self.columns = [(at, type_) for at, one in enumerate(corpora) for type_ in (None, *one.types)]
        self._rng = random.Random(seed)
        self._streams = [one.stream(self._rng) for one in corpora]
        self._plans = [self._plan(size, self._rng.random() < episodes) for _ in range(count)]

    def _draw_corpus(self) -> int:
        return self._rng.choices(range(len(self._corpora)), [one.share for one in self._corpora])[0]

    def _plan(self, size: int, is_episode: bool) -> tuple[list[tuple[int, Sentence]], Any]:
        rng, episode, rows = self._rng, None, []
        if is_episode:
            corpus = self._corpora[at := self._draw_corpus()]
            types = sorted(corpus.types, key=lambda one: rng.expovariate(corpus.counts[one] ** 0.5))
            types = types[:_EPISODE_TYPES]
            # With meaningless names, only the examples can tell what a type is.
            letters = rng.sample(string.ascii_uppercase, len(types))
            names = dict(zip(types, letters if rng.random() < 0.5 else types, strict=True))
            episode = at, names, [self._example(corpus, type_, names[type_]) for type_ in types]
            rows = [
                (at, rng.choice(corpus.by_type[rng.choice(types)])) for _ in range(int(size * _EPISODE_SHARE))
            ]
        while len(rows) < size:
            rows.append((at := self._draw_corpus(), next(self._streams[at])))
        return [(at, self._casing.vary(one, self._corpora[at], rng)) for at, one in rows], episode

    def _example(self, corpus: Corpus, type_: str, name: str) -> Sentence:
        short = min(
            self._rng.choices(corpus.by_type[type_], k=_CONTEXT_CHOICES), key=lambda one: len(one.words)
        )
        spans = tuple(span._replace(type=name) for span in short.spans if span.type == type_)
        return replace(self._casing.apply(short, corpus, "natural"), spans=spans)

    def _prefix(self, examples: Sequence[Sentence]) -> list[int]:
        """A standard demonstration, as shared attention places it."""
        segments = [
            [*one.words, *one.words[one.spans[0].start : one.spans[0].end], "is", one.spans[0].type, "."]
            for one in sorted(examples, key=lambda one: one.spans[0].type)
        ]
        end = self._plain.separator_token_id
        ids = (id_ for one in self._encoder.tokenize(segments) for id_ in (*one.ids, end))
        return [self._plain.start_token_id, *ids]

    def __len__(self) -> int:
        return len(self._plans)

    def __getitem__(self, index: int) -> dict[str, Any]:
        rows, episode = self._plans[index]
        source, names, examples = episode or (None, {}, [])
        prefix = self._prefix(examples) if examples else []
        start, order = [] if prefix else [self._plain.start_token_id], sorted(names.values())
        tables = []
        for (at, one), tokens in zip(
            rows, self._encoder.tokenize([one.words for _, one in rows]), strict=True
        ):
            shown = {type_: order.index(name) + 1 for type_, name in names.items()} if at == source else None
            ends = [*tokens.word_starts[1:], len(tokens.ids)]
            table = [[id_, IGNORE, IGNORE, IGNORE] for id_ in start]
            for word, (first, end) in enumerate(zip(tokens.word_starts, ends, strict=True)):
                type_, mention = _word_labels(one, word, self._corpora[at])
                defined = IGNORE if shown is None else shown.get(type_ or "", OUTSIDE)
                for position in range(first, end):
                    inner = INSIDE if mention == BEGIN and position > first else mention
                    table.append([tokens.ids[position], self.columns.index((at, type_)), inner, defined])
            tables.append(torch.tensor([*table, [self._plain.separator_token_id, IGNORE, IGNORE, IGNORE]]))
        padded = pad_sequence(tables, batch_first=True, padding_value=IGNORE)
        columns = zip(("input_ids", "types", "mentions", "defined"), padded.unbind(-1), strict=True)
        return {"prefix": torch.tensor(prefix, dtype=torch.long), **dict(columns)}


def _word_labels(sentence: Sentence, word: int, corpus: Corpus) -> tuple[str | None, int]:
    """The word's type, and its label for the type-free head."""
    span = next((one for one in sentence.spans if one.start <= word < one.end), None)
    if span:
        mention = BEGIN if word == span.start else INSIDE
    else:  # A capital or a digit may mark a kind of mention that this corpus does not label.
        text = sentence.words[word][word == 0 :]
        mention = IGNORE if any(char.isupper() or char.isdigit() for char in text) else OUTSIDE
    return span.type if span else None, mention if corpus.teaches_mentions else IGNORE
