"""Flags that several commands share."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import DemoTrainerError
from ..terminal import printable, show_messages

if TYPE_CHECKING:
    from ..modeling.predictor import Predictor

_OUTPUT_FORMATS = {
    "text": ".txt",
    "jsonl": ".jsonl",
    "conll": ".conll",
    "html": ".html",
    "label-studio": ".json",
    "csv": ".csv",
    "sheet": ".xlsx",
}


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def add_data_options(parser: argparse.ArgumentParser, split: str) -> None:
    add = parser.add_argument_group("reading the data, where that is not automatic").add_argument
    add("--format", help="Such as conll, csv, json, inline or sheet.")
    add("--encoding", help="Such as cp1252; by default it is detected.")
    add("--split", default=split, help=f"Of a saved dataset with several; by default {split}.")
    add("--tokens_column", help="The column of words: its name, or its number from 1.")
    add("--tags_column", help="The column of tags, likewise.")
    add("--tag_names", nargs="+", metavar="TAG", help="The names of integer tags, in id order.")
    add(
        "--text_columns", nargs="+", metavar="NAME", help="Of a sheet or a classification set, if not `text`."
    )
    add("--label_column", help="For classification: the column of labels.")
    add("--class_names", nargs="+", metavar="NAME", help="The names of integer labels, in id order.")


def corpus_options(args: argparse.Namespace) -> dict[str, Any]:
    names = ("format", "encoding", "split", "tokens_column", "tags_column")
    options = {"label_names": args.tag_names, **{name: getattr(args, name) for name in names}}
    return {**options, "tokens_column": args.tokens_column or next(iter(args.text_columns or ()), None)}


def text_options(args: argparse.Namespace) -> dict[str, Any]:
    names = ("encoding", "split", "text_columns", "label_column")
    return {"label_names": args.class_names, **{name: getattr(args, name) for name in names}}


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="A folder or Hub id.")
    add = parser.add_argument_group("running the model").add_argument
    add("--revision", help="The branch, tag or commit of a Hub model.")
    add("--device", help="Such as cpu or cuda; by default a GPU if there is one.")
    backend_help = "onnx runs the files of `demo-trainer export`."
    add("--backend", choices=("torch", "onnx"), default="torch", help=backend_help)
    add("--dtype", choices=("float32", "bfloat16", "float16", "int8"), help="int8 needs --backend onnx.")
    add("--batch_size", type=positive, help="The most inputs per call of the model.")


def load_model(args: argparse.Namespace) -> "Predictor":
    from ..analysis.models import load_any

    options = {name: getattr(args, name) for name in ("backend", "revision", "device", "dtype", "batch_size")}
    if args.backend == "onnx":  # It starts without torch.
        show_messages()
        return load_any(args.model, **options)
    import torch

    from ..experiments.process import quiet_libraries, tune_process

    tune_process()
    try:
        torch.empty(0, device=args.device)
    except (RuntimeError, AssertionError, ImportError) as error:
        advice = "Try --device cpu."
        raise DemoTrainerError(f"The device {args.device!r} cannot be used here. {advice}") from error
    with quiet_libraries():
        return load_any(args.model, **options)


def print_sections(sections: Mapping[str, Sequence[str]]) -> None:
    print(printable("\n\n".join("\n  ".join([title, *lines]) for title, lines in sections.items())))


def add_output_options(parser: argparse.ArgumentParser, *more_formats: str) -> None:
    format_help = "By default the ending of --output_file decides, or else text."
    parser.add_argument("--format", choices=[*_OUTPUT_FORMATS, *more_formats], help=format_help)
    parser.add_argument("--output_file", type=Path, help="By default standard output.")


def output_format(args: argparse.Namespace) -> str:
    suffix = args.output_file.suffix.lower() if args.output_file else None
    return args.format or next((name for name, ending in _OUTPUT_FORMATS.items() if ending == suffix), "text")


def add_text_columns(parser: argparse.ArgumentParser) -> None:
    columns_help = "The column of texts, or the two of a pair, if not `text` (`text_a` and `text_b`)."
    parser.add_argument("--text_columns", nargs="+", metavar="NAME", help=columns_help)


def text_columns(args: argparse.Namespace, model: "Predictor") -> Sequence[str]:
    if args.text_columns and len(args.text_columns) != len(model.input_fields):
        raise DemoTrainerError(
            f"This model reads {len(model.input_fields)} text. Name as many --text_columns."
        )
    return args.text_columns or model.input_fields
