"""Asking a masked language model what a mention is."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm.auto import tqdm
from transformers import AutoModelForMaskedLM, PreTrainedModel, PreTrainedTokenizerFast

from ..data.batching import length_batches
from ..data.words import repair_surrogates
from ..demonstrations.tokenizer import load_stock_tokenizer
from ..errors import DemoTrainerError
from ..modeling.loading import DEFAULT_MODEL, HUB_OPTIONS, ModelSource, length_limit, load_weights
from ..prompting.encoding import Encoded, pad
from ..prompting.models import word_logits
from ..prompting.templates import compile_template, text_ids
from ..prompting.tokenizer import PromptTokenizer

QUESTION = "{text} is a {mask}."

_CONTEXT_WORDS = 16
_MENTION_TOKENS = 24
_TOKENS_PER_BATCH = 2048


class Mention(NamedTuple):
    words: tuple[str, ...]  # Of its sentence.
    start: int
    end: int

    @property
    def text(self) -> str:
        return " ".join(self.words[self.start : self.end])


class Cloze:
    """Reads `Ada left London . London is a <mask>.`: the words around a mention, then a question about it."""

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerFast) -> None:
        self.model = model.eval()
        self.tokenizer = PromptTokenizer.copy_of(tokenizer)  # It reads `<mask>` in a text as text.
        self._ending = [id_ for part in compile_template(QUESTION, tokenizer) for id_ in part.ids]
        self._stop = text_ids(tokenizer, ["."])[0]
        self._room = length_limit(model) - len(self._ending) - len(self._stop) - 2

    @classmethod
    def from_pretrained(cls, name_or_path: str | os.PathLike[str], **hub_kwargs: Any) -> "Cloze":
        model, missing = load_weights(AutoModelForMaskedLM, name_or_path, **hub_kwargs)
        if missing:
            raise DemoTrainerError(
                f"{name_or_path} has no language-model head, so label words mean nothing to it. "
                "Set teacher_model to a pretrained masked language model, such as FacebookAI/roberta-base."
            )
        return cls(model, load_stock_tokenizer(name_or_path, **hub_kwargs))

    def encode(self, mention: Mention) -> tuple[list[int], slice]:
        """The prompt's tokens, and where among them the mention first stands."""
        words, start, end = mention
        parts = words[max(0, start - _CONTEXT_WORDS) : start], words[start:end], words[end:][:_CONTEXT_WORDS]
        texts = [repair_surrogates("".join(f" {word}" for word in part)) for part in parts]
        before, own, after = text_ids(self.tokenizer, texts)
        own = own[:_MENTION_TOKENS] or self._stop  # A tokenizer may drop all of a word.
        side = max(0, self._room // 2 - len(own))
        before, after = before[max(0, len(before) - side) :], after[:side]
        stop = [] if (parts[2] or parts[1])[-1] in (".", "!", "?") else self._stop
        ids = [*before, *own, *after, *stop, *own, *self._ending]
        place = slice(1 + len(before), 1 + len(before) + len(own))
        return [self.tokenizer.cls_token_id, *ids, self.tokenizer.sep_token_id], place

    def _batches(self, rows: Sequence[list[int]], size: int | None = None) -> Iterator[tuple[list[int], Any]]:
        for indices in length_batches([len(ids) for ids in rows], _TOKENS_PER_BATCH, size):
            batch = pad([Encoded(rows[at]) for at in indices], self.tokenizer.pad_token_id)
            yield indices, {name: values.to(self.model.device) for name, values in batch.items()}

    @torch.no_grad()
    def read(
        self, mentions: Sequence[Mention], words: Sequence[Sequence[int]], show_progress: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each mention, the logits of `words` at the mask, and the mean state of its own tokens."""
        rows, places = zip(*map(self.encode, mentions), strict=True)
        logits = np.empty((len(rows), len(words)), np.float32)
        states = np.empty((len(rows), self.model.config.hidden_size), np.float32)
        held: list[torch.Tensor] = []
        with (
            self.model.base_model.register_forward_hook(lambda _, __, output: held.append(output[0])),
            tqdm(desc="Typing spans", total=len(rows), unit="span", disable=not show_progress) as bar,
        ):
            for indices, batch in self._batches(rows):
                logits[indices] = word_logits(self.model, batch, words, self.tokenizer.mask_token_id).cpu()
                for at, tokens in zip(indices, held.pop(), strict=True):
                    states[at] = tokens[places[at]].float().mean(dim=0).cpu()
                bar.update(len(indices))
        return logits, states

    def answers(self, mentions: Sequence[Mention]) -> np.ndarray:
        """For each mention, the probability of every token at the mask."""
        return self._fill([self.encode(mention)[0] for mention in mentions])

    def list_members(self, lists: Sequence[tuple[str, str, str]]) -> np.ndarray:
        """The same for `Every KIND, such as FIRST, <mask> and LAST.`"""
        tokenizer, rows = self.tokenizer, []
        for kind, first, last in lists:
            texts = [
                repair_surrogates(text) for text in (f" Every {kind}, such as {first},", f" and {last}.")
            ]
            before, after = (ids[: self._room // 2] for ids in text_ids(tokenizer, texts))
            row = [tokenizer.cls_token_id, *before, tokenizer.mask_token_id, *after, tokenizer.sep_token_id]
            rows.append(row)
        return self._fill(rows)

    def word_of(self, id_: int) -> str | None:
        """The token's text, if it is a whole word of three letters or more."""
        word = self.tokenizer.decode([id_]).strip() if id_ < len(self.tokenizer) else ""
        is_word = word.isalpha() and len(word) > 2
        return word if is_word and text_ids(self.tokenizer, [f" {word}"]) == [[id_]] else None

    @torch.no_grad()
    def _fill(self, rows: Sequence[list[int]]) -> np.ndarray:
        result = np.empty((len(rows), self.model.config.vocab_size), np.float32)
        for indices, batch in self._batches(rows, size=4):
            logits = self.model(**batch)["logits"][batch["input_ids"] == self.tokenizer.mask_token_id]
            result[indices] = logits.float().softmax(dim=-1).cpu()
        return result


def load_cloze(
    teacher: ModelSource | Cloze | None, tagger: ModelSource | None, options: Mapping[str, Any]
) -> Cloze:
    """The teacher model, or else the model that the tagger is loaded from with these `options`."""
    if isinstance(teacher, Cloze):
        return teacher
    name = teacher or tagger or DEFAULT_MODEL
    if not (name := name if isinstance(name, str | os.PathLike) else name.config.name_or_path):
        raise DemoTrainerError("The model was not loaded by name, so give one as teacher_model.")
    own = ("revision", "subfolder") if teacher else ()
    return Cloze.from_pretrained(name, **{key: options.get(key) for key in HUB_OPTIONS if key not in own})
