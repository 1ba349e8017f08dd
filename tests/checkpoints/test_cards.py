import re

import pytest
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt

from demo_trainer import Tagger
from demo_trainer.checkpoints.card_files import was_edited
from tests import tiny
from tests.checkpoints.stand_in import TOKEN
from tests.processes import ROOT


def test_a_card_describes_its_run(base, support, held_out, tmp_path):
    trainer = tiny.trainer(base(), support, tmp_path, max_steps=40, seed=7, demo_attention="shared")
    trainer.train()
    scores = trainer.predict(held_out).metrics
    trainer.save_model()
    trainer.create_model_card(license="mit", finetuned_from="some/encoder")
    card = ModelCard.load(tmp_path / "README.md")
    assert (card.data.pipeline_tag, card.data.base_model) == ("token-classification", "some/encoder")
    assert card.data.license == "mit" and str(base()) not in card.content
    assert {one.metric_type: one.metric_value for one in card.data.eval_results} == {
        name: scores[f"test_{name}"] for name in ("f1", "precision", "recall")
    }
    facts = (
        "I-PER",
        "| 20 sentences |",
        "Training seed | 7",
        "none was used",
        "30 test sentences",
        "shared attention",
    )
    assert [fact for fact in (trainer.demonstration.text, *facts) if fact not in card.text] == []


def test_scores_of_earlier_weights_are_not_reported(base, support, held_out, tmp_path):
    trainer = tiny.trainer(base(), support, tmp_path)
    trainer.predict(held_out)
    trainer.train()
    trainer.save_model()
    assert ModelCard.load(tmp_path / "README.md").data.eval_results is None


def test_the_usage_code_runs(hub, trained):
    Tagger.from_pretrained(trained()).push_to_hub("someone/tagger", token=TOKEN, private=False)
    card = hub.repos["someone/tagger"].files()["README.md"].decode()
    found = []
    for code in re.findall(r"```python\n(.*?)```", card, re.DOTALL):
        exec(code, names := {})
        found.append(tiny.spans(names["entities"]))
    ours, stock = found
    text = "Ada Lovelace was born in London."
    assert ours and ours == tiny.spans(Tagger.from_pretrained(trained())(text))
    assert stock == tiny.spans(Tagger.from_pretrained(trained(), decoder="argmax")(text))


def test_users_text_stays_text(base, tmp_path):
    words = ["```", "<script>", "{{x}}", "{%", "\n---\n#", "![a](b)"]
    support = [{"tokens": words, "ner_tags": ["B-<img>|`{{y}}`", *"OOOOO"]}]
    trainer = tiny.trainer(base(), support, tmp_path)
    trainer.predict(support)
    trainer.save_model()
    card = ModelCard.load(tmp_path / "README.md")
    page = MarkdownIt().enable("table").render(card.text)
    assert card.data.pipeline_tag == "token-classification" and trainer.demonstration.text in card.text
    assert not re.search("<script|<img|<hr", page) and page.count("<h1>") == 1
    assert "<td>&lt;img&gt;|`{{y}}`</td>" in page


@pytest.mark.parametrize("edit", [lambda card: card.replace("## Limits", "## Caveats"), lambda card: "Mine."])
def test_an_edited_card_is_kept(base, support, tmp_path, edit):
    trainer, path = tiny.trainer(base(), support, tmp_path), tmp_path / "README.md"
    trainer.save_model()
    untrained = path.read_text()
    trainer.train()
    trainer.save_model()
    assert path.read_text() != untrained
    path.write_text(edited := edit(path.read_text()))
    trainer.save_model()
    Tagger.from_pretrained(tmp_path).save_pretrained(tmp_path / "copy")
    assert path.read_text() == (tmp_path / "copy/README.md").read_text() == edited
    assert (tmp_path / "README.generated.md").exists()


def test_the_published_cards_are_generated_and_have_scores():
    paths = sorted(ROOT.glob("model_cards/*-ner.md"))
    assert paths and all(ModelCard.load(path).data.eval_results and not was_edited(path) for path in paths)
