import json
import shutil
from typing import ClassVar

import numpy as np
import pytest
import torch
from transformers import AutoModelForMaskedLM, TrainerCallback

from demo_trainer import (
    ClozeTeacher,
    DemoConfig,
    Demonstration,
    DemoTrainer,
    DemoTrainerError,
    DistillationTrainer,
    Tagger,
    load_corpus,
    train_tagger,
)
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from demo_trainer.data.rows import read_sentences
from demo_trainer.teachers import proposals, voting
from demo_trainer.teachers.cloze import Cloze
from tests import tiny
from tests.processes import RECIPES, ROOT, assert_same_weights, two_processes

WORDS = {"LOC": ["city"], "ORG": ["company"], "PER": ["person"]}


class Stop(Exception):
    pass


class Scripted(Cloze):
    """Knows the support set's types, and takes a `Warsaw` that is left for a person."""

    types: ClassVar = {
        one.mention(span): span.type
        for one in read_sentences(tiny.load_embedded("train"))
        for span in one.spans
    }

    def read(self, mentions, words, show_progress=False):
        found = [
            "PER"
            if one.words[one.start - 1 : one.end] == ("left", "Warsaw") and "and" in one.words
            else self.types.get(one.text)
            for one in mentions
        ]
        logits = 30.0 * np.array([[type_ == one for type_ in WORDS] for one in found])
        return logits, logits


class Broken(Cloze):
    def read(self, *args):
        raise Stop


class StopAt(TrainerCallback):
    def __init__(self, step):
        self.step = step

    def on_step_begin(self, args, state, control, **kwargs):
        if state.global_step == self.step:
            raise Stop


@pytest.fixture
def make(masked, support, held_out, tmp_path):
    def trainer(folder="out", settings=None, **kwargs):
        args = tiny.config(tmp_path / folder, **{"max_steps": 4, **(settings or {})})
        options = {
            "unlabeled": held_out,
            "label_words": WORDS,
            "proposer_steps": 25,
            "keep_better": False,
            **kwargs,
        }
        return DistillationTrainer(masked(), args, train_dataset=support, **options)

    return trainer


def test_the_student_learns_the_clozes_types(make, masked):
    """The new sentences have `Warsaw`, a place in the support set, and the cloze calls it a person."""

    texts = [f"{name} left Warsaw {'and ' * n}." for n in range(12) for name in ("Toyota", "Marie Curie")][2:]
    trainer = make(
        unlabeled=texts,
        proposer_steps=60,
        teacher_model=Scripted.from_pretrained(masked()),
        settings={"max_steps": 60},
    )
    trainer.train()
    typed = {(one.mention(span), span.type) for one in trainer.pool for span in one.spans}
    assert ("Warsaw", "PER") in typed and ("Warsaw", "LOC") not in typed
    tagger = Tagger(trainer.model, trainer.processing_class)
    assert tagger.predict_tags([["Toyota", "left", "Warsaw", "and", "."]])[0][2] == "B-PER"


def test_a_first_tagger_that_finds_nothing_stops_the_run(make):
    with pytest.raises(DemoTrainerError, match=r"No entity was found.*raise proposer_steps"):
        make(proposer_steps=1, settings={"learning_rate": 1e-6}).train()


def test_doubted_spans_and_words_are_left_out_of_the_loss(make, tmp_path, monkeypatch):
    monkeypatch.setattr(voting, "doubted_spans", lambda rows, _: np.resize([False, True], len(rows)))
    monkeypatch.setattr(proposals, "doubted", lambda rows: np.arange(len(rows)) < 3)
    trainer = make(settings={"label_all_tokens": False})
    trainer.train()
    spans, types = (
        json.loads((tmp_path / f"out/stages/{name}.json").read_text())["result"]
        for name in ("spans", "types")
    )
    expected = {"taught": set(), "ignored": {(sentence, at, at + 1) for sentence, at in spans["doubted"]}}
    for (sentence, start, end, *_), verdict in zip(spans["entries"], types["entries"], strict=True):
        expected["ignored" if verdict[2] else "taught"].add((sentence, start, end))
    assert expected["taught"] and len(expected["ignored"]) == 3 + len(spans["entries"]) // 2
    pool = list(enumerate(trainer.pool))
    assert {(at, *span[:2]) for at, one in pool for span in one.spans} == expected["taught"]
    assert {(at, *span) for at, one in pool for span in one.ignored} == expected["ignored"]
    rows = trainer.get_train_dataloader().dataset
    labelled = sum(label != -100 for at in range(len(rows)) for label in rows[at]["labels"])
    assert sum(len(one.words) for one in rows.sentences) - labelled == sum(
        b - a for _, a, b in expected["ignored"]
    )


