from demo_trainer.analysis.agreement import compare_by_word
from demo_trainer.data.rows import read_sentences
from demo_trainer.experiments.raw_text import measure_raw_text
from tests import tiny


def test_a_model_that_reads_words_agrees_with_the_pipeline_on_spaced_text(base, support, tmp_path):
    settings = {"tokenization": "words", "decoder": "argmax", "demo_attention": "full", "max_steps": 60}
    trainer = tiny.trainer(base("roberta"), support, tmp_path, **settings)
    trainer.train()
    trainer.save_model()
    found = compare_by_word(tmp_path, read_sentences(support))
    assert found["differing_sentences"] == 0
    assert found["tagger_f1"] == found["pipeline_f1"] == found["pipeline_word_f1"] > 0.9


def test_words_are_scored_as_they_are_and_as_prose(trained, support):
    found = measure_raw_text(trained(), read_sentences(support)[:3])
    assert found["words_f1"] == 1 and min(found["tagger_f1"], found["pipeline_f1"]) > 0.5
