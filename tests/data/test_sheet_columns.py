"""What a sheet's columns are: in sheets that we write, in those of release 0.1, and in typed ones."""

import json
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from demo_trainer import DemoTrainerError
from demo_trainer.analysis.sheets import sheet_rows
from demo_trainer.analysis.writers import csv_lines
from demo_trainer.data.corpus import read_corpus
from demo_trainer.data.inputs import Input, from_table
from demo_trainer.data.kinds import data_kind
from demo_trainer.data.report import ReadReport
from demo_trainer.data.spreadsheets import restored, spelled_out, spreadsheet_cell, write_workbook
from demo_trainer.data.texts import read_examples
from tests.data.test_formats import as_csv, read
from tests.data.test_sheets import shown

SHEETS = Path(__file__).with_name("sheets")
# Those with a worksheet `Predictions`, and ctrl_sheet.csv, are as release 0.1 wrote them.
MENTIONS = {
    "dates_few.csv": "Ana/person March 3/date Bo/person Jan 14/date Cy/person yesterday/date",
    "typed_cells.xlsx": "Ana/person 00123/order_id 3 Mar 2024/date $ 18.50/amount "
    "Bo/person 771204/order_id 2024-11-02/date 45/amount",
    "split_sides.csv": "Marie Curie/person Warsaw/city Ana Berg/person Oslo/city",
    "type_id.csv": "12345/ID Ana Berg/person 5521/ID Tom/person",
    "queue.xlsx": "Ana Berg/person Oslo/city Tom Becker/person Leeds/city March 3/date",
    "priority.xlsx": "ORD-48213/order_id Ana Berg/person Oslo/city ORD-55202/order_id Tom Becker/person "
    "Leeds/city $ 139.99/amount March 3/date",
    "own_city.xlsx": "Ana Berg/person Oslo/city Tom Becker/person Leeds/city",
    "category.xlsx": "Ana Berg/person Tom Becker/person",
    "merged.xlsx": "Marie Curie/person Warsaw/city Tom/person Warsaw/city Ana Berg/person Oslo/city",
    "two_sheets.xlsx": "Marie Curie/person Warsaw/city Ana Berg/person Oslo/city",
    "ctrl_sheet.csv": "Leeds/city Maria Lopez/person",
}


@pytest.mark.parametrize("name", MENTIONS)
def test_sheets_of_mentions(name):
    assert (data_kind(SHEETS / name), shown(read_corpus(SHEETS / name)[0])) == ("tagging", MENTIONS[name])


@pytest.mark.parametrize("name", ["cls_as_tagging.xlsx", "label_text.xlsx"])
def test_sheets_of_classes(name):
    assert data_kind(SHEETS / name) == "classification"
    assert [one.label for one in read_examples(SHEETS / name)[0]] == ["refund", "praise"]


def test_a_corrected_label_wins_in_json_too(tmp_path):
    (tmp_path / "a.jsonl").write_text(
        json.dumps({"text": "a", "label_text": "old", "label": "new", "score": 1})
    )
    assert read_examples(tmp_path / "a.jsonl")[0][0].label == "new"


@pytest.mark.parametrize(
    ("name", "message"),
    [("one_typo.csv", "line 4, column 'product': .*'AeroBrew300'"), ("formula.xlsx", "cell B3: its formula")],
)
def test_a_cell_that_cannot_be_read_is_named(name, message):
    with pytest.raises(DemoTrainerError, match=message):
        read_corpus(SHEETS / name)


@pytest.mark.parametrize(
    ("text", "cell", "expected"),
    [
        ("on March 3rd, 2024", "3/3/2024", "March 3rd , 2024"),
        ("on March\xa03", "03-Mar", "March 3"),
        ("at 2:00 pm", "2:00\u202fPM", "2:00 pm"),
        ("in May 2021", "May-21", "May 2021"),
        ("at 2 pm", "2:00 PM", "2 pm"),
        ("for 18.00 now", "18", "18.00"),
        ("for 1,200 now", "1200", "1,200"),
        ("for 1200.50 now", "1.2005e3", "1200.50"),
        ("for 1200.50 now", "1\xa0200,50", "1200.50"),
        ("on 5 March 2024", "45356", "5 March 2024"),
        ("to Zoe\u0308", "Zoë", "Zoe\u0308"),
        ("on 2024-03-05", "45356", "2024-03-05"),
        ("as 007 now", "7", "007"),
        ("as 4006381333931", "4.00638E+12", "4006381333931"),
    ],
)
def test_what_a_spreadsheet_has_converted_is_found(tmp_path, text, cell, expected):
    assert (
        shown(read(tmp_path, as_csv([["text", "x"], [f"Paid {text}", cell]]), "a.csv")[0]) == f"{expected}/x"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,city,x\nAna left Oslo,Oslo,\nBo has an Anvil,,Anvli\n", "column 'x'.*rename it '#x'"),
        ("text,city,x\nAna left Oslo,Oslo,Anvil\nBo has an Anvil,,\n", "line 2, column 'x'"),
        ("text,city,x\nAna kam am 3. März nach Oslo,Oslo,2024-03-03\n", "column 'x'"),
        ("text,category,city\nAna left Oslo,travel,Oslo\n", "--kind classification or --kind tagging"),
        ("text,queue,amount,city,date,person\nRefund Bo,Refund,,,,Bo\n", "column 'queue' quotes the text"),
    ],
)
def test_a_guess_that_could_be_wrong_is_a_question(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content, "utf-8")
    with pytest.raises(DemoTrainerError, match=message):
        data_kind(tmp_path / "a.csv")
        read_corpus(tmp_path / "a.csv")


