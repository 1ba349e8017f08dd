"""More labelled sentences without any text: the support set's, with names that a language model thinks of."""

import logging
import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..checkpoints.run_record import Teaching
from ..data.schemes import Span
from ..data.sentences import Sentence
from .cloze import Cloze, Mention
from .label_words import LabelWords, WordsSource, choose_label_words, mentions_of, tokens_of
from .voting import cloze_scores

logger = logging.getLogger(__name__)

_COPIES = 480
_LISTS_PER_TYPE = 10
_CANDIDATES_PER_TYPE = 80
_SWAPPED_SHARE = 0.6
# Of the swapped mentions. Otherwise the tagger learns the type from the few sentences, not from the name.
_RETYPED_SHARE = 0.5


class Invented(NamedTuple):
    sentences: list[Sentence]
    names: dict[str, list[str]]
    facts: Teaching


def invent_sentences(
    support: Sequence[Sentence], label_words: WordsSource, cloze: Cloze, seed: int
) -> Invented:
    chosen = choose_label_words(label_words, support, cloze)
    names = invent_names(support, chosen.words, cloze, seed)
    for type_, own in names.items():
        if own:
            logger.info("%d names for %s, such as %s.", len(own), type_, ", ".join(own[:5]))
        else:
            logger.warning("No names were found for %s, so it learns from its mentions alone.", type_)
    count = sum(map(len, names.values()))
    facts: Teaching = {"unlabeled_sentences": 0, **chosen.describe(cloze), "invented_names": count}
    return Invented(swap_names(support, names, _COPIES, seed), names, facts)


def invent_names(
    support: Sequence[Sentence], label_words: LabelWords, cloze: Cloze, seed: int
) -> dict[str, list[str]]:
    """For each type, words that fit into a list of its mentions, and that the cloze then gives that type."""
    rng, candidates = random.Random(seed), []
    for type_, words in label_words.items():
        known = list(dict.fromkeys(one.text for one in mentions_of(support, type_)))
        pairs = (rng.sample(known if len(known) > 1 else known * 2, 2) for _ in range(_LISTS_PER_TYPE))
        lists = [(words[at % len(words)], first, last) for at, (first, last) in enumerate(pairs)]
        is_capitalised = 2 * sum(text != text.lower() for text in known) > len(known)
        best = np.argsort(-np.sqrt(cloze.list_members(lists)).mean(axis=0), kind="stable")
        for word in filter(None, map(cloze.word_of, best[:_CANDIDATES_PER_TYPE].tolist())):
            if (word != word.lower()) == is_capitalised and word != "and":
                candidates.append((type_, word))
    names: dict[str, list[str]] = {type_: [] for type_ in label_words}
    if candidates:
        mentions = [Mention((word,), 0, 1) for _, word in candidates]
        logits, _ = cloze.read(mentions, tokens_of(label_words, cloze.tokenizer))
        answers = cloze_scores(logits, [len(words) for words in label_words.values()]).argmax(axis=1)
        for (type_, word), answer in zip(candidates, answers, strict=True):
            if list(label_words)[answer] == type_:
                names[type_].append(word)
    return names


def swap_names(
    support: Sequence[Sentence], names: dict[str, list[str]], count: int, seed: int
) -> list[Sentence]:
    """`count` copies of the support sentences, in turn, with most mentions replaced by one of `names`."""
    rng, copies = random.Random(seed), []
    support = [one for one in support if not one.ignored] or support
    for at in range(count):
        source = support[at % len(support)]
        words: list[str] = []
        spans, done = [], 0
        for start, end, type_ in source.spans:
            words += source.words[done:start]
            own, done = source.words[start:end], end
            if names[type_] and rng.random() < _SWAPPED_SHARE:
                if rng.random() < _RETYPED_SHARE:
                    type_ = rng.choice([one for one in names if names[one]])
                own = (rng.choice(names[type_]),)
            spans.append(Span(len(words), len(words) + len(own), type_))
            words += own
        copies.append(
            Sentence((*words, *source.words[done:]), tuple(spans), labelled_types=source.labelled_types)
        )
    return copies
