import json
import shutil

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
from demo_trainer.data.sentences import read_sentences
from demo_trainer.teachers.cloze import Cloze
from tests import tiny
from tests.processes import RECIPES, ROOT, assert_same_weights, two_processes

WORDS = {"LOC": ["city"], "ORG": ["company"], "PER": ["person"]}


class Stop(Exception):
    pass


class Scripted(Cloze):
    """Calls `Warsaw` a person, and all else a place or a company."""

    def read(self, mentions, words, show_progress=False):
        logits = np.array([[0, 0, 9] if one.text == "Warsaw" else [9, 9, 0] for one in mentions], float)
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
        options = {"unlabeled": held_out, "label_words": WORDS, "proposer_steps": 25, **kwargs}
        return DistillationTrainer(masked(), args, train_dataset=support, **options)

    return trainer


def test_the_student_learns_the_clozes_types(make, masked):
    """The new sentences have `Warsaw`, a place in the support set, and the cloze calls it a person."""

    texts = [f"{name} left Warsaw {'and ' * n}." for n in range(12) for name in ("Toyota", "Marie Curie")]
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


def test_each_proposed_span_is_taught_or_ignored_or_learned_as_no_entity(make, tmp_path):
    trainer = make(settings={"label_all_tokens": False})
    trainer.train()
    spans, types = (
        json.loads((tmp_path / f"out/stages/{name}.json").read_text())["result"]
        for name in ("spans", "types")
    )
    expected = {"taught": set(), "ignored": set(), "rejected": set()}
    for (sentence, start, end, _), verdict in zip(spans, types, strict=True):
        expected["rejected" if verdict is None else "ignored" if verdict[2] else "taught"].add(
            (sentence, start, end)
        )
    assert all(expected.values())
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
    assert {origin for own in labels["origin"] for origin in own} == {"cloze"}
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
    assert trainer.teacher.proposer.train().demonstration == plain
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
    resumed.teacher.proposer.steps = 1  # Such a first tagger would propose other spans.
    resumed.train(resume_from_checkpoint=True)
    resumed.save_model()
    assert_same_weights(tmp_path / "whole", tmp_path / "out")


def test_a_run_of_the_first_release_resumes(make, masked, tmp_path):
    """That release stopped in its third step; `finished` has the weights that it reached unbroken."""
    stored = ROOT / "tests/hub/released/v1-distillation-run"
    shutil.copytree(stored / "stopped", tmp_path / "out")
    trainer = make(
        "out", {"save_strategy": "steps", "save_steps": 2}, teacher_model=Broken.from_pretrained(masked())
    )
    trainer.train(resume_from_checkpoint=True)
    trainer.save_model()
    assert trainer.resumed_from.name == "checkpoint-2" and any(one.ignored for one in trainer.pool)
    assert_same_weights(stored / "finished", tmp_path / "out", atol=1e-3)
    args = torch.load(stored / "stopped/checkpoint-2/training_args.bin", weights_only=False)
    assert type(args) is DemoConfig and args.max_steps == 4


def test_train_tagger_leaves_an_ordinary_checkpoint(masked, support, held_out, tmp_path, make):
    words, args = {**WORDS, "LOC": ["<b>city"]}, tiny.config(tmp_path / "out", max_steps=80)
    tagger = train_tagger(support, words, held_out, args, model=masked())
    text = "Marie Curie left Warsaw ."
    assert tiny.spans(tagger(text)) == tiny.spans(Tagger.from_pretrained(tmp_path / "out")(text)) != []
    card = (tmp_path / "out" / "README.md").read_text()
    assert f"{len(held_out)} model-labelled sentences" in card and "&#60;b&#62;city" in card

    with pytest.raises(DemoTrainerError, match="already holds a finished model"):
        make(teacher_model=Broken.from_pretrained(masked())).train()


def flags(masked, tmp_path):
    pool = tmp_path / "pool.txt"
    pool.write_bytes(b"\n".join(embedded_path(split).read_bytes() for split in ("validation", "test")))
    quick = "--proposer_steps 25 --max_steps 2 --learning_rate 1e-2 --save_strategy no".split()
    paths = ["--model_name_or_path", masked(), "--unlabeled_file", pool, "--output_dir", tmp_path / "out"]
    return [*quick, *map(str, paths)]


def test_the_command_shows_derived_words_and_keeps_the_test_set_out(masked, tmp_path, capsys):
    main(["train", *flags(masked, tmp_path)])
    size = len(read_sentences(tiny.load_embedded("validation")))
    out = capsys.readouterr().out
    assert f"Label words (derived), for {size} sentences" in out and "PER: person, " in out
    assert json.loads((tmp_path / "out" / "test_results.json").read_text())["unlabeled_samples"] == size


def test_two_processes_label_and_learn_as_one_does(tmp_path):
    model = tiny.save_base("roberta", tmp_path / "model", dropout=0.0, auto_class=AutoModelForMaskedLM)
    common = [*flags(lambda: model, tmp_path), "--label_words", json.dumps(WORDS), "--adam_epsilon", "1e-3"]
    two_processes(RECIPES / "ner_demo.py", *common, "--per_device_train_batch_size", 4)
    main(["train", *common, "--output_dir", str(tmp_path / "one")])
    assert Tagger.from_pretrained(tmp_path / "out").run.processes == 2
    found = [
        [
            json.loads((tmp_path / folder / f"stages/{name}.json").read_text())["result"]
            for name in ("spans", "types")
        ]
        for folder in ("one", "out")
    ]
    one, two = (
        [(span[:3], verdict and verdict[0]) for span, verdict in zip(*own, strict=True)] for own in found
    )
    assert one == two != []
    assert_same_weights(tmp_path / "one", tmp_path / "out", atol=1e-4)
