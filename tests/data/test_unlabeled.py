import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demo_trainer.data.unlabeled import MAX_WORDS, build_pool, read_unlabeled, split_passages
from demo_trainer.data.words import WORD_PATTERNS
from demo_trainer.errors import DataError

PATTERN = WORD_PATTERNS["punctuation"]
TEXTS = ["Ada left Zürich now", "NA met null , too"]
WORDS = [tuple(text.split()) for text in TEXTS]


def per_word(line):
    return "\n\n".join(
        "\n".join(line.format(at=at, word=word) for at, word in enumerate(one, 1)) for one in WORDS
    )


FILES = {
    "plain.txt": "\n\n".join(TEXTS),
    "inline.txt": "[Ada](person) left [Zürich](place) now\nNA met null , too",
    "conll.txt": per_word("{word} O").replace("Ada O", "Ada B-PER"),
    "words.txt": per_word("{word}"),
    "ud.conllu": per_word("{at}\t{word}" + "\t_" * 8),
    "texts.jsonl": "\n".join(json.dumps({"Text": text, "id": 1}) for text in TEXTS),
    "tokens.jsonl": "\n".join(json.dumps({"tokens": one, "ner_tags": [7] * len(one)}) for one in WORDS),
    "studio.json": json.dumps([{"data": {"text": text}} for text in TEXTS]),
    "table.csv": 'id;text\n1;Ada left Zürich now\n2;"NA met null , too"',
}


def sentences(texts):
    return [one.words for one in split_passages(texts, PATTERN)]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")])
def test_every_form_gives_the_same_sentences(tmp_path, name, encoding, newline):
    (tmp_path / name).write_text(FILES[name] + "\n", encoding=encoding, newline=newline)
    assert sentences(read_unlabeled(tmp_path / name)) == WORDS


def test_folders_and_python_objects(tmp_path, support):
    for at, text in enumerate(TEXTS):
        (tmp_path / f"{at}.txt").write_text(text, encoding="utf-8")
    for source in (tmp_path, TEXTS, WORDS, {"text": TEXTS}):
        assert sentences(read_unlabeled(source)) == WORDS
    assert read_unlabeled(support) == [tuple(words) for words in support["tokens"]]


def test_a_first_line_of_prose_is_no_header(tmp_path):
    lines = ["Images, text, and sound", "are kept, here, too"]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    assert read_unlabeled(tmp_path / "a.txt") == lines


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n\n", "a.txt"),
        ("a.csv", "id,note\n1,Ada\n", "a.csv: has no header with a column `text`"),
        ("a.jsonl", '{"text": "Ada"}\n{"note": "left"}\n', "a.jsonl.*2: expected a `text`"),
    ],
)
def test_bad_files_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(DataError, match=message):
        read_unlabeled(tmp_path / name)


def test_paragraphs_are_cut_into_sentences():
    passages = split_passages(['She said "Go." Then the U.S. team left!\nNo stop'], PATTERN)
    assert [one.text for one in passages] == ['She said "Go."', "Then the U.S. team left!", "No stop"]
    assert list(map(len, sentences(["word " * (MAX_WORDS + 1)]))) == [MAX_WORDS, 1]


@given(st.text('ab.!"” \n東。', max_size=60))
def test_cutting_loses_nothing(text):
    assert "".join(word for words in sentences([text]) for word in words) == "".join(text.split())


def test_the_pool_has_no_repeat_and_no_labelled_sentence():
    texts = ["Ada left.", "Bob came.", "Bob came .", "Cy ran. Di sat."]
    pool = build_pool(texts, PATTERN, without=[("Ada", "left."), ("Ed", "hid", ".", "Di", "sat", ".")])
    assert [one.text for one in pool] == ["Bob came.", "Cy ran."]
    with pytest.raises(DataError, match="also among the labelled"):
        build_pool(["Ada left."], PATTERN, without=[("Ada", "left", ".")])


def test_the_sample_is_fixed_and_spread():
    texts = [f"number {at}" for at in range(100)]
    pool = build_pool(texts, PATTERN, size=10)
    assert len(pool) == 10 and pool == build_pool(texts, PATTERN, size=10) != build_pool(texts, PATTERN)[:10]


def test_no_file_of_a_folder_is_left_out_silently(tmp_path, caplog):
    (tmp_path / "a.md").write_text("Ana left.")
    assert read_unlabeled(tmp_path) == ["Ana left."]
    (tmp_path / "B.TXT").write_text("Images, text, and sound")
    assert read_unlabeled(tmp_path) == ["Images, text, and sound"]
    assert "a.md: the folder has .txt files" in caplog.text