def test_a_teachers_dataset_is_saved_and_teaches_an_ordinary_trainer_the_same(
    make, masked, support, tmp_path
):
    first = make(student_demonstration=True)
    first.train()
    first.save_model()
    labels = first.pseudo_labels
    assert [len(own) for own in labels["confidence"]] == [len(one.spans) for one in first.pool]
    assert all(1 / 3 <= value <= 1 for own in labels["confidence"] for value in own)
    assert {origin for own in labels["origin"] for origin in own} <= {"tagger", "repeat"}
    labels.to_json(tmp_path / "labels.jsonl")
    labels.save_to_disk(tmp_path / "labels")
    for name in ("labels", "labels.jsonl"):
        stored = load_corpus(tmp_path / name)
        assert read_sentences(stored) == first.pool
    second = DemoTrainer(
        masked(), tiny.config(tmp_path / "second", max_steps=4), train_dataset=support, pseudo_labels=stored
    )
    second.train()
    second.save_model()
    assert_same_weights(tmp_path / "out", tmp_path / "second")
    assert f"{len(labels)} model-labelled sentences" in (tmp_path / "second/README.md").read_text()


def test_the_teacher_and_the_student_may_be_different_models(masked, support, held_out, tmp_path):
    teacher = ClozeTeacher(support, WORDS, model=masked(), args=tiny.config(tmp_path), proposer_steps=25)
    tagger = train_tagger(
        support, None, held_out, tiny.config(tmp_path), model=masked("distilbert"), teacher=teacher
    )
    assert (tagger.model.config.model_type, tagger.run.distillation["label_words"]) == ("distilbert", WORDS)


@pytest.mark.parametrize("attention", ["full", "shared"])
@pytest.mark.parametrize("wanted", [False, True])
def test_the_proposer_has_the_demonstration_and_the_student_if_asked(
    make, masked, support, tmp_path, attention, wanted
):
    settings = {"demo_attention": attention, "demo_template": "no_context"}
    plain = tiny.trainer(masked(), support, tmp_path / "plain", **settings).demonstration
    trainer = make(settings=settings, student_demonstration=wanted, proposer_steps=1)
    assert trainer.teacher.first.tagger.demonstration == plain
    trainer.save_model()
    assert Demonstration.from_pretrained(tmp_path / "out").input_ids == (plain.input_ids if wanted else ())


def test_a_given_or_inherited_demonstration_stays(make, masked, trained, support, held_out, tmp_path):
    given = tiny.trainer(masked(), support, tmp_path / "plain").demonstration
    assert make(demonstration=given).demonstration == given
    options = {"train_dataset": support, "unlabeled": held_out, "teacher_model": masked()}
    trainer = DistillationTrainer(trained(), tiny.config(tmp_path / "more"), label_words=WORDS, **options)
    assert trainer.demonstration == Demonstration.from_pretrained(trained())


def test_no_labelled_sentence_and_no_tag_reaches_the_pool(make, support, held_out):
    rows = [*read_sentences(support), *read_sentences(held_out)]
    trainer = make(unlabeled=rows, eval_dataset=held_out.select([0]), held_out=[held_out[1]["tokens"]])
    assert [list(one.words) for one in trainer.pool] == list(held_out["tokens"])[2:]
    assert not any(one.spans for one in trainer.pool)


