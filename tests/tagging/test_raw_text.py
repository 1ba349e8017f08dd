"""What is scored is what is served, on text as people write it."""

import copy
import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file

from demo_trainer import Classifier, Demonstration, DemoTrainer, Tagger, load_corpus
from demo_trainer.analysis.evaluation import evaluate_tagger, uncovered_share
from demo_trainer.data.rows import read_sentences
from demo_trainer.data.schemes import Span
from demo_trainer.data.sentences import Sentence
from demo_trainer.demonstrations.decoding import Decoding
from demo_trainer.experiments.raw_text import as_prose
from demo_trainer.tagging.decoding import Decoder, Tagged, new_decoding
from demo_trainer.tagging.encoding import Encoder
from demo_trainer.tagging.labels import LabelSet
from demo_trainer.tagging.layout import unwrapped
from tests import tiny
from tests.processes import ROOT

STORED = ROOT / "tests/checkpoints/released/v2-bert-spans"
NAMES = {"Marie Curie": "PER", "Warsaw": "LOC", "Paris": "LOC", "Toyota": "ORG", "Par": "LOC", "Curie": "PER"}
BETWEEN = ["", " ", " ", "/", "-", ".", "\n", "\r\n", " left ", "\u200b", " (", "), ", "é", "👍🏽"]
PIECES = st.lists(st.tuples(st.sampled_from(BETWEEN), st.sampled_from(sorted(NAMES))), min_size=1, max_size=5)
GLUED = [
    "For the claimant: Mr.[Daniel Okafor](person), of counsel",
    "1.[Altavia](company) and 2.[Norvik Tools](company) appeared.",
    "[東京](place)に行く, or [Anna](person)s bok",
]


def row_of(pieces):
    text, spans = "", []
    for gap, name in pieces:
        text += gap + name
        spans.append({"start": len(text) - len(name), "end": len(text), "label": NAMES[name]})
    return {"text": text, "spans": spans}


@pytest.fixture(scope="module", params=["roberta", "xlm-roberta", "stored"])
def scorers(request, trained, tmp_path_factory):
    folder = STORED if request.param == "stored" else trained(request.param)
    return Tagger.from_pretrained(folder), DemoTrainer(folder, tiny.config(tmp_path_factory.mktemp("out")))


@settings(max_examples=15)
@given(texts=st.lists(PIECES, min_size=1, max_size=4))
def test_the_reported_score_is_that_of_what_predict_returns(scorers, texts):
    (tagger, trainer), rows = scorers, [row_of(pieces) for pieces in texts]
    gold = {(at, *span.values()) for at, row in enumerate(rows) for span in row["spans"]}
    found = {(at, *span) for at, row in enumerate(rows) for span in tiny.spans(tagger(row["text"]))}
    served = pytest.approx(2 * len(gold & found) / (len(gold) + len(found)))
    corpus = load_corpus(rows)
    assert evaluate_tagger(tagger, corpus).scores["f1"] == served
    assert trainer.evaluate(corpus)["eval_f1"] == served


def test_a_corpus_keeps_its_text_and_its_spans_as_labelled():
    spans = [{"start": 0, "end": 3, "label": "person"}, {"start": 8, "end": 10, "label": "place"}]
    corpus = load_corpus([{"text": "김하늘은 어제 대전에서\n왔다.", "entities": spans}])
    assert (corpus[0]["text"], corpus[0]["spans"]) == ("김하늘은 어제 대전에서\n왔다.", spans)
    assert corpus[0]["tokens"][:2] == ["김하늘", "은"] and tiny.tags_of(corpus)[0][:2] == ["B-person", "O"]
    assert load_corpus(corpus).to_list() == corpus.to_list()
    assert "text" not in load_corpus([tiny.row("Ada/B-PER left")]).column_names


def test_the_spans_of_a_dataset_decide_over_its_tags():
    row = load_corpus(["[Ada](PER) left Oslo."])[0]
    changed = {
        **row,
        "ner_tags": ["B-PER", "O", "O", "O"],
        "spans": [{"start": 9, "end": 12, "label": "LOC"}],
    }
    for rows in ([changed], [{"text": changed["text"], "spans": changed["spans"]}]):
        assert read_sentences(rows)[0].character_spans() == [Span(9, 12, "LOC")]


