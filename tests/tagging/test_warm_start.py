import copy
import json
import runpy
import shutil
import sys

import pytest
import torch
from demo_trainer.experiments.warm_start.reading import read_head, score_reading
from peft import PeftModel
from safetensors.torch import load_file
from transformers import AutoModel, AutoModelForTokenClassification

from demo_trainer import DemoTrainer, DemoTrainerError, DistillationTrainer, Tagger, train_tagger
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from demo_trainer.experiments.warm_start.model import WarmStartModel, definition_positions
from demo_trainer.experiments.warm_start.run import WarmStartConfig, train_warm_start
from demo_trainer.modeling import warm_start
from demo_trainer.workflows.tagging_inputs import TaggingInputs
from tests import tiny
from tests.processes import RECIPES, ROOT, assert_same_weights, two_processes
from tests.workflows.test_distillation import WORDS, Stop, StopAt


def recipe_flags(folder, output, steps=30):
    paths = f"--corpora_dir {folder}/corpora --model_name_or_path {folder}/base --output_dir {output}"
    sizes = f"--max_steps {steps} --save_steps 15 --rank 4 --frozen_layers 1 --learning_rate 1e-2"
    return f"{paths} {sizes}".split()


@pytest.fixture(scope="module")
def made(built_once):
    """`base` is a tiny encoder without dropout, and `warm` the recipe's warm start for it."""

    def build(folder):
        tiny.save_base("roberta", folder / "base", dropout=0.0, num_hidden_layers=3)
        (folder / "corpora").mkdir()
        for split in ("validation", "test"):
            shutil.copy(embedded_path(split), folder / "corpora")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "argv", ["warm_start.py", *recipe_flags(folder, folder / "warm")])
            runpy.run_path(str(RECIPES / "warm_start.py"), run_name="__main__")

    return built_once("warm-start", build)


def warm(made, support, folder, **settings):
    return tiny.trainer(made / "base", support, folder, warm_start=str(made / "warm"), **settings)


def test_the_recipe_resumes_and_runs_on_two_processes(made, tmp_path):
    shutil.copytree(made / "warm/checkpoint-15", tmp_path / "one/checkpoint-15")
    settings = {"model_name_or_path": str(made / "base"), "max_steps": 30, "rank": 4, "frozen_layers": 1}
    args = WarmStartConfig(
        str(tmp_path / "one"), corpora_dir=str(made / "corpora"), learning_rate=1e-2, **settings
    )
    resumed = train_warm_start(args)
    torch.testing.assert_close(
        *(load_file(one / warm_start.WEIGHTS_FILE) for one in (resumed, made / "warm"))
    )
    two_processes(RECIPES / "warm_start.py", *recipe_flags(made, tmp_path / "two", steps=6))
    record = json.loads((tmp_path / "two/warm_start.json").read_text())
    assert (record["steps"], record["sentences_per_step"]) == (6, 32)


def test_a_head_that_is_read_from_the_demonstration_is_the_one_of_an_episode(made, support, tmp_path):
    trainer = warm(made, support, tmp_path)
    episode = WarmStartModel(copy.deepcopy(trainer.model.base_model), [0] * 8, rank=1, frozen_layers=0)
    episode.heads.load_state_dict(trainer.warm.heads)
    read_head(trainer)
    batch = trainer.data_collator([trainer.train_rows[0]])
    prefix = torch.tensor(trainer.demonstration.prefix_ids)
    ids, defined = (batch[key][:, len(prefix) :] for key in ("input_ids", "labels"))
    none = torch.full_like(ids, -100)
    assert episode(prefix, ids, none, none, defined)["loss"].item() == pytest.approx(
        trainer.compute_loss(trainer.model, batch).item() / 2, rel=1e-4
    )
    shown = [trainer.processing_class.decode(id_).strip() for id_ in prefix[definition_positions(prefix)]]
    assert shown == ["<s>", "LOC", "ORG", "PER"]
    job = TaggingInputs(str(made / "base"))
    assert set(score_reading(job, tiny.config(tmp_path, warm_start=str(made / "warm")))) == {"f1"}
    with pytest.raises(DemoTrainerError, match="Only a warm start"):
        score_reading(job, tiny.config(tmp_path))


def test_merging_gives_what_peft_gives(made, support, tmp_path):
    ours = warm(made, support, tmp_path).model.base_model.state_dict()
    plain = AutoModel.from_pretrained(made / "base", add_pooling_layer=False)
    name = "encoder.layer.2.output.dense.weight"
    assert not ours[name].equal(plain.state_dict()[name])
    torch.testing.assert_close(
        ours, PeftModel.from_pretrained(plain, made / "warm").merge_and_unload().state_dict()
    )


