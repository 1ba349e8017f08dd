import json

import pytest

from demo_trainer import DemoTrainerError, load_texts, sample_k_shot
from demo_trainer.data.kinds import data_kind
from demo_trainer.data.texts import read_texts

LISTS = [("defect",), ("defect", "refund"), ("refund",), ()]


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


def task(labels):
    result = [{"type": "choices", "value": {"choices": labels}}] if labels else []
    return {"data": {"text": "t"}, "annotations": [{"result": result}]}


FILES = {
    "lists.jsonl": lines(*({"text": "t", "labels": one} for one in LISTS)),
    "prodigy.jsonl": lines(*({"text": "t", "accept": one, "answer": "accept"} for one in LISTS)),
    "label_studio.json": json.dumps([task(one) for one in LISTS]),
    "cats.jsonl": lines(*({"text": "t", "cats": {n: float(n in one) for n in LISTS[1]}} for one in LISTS)),
    "predicted.jsonl": lines(
        *({"text": "t", "labels": [{"label": n, "score": 1} for n in one]} for one in LISTS)
    ),
    "cells.csv": "text,label\nt,defect\nt,refund; defect\nt,refund\nt,\n",
    "commas.csv": 'text,label\nt,defect\nt,"defect, refund"\nt,refund\nt,\n',
    "pandas.csv": "text,labels\nt,['defect']\nt,\"['defect', 'refund']\"\nt,['refund']\nt,[]\n",
    "numpy.csv": "text,labels\nt,['defect']\nt,['defect' 'refund']\nt,['refund']\nt,[]\n",
    "columns.csv": "id,text,defect,refund\n1,t,1,0\n2,t,1,1\n3,t,0,1\n4,t,0,0\n",
    "crosses.csv": "Text;defect;refund\nt;x;\nt;X;TRUE\nt;;x\nt;;\n",
}


def labels_of(tmp_path, content, name="rows.csv", **options):
    (tmp_path / name).write_text(content)
    return [one.label for one in read_texts(load_texts(tmp_path / name, **options))]


@pytest.mark.parametrize("name", FILES)
def test_every_way_to_write_several_labels(tmp_path, name):
    assert labels_of(tmp_path, FILES[name], name) == LISTS
    assert data_kind(tmp_path / name) == "classification"


def test_a_cell_is_a_list_only_if_the_file_shows_it(tmp_path, caplog):
    content = "text,label\nt,Books;fiction\nt,Books;poetry\nt,C#\n"
    assert labels_of(tmp_path, content) == ["Books;fiction", "Books;poetry", "C#"]
    assert "line 2: a label looks like a list" in caplog.text
    assert labels_of(tmp_path, content, multi_label=True)[1:] == [("Books", "poetry"), ("C#",)]
    assert labels_of(tmp_path, "text,label\nt,a\nt,a;b\n", multi_label=False) == ["a", "a;b"]


def test_one_mark_in_each_row_is_one_label(tmp_path):
    assert labels_of(tmp_path, "text,a,b\nt,1,0\nt,0,1\n") == ["a", "b"]


def test_an_empty_list_among_single_labels_is_a_question(tmp_path):
    with pytest.raises(DemoTrainerError, match=r"line 2.*set multi_label"):
        labels_of(tmp_path, lines({"text": "t", "label": ["a"]}, {"text": "u", "label": []}), "rows.jsonl")


def test_a_sample_keeps_its_lists():
    rows = load_texts([{"text": "t", "label": one} for one in LISTS])
    assert {label for one in read_texts(sample_k_shot(rows, 1)) for label in one.label} == set(LISTS[1])
    assert read_texts(rows.select([0]))[0].label == ("defect",)


def test_a_label_gets_its_most_frequent_spelling(tmp_path):
    content = "text,label\nt,Refund\nu,refund\nv,refund\nw,a\nx,A\n"
    assert labels_of(tmp_path, content) == ["refund", "refund", "refund", "a", "A"]
