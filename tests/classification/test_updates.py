"""The two-step update, against a loop in plain PyTorch and against itself."""

import copy
import json
import math

import pytest
import torch
from torch.nn import functional
from transformers import TrainerCallback

from demo_trainer.cli.train import main
from demo_trainer.prompting.contrastive import projection_head
from demo_trainer.prompting.losses import supervised_contrastive_loss
from tests import tiny
from tests.processes import RECIPES, assert_same_weights, two_processes

WORDS = {"negative": "N", "positive": "P"}
# SGD, unlike Adam, shows a wrongly scaled gradient.
SGD = {"optim": "sgd", "learning_rate": 0.05, "contrastive_learning_rate": 0.02, "max_grad_norm": 0}


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    """Without dropout, and with weights large enough for the input to matter."""
    return tiny.save_base("bert", tmp_path_factory.mktemp("steady"), dropout=0.0, initializer_range=0.2)


def plain_loop(model, collator, order, optimizer_class, clip, steps):
    """Sequential batches of 8 from 16 rows. It runs the whole model, and picks the logits afterwards."""
    head, mask_id = projection_head(32, 42), collator.tokenizer.mask_token_id
    words = [ids[0] for ids in collator.prompt.label_word_ids]

    def contrastive_loss(batch):
        states = [
            model.bert(batch[f"{view}input_ids"], batch[f"{view}attention_mask"])[0][
                batch[f"{view}input_ids"] == mask_id
            ]
            for view in ("", "second_")
        ]
        features = functional.normalize(torch.tanh(head(torch.cat(states))), dim=1)
        return supervised_contrastive_loss(features, batch["labels"].repeat(2))

    def mask_loss(batch):
        logits = model(batch["input_ids"], batch["attention_mask"]).logits[batch["input_ids"] == mask_id]
        return functional.cross_entropy(logits[:, words], batch["labels"])

    weights = [*model.parameters(), *head.parameters()]
    updates = [
        (
            contrastive_loss,
            optimizer_class(weights, weight_decay=0),
            lambda t: 2e-3 * (1 + math.cos(math.pi * t)) / 2,
        ),
        (mask_loss, optimizer_class(weights, weight_decay=0), lambda t: 5e-3 * (1 - t)),
    ]
    for step in range(steps):
        collator.set_epoch(step // 2)
        batch = collator.class_batch(collator.examples[step % 2 * 8 :][:8])
        for loss, optimizer, rate in updates[:: 1 if order == "contrastive_first" else -1]:
            optimizer.param_groups[0]["lr"] = rate(step / steps)
            loss(batch).backward()
            assert torch.nn.utils.clip_grad_norm_(weights, clip) > clip
            optimizer.step()
            optimizer.zero_grad()


def distance(first, second):
    # A key's bias does not change attention, so its gradient is rounding noise, which Adam blows up.
    pairs = zip(first.named_parameters(), second.parameters(), strict=True)
    return torch.cat([(a - b).flatten() for (name, a), b in pairs if "key.bias" not in name]).norm().item()


@pytest.mark.parametrize(
    ("order", "optim", "accumulation"),
    [  # Every pair of values occurs.
        ("contrastive_first", "adamw_torch", 1),
        ("contrastive_first", "sgd", 4),
        ("mask_first", "adamw_torch", 4),
        ("mask_first", "sgd", 1),
    ],
)
def test_it_is_the_plain_loop(steady, reviews, tmp_path, order, optim, accumulation):
    other = "mask_first" if order == "contrastive_first" else "contrastive_first"
    optimizer_class = torch.optim.SGD if optim == "sgd" else torch.optim.AdamW
    trainer = tiny.prompt_trainer(
        steady,
        reviews,
        tmp_path,
        label_words=WORDS,
        step_order=order,
        optim=optim,
        max_steps=5,
        learning_rate=5e-3,
        contrastive_learning_rate=2e-3,
        max_grad_norm=0.05,
        train_sampling_strategy="sequential",
        per_device_train_batch_size=8 // accumulation,
        gradient_accumulation_steps=accumulation,
    )
    right, wrong = copy.deepcopy(trainer.model), copy.deepcopy(trainer.model)
    trainer.train()
    plain_loop(right, trainer.data_collator, order, optimizer_class, 0.05, 5)
    plain_loop(wrong, trainer.data_collator, other, optimizer_class, 0.05, 5)
    assert distance(trainer.model, right) < distance(trainer.model, wrong) / 20


def test_a_loss_scaler_changes_neither_step(steady, reviews, tmp_path):
    settings = {**SGD, "max_grad_norm": 0.5, "max_steps": 3}
    plain, scaled = (tiny.prompt_trainer(steady, reviews, tmp_path / name, **settings) for name in "ab")
    start = copy.deepcopy(plain.model)
    plain.train()
    scaled.accelerator.scaler = torch.amp.GradScaler("cpu")
    scaled.accelerator.unscale_gradients = lambda: scaled.accelerator.scaler.unscale_(
        scaled.optimizer.optimizer
    )
    scaled.train()
    assert scaled.accelerator.scaler.state_dict()["_growth_tracker"] == 6
    assert distance(plain.model, scaled.model) < distance(plain.model, start) / 1000


@pytest.mark.parametrize(
    ("device", "precision"),
    [("cpu", "bf16"), *(pytest.param("cuda", one, marks=pytest.mark.gpu) for one in ("bf16", "fp16"))],
)
def test_both_steps_run_in_mixed_precision(base, reviews, tmp_path, device, precision, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "no")
    trainer = tiny.prompt_trainer(
        base(), reviews, tmp_path, use_cpu=device == "cpu", max_steps=8, **{precision: True}
    )
    seen = []
    trainer.model.bert.encoder.layer[0].output.dense.register_forward_hook(
        lambda *call: seen.append(call[2].dtype)
    )
    assert math.isfinite(trainer.train().training_loss)
    assert seen == [{"bf16": torch.bfloat16, "fp16": torch.float16}[precision]] * 24


class Interrupt(TrainerCallback):
    def __init__(self, step):
        self.step = step

    def on_pre_optimizer_step(self, args, state, control, **kwargs):
        if state.global_step == self.step:
            raise KeyboardInterrupt


@pytest.mark.parametrize(
    "settings",
    [
        {"step_order": "contrastive_first", "per_device_train_batch_size": 3},
        {"step_order": "mask_first", "per_device_train_batch_size": 3, "gradient_accumulation_steps": 2},
        {"method": "finetune"},
    ],
    ids=["within an epoch", "at the end of an epoch", "finetune"],
)
def test_an_interrupted_run_ends_as_an_unbroken_one(base, reviews, tmp_path, settings):
    def trainer(name, *callbacks):
        saving = {"max_steps": 8, "save_strategy": "steps", "save_steps": 3, "warmup_steps": 2}
        return tiny.prompt_trainer(
            base(), reviews, tmp_path / name, callbacks=list(callbacks), **saving, **settings
        )

    trainer("whole").train()
    with pytest.raises(KeyboardInterrupt):
        trainer("broken", Interrupt(4)).train()
    trainer("broken").train(resume_from_checkpoint=True)
    assert_same_weights(tmp_path / "whole/checkpoint-8", tmp_path / "broken/checkpoint-8")


def test_a_new_head_gets_more_steps_and_a_resumed_run_keeps_its_own(base, reviews, tmp_path, monkeypatch):
    def trainer(method, *callbacks):
        settings = {"method": method, "max_steps": -1, "save_strategy": "steps", "save_steps": 2}
        return tiny.prompt_trainer(base(), reviews, tmp_path, callbacks=list(callbacks), **settings)

    def steps(one):
        return one.args.num_train_epochs * one.args.steps_per_epoch(len(reviews))

    assert (steps(trainer("pet")), steps(trainer("finetune"))) == (40, 200)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("demo_trainer.classification.trainer._NEW_HEAD_STEPS", 4)
        trainer("finetune", Interrupt(3)).train()
    assert trainer("finetune").train(resume_from_checkpoint=True).global_step == 4


def test_two_processes_match_one_and_resume(steady, tmp_path):
    # Global batches of 6, 6 and 4 rows: the last has fillers, and a step of its own.
    flags = [f"--{name}={value}" for name, value in SGD.items()]
    flags += [
        f"--model_name_or_path={steady}",
        "--use_cpu",
        "--max_steps=5",
        "--gradient_accumulation_steps=2",
    ]
    flags += ["--max_test_samples=19", "--save_steps=3", "--do_eval", "--max_validation_samples=7"]

    recipe = [RECIPES / "prompt_demo.py", *flags, "--per_device_train_batch_size=3"]
    one, two, resumed = tmp_path / "one", tmp_path / "two", tmp_path / "resumed"
    main([*flags, "--per_device_train_batch_size=6", f"--output_dir={one}"], kind="classification")
    assert two_processes(*recipe, f"--output_dir={two}").count("Label words") == 1
    assert_same_weights(one, two, atol=2e-5)
    with pytest.raises(AssertionError):
        assert_same_weights(one / "checkpoint-3", two, atol=2e-4)
    runs = [json.loads((folder / "training_run.json").read_text()) for folder in (one, two)]
    assert runs[0]["scores"] == runs[1]["scores"] and runs[1]["processes"] == 2
    assert [scores["samples"] for scores in runs[1]["scores"].values()] == [7, 19]

    two_processes(*recipe, f"--output_dir={resumed}", f"--resume_from_checkpoint={two / 'checkpoint-3'}")
    assert_same_weights(two, resumed)
