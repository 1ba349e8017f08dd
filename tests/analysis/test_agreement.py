from demo_trainer.analysis.agreement import compare_with_pipeline
from demo_trainer.data.sentences import read_sentences


def test_agreement_and_a_known_difference(trained, support):
    same = compare_with_pipeline(trained("roberta"), read_sentences(support), ["spaced"])["spaced"]
    assert (same["differing_sentences"], same["entity_agreement"]) == (0, 1)
    assert same["tagger_f1"] == same["pipeline_f1"] == same["pipeline_word_f1"] > 0.9

    # To the stock pipeline, `(Toyota` is one word, with the label of its bracket.
    bracketed = [{"tokens": ["the", "(", "Toyota", ")"], "ner_tags": ["O", "O", "B-ORG", "O"]}]
    other = compare_with_pipeline(trained("xlm-roberta"), read_sentences(bracketed), ["punctuated"])[
        "punctuated"
    ]
    assert other["differing_sentences"] == 1 and other["pipeline_f1"] < other["tagger_f1"]
