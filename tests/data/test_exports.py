"""Small files in the shapes of other tools' exports, and files that look like another format."""

import json
from collections import Counter
from io import BytesIO
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.styles import Font

from demo_trainer import DemoTrainerError, load_corpus, load_texts
from demo_trainer.data import files
from demo_trainer.data.corpus import read_corpus
from demo_trainer.data.inputs import from_table, read_inputs
from demo_trainer.data.kinds import data_kind
from demo_trainer.data.report import ReadReport
from demo_trainer.data.texts import read_examples
from demo_trainer.data.unlabeled import read_unlabeled
from demo_trainer.data.workbooks import read_worksheets
from tests.data.test_formats import mentions, read

EXPORTS = Path(__file__).with_name("exports")
TAGGED = {
    "doccano_emoji.jsonl": (2, "Ana/PER Oslo/LOC Lima/LOC"),
    "doccano_crlf.jsonl": (1, "Norvik Tools/ORG Ana Berg/PER"),
    "sentence_per_row.csv": (5, "Ana Berg/PER Oslo/LOC Bo/PER Lima/LOC Kim Dahl/PER"),
    "rasa_nlu.yml": (4, "Oslo/city Lima/city NYC/city"),
    "spacy_words_tags.json": (1, "Ana/PER Oslo/LOC"),
    "portuguese_inline.txt": (2, "Brasil/LOC João/PER"),
    "ls_taxonomy.json": (1, "Ana/PER Oslo/city"),
    "doccano_chars.csv": (2, "A n a/PER B o/PER"),
    "gliner.json": (1, "Ana Berg/person Oslo/city"),
    "ner_annotator.json": (2, "Ana/PER Oslo/LOC Bo/PER"),
    "webanno.tsv": (1, "Ana Berg/PER Oslo/LOC"),
    "hf_to_csv.csv": (2, "Ana/PER Oslo/LOC Bo/PER"),
    "ten_columns.conll": (1, "Ana/person Oslo/GPE"),
    "nerus.conllu": (1, "Ana/PER"),
    "ls_min_fulltext.json": (1, "Ana/PER"),
    "ls_export_space_label.conll": (2, "Ana/First name Oslo/City Bo/First name"),
    "dataturks.json": (1, "Ana Berg/Name Norvik/Company"),
    "spacy_train_data.txt": (2, "Ana/PER Oslo/LOC Bo/PER"),
    "stacked_tags.conll": (1, "Bergen Otters/TEAM Oslo/LOC"),
    "prefixes_in_types.tsv": (1, "Bo/person Rui Matos/person"),
    "presidio_samples.json": (2, "Nora Quist/PERSON Bergen/GPE"),
    "span_as_pair.json": (1, "山 川 花 子/人名 札 幌/地名"),
    "word_pipe_tag.iob": (2, "Nora Quist/PERSON Altavia/ORG Bergen/GPE"),
    "mentions_by_type.jsonl": (1, "Nora/person Paul/person Oslo/city"),
    "emoji_among_slips.json": (
        5,
        "Bo/person Bergen/city "
        + " ".join(f"Zoé/person {one}/city" for one in ("Lyon", "Porto", "Graz", "Turin")),
    ),
}
LABELLED = {
    "labels_like_tags.csv": {"e-mail": 2, "e-commerce": 2},
    "rasa_nlu.yml": {"greet": 1, "book": 3},
    "prodigy_binary.jsonl": {"COMPLAINT": 2, "not COMPLAINT": 2},
    "fasttext.txt": {"bad": 2, "good": 2},
    "spacy_cats.jsonl": {"COMPLAINT": 1, "OTHER": 1},
    "french_cp1252.csv": {"pos": 1, "neg": 1},
}
REFUSED = {
    "ls_url.json": "address of a file",
    "ls_url_noquote.json": "address of a file",
    "mixed_formats.txt": "line 2: this line is JSON",
    "other_as_outside.csv": "no tag is O. If 'OTHER'",
    "entities_as_text.csv": "'entities' holds prose.*rasa, webanno",
    "edited_word.jsonl": "If you corrected the words",
}


def saved_again(name, folder):
    """The file as it is, and as Windows and editors save it."""
    yield EXPORTS / name
    text = files.read_text(EXPORTS / name, None).replace("\r\n", "\n")
    for content in (
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode("utf-16"),
        ("\n" + text.replace("\n", " \n") + "\n\n").encode(),
        text.rstrip("\n").encode(),
    ):
        (folder / name).write_bytes(content)
        yield folder / name


@pytest.mark.parametrize("name", TAGGED)
def test_tagged_exports(name, tmp_path):
    for path in saved_again(name, tmp_path):
        sentences = read_corpus(path)[0]
        assert (len(sentences), " ".join(map("/".join, mentions(sentences)))) == TAGGED[name]
        assert data_kind(path) == "tagging"


