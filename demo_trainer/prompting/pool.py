"""Drawing one demonstration per class from the support set."""

import logging
import math
import random
from collections.abc import Sequence

import torch
from torch.nn.functional import normalize
from transformers import PreTrainedTokenizerFast

from ..data.texts import FIELDS, LabelledText
from ..demonstrations.modes import RANDOM_MODES, random_pool, randomise, rotate
from ..errors import DemoTrainerError, setting
from .encoding import Encoded, fill
from .prompt import Prompt
from .templates import Part, text_ids

logger = logging.getLogger(__name__)

_LEAST_TEXT_TOKENS = 2


class DemonstrationPool:
    """The examples that demonstrations are drawn from, rendered in the prompt's mode.

    With `embeddings`, one row per example, a query from the pool draws from the half of each class
    that is most similar to it.
    """

    def __init__(
        self,
        examples: Sequence[LabelledText],
        prompt: Prompt,
        tokenizer: PreTrainedTokenizerFast,
        embeddings: torch.Tensor | None = None,
    ) -> None:
        self._examples, self._prompt, self._tokenizer = examples, prompt, tokenizer
        self._index = {one.texts: index for index, one in enumerate(examples)}
        self._classes = [
            [index for index, one in enumerate(examples) if one.label == label and prompt.mode != "none"]
            for label in prompt.labels
        ]
        self._embeddings = None if embeddings is None else normalize(torch.as_tensor(embeddings).float())
        word_of = rotate(prompt.labels) if prompt.mode == "wrong_labels" else prompt.labels
        ids = dict(zip(prompt.labels, prompt.label_word_ids, strict=False))
        self._words = {label: ids.get(other, ()) for label, other in zip(prompt.labels, word_of, strict=True)}
        texts = [text for one in examples for text in one.texts]
        self._random_pool = random_pool(prompt.mode, tokenizer, lambda: text_ids(tokenizer, texts))
        # The query and each class get the same share of the length; the query also gets what is left over.
        self._room = (prompt.max_length - 1) // (sum(map(bool, self._classes)) + 1) - 1

    def check_room(self, template: str, parts: Sequence[Part]) -> None:
        word = max(map(len, self._words.values())) if any(self._classes) else 1
        needed = sum(len(part.ids) + _LEAST_TEXT_TOKENS * part.is_text for part in parts) + word - 1
        if needed > self._room:
            advice = ", or use a method without demonstrations, such as pet" if any(self._classes) else ""
            raise DemoTrainerError(
                f"{setting('max_length', self._prompt.max_length)} leaves {self._room} tokens for each "
                "text with its "
                f"template, and {template!r} needs {needed}. "
                f"Raise {setting('max_length')} or shorten it{advice}."
            )

    def report(self) -> None:
        """Warn of the classes that some input goes without, and of demonstrations that are cut."""
        if self._prompt.mode == "none":
            return
        for label, members in zip(self._prompt.labels, self._classes, strict=True):
            if len({self._examples[index].texts for index in members}) < 2:
                whose = "that example's own" if members else "all"
                count = "one example" if members else "no example"
                message = "The class %r has %s, and is left out of %s demonstrations."
                logger.warning(message, label, count, whose)
        if cut := sum(self._render(one, self._prompt.parts).was_cut for one in self._examples):
            message = "%d of %d examples are cut to %d tokens where they serve as demonstrations."
            logger.warning(message, cut, len(self._examples), self._room)

    def draw(self, query: tuple[str, ...] | None, parts: Sequence[Part], rng: random.Random) -> list[int]:
        """The ids of one demonstration per class, in label order. None of them has the query's text."""
        ids = []
        for members in self._classes:
            if candidates := self._candidates(members, query):
                example, seed = self._examples[rng.choice(candidates)], rng.getrandbits(64)
                segment = self._render(example, parts).ids
                if self._prompt.mode in RANDOM_MODES and segment:
                    (segment,) = randomise([segment], self._random_pool, 1.0, seed)
                ids += [*segment, self._prompt.separator_token_id]
        return ids

    def _candidates(self, members: list[int], query: tuple[str, ...] | None) -> list[int]:
        others = [index for index in members if self._examples[index].texts != query]
        if self._embeddings is None or query is None or query not in self._index or not others:
            return others
        similarity = self._embeddings[others] @ self._embeddings[self._index[query]]
        order = similarity.argsort(descending=True, stable=True)
        return [others[at] for at in order[: math.ceil(len(others) / 2)].tolist()]

    def _render(self, example: LabelledText, parts: Sequence[Part]) -> Encoded:
        if self._prompt.mode not in ("standard", "wrong_labels"):
            parts = [Part(name, prefix=" " * at) for at, name in enumerate(FIELDS[len(example.texts)])]
        return fill(parts, [example.texts], self._tokenizer, self._room, self._words[str(example.label)])[0]
