"""Running an exported model with ONNX Runtime."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..checkpoints.onnx_files import ONNX_FILES
from ..demonstrations.demonstration import Demonstration
from ..demonstrations.record import find_file
from ..errors import CheckpointError, DemoTrainerError, check_choice, setting
from .onnx_session import open_session

if TYPE_CHECKING:
    import torch
    from torch.types import Device


def graph_fingerprint(inside: Sequence[int]) -> str:
    """A hash of the token ids that an export takes over from its demonstration."""
    return hashlib.sha256(json.dumps(inside).encode()).hexdigest()


def check_backend(backend: str, dtype: str | torch.dtype | None) -> None:
    check_choice("backend", backend, ("torch", "onnx"))
    if backend == "torch" and str(dtype).removeprefix("torch.") == "int8":
        raise DemoTrainerError(f"{setting('dtype', 'int8')} needs {setting('backend', 'onnx')}. Add it.")


class OnnxModel:
    """An exported model, as a backend of `Tagger` or `Classifier`."""

    computes_padding = True

    def __init__(self, path: str | os.PathLike[str], config: SimpleNamespace, device: Device = None) -> None:
        self._session, self.device, self._fingerprint, self.length_limit = open_session(path, device)
        self.config, self._path = config, path
        self.tokens_per_batch = 512 if self.device == "cpu" else 16384

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self._path, self.config, self.device)

    @classmethod
    def from_pretrained(
        cls,
        name_or_path: str | os.PathLike[str],
        dtype: str | torch.dtype | None = None,
        device: Device = None,
        **hub_kwargs: Any,
    ) -> Self:
        """Load the export of that `dtype`; by default the most exact one there is."""
        if dtype is not None:
            dtype = str(dtype).removeprefix("torch.")
            check_choice("With ONNX, the dtype", dtype, ONNX_FILES)
        names = [ONNX_FILES[dtype]] if dtype else list(ONNX_FILES.values())
        for name in names:
            if path := find_file(name_or_path, name, **hub_kwargs):
                find_file(name_or_path, f"{name}.data", **hub_kwargs)  # Weights over 2 GB lie beside it.
                return cls(path, _read_config(name_or_path, hub_kwargs), device)
        raise CheckpointError(f"{name_or_path} has no {names[0]}. Write it with `demo-trainer export`.")

    def check_demonstration(self, demonstration: Demonstration) -> None:
        if graph_fingerprint(demonstration.shared_ids) != self._fingerprint:
            raise CheckpointError("The ONNX file was exported with another demonstration. Export it again.")

    def __call__(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray:
        return self._session.run(["logits"], {"input_ids": input_ids, "attention_mask": attention_mask})[0]


def _read_config(source: str | os.PathLike[str], hub_kwargs: dict[str, Any]) -> SimpleNamespace:
    """transformers' own class would import torch."""
    path = find_file(source, "config.json", **hub_kwargs)
    try:
        fields = json.loads(path.read_bytes() if path else b"")
    except ValueError as error:
        raise CheckpointError(f"The config.json of {source} is missing or damaged. Copy it again.") from error
    labels = {int(at): name for at, name in fields.get("id2label", {0: "LABEL_0", 1: "LABEL_1"}).items()}
    return SimpleNamespace(**{**fields, "id2label": labels, "num_labels": len(labels)})