@pytest.mark.parametrize("name", LABELLED)
def test_labelled_exports(name, tmp_path):
    for path in saved_again(name, tmp_path):
        assert Counter(one.label for one in read_examples(path)[0]) == LABELLED[name]
        assert name in TAGGED or data_kind(path) == "classification"


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_cause(name):
    with pytest.raises(DemoTrainerError, match=REFUSED[name]):
        load_corpus(EXPORTS / name)


UNITS = {
    "characters": len,
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "bytes": lambda text: len(text.encode()),
    "one for CRLF": lambda text: len(text.replace("\r\n", "\n")),
    "both": lambda text: len(text.replace("\r\n", "\n").encode("utf-16-le")) // 2,
}
WORDS = st.tuples(
    st.sampled_from(["a", "Bo", "Zoë", "Oslo", "🎉", "😍"]), st.sampled_from([" ", "\r\n"]), st.booleans()
)


@pytest.mark.parametrize("unit", UNITS)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=8), min_size=1, max_size=3), st.booleans())
def test_offsets_in_any_unit_give_the_entities_or_a_message(tmp_path_factory, unit, texts, is_quoted):
    rows, expected = [], []
    for words in texts:
        text, spans = "", []
        for word, gap, is_entity in words:
            span = {"start": UNITS[unit](text), "end": UNITS[unit](text + word), "label": "X"}
            spans += [{**span, "text": word} if is_quoted else span] * is_entity
            expected += [(word, "X")] * is_entity
            text += word + gap
        rows.append(json.dumps({"text": text, "spans": spans}))
    sentences, report = read(tmp_path_factory.getbasetemp(), "\n".join(rows))
    assert mentions(sentences) == expected or "unsure_unit" in report.counts


def test_records_of_prodigy_and_doccano_that_need_a_rule(tmp_path):
    asked = ([0, 3, "PER"], [9, 13, "LOC"])
    rows = (json.dumps({"text": "Ana left Oslo", "spans": [one], "answer": "accept"}) for one in asked)
    sentences, report = read(tmp_path, "\n".join(rows))
    assert (len(sentences), len(sentences[0].spans), report.counts) == (1, 2, {"joined": 1})
    assert read(tmp_path, '{"text": "Not yet", "label": [], "Comments": []}')[1].counts == {"no_span": 1}


def test_what_is_no_entity_and_no_class(tmp_path):
    with pytest.raises(DemoTrainerError, match="no entity layer"):
        read(tmp_path, "1\tAna\t_\tX\t_\t_\t0\troot\t_\tNamedEntity=Yes\n")
    task = {"data": {"text": "<p>Ana</p>"}, "annotations": [{"result": [{"type": "hypertextlabels"}]}]}
    with pytest.raises(DemoTrainerError, match="hypertextlabels"):
        read(tmp_path, json.dumps([task]))
    with pytest.raises(DemoTrainerError, match="1200 different labels"):
        read_examples([{"text": "t", "label": f"note {at}"} for at in range(1200)])


def test_unlabelled_inputs(tmp_path):
    (tmp_path / "plain.txt").write_text("O gato comeu o peixe.\nO Brasil venceu.\nA casa é azul.\n", "utf-8")
    assert len(read_unlabeled(tmp_path / "plain.txt")) == 3
    assert read_unlabeled(EXPORTS / "rasa_nlu.yml")[1] == ("fly", "to", "Oslo")
    (tmp_path / "one.csv").write_bytes(b'text\r\n"Two\nlines"\r\nBob, he left\r\n')
    rows = from_table(tmp_path / "one.csv", ["text"], None, ReadReport())
    assert [row.texts[0] for row in rows] == ["Two\nlines", "Bob, he left"]
    (tmp_path / "plain.txt").write_bytes(b"Hello\r\nthere\r\nJason\r\n")
    (document,) = read_inputs(tmp_path / "plain.txt", format="document")
    assert document.texts[0].index("Jason") == 14


def test_a_long_file_is_read_in_parts(tmp_path):
    content = "".join(f"Ana{at % 99} NN B-PER\n" + "left VB O\n" * 9 + "\n" for at in range(4000))
    sentences, _ = read(tmp_path, content)
    assert len(mentions(sentences)) == 4000
    with pytest.raises(DemoTrainerError, match="line 44001: expected 3 columns"):
        read(tmp_path, content + "Bo B-PER\n")


def test_a_file_that_the_memory_cannot_hold(tmp_path, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"total": 100}))
    with pytest.raises(DemoTrainerError, match="Use a part of it"):
        read(tmp_path, "Ana B-PER\n")


