"""The stream of sentences that a warm start learns from: which corpora, how often, and in what case."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from ...data.corpus import read_corpus
from ...data.sentences import Sentence, span_types
from ...errors import DataError

_MAX_WORDS = 50
_CASES = {"natural": 0.82, "lower": 0.15, "upper": 0.03}  # Queries and chats are lower case, headlines upper.


@dataclass
class Corpus:
    """One file of the mix.

    Args:
        share: Its part of all steps' sentences.
        teaches_mentions: Whether the type-free head learns from it. Common-noun phrases would mislead that.
        restore_case: Whether the file is all lower case, and its names should get their capitals back.
        common_types: Then, the types that are no names and keep their lower case.
    """

    name: str
    sentences: list[Sentence] = field(repr=False)
    share: float = 1.0
    teaches_mentions: bool = True
    restore_case: bool = False
    common_types: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.types = span_types(self.sentences)
        if not self.types:
            raise DataError(
                f"{self.name} has no entity in a sentence of up to {_MAX_WORDS} words. Leave it out."
            )
        self.counts = Counter(span.type for one in self.sentences for span in one.spans)
        self.by_type: dict[str, list[Sentence]] = defaultdict(list)
        for one in self.sentences:
            for type_ in span_types([one]):
                self.by_type[type_].append(one)

    @classmethod
    def read(cls, path: Path, settings: Mapping[str, Any]) -> Self:
        if unknown := sorted(set(settings) - {"share", "teaches_mentions", "restore_case", "common_types"}):
            raise DataError(f"The mix gives {path.stem} the unknown setting {unknown[0]!r}. Remove it.")
        return cls(
            path.stem, [one for one in read_corpus(path)[0] if len(one.words) <= _MAX_WORDS], **settings
        )

    def stream(self, rng: random.Random) -> Iterator[Sentence]:
        """Pass after pass, with rare types early and sentences without an entity late: runs are short."""
        weights = [
            max(
                (self.counts[span.type] ** -0.5 for span in one.spans),
                default=0.25 * self.counts.total() ** -0.5,
            )
            for one in self.sentences
        ]
        while True:
            keys = [rng.expovariate(weight) for weight in weights]
            yield from (self.sentences[at] for at in sorted(range(len(keys)), key=keys.__getitem__))


class Casing:
    """Varies the case of sentences, so that a capital letter is neither needed nor enough for an entity."""

    def __init__(self, corpora: Iterable[Corpus]) -> None:
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        for one in (one for corpus in corpora if not corpus.restore_case for one in corpus.sentences):
            if not "".join(one.words).islower():
                for word in one.words[1:]:
                    forms[word.lower()][word] += 1
        self._usual = {key: own.most_common(1)[0][0] for key, own in forms.items() if own.total() > 1}
        self._small = {key for key, own in forms.items() if len(key) < 4 and own[key] > 100}  # Of, the, and.

    def apply(self, sentence: Sentence, corpus: Corpus, case: str) -> Sentence:
        if case != "natural":
            return replace(sentence, words=tuple(getattr(word, case)() for word in sentence.words))
        if not corpus.restore_case:
            return sentence
        words = [self._usual.get(word, word) for word in sentence.words]
        for start, end, type_ in sentence.spans:
            for at in range(start, end) if type_ not in corpus.common_types else ():
                if words[at].islower() and (at == start or words[at] not in self._small):
                    words[at] = re.sub(r"(?<![\w'’])\w", lambda match: match[0].upper(), words[at])
        words[0] = words[0][:1].upper() + words[0][1:]
        return replace(sentence, words=tuple(words))

    def vary(self, sentence: Sentence, corpus: Corpus, rng: random.Random) -> Sentence:
        return self.apply(sentence, corpus, rng.choices(list(_CASES), list(_CASES.values()))[0])
