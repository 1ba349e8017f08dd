"""Where a checkpoint keeps its exports. This is apart from `checkpoints`, which is slow to import."""

ONNX_FILES = {"float32": "onnx/model.onnx", "int8": "onnx/model_int8.onnx"}
