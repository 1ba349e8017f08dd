import io

import pytest

from demo_trainer.data.files import decode, stream_lines
from demo_trainer.data.report import ReadReport
from demo_trainer.errors import DataError

# charset_normalizer's own ranking and limit refuse or misread each of these.
WESTERN = ["Ça a été créé à Orléans.", "“Hi” – it’s €5…", "¿Qué? ¡Sí!", "São João é lá", "– O"]
ODD = ["🙂 first", "edición NC I-MISC €§\u200b", "执 M-TITLE aЖbЯc", "# coding: cp1252 é", "...,,,;;;"]


@pytest.mark.parametrize(
    ("encoding", "lines"),
    [
        ("cp1252", WESTERN),
        ("latin-1", ["caf\xe9 \x81"]),
        *((name, ODD + WESTERN) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
    ],
)
def test_short_lines_are_read_alone_and_in_a_stream(encoding, lines):
    report = ReadReport()
    assert [decode(line.encode(encoding), "texts", None, report) for line in lines] == lines
    stream = io.BytesIO("\r\n".join(lines).encode(encoding))
    assert [line for _, line in stream_lines(stream, "texts", None, report)] == lines
    assert bool(report.counts) != encoding.startswith("utf")


@pytest.mark.parametrize("data", ["in O\nМосква B-LOC".encode("cp1251"), "José B-PER\n".encode() + b"\xe9 O"])
def test_another_script_and_damage_are_refused(data):
    with pytest.raises(DataError, match="line 2: this is not utf-8"):
        decode(data, "texts")
