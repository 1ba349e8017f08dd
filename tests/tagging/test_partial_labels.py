"""What a sentence says nothing about is neither trained on nor scored."""

from dataclasses import replace

import pandas as pd
import pytest
import torch

from demo_trainer import Classifier, DemoTrainerError, Tagger, load_corpus
from demo_trainer.analysis.evaluation import evaluate_tagger
from demo_trainer.data.rules import Rules, read_rules
from demo_trainer.data.schemes import Span
from demo_trainer.data.sentences import Sentence
from demo_trainer.tagging.head import Evidence, fit_to_states
from demo_trainer.tagging.labels import LabelSet
from demo_trainer.tagging.metrics import score_spans
from demo_trainer.training.output import check_same_run
from tests import tiny

WHOLE = [tiny.row("Ana/B-PER left Warsaw/B-LOC"), tiny.row("we left")]
PEOPLE_ONLY = {**tiny.row("Ana/B-PER left Warsaw"), "labelled_types": ["PER"]}


def test_layers_do_not_learn_a_type_without_a_column_as_outside(base, tmp_path):
    trainer = tiny.trainer(base(), [*WHOLE, *[PEOPLE_ONLY] * 6], tmp_path, max_steps=40)
    trainer.train()
    assert trainer.predictor().predict_tags([["Ana", "left", "Warsaw"]]) == [["B-PER", "O", "B-LOC"]]
    assert trainer.evaluate([PEOPLE_ONLY])["eval_precision"] == 1


def test_nor_does_the_head():
    states = torch.eye(2)[[0, 1, 1, 1, 1]]
    allowed = torch.tensor([[1, 0, 0], [0, 1, 0], *[[1, 1, 0]] * 3]).bool()
    head = fit_to_states(Evidence(states, allowed, torch.ones(5)), LabelSet(["O", "I-LOC", "I-PER"]))
    assert head(states).argmax(dim=1)[:2].tolist() == [0, 1]


def test_a_stock_loss_gets_no_label_for_such_words(base, tmp_path):
    trainer = tiny.trainer(base(), load_corpus(WHOLE), tmp_path, tag_scheme="bio", tokenization="words")
    rows = load_corpus([tiny.row("Ana/B-PER left Warsaw/-"), PEOPLE_ONLY, WHOLE[0]])
    assert (trainer.data_collator(rows.to_list())["labels"] != -100).sum(dim=1).tolist() == [2, 1, 3]


def test_predictions_that_cannot_be_judged_are_not_scored(trained):
    gold = Sentence(("a", "b", "c"), (Span(0, 1, "PER"),), ignored=((2, 3),), labelled_types=("PER",))
    assert score_spans([gold], [[Span(0, 1, "PER"), Span(1, 2, "LOC"), Span(2, 3, "PER")]])["f1"] == 1
    tagger = Tagger.from_pretrained(trained())
    for tag, unknown in (("-", {}), ("O", {"labelled_types": ["PER"]})):
        row = {**tiny.row(f"Marie/B-PER Curie/I-PER left Warsaw/{tag} ."), **unknown}
        assert not evaluate_tagger(tagger, [row]).mistakes
    assert evaluate_tagger(tagger, [tiny.row("Marie/B-PER Curie/I-PER left Warsaw .")]).mistakes


def test_a_table_is_not_taken_for_its_column_names(trained, trained_intents):
    table = pd.DataFrame({"text": ["Ana left", "Bo left"]})
    for model in (Tagger.from_pretrained(trained()), Classifier.from_pretrained(trained_intents())):
        with pytest.raises(DemoTrainerError, match="Pass its column"):
            model(table)
        assert len(model(table["text"])) == 2


def test_a_run_with_stored_rules_resumes_with_the_same_file(base, tmp_path):
    written = {"id": {"patterns": [r"A\d"]}}
    trainer = tiny.trainer(base(), WHOLE, tmp_path, rules=written)
    trainer.save_model()
    replace(trainer.demonstration, rules=Rules(written)).save_pretrained(tmp_path)
    check_same_run(tmp_path, trainer.run, trainer.demonstration)
    with pytest.raises(DemoTrainerError, match="differs in rules"):
        other = replace(trainer.demonstration, rules=read_rules({"id": {"patterns": ["B"]}}))
        check_same_run(tmp_path, trainer.run, other)
