"""Tokenizers that read a text as `Tagger` does and add the demonstration, in stock transformers too."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any

from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

from ..data.words import KEEPS_STOP, WORD_PATTERNS
from ..errors import DemoTrainerError

# A key of tokenizer_config.json. It tells a model that lost its demonstration file from an ordinary
# one, and says that the tokenizer's pipeline has been adapted already.
MARKER = "demonstration_file"
FILE_NAME = "demonstration.json"

_BASE_PIPELINE = "pipeline_without_demonstration"
_PLACEHOLDER = "\ufdd0"  # A Unicode noncharacter: never part of real text.
# The space that a byte-level word gets here would have its first letter's offset, and be trimmed with it.
_AFTER_OPENING_MARK = r'(?<=[(\[{<"“«])(?=[\p{L}\p{N}])'


def vocabulary_fingerprint(tokenizer: PreTrainedTokenizerFast) -> str:
    """A hash of the tokens and their ids, and of nothing else about the tokenizer."""
    entries = sorted((id_, token) for token, id_ in tokenizer.get_vocab().items())
    return hashlib.sha256(json.dumps(entries).encode()).hexdigest()


def has_marker(tokenizer: PreTrainedTokenizerFast) -> bool:
    return MARKER in getattr(tokenizer, "init_kwargs", {})


def boundary_ids(tokenizer: PreTrainedTokenizerFast) -> tuple[int, int]:
    """The ids that open and close an input; the second also separates segments."""
    start = getattr(tokenizer, "cls_token_id", None)
    end = getattr(tokenizer, "sep_token_id", None)
    if start is None or end is None or tokenizer.pad_token_id is None or not tokenizer.is_fast:
        raise DemoTrainerError(
            f"{type(tokenizer).__name__} is not a fast tokenizer with cls, sep and pad tokens. "
            "Use the AutoTokenizer of an encoder such as BERT, RoBERTa, XLM-R or ModernBERT."
        )
    return start, end


def tokenizer_arguments(
    tokenizer: PreTrainedTokenizerFast,
    word_pattern: str | None,
    before: Sequence[int] = (),
    after: Sequence[int] = (),
) -> dict[str, Any]:
    """Arguments for a generic tokenizer that frames text with the ids given.

    With a `word_pattern`, it splits the text into words first. Without one, it reads as the stock one does.

    It must be generic: the BERT and RoBERTa classes rebuild their pipeline on load, dropping the frame.
    `tokenizer` is left as it is.
    """
    spec = json.loads(tokenizer.backend_tokenizer.to_str())
    # An adapted tokenizer remembers its first pipeline, so that adapting it again does not stack steps.
    pipeline = {key: spec[key] for key in ("normalizer", "pre_tokenizer")}
    base = tokenizer.init_kwargs.get(_BASE_PIPELINE) or json.dumps(pipeline)
    spec.update(json.loads(base), truncation=None, padding=None)
    byte_level = _byte_level_step(spec["pre_tokenizer"])
    if byte_level and word_pattern:
        byte_level["add_prefix_space"] = True  # Every word starts with a space, as in running text.
    backend = Tokenizer.from_str(json.dumps(spec))
    if word_pattern:
        _split_words_first(backend, word_pattern, spec["model"]["type"], bool(byte_level))
    if spec["model"]["type"] == "Unigram":
        steps = [backend.pre_tokenizer] if backend.pre_tokenizer else []
        backend.pre_tokenizer = pre_tokenizers.Sequence([*steps, special_token_breaker(tokenizer)])

    if before or after:
        steps = [_frame(backend, before, after)]
        if byte_level:
            steps.insert(
                0, processors.ByteLevel(add_prefix_space=byte_level["add_prefix_space"], trim_offsets=True)
            )
        backend.post_processor = processors.Sequence(steps) if byte_level else steps[0]
    return {
        "tokenizer_object": backend,
        "split_special_tokens": True,
        "model_input_names": list(tokenizer.model_input_names),
        **tokenizer.special_tokens_map,
        _BASE_PIPELINE: base,
    }


def _split_words_first(backend: Tokenizer, word_pattern: str, kind: str, is_byte_level: bool) -> None:
    steps = [backend.normalizer] if backend.normalizer else []
    if is_byte_level:
        # Only beside other text: ModernBERT has added tokens made of spaces, which are normalized too.
        steps.append(normalizers.Replace(Regex(r"(?<!\s)\s++(?=\S)|(?<=\S)\s+"), " "))
    if word_pattern == WORD_PATTERNS["punctuation"] and kind != "WordPiece":
        steps += _realign_closing_marks(at_end_only=is_byte_level)
        steps += [normalizers.Replace(Regex(_AFTER_OPENING_MARK), " ")] * is_byte_level
    if steps:
        backend.normalizer = normalizers.Sequence(steps)

    # A byte-level word keeps its own leading space, or trimming would move its offset by one.
    pattern = f" ?(?:{word_pattern})" if is_byte_level else word_pattern
    splits = [pre_tokenizers.Split(Regex(pattern), behavior="removed", invert=True)]
    splits += [backend.pre_tokenizer] if backend.pre_tokenizer else []
    backend.pre_tokenizer = pre_tokenizers.Sequence(splits)


def special_token_breaker(tokenizer: PreTrainedTokenizerFast) -> pre_tokenizers.Split:
    """A unigram model has `</s>` among its pieces, and without this step would find it in a user's text."""
    starts = (f"{re.escape(one[0])}(?={re.escape(one[1:])})" for one in tokenizer.all_special_tokens)
    return pre_tokenizers.Split(Regex("|".join(starts)), behavior="isolated")


