import json

import numpy as np
import pytest

from demo_trainer import DemoTrainer, Tagger, train_tagger
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from demo_trainer.data.sentences import read_sentences
from demo_trainer.teachers import invention
from demo_trainer.teachers.cloze import Cloze
from demo_trainer.teachers.invention import invent_names, swap_names
from tests import tiny
from tests.workflows.test_distillation import WORDS

NAMES = {"LOC": ["Lima"], "ORG": [], "PER": ["Noor", "Ben"]}


def outside(sentence):
    inside = {at for span in sentence.spans for at in range(span.start, span.end)}
    return [word for at, word in enumerate(sentence.words) if at not in inside]


def test_copies_change_mentions_and_nothing_else(support):
    sentences = read_sentences(support)
    copies = swap_names(sentences, NAMES, 10 * len(sentences), seed=1)
    changes = set()
    for copy, source in zip(copies, sentences * 10, strict=True):
        assert outside(copy) == outside(source)
        for new, old in zip(copy.spans, source.spans, strict=True):
            if (copy.mention(new), new.type) != (source.mention(old), old.type):
                assert copy.mention(new) in NAMES[new.type]
                changes.add((old.type, new.type))
    assert changes == {(old, new) for old in ("LOC", "PER") for new in ("LOC", "PER")}
    assert copies == swap_names(sentences, NAMES, len(copies), seed=1)


def test_a_name_needs_the_mentions_case_and_the_clozes_agreement(masked, support, monkeypatch):
    cloze = Cloze.from_pretrained(masked())
    answers = {"Lima": [9, 0, 0], "Acme": [0, 9, 0], "Noor": [0, 0, 9], "town": [9, 0, 0]}
    vocabulary = [*answers, None]
    monkeypatch.setattr(cloze, "word_of", vocabulary.__getitem__)
    monkeypatch.setattr(cloze, "list_members", lambda lists: np.ones((len(lists), len(vocabulary))))
    monkeypatch.setattr(
        cloze, "read", lambda mentions, _: (np.array([answers[one.text] for one in mentions], float), None)
    )
    names = invent_names(read_sentences(support), WORDS, cloze, seed=0)
    assert names == {"LOC": ["Lima"], "ORG": ["Acme"], "PER": ["Noor"]}


@pytest.mark.parametrize("name", tiny.ARCHITECTURES)
def test_any_text_fits_into_a_list(masked, name):
    cloze = Cloze.from_pretrained(masked(name))
    found = cloze.list_members([("city", "<mask> [MASK]", "x " * 900), ("\ud800", "", "Lima")])
    np.testing.assert_allclose(found.sum(axis=1), [1, 1], atol=1e-4)


def test_the_tagger_learns_a_name_that_the_support_set_lacks(masked, support, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(invention, "invent_names", lambda *_: NAMES)
    tagger = train_tagger(support, WORDS, args=tiny.config(tmp_path, max_steps=80), model=masked())
    assert tagger.predict_tags([["Noor", "left", "Lima", "."]]) == [["B-PER", "O", "B-LOC", "O"]]
    assert "No names were found for ORG" in caplog.text
    assert "with 3 other names" in (tmp_path / "README.md").read_text()
    plain = DemoTrainer(masked(), tiny.config(tmp_path / "plain"), train_dataset=support)
    assert Tagger.from_pretrained(tmp_path).demonstration == plain.demonstration


def test_the_command_takes_label_words_without_text(masked, tmp_path, capsys):
    flags = ["--model_name_or_path", str(masked()), "--output_dir", str(tmp_path), "--max_steps", "2"]
    with pytest.raises(SystemExit, match="Add --label_words or --unlabeled_file"):
        main(["train", *flags, "--teacher_model", str(masked())])
    with pytest.raises(SystemExit, match="Add --train_file, --unlabeled_file, or both"):
        main(["train", *flags, "--label_words", json.dumps(WORDS)])
    main(["train", *flags, "--label_words", json.dumps(WORDS), "--train_file", str(embedded_path("train"))])
    assert "Label words (given)" in capsys.readouterr().out
    assert Tagger.from_pretrained(tmp_path).run.distillation["label_words"] == WORDS
