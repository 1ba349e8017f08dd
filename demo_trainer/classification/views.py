"""The batches of the method `contrastive`: texts, their classes' names and their augmentations."""

import json
import random
import re
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from transformers import PreTrainedTokenizerFast

from ..data.labels import as_tuple
from ..data.texts import LabelledText
from ..errors import DemoTrainerError
from ..prompting.augmentation import AUGMENTATIONS, Augmenter
from ..prompting.encoding import encode_queries, pad
from ..prompting.prompt import Prompt

NO_NAME = -1


def describe_classes(labels: Sequence[str], given: Mapping[Any, Any] | None) -> list[LabelledText]:
    """Each class's descriptions, or else its name as words. A number says nothing, and is left out."""
    words, rows = {str(label): value for label, value in (given or {}).items()}, []
    for label in labels:
        name = " ".join(re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", label).split())
        texts = words.get(label, [name] if re.search(r"[^\W\d]", name) else [])
        texts = [texts] if isinstance(texts, str) else texts
        if not isinstance(texts, list | tuple) or not all(
            isinstance(one, str) and one.strip() for one in texts
        ):
            raise DemoTrainerError(f"The label words of {label!r} are {texts!r:.60}. Give a text or a list.")
        rows += [LabelledText((text.strip(),), label) for text in texts]
    return rows


def targets_of(examples: Sequence[LabelledText], labels: Sequence[str]) -> torch.Tensor:
    """A row per example, with 1 in the columns of its labels."""
    columns, targets = {label: at for at, label in enumerate(labels)}, torch.zeros(len(examples), len(labels))
    for row, one in zip(targets, examples, strict=True):
        row[[columns[label] for label in as_tuple(one.label) if label in columns]] = 1
    return targets


class ViewCollator:
    """A batch has a row for each view. `names` numbers the descriptions, which several batches may share."""

    def __init__(
        self,
        prompt: Prompt,
        tokenizer: PreTrainedTokenizerFast,
        descriptions: Sequence[LabelledText],
        second_view: str,
        augmentation_rate: float,
    ) -> None:
        self.prompt, self.tokenizer, self._descriptions = prompt, tokenizer, descriptions
        self._augment = Augmenter(second_view, augmentation_rate) if second_view in AUGMENTATIONS else None
        self._epoch = torch.zeros((), dtype=torch.long).share_memory_()  # Loader workers see it change.

    def set_epoch(self, epoch: int) -> None:
        self._epoch.fill_(epoch)

    def __call__(self, rows: Sequence[LabelledText]) -> dict[str, torch.Tensor]:
        views = list(rows)
        for one in rows if self._augment else ():
            rng = random.Random(json.dumps([self.prompt.seed, int(self._epoch), one.texts]))
            views.append(LabelledText((self._augment(one.texts[0], rng),), one.label))  # type: ignore[misc]
        present = {label for one in rows for label in as_tuple(one.label)}
        numbers = [at for at, one in enumerate(self._descriptions) if one.label in present]
        names = [NO_NAME] * len(views) + numbers
        views += [self._descriptions[at] for at in numbers]
        encoded = encode_queries(self.prompt, [one.texts for one in views], self.tokenizer)
        return {
            **pad(encoded, self.tokenizer.pad_token_id),
            "labels": targets_of(views, self.prompt.labels),
            "is_real": torch.tensor([one.label is not None for one in views]),  # Fillers have no label.
            "names": torch.tensor(names),
        }
