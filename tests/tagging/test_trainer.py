import math

import pytest
import torch
from safetensors.torch import load_file
from seqeval.metrics import f1_score
from transformers import AutoModelForTokenClassification, EarlyStoppingCallback, TrainingArguments

from demo_trainer import Demonstration, DemoTrainer, DemoTrainerError, Tagger
from demo_trainer.demonstrations.modes import MODES
from demo_trainer.tagging.models import load_model
from tests import tiny
from tests.tiny import row

ATTENTIONS = pytest.mark.parametrize("attention", ["full", "shared"])


@pytest.mark.parametrize("name", tiny.ARCHITECTURES)
@ATTENTIONS
def test_every_architecture_learns(trained, support, name, attention):
    tags = Tagger.from_pretrained(trained(name, attention)).predict_tags(support["tokens"])
    assert f1_score(tiny.tags_of(support), tags) > 0.9


@pytest.mark.parametrize("mode", MODES)
def test_every_mode_is_saved_as_it_was_trained(base, support, tmp_path, mode):
    trainer = tiny.trainer(base(), support, tmp_path, demo_mode=mode)
    assert math.isfinite(trainer.train().training_loss)
    trainer.save_model()
    assert Demonstration.from_pretrained(tmp_path) == trainer.demonstration
    assert trainer.demonstration.mode == mode


@ATTENTIONS
def test_scores_are_seqevals_on_the_taggers_output_also_for_long_texts(trained, support, held_out, attention):
    words, tags = list(held_out["tokens"]), tiny.tags_of(held_out)
    words.append([word for one in [*support["tokens"]] * 3 for word in one])
    tags.append([tag for one in tiny.tags_of(support) * 3 for tag in one])
    folder = trained("bert", attention)
    scores = DemoTrainer(folder, tiny.config(folder)).evaluate({"tokens": words, "ner_tags": tags})
    assert (
        0
        < scores["eval_f1"]
        == pytest.approx(f1_score(tags, Tagger.from_pretrained(folder).predict_tags(words)))
    )
    gold = sum(tag.startswith("B-") for one in tags for tag in one)
    assert sum(scores[f"eval_{kind}_support"] for kind in ("LOC", "ORG", "PER")) == gold


def test_every_word_of_a_long_text_is_trained_on(base, tmp_path):
    trainer = tiny.trainer(base(), [row("Paris/B-LOC " + "in " * 700)], tmp_path)
    assert sum(int((batch["labels"] != -100).sum()) for batch in trainer.get_train_dataloader()) == 701


def test_chunking_keeps_touching_spans_apart(base, tmp_path):
    support = [row("give/B-VP Marie/B-NP the/B-NP train/I-NP")] * 2
    trainer = tiny.trainer(base(), support, tmp_path, max_steps=30)
    trainer.train()
    assert trainer.demonstration.tag_scheme == "bio" and trainer.evaluate(support)["eval_f1"] == 1
    assert tiny.trainer(base(), support, tmp_path, tag_scheme="io").labels.names == ["O", "I-NP", "I-VP"]


def test_an_unseen_type_counts_as_missed(trained, caplog):
    scores = DemoTrainer(trained(), tiny.config(trained())).evaluate([row("Toyota/B-CAR will hire")])
    assert (scores["eval_CAR_recall"], scores["eval_CAR_support"]) == (0, 1)
    assert "never saw the types ['CAR']" in caplog.text


@ATTENTIONS
def test_batches_without_an_entity_or_a_word_have_a_finite_loss(base, tmp_path, attention):
    support = [row("Paris/B-LOC"), row("the train"), row("")]
    trainer = tiny.trainer(
        base(), support, tmp_path, per_device_train_batch_size=1, max_steps=3, demo_attention=attention
    )
    assert math.isfinite(trainer.train().training_loss)
    assert all(weight.isfinite().all() for weight in trainer.model.parameters())


def test_bad_data_fails_before_training(base, support, tmp_path):
    with pytest.raises(DemoTrainerError, match="no entity"):
        tiny.trainer(base(), [row("the train")], tmp_path)
    with pytest.raises(DemoTrainerError, match="row 0: 1 tokens but 0 tags"):
        tiny.trainer(base(), support, tmp_path, [{"tokens": ["a"], "ner_tags": []}])
    with pytest.raises(DemoTrainerError, match="needs a validation set"):
        tiny.trainer(base(), support, tmp_path, checkpoint_selection="validation")


