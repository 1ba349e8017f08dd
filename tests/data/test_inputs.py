"""Reading the texts that a model is to label."""

import pytest

from demo_trainer import DemoTrainerError
from demo_trainer.data.inputs import read_inputs

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def described(*arguments):
    return [(one.id, *one.texts, one.others) for one in read_inputs(*arguments)]


@pytest.mark.parametrize(
    ("name", "content", "columns", "expected"),
    [
        ("a.txt", "Hi\r\n\r\nBo", None, [("1", "Hi", {}), ("2", "", {}), ("3", "Bo", {})]),
        (
            "a.csv",
            "ID;Body\n007;Hi\n;Bo\n",
            ["body"],
            [("007", "Hi", {"ID": "007"}), ("2", "Bo", {"ID": ""})],
        ),
        ("a.jsonl", '{"id": 0, "Text": "Hi", "n": [1]}\n', None, [("0", "Hi", {"id": 0, "n": [1]})]),
        ("a.json", '[{"text": null}]', None, [("1", "", {})]),
    ],
)
def test_each_text_has_its_id_and_other_columns(tmp_path, name, content, columns, expected):
    (tmp_path / name).write_bytes(content.encode("utf-8-sig"))
    assert described(tmp_path / name, columns) == expected


def test_a_folder_gives_its_text_files_and_names_the_rest(tmp_path, caplog):
    files = {
        "b.txt": "Très\r\ndéçu\r\n".encode("utf-16"),
        "a/notes.md": "Ça a été créé à Orléans.".encode("cp1252"),
        "empty": b"",
        "scan.pdf": b"%PDF-1.4\n1 0 obj\n",
        "scan.png": PNG,
        ".git/config": b"hidden",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    texts = {"a/notes.md": "Ça a été créé à Orléans.", "b.txt": "Très\r\ndéçu\r\n", "empty": ""}
    assert described(tmp_path) == [
        (name, text, {"path": str(tmp_path / name)}) for name, text in texts.items()
    ]
    assert "scan.pdf: this is no text file" in caplog.text and "(2 in all)" in caplog.text


def test_a_file_is_opened_when_its_turn_comes(tmp_path):
    (tmp_path / "a.txt").write_text("Hi")
    (tmp_path / "b.txt").write_bytes(PNG)
    inputs = read_inputs(tmp_path)
    assert next(inputs).texts == ("Hi",)
    with pytest.raises(DemoTrainerError, match=r"b\.txt, line"):
        next(inputs)


@pytest.mark.parametrize(
    ("columns", "format", "message"),
    [(None, None, "holds no text file"), (None, "lines", "name one file"), (["a", "b"], None, "for pairs")],
)
def test_what_a_folder_cannot_give(tmp_path, columns, format, message):
    with pytest.raises(DemoTrainerError, match=message):
        described(tmp_path, columns, format)
