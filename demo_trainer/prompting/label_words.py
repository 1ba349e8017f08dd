"""The words whose logits at the mask stand for the classes."""

import difflib
import logging
from collections.abc import Collection, Mapping, Sequence
from typing import TypeAlias

from transformers import PreTrainedTokenizerFast

from ..errors import DataError, DemoTrainerError, setting
from .templates import text_ids

logger = logging.getLogger(__name__)

# A word for each label, which YAML may have read as a number. The method contrastive takes lists too.
LabelWords: TypeAlias = Mapping[str, str | Sequence[str]] | Mapping[int, str | Sequence[str]]


def choose_label_words(
    given: LabelWords | None, labels: Sequence[str], used: Collection[str]
) -> dict[str, str]:
    """A word for each label, in the order of the classes. Without any, the labels' names serve."""
    if not given:
        if all(label.lstrip("-").isdigit() for label in labels):
            logger.warning("The labels are numbers, which tell the model nothing. Give label_words.")
        return {label: label.replace("_", " ") for label in labels}
    words = {}
    for key, word in given.items():
        label = str(key)
        if not isinstance(word, str) or not word.strip():
            raise DemoTrainerError(f"The label word of {label!r} is {word!r}. Give one word or phrase.")
        words[label] = word.strip()
    if missing := [label for label in labels if label in used and label not in words]:
        close = difflib.get_close_matches(missing[0], [label for label in words if label not in used], n=1)
        advice = f"Is {close[0]!r} a misspelling of it?" if close else "Add one for every label."
        raise DataError(
            f"The label {missing[0]!r} has no label word; there are words for {list(words)}. {advice}"
        )
    return words


def label_word_ids(
    words: Mapping[str, str], tokenizer: PreTrainedTokenizerFast
) -> tuple[tuple[int, ...], ...]:
    """The tokens of each word, with the space in front that it has in running text."""
    rows = text_ids(tokenizer, [f" {word}" for word in words.values()])
    seen: dict[tuple[int, ...], str] = {}
    for (label, word), ids in zip(words.items(), rows, strict=True):
        if not ids or tokenizer.unk_token_id in ids:
            advice = f"Set another in {setting('label_words')}."
            raise DemoTrainerError(f"The model cannot spell {word!r}, the word of {label!r}. {advice}")
        if (other := seen.setdefault(tuple(sorted(ids)), label)) != label:
            raise DemoTrainerError(
                f"The labels {other!r} and {label!r} have the same tokens ({words[other]!r}, {word!r}), "
                "so the model could not tell them apart. "
                f"Give one of them another word in {setting('label_words')}."
            )
    if several := [word for word, ids in zip(words.values(), rows, strict=True) if len(ids) > 1]:
        logger.info("The label words %s have several tokens; each scores as the mean of its tokens.", several)
    return tuple(map(tuple, rows))
