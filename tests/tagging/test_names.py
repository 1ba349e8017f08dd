"""The types' names as the prior of the fit, and the language that picks the model."""

import json
import shutil
from types import SimpleNamespace

import pytest
import torch

from demo_trainer import DemoTrainer, DemoTrainerError, Tagger, train_tagger
from demo_trainer.analysis.evaluation import evaluate_tagger
from demo_trainer.classification.pooling import MULTILINGUAL_ENCODER
from demo_trainer.cli.main import main
from demo_trainer.modeling.languages import detect_language
from demo_trainer.modeling.names import NameEncoder
from demo_trainer.tagging import head
from demo_trainer.tagging.head import Evidence
from demo_trainer.tagging.labels import LabelSet
from demo_trainer.tagging.prior import Prior, fit_head, name_vectors
from tests import tiny

WORDS = {"LOC": ["location"], "ORG": ["organization"], "PER": ["person"]}
GERMAN = [
    "Die Regierung hat [Berlin](Ort) am Montag verlassen.",
    "Wir haben gestern mit [Anna](Person) gesprochen.",
]

# A state has a dimension for O, for each of two types, and for a mention's first word.
LABELS = LabelSet(["O", "B-a", "I-a", "B-b", "I-b"])
STATES = torch.tensor([[1.0, 0, 0, 0], [0, 1, 0, 1], [0, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 0]])
HEADS = {
    "mention.weight": torch.tensor([[4.0, 0, 0, 0], [0, 2, 2, 3], [0, 5, 5, -3]]),
    "mention.bias": torch.zeros(3),
    "name.weight": torch.tensor([[4.0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]),
    "name.bias": torch.zeros(3),
}


def prior(vectors):
    return Prior(SimpleNamespace(heads=HEADS), LABELS, vectors)


def evidence(*labels):
    noise = 0.05 * torch.randn(len(labels), 4, generator=torch.Generator().manual_seed(0))
    return Evidence(
        STATES[list(labels)] + noise, torch.eye(5, dtype=torch.bool)[list(labels)], torch.ones(len(labels))
    )


def test_the_names_alone_give_each_label():
    assert prior(torch.eye(2)).head()(STATES).argmax(dim=1).tolist() == [0, 1, 2, 3, 4]


def test_misleading_names_lose_their_say_and_right_ones_keep_it():
    seen, swapped = evidence(*[0, 0, 1, 3] * 3), prior(torch.eye(2).flip(0))
    assert swapped.trust(seen).tolist() == [0, 0] and prior(torch.eye(2)).trust(seen).tolist() == [1, 1]
    torch.testing.assert_close(fit_head(seen, LABELS, swapped), fit_head(seen, LABELS, prior(None)))


def test_a_name_of_two_words_is_whole_though_every_example_has_one():
    fitted = fit_head(evidence(*[0, 0, 1, 3] * 3), LABELS, prior(None))
    assert fitted(STATES).argmax(dim=1).tolist() == [0, 1, 2, 3, 4]


def test_a_fit_that_starts_from_the_last_one_is_quicker_and_the_same(monkeypatch):
    calls, loss = [], head.Evidence.loss
    monkeypatch.setattr(head.Evidence, "loss", lambda *given: calls.append(1) or loss(*given))
    seen = evidence(*[0, 1, 2, 3] * 3)
    first = head.fit_to_states(seen, LABELS)
    from_zero = len(calls)
    again = head.fit_to_states(seen, LABELS, start=first)
    assert len(calls) - from_zero < from_zero / 2 and again.weight.dtype == torch.float32
    torch.testing.assert_close(again(seen.states), first(seen.states), atol=0.1, rtol=0)


def test_names_that_say_nothing_are_left_out_and_abbreviations_are_read(base):
    types = ["T1", "LABEL_3", "PER", "person", "order_id", "x"]
    vectors = name_vectors(NameEncoder(str(base())), types, {"x": ["order id"]})
    assert not vectors[:2].any() and vectors[2].any()
    torch.testing.assert_close(vectors[[2, 4]], vectors[[3, 5]])


def test_label_words_alone_give_a_tagger(warm, support, tmp_path):
    flags = [f"--model_name_or_path={warm}", f"--output_dir={tmp_path / 'right'}"]
    main(["train", *flags, "--label_words", json.dumps(WORDS)])
    right = Tagger.from_pretrained(tmp_path / "right")
    assert (right.run.sentences, right.run.names) == (0, WORDS)
    assert "from these names alone" in (tmp_path / "right/README.md").read_text()
    words = {"PER": WORDS["LOC"], "LOC": WORDS["ORG"], "ORG": WORDS["PER"]}
    rotated = train_tagger(None, words, args=tiny.config(tmp_path / "rotated", max_steps=-1), model=warm)
    assert (
        evaluate_tagger(right, support).scores["f1"]
        > 0.4
        > 0.2
        > evaluate_tagger(rotated, support).scores["f1"]
    )


@pytest.mark.parametrize("has_support", [False, True])
def test_label_words_without_a_name_head_or_text_are_refused(base, support, tmp_path, has_support):
    given = (support if has_support else None, WORDS)
    with pytest.raises(DemoTrainerError, match="need a warm start with a name head"):
        train_tagger(*given, args=tiny.config(tmp_path), model=base())
    assert not any(tmp_path.iterdir())


def test_a_type_that_was_looked_for_and_not_found_is_known_by_its_words(warm, support, tmp_path):
    rows = [{**tiny.row("Marie/B-PER Curie/I-PER left ."), "labelled_types": ["LOC", "PER"]}]
    trainer = DemoTrainer(warm, tiny.config(tmp_path, max_steps=-1), train_dataset=rows, label_words=WORDS)
    trainer.train()
    assert trainer.labels.types == ["LOC", "PER"] and trainer.evaluate(support)["eval_LOC_recall"] > 0


def test_layers_are_trained_from_a_fitted_head_and_the_names_can_be_left_out(warm, support, tmp_path):
    for names_as_prior in (True, False):
        trainer = tiny.trainer(warm, support, tmp_path, learning_rate=0.0, names_as_prior=names_as_prior)
        trainer.train()
        assert trainer.run.head == "started" and bool(trainer.run.names) == names_as_prior
        assert trainer.evaluate(support)["eval_f1"] > 0.6


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (GERMAN, "de"),
        (["張三曾任北京大學教授。"], "zh"),
        (["El Gobierno anunció ayer una nueva ley en Madrid."], "es"),
        (
            [
                "SOCCER - JAPAN GET LUCKY WIN",
                "Bayern Munich 2 Werder Bremen 1",
                "He said on Monday that it was so.",
            ],
            "en",
        ),
        (["person", "city", "order id"], "en"),
        (["Ada"], "en"),
        ([], "en"),
    ],
    ids=range(7),
)
def test_the_language_of_a_few_texts(texts, language):
    assert detect_language(texts) == language


