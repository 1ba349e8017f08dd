"""One model of a classifier, with its prompt. torch is imported only for a model that needs it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from ..data.batching import length_batches
from ..modeling.onnx_model import OnnxModel
from ..modeling.turns import is_taking_turns, run_batch
from ..prompting.encoding import Encoded, encode_windows, pad_arrays, report_cuts, with_frozen_sets
from ..prompting.prompt import Prompt
from ..prompting.tokenizer import PromptTokenizer

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerFast


class Member:
    def __init__(
        self,
        model: PreTrainedModel | OnnxModel,
        tokenizer: PreTrainedTokenizerFast,
        prompt: Prompt,
        precision: str | None = None,
    ) -> None:
        if not isinstance(model, OnnxModel):
            from ..prompting.models import fit_model

            fit_model(model, prompt)
        self.model, self.prompt = model, prompt
        self.precision = precision or prompt.precision
        self.tokenizer = PromptTokenizer.copy_of(tokenizer).carrying(prompt)
        # A prompt's call changes the model's hooks while it lasts.
        self._lock = Lock() if prompt.has_mask else nullcontext()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (
            self.model,
            self.tokenizer,
            self.prompt,
            self.precision,
        )  # A lock cannot be copied.

    def logits(self, rows: Sequence[Sequence[str]], batch_size: int | None, report: bool) -> np.ndarray:
        """A row per input: the mean over its windows. With `report`, inputs that are cut get a warning."""
        prompt = self.prompt
        windows = encode_windows(prompt, rows, self.tokenizer)
        queries = [one for own in windows for one in own]
        if report:
            report_cuts(queries, prompt.max_length)

        longest_set = prompt.max_length - 2 - prompt.room if prompt.attention == "full" else 0
        lengths = [len(one.ids) + longest_set for one in queries]
        tokens = self._tokens_per_batch()
        if prompt.has_mask and is_taking_turns():
            # Others wait for the lock while a batch runs with each set.
            tokens //= 4 * max(1, len(prompt.demonstrations))
        logits = np.empty((len(queries), len(prompt.labels)), dtype=np.float32)
        for indices in length_batches(lengths, tokens, batch_size):
            logits[indices] = run_batch(partial(self._run, [queries[at] for at in indices]))

        counts = np.array([len(own) for own in windows])
        totals = np.add.reduceat(logits, counts.cumsum() - counts)
        return totals / counts[:, None].astype(np.float32)

    def _tokens_per_batch(self) -> int:
        if isinstance(self.model, OnnxModel):
            return self.model.tokens_per_batch
        from ..modeling.inference import tokens_per_batch

        return tokens_per_batch(self.model.device)

    def _run(self, queries: Sequence[Encoded]) -> np.ndarray:
        model, tokenizer = self.model, self.tokenizer
        if isinstance(model, OnnxModel):
            arrays = pad_arrays(queries, tokenizer.pad_token_id)
            return model(arrays["input_ids"], arrays["attention_mask"])
        from ..modeling.inference import inference
        from ..modeling.precision import autocast
        from ..prompting.models import class_logits

        batch = with_frozen_sets(self.prompt, [[one] for one in queries], tokenizer.pad_token_id)
        with self._lock, inference(model.device), autocast(model, self.precision):
            batch = {name: values.to(model.device) for name, values in batch.items()}
            return class_logits(model.eval(), batch, self.prompt, tokenizer.mask_token_id).cpu().numpy()
