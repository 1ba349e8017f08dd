import shutil

import pytest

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


def pipeline(model):
    import spacy

    import demo_trainer.serving.spacy_factory  # noqa: F401

    nlp = spacy.blank("en")
    nlp.add_pipe("demo_trainer", config={"model": str(model)})
    return nlp


def evaluate(nlp, annotated):
    from spacy.training import Example

    return nlp.evaluate([Example.from_dict(nlp.make_doc(text), gold) for text, gold in annotated.items()])


def test_a_tagger_has_labels_and_scores(trained):
    nlp = pipeline(trained())
    assert nlp.pipe_labels == {"demo_trainer": ["LOC", "ORG", "PER"]}
    scores = evaluate(nlp, {"Marie Curie left Warsaw.": {"entities": [(0, 11, "PER")]}})
    assert (scores["ents_p"], scores["ents_r"]) == (0.5, 1)


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_classifier_has_labels_and_scores(trained_intents, multi_label):
    nlp = pipeline(trained_intents(multi_label))
    labels = nlp.get_pipe("demo_trainer").labels
    assert sorted(labels) == ["defect", "refund", "where_is_order"]
    refund = {"cats": {label: float(label == "refund") for label in labels}}
    scores = evaluate(nlp, {"money back": refund, "it broke": refund})
    assert scores["cats_micro_f"] == 0.5 and scores["cats_f_per_type"]["refund"]["p"] == 1
