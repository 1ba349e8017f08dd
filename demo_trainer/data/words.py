"""Splitting raw text into words, the way a training corpus was split.

The rules are regular expressions for the `tokenizers` library, so that a saved tokenizer can apply
the very same split without this package.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

from tokenizers import Regex, Tokenizer, models, pre_tokenizers

_ABBREVIATIONS = (
    "Mr Mrs Ms Dr Prof St Mt Jr Sr Sen Rep Gov Gen Col Lt Sgt Capt Rev Inc Corp Co Ltd Bros Ave "
    "Jan Feb Aug Sept Oct Nov Dec Sra vs"
)
# What stands before a full stop that belongs to its word: an initial, `a.m`, or a listed abbreviation.
KEEPS_STOP = "|".join([r"\b\p{Lu}", r"\.\p{L}", *(rf"\b{word}" for word in _ABBREVIATIONS.split())])

# Scripts that are written without spaces, and emoji, are split into single characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\x{30FC}"
_SINGLE = rf"[{_UNSPACED}]\p{{M}}*"
_EMOJI = r"\p{So}(?:[\p{M}\p{Sk}]|\x{200D}\p{So})*"
_LETTER = rf"[\p{{L}}\p{{N}}_&&[^{_UNSPACED}]]"
_RUN = rf"{_LETTER}(?:{_LETTER}|\p{{M}}|\p{{Cf}}+(?={_LETTER}))*+"
_CLITIC = rf"['’][sS](?!{_LETTER})"
_JOINER = rf"(?!{_CLITIC})[-‐‑./&@'’+=*]|(?<=\d)[,:](?=\d)|://"
_WORD = rf"[#@+]?{_RUN}(?:(?:{_JOINER}){_RUN})*+(?:(?<={KEEPS_STOP})\.(?!\.)|\++|#)?"
_MARKS = r"\.{2,}|-{2,}|``|''|[^\s\p{Cf}\p{Cc}]\p{M}*"

WORD_PATTERNS = {
    "punctuation": rf"{_SINGLE}|{_CLITIC}|{_WORD}|{_EMOJI}|{_MARKS}",
    "whitespace": rf"{_SINGLE}|[^\s{_UNSPACED}]+",
    "character": r"[^\s\p{Cf}\p{Cc}]\p{M}*",
}

_LINE_BREAK = re.compile("[\\n\\r\\v\\f\\x85\\u2028\\u2029]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ATTACHED = re.compile(r".*\w\w[,;!?]|.*[a-z]{4}\.")


def repair_surrogates(text: str) -> str:
    """Replace halves of surrogate pairs, which tokenizers refuse, without moving any offset."""
    return _SURROGATE.sub("\ufffd", text)


@lru_cache(maxsize=8)
def word_splitter(pattern: str) -> Tokenizer:
    """A tokenizer that makes one token of each word."""
    splitter = Tokenizer(models.WordLevel({"": 0}, unk_token=""))
    splitter.pre_tokenizer = pre_tokenizers.Split(Regex(pattern), behavior="removed", invert=True)
    return splitter


def split_words(text: str, pattern: str) -> list[tuple[int, int]]:
    """The start and end of each word of `text`.

    Example:
        >>> text = "O'Neill's firm left the U.S., paying $3.5 million."
        >>> [text[a:b] for a, b in split_words(text, WORD_PATTERNS["punctuation"])]
        ["O'Neill", "'s", 'firm', 'left', 'the', 'U.S.', ',', 'paying', '$', '3.5', 'million', '.']
    """
    # Unlike `encode`, this lets other threads run, and a text of megabytes takes seconds.
    (words,) = word_splitter(pattern).encode_batch([repair_surrogates(text)])
    return words.offsets


def line_starts(text: str, words: Sequence[tuple[int, int]]) -> list[int]:
    """The indices of the words that have a line break between them and the word before."""
    starts = [start for start, _ in words] if _LINE_BREAK.search(text) else []
    return sorted({bisect_left(starts, one.end()) for one in _LINE_BREAK.finditer(text)} - {0, len(starts)})


def is_letter(char: str) -> bool:
    """Also a digit, or an accent or joiner that belongs to a letter."""
    return char.isalnum() or unicodedata.category(char) in ("Mn", "Mc", "Cf")


def infer_word_splitting(words: Sequence[str]) -> str:
    """Name the rule that these words were most likely split by."""
    if words and all(len(word) <= 1 for word in words):
        return "character"
    attached = sum(_ATTACHED.fullmatch(word) is not None for word in words)
    alone = sum(word in (".", ",", ";", "!", "?") for word in words)
    return "whitespace" if attached > max(alone, 1) else "punctuation"


def unspaced(words: Sequence[str]) -> str:
    """What stays the same however a text is split or spaced."""
    return "".join("".join(words).split())