@pytest.mark.parametrize("stage", ["types", "student"])
def test_a_stopped_run_repeats_no_stage_and_ends_like_an_unbroken_one(make, masked, tmp_path, stage):
    settings, broken = {"save_strategy": "steps", "save_steps": 2}, Broken.from_pretrained(masked())
    whole = make("whole", settings)
    whole.train()
    whole.save_model()
    with pytest.raises(Stop):
        make(
            "out", settings, teacher_model=broken if stage == "types" else None, callbacks=[StopAt(3)]
        ).train()
    with pytest.raises(DemoTrainerError, match="Cannot resume"):
        make("out", settings, label_words={**WORDS, "LOC": ["town"]}).train(resume_from_checkpoint=True)

    resumed = make("out", settings, teacher_model=broken if stage == "student" else None)
    resumed.teacher.first.steps = 1  # Such a first tagger would propose other spans.
    resumed.train(resume_from_checkpoint=True)
    resumed.save_model()
    assert_same_weights(tmp_path / "whole", tmp_path / "out")


def test_a_run_of_the_first_release_resumes(make, masked, tmp_path):
    """That release stopped in its third step; `finished` has the weights that it reached unbroken."""
    stored = ROOT / "tests/checkpoints/released/v1-distillation-run"
    shutil.copytree(stored / "stopped", tmp_path / "out")
    trainer = make(
        "out",
        {"save_strategy": "steps", "save_steps": 2},
        teacher_model=Broken.from_pretrained(masked()),
        keep_better=True,
    )
    trainer.train(resume_from_checkpoint=True)
    trainer.save_model()
    assert trainer.resumed_from.name == "checkpoint-2" and any(one.ignored for one in trainer.pool)
    assert_same_weights(stored / "finished", tmp_path / "out", atol=1e-3)
    args = torch.load(stored / "stopped/checkpoint-2/training_args.bin", weights_only=False)
    assert type(args) is DemoConfig and args.max_steps == 4


def test_a_resumed_run_keeps_its_length_and_its_derived_words(make, tmp_path, monkeypatch):
    settings = {"max_steps": -1, "save_strategy": "steps", "save_steps": 2}
    stopped = make("out", settings, label_words=None, callbacks=[StopAt(3)])
    with pytest.raises(Stop):
        stopped.train()
    monkeypatch.setattr("demo_trainer.teachers.label_words.derive_label_words", lambda *_: WORDS)
    monkeypatch.setattr("demo_trainer.tagging.trainer._LEAST_STUDENT_STEPS", 5)
    resumed = make("out", {**settings, "save_steps": 100}, label_words=None)
    assert resumed.train(resume_from_checkpoint=True).global_step == stopped.state.max_steps > 50
    assert resumed.label_words == stopped.label_words != WORDS


def test_the_student_takes_steps_in_proportion_to_the_text(make):
    texts = [f"Toyota left {n} ." for n in range(1600)]
    trainers = [make(settings={"max_steps": -1}, unlabeled=texts[:size]) for size in (20, 400, 800)]
    steps = [one.args.num_train_epochs * one.args.steps_per_epoch(len(one.train_rows)) for one in trainers]
    assert steps == [60, 53, 105]


@pytest.mark.parametrize("validates", [False, True])
def test_a_student_that_scores_lower_gives_way_to_the_first_tagger(
    masked, support, held_out, tmp_path, validates
):
    args = tiny.config(tmp_path / "out", max_steps=1)
    options = {"model": masked(), "proposer_steps": 60, "eval_dataset": support if validates else None}
    tagger = train_tagger(support, WORDS, held_out, args, **options)
    plain = tiny.trainer(masked(), support, tmp_path / "plain", max_steps=60)
    plain.train()
    plain.save_model()
    assert_same_weights(tmp_path / "plain", tmp_path / "out")
    assert (
        Tagger.from_pretrained(tmp_path / "out").demonstration == tagger.demonstration == plain.demonstration
    )
    assert tagger.run.distillation["comparison"]["sentences"] == ("validation" if validates else "labelled")
    assert "was discarded" in (tmp_path / "out/README.md").read_text()
    if validates:
        assert tagger.run.scores["validation"]["f1"] == plain.evaluate(support)["eval_f1"] > 0.9


