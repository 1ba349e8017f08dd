"""The loop, without a page."""

import json
from itertools import compress

import pytest
import torch

from demo_trainer import Classifier, DemoConfig, Tagger, load_corpus, load_texts, train_tagger
from demo_trainer.data.schemes import Span
from demo_trainer.errors import DemoTrainerError
from demo_trainer.labeling import learner
from demo_trainer.labeling.entities import EntityModel
from demo_trainer.labeling.pool import Item
from demo_trainer.labeling.session import Conflict
from demo_trainer.workflows.suggestion import suggest
from tests import tiny
from tests.labeling.conftest import TEXTS, answer_next, gold, stored


def suggestions(session, texts):
    model = session.learner.model(latest=True)
    return [model.suggest(session.learner.reading(Item(text))) for text in texts]


def test_it_learns_from_every_answer_and_stores_only_answers(new_session):
    session = new_session()

    def found_mentions():
        pairs = zip(TEXTS, suggestions(session, TEXTS), strict=True)
        return sum(len(found.keys() & gold(text)) for text, found in pairs)

    session.next()
    assert stored(session) == []
    from_names = found_mentions()
    for count in range(1, 10):
        before = session.learner.model().head.weight
        answer_next(session)
        assert session.learner.learned == len(stored(session)) == count
        assert not session.learner.model().head.weight.equal(before)
    assert from_names < len(TEXTS) < found_mentions()


def test_each_text_comes_once_and_every_fourth_at_random(new_session):
    session = new_session()
    skipped = session.next().item
    session.skip(skipped.key)
    asked = answer_next(session, len(TEXTS) - 1)
    assert sorted([skipped.text, *(one.item.text for one in asked)]) == sorted(TEXTS)
    assert [one.reason for one in asked[:8]] == ["doubt", "doubt", "doubt", "random"] * 2
    assert session.next() is None


def test_the_next_text_is_the_one_that_suggest_would_choose(new_session, tmp_path):
    session = new_session()
    done = [one.item.text for one in answer_next(session, 2)]
    session.learner.catch_up()
    session.save(tmp_path / "model")
    (best,) = suggest(Tagger.from_pretrained(tmp_path / "model"), TEXTS, done, 1, 100)
    assert session.next().item.text == best.texts[0]


def test_a_check_is_scored_as_it_was_suggested_before_the_answer(new_session):
    session = new_session()
    answer_next(session, 3)
    check = session.next()
    odd = [Span(0, len(check.item.text), "city")]
    session.answer(check.item.key, odd)
    session.undo()
    session.answer(check.item.key, odd)
    assert list(session.store.notes.checks) == [check.item.key]
    assert session.store.notes.checks[check.item.key].suggested == list(check.spans)


def test_a_large_pool_has_a_bounded_sample_that_rotates(new_session, monkeypatch):
    monkeypatch.setattr(learner, "SAMPLE_TEXTS", 4)
    monkeypatch.setattr(learner, "_BATCH_CHARACTERS", 1)
    session, read = new_session(), []
    monkeypatch.setattr(
        session.task, "read", lambda texts, own=session.task.read: read.extend(texts) or own(texts)
    )
    session.next()
    assert len(read) == 1  # Work starts before the rest is read.
    for count in range(5):
        session.learner.catch_up()
        assert (session.learner.sampled, len(set(read))) == (4, 4 + count)
        answer_next(session)
    answer_next(session, len(TEXTS) - 5)
    assert session.next() is None and len(stored(session)) == len(TEXTS)