def input_tokenizer(tokenizer: PreTrainedTokenizerFast, word_pattern: str | None) -> PreTrainedTokenizerFast:
    """A copy of `tokenizer` for encoding inputs, for use with `add_special_tokens=False`."""
    return PreTrainedTokenizerFast(**tokenizer_arguments(tokenizer, word_pattern))


def _byte_level_step(step: dict[str, Any] | None) -> dict[str, Any] | None:
    if step is None or step["type"] == "ByteLevel":
        return step
    return next(filter(None, map(_byte_level_step, step.get("pretokenizers", ()))), None)


def _realign_closing_marks(at_end_only: bool) -> list[normalizers.Normalizer]:
    """Keep the stock pipeline from counting the full stop of `America.` into the name's offsets.

    Without WordPiece's `##`, the pipeline joins every token to the one before it unless a space
    touches it. Writing the mark again and deleting the original gives it the offset of the word's
    last letter, so the joined word ends where the name does. No token id changes. Byte-level
    tokenizers need this for a mark only at the end of a text: their trimmed offsets put it on the
    next space. A possessive `'s` is treated alike.
    """
    ending = r"\s*\z" if at_end_only else r"(?:\s|\z)"
    steps = []
    for mark in ".!?" if at_end_only else ".!?,;:)":
        unless = f"(?<!{KEEPS_STOP})" if mark == "." else ""
        place = rf"(?<=[\p{{L}}\p{{N}}])(?={re.escape(mark)}{ending}){unless}"
        steps.append(normalizers.Replace(Regex(place), f" {mark}{_PLACEHOLDER}"))
    for clitic in ("'s", "’s"):
        place = rf"(?<=[\p{{L}}\p{{N}}])(?={clitic}(?:\s|\z))"
        steps.append(normalizers.Replace(Regex(place), f" {clitic}{_PLACEHOLDER}"))
    return [*steps, normalizers.Replace(Regex(f"{_PLACEHOLDER}(?:[.!?,;:)]|['’]s)"), "")]


def _frame(backend: Tokenizer, before: Sequence[int], after: Sequence[int]) -> processors.TemplateProcessing:
    # One special token may stand for many ids; the pipeline then ignores all their positions.
    specials = [
        {"id": name, "ids": list(ids), "tokens": [backend.id_to_token(id_) for id_ in ids]}
        for name, ids in (("before", before), ("after", after), ("between", after[-1:]))
    ]
    single, pair = "before $A after", "before $A between $B after"
    return processors.TemplateProcessing(single=single, pair=pair, special_tokens=specials)
