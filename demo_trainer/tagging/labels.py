"""Between spans and a model's label ids."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..data.schemes import OUTSIDE, Span, TagReader, is_outside
from ..data.sentences import Sentence
from ..errors import DataError
from .encoding import IGNORE


def are_placeholders(labels: Sequence[str]) -> bool:
    """Whether these are the names that transformers gives to a head nobody named."""
    return all(label == f"LABEL_{index}" for index, label in enumerate(labels))


def config_labels(config: object) -> list[str]:
    id2label = getattr(config, "id2label", None) or {}
    return [id2label[index] for index in sorted(id2label)]


class LabelSet:
    """A model's labels, in any tag scheme and order."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self._reader = TagReader(names)
        self.types = self._reader.types
        self.scheme = self._reader.scheme
        self.outside = next((index for index, name in enumerate(names) if is_outside(name)), None)
        self._ids = {self._reader.parts(name): i for i, name in enumerate(names) if not is_outside(name)}

    def covers(self, types: Iterable[str]) -> bool:
        return self.outside is not None and set(types) <= set(self.types)

    def columns(self, prefixes: str = "BIMSUEL") -> np.ndarray:
        """A matrix that sums the probabilities of each type's labels, or of those with these prefixes."""
        columns = np.zeros((len(self.names), len(self.types)), np.float32)
        for (prefix, type_), id_ in self._ids.items():
            columns[id_, self.types.index(type_)] = prefix in prefixes
        return columns

    def open_labels(self, sentence: Sentence) -> tuple[int, ...]:
        """The labels of the types that it says nothing about. A word outside its spans may have them."""
        return tuple(id_ for (_, type_), id_ in self._ids.items() if not sentence.is_labelled_for(type_))

    def encode(self, sentence: Sentence, inner: bool = False, open_id: int = IGNORE) -> list[int]:
        """One id per word; with `inner`, the id for its later tokens. Unknown types are outside.

        If the sentence has `open_labels`, the words outside its spans get `open_id`.
        """
        if self.outside is None:
            raise DataError(f"The labels {self.names} have no 'O' for words outside entities. Add it.")
        ids = [open_id if self.open_labels(sentence) else self.outside] * len(sentence.words)
        for start, end, type_ in sentence.spans:
            if type_ not in self.types:
                continue
            for index in range(start, end):
                first, last = index == start and not inner, index == end - 1 and not inner
                wanted = "SU" * (first and last) + "B" * first + "EL" * (last and not first) + "IMBSUEL"
                ids[index] = next(
                    self._ids[prefix, type_] for prefix in wanted if (prefix, type_) in self._ids
                )
        for start, end in sentence.ignored:
            ids[start:end] = [IGNORE] * (end - start)
        return ids

    def decode(self, ids: Iterable[int | None]) -> list[Span]:
        """None is outside."""
        return self._reader.spans(OUTSIDE if index is None else self.names[index] for index in ids)
