import numpy as np
import pytest
import torch

from demo_trainer import DemoTrainerError
from demo_trainer.data.sentences import read_sentences
from demo_trainer.teachers.cloze import Cloze, Mention
from demo_trainer.teachers.label_words import derive_label_words, read_label_words, tokens_of
from demo_trainer.teachers.voting import cloze_scores
from tests import tiny

SENTENCE = ("Marie", "Curie", "left", "Warsaw")


def test_the_prompt_and_the_place_of_its_mention(masked):
    cloze = Cloze.from_pretrained(masked())
    ids, place = cloze.encode(Mention(SENTENCE, 3, 4))
    assert cloze.tokenizer.decode(ids) == "<s> Marie Curie left Warsaw. Warsaw is a<mask>.</s>"
    assert cloze.tokenizer.decode(ids[: place.stop]).endswith("left Warsaw")
    assert cloze.tokenizer.decode(ids[place]) == " Warsaw"


@pytest.mark.parametrize("name", tiny.ARCHITECTURES)
def test_batches_give_what_the_whole_model_gives_for_each_prompt(masked, name):
    cloze = Cloze.from_pretrained(masked(name))
    hostile = ("<mask>", "[MASK]", "\u200b", "x" * 900, "\ud800")
    mentions = [Mention(SENTENCE, 0, 2), *(Mention(hostile, at, at + 1) for at in range(5))]
    logits, states = cloze.read(mentions, [(7,), (8, 9)])
    for at, mention in enumerate(mentions):
        ids, place = cloze.encode(mention)
        assert ids.count(cloze.tokenizer.mask_token_id) == 1
        with torch.no_grad():
            whole = cloze.model(torch.tensor([ids]))["logits"][0, ids.index(cloze.tokenizer.mask_token_id)]
            state = cloze.model.base_model(torch.tensor([ids]))[0][0, place].mean(dim=0)
        np.testing.assert_allclose(logits[at], [whole[7], whole[8:10].mean()], atol=1e-4)
        np.testing.assert_allclose(states[at], state, atol=1e-4)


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
    assert len(tokens_of({"A": ["is", "a"], "B": ["is"]}, tiny.tokenizer())) == 3
    with pytest.raises(DemoTrainerError, match="'A' and 'B' have the same label words"):
        tokens_of({"A": ["is", "a"], "B": ["a", "is"]}, tiny.tokenizer())


def test_a_word_that_the_model_cannot_spell_is_refused():
    with pytest.raises(DemoTrainerError, match="cannot spell 'город', a label word of 'LOC'"):
        tokens_of({"LOC": ["a", "город"]}, tiny.tokenizer())


def test_derived_words_are_the_name_and_what_sets_a_type_apart(masked):
    cloze = Cloze.from_pretrained(masked())
    support = read_sentences([tiny.row("Ada/B-PER saw Up/B-film_title")])

    def answers(mentions):
        found = np.zeros((1, len(cloze.tokenizer)))
        for word, share in {"the": 0.7, "left" if mentions[0].text == "Ada" else "and": 0.3}.items():
            (id_,) = cloze.tokenizer.encode(f" {word}", add_special_tokens=False)
            found[0, id_] = share
        return found

    cloze.answers = answers
    words = derive_label_words(support, cloze)
    assert {type_: own[:2] for type_, own in words.items()} == {
        "PER": ["person", "left"],
        "film_title": ["film title", "and"],
    }


@pytest.mark.slow
def test_a_pretrained_model_knows_what_names_are():
    cloze = Cloze.from_pretrained("FacebookAI/roberta-base")
    words = ("Maria", "Lopez", "sells", "Toyota", "cars", "in", "Madrid", ".")
    ids = tokens_of({"PER": ["person", "woman"], "ORG": ["company"], "LOC": ["city"]}, cloze.tokenizer)
    logits, _ = cloze.read([Mention(words, 0, 2), Mention(words, 3, 4), Mention(words, 6, 7)], ids)
    assert cloze_scores(logits, [2, 1, 1]).argmax(axis=1).tolist() == [0, 1, 2]