@pytest.mark.parametrize("name", ["bert", "roberta", "xlm-roberta"])
def test_an_entity_may_start_or_end_inside_a_word(base, tmp_path, name):
    support = load_corpus(GLUED)
    trainer = tiny.trainer(base(name), support, tmp_path, max_steps=80, demo_mode="none")
    trainer.train()
    found = [[one["word"] for one in own] for own in trainer.predictor()(support["text"])]
    assert found == [["Daniel Okafor"], ["Altavia", "Norvik Tools"], ["東京", "Anna"]]


def test_the_support_set_says_how_readily_a_word_is_cut(base, tmp_path):
    def cost_at_marks(rows):
        return tiny.trainer(base(), load_corpus(rows), tmp_path).demonstration.decoding.cut_costs[0]

    addresses = ["Write to [ada.byron@example.org](email) or [a-b@c.de](email)."]
    assert cost_at_marks(GLUED) < cost_at_marks([tiny.row("Ada/B-PER left")]) < cost_at_marks(addresses)


def decoded(text, tags, sure=0.98, tokenized_as=None):
    """The entities of a model that gives each word or mark of the text its tag."""
    labels, tokenizer = LabelSet(["O", "B-X", "I-X"]), tiny.tokenizer("roberta")
    record = replace(Demonstration.empty(tokenizer, labels.names, 512), tokenization="text")
    (tokenized,) = Encoder(tokenizer, record).tokenize([tokenized_as or text])
    marked = [tags[start] if start < end else "O" for start, end in tokenized.units]
    ids = ["OBI".index(tag) for tag in marked]
    probabilities = np.eye(3)[ids] * sure + (1 - sure) / 3
    decoder = Decoder(
        labels, replace(new_decoding("spans", knows_begins=True), cut_costs=(1, 7)), None, "text"
    )
    return {
        text[start:end]: score
        for (start, end, _), score in decoder.entities(probabilities, tokenized).items()
    }


def tags_for(text, *names):
    tags = ["O"] * len(text)
    for name in names:
        start = text.index(name)
        tags[start : start + len(name)] = ["B", *"I" * (len(name) - 1)]
    return tags


@pytest.mark.parametrize(
    ("text", "name", "found"),
    [
        ("The agreement was signed on Monday by Margaret\nHolloway.", "Margaret\nHolloway", None),
        ("It was written by Linden-\r\nberg", "Linden-\r\nberg", None),
        ("Guests\nAda Byron\nAlan Turing", "Ada Byron\nAlan Turing", ["Ada Byron", "Alan Turing"]),
        ("The agreement was signed on Monday by Ada\n\nByron", "Ada\n\nByron", ["Ada", "Byron"]),
        ("The agreement was signed on Monday by Ada\n2. Byron", "Ada\n2. Byron", ["Ada", "2. Byron"]),
    ],
    ids=range(5),
)
def test_a_name_crosses_the_line_ends_of_wrapped_prose_and_no_others(text, name, found):
    assert list(decoded(text, tags_for(text, name), sure=0.999)) == (found or [name])
    assert len(unwrapped(text)) == len(text)


def test_two_names_side_by_side_are_two_and_a_long_one_scores_high():
    text = "Ada Byron Royal Bank of Scotland"
    found = decoded(text, tags_for(text, "Ada Byron", "Royal Bank of Scotland"), sure=0.99999)
    assert list(found) == ["Ada Byron", "Royal Bank of Scotland"] and min(found.values()) > 0.98


def test_a_space_that_is_written_as_markup_does_not_part_a_name():
    text = "Irene&nbsp;Vogel works&nbsp;"
    assert list(decoded(text, tags_for(text, "Irene", "Vogel"))) == ["Irene&nbsp;Vogel"]


def test_in_a_list_of_words_an_entity_is_whole_words():
    text = "the Berlin-based firm"
    assert list(decoded(text, tags_for(text, "Berlin"))) == ["Berlin"]
    assert list(decoded(text, tags_for(text, "Berlin-"))) == ["Berlin"]
    assert set(decoded(text, tags_for(text, "Berlin"), tokenized_as=text.split())) <= {"Berlin-based"}
    assert list(decoded(text, tags_for(text, "Berlin-base"), tokenized_as=text.split())) == ["Berlin-based"]


