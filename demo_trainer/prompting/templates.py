"""Templates such as `{text} It was {mask}.`, checked and turned into token ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import Formatter

from transformers import PreTrainedTokenizerFast

from ..data.inputs import FIELDS
from ..errors import DemoTrainerError

FILTERS = ("nopunct", "lowerfirst")


@dataclass(frozen=True)
class Part:
    """A stretch of a template: its own words (`literal`), the `mask`, or one of the example's texts."""

    kind: str
    ids: tuple[int, ...] = ()
    prefix: str = ""
    filters: tuple[str, ...] = ()

    def fill(self, texts: Sequence[str]) -> str:
        """What a text part stands for. Every run of white space becomes one space."""
        text = " ".join(texts[self.kind == "text_b"].split())
        if "nopunct" in self.filters and text.endswith(tuple(".,;:!?")):
            text = text[:-1].rstrip()
        if "lowerfirst" in self.filters:
            text = text[:1].lower() + text[1:]
        return self.prefix + text

    @property
    def is_text(self) -> bool:
        return self.kind not in ("literal", "mask")


def template_texts(template: str) -> int:
    """Check a template, and return whether it takes 1 text or 2."""
    advice = (
        "Write {mask} once, and {text}, or for pairs {text_a} and {text_b}, as in '{text} It was {mask}.'; "
        "write other braces twice."
    )
    try:
        fields = [part[1:] for part in Formatter().parse(template) if part[1] is not None]
    except (ValueError, TypeError) as error:
        raise DemoTrainerError(f"The template {template!r} is malformed ({error}). {advice}") from error
    names = [name for name, _, _ in fields]
    count = next((n for n, texts in FIELDS.items() if set(names) == {"mask", *texts}), None)
    if count is None or names.count("mask") != 1 or any(conversion for _, _, conversion in fields):
        raise DemoTrainerError(f"The template {template!r} cannot be filled. {advice}")
    for name, spec, _ in fields:
        if spec and (name == "mask" or not set(spec.split(",")) <= set(FILTERS)):
            raise DemoTrainerError(
                f"The template {template!r} has {{{name}:{spec}}}. A text takes {' or '.join(FILTERS)} "
                "after the colon, and the mask nothing."
            )
    return count


def check_template(template: str, texts: int) -> None:
    if template_texts(template) != texts:
        needed = " and ".join(f"{{{name}}}" for name in FIELDS[texts])
        raise DemoTrainerError(f"The template {template!r} does not fit the data's columns. Use {needed}.")


def compile_template(template: str, tokenizer: PreTrainedTokenizerFast) -> tuple[Part, ...]:
    """The parts of a checked template. A space in front of a text goes with that text."""
    parts: list[Part] = []
    literal = ""
    for more, name, spec, _ in [*Formatter().parse(template), ("", "", "", None)]:
        literal += more
        if name is None:
            continue
        if words := literal.rstrip():
            parts.append(Part("literal", _literal_ids(words, tokenizer, continues=bool(parts))))
        if name == "mask":
            parts.append(Part("mask", (tokenizer.mask_token_id,)))
        elif name:
            filters = tuple(spec.split(",")) if spec else ()
            parts.append(Part(name, prefix=" " if literal != words else "", filters=filters))
        literal = ""
    return tuple(parts)


def text_ids(tokenizer: PreTrainedTokenizerFast, texts: Sequence[str]) -> list[list[int]]:
    """Token ids, in which `[MASK]` or `</s>` in a text is text."""
    options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
    return tokenizer(list(texts), **options)["input_ids"] if texts else []


def _literal_ids(words: str, tokenizer: PreTrainedTokenizerFast, continues: bool) -> tuple[int, ...]:
    # Alone, the full stop behind a mask would get SentencePiece's mark for the start of a word.
    alone, anchor, anchored = text_ids(tokenizer, [words, "a", "a" + words])
    return tuple(anchored[len(anchor) :] if continues and anchored[: len(anchor)] == anchor else alone)
