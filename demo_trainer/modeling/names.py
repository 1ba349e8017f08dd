"""The names of types as vectors, for the name head of a warm start."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel

from ..demonstrations.tokenizer import load_stock_tokenizer
from .loading import load_weights

NAME_SCALE = 4.0  # A name's logit is this times the product of its unit vector and a token's.

# The tags of CoNLL, OntoNotes and ACE, which a sentence encoder reads as other words or as none.
_ABBREVIATIONS = {
    "per": "person",
    "pers": "person",
    "org": "organization",
    "loc": "location",
    "gpe": "geopolitical entity",
    "geo": "geographic location",
    "misc": "miscellaneous",
    "norp": "nationality",
    "fac": "facility",
    "prod": "product",
    "corp": "corporation",
    "grp": "group",
    "evt": "event",
    "veh": "vehicle",
    "wea": "weapon",
    "tim": "time",
    "addr": "address",
    "qty": "quantity",
    "num": "number",
    "dob": "date of birth",
}
_BETWEEN_WORDS = re.compile(r"[\s_\-/.:]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PLACEHOLDER = re.compile(r"[a-z]? ?\d*|(label|type|tag|class|entity|ent)( [a-z]| ?\d+)")
_BATCH_SIZE = 64


def name_words(name: str) -> list[str]:
    """The lower-case words of a name, however they are joined."""
    return [word.lower() for word in _BETWEEN_WORDS.split(name) if word]


def plain_name(name: str) -> str:
    """A type's name as one would say it.

    Example:
        >>> [plain_name(name) for name in ("PER", "order_id", "SportsGRP", "creative-work", "price per kg")]
        ['person', 'order id', 'sports group', 'creative work', 'price per kg']
    """
    words = name_words(name)
    is_phrase = len(words) > 2
    return " ".join(word if is_phrase and word == "per" else _ABBREVIATIONS.get(word, word) for word in words)


def is_telling(name: str) -> bool:
    """Whether it is more than a letter or a number for a type.

    Example:
        >>> [is_telling(name) for name in ("T1", "LABEL_3", "type B", "7", "ID", "record label", "人")]
        [False, False, False, False, True, True, True]
    """
    return not _PLACEHOLDER.fullmatch(" ".join(name_words(name)))


class NameEncoder:
    """A frozen sentence encoder that is pooled by the mean, such as all-MiniLM-L6-v2."""

    def __init__(self, name_or_path: str, **hub_kwargs: Any) -> None:
        with torch.random.fork_rng(devices=[]):  # Loading it must not change a seeded training.
            model, _ = load_weights(AutoModel, name_or_path, **hub_kwargs)
        self._model = model.eval()
        self._tokenizer = load_stock_tokenizer(name_or_path, **hub_kwargs)
        self.size: int = model.config.hidden_size

    @torch.no_grad()
    def __call__(self, names: Sequence[str]) -> Tensor:
        """A unit vector for each name."""
        vectors = [torch.zeros(0, self.size)]
        for start in range(0, len(names), _BATCH_SIZE):
            part = list(names[start : start + _BATCH_SIZE])
            batch = self._tokenizer(part, padding=True, truncation=True, max_length=32, return_tensors="pt")
            states = self._model(batch["input_ids"], batch["attention_mask"])[0]
            vectors.append((states * batch["attention_mask"][..., None]).sum(dim=1))
        return functional.normalize(torch.cat(vectors), dim=-1)


def blend(vectors: Tensor) -> Tensor:
    """One unit vector for a type that has several names."""
    return functional.normalize(vectors.mean(dim=0), dim=0)
