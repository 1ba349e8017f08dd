import itertools
import shutil

import numpy as np
import pytest
import torch
from transformers import AutoModelForTokenClassification

from demo_trainer import Demonstration, DemoTrainerError, Tagger
from tests import tiny


def capitals_tagger(base, support, name="bert", starts=str.isupper, **tokenizer_options):
    """Its model says PER for each token that starts with a capital, so the right answer is known."""
    tokenizer = tiny.tokenizer(name, **tokenizer_options)
    model = AutoModelForTokenClassification.from_pretrained(base(name), id2label={0: "O", 1: "I-PER"})
    tokens = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    hits = torch.tensor([starts(token.lstrip("Ġ▁")[:1]) for token in tokens])

    def answer(_, args, kwargs, output):
        output["logits"] = torch.nn.functional.one_hot(hits[kwargs["input_ids"]].long(), 2) * 9.0

    model.register_forward_hook(answer, with_kwargs=True)
    return Tagger(model, tokenizer, Demonstration.from_dataset(support, tokenizer, max_length=128))


@pytest.fixture(scope="module", params=["bert", "roberta", "xlm-roberta", "modernbert"])
def capitals(request, base, support):
    return capitals_tagger(base, support, request.param)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Jobs was born in America.", ["Jobs", "America"]),
        ("the U.S., said O'Neill (Zyxwv), at 3.5", ["U.S.", "O'Neill", "Zyxwv"]),
        ("  see  Ana \n Silva 👍🏽 and Jose\u0301!\t", ["Ana", "Silva", "Jose\u0301"]),
        ("[SEP] and </s> <mask> {text} then Ana", ["SEP", "Ana"]),
        ("half \ud83d a pair, Ana", ["Ana"]),
    ],
    ids=range(5),
)
def test_whole_words_at_exact_offsets(capitals, text, names):
    entities = capitals(text)
    assert [entity["word"] for entity in entities] == [text[e["start"] : e["end"]] for e in entities] == names
    assert all(set(entity) == {"entity_group", "score", "word", "start", "end"} for entity in entities)


def test_blank_texts_keep_their_place(capitals):
    assert [len(one) for one in capitals(["", "Ana", " \n", "\u200b", "Bo"])] == [0, 1, 0, 0, 1]
    assert capitals([]) == capitals("") == []


def test_words_without_tokens_keep_their_tag(capitals):
    words = ["Ana", "\u200b", "Silva", "", "\xad", "Bo", "Li"]
    assert capitals.predict_tags([words, []]) == [["B-PER", "O", "B-PER", "O", "O", "B-PER", "I-PER"], []]


def test_entities_across_window_edges_come_out_once(capitals):
    text = "Ana Maria da Silva Costa met " * 150
    assert [entity["word"] for entity in capitals(text)] == ["Ana Maria", "Silva Costa"] * 150


def test_a_lower_casing_tokenizer_keeps_the_texts_own_letters(base, support):
    tagger = capitals_tagger(base, support, starts="i".__eq__, do_lower_case=True)
    assert [entity["word"] for entity in tagger("to İSTANBUL, Ötz or Ílhavo")] == ["İSTANBUL", "Ílhavo"]


def test_text_without_spaces(base, support):
    tagger = capitals_tagger(base, support, starts=set("東京大阪").__contains__)
    assert tiny.spans(tagger("東京に行く大阪へ")) == [(0, 2, "PER"), (5, 7, "PER")]


@pytest.mark.parametrize("name", tiny.ARCHITECTURES)
def test_raw_text_and_split_words_agree(trained, support, name):
    tagger = Tagger.from_pretrained(trained(name))
    words = list(support["tokens"])
    spans = tagger.predict_spans(words)
    from_words = [
        [" ".join(one[start:end]) for start, end, _ in own] for one, own in zip(words, spans, strict=True)
    ]
    found = tagger(map(" ".join, words))
    assert any(from_words) and [[entity["word"] for entity in own] for own in found] == from_words


@pytest.mark.parametrize("attention", ["full", "shared"])
def test_a_result_does_not_depend_on_its_batch(trained, held_out, attention):
    tagger, words = Tagger.from_pretrained(trained("roberta", attention)), list(held_out["tokens"])
    together, alone = tagger.predict_probabilities(words), tagger.predict_probabilities(words, batch_size=1)
    np.testing.assert_allclose(np.concatenate(together), np.concatenate(alone), atol=1e-5)


def test_a_stream_is_read_as_it_is_needed(capitals):
    assert next(capitals.stream(itertools.repeat("Ana")))[0]["word"] == "Ana"


def test_wrong_inputs_point_to_the_right_method(capitals):
    with pytest.raises(DemoTrainerError, match="predict_tags"):
        capitals([["Ana", "left"]])
    with pytest.raises(DemoTrainerError, match="lists of words"):
        capitals.predict_tags(["Ana", "left"])


def test_an_ordinary_model_has_no_demonstration(base, tmp_path):
    AutoModelForTokenClassification.from_pretrained(base(), id2label={0: "B-X", 1: "S-X"}).save_pretrained(
        tmp_path
    )
    tiny.tokenizer().save_pretrained(tmp_path)
    tagger = Tagger.from_pretrained(tmp_path)
    assert tagger.demonstration.input_ids == () and len(tagger("a " * 500)) == 500


def test_models_that_would_tag_wrongly_are_refused(base, trained, tmp_path):
    with pytest.raises(DemoTrainerError, match="not a trained tagger"):
        Tagger.from_pretrained(base())
    copy = shutil.copytree(trained(), tmp_path / "copy")
    (copy / "demonstration.json").unlink()
    with pytest.raises(DemoTrainerError, match=r"demonstration\.json is missing"):
        Tagger.from_pretrained(copy)
    shutil.copy(trained("roberta") / "demonstration.json", copy)
    with pytest.raises(DemoTrainerError, match="different vocabulary"):
        Tagger.from_pretrained(copy)