def test_io_tags_put_no_cap_on_a_long_names_score():
    labels, tokenizer = LabelSet(["O", "I-X"]), tiny.tokenizer()
    record = replace(Demonstration.empty(tokenizer, labels.names, 512), tokenization="text")
    (tokenized,) = Encoder(tokenizer, record).tokenize(["Marie Curie Paris"])
    sure = np.array([[1e-6, 1]] * 3)
    (score,) = Decoder(labels, Decoding("spans", 2.0, 1.0), None, "text").entities(sure, tokenized).values()
    assert score > 0.99


def test_a_long_document_is_read_in_blocks_and_nothing_is_lost(trained, monkeypatch):
    tagger, text = Tagger.from_pretrained(trained()), "Marie Curie left Warsaw .\n\n" * 40
    monkeypatch.setattr("demo_trainer.tagging.blocks.BLOCK_LENGTH", 300)
    monkeypatch.setattr(
        tagger, "read", lambda inputs, _, read=tagger.read: sizes.extend(map(len, inputs)) or read(inputs)
    )
    sizes = []
    found = tagger(text)
    assert sum(sizes) == len(text) and max(sizes) <= 300
    assert [one["start"] for one in found if one["word"] == "Marie Curie"] == list(range(0, len(text), 27))


@pytest.mark.parametrize("types", [3, 30])
def test_a_demonstration_takes_a_quarter_of_the_window_at_most(base, tmp_path, types):
    rows = [tiny.row(f"{'so ' * 40}Ada/B-T{at} left") for at in range(types)]
    record = tiny.trainer(base(), rows, tmp_path).demonstration
    assert 0 < len(record.input_ids) <= math.ceil(record.max_length / 4) and len(record.labels) == types + 1


def test_a_mention_leaks_if_any_character_is_uncovered_whatever_the_type():
    sentence = Sentence.from_text("Ada Byron met Okafor", [Span(0, 9, "PER"), Span(14, 20, "PER")])
    whole = Tagged.of(sentence, {Span(0, 3, "LOC"): 0.9, Span(4, 9, "ORG"): 0.4, Span(10, 20, "PER"): 0.9})
    assert [uncovered_share([whole], threshold) for threshold in (0, 0.5, 0.95)] == [0, 0.5, 1]
    assert uncovered_share([Tagged.of(sentence, {Span(0, 9, "PER"): 1, Span(14, 19, "PER"): 1})], 0) == 0.5


def test_a_new_model_runs_in_the_fastest_precision_and_keeps_its_weights(trained, tmp_path, monkeypatch):
    monkeypatch.setattr("demo_trainer.modeling.precision.fastest_dtype", lambda *_: torch.bfloat16)

    def probabilities(folder, **options):
        return Tagger.from_pretrained(folder, **options).predict_probabilities([["Marie", "Curie", "left"]])[
            0
        ]

    folder = trained("roberta", "shared")
    exact, fast = probabilities(folder, dtype="float32"), probabilities(folder)
    assert not np.array_equal(exact, fast) and np.array_equal(fast, probabilities(folder, dtype="bfloat16"))
    assert np.array_equal(probabilities(STORED), probabilities(STORED, dtype="float32"))
    tagger = Tagger.from_pretrained(folder)
    found = tagger("Marie Curie left")
    tagger.save_pretrained(tmp_path)
    torch.testing.assert_close(
        *(load_file(one / "model.safetensors") for one in (folder, tmp_path)), rtol=0, atol=0
    )
    assert copy.deepcopy(tagger)("Marie Curie left") == found


def test_so_does_a_new_classifier(trained_intents, monkeypatch):
    monkeypatch.setattr("demo_trainer.modeling.precision.fastest_dtype", lambda *_: torch.bfloat16)
    models = (Classifier.from_pretrained(trained_intents(), dtype=dtype) for dtype in (None, "float32"))
    fast, exact = (one.predict_probabilities(["money back", "it broke"]) for one in models)
    assert not np.array_equal(fast, exact) and np.allclose(fast, exact, atol=0.05)


def test_the_benchmarks_prose_has_the_corpus_mentions(support):
    sentences = read_sentences(support)
    documents = as_prose(sentences)
    mentions = [one.text[start:end].split() for one in documents for start, end, _ in one.character_spans()]
    assert mentions == [list(one.words[start:end]) for one in sentences for start, end, _ in one.spans]
    assert " ." not in documents[0].text and max(map(len, documents[1].text.splitlines())) <= 72
