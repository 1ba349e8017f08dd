"""Opening an ONNX file."""

from __future__ import annotations

import logging
import os
import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from ..errors import CheckpointError, DemoTrainerError, setting

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from torch.types import Device


class Session(NamedTuple):
    runtime: InferenceSession
    device: str
    fingerprint: str
    length_limit: int


def require(module: str) -> ModuleType:
    """Import a package of the `onnx` extra."""
    # onnxruntime's quantizer configures logging on import, unless the root logger has a handler.
    logging.root.addHandler(guard := logging.NullHandler())
    try:
        return import_module(module)
    except ImportError as error:
        raise DemoTrainerError(f"ONNX needs {module}. Run: pip install 'demo-trainer[onnx]'") from error
    finally:
        logging.root.removeHandler(guard)


def open_session(path: str | os.PathLike[str], device: Device | None) -> Session:
    runtime = require("onnxruntime")
    has_cuda = "CUDAExecutionProvider" in runtime.get_available_providers()
    name = f"cuda:{device}" if isinstance(device, int) else str(device or ("cuda" if has_cuda else "cpu"))
    kind, _, index = name.partition(":")
    providers: list[str | tuple[str, dict[str, int]]] = ["CPUExecutionProvider"]
    if kind != "cpu":
        if kind != "cuda" or not has_cuda:
            advice = f"Pass {setting('device', 'cpu')}, or install onnxruntime-gpu."
            raise DemoTrainerError(f"ONNX Runtime cannot use {name}. {advice}")
        providers.insert(0, ("CUDAExecutionProvider", {"device_id": int(index or 0)}))
    options = runtime.SessionOptions()
    options.intra_op_num_threads = _threads()
    # Between calls, spinning threads would take the cores from the tokenizer and from the caller.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        session = runtime.InferenceSession(os.fspath(path), options, providers=providers)
        metadata = session.get_modelmeta().custom_metadata_map
        # The runtime falls back to the CPU if its CUDA build finds no GPU.
        name = name if "CUDAExecutionProvider" in session.get_providers() else "cpu"
        return Session(session, name, metadata["demonstration"], int(metadata["length_limit"]))
    except Exception as error:  # The runtime's errors share no base class.
        raise CheckpointError(
            f"{path} is damaged or was not written by `demo-trainer export` ({error}). Export it again."
        ) from error


def _threads() -> int:
    """As many as torch has, or would have. 0 leaves it to the runtime."""
    if count := getattr(sys.modules.get("torch"), "get_num_threads", None):
        return count()
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return int(wanted) if wanted.isdecimal() else 0