def test_earlier_answers_say_nothing_about_a_new_type_until_they_are_reviewed(new_session, monkeypatch):
    session = new_session(types=["person"])
    early = answer_next(session, 6)
    session.add_type("city", ["town"])
    assert session.unreviewed() == [one.item.key for one in early]
    answer_next(session, 4)
    assert [row["labelled_types"] for row in stored(session)] == [["person"]] * 6 + [["city", "person"]] * 4
    labels, _, (_, allowed, _) = session.learner.reading(early[0].item).taught[1:]
    assert list(compress(labels, allowed[-1])) == ["O", "B-city", "I-city"]

    monkeypatch.setattr(EntityModel, "suggest", lambda _, one: dict.fromkeys(gold(one.tokenized.text), 0.5))
    for _ in early:
        question = session.next(review=True)
        assert question.reason == "review" and list(question.spans) == gold(question.item.text)
        assert [score is None for score in question.spans.values()] == [True, False]
        session.answer(question.item.key, question.spans, question.types, question.version)
    assert session.unreviewed() == [] and session.next(review=True).reason != "review"
    assert new_session(types=["person"]).types == {"person": ["person"], "city": ["town"]}


def test_a_text_that_was_shown_before_a_type_was_added_says_nothing_about_it(new_session):
    session = new_session(types=["person"])
    question = session.next("first")
    session.add_type("city")
    session.answer(question.item.key, [], question.types, viewer="first")
    assert session.unreviewed() == [question.item.key]


def test_types_are_checked_and_only_an_unused_new_one_can_be_removed(new_session):
    session = new_session()
    for name, reason in {"city": "already", "City": "letter case", "O": "cannot be", "": "cannot be"}.items():
        with pytest.raises(DemoTrainerError, match=reason):
            session.add_type(name)
    session.add_type("dya")
    session.add_type("day")
    session.answer(session.next().item.key, [Span(0, 3, "day")])
    session.remove_type("dya")
    for name in ("day", "city"):
        with pytest.raises(DemoTrainerError, match="Only a type"):
            session.remove_type(name)
    assert set(session.next().types) == {"person", "city", "day"}


@pytest.mark.parametrize(
    "spans",
    [[(0, 99, "city")], [(3, 4, "city")], [(2, 1, "city")], [(0, 3, "x")], [(0, 5, "city"), (4, 8, "city")]],
)
def test_wrong_spans_are_refused(new_session, spans):
    session = new_session()
    with pytest.raises(DemoTrainerError):
        session.answer(session.next().item.key, [Span(*one) for one in spans])
    assert stored(session) == []


def test_undo_takes_back_skips_answers_and_edits_in_turn(new_session):
    session = new_session()
    (first,) = answer_next(session)
    key, rows = first.item.key, stored(session)
    session.answer(key, [], version=session.open(key).version)
    skipped = session.next().item
    session.skip(skipped.key)

    assert session.undo().item == skipped and session.store.notes.skipped == ()
    assert session.undo().spans == {} and stored(session) == rows
    assert list(session.undo().spans) == gold(first.item.text) and stored(session) == []
    assert session.learner.learned == 0 and not session.can_undo()


def test_two_viewers_get_different_texts_and_neither_overwrites_the_other(new_session):
    session = new_session()
    left, right = session.next("left"), session.next("right")
    assert left.item != right.item and session.next("left").item == left.item
    key = left.item.key
    assert session.open(key, "right").version is None
    session.answer(key, gold(left.item.text), viewer="left")
    with pytest.raises(Conflict) as conflict:
        session.answer(key, [], viewer="right")
    assert len(stored(session)[0]["spans"]) == 2
    session.answer(key, [], version=conflict.value.version, viewer="right")
    session.undo("left")
    assert stored(session)[0]["spans"] == []


def test_a_second_command_shares_the_file_and_resumes(new_session):
    first, second = new_session(), new_session(seed=1)
    for _ in range(3):
        answer_next(first)
        answer_next(second)
    first.skip(skipped := first.next().item.key)
    resumed = new_session(TEXTS[::-1][:-1])
    assert len(stored(resumed)) == len(resumed.store.answers) == 6
    assert resumed.store.notes == first.store.notes and resumed.store.notes.skipped == (skipped,)
    assert [*map(list, suggestions(resumed, TEXTS))] == [*map(list, suggestions(first, TEXTS))]


