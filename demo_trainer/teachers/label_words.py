"""The words that say what each type means: a user's own, or ones derived from the support set."""

import difflib
import logging
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from transformers import PreTrainedTokenizerFast

from ..checkpoints.run_record import Teaching
from ..data.schemes import is_type_name
from ..data.sentences import Sentence, span_types
from ..data.settings import read_mapping
from ..errors import DataError, setting
from ..modeling.loading import hub_id
from ..prompting.templates import text_ids
from .cloze import Cloze, Mention
from .other_kinds import share_out_kinds

logger = logging.getLogger(__name__)

LabelWords = dict[str, list[str]]
WordsSource = Mapping[str, Any] | str | os.PathLike[str]

_EXAMPLE = '{"PER": ["person", "woman"]}'
_ABBREVIATIONS = {"per": "person", "loc": "location", "org": "organization"}
_CATCH_ALL_NAMES = ("misc", "miscellaneous", "other")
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


def choose_label_words(given: WordsSource | None, support: Sequence[Sentence], cloze: Cloze) -> ChosenWords:
    if given is not None:
        chosen = ChosenWords(read_label_words(given, span_types(support) if support else None), "given")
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


def read_label_words(source: WordsSource, types: Sequence[str] | None = None) -> LabelWords:
    """Words for each of `types`, by default for all, from a mapping, JSON or a file.

    A string may list several, with commas.
    """
    if isinstance(source, Mapping):
        given, place = dict(source), "label_words"
    else:
        given = read_mapping(os.fspath(source), "label_words", _EXAMPLE)
        place = "label_words" if os.fspath(source).lstrip().startswith("{") else os.fspath(source)
    if types is None:
        types = sorted(given, key=str)
        for type_ in types or [""]:
            if not is_type_name(type_):
                raise DataError(f"{place}: {type_!r:.60} cannot be a type. Name each, as in {_EXAMPLE}.")
    unused = [str(name) for name in given if name not in types]
    if missing := [type_ for type_ in types if type_ not in given]:
        close = difflib.get_close_matches(missing[0].lower(), [name.lower() for name in unused], n=1)
        hints = (f"Is {name!r} a misspelling of it?" for name in unused if [name.lower()] == close)
        advice = next(hints, f"Add some for every type, as in {_EXAMPLE}.")
        raise DataError(f"{place}: the type {missing[0]!r} has no words. {advice}")
    words = {}
    for type_ in types:
        listed = given[type_].split(",") if isinstance(given[type_], str) else given[type_]
        if not isinstance(listed, list | tuple) or not all(isinstance(word, str) for word in listed):
            raise DataError(f"{place}: the words of {type_!r} are {listed!r}. List them, as in {_EXAMPLE}.")
        words[type_] = list(dict.fromkeys(filter(None, map(str.strip, listed))))
        if not words[type_]:
            raise DataError(f"{place}: the type {type_!r} has no words. Add a few, as in {_EXAMPLE}.")
    return words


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


def spelled_out(type_: str) -> str:
    """A type's name as words.

    Example:
        >>> [*map(spelled_out, ["RATINGS_AVERAGE", "orderId", "HTTPCode", "LOC"])]
        ['ratings average', 'order id', 'http code', 'location']
    """
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", type_)
    name = " ".join(re.findall(r"[^\W_]+", parted.lower()))
    return _ABBREVIATIONS.get(name, name)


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
        name = spelled_out(type_)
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
    names, result = {type_: spelled_out(type_) for type_ in words}, {}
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
