"""Sentence embeddings, for drawing demonstrations that resemble the query."""

from collections.abc import Sequence

import torch
from transformers import AutoModel

from ..data.texts import LabelledText
from ..demonstrations.tokenizer import load_stock_tokenizer
from ..modeling.loading import default_max_length, length_limit, load_weights

_BATCH = 32


def embed(name_or_path: str, examples: Sequence[LabelledText]) -> torch.Tensor:
    """The mean of each example's token states, as most sentence-transformers models are trained for."""
    with torch.random.fork_rng(devices=[]):  # Loading may initialise an unused pooler.
        tokenizer, (model, _) = load_stock_tokenizer(name_or_path), load_weights(AutoModel, name_or_path)
    limit = default_max_length(length_limit(model), tokenizer)
    rows = []
    for start in range(0, len(examples), _BATCH):
        texts = [" ".join(one.texts) for one in examples[start : start + _BATCH]]
        batch = tokenizer(texts, padding=True, truncation=True, max_length=limit, return_tensors="pt")
        with torch.no_grad():
            states = model(**batch).last_hidden_state
        weights = batch["attention_mask"].unsqueeze(-1)
        rows.append((states * weights).sum(dim=1) / weights.sum(dim=1))
    return torch.cat(rows)
