import json

import numpy as np
import pytest
from transformers import TrainerCallback

from demo_trainer import Demonstration, DemoTrainerError, DistillationTrainer, Tagger, train_tagger
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from demo_trainer.data.sentences import read_sentences
from demo_trainer.teachers import voting
from demo_trainer.teachers.cloze import Cloze
from tests import tiny
from tests.processes import RECIPES, assert_same_weights, free_port, python

WORDS = {"LOC": ["city"], "ORG": ["company"], "PER": ["person"]}


class Stop(Exception):
    pass


def stop(*args, **kwargs):
    raise Stop


@pytest.fixture
def make(masked, support, held_out, tmp_path):
    def trainer(folder="out", settings=None, **kwargs):
        args = tiny.config(tmp_path / folder, **{"max_steps": 4, **(settings or {})})
        options = {"unlabeled": held_out, "label_words": WORDS, "proposer_steps": 25, **kwargs}
        return DistillationTrainer(masked(), args, train_dataset=support, **options)

    return trainer


def test_the_student_learns_the_clozes_types_and_nothing_of_doubted_spans(make, monkeypatch):
    """The new sentences have `Warsaw`, a place in the support set, and the cloze calls it a person."""

    def read(self, mentions, words, show_progress):
        logits = np.array([[0, 0, 9] if one.text == "Warsaw" else [9, 9, 0] for one in mentions], float)
        return logits, logits

    monkeypatch.setattr(Cloze, "read", read)
    texts = [f"{name} left Warsaw {'and ' * n}." for n in range(12) for name in ("Toyota", "Marie Curie")]
    trainer = make(unlabeled=texts, proposer_steps=60, settings={"max_steps": 60})
    trainer.train()
    typed = {(one.mention(span), span.type) for one in trainer.pool for span in one.spans}
    assert ("Warsaw", "PER") in typed and ("Warsaw", "LOC") not in typed
    tagger = Tagger(trainer.model, trainer.processing_class)
    assert tagger.predict_tags([["Toyota", "left", "Warsaw", "and", "."]])[0][2] == "B-PER"


def test_a_first_tagger_that_finds_nothing_stops_the_run(make):
    with pytest.raises(DemoTrainerError, match=r"No entity was found.*raise proposer_steps"):
        make(proposer_steps=1, settings={"learning_rate": 1e-6}).train()


def test_doubted_spans_have_no_label(make):
    trainer = make(settings={"label_all_tokens": False})
    trainer.train()
    doubted = sum(span.end - span.start for one in trainer.pool for span in one.spans if not span.type)
    rows = trainer.get_train_dataloader().dataset
    labelled = sum(label != -100 for at in range(len(rows)) for label in rows[at]["labels"])
    assert doubted > 0 and labelled == sum(len(one.words) for one in rows.sentences) - doubted


def test_a_rejected_span_is_learned_as_no_entity(make, monkeypatch):
    monkeypatch.setattr(voting, "keep_confident", lambda scores, _: [0, *[voting.REJECTED] * len(scores[1:])])
    trainer = make()
    trainer.train()
    assert [span.type for one in trainer.pool for span in one.spans] == ["LOC"]


@pytest.mark.parametrize("attention", ["full", "shared"])
@pytest.mark.parametrize("wanted", [False, True])
def test_the_proposer_has_the_demonstration_and_the_student_if_asked(
    make, masked, support, tmp_path, monkeypatch, attention, wanted
):
    settings, seen = {"demo_attention": attention, "demo_template": "no_context"}, []
    plain = tiny.trainer(masked(), support, tmp_path / "plain", **settings).demonstration
    predict = Tagger.predict_probabilities
    monkeypatch.setattr(
        Tagger,
        "predict_probabilities",
        lambda one, words: seen.append(one.demonstration) or predict(one, words),
    )
    trainer = make(settings=settings, student_demonstration=wanted)
    trainer.train()
    trainer.save_model()
    assert seen == [plain]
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
def test_a_stopped_run_repeats_no_stage_and_ends_like_an_unbroken_one(make, monkeypatch, tmp_path, stage):
    class StopLate(TrainerCallback):
        def on_step_begin(self, args, state, control, **kwargs):
            if state.global_step == 3:
                raise Stop

    settings = {"save_strategy": "steps", "save_steps": 2}
    whole = make("whole", settings)
    whole.train()
    whole.save_model()
    with monkeypatch.context() as patch, pytest.raises(Stop):
        if stage == "types":
            patch.setattr(Cloze, "read", stop)
        make("out", settings, callbacks=[StopLate()]).train()
    with pytest.raises(DemoTrainerError, match="Cannot resume"):
        make("out", settings, label_words={**WORDS, "LOC": ["town"]}).train(resume_from_checkpoint=True)

    monkeypatch.setattr(Tagger, "predict_probabilities", stop)
    if stage == "student":
        monkeypatch.setattr(Cloze, "read", stop)
    resumed = make("out", settings)
    resumed.train(resume_from_checkpoint=True)
    resumed.save_model()
    assert_same_weights(tmp_path / "whole", tmp_path / "out")


def test_train_tagger_leaves_an_ordinary_checkpoint(masked, support, held_out, tmp_path, make, monkeypatch):
    words, args = {**WORDS, "LOC": ["<b>city"]}, tiny.config(tmp_path / "out", max_steps=80)
    tagger = train_tagger(support, words, held_out, args, model=masked())
    text = "Marie Curie left Warsaw ."
    assert tiny.spans(tagger(text)) == tiny.spans(Tagger.from_pretrained(tmp_path / "out")(text)) != []
    card = (tmp_path / "out" / "README.md").read_text()
    assert f"{len(held_out)} model-labelled sentences" in card and "&#60;b&#62;city" in card

    monkeypatch.setattr(DistillationTrainer, "_propose", stop)
    with pytest.raises(DemoTrainerError, match="already holds a finished model"):
        make().train()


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


def test_two_processes_share_the_stages(masked, tmp_path):
    launch = ("--nproc_per_node", 2, "--master_addr", "127.0.0.1", "--master_port", free_port())
    python("-m", "torch.distributed.run", *launch, RECIPES / "ner_demo.py", *flags(masked, tmp_path))
    run = Tagger.from_pretrained(tmp_path / "out").run
    assert (run.processes, run.steps, run.distillation["proposer_steps"]) == (2, 2, 25)
