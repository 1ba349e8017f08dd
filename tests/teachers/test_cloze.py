import numpy as np
import pytest
import torch
from transformers import AutoModelForMaskedLM

from demo_trainer import DemoTrainerError
from demo_trainer.data.label_words import read_label_words
from demo_trainer.data.rows import read_sentences
from demo_trainer.teachers.cloze import Cloze, Mention
from demo_trainer.teachers.label_words import (
    check_label_words,
    derive_label_words,
    tokens_of,
)
from demo_trainer.teachers.voting import cloze_scores
from tests import tiny

SENTENCE = ("Marie", "Curie", "left", "Warsaw")


def test_the_prompt_and_the_place_of_its_mention(masked):
    cloze = Cloze.from_pretrained(masked())
    sentence, question, place = cloze.encode(Mention(SENTENCE, 3, 4))
    assert cloze.tokenizer.decode(sentence) == "<s> Marie Curie left Warsaw.</s>"
    assert cloze.tokenizer.decode(question) == " Warsaw is a<mask>.</s>"
    assert cloze.tokenizer.decode(sentence[: place.stop]).endswith("left Warsaw")
    assert cloze.tokenizer.decode(sentence[place]) == " Warsaw"


@pytest.mark.parametrize("name", tiny.ARCHITECTURES)
def test_an_answer_does_not_depend_on_what_else_is_asked(masked, name):
    cloze = Cloze.from_pretrained(masked(name))
    hostile = ("<mask>", "[MASK]", "\u200b", "x" * 900, "\ud800")
    mentions = [Mention(SENTENCE, 0, 2), *(Mention(hostile, at, at + 1) for at in range(5))]
    mentions += [Mention(SENTENCE, start, end) for end in range(1, 5) for start in range(end)] * 5
    logits, states = cloze.read(mentions, [(7,), (8, 9)])
    for at, mention in enumerate(mentions[:16]):
        sentence, question, _ = cloze.encode(mention)
        assert [*sentence, *question].count(cloze.tokenizer.mask_token_id) == 1
        for together, alone in zip((logits, states), cloze.read([mention], [(7,), (8, 9)]), strict=True):
            np.testing.assert_allclose(together[at], alone[0], atol=1e-4)
    np.testing.assert_allclose(logits[-10:], logits[6:16], atol=1e-4)


@pytest.mark.parametrize("name", tiny.SHARING)
def test_a_packed_question_sees_the_sentence_which_sees_only_itself(name, tmp_path):
    """In the first layer, that is what a question gets in an ordinary pass."""
    folder = tiny.save_base(name, tmp_path, auto_class=AutoModelForMaskedLM, num_hidden_layers=1)
    cloze, mention = Cloze.from_pretrained(folder), Mention(SENTENCE, 3, 4)
    logits, states = cloze.read([Mention(SENTENCE, 0, 2), mention], [(7,), (8, 9)])
    sentence, question, place = cloze.encode(mention)
    ids = [*sentence[:-1], *question]
    with torch.no_grad():
        whole = cloze.model(torch.tensor([ids]))["logits"][0, ids.index(cloze.tokenizer.mask_token_id)]
        state = cloze.model.base_model(torch.tensor([sentence]))[0][0, place].mean(dim=0)
    np.testing.assert_allclose(logits[1], [whole[7], whole[8:10].mean()], atol=1e-6)
    np.testing.assert_allclose(states[1], state, atol=1e-5)


def test_a_model_without_its_head_is_refused(base):
    with pytest.raises(DemoTrainerError, match="Set teacher_model"):
        Cloze.from_pretrained(base("roberta"))


def test_label_words_as_people_write_them(tmp_path):
    path = tmp_path / "words.yaml"
    path.write_text("PER: person, film star,\nLOC: [city, no, city]\nORG: company\n")
    expected = {"LOC": ["city", "no"], "PER": ["person", "film star"]}
    for source in (path, expected, '{"LOC": "city, no", "PER": ["person", "film star"]}'):
        assert read_label_words(source, ["LOC", "PER"]) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("per: person", "'PER' has no words. Is 'per' a misspelling"),
        ("LOC: city", "'PER' has no words. Add some"),
        ("PER:", "'PER' has no words"),
        ("PER: {a: b}", "List them"),
    ],
)
def test_bad_label_words_name_the_file_and_the_type(tmp_path, text, message):
    (tmp_path / "words.yaml").write_text(text)
    with pytest.raises(DemoTrainerError, match=f"words.yaml: .*{message}"):
        read_label_words(tmp_path / "words.yaml", ["PER"])


