"""Everything that the README and docs of release 0.1.0 offer still exists. released_names.yaml lists it."""

import argparse
import dataclasses
import inspect
import runpy
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest
import yaml
from transformers import Trainer, TrainingArguments

from demo_trainer import Classifier, DemoConfig, DemoTrainer, DistillationTrainer, PromptConfig, PromptTrainer
from demo_trainer.cli.main import main
from tests.processes import ROOT

RELEASED = yaml.safe_load(Path(__file__).with_name("released_names.yaml").read_text())


class HelpAsked(Exception):
    """Carries the parser that was about to print its help."""


def parser_of(command, monkeypatch):
    """The parser behind `demo-trainer ...` or `recipes/NAME.py`, which are stopped before any work."""

    def stop(parser, file=None):
        raise HelpAsked(parser)

    program, *arguments = command.split()
    monkeypatch.setattr(argparse.ArgumentParser, "print_help", stop)
    monkeypatch.setattr(sys, "argv", [program, *arguments])
    monkeypatch.syspath_prepend(ROOT / "recipes")
    with pytest.raises(HelpAsked) as asked:
        main() if program == "demo-trainer" else runpy.run_path(str(ROOT / program), run_name="__main__")
    return asked.value.args[0]


@pytest.mark.parametrize("name", RELEASED["calls"])
def test_a_released_call_still_fits(name):
    positional, _, keywords = (part.split() for part in RELEASED["calls"][name].partition("|"))
    signature = inspect.signature(resolve_name(name))
    names = [one.rstrip("?") for one in positional + keywords if not one.startswith("*")]
    in_order = [one.name for one in signature.parameters.values() if one.kind is one.POSITIONAL_OR_KEYWORD]
    kinds = {one.kind.name for one in signature.parameters.values()}

    assert in_order[: len(positional)] == names[: len(positional)]
    assert set(names) <= set(signature.parameters)
    assert "*args" not in keywords or "VAR_POSITIONAL" in kinds
    assert "**kwargs" not in keywords or "VAR_KEYWORD" in kinds
    signature.bind(**{one: None for one in names if one in positional + keywords})  # Nothing new is required.


@pytest.mark.parametrize("name", RELEASED["constants"])
def test_a_released_constant_still_imports(name):
    assert resolve_name(name)


@pytest.mark.parametrize("name", RELEASED["members"])
def test_a_released_class_keeps_its_fields_and_properties(name):
    class_ = resolve_name(name)
    members = {*dir(class_), *getattr(class_, "__dataclass_fields__", ())}
    assert set(RELEASED["members"][name].split()) <= members


def test_released_objects_keep_their_attributes(masked, support, reviews, tmp_path):
    folder = str(masked())
    tagging, prompting = DemoConfig(output_dir=str(tmp_path)), PromptConfig(output_dir=str(tmp_path))
    trainer = DemoTrainer(folder, tagging, train_dataset=support)
    prompt_trainer = PromptTrainer(folder, prompting, train_dataset=reviews)
    objects = {
        "DemoTrainer": trainer,
        "DemoDataCollator": trainer.data_collator,
        "PromptDataCollator": prompt_trainer.data_collator,
        "DistillationTrainer": DistillationTrainer(
            folder, tagging, train_dataset=support, unlabeled=["Toyota will hire."]
        ),
        "Classifier": Classifier(prompt_trainer.model, prompt_trainer.processing_class),
    }
    for name, attributes in RELEASED["attributes"].items():
        assert type(objects[name]).__name__ == name
        assert [one for one in attributes.split() if not hasattr(objects[name], one)] == []


def test_the_classes_keep_their_parents():
    assert issubclass(DemoConfig, TrainingArguments) and issubclass(PromptConfig, TrainingArguments)
    assert all(issubclass(one, Trainer) for one in (DemoTrainer, DistillationTrainer, PromptTrainer))
    assert issubclass(resolve_name("demo_trainer:DemoTrainerError"), ValueError)


def test_the_paths_that_training_args_bin_pickles_still_lead_to_the_configs():
    assert resolve_name("demo_trainer.tagging.config:DemoConfig") is DemoConfig
    assert resolve_name("demo_trainer.prompting.config:PromptConfig") is PromptConfig


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_released_command_keeps_its_flags(command, monkeypatch):
    parser = parser_of(command, monkeypatch)
    actions = {name: action for action in parser._actions for name in action.option_strings or [action.dest]}
    released = dict(one.partition("=")[::2] for one in RELEASED["commands"][command].split())
    if command.endswith("--help_all"):
        released = {
            f"--{one.name}": "" for one in dataclasses.fields(TrainingArguments) if one.init
        } | released

    assert [name for name in released if name not in actions] == []
    assert [name for name in actions if name[0] != "-"] == [name for name in released if name[0] != "-"]
    for name, choices in released.items():
        if choices and actions[name].choices:
            assert set(choices.split(",")) <= set(actions[name].choices), name


def test_the_released_files_experiments_and_targets_still_exist(capsys):
    main(["reproduce", "--list"])
    assert set(RELEASED["experiments"].split()) <= set(capsys.readouterr().out.split())
    assert [path for path in RELEASED["files"].split() if not (ROOT / path).exists()] == []
    makefile = (ROOT / "Makefile").read_text()
    assert [name for name in RELEASED["make"].split() if f"\n{name}:" not in makefile] == []
