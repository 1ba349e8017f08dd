"""The pool that is read, and the answers that are written."""

import datetime
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from demo_trainer import load_corpus
from demo_trainer.cli.outputs import check_output
from demo_trainer.data.kinds import data_kind
from demo_trainer.data.rows import read_sentences
from demo_trainer.data.schemes import Span
from demo_trainer.errors import DataError, DemoTrainerError
from demo_trainer.labeling.answers import checked_answer
from demo_trainer.labeling.pool import PASSAGE_LENGTH, Item, read_pool
from demo_trainer.labeling.store import Store

# Each of these names means something to one of the readers of `train`.
COLUMNS = {"label": "urgent", "answer": "reject", "tokens": 3, "tags": "a b", "score": 0.5, "data": "\ud83d"}


def put(store, item, spans=(), types=("city",)):
    with store.changing():
        store.write_answer(item.key, checked_answer(store.kind, item, spans, types))


def test_a_table_keeps_its_ids_and_columns_and_loses_only_repeats(tmp_path):
    path = tmp_path / "tickets.csv"
    path.write_bytes(b'ID,body,queue\nT-1,"Hi,\nAna",sales\nT-2,,sales\nT-3,"Hi,\nAna",x\nT-4,Bye,x\n')
    items = list(read_pool(path, ["body"]).values())
    assert items == [Item("Hi,\nAna", "T-1", {"queue": "sales"}), Item("Bye", "T-4", {"queue": "x"})]


def test_a_long_document_is_cut_between_sentences_and_nothing_is_lost(tmp_path):
    text = " ".join(f"Ana Berg paid invoice {number} in New York today." for number in range(200))
    (tmp_path / "a.txt").write_text(text)
    items = list(read_pool(tmp_path).values())
    assert "".join(item.text for item in items) == text and {item.id for item in items} == {"a.txt"}
    assert all(text.startswith(item.text, item.offset) for item in items)
    assert all(item.text.endswith("today.") and len(item.text) <= PASSAGE_LENGTH for item in items)
    assert [item.text for item in read_pool(tmp_path, whole=True).values()] == [text]


def test_train_reads_the_answers_whatever_the_rows_own_columns_are(tmp_path):
    store = Store(tmp_path / "labels.jsonl", "spans")
    texts = {
        "👨‍👩‍👧 to\r\nOslo\u2028now": "Oslo",
        "אני גר בחיפה היום": "חיפה",
        "我住在北京市": "北京",
        " No one. ": "",
    }
    columns = {**COLUMNS, "day": datetime.date(2026, 1, 2)}
    for at, (text, city) in enumerate(texts.items()):
        spans = [Span(text.find(city), text.find(city) + len(city), "city")] if city else []
        put(store, Item(text, f"T-{at}", columns), spans, ["city", "person"][: 1 + at % 2])

    assert data_kind(store.path) == "tagging"
    sentences = read_sentences(load_corpus(store.path))
    found = {one.text: "".join(one.text[a:b] for a, b, _ in one.character_spans()) for one in sentences}
    assert found == texts
    assert [one.labelled_types for one in sentences] == [("city",), ("city", "person")] * 2
    row = json.loads(store.path.read_bytes().split(b"\n")[0])
    assert (row["id"], row["columns"]) == ("T-0", {**COLUMNS, "day": "2026-01-02"})
    with pytest.raises(DemoTrainerError, match="holds labelled data"):  # For `predict --output_file`.
        check_output(store.path)


@pytest.mark.parametrize("kind", ["class", "classes"])
def test_train_takes_classes_for_classes(tmp_path, kind):
    store = Store(tmp_path / "labels.jsonl", kind)
    for name in ("refund", "defect"):
        put(store, Item(f"A {name}.", "1", COLUMNS), [Span(0, 0, name)], ["defect", "refund"])
    assert data_kind(store.path) == "classification"
    assert [one.spans for one in Store(store.path, kind).answers.values()] == [
        one.spans for one in store.answers.values()
    ]


ROW = '{"text": "Oslo", "spans": [{"start": 0, "end": 4, "label": "city"}], "labelled_types": ["city"]}\n'


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("Shopping list\n", "line 1: this is not an answer"),
        ('{"text": "Oslo", "entities": []}\n', "line 1: this is not an answer"),
        ("[1]\n", "line 1: this is not an answer"),
        (ROW + ROW[:30], "line 2: this is not an answer"),
        (ROW + ROW, "line 2: an earlier line"),
        (ROW.replace("4", "9"), "line 1: The span 0 to 9"),
        ('{"text": "a", "label": "b", "labelled_types": ["b"]}', "labelled with --classes"),
    ],
)
def test_a_file_that_holds_something_else_is_left_alone(tmp_path, content, reason):
    path = tmp_path / "labels.jsonl"
    path.write_text(content)
    with pytest.raises(DataError, match=reason):
        Store(path, "spans")
    assert path.read_text() == content and list(tmp_path.iterdir()) == [path]


def test_fields_that_were_added_by_hand_stay(tmp_path):
    path = tmp_path / "labels.jsonl"
    path.write_text(edited := ROW.replace("{", '{"note": "ask Ana", ', 1))
    put(Store(path, "spans"), Item("Lima"))
    assert path.read_text().startswith(edited) and len(Store(path, "spans").answers) == 2


def test_writers_that_share_a_file_lose_nothing(tmp_path):
    def write(name):
        store = Store(tmp_path / "labels.jsonl", "spans")
        for number in range(8):
            put(store, Item(f"{name} {number}"))

    with ThreadPoolExecutor(3) as writers:
        list(writers.map(write, "abc"))
    assert len(Store(tmp_path / "labels.jsonl", "spans").answers) == 24


def test_a_failed_write_changes_nothing(tmp_path, monkeypatch):
    store = Store(tmp_path / "labels.jsonl", "spans")
    put(store, Item("Oslo"))
    content = store.path.read_bytes()
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(OSError):
        put(store, Item("Lima"))
    assert store.path.read_bytes() == content and len(store.answers) == 1


def test_deleting_the_answers_starts_afresh(tmp_path):
    store = Store(tmp_path / "labels.jsonl", "spans")
    store.write_notes(store.notes._replace(skipped=("a",)))
    assert Store(store.path, "spans").notes.skipped == ("a",)
    store.path.unlink()
    assert Store(store.path, "spans").notes.skipped == ()
