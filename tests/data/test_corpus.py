import gzip
import json

import pytest
from datasets import ClassLabel, Dataset, DatasetDict, Features, List, Value

from demo_trainer import DemoTrainerError, load_corpus
from demo_trainer.data import corpus as corpus_module
from tests.tiny import tags_of

WORDS = [["Ana", "Silva", "#", "NA"], ["José", '"']]
TAGS = [["B-PER", "I-PER", "O", "O"], ["B-LOC", "O"]]
CONLL = 'Ana\tB-PER\nSilva\tI-PER\n#\tO\nNA\tO\n\nJosé\tB-LOC\n"\tO\n'
JSONL = "".join(json.dumps({"tokens": w, "ner_tags": t}) + "\n" for w, t in zip(WORDS, TAGS, strict=True))
NAMES = ["I-PER", "O", "B-LOC", "B-PER"]
IDS = [[3, 0, 1, 1], [2, 1]]


def check(dataset):
    assert (list(dataset["tokens"]), tags_of(dataset)) == (WORDS, TAGS)


def written(tmp_path, content):
    path = tmp_path / "corpus.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


FILES = {
    "tabs": CONLL,
    "spaces": CONLL.replace("\t", "  "),
    "four columns": "-DOCSTART- -X- -X- O\n\n" + CONLL.replace("\t", " NN B-NP "),
    "comments": "# sent_id = 1\n" + CONLL,
    "crlf": CONLL.replace("\n", "\r\n"),
    "trailing blanks": CONLL.replace("\n", " \n") + "\n\n",
    "no last newline": CONLL.rstrip(),
    "bom": CONLL.encode("utf-8-sig"),
    "utf-16": CONLL.encode("utf-16"),
    "gzip": gzip.compress(CONLL.encode()),
    "jsonl": JSONL,
    "gzipped jsonl": gzip.compress(JSONL.encode()),
}


@pytest.mark.parametrize("name", FILES)
def test_files(tmp_path, name):
    check(load_corpus(written(tmp_path, FILES[name])))


def test_a_blank_line_inside_an_entity_ends_no_sentence(tmp_path, caplog):
    load_corpus(written(tmp_path, "in O\nRome I-LOC\nOslo B-LOC\n\nParis I-LOC\n"))
    assert not caplog.text
    check(load_corpus(written(tmp_path, CONLL.replace("Silva", "\nSilva"))))
    assert "corpus.txt, line 3: an entity goes on after a blank line" in caplog.text


def test_named_encoding(tmp_path):
    check(load_corpus(written(tmp_path, CONLL.encode("mac_roman")), encoding="mac_roman"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ana B-PER\nSilva\nleft O\n", "line 2: expected 2 columns"),
        (JSONL + "{broken\n", "line 3: not valid JSON"),
        (JSONL + '{"tokens": ["a", "b"], "ner_tags": ["O"]}', "line 3: 2 tokens but 1 tags"),
        ('{"text": "a", "ner_tags": []}', "line 1: no column 'tokens'.*tokens_column"),
        ('{"tokens": "a b", "ner_tags": ["X", "Y"]}', "line 1.*must be a list"),
        ('{"tokens": ["a"], "ner_tags": [null]}', "line 1: None is not a tag"),
        ("My corpus\nAna B-PER\n", "line 1: 'corpus' is not a tag"),
        ("\n\n", "no sentences"),
        ("\tB-PER\n\tO\n", "line 1: the column of words is empty"),
        (gzip.compress(CONLL.encode())[:-9], "cannot be read"),
    ],
    ids=range(10),
)
def test_errors_name_the_file_and_line(tmp_path, content, message):
    with pytest.raises(DemoTrainerError, match=rf"corpus\.txt.*{message}"):
        load_corpus(written(tmp_path, content))


def test_missing_file_is_not_taken_for_a_hub_id():
    with pytest.raises(DemoTrainerError, match=r"data/train\.txt: cannot be read"):
        load_corpus("data/train.txt")


def test_in_memory_sources():
    columns = {"words": WORDS, "tags": TAGS}
    check(load_corpus(columns))
    check(load_corpus(Dataset.from_dict(columns).to_list()))
    check(load_corpus(DatasetDict(test=Dataset.from_dict(columns)), split="test"))
    check(load_corpus({"x": WORDS, "y": TAGS}, tokens_column="x", tags_column="y"))


def test_class_labels_in_any_order():
    features = Features({"tokens": List(Value("string")), "ner_tags": List(ClassLabel(names=NAMES))})
    check(load_corpus(Dataset.from_dict({"tokens": WORDS, "ner_tags": IDS}, features)))


def test_bare_integers_need_names():
    check(load_corpus({"tokens": WORDS, "ner_tags": IDS}, label_names=NAMES))
    with pytest.raises(DemoTrainerError, match="label_names="):
        load_corpus({"tokens": WORDS, "ner_tags": IDS})


def test_unequal_lengths_name_the_row():
    with pytest.raises(DemoTrainerError, match="row 1: 2 tokens but 1 tags"):
        load_corpus({"tokens": WORDS, "ner_tags": [TAGS[0], ["O"]]})


def test_keeping_some_types():
    columns = {"tokens": WORDS, "ner_tags": TAGS}
    assert tags_of(load_corpus(columns, types=["LOC"])) == [["O"] * 4, ["B-LOC", "O"]]
    with pytest.raises(DemoTrainerError, match=r"has the types \['LOC', 'PER'\]"):
        load_corpus(columns, types=["loc"])


def test_script_datasets_load_from_their_parquet_copy(monkeypatch):
    calls = []

    def load_dataset(name, **kwargs):
        calls.append((name, kwargs))
        return Dataset.from_dict({"tokens": WORDS, "ner_tags": TAGS})

    monkeypatch.setattr(corpus_module, "load_dataset", load_dataset)
    check(load_corpus("eriktks/conll2003", split="test"))
    assert calls == [("eriktks/conll2003", {"split": "test", "revision": "refs/convert/parquet"})]