def test_the_language_picks_the_model_unless_one_is_named(base, tmp_path, monkeypatch, caplog):
    for name in ("roberta", "xlm-roberta"):
        shutil.copytree(base(name), tmp_path / f"FacebookAI/{name}-base")  # A folder wins over a Hub id.
    monkeypatch.chdir(tmp_path)
    caplog.set_level("INFO", "demo_trainer")
    (tmp_path / "train.txt").write_text("\n".join(GERMAN), encoding="utf-8")
    main(["train", "--train_file=train.txt", "--max_steps=1", "--output_dir=out"])
    assert Tagger.from_pretrained("out").model.config.model_type == "xlm-roberta"
    card = (tmp_path / "out/README.md").read_text()
    assert "language: de" in card and "| Language of the text | de |" in card
    rows = [tiny.row("Die Regierung hat Berlin/B-LOC am Montag verlassen .")]
    assert tiny.trainer(None, rows, "other").model.config.model_type == "xlm-roberta"
    assert tiny.trainer("FacebookAI/roberta-base", rows, "other").run.language is None


def test_the_language_picks_a_classifiers_model_too(base, tmp_path, monkeypatch):
    shutil.copytree(base("xlm-roberta"), tmp_path / MULTILINGUAL_ENCODER)
    monkeypatch.chdir(tmp_path)
    rows = [
        {"text": "Ich möchte mein Geld zurück.", "label": "a"},
        {"text": "Wo bleibt mein Paket?", "label": "b"},
    ]
    trainer = tiny.prompt_trainer(None, rows, "out", method="contrastive")
    assert (trainer.model.config.model_type, trainer.run.language) == ("xlm-roberta", "de")
