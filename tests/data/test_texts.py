import csv
import io

import pytest
from datasets import ClassLabel, Dataset
from hypothesis import given
from hypothesis import strategies as st

from demo_trainer import DemoTrainerError, load_texts, sample_k_shot
from demo_trainer.classification.metrics import score_labels
from demo_trainer.data.texts import read_texts


def load(folder, content, **options):
    path = folder / "rows.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [(*one.texts, one.label) for one in read_texts(load_texts(path, **options))]


@pytest.mark.parametrize(
    "content",
    [
        'text,label\n"a, b",NA\nnull,y\n',
        "\ufeffMy reviews\r\n\r\nLabel;ID;TEXT\r\nNA;1;a, b\r\n;;\r\ny;2;null \r\n",
        "text\tlabel\na, b\tNA\nnull\ty".encode("utf-16"),
        'text\tlabel\n"a, b"\tNA\nnull\ty\n',
        '{"text": "a, b", "label": "NA"}\n\n{"sentence": "null", "label": "y"}\n',
    ],
)
def test_formats(tmp_path, content):
    assert load(tmp_path, content) == [("a, b", "NA"), ("null", "y")]


def test_quotes_in_a_plain_tsv_are_text(tmp_path):
    assert load(tmp_path, 'text\tlabel\n"So it\tx\nends"\ty\n') == [('"So it', "x"), ('ends"', "y")]


@given(
    st.lists(st.text('ab",;\t\né', min_size=1).filter(lambda text: text == text.strip()), min_size=1),
    st.sampled_from(",;\t"),
)
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, texts, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("text", "label"), *((text, "x") for text in texts)])
    assert load(tmp_path_factory.getbasetemp(), file.getvalue()) == [(text, "x") for text in texts]


def test_pairs_own_columns_and_integer_labels(tmp_path):
    options = {"text_columns": ["q", "a"], "label_column": "ok", "label_names": ["no", "yes"]}
    assert load(tmp_path, "a,q,ok\nB,A,1\n", **options) == [("A", "B", "yes")]
    dataset = Dataset.from_dict({"premise": ["A"], "hypothesis": ["B"], "label": [0]}).cast_column(
        "label", ClassLabel(names=["z", "a"])
    )
    assert load_texts(dataset).features["label"].names == ["z", "a"] and read_texts(dataset)[0].label == "z"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("good,x\nbad,y\n", "line 1: .* not the header"),
        ('text,label\n"a\nb",x\nc, d,y\n', "line 4: expected 2 columns, found 3"),
        ('text,label\n"a,x\nb,y\n', "line 2: a quotation mark"),
        ("text,label\na,x\nb,\n", "line 3: the label is ''"),
        ("text,label\n,x\n", "line 2: 'text' is ''"),
        ("text,label,Text\na,x,b\n", "same name"),
        ('{"text": "a", "label": []}', "line 1: .* one label"),
        ("text,label\n", "holds no texts"),
    ],
)
def test_mistakes_name_their_line(tmp_path, content, message):
    with pytest.raises(DemoTrainerError, match=message):
        load(tmp_path, content)


def test_k_rows_per_class(reviews):
    sample = sample_k_shot(reviews, 3, seed=1)
    assert sorted(sample["label"]) == [0, 0, 0, 1, 1, 1] and sample[:] != sample_k_shot(reviews, 3, seed=2)[:]


def test_scores_worked_out_by_hand():
    # For p: 2 true positives, 1 false positive, 2 false negatives, 3 true negatives.
    gold, predicted = "ppppnnnn", "ppnnpnnn"
    scores = score_labels(list(gold), list(predicted), "p")
    assert [scores[name] for name in ("accuracy", "f1", "matthews")] == pytest.approx(
        [5 / 8, 4 / 7, 4 / 240**0.5]
    )
    assert score_labels(list(gold), list(predicted))["f1"] == pytest.approx((4 / 7 + 6 / 9) / 2)
