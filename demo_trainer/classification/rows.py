"""The rows that `PromptTrainer` loads."""

import logging
from collections.abc import Sequence
from itertools import compress

import numpy as np
import torch
from torch.utils.data import Dataset
from transformers import EvalPrediction, PreTrainedTokenizerFast

from ..data.labels import Label
from ..data.texts import LabelledText, used_labels
from ..errors import DataError
from ..prompting.encoding import IGNORE, encode_windows, report_cuts, with_frozen_sets
from ..prompting.prompt import Prompt
from ..training.batches import FILLER
from .metrics import score_labels
from .views import targets_of

logger = logging.getLogger(__name__)


class TrainingRows(Dataset[LabelledText]):
    def __init__(self, examples: Sequence[LabelledText]) -> None:
        self._examples = examples

    def __len__(self) -> int:
        return len(self._examples)

    def __getitem__(self, index: int) -> LabelledText:
        return LabelledText(self._examples[0].texts) if index == FILLER else self._examples[index]


def check_scorable(examples: Sequence[LabelledText], prompt: Prompt) -> None:
    if not examples or len(examples[0].texts) != prompt.texts:
        kind = "pairs (text_a and text_b)" if prompt.texts == 2 else "single texts"
        advice = "Give it rows like those of the training set."
        raise DataError(f"The dataset to evaluate has no {kind}. {advice}")
    if unseen := sorted(set(used_labels(examples)) - set(prompt.labels)):
        logger.warning("Training never saw the labels %s. Their rows count as wrong.", unseen)


class ScoredRows(Dataset[int]):
    """Rows for evaluation with the frozen sets, longest first so that batches hold little padding."""

    def __init__(
        self,
        examples: Sequence[LabelledText],
        prompt: Prompt,
        tokenizer: PreTrainedTokenizerFast,
        positive_label: str | None,
    ) -> None:
        check_scorable(examples, prompt)
        self.samples, self._positive_label = len(examples), positive_label
        self.gold = [one.label for one in examples if one.label is not None]
        ids: dict[Label | None, int] = {label: index for index, label in enumerate(prompt.labels)}
        self.label_ids = np.array([ids.get(one.label, IGNORE) for one in examples])
        if prompt.multi_label:
            self.label_ids = targets_of(examples, prompt.labels).numpy()
        self._prompt, self._pad_id = prompt, tokenizer.pad_token_id
        self._queries = encode_windows(prompt, [one.texts for one in examples], tokenizer)
        self.cut = report_cuts([own[0] for own in self._queries], prompt.max_length)
        lengths = [sum(len(one.ids) for one in own) for own in self._queries]
        self._order = sorted(range(len(examples)), key=lambda index: -lengths[index])

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: int) -> int:
        return self._order[index]

    def collate(self, indices: list[int]) -> dict[str, torch.Tensor]:
        batch = with_frozen_sets(self._prompt, [self._queries[index] for index in indices], self._pad_id)
        return {**batch, "labels": torch.from_numpy(self.label_ids[indices])}

    def score(self, logits: np.ndarray, labels: np.ndarray) -> tuple[EvalPrediction, dict[str, float]]:
        """Predictions have a logit for each of `prompt.labels`: the mean over its sets or windows."""
        if isinstance(logits, list):  # Of each batch, with `eval_do_concat_batches` off.
            logits = np.concatenate(logits)
        logits = logits[np.argsort(self._order)]
        if len(self.gold) < self.samples:
            return EvalPrediction(logits, None), {}
        names = self._prompt.labels
        if self._prompt.multi_label:
            found: list[Label] = [tuple(compress(names, row >= 0)) for row in logits]
        else:
            found = [names[at] for at in (logits.argmax(-1) if logits.ndim == 2 else logits)]
        scores = score_labels(self.gold, found, self._positive_label)
        return EvalPrediction(logits, self.label_ids), {**scores, "cut_inputs": self.cut}
