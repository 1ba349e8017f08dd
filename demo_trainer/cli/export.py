"""`demo-trainer export`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import CheckpointError, DemoTrainerError


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    parser = argparse.ArgumentParser(prog, description="Write a model as ONNX.")
    add = parser.add_argument
    add("model", help="A folder or Hub id.")
    add("--output_dir", type=Path, help="Copy the model there first. By default its own folder is used.")
    add("--dtype", nargs="+", choices=("float32", "int8"), default=["float32", "int8"])
    add("--revision", help="The branch, tag or commit of a Hub model.")
    args = parser.parse_args(argv)
    folder = args.output_dir or Path(args.model)
    if args.output_dir is None and not folder.is_dir():
        raise DemoTrainerError(f"{args.model} is not a folder. For a Hub model, add --output_dir.")

    from ..analysis.models import load_any
    from ..checkpoints.checkpoints import holds_model
    from ..checkpoints.ownership import check_no_foreign_files

    in_place = folder.resolve() == Path(args.model).resolve()
    if not in_place and holds_model(folder):
        raise CheckpointError(f"{folder} already holds a model. Choose another --output_dir.")
    if not in_place:
        check_no_foreign_files(folder)
    model: Any = load_any(args.model, device="cpu", revision=args.revision)
    if not in_place:
        model.save_pretrained(folder)
    for path in model.export(folder, args.dtype):
        print(f"{path}  {path.stat().st_size / 1e6:.0f} MB")
