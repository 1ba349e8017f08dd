"""The language of a user's text, which picks the model when they name none."""

import logging
from collections.abc import Sequence
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from ..data.words import repair_surrogates

logger = logging.getLogger(__name__)

ENGLISH = "en"

_MOST_TEXTS, _MOST_CHARACTERS = 200, 300
_LEAST_LETTERS = 12


def detect_language(texts: Sequence[str]) -> str:
    """The ISO code of most of the text. Where there is too little to tell, it is English."""
    stride = max(1, len(texts) // _MOST_TEXTS)
    sample = repair_surrogates(" ".join(text[:_MOST_CHARACTERS] for text in texts[::stride])).lower()
    chances = dict(_identifier().rank(sample))
    best = max(chances, key=chances.__getitem__)
    is_clear = chances[ENGLISH] < chances[best] / 100 and len(sample.encode()) >= _LEAST_LETTERS
    return best if is_clear else ENGLISH


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def model_for(language: str, english: str, multilingual: str) -> str:
    model = english if language == ENGLISH else multilingual
    logger.info("The text's language is %s, so the model is %s.", language, model)
    return model
