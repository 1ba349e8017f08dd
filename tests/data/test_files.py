import io

import pytest

from demo_trainer.data.embedded import embedded_path
from demo_trainer.data.files import decode, stream_lines
from demo_trainer.data.report import ReadReport
from demo_trainer.errors import DataError

# Short lines, which detectors tend to refuse or misread.
WESTERN = [
    "Ça a été créé à Orléans.",
    "“Hi” – it’s €5…",
    "¿Qué? ¡Sí!",
    "São João é lá",
    "– O",
]
ODD = [
    "🙂 first",
    "edición NC I-MISC €§\u200b",
    "执 M-TITLE aЖbЯc",
    "# coding: cp1252 é",
    "...,,,;;;",
    "\x1b[1mhi",
]


@pytest.mark.parametrize(
    ("encoding", "lines"),
    [
        ("cp1252", WESTERN),
        ("cp1250", ["Łukasz mieszka w Gdańsku.", "Jiří Novák žije v Brně."]),
        ("cp1257", ["Jānis dzīvo Rīgā un strādā bankā."]),
        ("cp1251", ["Иван живёт в Москве."]),
        ("cp949", ["김민수는 서울에 삽니다."]),
        *((name, ODD + WESTERN) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
    ],
)
def test_short_lines_are_read_alone_and_in_a_stream(encoding, lines):
    report = ReadReport()
    assert [decode(line.encode(encoding), "texts", None, report) for line in lines] == lines
    stream = io.BytesIO("\r\n".join(lines).encode(encoding))
    assert [line.strip("\ufeff\r\n") for _, line in stream_lines(stream, "texts", None, report)] == lines
    assert bool(report.counts) != encoding.startswith("utf")


@pytest.mark.parametrize("word", ["Iñaki", "£5", "Genève", "Søren", "m²"])
def test_one_foreign_letter_in_an_english_file(word):
    text = embedded_path("train").read_text("utf-8") + f"\n{word}\tO\n"
    assert decode(text.encode("cp1252"), "texts") == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_stream_may_show_its_encoding_late(encoding):
    stream = io.BytesIO(("This is a line in plain English.\n" * 5000 + "Très déçu").encode(encoding))
    assert list(stream_lines(stream, "texts", None, ReadReport()))[-1] == ("texts, line 5001", "Très déçu")


def test_bytes_that_are_not_in_the_named_encoding():
    with pytest.raises(DataError, match="line 2: this is not utf-8"):
        decode("José B-PER\n".encode() + b"\xe9 O", "texts", "utf-8")
