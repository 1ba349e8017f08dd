"""What a teacher is, and the dataset that it gives."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from datasets import Dataset, Features, List, Value

from ..data.rows import IGNORED_COLUMN
from ..data.schemes import Span, spans_to_tags

_FEATURES = {
    "tokens": List(Value("string")),
    "ner_tags": List(Value("string")),
    IGNORED_COLUMN: List(List(Value("int32"))),
    "confidence": List(Value("float64")),
    "origin": List(Value("string")),
}


@runtime_checkable
class Teacher(Protocol):
    """Anything that labels a pool of text: a model, a list of names, a service.

    Example:
        >>> class Capitals:
        ...     def label(self, sentences):
        ...         tags = [["B-PER" if word.istitle() else "O" for word in one] for one in sentences]
        ...         return Dataset.from_dict({"tokens": sentences, "ner_tags": tags})
        >>> isinstance(Capitals(), Teacher)
        True
    """

    def label(self, sentences: Sequence[Sequence[str]]) -> Any:
        """A dataset, or a list of rows, with `tokens` and `ner_tags`. It may leave sentences out.

        A row may have `ignored_spans`, pairs of word indices about which a student learns nothing, and for
        each of its entities in turn a `confidence` and an `origin`.
        """


class Judged(NamedTuple):
    """A span that a teacher found. It is `ignored` if the teacher is not sure enough to teach it."""

    span: Span
    confidence: float | None
    origin: str
    ignored: bool = False


def labelled_dataset(sentences: Sequence[Sequence[str]], found: Sequence[Sequence[Judged]]) -> Dataset:
    kept = [sorted(one for one in own if not one.ignored) for own in found]
    spans = ([one.span for one in own] for own in kept)
    columns = {
        "tokens": list(map(list, sentences)),
        "ner_tags": [spans_to_tags(own, len(words)) for words, own in zip(sentences, spans, strict=True)],
        IGNORED_COLUMN: [sorted(one.span[:2] for one in own if one.ignored) for own in found],
        "confidence": [[one.confidence for one in own] for own in kept],
        "origin": [[one.origin for one in own] for own in kept],
    }
    return Dataset.from_dict(columns, Features(_FEATURES))
