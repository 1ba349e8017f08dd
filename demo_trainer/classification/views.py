"""The batches of the method `contrastive`: texts, their classes' names and their augmentations."""

import json
import random
import re
from collections.abc import Mapping, Sequence

import torch
from accelerate import Accelerator
from torch import Tensor

from ..data.labels import as_tuple
from ..data.texts import LabelledText
from ..errors import DemoTrainerError
from ..prompting.augmentation import AUGMENTATIONS, Augmenter
from ..prompting.encoding import encode_windows, pad
from ..prompting.label_words import LabelWords
from ..prompting.tokenizer import PromptTokenizer

_NO_NAME = -1


def describe_classes(labels: Sequence[str], given: LabelWords | None) -> list[LabelledText]:
    """Each class's descriptions, or else its name as words. A number says nothing, and is left out."""
    words = {str(label): value for label, value in (given or {}).items()}
    rows = []
    for label in labels:
        texts = words.get(label, _name_as_words(label))
        if isinstance(texts, str):
            texts = [texts]
        is_list = isinstance(texts, list | tuple)
        if not is_list or not all(isinstance(one, str) and one.strip() for one in texts):
            raise DemoTrainerError(f"The label words of {label!r} are {texts!r:.60}. Give a text or a list.")
        rows += [LabelledText((text.strip(),), label) for text in texts]
    return rows


def _name_as_words(label: str) -> list[str]:
    spaced = re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", label)
    has_letter = re.search(r"[^\W\d]", spaced)
    return [" ".join(spaced.split())] if has_letter else []


def targets_of(examples: Sequence[LabelledText], labels: Sequence[str]) -> Tensor:
    """A row per example, with 1 in the columns of its labels."""
    columns = {label: at for at, label in enumerate(labels)}
    targets = torch.zeros(len(examples), len(labels))
    for row, one in zip(targets, examples, strict=True):
        row[[columns[label] for label in as_tuple(one.label) if label in columns]] = 1
    return targets


class ViewCollator:
    """A batch has a row for each view. `names` numbers the descriptions, which several batches may share.

    A long text shows one of its windows, drawn anew in each epoch. So a step's cost does not grow with it.
    """

    def __init__(
        self,
        tokenizer: PromptTokenizer,
        descriptions: Sequence[LabelledText],
        second_view: str,
        augmentation_rate: float,
    ) -> None:
        self.tokenizer = tokenizer
        self._descriptions = descriptions
        self._augment = Augmenter(second_view, augmentation_rate) if second_view in AUGMENTATIONS else None
        self._epoch = torch.zeros((), dtype=torch.long).share_memory_()  # Loader workers see it change.

    def set_epoch(self, epoch: int) -> None:
        self._epoch.fill_(epoch)

    def __call__(self, rows: Sequence[LabelledText]) -> dict[str, Tensor]:
        views = list(rows)
        if self._augment:
            for one in rows:
                views.append(LabelledText((self._augment(one.texts[0], self._rng(one)),), one.label))
        present = {label for one in rows for label in as_tuple(one.label)}
        numbers = [at for at, one in enumerate(self._descriptions) if one.label in present]
        names = [_NO_NAME] * len(views) + numbers
        views += [self._descriptions[at] for at in numbers]

        prompt = self.tokenizer.demonstration
        windows = encode_windows(prompt, [one.texts for one in views], self.tokenizer)
        shown = [self._rng(one).choice(own) for one, own in zip(views, windows, strict=True)]
        return {
            **pad(shown, self.tokenizer.pad_token_id),
            "labels": targets_of(views, prompt.labels),
            "is_real": torch.tensor([one.label is not None for one in views]),  # Fillers have no label.
            "names": torch.tensor(names),
        }

    def _rng(self, view: LabelledText) -> random.Random:
        """The same in any batch and any process."""
        return random.Random(json.dumps([self.tokenizer.demonstration.seed, int(self._epoch), view.texts]))


def gather_views(
    features: Tensor, batch: Mapping[str, Tensor], accelerator: Accelerator
) -> tuple[Tensor, Tensor]:
    """The features and labels of all processes' views, with each description once.

    Only this process's own features carry gradients.
    """
    own = {
        "features": features.detach(),
        "labels": batch["labels"],
        "names": batch["names"],
        "is_real": batch["is_real"].long(),
    }
    every = accelerator.gather(accelerator.pad_across_processes(own))
    start = accelerator.process_index * len(every["features"]) // accelerator.num_processes
    features = every["features"].slice_scatter(features, start=start, end=start + len(features))

    is_real = every["is_real"] == 1
    names = every["names"].masked_fill(~is_real, _NO_NAME)
    has_earlier_twin = (names[:, None] == names).tril(-1).any(dim=1)
    is_repeat = has_earlier_twin & (names != _NO_NAME)
    kept = is_real & ~is_repeat
    return features[kept], every["labels"][kept]