def test_types_may_share_a_word_but_not_all():
    check_label_words({"A": ["is", "a"], "B": ["is"]}, tiny.tokenizer())
    with pytest.raises(DemoTrainerError, match="'A' and 'B' have the same label words"):
        check_label_words({"A": ["is", "a"], "B": ["a", "is"]}, tiny.tokenizer())


def test_a_word_that_the_model_cannot_spell_is_refused():
    with pytest.raises(DemoTrainerError, match="cannot spell 'город', a label word of 'LOC'"):
        check_label_words({"LOC": ["a", "город"]}, tiny.tokenizer())


def test_derived_words_are_the_name_and_what_sets_a_type_apart(masked):
    cloze = Cloze.from_pretrained(masked())
    support = read_sentences([tiny.row("Ada/B-PER saw Up/B-filmTitle")])

    def answers(mentions):
        found = np.zeros((1, len(cloze.tokenizer)))
        for word, share in {"the": 0.7, "left" if mentions[0].text == "Ada" else "and": 0.3}.items():
            (id_,) = cloze.tokenizer.encode(f" {word}", add_special_tokens=False)
            found[0, id_] = share
        return found

    cloze.answers = answers
    ids = {word: cloze.tokenizer.encode(f" {word}", add_special_tokens=False)[0] for word in ("left", "the")}
    cloze.related_words = lambda *_: {id_: word for word, id_ in ids.items()}
    # "and" sets film titles apart too, but has nothing to do with their name.
    words = derive_label_words(support, cloze)
    assert words == {"PER": ["person", "left", "man", "woman"], "filmTitle": ["film title"]}


@pytest.mark.parametrize("rest", ["MISC", "Miscellaneous"])
def test_a_common_kind_goes_to_the_type_that_it_suits_and_the_rest_to_the_catch_all(masked, rest):
    cloze = Cloze.from_pretrained(masked())
    cloze.related_words = lambda *_: {}
    cloze.answers = lambda found: np.full((1, len(cloze.tokenizer)), 0.2 if found[0].text == "Peru" else 0.1)
    row = tiny.row(f"Lima/B-city Peru/B-country Ada/B-PER Up/B-{rest}")
    words = derive_label_words(read_sentences([row]), cloze)
    assert (words["city"], words["country"]) == (["city"], ["country", "place"])
    assert {"company", "nationality"} < set(words[rest])
    assert not {"city", "place", "man", rest.lower()} & set(words[rest])


def test_a_type_whose_name_the_model_cannot_spell_gets_no_guessed_words(masked):
    support = read_sentences([tiny.row("Ada/B-PER saw Up/B-город")])
    assert derive_label_words(support, Cloze.from_pretrained(masked("bert")))["город"] == ["other"]


@pytest.mark.parametrize("words", ["{}", '{"O": "thing"}', '{" ": "thing"}'])
def test_label_words_that_name_the_types_must_name_some(words):
    with pytest.raises(DemoTrainerError, match="cannot be a type"):
        read_label_words(words)


@pytest.mark.slow
def test_a_pretrained_model_knows_what_names_are():
    cloze = Cloze.from_pretrained("FacebookAI/roberta-base")
    words = ("Maria", "Lopez", "sells", "Toyota", "cars", "in", "Madrid", ".")
    ids = tokens_of({"PER": ["person", "woman"], "ORG": ["company"], "LOC": ["city"]}, cloze.tokenizer)
    logits, _ = cloze.read([Mention(words, 0, 2), Mention(words, 3, 4), Mention(words, 6, 7)], ids)
    assert cloze_scores(logits, [2, 1, 1]).argmax(axis=1).tolist() == [0, 1, 2]
    assert "town" in cloze.related_words(ids[-1], 50).values()
