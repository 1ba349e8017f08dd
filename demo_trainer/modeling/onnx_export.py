"""Writing a model as ONNX, in float32 and int8."""

import copy
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from transformers import PreTrainedModel

from ..checkpoints.onnx_files import ONNX_FILES
from ..errors import CheckpointError, check_choice, setting
from .inference import Logits
from .loading import length_limit
from .onnx_model import OnnxModel, graph_fingerprint
from .onnx_session import require


def export_onnx(
    model: PreTrainedModel,
    folder: Path,
    dtypes: Sequence[str] = tuple(ONNX_FILES),
    wrap: Callable[[PreTrainedModel], torch.nn.Module] = Logits,
    inside: Sequence[int] = (),
) -> list[Path]:
    """Write one file per dtype into `folder/onnx`, after checking the graph against the model.

    `wrap` makes the module to trace, and `inside` are the token ids that this holds as constants.
    """
    for dtype in dtypes:
        check_choice("The dtype", dtype, ONNX_FILES)
    for package in ("onnx", "onnxscript", "onnxruntime"):
        require(package)
    if model.device.type != "cpu" or model.dtype != torch.float32:
        model = copy.deepcopy(model).to("cpu", torch.float32)
    module = wrap(model).eval()
    targets = [folder / ONNX_FILES[dtype] for dtype in dtypes]
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder / "onnx", prefix=".") as scratch:
        exact, small = (Path(scratch, Path(ONNX_FILES[dtype]).name) for dtype in ("float32", "int8"))
        program = _trace(module, model.config.vocab_size)
        program.model.metadata_props["demonstration"] = graph_fingerprint(inside)
        program.model.metadata_props["length_limit"] = str(length_limit(model))
        program.save(exact)
        _check(OnnxModel(exact, model.config, "cpu"), module)
        if "int8" in dtypes:
            _quantize(exact, small)
        for target in targets:
            for path in sorted(Path(scratch).glob(f"{target.name}*"), reverse=True):  # The graph comes last.
                path.replace(target.with_name(path.name))
    return targets


def _example(rows: int, length: int, vocabulary: int) -> tuple[torch.Tensor, torch.Tensor]:
    input_ids = torch.randint(vocabulary, (rows, length), generator=torch.Generator().manual_seed(0))
    attention_mask = torch.ones_like(input_ids)
    attention_mask[-1, length // 2 :] = 0
    return input_ids, attention_mask


def _trace(module: torch.nn.Module, vocabulary: int) -> "torch.onnx.ONNXProgram":
    axes = {0: "rows", 1: "length"}
    with torch.no_grad():
        program = torch.onnx.export(
            module,
            _example(3, 7, vocabulary),
            input_names=["input_ids", "attention_mask"],
            output_names=["logits"],
            dynamic_shapes=(axes, dict.fromkeys(axes, torch.export.Dim.DYNAMIC)),
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # Stack traces, with this machine's paths.
    return program


def _check(exported: OnnxModel, module: torch.nn.Module) -> None:
    """Tracing can freeze a shape or a branch without a word, so compare on another shape."""
    input_ids, attention_mask = _example(2, 6, exported.config.vocab_size)
    with torch.no_grad():
        expected = module(input_ids, attention_mask).numpy()
    real = attention_mask.bool().numpy() if expected.ndim == 3 else ...
    if not np.allclose(exported(input_ids.numpy(), attention_mask.numpy())[real], expected[real], atol=1e-2):
        raise CheckpointError(
            f"The ONNX graph of this {exported.config.model_type} model gives other results than the model. "
            f"Nothing was written; use {setting('backend', 'torch')}."
        )


def _quantize(source: Path, target: Path) -> None:
    """Give each block of a row its own scale, in weights and activations.

    One scale per batch, as in `quantize_dynamic`, is faster. But a few outliers then cost all other
    values their precision, and a sentence's result depends on its batch.
    """
    onnx, blockwise = require("onnx"), require("onnxruntime.quantization.matmul_nbits_quantizer")
    model = onnx.load(source)
    matrices = {one.name for one in model.graph.initializer if len(one.dims) == 2}
    products = [node for node in model.graph.node if node.op_type == "MatMul"]
    *layers, _head = (node.name for node in products if node.input[1] in matrices)
    quantizer = blockwise.MatMulNBitsQuantizer(
        model,
        bits=8,
        block_size=256,
        is_symmetric=True,
        accuracy_level=4,  # Multiply in int8 too.
        nodes_to_exclude=[node.name for node in products if node.name not in layers],
    )
    quantizer.process()
    is_large = Path(f"{source}.data").exists()
    onnx.save(quantizer.model.model, target, save_as_external_data=is_large, location=f"{target.name}.data")