def test_a_student_of_another_architecture_is_kept_even_if_it_scores_lower(
    masked, base, support, held_out, tmp_path, caplog
):
    options = {"model": masked(), "student_model": base("distilbert"), "eval_dataset": support}
    train_tagger(support, WORDS, held_out, tiny.config(tmp_path, max_steps=1), **options)
    assert Tagger.from_pretrained(tmp_path).model.config.model_type == "distilbert"
    assert "Train the student for longer" in caplog.text
    with pytest.raises(DemoTrainerError, match="Add --unlabeled_file"):
        train_tagger(support, args=tiny.config(tmp_path), **options)


def test_rules_teach_unless_the_support_set_contradicts_them(make):
    rules = {"LOC": {"names": ["Lima"]}, "PER": {"names": ["Toyota"]}, "code": {"patterns": [r"X\d"]}}
    trainer = make(settings={"rules": rules}, unlabeled=["Toyota left Lima with X1 ."])
    trainer.train()
    (row,) = trainer.pseudo_labels
    assert row["ner_tags"][2::2] == ["B-LOC", "O"] and row["origin"].count("rule") == 1
    assert trainer.run.distillation["trust"]["PER"].endswith("(not taught)")


def test_train_tagger_leaves_an_ordinary_checkpoint(masked, support, held_out, tmp_path, make):
    words, args = {**WORDS, "LOC": ["<b>city"]}, tiny.config(tmp_path / "out", max_steps=80)
    tagger = train_tagger(support, words, held_out, args, model=masked())
    text = "Marie Curie left Warsaw ."
    assert tiny.spans(tagger(text)) == tiny.spans(Tagger.from_pretrained(tmp_path / "out")(text)) != []
    card = (tmp_path / "out" / "README.md").read_text()
    assert f"{len(held_out)} model-labelled sentences" in card and "&#60;b&#62;city" in card
    assert "no demonstration. A model that has learned from this many sentences gains nothing" in card
    assert "| PER | first tagger " in card

    with pytest.raises(DemoTrainerError, match="already holds a finished model"):
        make(teacher_model=Broken.from_pretrained(masked())).train()


def flags(masked, tmp_path):
    pool = tmp_path / "pool.txt"
    pool.write_bytes(b"\n".join(embedded_path(split).read_bytes() for split in ("validation", "test")))
    quick = "--proposer_steps 25 --max_steps 30 --learning_rate 1e-2 --save_strategy no".split()
    paths = ["--model_name_or_path", masked(), "--unlabeled_file", pool, "--output_dir", tmp_path / "out"]
    return [*quick, *map(str, paths)]


def test_the_command_shows_derived_words_and_keeps_the_test_set_out(masked, tmp_path, capsys):
    main(["train", *flags(masked, tmp_path)])
    size = len(read_sentences(tiny.load_embedded("validation")))
    out = capsys.readouterr().out
    assert f"Label words (derived), for {size} sentences" in out and "PER: person" in out
    assert "PER: first tagger " in out
    assert json.loads((tmp_path / "out" / "test_results.json").read_text())["unlabeled_samples"] == size


def test_two_processes_label_and_learn_as_one_does(tmp_path):
    model = tiny.save_base("roberta", tmp_path / "model", dropout=0.0, auto_class=AutoModelForMaskedLM)
    common = [*flags(lambda: model, tmp_path), "--label_words", json.dumps(WORDS), "--adam_epsilon", "1e-3"]
    common += ["--train_file", str(embedded_path("train"))]
    two_processes(RECIPES / "ner_demo.py", *common, "--per_device_train_batch_size", 4)
    main(["train", *common, "--output_dir", str(tmp_path / "one")])
    assert Tagger.from_pretrained(tmp_path / "out").run.processes == 2
    found = [
        [
            json.loads((tmp_path / folder / f"stages/{name}.json").read_text())["result"]["entries"]
            for name in ("spans", "types")
        ]
        for folder in ("one", "out")
    ]
    one, two = (
        [(span[:3], verdict and verdict[0]) for span, verdict in zip(*own, strict=True)] for own in found
    )
    assert one == two != []
    assert_same_weights(tmp_path / "one", tmp_path / "out", atol=1e-4)
