import copy
import json
import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest
import torch
from peft import PeftModel
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForTokenClassification

from demo_trainer import DemoTrainer, DemoTrainerError, DistillationTrainer, Tagger, train_tagger
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from demo_trainer.modeling import warm_start
from tests import tiny
from tests.processes import RECIPES, ROOT, assert_same_weights, two_processes
from tests.workflows.test_distillation import WORDS, Stop, StopAt

FIRST_FORMAT = ROOT / "tests/checkpoints/released/v1-warm-start"
WARM = "packaged/tiny"


@pytest.fixture
def made(made_warm):
    return made_warm


def warm(made, support, folder, **settings):
    return tiny.trainer(made / "base", support, folder, warm_start=str(made / WARM), **settings)


def test_the_recipe_resumes_and_runs_on_two_processes(made, base, tmp_path, monkeypatch):
    settings = tiny.warm_start_settings(made, base("bert"))
    flags = [f"--{name}={value}" for name, value in settings.items()]
    shutil.copytree(made / WARM / "checkpoint-90", tmp_path / "one/checkpoint-90")
    monkeypatch.setattr(sys, "argv", ["warm_start.py", *flags, f"--output_dir={tmp_path / 'one'}"])
    runpy.run_path(str(RECIPES / "warm_start.py"), run_name="__main__")
    weights = (load_file(one / warm_start.WEIGHTS_FILE) for one in (tmp_path / "one", made / WARM))
    torch.testing.assert_close(*weights)
    two_processes(RECIPES / "warm_start.py", *flags, "--max_steps=3", f"--output_dir={tmp_path / 'two'}")
    record = json.loads((tmp_path / "two/warm_start.json").read_text())
    assert (record["steps"], record["tokens_per_step"]) == (3, 300)


def test_one_of_the_first_format_still_starts_a_tagger(support, tmp_path):
    model, start = FIRST_FORMAT / "base", str(FIRST_FORMAT / "warm")
    few = support.select(range(3))
    trainer = tiny.trainer(model, few, tmp_path, warm_start=start, max_steps=-1)
    plain = AutoModel.from_pretrained(model, add_pooling_layer=False)
    merged = PeftModel.from_pretrained(plain, start).merge_and_unload()
    torch.testing.assert_close(trainer.model.base_model.state_dict(), merged.state_dict())
    trainer.train()
    assert trainer.evaluate(few)["eval_f1"] == 1 and not trainer.run.names
    with pytest.raises(DemoTrainerError, match="with a name head"):
        train_tagger(None, WORDS, args=tiny.config(tmp_path / "names", warm_start=start), model=model)


@pytest.mark.parametrize("change", [{"use_dora": True}, {"alpha_pattern": {"query": 64}}, {}], ids=str)
def test_an_adapter_that_would_be_merged_wrongly_is_refused(made, support, tmp_path, change):
    folder = Path(
        shutil.copytree(made / WARM, tmp_path / "own", ignore=shutil.ignore_patterns("checkpoint-*"))
    )
    config, weights = folder / warm_start.CONFIG_FILE, folder / warm_start.WEIGHTS_FILE
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    if not change:
        save_file(
            {**load_file(made / WARM / weights.name), "base_model.model.pooler.bias": torch.ones(2)}, weights
        )
    with pytest.raises(DemoTrainerError, match="must be a plain LoRA adapter"):
        tiny.trainer(made / "base", support, tmp_path, warm_start=str(folder))


def test_merging_gives_what_peft_gives(made, support, tmp_path):
    ours = warm(made, support, tmp_path).model.base_model.state_dict()
    plain = AutoModel.from_pretrained(made / "base", add_pooling_layer=False)
    name = "encoder.layer.2.output.dense.weight"
    assert not ours[name].equal(plain.state_dict()[name])
    torch.testing.assert_close(
        ours, PeftModel.from_pretrained(plain, made / WARM).merge_and_unload().state_dict()
    )


