import hashlib
import io
import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pyarrow
import pytest
from pyarrow import parquet

from demo_trainer import load_corpus
from demo_trainer.cli.main import main
from demo_trainer.data import manifest
from demo_trainer.experiments.sources.preparation import data_sets
from demo_trainer.prompting.presets import task_names
from demo_trainer.workflows.classification_inputs import ClassificationInputs
from tests.tiny import tags_of


def as_parquet(rows):
    file = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()


# By set and ending: what the host serves, and what it must become.
SAMPLES = {
    ("conll2000", "txt"): (
        b"-DOCSTART- O\n\nAna NNP B-NP\nleft VBD B-VP\n\n\nHi UH O\n",
        "Ana\tB-NP\nleft\tB-VP\n\nHi\tO\n\n",
    ),
    ("mr", "csv"): (
        b'1,"so, so ""good"" "\n0,\n0,dull\n',
        'text\tlabel\nso, so "good"\tpositive\ndull\tnegative\n',
    ),
    ("mr", "json"): (
        json.dumps({"0": {"text_a": "a", "text_b": None, "label": 0}}).encode(),
        "text\tlabel\n" + "a\tnegative\n" * 2,
    ),
    ("qqp", "tsv"): (
        b'id\tx\ty\tq1\tq2\tdup\n1\t2\t3\t"A\tB"\t1\n',
        'text_a\ttext_b\tlabel\n"A\tB"\tduplicate\n',
    ),
    ("qqp", "json"): (
        json.dumps({"0": {"text_a": "a", "text_b": "b", "label": "0"}}).encode(),
        "text_a\ttext_b\tlabel\n" + "a\tb\tnot_duplicate\n" * 2,
    ),
    ("qqp", "parquet"): (
        as_parquet([{"question1": "c", "question2": "d", "label": 1, "idx": 0}]),
        "text_a\ttext_b\tlabel\nc\td\tduplicate\n",
    ),
}


@pytest.fixture
def host(monkeypatch):
    """A loopback server with made-up files at the pinned paths, whose hashes replace the real ones."""
    served, hashes, requests = {}, {}, []
    for name in ("conll2000", "mr", "qqp"):
        for target, paths in data_sets()[name].files.items():
            source, converted = SAMPLES[name, paths[0].rpartition(".")[2]]
            served.update({f"/{path}": source for path in paths})
            hashes[target] = hashlib.sha256(converted.encode()).hexdigest()
    monkeypatch.setattr(manifest, "pinned_hashes", lambda: hashes)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200 if self.path in served else 404)
            self.end_headers()
            self.wfile.write(served.get(self.path, b""))

    server = HTTPServer(("127.0.0.1", 0), Handler)
    Thread(target=server.serve_forever, daemon=True).start()
    server.served, server.requests = served, requests
    server.prepare = lambda *arguments: main(
        ["prepare-data", *map(str, arguments), f"--mirror=http://127.0.0.1:{server.server_port}"]
    )
    yield server
    server.shutdown()
    server.server_close()


def test_it_builds_a_folder_that_runs_can_use_and_repeats_nothing(host, tmp_path, capsys):
    host.prepare(tmp_path, "conll2000", "mr", "qqp", "--accept_terms")
    assert "not for commercial use" in capsys.readouterr().out and sorted(host.requests) == sorted(
        host.served
    )
    assert tags_of(load_corpus(tmp_path / "tagging/conll2000/test.txt")) == [["B-NP", "B-VP"], ["O"]]
    job = ClassificationInputs(data_dir=str(tmp_path), split_seed=13)
    assert job.load("mr", uses_validation=True).is_papers
    host.prepare(tmp_path, "mr", "--accept_terms")
    assert len(host.requests) == len(host.served)

    (tmp_path / "classification/mr/test.tsv").write_text("text\tlabel\nmine\tpositive\n")
    assert not job.load("mr", uses_validation=True).is_papers
    with pytest.raises(SystemExit, match="exists, and is not the pinned file"):
        host.prepare(tmp_path, "mr", "--accept_terms")


def test_nothing_is_fetched_before_the_terms_are_accepted(host, tmp_path):
    with pytest.raises(SystemExit, match="--accept_terms"):
        host.prepare(tmp_path, "mr")
    assert not host.requests


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"Bob NNP B-NP\n", "wrong hash"), (b"\xff", "not the file that was pinned"), (None, "404")],
)
def test_a_changed_source_is_not_written_and_stops_no_other_set(host, tmp_path, content, message):
    path = "/" + data_sets()["conll2000"].files["tagging/conll2000/train.txt"][0]
    host.served.update({path: content}) if content else host.served.pop(path)
    with pytest.raises(SystemExit, match=f"(?s)1 of 2 sets.*{message}"):
        host.prepare(tmp_path, "conll2000", "mr", "--accept_terms")
    assert not (tmp_path / "tagging").exists() and (tmp_path / "classification/mr/16-100/dev.tsv").exists()


def test_a_licensed_copy_of_ontonotes(host, tmp_path, caplog):
    words = [("New", "(GPE*"), ("York", "*)"), ("Ana", "(PERSON)"), ("left", "*")]
    lines = [
        "#begin document (x); part 000",
        *(f"x 0 0 {word} NN * - - - - {tag} -" for word, tag in words),
        "",
        "#end document",
    ]
    for part in ("train", "development", "test"):
        (tmp_path / "ldc" / part / "english").mkdir(parents=True)
        (tmp_path / "ldc" / part / "english/x.gold_conll").write_text("\n".join(lines))
    host.prepare(tmp_path, "ontonotes5", "--ontonotes", tmp_path / "ldc", "--accept_terms")
    assert tags_of(load_corpus(tmp_path / "tagging/ontonotes5/validation.txt")) == [
        ["B-GPE", "I-GPE", "B-PERSON", "O"]
    ]
    assert "differs from version 12" in caplog.text and not host.requests


def test_every_file_has_a_hash():
    files = {name for one in data_sets().values() for name in one.files}
    assert files == {name for name in manifest.pinned_hashes() if "ontonotes" not in name}
    assert set(task_names()) < set(data_sets())
