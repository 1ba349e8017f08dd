"""Sentence embeddings, for drawing demonstrations that resemble the query."""

from collections.abc import Sequence

import torch
from transformers import AutoModel

from ..data.texts import LabelledText
from ..demonstrations.tokenizer import load_stock_tokenizer
from ..modeling.loading import default_max_length, length_limit, load_weights
from .sentence_models import read_sentence_settings

_BATCH = 32


def embed(name_or_path: str, examples: Sequence[LabelledText]) -> torch.Tensor:
    """Each example's vector, pooled as the model's own files say."""
    settings = read_sentence_settings(name_or_path)
    tokenizer = load_stock_tokenizer(name_or_path)
    settings.apply_case(tokenizer)
    with torch.random.fork_rng(devices=[]):  # Loading may initialise an unused pooler.
        model, _ = load_weights(AutoModel, name_or_path)
    limit = default_max_length(length_limit(model), tokenizer)
    limit = min(limit, settings.max_length or limit)
    rows = []
    for start in range(0, len(examples), _BATCH):
        texts = [" ".join(one.texts) for one in examples[start : start + _BATCH]]
        batch = tokenizer(texts, padding=True, truncation=True, max_length=limit, return_tensors="pt")
        with torch.no_grad():
            states = model(**batch).last_hidden_state
        weights = batch["attention_mask"].unsqueeze(-1)
        means = (states * weights).sum(dim=1) / weights.sum(dim=1)
        rows.append(states[:, 0] if settings.pooling == "cls" else means)
    return torch.cat(rows)
