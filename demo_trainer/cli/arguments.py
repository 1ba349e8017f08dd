"""The flags of a training run, over an optional YAML file."""

import difflib
import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from itertools import count
from pathlib import Path
from typing import Any

from accelerate.utils import broadcast_object_list
from transformers import HfArgumentParser

from ..checkpoints.ownership import LOCK_FILE
from ..classification.pooling import DEFAULT_ENCODER
from ..data.settings import read_yaml
from ..errors import DemoTrainerError
from ..modeling.loading import DEFAULT_MODEL
from ..prompting.config import PromptConfig
from ..tagging.config import DemoConfig
from ..training.config import RunConfig
from ..workflows.classification_inputs import ClassificationInputs
from ..workflows.hardware import choose_precision
from ..workflows.inputs import Inputs
from ..workflows.methods import choose_method
from ..workflows.tagging_inputs import TaggingInputs

logger = logging.getLogger(__name__)

_KINDS: dict[str, tuple[type[Inputs], type[RunConfig], str]] = {
    "tagging": (TaggingInputs, DemoConfig, "outputs/tagger"),
    "classification": (ClassificationInputs, PromptConfig, "outputs/classifier"),
}


def parse_flags(
    kind: str, argv: Sequence[str] | None = None, prog: str | None = None, chooses_method: bool = False
) -> tuple[Inputs, RunConfig]:
    """Flags override the `--config` file, which overrides the defaults."""
    inputs_class, config_class, output = _KINDS[kind]
    parser = HfArgumentParser(
        (inputs_class, config_class), prog=prog, allow_abbrev=False, usage="%(prog)s [options]"
    )
    parser.add_argument("--config", help="A YAML file with any of these settings.")
    parser.add_argument(
        "--precision",
        choices=("auto", "fp32", "bf16", "fp16"),
        default="auto",
        help="For training. auto takes bf16 only where the hardware is faster with it.",
    )
    for action in parser._actions:
        if action.dest in ("resume_from_checkpoint", "keep_checkpoints"):
            action.nargs, action.const = "?", "true"
        elif action.dest == "train_file":
            action.nargs = "+"
    if chooses_method and kind == "classification":
        parser.set_defaults(method=None)
    values = vars(parser.parse_args(argv))
    if values["config"] is not None:
        from_file = parser.parse_args(_yaml_as_flags(Path(values["config"]), values))
        values = vars(parser.parse_args(argv, namespace=from_file))

    inputs = inputs_class(**{field.name: values.pop(field.name) for field in fields(inputs_class)})
    del values["config"]
    is_resuming = values["resume_from_checkpoint"] is not None
    inputs.free_output = None if values["output_dir"] or is_resuming else output
    values["output_dir"] = values["output_dir"] or _default_output(output, is_resuming)
    if isinstance(inputs, ClassificationInputs) and values["method"] is None:
        given = {name: value for name, value in values.items() if value != parser.get_default(name)}
        values["method"], reason = choose_method(inputs, given)
        logger.info("Using the method %s, because %s. --method chooses another.", values["method"], reason)
    usual = DEFAULT_ENCODER if values.get("method") == "contrastive" else DEFAULT_MODEL
    choose_precision(values, inputs.model_name_or_path or usual, inputs.model_revision)
    if values["checkpoint_selection"] is None and inputs.validation_file:
        values["checkpoint_selection"] = "validation"
    try:
        args = config_class(**values)
    except ValueError as error:
        raise DemoTrainerError(str(error)) from error
    (args.output_dir,) = broadcast_object_list([args.output_dir])
    return inputs, args


def _yaml_as_flags(path: Path, known: dict[str, Any]) -> list[str]:
    """Going through the parser gives each value its type: YAML leaves `2e-5` a string."""
    settings: dict[str, Any] = read_yaml(path)
    if "task" in known:
        per_task = settings.pop("per_task", None) or {}
        if not isinstance(per_task, dict) or not all(isinstance(one, dict) for one in per_task.values()):
            raise DemoTrainerError(f"{path}: per_task must map each task to its own `name: value` pairs.")
        settings.update(per_task.get(known["task"] or settings.get("task"), {}))
    flags = []
    for name, value in settings.items():
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            advice = f"Did you mean {close[0]!r}?" if close else "See --help for all of them."
            raise DemoTrainerError(f"{path}: {name!r} is not a setting. {advice}")
        if isinstance(value, list):
            flags += [f"--{name}", *map(str, value)] if value else []
        elif value not in (None, "", "null", "~"):
            flags.append(f"--{name}={json.dumps(value) if isinstance(value, dict) else value}")
    return flags


def _default_output(first: str, resuming: bool) -> str:
    """The first free one of outputs/tagger, outputs/tagger-2 and so on; for resuming, the last used."""
    previous = first
    for number in count(1):
        folder = first if number == 1 else f"{first}-{number}"
        if not any(Path(folder).glob("*")):
            break
        previous = folder
    return previous if resuming else folder


def claim_free_output(first: str) -> str:
    """Making the lock file is one step, so two trainings that start together get different folders."""
    while True:
        folder = Path(_default_output(first, resuming=False))
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            (folder / LOCK_FILE).touch(exist_ok=False)
            return folder.as_posix()
