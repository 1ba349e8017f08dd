"""The checkpoint contract, checked in a process that cannot import this package."""

import pytest
from transformers import AutoTokenizer, pipeline

from demo_trainer import Demonstration, Tagger
from demo_trainer.data.prose import join_words, typed_gaps
from demo_trainer.demonstrations.tokenizer import DemoTokenizer
from demo_trainer.tagging.encoding import Encoder
from tests import tiny
from tests.processes import stock_pipeline

REAL = [
    "google-bert/bert-base-cased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
]


def fed_ids(tagger, texts):
    fed = []
    tagger("A first call reads the demonstration.")
    tagger.model.register_forward_pre_hook(
        lambda _, args, kwargs: fed.append(kwargs["input_ids"][0].tolist()), with_kwargs=True
    )
    for text in texts:
        tagger(text)
    cached = tagger.demonstration.prefix_ids if tagger.demonstration.attention == "shared" else ()
    return [[*cached, *ids] for ids in fed]


def check_contract(folders, texts):
    for folder, (ids, entities) in zip(folders, stock_pipeline(folders, texts), strict=True):
        tagger = Tagger.from_pretrained(folder, device="cpu", decoder="argmax")
        if tagger.demonstration.attention == "full":
            assert any(entities) and entities == [tiny.spans(found) for found in tagger(texts)], folder
        assert ids == fed_ids(tagger, texts), folder


def typed(*datasets):
    """As people type them."""
    sentences = [words for dataset in datasets for words in dataset["tokens"]]
    return [join_words(words, typed_gaps(words))[0] for words in sentences]


def test_same_ids_and_entities(trained, support, held_out):
    folders = [trained(name, attention) for name in tiny.ARCHITECTURES for attention in ("full", "shared")]
    check_contract(folders, typed(support, held_out))


@pytest.mark.slow
def test_same_ids_and_entities_with_real_tokenizers(support, held_out, tmp_path):
    """The contract does not depend on the weights. `.ci/check-wheel` trains a pretrained model."""
    folders = [tmp_path / "bert", tmp_path / "roberta"]
    for name, folder in zip(REAL, folders, strict=False):
        model = tiny.save_base(
            folder.name, tmp_path / f"{folder.name}-base", words=AutoTokenizer.from_pretrained(name)
        )
        trainer = tiny.trainer(
            model, support, folder, demo_attention="full", demo_template="no_context", max_steps=60
        )
        trainer.train()
        trainer.save_model()
    check_contract(folders, typed(held_out))


@pytest.mark.slow
def test_the_papers_model_loads_whole_and_gets_the_same_ids(support, held_out, tmp_path, caplog):
    tiny.trainer(REAL[0], support, tmp_path, demo_attention="full", demo_template="no_context").save_model()
    assert "weights of the encoder" not in caplog.text
    texts = typed(held_out)[:2]
    ((ids, _),) = stock_pipeline([tmp_path], texts)
    assert ids == fed_ids(Tagger.from_pretrained(tmp_path, device="cpu", dtype="float32"), texts)


@pytest.mark.slow
@pytest.mark.parametrize("name", REAL)
def test_real_tokenizers_give_our_ids_on_any_text(support, tmp_path, name):
    tokenizer = AutoTokenizer.from_pretrained(name)
    demonstration = Demonstration.from_dataset(support, tokenizer)
    DemoTokenizer.wrap(tokenizer, demonstration).save_pretrained(tmp_path)
    saved, encoder = AutoTokenizer.from_pretrained(tmp_path), Encoder(tokenizer, demonstration)
    cases = {
        "Dr. O'Neill (U.S.) paid 3.5, in America.": "Dr. O'Neill ( U.S. ) paid 3.5 , in America .",
        " two  spaces\nand [SEP] </s>": "two spaces and [ SEP ] < / s >",
        "Britain's and Ana’s, or Bo's": "Britain 's and Ana ’s , or Bo 's",
        "東京へ": "東 京 へ",
    }
    for text, words in cases.items():
        own = encoder.tokenize([words.split()])[0].ids
        assert saved.encode(text) == [*demonstration.prefix_ids, *own, *demonstration.suffix_ids], text


@pytest.mark.parametrize("name", ["bert", "roberta", "xlm-roberta"])
def test_a_new_model_reads_a_text_as_its_stock_tokenizer_does(trained, name):
    text, stock = " Mr.O'Neill (U.S.)  paid\n3.5, in 東京.", tiny.tokenizer(name)
    saved, tagger = AutoTokenizer.from_pretrained(trained(name)), Tagger.from_pretrained(trained(name))
    theirs, ours = (
        one(text, add_special_tokens=False, return_offsets_mapping=True) for one in (stock, saved)
    )
    assert theirs["input_ids"] == ours["input_ids"] == tagger.encoder.tokenize([text])[0].ids
    assert theirs["offset_mapping"] == ours["offset_mapping"]


@pytest.mark.parametrize("name", ["roberta", "xlm-roberta"])
def test_a_model_that_reads_words_keeps_marks_out_of_the_pipelines_names(base, support, tmp_path, name):
    trainer = tiny.trainer(
        base(name), support, tmp_path, tokenization="words", demo_attention="full", max_steps=60
    )
    trainer.train()
    trainer.save_model()
    text = "Marie Curie left Warsaw's train to study physics in Paris."
    entities = pipeline("token-classification", str(tmp_path), aggregation_strategy="first")(text)
    assert [text[one["start"] : one["end"]] for one in entities] == ["Marie Curie", "Warsaw", "Paris"]


def test_a_word_behind_an_opening_mark_keeps_its_first_letter(support):
    stock = tiny.tokenizer("roberta")
    tokenizer, text = (
        DemoTokenizer.wrap(stock, Demonstration.from_dataset(support, stock)),
        'the (Toyota) "Paris"',
    )
    encoded = tokenizer(text, return_offsets_mapping=True)
    covered = "".join(text[start:end] for start, end in encoded["offset_mapping"])
    assert all(name in covered for name in ("(Toyota", '"Paris'))
    assert encoded["input_ids"] == tokenizer('the ( Toyota ) " Paris "')["input_ids"]


def test_with_a_stride_the_pipeline_reads_a_long_text(trained):
    stock = pipeline("token-classification", str(trained()), aggregation_strategy="simple", stride=20)
    text = "Toyota will hire more engineers next year . " * 60
    assert max(entity["end"] for entity in stock(text)) > len(text) - 50
