"""How a text's units hang together: which make one word, and where a line ends."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.alignment import Offsets, covering
from ..data.sentences import Sentence
from ..data.words import is_letter, line_starts
from .encoding import Tokenized

# What lies between two units.
BETWEEN_WORDS, AT_MARK, BETWEEN_LETTERS, UNBREAKABLE = range(4)

_CUT_COSTS = {AT_MARK: 1.0, BETWEEN_LETTERS: 7.0}  # Until the support set says otherwise.

_LEAST_WRAPPED_LENGTH = 30
_FULL_LINE = 0.75  # Of its neighbours' length. Letters may differ in width.
_LINE = re.compile(r"[^\n\r]*(?:\r\n|\n|\r|\Z)")
_LIST_ITEM = re.compile(r"[-*•–>#|]|\w{1,3}[.)]\s|[\w -]{1,20}:")
_WRITTEN_SPACE = re.compile("&(nbsp|#160|#xa0);", re.IGNORECASE)
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])-[ \t]*(?:\r\n|\n|\r)[ \t]*(?=[^\W\d_])")


class Layout(NamedTuple):
    """Of the units that are not blank.

    Attributes:
        kept: Their indices among all units.
        units: Where they are in the text.
        weights: Each one's share of its run of letters, which so counts the same however it is tokenized.
        joints: What lies before each, such as `AT_MARK`.
        line_starts: Those after a line break that ends an entity.
        bound: Those after `&nbsp;`, which is a blank. The model takes it for marks that end a name.
    """

    kept: np.ndarray
    units: Offsets
    weights: np.ndarray
    joints: np.ndarray
    line_starts: Sequence[int]
    bound: Sequence[int] = ()

    @classmethod
    def of_words(cls, count: int, line_starts: Sequence[int] = ()) -> "Layout":
        units = [(at, at + 1) for at in range(count)]
        return cls(np.arange(count), units, np.ones(count), np.full(count, BETWEEN_WORDS), line_starts)


def lay_out(tokenized: Tokenized, reads_text: bool) -> Layout:
    """Unless the model `reads_text`, it reads word by word, and every line break ends an entity."""
    text = tokenized.text
    starts, ends = np.array(tokenized.units, int).reshape(-1, 2).T
    is_kept = starts < ends
    spaces = [] if tokenized.given or not reads_text else list(_WRITTEN_SPACE.finditer(text))
    for space in spaces:
        first, last = covering(tokenized.units, *space.span())
        is_kept[first:last] &= (starts[first:last] < space.start()) | (ends[first:last] > space.end())
    (kept,) = np.nonzero(is_kept)
    starts, ends = starts[kept], ends[kept]
    units = list(zip(starts.tolist(), ends.tolist(), strict=True))

    word_starts = [start for start, _ in tokenized.words]
    first_words = np.searchsorted(word_starts, starts, side="right")
    last_words = np.searchsorted(word_starts, ends - 1, side="right")

    joints = np.full(len(units), BETWEEN_WORDS)
    for at in np.nonzero(first_words[1:] == last_words[:-1])[0] + 1:
        left, right = text[ends[at - 1] - 1], text[starts[at]]
        joints[at] = BETWEEN_LETTERS if is_letter(left) and is_letter(right) else AT_MARK
    shares_a_character = np.append(False, starts[1:] < ends[:-1])[: len(units)]
    runs = np.cumsum((joints != BETWEEN_LETTERS) & ~shares_a_character)
    weights = 1 / np.bincount(runs)[runs]
    if tokenized.given:
        joints[joints != BETWEEN_WORDS] = UNBREAKABLE
    joints[shares_a_character] = UNBREAKABLE

    if tokenized.given:
        breaks = [covering(units, *tokenized.words[at])[0] for at in tokenized.given.line_starts]
        return Layout(kept, units, weights, joints, [at for at in breaks if at < len(units)])
    if not reads_text:
        return Layout(kept, units, weights, joints, line_starts(text, units))
    for broken in _BROKEN_WORD.finditer(text):
        if text[broken.end()].islower():
            first, last = covering(units, broken.start(), broken.end() + 1)
            joints[first:last] = np.maximum(joints[first:last], BETWEEN_LETTERS)
    bound = [at for space in spaces if (at := covering(units, space.end(), space.end())[0]) < len(units)]
    return Layout(kept, units, weights, joints, line_starts(unwrapped(text), units), bound)


def unwrapped(text: str) -> str:
    """With spaces for the line breaks of hard-wrapped prose. Those of lists and signatures stay.

    Example:
        >>> unwrapped("It was signed on Monday by Margaret\\nHolloway.\\n\\nAda Byron\\nAlan Turing")
        'It was signed on Monday by Margaret Holloway.\\n\\nAda Byron\\nAlan Turing'
    """
    lines = _LINE.findall(text)
    contents = ["", *(line.strip() for line in lines), ""]
    return "".join(
        line.replace("\r", " ").replace("\n", " ") if _is_wrapped(*contents[at : at + 3]) else line
        for at, line in enumerate(lines)
    )


def _is_wrapped(before: str, line: str, after: str) -> bool:
    """Whether the line ends only because the next word had no room on it."""
    if not line or not after or _LIST_ITEM.match(after):
        return False
    if line.endswith("-") and line[-2:-1].isalpha() and after[0].islower():
        return True
    length = len(line) + 1 + len(after.split(maxsplit=1)[0])
    is_full = length >= max(_LEAST_WRAPPED_LENGTH, _FULL_LINE * max(len(before), len(after)))
    is_names_alone = all(word[0].isupper() or word[0].isdigit() for word in line.split())
    return is_full and not is_names_alone


def multiline_types(sentences: Sequence[Sentence], reads_text: bool) -> list[str]:
    """The types that have a mention across a line break at which others end."""
    types: set[str] = set()
    for one in (one for one in sentences if one.line_starts):
        text, words = one.written()
        breaks = line_starts(unwrapped(text), words) if reads_text and one.is_raw else one.line_starts
        types.update(span.type for span in one.spans for at in breaks if span.start < at < span.end)
    return sorted(types)


def learn_cut_costs(sentences: Sequence[Sentence], tokenized: Sequence[Tokenized]) -> tuple[float, float]:
    """For each kind of joint inside a word, the log-odds against a mention's ending there."""
    whole = dict.fromkeys(_CUT_COSTS, 1.0)
    cut = {kind: math.exp(-cost) for kind, cost in _CUT_COSTS.items()}
    for sentence, one in zip(sentences, tokenized, strict=True):
        layout = lay_out(one, reads_text=False)
        joints = np.append(layout.joints, BETWEEN_WORDS)
        for span in sentence.character_spans():
            first, last = covering(layout.units, span.start, span.end)
            for kind in _CUT_COSTS:
                whole[kind] += np.sum(joints[first + 1 : last] == kind)
                cut[kind] += np.sum(joints[[first, last]] == kind)
    at_mark, between_letters = (round(max(0.0, math.log(whole[kind] / cut[kind])), 3) for kind in _CUT_COSTS)
    return at_mark, between_letters
