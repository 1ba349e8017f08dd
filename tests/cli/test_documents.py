"""`predict` on a folder, and `--format redacted`."""

import csv
import json
import re
import sys
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from demo_trainer.cli.main import main


class Names:
    """A tagger whose entities are known, so that outputs can be compared byte by byte."""

    task = "tagging"
    types = ("person",)
    input_fields = ("text",)
    word_pattern = r"\S+"

    def stream(self, texts, threshold=None):
        for text in texts:
            yield [
                {
                    "entity_group": "person",
                    "score": 0.5,
                    "word": one[0],
                    "start": one.start(),
                    "end": one.end(),
                }
                for one in re.finditer(r"Ana\s+Berg|Bo", text)
                if (threshold or 0) <= 0.5
            ]


@pytest.fixture
def predict(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("demo_trainer.cli.predict.load_model", lambda args: Names())
    Path("in/sub").mkdir(parents=True)
    Path("in/a.txt").write_bytes("\ufeffAna\r\nBerg left.\r\n\r\n".encode())
    Path("in/sub/b.md").write_text("Nobody")

    def command(flags):
        main(["predict", "model", *flags.split()])
        return capsys.readouterr().out

    return command


@pytest.mark.parametrize("flags", ["", "--input_format lines"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n",
        "Bo",
        "Bo\n",
        "\ufeff Bo \r\n\r\n\tBo\r\n",
        "Bo\rBo\r",
        "é\nBo\r\n\n\n",
        "=1 [a]\\ \x0c\x1b\u2028🎉Bo",
    ],
)
def test_nothing_but_the_entities_changes(predict, text, flags):
    Path("a.txt").write_bytes(text.encode())
    expected = text.replace("Bo", "[person]")
    assert predict(f"--file a.txt --format redacted {flags}") == expected
    predict(f"--file a.txt --format redacted --output_file out.txt {flags}")
    assert Path("out.txt").read_bytes() == expected.encode()


def test_arguments_standard_input_and_a_terminal(predict, monkeypatch):
    assert predict("Bo! Cy --format redacted") == "[person]!\nCy\n"
    assert predict("Bo! --format redacted --threshold 0.6") == "Bo!\n"
    Path("a.txt").write_bytes("Bo\r\n\x1b[2J".encode("utf-16"))
    with Path("a.txt").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert predict("--format redacted") == "\ufeff[person]\r\n\x1b[2J"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert predict("--file a.txt --format redacted") == "\ufeff[person]\n\\x1b[2J"


def test_a_name_across_a_line_end_is_redacted_alone_and_in_a_folder(predict):
    redacted = "[person] left.\r\n\r\n"
    assert predict("--file in/a.txt --format redacted") == f"\ufeff{redacted}"
    assert (
        predict("--file in --format redacted") == f"==> in/a.txt <==\n{redacted}==> in/sub/b.md <==\nNobody\n"
    )
    predict("--file in --format redacted --output_dir out")
    copies = {path.as_posix(): path.read_bytes() for path in Path("out").rglob("*.*")}
    assert copies == {"out/a.txt": f"\ufeff{redacted}".encode(), "out/sub/b.md": b"Nobody"}


@pytest.mark.parametrize(
    ("folder", "message"), [("in", "within the input"), ("in/new", "within the input"), (".", "not an empty")]
)
def test_copies_replace_nothing(predict, folder, message):
    with pytest.raises(SystemExit, match=message):
        predict(f"--file in --format redacted --output_dir {folder}")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", '\ufeffid;Text;n\r\n007;"{0}; ""hi""\nthere";-5\r\nBo;;=1+1\r\n'),
        ("a.csv", 'text\n"Hi, {0}"\n'),
        ("a.tsv", "text\tid\nHi, {0}\tBo\n"),
        ("a.jsonl", '{{"id": 7, "Text": "é {0}", "by": ["Bo"]}}\r\n{{"text": null}}'),
        ("a.json", '[\n{{"text": "{0}"}},\n{{"text": "", "by": "Bo"}}\n]\n'),
    ],
)
def test_a_table_changes_in_its_column_of_texts(predict, name, content):
    Path(name).write_bytes(content.format("Bo").encode())
    assert predict(f"--file {name} --format redacted") == content.format("[person]")


def test_a_workbook_keeps_its_values(predict):
    book = Workbook()
    for row in (["n", "body", "note"], [7, "Bo left", "@Cy"]):
        book.active.append(row)
    book.save("a.xlsx")
    flags = "--file a.xlsx --text_columns body --format redacted"
    predict(f"{flags} --output_file out.xlsx")
    assert list(load_workbook("out.xlsx").active.values) == [
        ("n", "body", "note"),
        (7, "[person] left", "@Cy"),
    ]
    assert list(csv.reader(predict(flags).splitlines()))[1] == ["7", "[person] left", "'@Cy"]


def test_every_format_names_each_file(predict):
    for format in ("text", "jsonl", "conll", "html", "label-studio", "csv", "sheet"):
        assert re.findall(r"in/[\w/.]+", predict(f"--file in --format {format}")) == [
            "in/a.txt",
            "in/sub/b.md",
        ]
    first = json.loads(predict("--file in --format jsonl").splitlines()[0])
    assert (first["text"], first["entities"][0]["end"]) == ("Ana\r\nBerg left.\r\n\r\n", 9)


def test_conll_cuts_a_word_at_an_entitys_edges(predict):
    assert predict("Mr.Bo/Bo --format conll") == "Mr.\tO\nBo\tB-person\n/\tO\nBo\tB-person\n\n"


def test_a_file_that_cannot_be_read_leaves_no_output(predict):
    Path("in/z.txt").write_bytes(b"\x89PNG\r\n\x1a\n")
    with pytest.raises(SystemExit, match=r"z\.txt, line 1: .*--encoding"):
        predict("--file in --format redacted --output_file out.txt")
    assert not Path("out.txt").exists()


def test_trained_models_read_a_folder(trained, trained_intents, tmp_path, capsys):
    (tmp_path / "a.txt").write_text("Marie Curie left Warsaw.\n")
    main(["predict", str(trained()), f"--file={tmp_path}", "--format=redacted"])
    assert capsys.readouterr().out.endswith("a.txt <==\n[PER] left [LOC].\n")
    main(["predict", str(trained_intents()), f"--file={tmp_path}"])
    assert capsys.readouterr().out.endswith('a.txt"\n')
    with pytest.raises(SystemExit, match="this is a classifier"):
        main(["predict", str(trained_intents()), "Hi", "--format=redacted"])
