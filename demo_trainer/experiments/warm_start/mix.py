"""The sentences that a warm start learns from: which corpora, and how often."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import yaml

from ...data.corpus import read_corpus
from ...data.schemes import Span
from ...data.sentences import Sentence
from ...errors import DataError
from .kinds import Kinds

_MAX_CHARACTERS = 250  # Longer sentences cost more than they teach.


@dataclass(frozen=True)
class CorpusSettings:
    """An entry of a mix. recipes/configs/warm_start_english.yaml explains the fields."""

    weight: float = 1.0
    types: Mapping[str, str] = field(default_factory=dict)
    teaches_mentions: bool = True


class Corpus:
    """One file of the mix. Its spans are labelled with kinds, in place of the file's own types."""

    def __init__(self, name: str, sentences: Sequence[Sentence], kinds: Kinds, settings: CorpusSettings):
        short = [one for one in sentences if sum(map(len, one.words)) <= _MAX_CHARACTERS]
        types = {span.type for one in short for span in one.spans}
        if not types:
            raise DataError(
                f"{name} has no entity in a sentence of up to {_MAX_CHARACTERS} characters. Leave it out."
            )
        kind_of = {type_: settings.types.get(type_) or kinds.of_type(type_) for type_ in types}
        self.name = name
        self.teaches_mentions = settings.teaches_mentions
        self.sentences = [_with_kinds(one, kind_of, kinds.of_word) for one in short]
        self.counts = Counter(span.type for one in self.sentences for span in one.spans)
        self.kinds = sorted(self.counts)
        self.share = settings.weight * (len(short) * len(types)) ** 0.5
        lower_case = sum("".join(one.words).islower() for one in short)
        self.lacks_capitals = lower_case > 0.9 * len(short)

    def stream(self, rng: random.Random) -> Iterator[Sentence]:
        """Pass after pass, with rare kinds early and sentences without a mention late: runs are short."""
        without_mention = 0.5 * self.counts.total() ** -0.5
        weights = [
            max((self.counts[span.type] ** -0.5 for span in one.spans), default=without_mention)
            for one in self.sentences
        ]
        while True:
            keys = [rng.expovariate(weight) for weight in weights]
            order = sorted(range(len(keys)), key=keys.__getitem__)
            yield from (self.sentences[at] for at in order)


def read_mix(folder: Path, mix_file: Path | None, kinds: Kinds) -> list[Corpus]:
    """The corpora that the mix names, or without a mix every file of the folder."""
    mix = yaml.safe_load(mix_file.read_bytes()) if mix_file else {"*": {}}
    corpora = []
    for pattern, fields in mix.items():
        try:
            settings = CorpusSettings(**fields)
        except TypeError as error:
            raise DataError(f"{mix_file} gives {pattern} an unknown setting ({error}). Remove it.") from error
        paths = [path for path in sorted(folder.glob(pattern)) if path.is_file()]
        if not paths:
            raise DataError(f"No file in {folder} matches {pattern}. Add the corpus, or set corpora_dir.")
        for path in paths:
            sentences, _, _ = read_corpus(path)
            corpora.append(Corpus(path.relative_to(folder).as_posix(), sentences, kinds, settings))
    return corpora


def _with_kinds(sentence: Sentence, kind_of: Mapping[str, str], known_words: Mapping[str, str]) -> Sentence:
    spans = [span._replace(type=kind_of[span.type]) for span in sentence.spans]
    for at, word in enumerate(sentence.words):
        kind = known_words.get(word.lower())
        if kind and not any(span.start <= at < span.end for span in spans):
            spans.append(Span(at, at + 1, kind))
    return replace(sentence, spans=tuple(sorted(spans)))
