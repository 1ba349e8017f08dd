"""The raw-text benchmark: a corpus's sentences joined back into prose, and scored as a user's text is."""

import os
import random
import re
from collections.abc import Sequence

from ..analysis.agreement import compare_on_texts
from ..data.alignment import in_characters
from ..data.prose import join_words, typed_gaps
from ..data.schemes import Span
from ..data.sentences import Sentence
from ..tagging.metrics import score_tagged
from ..tagging.tagger import Tagger

_SENTENCES_PER_DOCUMENT = 8
_NEW_PARAGRAPH = 0.25  # How often one starts after a sentence.
_WRAP_WIDTH = 72
_ENDS_SENTENCE = re.compile(r"""[.!?。！？]["')]*$""")


def as_prose(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Documents with attached punctuation and paragraphs. Every other one is hard-wrapped.

    The joining is synthetic: neighbouring sentences need not belong together.
    """
    rng = random.Random(0)
    documents: list[Sentence] = []
    for start in range(0, len(sentences), _SENTENCES_PER_DOCUMENT):
        text, spans = _document(sentences[start : start + _SENTENCES_PER_DOCUMENT], rng)
        documents.append(Sentence.from_text(_wrapped(text) if len(documents) % 2 else text, spans))
    return documents


def _document(sentences: Sequence[Sentence], rng: random.Random) -> tuple[str, list[Span]]:
    text, spans = "", []
    for one in sentences:
        if text:  # A headline or a query has no full stop, and stands alone.
            goes_on = _ENDS_SENTENCE.search(text[-4:]) and rng.random() > _NEW_PARAGRAPH
            text += " " if goes_on else "\n\n"
        gaps = typed_gaps(one.words)
        for start, _, _ in one.spans:  # Nobody types a name with nothing between it and the next.
            if start and one.words[start - 1][-1:].isalnum() and one.words[start].isascii():
                gaps[start] = " "
        text, words = join_words(one.words, [text, *gaps[1:]])
        spans += in_characters(one.spans, words)
    return text, spans


def _wrapped(text: str) -> str:
    """A line break takes the place of a space, so no offset moves."""
    return re.sub(rf"(?m)(?=.{{{_WRAP_WIDTH + 1}}})(.{{1,{_WRAP_WIDTH}}}) ", r"\1\n", text)


def measure_raw_text(checkpoint: str | os.PathLike[str], sentences: Sequence[Sentence]) -> dict[str, float]:
    """The F1 of `Tagger` and of the stock pipeline on raw text. Words are joined into prose first."""
    tagger = Tagger.from_pretrained(checkpoint)
    if all(one.is_raw for one in sentences):
        return compare_on_texts(tagger, checkpoint, sentences)
    as_words = score_tagged(list(tagger.tag_sentences(sentences)))["f1"]
    return {"words_f1": as_words, **compare_on_texts(tagger, checkpoint, as_prose(sentences))}