def test_auto_takes_only_the_very_weights_and_says_so(made, support, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(warm_start, "PACKAGED", made / "warm")
    caplog.set_level("INFO", "demo_trainer")
    trainer = tiny.trainer(made / "base", support, tmp_path)
    trainer.train()
    trainer.save_model()
    assert "merging the packaged entity adapter" in caplog.text
    assert "from the packaged warm start" in (tmp_path / "README.md").read_text()

    other, headed = (AutoModelForTokenClassification.from_pretrained(made / "base") for _ in range(2))
    other.base_model.encoder.layer[0].output.dense.weight.data[0, 0] += 1e-4
    headed.classifier.bias.data += 0.1  # A tagger whose head alone was trained.
    for model in (tmp_path, other, headed):
        assert tiny.trainer(copy.deepcopy(model), support, tmp_path / "next").run.warm_start is None
        with pytest.raises(DemoTrainerError, match="made for the untrained float32 weights"):
            tiny.trainer(model, support, tmp_path / "next", warm_start=str(made / "warm"))
    chunks = [tiny.row("Ada/NP wrote/VP a/NP note/NP .")]
    assert tiny.trainer(made / "base", chunks, tmp_path / "next").run.warm_start is None
    assert tiny.trainer(made / "base", support, tmp_path / "next", warm_start="none").run.warm_start is None


def test_a_folder_that_is_no_warm_start_is_refused(made, support, tmp_path):
    with pytest.raises(DemoTrainerError, match=r"lacks warm_start\.json"):
        tiny.trainer(made / "base", support, tmp_path, warm_start=str(made / "base"))
    shutil.copytree(made / "warm", tmp_path / "cut", ignore=shutil.ignore_patterns("checkpoint-*"))
    (tmp_path / "cut" / warm_start.WEIGHTS_FILE).write_bytes(b"cut")
    with pytest.raises(DemoTrainerError, match="is damaged"):
        tiny.trainer(made / "base", support, tmp_path, warm_start=str(tmp_path / "cut"))


def test_a_few_mentions_fit_the_head_and_leave_the_encoder(made, support, tmp_path):
    few = support.select(range(3))
    trainer = warm(made, few, tmp_path, max_steps=-1)
    before = copy.deepcopy(trainer.model.base_model.state_dict())
    assert trainer.train().global_step == 1 and trainer.evaluate(few)["eval_f1"] == 1
    torch.testing.assert_close(trainer.model.base_model.state_dict(), before, atol=0, rtol=0)
    assert all(weight.requires_grad for weight in trainer.model.parameters())


def test_the_log_and_the_card_say_what_was_trained(made, support, tmp_path, caplog):
    caplog.set_level("INFO", "demo_trainer")
    args = tiny.config(tmp_path, warm_start=str(made / "warm"), max_steps=-1)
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
    for start in (str(made / "warm"), "none"):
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
    args = tiny.config(tmp_path / "made", warm_start=str(made / "warm"))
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
    flags = f"--model_name_or_path {made}/base --warm_start {made}/warm".split()
    flags += f"--optim sgd --learning_rate 0.1 --max_steps {steps}".split()
    two_processes(
        RECIPES / "ner_demo.py", *flags, "--per_device_train_batch_size", 4, "--output_dir", tmp_path / "two"
    )
    main(["train", *flags, "--output_dir", str(tmp_path / "one")])
    assert_same_weights(tmp_path / "one", tmp_path / "two", atol=1e-4)


def test_the_packaged_one_is_small_and_its_card_credits_each_corpus():
    assert sum(path.stat().st_size for path in warm_start.PACKAGED.iterdir()) <= 10_000_000
    assert warm_start.WarmStart.from_pretrained(warm_start.PACKAGED).base_model == "FacebookAI/roberta-base"
    card = (ROOT / "model_cards/roberta-base-entity-adapter.md").read_text()
    corpora = json.loads((warm_start.PACKAGED / warm_start.RECORD_FILE).read_text())["corpora"]
    assert len(corpora) == 7 and [name for name in corpora if f"`{name}`" not in card] == []


def test_a_student_trains_its_head_on_little_text_and_its_top_third_on_more(made, masked, support, tmp_path):
    args = tiny.config(tmp_path, warm_start=str(made / "warm"), max_steps=-1)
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
    flags = f"--model_name_or_path {made}/base --warm_start {made}/warm --teacher_model {masked()}"
    flags += f" --unlabeled_file {embedded_path('test')} --output_dir {tmp_path}"
    words = {"human": ["person"], "town": ["city"]}
    main(["train", *flags.split(), "--label_words", json.dumps(words)])
    tagger = Tagger.from_pretrained(tmp_path)
    assert (tagger.types, tagger.run.sentences, tagger.run.scores) == (["human", "town"], 0, {})
    assert any(tagger.predict_spans(held_out["tokens"])) and "embedded" not in capsys.readouterr().out
    assert "It had no labelled sentence to show." in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize(
    ("words", "message"), [(WORDS, "this model has none"), (None, "must name the types")]
)
def test_no_labelled_sentence_needs_words_and_a_warm_start(masked, held_out, tmp_path, words, message):
    with pytest.raises(DemoTrainerError, match=message):
        train_tagger(None, words, held_out, tiny.config(tmp_path), model=masked())