def test_auto_takes_only_the_very_weights_and_says_so(made, support, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(warm_start, "PACKAGED", made / "packaged")
    caplog.set_level("INFO", "demo_trainer")
    trainer = tiny.trainer(made / "base", support, tmp_path)
    trainer.train()
    trainer.save_model()
    assert "merging the packaged tiny adapter" in caplog.text
    assert "from the packaged tiny warm start" in (tmp_path / "README.md").read_text()

    other, headed = (AutoModelForTokenClassification.from_pretrained(made / "base") for _ in range(2))
    other.base_model.encoder.layer[0].output.dense.weight.data[0, 0] += 1e-4
    headed.classifier.bias.data += 0.1  # A tagger whose head alone was trained.
    for model in (tmp_path, other, headed):
        assert tiny.trainer(copy.deepcopy(model), support, tmp_path / "next").run.warm_start is None
        with pytest.raises(DemoTrainerError, match="made for the untrained float32 weights"):
            tiny.trainer(model, support, tmp_path / "next", warm_start=str(made / WARM))
    chunks = [tiny.row("Ada/NP wrote/VP a/NP note/NP .")]
    assert tiny.trainer(made / "base", chunks, tmp_path / "next").run.warm_start is None
    assert tiny.trainer(made / "base", support, tmp_path / "next", warm_start="none").run.warm_start is None


def test_a_folder_that_is_no_warm_start_is_refused(made, support, tmp_path):
    with pytest.raises(DemoTrainerError, match=r"lacks warm_start\.json"):
        tiny.trainer(made / "base", support, tmp_path, warm_start=str(made / "base"))
    shutil.copytree(made / WARM, tmp_path / "cut", ignore=shutil.ignore_patterns("checkpoint-*"))
    (tmp_path / "cut" / warm_start.WEIGHTS_FILE).write_bytes(b"cut")
    with pytest.raises(DemoTrainerError, match="is damaged"):
        tiny.trainer(made / "base", support, tmp_path, warm_start=str(tmp_path / "cut"))


def test_a_few_mentions_fit_the_head_and_leave_the_encoder(made, support, tmp_path):
    few = support.select(range(3))
    trainer = warm(made, few, tmp_path, max_steps=-1)
    before = copy.deepcopy(trainer.model.base_model.state_dict())
    assert trainer.train().global_step == 1 and trainer.evaluate(few)["eval_recall"] > 0.8
    torch.testing.assert_close(trainer.model.base_model.state_dict(), before, atol=0, rtol=0)
    assert all(weight.requires_grad for weight in trainer.model.parameters())


def test_the_log_and_the_card_say_what_was_trained(made, support, tmp_path, caplog):
    caplog.set_level("INFO", "demo_trainer")
    args = tiny.config(tmp_path, warm_start=str(made / WARM), max_steps=-1)
    tagger = train_tagger(support, args=args, model=made / "base")
    assert "Training the head alone, because the model is warm" in caplog.text
    assert "Fitting the head: a logistic regression" in caplog.text and tagger.run.head == "fitted"
    assert "None of the encoder's 3 layers was trained" in (tmp_path / "README.md").read_text()
    warm(made, support, tmp_path / "steps", max_steps=1).train()
    assert "Training the head and the top 2 of 3 layers, because max_steps" in caplog.text


def test_a_validation_set_never_changes_what_is_trained(made, support, held_out, tmp_path):
    chosen = {"eval_dataset": held_out, "checkpoint_selection": "validation"}
    for name, settings in {"plain": {}, "validated": chosen}.items():
        trainer = warm(made, support.select(range(8)), tmp_path / name, max_steps=-1, **settings)
        trainer.train()
        trainer.save_model()
    assert trainer.run.frozen_layers == 3 and trainer.state.best_model_checkpoint
    assert_same_weights(tmp_path / "plain", tmp_path / "validated")


def test_more_mentions_or_a_given_length_train_the_upper_layers(made, support, tmp_path):
    many = support.select([*range(len(support))] * 4)
    trainers = [warm(made, many, tmp_path, max_steps=-1), warm(made, support, tmp_path, max_steps=5)]
    assert [one.run.frozen_layers for one in trainers] == [1, 1]
    with pytest.raises(DemoTrainerError, match="frozen_layers is 4"):
        warm(made, support, tmp_path, frozen_layers=4)


@pytest.mark.parametrize("name", tiny.SHARING)
@pytest.mark.parametrize(
    "settings", [{}, {"demo_attention": "full", "activation_checkpointing": True}], ids=str
)
def test_frozen_layers_run_once_and_change_no_result(support, tmp_path, name, settings):
    base = tiny.save_base(name, tmp_path / "base", dropout=0.0)
    settings = {"max_steps": 9, "optim": "sgd", "learning_rate": 0.3, **settings}
    cached, plain = (
        tiny.trainer(base, support, tmp_path / str(n), frozen_layers=n, **settings) for n in (1, 0)
    )
    for key, weight in plain.model.named_parameters():
        weight.requires_grad_("layer.1" in key or "classifier" in key)
    calls = []
    next(one for key, one in cached.model.named_modules() if key.endswith("layer.0")).register_forward_hook(
        lambda *_: calls.append(1)
    )
    for trainer in (cached, plain):
        trainer.train()
        trainer.save_model()
    assert len(calls) == 1  # One large batch, for three epochs.
    assert_same_weights(tmp_path / "1", tmp_path / "0", atol=1e-5)


def test_a_resumed_run_ends_like_an_unbroken_one_and_keeps_its_own_start(made, support, tmp_path):
    settings = {"max_steps": 6, "save_strategy": "steps", "save_steps": 2}
    for start in (str(made / WARM), "none"):
        folder = tmp_path / start[-4:]
        whole = tiny.trainer(made / "base", support, folder / "whole", warm_start=start, **settings)
        whole.train()
        whole.save_model()
        with pytest.raises(Stop):
            tiny.trainer(
                made / "base", support, folder, callbacks=[StopAt(5)], warm_start=start, **settings
            ).train()
        resumed = warm(made, support, folder, **settings)
        resumed.train(resume_from_checkpoint=True)
        resumed.save_model()
        assert_same_weights(folder / "whole", folder, atol=1e-4)
        assert Tagger.from_pretrained(folder).run.warm_start == whole.run.warm_start


def test_each_model_of_model_init_starts_warm(made, support, tmp_path):
    args = tiny.config(tmp_path / "made", warm_start=str(made / WARM))
    made_anew = DemoTrainer(
        None,
        args,
        None,
        support,
        model_init=lambda: AutoModelForTokenClassification.from_pretrained(made / "base"),
    )
    for trainer in (made_anew, warm(made, support, tmp_path / "named")):
        trainer.train()
        trainer.save_model()
    assert_same_weights(tmp_path / "made", tmp_path / "named", atol=1e-5)


@pytest.mark.parametrize("steps", [-1, 5], ids=["head", "upper layers"])
def test_two_processes_train_as_one_does(made, tmp_path, steps):
    flags = f"--model_name_or_path {made}/base --warm_start {made}/{WARM}".split()
    flags += f"--optim sgd --learning_rate 0.1 --max_steps {steps}".split()
    two_processes(
        RECIPES / "ner_demo.py", *flags, "--per_device_train_batch_size", 4, "--output_dir", tmp_path / "two"
    )
    main(["train", *flags, "--output_dir", str(tmp_path / "one")])
    assert_same_weights(tmp_path / "one", tmp_path / "two", atol=1e-4)


@pytest.mark.parametrize("name", ["roberta-base", "xlm-roberta-base"])
def test_a_packaged_one_is_small_and_its_card_credits_each_corpus(name):
    folder = warm_start.PACKAGED / name
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 10_000_000
    packaged = warm_start.WarmStart.from_pretrained(folder)
    assert packaged.base_model == f"FacebookAI/{name}" and packaged.knows_names
    card = (folder / "README.md").read_text(encoding="utf-8")
    corpora = json.loads((folder / warm_start.RECORD_FILE).read_text())["corpora"]
    sources = {re.match(r"multidogo|\w+", Path(one).name)[0] for one in corpora}
    assert len(sources) > 20 and [one for one in sources if f"`{one}`" not in card] == []
    assert "BY-SA" not in card and not any("share_alike" in one for one in corpora)


def test_a_student_trains_its_head_on_little_text_and_its_top_third_on_more(made, masked, support, tmp_path):
    args = tiny.config(tmp_path, warm_start=str(made / WARM), max_steps=-1)
    frozen = [
        DistillationTrainer(
            made / "base",
            args,
            train_dataset=support,
            unlabeled=[f"Toyota left {n} ." for n in range(size)],
            teacher_model=masked(),
        ).run.frozen_layers
        for size in (100, 300)
    ]
    assert frozen == [3, 2]


def test_label_words_and_text_alone_give_a_tagger(made, masked, held_out, tmp_path, capsys):
    flags = f"--model_name_or_path {made}/base --warm_start {made}/{WARM} --teacher_model {masked()}"
    flags += f" --unlabeled_file {embedded_path('test')} --output_dir {tmp_path}"
    words = {"human": ["person"], "town": ["city"]}
    main(["train", *flags.split(), "--label_words", json.dumps(words)])
    tagger = Tagger.from_pretrained(tmp_path)
    assert (tagger.types, tagger.run.sentences, tagger.run.scores) == (["human", "town"], 0, {})
    assert any(tagger.predict_spans(held_out["tokens"])) and "embedded" not in capsys.readouterr().out
    assert "It had no labelled sentence to show." in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize(("words", "message"), [(WORDS, "with a name head"), (None, "must name the types")])
def test_no_labelled_sentence_needs_words_and_a_warm_start(masked, held_out, tmp_path, words, message):
    with pytest.raises(DemoTrainerError, match=message):
        train_tagger(None, words, held_out, tiny.config(tmp_path), model=masked())
