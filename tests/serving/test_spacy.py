import shutil

from tests.processes import python

# A process of its own, in which spaCy has to find the component by its entry point.
PIPELINE = """
import shutil, sys
import demo_trainer.serving.spacy_component
assert "torch" not in sys.modules
import spacy

nlp = spacy.blank("en")
nlp.add_pipe("entity_ruler").add_patterns([{"label": "CAPITAL", "pattern": "Warsaw"}])
assert "transformers" not in sys.modules
for name in ("tagger", "classifier"):
    nlp.add_pipe("demo_trainer", name=f"my_{name}", config={"model": name})
nlp.to_disk("pipeline")
for name in ("tagger", "classifier"):
    shutil.rmtree(name)
first, second, empty = spacy.load("pipeline").pipe(["Marie Curie left Warsaw.", "money back", ""])
print([(one.text, one.label_) for one in first.ents], max(second.cats, key=second.cats.get))
"""


def test_a_pipeline_is_saved_loaded_and_run(trained, trained_intents, tmp_path):
    shutil.copytree(trained(), tmp_path / "tagger")
    shutil.copytree(trained_intents(), tmp_path / "classifier")
    printed = python("-c", PIPELINE, cwd=tmp_path, fresh=True)
    assert printed.strip() == "[('Marie Curie', 'PER'), ('Warsaw', 'CAPITAL')] refund"