@ATTENTIONS
def test_accumulation_equals_one_large_batch(support, tmp_path, attention):
    model, weights = tiny.save_base("bert", tmp_path / "base", dropout=0.0), []
    for size, steps in ((8, 1), (2, 4)):
        trainer = tiny.trainer(
            model,
            support,
            tmp_path,
            per_device_train_batch_size=size,
            gradient_accumulation_steps=steps,
            max_steps=4,
            optim="sgd",
            learning_rate=0.1,
            max_grad_norm=0,
            demo_attention=attention,
        )
        trainer.train()
        weights.append(trainer.model.state_dict())
    torch.testing.assert_close(*weights, atol=1e-6, rtol=0)


def test_early_stopping_keeps_the_best_weights_with_their_demonstration(base, support, held_out, tmp_path):
    trainer = tiny.trainer(
        base(),
        support,
        tmp_path,
        held_out,
        [EarlyStoppingCallback(2)],
        max_steps=300,
        warmup_steps=0,
        checkpoint_selection="validation",
        metric_for_best_model="loss",
    )
    trainer.train()
    assert trainer.state.best_global_step < trainer.state.global_step < 300
    assert trainer.evaluate()["eval_loss"] == pytest.approx(trainer.state.best_metric)
    assert Tagger.from_pretrained(trainer.state.best_model_checkpoint).demonstration == trainer.demonstration


@ATTENTIONS
def test_model_init_starts_each_run_afresh(base, support, tmp_path, attention):
    trainer = DemoTrainer(
        model_init=lambda: AutoModelForTokenClassification.from_pretrained(base()),
        args=tiny.config(tmp_path, demo_attention=attention),
        train_dataset=support,
    )
    assert trainer.train().training_loss == trainer.train().training_loss
    assert trainer.model.config.id2label[3] == "I-PER"


def test_plain_arguments_and_own_metrics(base, support, held_out, tmp_path):
    trainer = DemoTrainer(
        base(),
        TrainingArguments(str(tmp_path), max_steps=1, use_cpu=True),
        train_dataset=support,
        eval_dataset={"a": held_out, "b": support},
        compute_metrics=lambda output: {"words": (output.label_ids != -100).sum()},
    )
    trainer.train()
    scores = trainer.evaluate()
    assert scores["eval_b_words"] == sum(map(len, support["tokens"])) and scores["eval_a_samples"] == 30


@pytest.mark.parametrize("settings", [{"bf16": True}, {"gradient_checkpointing": True}], ids=str)
@ATTENTIONS
def test_trainer_features_leave_the_loss_as_it_is(support, tmp_path, attention, settings):
    model = tiny.save_base("bert", tmp_path / "base", dropout=0.0)
    plain, changed = (
        tiny.trainer(model, support, tmp_path, max_steps=5, demo_attention=attention, **one)
        .train()
        .training_loss
        for one in ({}, settings)
    )
    assert changed == pytest.approx(plain, rel=0.02)


def test_training_goes_on_with_the_checkpoints_demonstration(trained, held_out, tmp_path):
    trainer = tiny.trainer(trained(), held_out, tmp_path)
    trainer.train()
    trainer.save_model()
    assert Demonstration.from_pretrained(tmp_path) == Demonstration.from_pretrained(trained())
    with pytest.raises(DemoTrainerError, match=r"types \['CAR'\]"):
        tiny.trainer(trained(), [row("Toyota/B-CAR")], tmp_path)


def test_missing_encoder_weights_get_a_warning_and_a_new_head_none(base, caplog):
    load_model(base())
    assert not caplog.text
    load_model(base(), num_hidden_layers=3)
    assert "lacks 16 weights of the encoder" in caplog.text


@pytest.mark.parametrize("setting", ["bf16_full_eval", "fp16_full_eval"])
def test_scoring_in_half_precision_leaves_the_weights_whole(trained, support, tmp_path, setting):
    whole, half = (DemoTrainer(trained(), tiny.config(tmp_path, **one)) for one in ({}, {setting: True}))
    exact, rounded = (one.predict(support).predictions for one in (whole, half))
    assert 0 < abs(exact - rounded).max() < 0.2
    half.save_model()
    saved = load_file(tmp_path / "model.safetensors")
    torch.testing.assert_close(saved, load_file(trained() / "model.safetensors"), atol=0, rtol=0)


@pytest.mark.parametrize("name", ["FSDP", "DEEPSPEED"])
def test_sharding_by_the_launcher_is_refused(base, support, tmp_path, monkeypatch, name):
    plain = tiny.config(tmp_path, TrainingArguments)
    monkeypatch.setenv(f"ACCELERATE_USE_{name}", "true")
    with pytest.raises(DemoTrainerError, match="Use plain DDP"):
        tiny.config(tmp_path)
    with pytest.raises(DemoTrainerError, match="Use plain DDP"):
        DemoTrainer(base(), plain, train_dataset=support)
