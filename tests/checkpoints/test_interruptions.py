import shutil
import signal

import pytest
from transformers import TrainingArguments

from demo_trainer import DemoConfig, DemoTrainer, DemoTrainerError, Tagger
from demo_trainer.cli.main import main
from tests import tiny
from tests.processes import assert_same_weights, python

SAVES = {"max_steps": 8, "save_strategy": "steps", "save_steps": 2}

# Trains as the command does, and dies in the middle of writing the second checkpoint's optimiser state.
KILLED = """
import os, signal, sys, torch
from demo_trainer.cli.main import main

def save(value, path, *args, whole=torch.save, **kwargs):
    whole(value, path, *args, **kwargs)
    if str(path).endswith("checkpoint-8/optimizer.pt"):
        os.truncate(path, 1000)
        os.kill(os.getpid(), signal.SIGKILL)

torch.save = save
main(sys.argv[1:])
"""


def run(model, support, folder, resume=None, **settings):
    trainer = tiny.trainer(model, support, folder, **{**SAVES, **settings})
    trainer.train(resume)
    trainer.save_model()
    return trainer


@pytest.fixture(scope="module")
def finished(base, support, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    run(base(), support, folder)
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_a_run_killed_while_saving_resumes_to_the_same_weights(base, tmp_path):
    flags = "--max_steps 14 --save_steps 4 --save_total_limit 1 --learning_rate 1e-2 --use_cpu"
    command = ["train", "--model_name_or_path", str(base()), *flags.split(), "--output_dir"]
    main([*command, str(tmp_path / "unbroken")])
    killed = tmp_path / "killed"
    python("-c", KILLED, *command, killed, code=-signal.SIGKILL)
    assert sorted(path.name for path in killed.glob("[!.]*")) == ["checkpoint-4", "checkpoint-8"]
    assert Tagger.from_pretrained(killed / "checkpoint-4").demonstration.text
    main([*command, str(killed), "--resume_from_checkpoint"])
    assert_same_weights(tmp_path / "unbroken", killed)


@pytest.mark.parametrize("attention", ["full", "shared"])
@pytest.mark.parametrize("accumulation", [1, 2])
def test_resuming_from_any_step_is_exact(base, support, held_out, tmp_path, attention, accumulation):
    settings = {
        "max_steps": 5,
        "save_steps": 1,
        "demo_attention": attention,
        "gradient_accumulation_steps": accumulation,
        "eval_dataset": held_out.select(range(3)),
        "eval_strategy": "steps",
        "eval_steps": 2,
    }
    run(base(), support, tmp_path / "whole", **settings)
    for step in range(1, 6):
        run(base(), support, tmp_path / str(step), str(tmp_path / f"whole/checkpoint-{step}"), **settings)
        assert_same_weights(tmp_path / "whole", tmp_path / str(step))


@pytest.mark.parametrize("name", ["trainer_state.json", "optimizer.pt", "rng_state.pth", "model.safetensors"])
def test_an_incomplete_checkpoint_is_skipped(base, support, finished, copy, caplog, name):
    (copy / "checkpoint-8" / name).unlink()
    with pytest.raises(DemoTrainerError, match="resume_from_checkpoint=True"):
        run(base(), support, copy, str(copy / "checkpoint-8"))
    run(base(), support, copy, True)
    assert "Skipping" in caplog.text
    assert_same_weights(finished, copy)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json"])
def test_a_checkpoint_with_a_cut_file_is_skipped(base, support, finished, copy, name):
    path = copy / "checkpoint-8" / name
    path.write_bytes(path.read_bytes()[:-20])
    run(base(), support, copy, True)
    assert_same_weights(finished, copy)


def test_resuming_with_other_data_or_another_demonstration_is_refused(base, support, copy):
    with pytest.raises(DemoTrainerError, match="other data"):
        run(base(), support.select(range(19)), copy, True)
    with pytest.raises(DemoTrainerError, match=r"another demonstration.*mode"):
        run(base(), support, copy, True, demo_mode="SW")


def test_earlier_work_is_replaced_only_on_request(base, support, finished, copy):
    trainer = tiny.trainer(base(), support, copy)
    for attempt in (trainer.train, trainer.save_model):
        with pytest.raises(DemoTrainerError, match="already holds a finished model"):
            attempt()
    assert_same_weights(finished, copy)
    (copy / "model.safetensors").unlink()
    with pytest.raises(DemoTrainerError, match="checkpoints of another run"):
        trainer.train()
    run(base(), support, copy, overwrite_output_dir=True, max_steps=2)
    assert [path.name for path in copy.glob("checkpoint-*")] == ["checkpoint-2"]


def test_a_failed_save_leaves_the_earlier_model(finished, copy, trained, monkeypatch):
    other = Tagger.from_pretrained(trained("roberta"))

    def full_disk(folder):
        raise OSError("No space left on device")

    monkeypatch.setattr(other.tokenizer, "save_pretrained", full_disk)
    with pytest.raises(OSError, match="No space"):
        other.save_pretrained(copy)
    assert_same_weights(finished, copy)
    assert Tagger.from_pretrained(copy).model.config.model_type == "bert"


def left(folder):
    return sorted(path.name for path in folder.glob("**/checkpoint-*"))


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ("", []),
        ("--checkpoint_selection validation --max_validation_samples 2", []),
        ("--kind classification --method pet --ensemble_size 2", []),
        ("--save_steps 500", ["checkpoint-1"]),
        ("--keep_checkpoints", ["checkpoint-1"]),
    ],
)
def test_a_finished_run_leaves_only_the_checkpoints_that_were_asked_for(masked, tmp_path, flags, kept):
    quick = f"--model_name_or_path {masked()} --output_dir {tmp_path} --max_steps 1 --max_test_samples 2"
    main(["train", *quick.split(), *flags.split()])
    assert left(tmp_path) == kept


def test_plain_training_arguments_keep_their_checkpoints(tmp_path):
    assert DemoConfig.from_arguments(TrainingArguments(str(tmp_path))).keep_checkpoints


def test_a_default_run_can_resume_until_its_model_is_saved(base, support, tmp_path):
    def trainer():
        return DemoTrainer(base(), DemoConfig(str(tmp_path / "out"), max_steps=2), train_dataset=support)

    stopped = trainer()
    stopped.train()
    stopped.save_model(tmp_path / "elsewhere")
    resumed = trainer()
    resumed.train(resume_from_checkpoint=True)
    resumed.save_model()
    assert resumed.resumed_from.name == "checkpoint-2" and left(tmp_path) == []
    with pytest.raises(DemoTrainerError, match="Its model is finished"):
        trainer().train(resume_from_checkpoint=True)


def test_a_later_run_removes_neither_requested_checkpoints_nor_a_users_file(base, support, copy):
    trainer = tiny.trainer(base(), support, copy, **{**SAVES, "max_steps": 12}, keep_checkpoints=False)
    trainer.train(resume_from_checkpoint=True)
    (copy / "checkpoint-10/notes.txt").write_text("mine")
    trainer.save_model()
    assert left(copy) == [f"checkpoint-{step}" for step in (10, 2, 4, 6, 8)]
