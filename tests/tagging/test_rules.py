"""Rules on their way from the settings, through a checkpoint, to predictions and scores."""

import json
import shutil
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from demo_trainer import Demonstration, DemoTrainerError, Tagger
from demo_trainer.analysis.evaluation import evaluate_tagger
from demo_trainer.cli.main import main
from demo_trainer.data.rules import read_rules
from tests import tiny

RULES = {
    "LOC": {"names": ["Toyota"]},  # The support set calls it ORG.
    "id": {"patterns": [r"ORD-\d+", r"room (?P<entity>\d+)"]},
    "<img>|{{x}}": {"names": ["<script>"], "patterns": ["(a+)+$"]},
}
TEXT = "Marie Curie left Toyota for room 12 (#ORD-7)."
GOLD = [tiny.row("Toyota/B-LOC room 12/B-id ORD-7/B-id ORD-8/B-id")]


def certain(entities):
    return [(one["word"], one["entity_group"]) for one in entities if one["score"] == 1]


@pytest.fixture(scope="module")
def folder(built_once, trained, support):
    def train(folder):
        settings = {"learning_rate": 1e-5, "save_strategy": "steps", "save_steps": 1}
        trainer = tiny.trainer(trained(), support, folder, rules=RULES, **settings)
        trainer.train()
        trainer.save_model()

    return built_once("with-rules", train)


@pytest.mark.parametrize("decoder", ["spans", "argmax"])
def test_matches_come_first_and_the_model_tags_the_rest(folder, trained, decoder):
    assert Tagger.from_pretrained(trained()).predict_tags([["Toyota", "will", "hire"]])[0][0] == "B-ORG"
    tagger = Tagger.from_pretrained(folder, decoder=decoder)
    entities = tagger(TEXT)
    assert certain(entities) == [("Toyota", "LOC"), ("12", "id"), ("ORD-7", "id")]
    assert entities[0]["word"] == "Marie Curie" and "id" in tagger.types
    assert certain(tagger(TEXT, threshold=1)) == certain(entities)
    assert tagger.predict_tags([GOLD[0]["tokens"]]) == [GOLD[0]["ner_tags"]]


def test_evaluation_counts_the_matches(folder, support, tmp_path, caplog):
    during = tiny.trainer(folder, support, tmp_path).predict(GOLD).metrics
    after = evaluate_tagger(Tagger.from_pretrained(folder), GOLD).scores
    assert during["test_id_f1"] == during["test_LOC_recall"] == after["id_f1"] == after["LOC_recall"] == 1
    assert "count as missed" not in caplog.text


def test_a_pattern_that_would_backtrack_returns(folder):
    assert certain(Tagger.from_pretrained(folder)("a" * 200 + "!")) == []


def test_the_card_counts_the_rules_and_their_types_stay_text(folder):
    page = MarkdownIt().enable("table").render((folder / "README.md").read_text())
    assert "<td>&lt;img&gt;|{{x}}</td>\n<td>1</td>\n<td>1</td>" in page
    assert "<img" not in page and "<script" not in page


def test_only_rules_make_a_plain_record_version_2(support, tmp_path):
    plain = Demonstration.from_dataset(support, tiny.tokenizer())
    for one, version in ((plain, 1), (replace(plain, rules=read_rules(RULES)), 2)):
        assert json.loads(one.save_pretrained(tmp_path).read_text())["format_version"] == version
        assert Demonstration.from_pretrained(tmp_path) == one


@pytest.mark.parametrize(
    "rules", [None, ["x"], {"id": "x"}, {"id": {"patterns": ["("]}}, {"id": {"names": __file__}}]
)
def test_damaged_rules_are_refused_and_name_no_file_to_read(folder, tmp_path, rules):
    record = json.loads((folder / "demonstration.json").read_text())
    (tmp_path / "demonstration.json").write_text(json.dumps({**record, "rules": rules}))
    with pytest.raises(DemoTrainerError, match=r"is damaged.*'rules'"):
        Demonstration.from_pretrained(tmp_path)


def test_further_training_keeps_the_rules_unless_it_gets_others(folder, support, tmp_path):
    other = {"ORG": {"names": ["Acme"]}}
    for given, kept in ((None, RULES), (other, other), ({}, {})):
        assert tiny.trainer(folder, support, tmp_path, rules=given).demonstration.rules == read_rules(kept)


def test_resuming_needs_the_same_rules(folder, trained, support, tmp_path):
    stopped = str(shutil.copytree(folder / "checkpoint-1", tmp_path / "checkpoint-1"))
    with pytest.raises(DemoTrainerError, match="differs in rules"):
        tiny.trainer(trained(), support, tmp_path).train(stopped)
    trainer = tiny.trainer(trained(), support, tmp_path, rules=RULES, learning_rate=1e-5)
    assert trainer.train(stopped).global_step == 2
    assert ("12", "id") in certain(trainer.predictor()(TEXT))


def test_the_command_line(base, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/rules.yaml").write_text("part:\n  names: parts.txt\n  patterns: ['X\\d']\n")
    (tmp_path / "shop/parts.txt").write_text("Anvil Pro\n")
    flags = "--rules shop/rules.yaml --max_steps 1 --save_strategy no --output_dir out"
    main(["train", "--model_name_or_path", str(base()), *flags.split()])
    shutil.rmtree(tmp_path / "shop")
    main(["predict", "out", "Anvil Pro #X1", "--format", "conll"])
    main(["inspect", "out"])
    printed = capsys.readouterr().out
    assert "Anvil\tB-part\nPro\tI-part\n#\tO\nX1\tB-part\n" in printed and "part: X\\d" in printed
    with pytest.raises(SystemExit, match=r"^error: .*rules.yaml: cannot be read"):
        main(["train", *flags.split()])
