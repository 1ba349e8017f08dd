"""The words that say what each type means: a user's own, or ones derived from the support set."""

import logging
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from transformers import PreTrainedTokenizerFast

from ..checkpoints.run_record import Teaching
from ..data.label_words import LabelWords
from ..data.sentences import Sentence, span_types
from ..errors import DataError, setting
from ..modeling.loading import hub_id
from ..modeling.names import plain_name
from ..prompting.templates import text_ids
from .cloze import Cloze, Mention
from .other_kinds import share_out_kinds

logger = logging.getLogger(__name__)

_CATCH_ALL_NAMES = ("miscellaneous", "other")
_NO_NAME = "other"
_DERIVED_WORDS = 3
_RELATED_WORDS = 50
_CLOSEST_WORDS = 20  # Fewer, since one of these brings all words of its kind.
_MENTIONS_READ = 20


class ChosenWords(NamedTuple):
    words: LabelWords
    source: Literal["given", "derived"]

    def describe(self, cloze: Cloze) -> Teaching:
        model = hub_id(cloze.model)
        return {"label_words": self.words, "label_words_source": self.source, "teacher_model": model}


def choose_label_words(given: LabelWords | None, support: Sequence[Sentence], cloze: Cloze) -> ChosenWords:
    if given is not None:
        chosen = ChosenWords(given, "given")
        check_label_words(chosen.words, cloze.tokenizer)
    elif support:
        chosen = ChosenWords(derive_label_words(support, cloze), "derived")
    else:
        raise DataError(
            f"Without labelled sentences, label words must name the types. Give {setting('label_words')}."
        )
    for type_, words in chosen.words.items():
        logger.info("Label words of %s (%s): %s", type_, chosen.source, ", ".join(words))
    return chosen


def word_tokens(words: Sequence[str], tokenizer: PreTrainedTokenizerFast) -> list[tuple[int, ...]]:
    return [tuple(ids) for ids in text_ids(tokenizer, [f" {word}" for word in words])]


def tokens_of(words: LabelWords, tokenizer: PreTrainedTokenizerFast) -> list[tuple[int, ...]]:
    """The tokens of every word, type by type."""
    return word_tokens([word for own in words.values() for word in own], tokenizer)


def check_label_words(words: LabelWords, tokenizer: PreTrainedTokenizerFast) -> None:
    """Two types may share a word, but not all of their words."""
    seen: dict[frozenset[tuple[int, ...]], str] = {}
    for type_, own in words.items():
        tokens = word_tokens(own, tokenizer)
        for word, ids in zip(own, tokens, strict=True):
            if not _can_spell(ids, tokenizer):
                raise DataError(
                    f"The model cannot spell {word!r}, a label word of {type_!r}. Choose another."
                )
        if (other := seen.setdefault(frozenset(tokens), type_)) != type_:
            raise DataError(
                f"The types {other!r} and {type_!r} have the same label words. Give each its own."
            )


def derive_label_words(support: Sequence[Sentence], cloze: Cloze) -> LabelWords:
    """Each type's name, the words close to it that most set its mentions apart, and the kinds that it names.

    A type such as MISC gets the kinds that no other type names.
    """
    types, tokenizer = span_types(support), cloze.tokenizer
    answers = (cloze.answers(mentions_of(support, type_)) for type_ in types)
    strengths = np.stack([np.sqrt(one).mean(axis=0) for one in answers])
    words: LabelWords = {type_: [] for type_ in types}
    close: LabelWords = {}
    for at, type_ in enumerate(types):
        name = plain_name(type_)
        (ids,) = word_tokens([name], tokenizer)
        if not name or name in _CATCH_ALL_NAMES or not _can_spell(ids, tokenizer):
            continue
        lead = strengths[at] - np.delete(strengths, at, axis=0).max(axis=0, initial=0)
        related = cloze.related_words(ids, _RELATED_WORDS)
        ranked = (related[id_] for id_ in sorted(related, key=lambda id_: -lead[id_]) if lead[id_] > 0)
        words[type_] = list(dict.fromkeys([name, *ranked]))[: 1 + _DERIVED_WORDS]
        close[type_] = [name, *related.values()][: 1 + _CLOSEST_WORDS]
    return _with_kinds(words, close, dict(zip(types, strengths, strict=True)), tokenizer)


def _with_kinds(
    words: LabelWords, close: LabelWords, strengths: dict[str, np.ndarray], tokenizer: PreTrainedTokenizerFast
) -> LabelWords:
    """Each type's words, and then those of the common kinds that fall to it."""

    def strength(type_: str, kind: Sequence[str]) -> float:
        return sum(strengths[type_][list(ids)].mean() for ids in word_tokens(kind, tokenizer))

    named, rest = share_out_kinds(close, strength)
    names, result = {type_: plain_name(type_) for type_ in words}, {}
    for type_, own in words.items():
        kinds = rest if names[type_] in _CATCH_ALL_NAMES else named.get(type_, [])
        new = [word for word in kinds if word not in (*own, *names.values())]
        tokens = word_tokens(new, tokenizer)
        added = [word for word, ids in zip(new, tokens, strict=True) if _can_spell(ids, tokenizer)]
        result[type_] = own + added or [_NO_NAME]
    return result


def _can_spell(ids: Sequence[int], tokenizer: PreTrainedTokenizerFast) -> bool:
    return bool(ids) and tokenizer.unk_token_id not in ids


def mentions_of(support: Sequence[Sentence], type_: str) -> list[Mention]:
    found = [Mention(one.words, *span[:2]) for one in support for span in one.spans if span.type == type_]
    return found[:_MENTIONS_READ]
