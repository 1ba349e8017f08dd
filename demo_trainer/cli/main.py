"""The `demo-trainer` command. Each subcommand imports its libraries only when it runs."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from .errors import short_errors

_COMMANDS = {
    "inspect": "Show what a data file or a model holds.",
    "train": "Train a tagger or a classifier, score it and save it.",
    "evaluate": "Score a model on a labelled file, and show its mistakes.",
    "predict": "Label texts from arguments, a file, a folder or standard input.",
    "label": "Label texts in your browser, with a model that learns from every answer.",
    "suggest": "Choose the texts to label next, and pre-annotate them.",
    "serve": "Answer HTTP requests, also for Label Studio.",
    "export": "Write a model as ONNX, in float32 and int8.",
    "benchmark": "Measure speed and memory against other ways of tagging.",
    "reproduce": "Run an experiment of either paper, and write its tables and plots.",
    "prepare-data": "Build the folder of corpora from their public sources.",
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("demo-trainer", description="Few-shot learning with demonstrations.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    arguments = list(sys.argv[1:] if argv is None else argv)
    name = parser.parse_args(arguments[:1]).command
    with short_errors():
        command = import_module(f".{name.replace('-', '_')}", __package__)
        command.main(arguments[1:], prog=f"demo-trainer {name}")
