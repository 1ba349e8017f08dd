"""A sentence: its words, its entities, and its raw text if it came as one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from .alignment import Offsets, covering, cut_words, gaps_between, in_characters, in_pieces, locate
from .prose import join_words, plain_gaps
from .schemes import Span
from .words import WORD_PATTERNS, line_starts, split_words


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words, the spans over them, and what is not known about them.

    Attributes:
        words: The sentence's words.
        spans: Its entities, in order.
        ignored: The start and end of each run of words whose label is not known at all.
        line_starts: The words that followed a line break.
        labelled_types: The types that someone looked for, such as the columns of a sheet; None for all.
            A word outside `spans` is then `O`, or part of an entity of any other type.
        gaps: Of raw text, what stands before each word and after the last; None if it came as words.
            Raw text is cut into words at every span's edges, so a model must read `text` and not `words`.
    """

    words: tuple[str, ...]
    spans: tuple[Span, ...] = ()
    ignored: tuple[tuple[int, int], ...] = ()
    line_starts: tuple[int, ...] = ()
    labelled_types: tuple[str, ...] | None = None
    gaps: tuple[str, ...] | None = None

    @classmethod
    def from_text(cls, text: str, spans: Sequence[Span] = (), words: Offsets | None = None) -> Self:
        """Raw text. `spans` count characters, are in order, and have no blank at an edge.

        Example:
            >>> Sentence.from_text("Mr.Okafor left.", [Span(3, 9, "person")]).words
            ('Mr.', 'Okafor', 'left', '.')
        """
        words = cut_words(text, words or split_words(text, WORD_PATTERNS["punctuation"]), spans)
        return cls(
            tuple(text[start:end] for start, end in words),
            tuple(in_pieces(spans, words)),
            line_starts=tuple(line_starts(text, words)),
            gaps=gaps_between(text, words),
        )

    @property
    def is_raw(self) -> bool:
        return self.gaps is not None

    @property
    def text(self) -> str:
        return self.written()[0]

    def written(self) -> tuple[str, Offsets]:
        """Its text, and each word's place in it. Words that came split are joined by spaces."""
        words = [word or " " for word in self.words]  # Every word needs a place of its own.
        return join_words(words, self.gaps or plain_gaps(words, set(self.line_starts)))

    def character_spans(self) -> list[Span]:
        return in_characters(self.spans, self.written()[1])

    def cut_for(self, found: Sequence[Span]) -> tuple[Self, list[Span]]:
        """The sentence with its words cut at these spans of characters too, and those as spans of words.

        So comparing them with its own spans is the same as comparing characters.
        """
        text, old = self.written()
        new = cut_words(text, old, found) if self.is_raw else old
        if new == old:
            return self, in_pieces(found, old)
        cut = replace(
            self,
            words=tuple(text[start:end] for start, end in new),
            spans=tuple(in_pieces(in_characters(self.spans, old), new)),
            ignored=tuple(covering(new, old[start][0], old[end - 1][1]) for start, end in self.ignored),
            line_starts=tuple(line_starts(text, new)),
            gaps=gaps_between(text, new),
        )
        return cut, in_pieces(found, new)

    def placed_in(self, text: str) -> Self | None:
        """As raw text, if these are its words."""
        offsets = locate(text, self.words)
        if offsets is None:
            return None
        return replace(self, gaps=gaps_between(text, offsets), line_starts=tuple(line_starts(text, offsets)))

    def is_labelled_for(self, type_: str) -> bool:
        """Whether `spans` has every entity of that type. If not, the sentence says nothing about it."""
        return self.labelled_types is None or type_ in self.labelled_types

    def judged(self, predicted: Iterable[Span]) -> list[Span]:
        """The predictions that this sentence can call right or wrong. Only those are scored."""
        return [
            span
            for span in predicted
            if self.is_labelled_for(span.type)
            and not any(start < span.end and span.start < end for start, end in self.ignored)
        ]

    def mention(self, span: Span) -> str:
        return " ".join(self.words[span.start : span.end])


def span_types(sentences: Iterable[Sentence]) -> list[str]:
    """The types that have a mention, sorted."""
    return sorted({span.type for sentence in sentences for span in sentence.spans})


def type_names(sentences: Sequence[Sentence]) -> list[str]:
    """The type of each mention, and then each type that a sheet has a column for."""
    columns = dict.fromkeys(name for one in sentences for name in one.labelled_types or ())
    return [*(span.type for one in sentences for span in one.spans), *columns]


def with_types_renamed(sentences: list[Sentence], names: Mapping[str, str]) -> list[Sentence]:
    if not names:
        return sentences
    renamed = []
    for one in sentences:
        spans = tuple(span._replace(type=names.get(span.type, span.type)) for span in one.spans)
        labelled = one.labelled_types and tuple(names.get(name, name) for name in one.labelled_types)
        renamed.append(replace(one, spans=spans, labelled_types=labelled))
    return renamed
