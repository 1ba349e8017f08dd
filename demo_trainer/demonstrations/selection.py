"""Choosing one example of each type from the support set."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..data.rows import read_sentences
from ..data.schemes import Span
from ..data.sentences import Sentence
from ..errors import DataError, check_choice

SELECTIONS = ("frequent", "random")


@dataclass(frozen=True)
class Example:
    """A mention in its sentence."""

    words: tuple[str, ...]
    span: Span

    def shortened(self, radius: int) -> "Example":
        """Keep at most `radius` words on each side of the mention."""
        start, end, type_ = self.span
        left = max(0, start - radius)
        return Example(self.words[left : end + radius], Span(start - left, end - left, type_))


def select_examples(
    support: Sequence[Sentence], selection: str = "frequent", seed: int = 42, given: Any = None
) -> list[Example]:
    """One example per type, types in sorted order.

    `given` overrides the choice for the types it covers. It maps a type to one of its mentions in
    the support set, or it is a list of tagged rows, whose first mention of each type is taken.
    """
    check_choice("The example selection", selection, SELECTIONS)
    mentions = _mentions_by_type(support)
    if not mentions:
        raise DataError("The support set has no entity: every tag is O. Label at least one mention per type.")
    rng = random.Random(seed)
    chosen = {}
    for type_, found in sorted(mentions.items()):
        if selection == "random":
            chosen[type_] = rng.choice(found)[1]
        else:
            counts = Counter(text for text, _ in found)
            chosen[type_] = max(found, key=lambda item: counts[item[0]])[1]  # Ties go to the first.
    for type_, example in _given_examples(given, mentions).items():
        if type_ not in chosen:
            raise DataError(
                f"An example has the type {type_!r}, but the support set has only {list(chosen)}."
            )
        chosen[type_] = example
    return list(chosen.values())


def _mentions_by_type(sentences: Sequence[Sentence]) -> dict[str, list[tuple[str, Example]]]:
    mentions = defaultdict(list)
    for sentence in sentences:
        for span in sentence.spans:
            mentions[span.type].append((sentence.mention(span), Example(sentence.words, span)))
    return dict(mentions)


def _given_examples(given: Any, mentions: Mapping[str, list[tuple[str, Example]]]) -> dict[str, Example]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        return {type_: found[0][1] for type_, found in _mentions_by_type(read_sentences(given)).items()}
    examples = {}
    for type_, wanted in given.items():
        found = dict(reversed(mentions.get(type_, [])))
        if not isinstance(wanted, str) or wanted not in found:
            choices = f"mentions: {sorted(found)[:10]}" if found else f"types: {sorted(mentions)}"
            raise DataError(f"The support set has no {type_} mention {wanted!r}. Choose from its {choices}.")
        examples[type_] = found[wanted]
    return examples
