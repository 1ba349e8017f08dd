"""The ways of tagging that are compared. All of them load one checkpoint, and turn texts into entities."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedTokenizerFast, pipeline

from ...demonstrations.demonstration import Demonstration
from ...tagging.collator import DemoDataCollator
from ...tagging.encoding import IGNORE, Piece, token_labels
from ...tagging.tagger import Tagger
from .settings import PAPER_WIDTH

Tag = Callable[[Sequence[str]], Any]

TITLES = {
    "shared": "shared attention",
    "argmax": "shared attention, argmax decoder",
    "none": "no demonstration",
    "full": "full attention",
    "stock": "stock pipeline",
    "paper": f"full attention, padded to {PAPER_WIDTH}",
    "onnx_float32": "shared attention, ONNX float32",
    "onnx_int8": "shared attention, ONNX int8",
}
# These two have no batching of their own, so they are given the size that suits them best.
NEED_BATCH_SIZE = ("stock", "paper")


def variant(demonstration: Demonstration, name: str) -> Demonstration:
    """A shared demonstration as the contender `name` uses it."""
    if name == "shared":
        return demonstration
    full = replace(demonstration, attention="full", placement="after")
    return replace(full, mode="none", text="", input_ids=()) if name == "none" else full


def load_contender(name: str, checkpoint: Path, device: str, batch_size: int = 1) -> Tag:
    if name == "stock":
        options = {"aggregation_strategy": "simple", "device": device, "batch_size": batch_size}
        return pipeline("token-classification", str(checkpoint), **options)
    if name.startswith("onnx_"):
        dtype = name.removeprefix("onnx_")
        return Tagger.from_pretrained(checkpoint, backend="onnx", dtype=dtype, device=device)
    if name == "argmax":
        return Tagger.from_pretrained(checkpoint, device=device, dtype="float32", decoder=name)
    shared = Tagger.from_pretrained(checkpoint, device=device, dtype="float32")  # As the others run.
    demonstration = variant(shared.demonstration, name)
    if name == "paper":
        return _padded(shared, demonstration, batch_size)
    return (
        shared
        if name == "shared"
        else Tagger(shared.model, shared.tokenizer, demonstration, precision="float32")
    )


def paper_collator(tokenizer: PreTrainedTokenizerFast, demonstration: Demonstration) -> DemoDataCollator:
    width = min(PAPER_WIDTH, demonstration.max_length)
    return DemoDataCollator(tokenizer, demonstration, padding="max_length", max_length=width)


def _padded(tagger: Tagger, demonstration: Demonstration, batch_size: int) -> Tag:
    collator, model = paper_collator(tagger.tokenizer, demonstration), tagger.model

    @torch.inference_mode()
    def tag(texts: Sequence[str]) -> list[Any]:
        spans = []
        for start in range(0, len(texts), batch_size):
            inputs = collator.encoder.tokenize(texts[start : start + batch_size])
            pieces = [Piece(one.ids, token_labels(one, [0] * len(one.units))) for one in inputs]
            batch = collator.encoder.frame(pieces, collator.max_length or 0)
            is_unit = torch.from_numpy(batch.pop("labels") != IGNORE)
            logits = model(
                **{key: torch.from_numpy(one).to(model.device) for key, one in batch.items()}
            ).logits
            for one, scores, mask in zip(inputs, logits.softmax(-1).cpu(), is_unit, strict=True):
                spans.append(list(tagger.decoder.entities(scores[mask].numpy(), one)))
        return spans

    return tag
