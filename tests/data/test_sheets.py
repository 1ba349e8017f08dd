import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demo_trainer import DemoTrainerError
from demo_trainer.data.corpus import read_corpus
from demo_trainer.data.formats.mentions import sheet_cells
from demo_trainer.data.kinds import data_kind
from demo_trainer.data.merging import merge_corpora, merge_texts
from demo_trainer.data.rows import read_sentences
from demo_trainer.data.schemes import Span
from demo_trainer.data.spreadsheets import spreadsheet_cell, write_workbook
from demo_trainer.data.texts import read_texts
from tests.data.test_formats import as_csv, mentions, read

ROWS = [
    ["id", "body", "note", "city", "person"],
    ["007", "Ana Berg left Oslo for Lima.", "urgent", "Oslo; Lima", "Ana Berg"],
    ["008", "", "", "", ""],
    ["009", "Paris met Bo\nin Paris.", "", "Paris (#2)", "bo, Paris"],
]
MENTIONS = "Ana Berg/person Oslo/city Lima/city Paris/person Bo/person Paris/city"


def shown(sentences):
    return " ".join(map("/".join, mentions(sentences)))


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_corrected_sheet_however_it_is_saved(tmp_path, delimiter, encoding):
    rows = [*ROWS[:3], [*ROWS[3][:4], "bo, Paris (#1)"]]
    content = as_csv(rows, delimiter=delimiter, quoting=csv.QUOTE_ALL).replace("\n", "\r\n")
    sentences, report = read(tmp_path, content.encode(encoding), "sheet.csv")
    assert shown(sentences) == MENTIONS and "['id', 'note']" in report.first_places["sheet_columns"]
    assert data_kind(tmp_path / "sheet.csv") == "tagging"


def test_a_workbook(tmp_path):
    write_workbook(tmp_path / "sheet.xlsx", ROWS)
    assert shown(read_corpus(tmp_path / "sheet.xlsx")[0]) == MENTIONS
    with pytest.raises(DemoTrainerError, match="Row 1 does not fit"):
        write_workbook(tmp_path / "long.xlsx", [["a" * 40_000]])


@pytest.mark.parametrize(
    ("city", "person", "message"),
    [
        ("Paris", "Bo", "'city': the text has 'Paris' 2 times"),
        ("Pariss", "Bo", "'city': the text does not have 'Pariss'"),
        ("Bo", "Bo", "'person': 'Bo' is listed under another type"),
    ],
)
def test_an_unclear_cell_is_named(tmp_path, city, person, message):
    with pytest.raises(DemoTrainerError, match=f"sheet.csv, line 4, column {message}"):
        read(tmp_path, as_csv([*ROWS[:3], [*ROWS[3][:3], city, person]]), "sheet.csv")


MENTION = st.sampled_from(["Paris", "Paris Hilton", "paris", "Bo", "=1", "a; b", "3, 4", "New\nYork"])


@given(st.lists(st.tuples(MENTION, st.sampled_from([None, "A", "B"])), min_size=1, max_size=6))
def test_writing_and_reading_gives_the_same_spans(tmp_path_factory, parts):
    text, spans = "So it is ", []
    for words, type_ in [("x", "A"), ("y", "B"), *parts]:
        spans += [Span(len(text), len(text) + len(words), type_)] * bool(type_)
        text += f"{words} and "
    cells = map(spreadsheet_cell, [text, *sheet_cells(text, spans, ["A", "B"])])
    (sentence,), _ = read(tmp_path_factory.getbasetemp(), as_csv([["text", "A", "B"], cells]), "sheet.csv")
    found = [
        ("".join(sentence.words[:a]), "".join(sentence.words[a:b]), type_) for a, b, type_ in sentence.spans
    ]
    assert found == [("".join(text[:a].split()), "".join(text[a:b].split()), type_) for a, b, type_ in spans]


def test_a_later_label_of_the_same_text_wins(tmp_path):
    files = {
        "a.txt": "[Ana](person) Berg left Oslo for Lima .\n[Kim](person) stayed.\n",
        "b.csv": as_csv(ROWS[:2]),
        "c.csv": "text,label\nIt broke,refund\nLate,delay\n",
        "d.jsonl": '{"text": "It  broke", "labels": ["defect", "refund"]}',
    }
    paths = [tmp_path / name for name in files]
    for path in paths:
        path.write_text(files[path.name])
    merged = read_sentences(merge_corpora(paths[:2], None))
    assert shown(merged) == "Kim/person Ana Berg/person Oslo/city Lima/city"
    assert [one.label for one in read_texts(merge_texts(paths[2:], None))] == [
        ("delay",),
        ("defect", "refund"),
    ]