def test_formatted_empty_cells_are_not_read():
    book, file = Workbook(), BytesIO()
    for number, row in enumerate([("text", "label"), ("a", "b")], 1):
        book.active.append(row)
        book.active[f"XFD{number}"].font = Font(bold=True)
    book.save(file)
    assert read_worksheets(Path("a.xlsx"), file.getvalue())[0].cells == [
        (1, ["text", "label"]),
        (2, ["a", "b"]),
    ]


def test_the_limit_of_a_line_counts_characters(monkeypatch):
    monkeypatch.setattr(files, "MAX_RECORD_CHARACTERS", 10)
    assert len(list(files.stream_lines(BytesIO("東京".encode() * 5), "file", None, ReadReport()))) == 1
    with pytest.raises(DemoTrainerError, match="longer than 10 characters"):
        list(files.stream_lines(BytesIO("東京".encode() * 6), "file", None, ReadReport()))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Bergen B-LOC|B-TEAM\nOtters I-TEAM\nwon O\n", "Bergen Otters/TEAM"),
        ("Bergen B-LOC|B-TEAM\n\nOtters I-TEAM\nwon O\n", "Bergen Otters/TEAM"),
        ('{"tokens": ["Bank", "Oslo", "won"], "tags": ["B-ORG", "L-ORG+U-LOC", "O"]}', "Bank Oslo/ORG"),
        ('{"text": "Rui Matos won", "label": [[0, 3, "B-x"], [4, 9, "I-x"], [10, 13, "O"]]}', "Rui Matos/x"),
        ("[Ig](B-cell) binds [CD4](protein) by [x](E-MAIL)", "Ig/B-cell CD4/protein x/E-MAIL"),
        ("Nora/PERSON Quist/PERSON ate/O 1/2/O ./O\n", "Nora Quist/PERSON"),
        ("Nora|B-PER left|O\n", "Nora/PER"),
        ('{"text": "Bo met Bo at Bonn", "label": {"person": ["Bo"], "city": []}}', "Bo/person Bo/person"),
        ('{"text": "Bo left", "entities": [{"text": "Bo", "type": "person"}]}', "Bo/person"),
        ('{"text": "Bo left", "entities": [["Bo", "person"]]}', "Bo/person"),
        ("[Bo](person) read [it](https://a.org/b_(c)), ![x](a.png), [y](#z) and [this](/docs).", "Bo/person"),
        ("[Bo](person) met [Cy] (person) in [1] (note)", "Bo/person Cy/person"),
        ("[[Bo](person)](mailto:bo@a.org)", "Bo/person"),
        ("[Bo](/person/artist) sang", "Bo//person/artist"),
        ("nlu:\n- intent: a\n  examples: |\n    - [Bo](person) read [it](https://a.org)\n", "Bo/person"),
    ],
)
def test_no_type_is_invented_or_lost(tmp_path, content, expected):
    assert " ".join(map("/".join, mentions(read(tmp_path, content)[0]))) == expected
    assert data_kind(tmp_path / "corpus.txt") == "tagging"


def test_nested_spans_and_links_are_counted(tmp_path):
    assert read_corpus(EXPORTS / "stacked_tags.conll")[2].counts == {"overlap": 1}
    (sentence,), report = read(tmp_path, "[Bo](person) read [the manual](https://example.com/a)")
    assert "".join(sentence.words) == "Boread[themanual](https://example.com/a)" and report.counts == {
        "link": 1
    }


def test_a_mention_that_its_text_lacks(tmp_path):
    with pytest.raises(DemoTrainerError, match="line 1: the text does not have the 'city' 'Olso'"):
        read(tmp_path, '{"input": "To Oslo", "output": {"entities": {"city": ["Olso"]}}}')


def test_one_comma_does_not_make_lists_of_labels():
    with pytest.raises(DemoTrainerError, match="line 3: it is unclear whether the comma"):
        load_texts(EXPORTS / "comma_label.csv")
    names = load_texts(EXPORTS / "comma_label.csv", multi_label=False).features["label"].names
    assert names == ["Billing", "Billing, refunds", "Shipping"]


def test_texts_with_different_labels_are_counted_with_their_lines(tmp_path, caplog):
    load_texts(EXPORTS / "dup.csv")
    assert "dup.csv, line 2, line 3, line 4, line 5: a text occurs several times" in caplog.text
    assert "(1 in all)" in caplog.text
    assert read(tmp_path, "[Bo](a) left\nHi\n[Bo](b) left\n")[1].counts == {"conflict": 1}


def test_a_data_frame_is_read_by_its_rows():
    assert len(load_texts(pd.read_csv(EXPORTS / "dup.csv"))) == 6
    assert read_unlabeled(pd.read_csv(EXPORTS / "dataframe.csv"))[2] == "I cannot sign in"
