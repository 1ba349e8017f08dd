"""Asking a masked language model what a mention is."""

import os
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm.auto import tqdm
from transformers import AutoModelForMaskedLM, PreTrainedModel, PreTrainedTokenizerFast

from ..data.batching import length_batches
from ..data.words import repair_surrogates
from ..demonstrations.tokenizer import load_stock_tokenizer
from ..errors import DemoTrainerError, setting
from ..modeling.loading import (
    DEFAULT_MODEL,
    HUB_OPTIONS,
    ModelSource,
    length_limit,
    load_weights,
    position_offset,
)
from ..modeling.shared_attention import supports_sharing
from ..prompting.encoding import Encoded, pad
from ..prompting.models import word_logits
from ..prompting.templates import compile_template, text_ids
from ..prompting.tokenizer import PromptTokenizer
from .packing import Pack, pack, packed_inputs

QUESTION = "{text} is a {mask}."

_SENTENCE_WORDS = 64  # Of a longer sentence, only the words around the mention are read.
_CONTEXT_WORDS = 16
_MENTION_TOKENS = 24
_TOKENS_PER_BATCH = 1024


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
        self._can_pack = supports_sharing(model.config)
        if self._can_pack:
            model.set_attn_implementation("sdpa")

    @classmethod
    def from_pretrained(cls, name_or_path: str | os.PathLike[str], **hub_kwargs: Any) -> "Cloze":
        model, missing = load_weights(AutoModelForMaskedLM, name_or_path, **hub_kwargs)
        if missing:
            raise DemoTrainerError(
                f"{name_or_path} has no language-model head, so label words mean nothing to it. "
                f"Set {setting('teacher_model')} to a pretrained masked language model, "
                "such as FacebookAI/roberta-base."
            )
        return cls(model, load_stock_tokenizer(name_or_path, **hub_kwargs))

    def encode(self, mention: Mention) -> tuple[tuple[int, ...], list[int], slice]:
        """The tokens of the sentence and of the question, and where among the former the mention stands."""
        words, start, end = mention
        reach = len(words) if len(words) <= _SENTENCE_WORDS else _CONTEXT_WORDS
        parts = words[max(0, start - reach) : start], words[start:end], words[end:][:reach]
        texts = [repair_surrogates("".join(f" {word}" for word in part)) for part in parts]
        before, own, after = text_ids(self.tokenizer, texts)
        own = own[:_MENTION_TOKENS] or self._stop  # A tokenizer may drop all of a word.
        side = max(0, self._room // 2 - len(own))
        before, after = before[max(0, len(before) - side) :], after[:side]
        stop = [] if (parts[2] or parts[1])[-1] in (".", "!", "?") else self._stop
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        place = slice(1 + len(before), 1 + len(before) + len(own))
        return (first, *before, *own, *after, *stop, last), [*own, *self._ending, last], place

    def _inputs(self, packs: Sequence[Pack]) -> dict[str, torch.Tensor]:
        if self._can_pack:
            batch = packed_inputs(packs, self.tokenizer.pad_token_id, position_offset(self.model))
        else:
            rows = [
                Encoded([*one.sentence[:-1], *asked]) for one in packs for asked in one.questions.values()
            ]
            batch = pad(rows, self.tokenizer.pad_token_id)
        return {name: values.to(self.model.device) for name, values in batch.items()}

    @torch.no_grad()
    def read(
        self, mentions: Sequence[Mention], words: Sequence[Sequence[int]], show_progress: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each mention, the logits of `words` at the mask, and the mean state of its own tokens."""
        prompts = [self.encode(mention) for mention in mentions]
        packs = pack([one[:2] for one in prompts], self._can_pack)
        logits = np.empty((len(prompts), len(words)), np.float32)
        states = np.empty((len(prompts), self.model.config.hidden_size), np.float32)
        held: list[torch.Tensor] = []
        with (
            self.model.base_model.register_forward_hook(lambda _, __, output: held.append(output[0])),
            tqdm(desc="Typing spans", total=len(prompts), unit="span", disable=not show_progress) as bar,
        ):
            for indices in length_batches([*map(len, packs)], _TOKENS_PER_BATCH):
                batch = [packs[at] for at in indices]
                numbers = [number for one in batch for number in one.questions]
                inputs, mask = self._inputs(batch), self.tokenizer.mask_token_id
                logits[numbers] = word_logits(self.model, inputs, words, mask).cpu()
                for one, tokens in zip(batch, held.pop(), strict=True):
                    for number in one.questions:
                        states[number] = tokens[prompts[number][2]].float().mean(dim=0).cpu()
                bar.update(len(numbers))
        return logits, states

    def answers(self, mentions: Sequence[Mention]) -> np.ndarray:
        """For each mention, the probability of every token at the mask."""
        return self._fill([[*sentence[:-1], *asked] for sentence, asked, _ in map(self.encode, mentions)])

    def word_of(self, id_: int) -> str | None:
        """The token's text, if it is a whole word of three letters or more."""
        word = self.tokenizer.decode([id_]).strip() if id_ < len(self.tokenizer) else ""
        is_word = word.isalpha() and len(word) > 2
        return word if is_word and text_ids(self.tokenizer, [f" {word}"]) == [[id_]] else None

    @torch.no_grad()
    def related_words(self, ids: Sequence[int], count: int) -> dict[int, str]:
        """The ids and texts of the lower-case words whose embeddings are closest to those of `ids`."""
        vectors = self.model.get_input_embeddings().weight.float()
        vectors = torch.nn.functional.normalize(vectors - vectors.mean(dim=0), dim=1)
        closest = (vectors @ vectors[list(ids)].mean(dim=0)).argsort(descending=True, stable=True).tolist()
        words = ((id_, word) for id_ in closest if (word := self.word_of(id_)) and word.islower())
        return dict(islice(words, count))

    @torch.no_grad()
    def _fill(self, rows: Sequence[list[int]]) -> np.ndarray:
        result = np.empty((len(rows), self.model.config.vocab_size), np.float32)
        for indices in length_batches([*map(len, rows)], _TOKENS_PER_BATCH, 4):
            padded = pad([Encoded(rows[at]) for at in indices], self.tokenizer.pad_token_id)
            batch = {name: values.to(self.model.device) for name, values in padded.items()}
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
        raise DemoTrainerError(
            f"The model was not loaded by name, so give one as {setting('teacher_model')}."
        )
    own = ("revision", "subfolder") if teacher else ()
    return Cloze.from_pretrained(name, **{key: options.get(key) for key in HUB_OPTIONS if key not in own})