def test_the_saved_tagger_finds_what_the_page_suggests(new_session, tmp_path):
    texts = [*TEXTS, "Mr.Ana 🎉 left\r\nfor Oslo/Lima.", "東京 " + "Raj went to Bern. " * 40]
    session, folder = new_session(texts), tmp_path / "model"
    for count in (0, 3):
        answer_next(session, count)
        session.add_type(f"unseen {count}")
        session.save(folder, replace=True)
        saved = Tagger.from_pretrained(folder)
        for found, suggested in zip(saved(texts), suggestions(session, texts), strict=True):
            assert tiny.spans(found) == list(suggested)
            assert [one["score"] for one in found] == pytest.approx(list(suggested.values()), abs=1e-3)
    assert saved.types == ["city", "person", "unseen 0", "unseen 3"] and not saved.demonstration.input_ids
    assert (saved.run.sentences, saved.run.mentions["person"]) == (3, 3)
    assert "logistic regression" in (folder / "README.md").read_text(encoding="utf-8")


def test_train_fits_the_same_head_from_the_file(new_session, warm, tmp_path):
    session = new_session(types=["person"])
    answer_next(session, 3)
    session.add_type("city")
    answer_next(session, 3)
    args = DemoConfig(str(tmp_path / "trained"), demo_mode="none", frozen_layers=3, learning_rate=0)
    trained = train_tagger(load_corpus(session.store.path), args=args, model=warm)
    model = session.learner.model(latest=True)
    for text, (_, expected) in zip(TEXTS, trained.read(TEXTS), strict=True):
        found = model.head(session.learner.reading(Item(text)).states).softmax(dim=1)
        assert torch.allclose(found, torch.from_numpy(expected), atol=0.05)
    assert trained.demonstration.decoding.cut_costs == model.record.decoding.cut_costs


def test_saving_replaces_neither_a_model_unasked_nor_a_users_file(new_session, tmp_path):
    session = new_session()
    session.save(tmp_path / "model")
    with pytest.raises(DemoTrainerError, match="holds a model"):
        session.save(tmp_path / "model")
    (tmp_path / "config.json").write_text("Mine.")
    with pytest.raises(DemoTrainerError, match="not written by demo-trainer"):
        session.save(tmp_path, replace=True)
    assert (tmp_path / "config.json").read_text() == "Mine."


@pytest.mark.parametrize("kind", ["class", "classes"])
def test_classes_are_learned_stored_and_saved(new_session, tmp_path, kind):
    rows = {row["text"]: row["label"] for row in tiny.intents(kind == "classes")}
    session = new_session(rows, ["refund", "defect"], kind)
    session.add_type("where_is_order", ["where is my parcel"])
    while question := session.next():
        label = rows[question.item.text]
        session.answer(
            question.item.key, [Span(0, 0, one) for one in ([label] if kind == "class" else label)]
        )
    assert {row["text"]: row["label"] for row in stored(session)} == rows
    assert len(load_texts(session.store.path)) == len(rows)

    session.save(tmp_path / "model")
    texts = [*rows, "the lid broke", "where is my money"]
    found = Classifier.from_pretrained(tmp_path / "model")(texts)
    labels = [sorted(one["label"] for one in (own if kind == "classes" else [own])) for own in found]
    assert labels == [sorted(span.type for span in one) for one in suggestions(session, texts)]
    assert labels[0] == ["refund"]
    assert json.loads((tmp_path / "model/training_run.json").read_bytes())["sentences"] == len(rows)


def test_a_class_needs_a_meaning_and_a_text_needs_a_class(new_session):
    with pytest.raises(DemoTrainerError, match="label words"):
        new_session(types=["1", "2"], kind="class")
    session = new_session(kind="class")
    with pytest.raises(DemoTrainerError, match="exactly one"):
        session.answer(session.next().item.key, [])


def test_answers_are_stored_while_the_model_is_busy_or_broken(new_session, monkeypatch):
    session = new_session()
    with session.in_background():
        answer_next(session)
        session.learner.catch_up()
        monkeypatch.setattr(session.task, "fit", lambda *_: 1 / 0)
        answer_next(session, 2)
    assert len(stored(session)) == 3 and session.learner.learned == 1
