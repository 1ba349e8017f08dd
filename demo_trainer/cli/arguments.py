"""The flags of a training run, over an optional YAML file."""

import difflib
import json
import os
from collections.abc import Sequence
from dataclasses import fields
from itertools import count
from pathlib import Path
from typing import Any

import torch
import yaml
from accelerate.utils import broadcast_object_list
from transformers import AutoConfig, HfArgumentParser

from ..errors import DemoTrainerError
from ..experiments.process import bf16_is_faster
from ..experiments.tagging_run import TaggingJob
from ..tagging.config import DemoConfig

DEFAULT_OUTPUT = "outputs/tagger"


def parse_training(
    argv: Sequence[str] | None = None, prog: str | None = None
) -> tuple[TaggingJob, DemoConfig]:
    """Flags override the `--config` file, which overrides the defaults."""
    parser = HfArgumentParser(
        (TaggingJob, DemoConfig), prog=prog, allow_abbrev=False, usage="%(prog)s [options]"
    )
    parser.add_argument("--config", help="A YAML file with any of these settings.")
    parser.add_argument(
        "--precision",
        choices=("auto", "fp32", "bf16", "fp16"),
        default="auto",
        help="For training. auto takes bf16 only where the hardware is faster with it.",
    )
    for action in parser._actions:
        if action.dest == "resume_from_checkpoint":
            action.nargs, action.const = "?", "true"
    values = vars(parser.parse_args(argv))
    if values["config"] is not None:
        from_file = parser.parse_args(_yaml_as_flags(Path(values["config"]), values))
        values = vars(parser.parse_args(argv, namespace=from_file))

    job = TaggingJob(**{field.name: values.pop(field.name) for field in fields(TaggingJob)})
    del values["config"]
    _choose_precision(values, job)
    if values["checkpoint_selection"] is None and job.validation_file:
        values["checkpoint_selection"] = "validation"
    chosen = values["output_dir"] or _default_output(resuming=values["resume_from_checkpoint"] is not None)
    try:
        args = DemoConfig(**{**values, "output_dir": chosen})
    except ValueError as error:
        raise DemoTrainerError(str(error)) from error
    (args.output_dir,) = broadcast_object_list([args.output_dir])
    return job, args


def _yaml_as_flags(path: Path, known: dict[str, Any]) -> list[str]:
    """Going through the parser gives each value its type: YAML leaves `2e-5` a string."""
    try:
        # Every scalar stays text, or YAML would read the mode NO and `save_strategy: no` as false.
        settings = yaml.load(path.read_bytes(), Loader=yaml.BaseLoader) or {}
    except (OSError, yaml.YAMLError) as error:
        raise DemoTrainerError(f"{path} cannot be read as YAML: {error}") from error
    if not isinstance(settings, dict):
        raise DemoTrainerError(f"{path} must hold one `name: value` pair per line.")
    flags = []
    for name, value in settings.items():
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            advice = f"Did you mean {close[0]!r}?" if close else "See --help for all of them."
            raise DemoTrainerError(f"{path}: {name!r} is not a setting. {advice}")
        if isinstance(value, list):
            flags += [f"--{name}", *map(str, value)] if value else []
        elif value not in ("", "null", "~"):
            flags.append(f"--{name}={json.dumps(value) if isinstance(value, dict) else value}")
    return flags


def _choose_precision(values: dict[str, Any], job: TaggingJob) -> None:
    precision = values.pop("precision")
    launcher = os.environ.get("ACCELERATE_MIXED_PRECISION", "no")
    if precision == "auto" and not (values["bf16"] or values["fp16"] or launcher != "no"):
        try:
            config = AutoConfig.from_pretrained(
                job.model_name_or_path, revision=job.model_revision, token=values["hub_token"]
            )
        except (OSError, ValueError):
            return  # Loading the model will explain what is wrong.
        precision = "bf16" if bf16_is_faster(values["use_cpu"], config.hidden_size) else "fp32"
    if precision in ("bf16", "fp16"):
        values[precision] = True
    if values["bf16"] and not torch.accelerator.is_available():
        values["use_cpu"] = True  # The Trainer allows bf16 without a GPU only when told this.


def _default_output(resuming: bool) -> str:
    """The first free one of outputs/tagger, outputs/tagger-2 and so on; for resuming, the last used."""
    previous = DEFAULT_OUTPUT
    for number in count(1):
        folder = DEFAULT_OUTPUT if number == 1 else f"{DEFAULT_OUTPUT}-{number}"
        if not any(Path(folder).glob("*")):
            break
        previous = folder
    return previous if resuming else folder
