import itertools
import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demo_trainer import Demonstration, DemoTrainer, DemoTrainerError, Tagger, load_corpus
from demo_trainer.cli.main import main
from demo_trainer.tagging.labels import LabelSet
from demo_trainer.tagging.lattice import Lattice
from tests import tiny
from tests.tagging.test_tagger import capitals_tagger

BIO = LabelSet(["O", "B-A", "I-A", "B-Z", "I-Z"])


def every_segmentation(lattice):
    """Each list of segments, with its total, by brute force."""
    for tags in itertools.product(range(5), repeat=len(lattice.outside)):
        if all(at and tags[at - 1] in (tag, tag - 1) for at, tag in enumerate(tags) if tag in (2, 4)):
            segments = [(start, end, "AZ".index(type_)) for start, end, type_ in BIO.decode(tags)]
            total = sum(lattice.outside[at] for at, tag in enumerate(tags) if tag == 0)
            for start, end, type_ in segments:
                total += lattice.opens[start, type_] + lattice.continues[start + 1 : end, type_].sum()
                total += lattice.closes[end - 1]
            yield segments, total


@given(st.integers(0, 4), st.integers(0, 10**6))
def test_it_finds_the_best_segmentation_and_each_spans_probability(length, seed):
    rng = np.random.default_rng(seed)
    lattice = Lattice(*(rng.normal(size=shape) for shape in (length, (length, 2), (length, 2), length)))
    every, best = list(every_segmentation(lattice)), lattice.best()
    assert best == max(every, key=lambda one: one[1])[0]
    whole = sum(np.exp(total) for _, total in every)
    expected = [sum(np.exp(total) for own, total in every if one in own) / whole for one in best]
    assert lattice.probabilities(best) == pytest.approx(expected)


@pytest.mark.parametrize("decoder", ["spans", "argmax"])
@pytest.mark.parametrize("gap", ["\n", "\r\n", "\r", " \n\n ", "\u2028"])
def test_no_entity_crosses_a_line_break(base, support, decoder, gap):
    plain = capitals_tagger(base, support)
    tagger = Tagger(plain.model, plain.tokenizer, decoder=decoder)
    text = gap.join(["", "ORD-1", "ORD-2", "Raj Patel", ""])
    assert [one["word"] for one in tagger(text)] == ["ORD-1", "ORD-2", "Raj Patel"]


def test_a_type_whose_labelled_mention_crosses_one_may(base, tmp_path):
    rows = [{"text": "Ask Ana\nat 1 Elm St\nOslo now", "spans": [[4, 7, "person"], [11, 24, "address"]]}]
    (tmp_path / "train.jsonl").write_text(json.dumps(rows[0]))
    support = load_corpus(tmp_path / "train.jsonl")
    assert support[0]["line_starts"] == [2, 6]
    trainer = tiny.trainer(base(), support, tmp_path / "out", max_steps=40)
    trainer.train()
    trainer.save_model()
    tagger = Tagger.from_pretrained(tmp_path / "out")
    assert tagger.demonstration.decoding.multiline_types == ("address",)
    assert [one["word"] for one in tagger(rows[0]["text"])] == ["Ana", "1 Elm St\nOslo"]


def test_evaluation_sees_line_breaks_as_prediction_does(trained, tmp_path):
    rows = load_corpus(
        [
            {
                "text": "Marie\nCurie left Warsaw to study physics in Paris .",
                "spans": [[0, 5, "PER"], [6, 11, "PER"], [17, 23, "LOC"], [44, 49, "LOC"]],
            }
        ]
    )
    trainer = DemoTrainer(trained(), tiny.config(tmp_path))
    assert trainer.evaluate(rows)["eval_PER_f1"] == 1
    assert trainer.evaluate(rows.remove_columns(["line_starts", "text", "spans"]))["eval_PER_f1"] == 0


def test_a_threshold_leaves_out_what_scores_below_it(trained, capsys):
    tagger, text = Tagger.from_pretrained(trained()), "Marie Curie left Warsaw for Toyota ."
    found = sorted(tagger(text), key=lambda one: one["score"])
    assert len(found) == 3 and 0 < found[0]["score"] < found[1]["score"] < 1
    kept = [one for one in tagger(text) if one != found[0]]
    assert tagger(text, threshold=found[1]["score"]) == tagger([text], threshold=found[1]["score"])[0] == kept
    main(["predict", str(trained()), text, "--threshold", str(found[1]["score"])])
    assert capsys.readouterr().out.count("](") == 2
    with pytest.raises(DemoTrainerError, match="give 0 to 1"):
        tagger(text, threshold=80)


def test_longer_training_does_not_make_the_scores_surer(base, support, tmp_path):
    found = {}
    for decoder, steps in itertools.product(("spans", "argmax"), (60, 150)):
        trainer = tiny.trainer(
            base(), support, tmp_path, max_steps=steps, decoder=decoder, lr_scheduler_type="constant"
        )
        trainer.train()
        found[decoder, steps] = np.mean(
            [one["score"] for one in trainer.predictor()("Marie Curie left Warsaw .")]
        )
    assert found["argmax", 150] > max(found["argmax", 60], 0.99)
    assert found["spans", 150] == pytest.approx(found["spans", 60], abs=0.02) and found["spans", 150] < 0.99


@pytest.mark.parametrize(
    ("tokenization", "decoder", "version"),
    [("text", "spans", 3), ("words", "spans", 2), ("words", "argmax", 1)],
)
def test_only_a_record_that_needs_it_has_a_new_version(
    base, support, tmp_path, tokenization, decoder, version
):
    trainer = tiny.trainer(base(), support, tmp_path, decoder=decoder, tokenization=tokenization)
    trainer.train()
    trainer.save_model()
    assert json.loads((tmp_path / "demonstration.json").read_text())["format_version"] == version
    assert asdict(Demonstration.from_pretrained(tmp_path)) == asdict(trainer.demonstration)


@pytest.mark.parametrize(
    "change",
    [
        {"decoder": "beam"},
        {"temperature": 0},
        {"span_cost": "2"},
        {"multiline_types": "PER"},
        {"cut_costs": [1]},
    ],
)
def test_damaged_decoding_is_refused(trained, tmp_path, change):
    record = json.loads((trained() / "demonstration.json").read_text())
    (tmp_path / "demonstration.json").write_text(
        json.dumps({**record, "decoding": record["decoding"] | change})
    )
    with pytest.raises(DemoTrainerError, match="is damaged"):
        Demonstration.from_pretrained(tmp_path)