def test_own_columns_of_a_typed_sheet(tmp_path):
    rows = ["id,text,#queue,created,status,city", "1,Refund 1 in Oslo,Refund,2024-01-02,open,Oslo"]
    rows += [f"{at},Nothing here,,2024-01-0{at},done," for at in (2, 3)]
    assert shown(read(tmp_path, "\n".join(rows), "a.csv")[0]) == "Oslo/city"


def saved(rows_for, folder):
    """As a workbook, as CSV, and as a spreadsheet program saves the workbook with its columns moved."""
    write_workbook(folder / "a.xlsx", rows_for(False))
    (folder / "a.csv").write_text(csv_lines(rows_for(True)), "utf-8-sig")
    moved = (row[::-1] for row in load_workbook(folder / "a.xlsx").active.values)
    (folder / "b.csv").write_text(as_csv(moved, delimiter=";"), "utf-16")
    return [folder / name for name in ("a.xlsx", "a.csv", "b.csv")]


@pytest.mark.parametrize("entities", [[], [{"start": 0, "end": 2, "entity_group": "label"}]])
def test_our_taggers_sheet_is_never_guessed_at(tmp_path, entities):
    fields = {"text": "a longer text that is not the one", "note": "Bo", "account": "Bo", "category": "x"}
    results = [(Input(("Bo",), fields), entities)]
    for path in saved(lambda escaped: sheet_rows(results, ["city", "label"], ["note"], escaped), tmp_path):
        (sentence,), _, report = read_corpus(path)
        assert (data_kind(path), sentence.words, report.counts) == ("tagging", ("Bo",), {})
        assert (shown([sentence]), sorted(sentence.labelled_types)) == (
            "Bo/label" * len(entities),
            ["city", "label"],
        )


@pytest.mark.parametrize(
    ("found", "labels"),
    [
        ([{"label": "a, b", "score": 1}, {"label": "a", "score": 1}], ["a, b", "a"]),
        ([[{"label": "a", "score": 1}], []], [("a",), ()]),
    ],
)
def test_our_classifiers_sheet_is_never_guessed_at(tmp_path, found, labels):
    texts = ["Bo has C:\\x86", "'=Bo left"]
    inputs = [Input((text,), {"note": text, "a": "Bo", "b": "Bo", "label_text": "old"}) for text in texts]
    for path in saved(
        lambda escaped: sheet_rows(zip(inputs, found, strict=True), None, ["note"], escaped), tmp_path
    ):
        examples = read_examples(path)[0]
        assert data_kind(path) == "classification"
        assert ([one.texts[0] for one in examples], [one.label for one in examples]) == (texts, labels)


def test_a_type_that_is_added_to_our_sheet(tmp_path):
    header, row = sheet_rows([(Input.of("Bo has an Anvil"), [])], ["city"])
    content = as_csv([[*header, "product", "checked"], [*row, "Anvil", "yes"]])
    assert shown(read(tmp_path, content, "a.csv")[0]) == "Anvil/product"


@given(st.lists(st.sampled_from(["\\", "x1b", "x5c", "u202a", "\x1b", "\u202a", "'", "=", " ", "\n", "a"])))
def test_what_is_escaped_is_restored(parts):
    text = "".join(parts)
    assert restored(spreadsheet_cell(spelled_out(text))) == text


def test_the_users_numbers_and_dates_come_back_as_such(tmp_path):
    (one,) = from_table(SHEETS / "typed_in.xlsx", ["text"], None, ReadReport())
    write_workbook(tmp_path / "a.xlsx", sheet_rows([(one, [])], ["city"]))
    before, after = (
        load_workbook(path).active[2][:5] for path in (SHEETS / "typed_in.xlsx", tmp_path / "a.xlsx")
    )
    assert [cell.value for cell in after] == [7, one.texts[0], datetime(2024, 3, 3), 0.15, 18.5]
    assert [cell.number_format for cell in after[2:]] == [cell.number_format for cell in before[2:]]
    (again,) = from_table(tmp_path / "a.xlsx", ["text"], None, ReadReport())
    assert again.fields == {**one.fields, "city": ""}


def test_worksheets_of_splits_hidden_ones_and_merged_texts(tmp_path):
    book = Workbook()
    for title in ("Train", "Test", "old"):
        sheet = book.create_sheet(title)
        for row in (["text", "person"], [f"{title} met Bo", title], [None, "Bo"]):
            sheet.append(row)
        sheet.merge_cells("A2:A3")
    book["old"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    for split in ("train", "test"):
        sentences, _, report = read_corpus(tmp_path / "a.xlsx", split=split)
        assert (shown(sentences), report.counts["other_sheet"]) == (f"{split.title()}/person Bo/person", 2)
