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
from demo_trainer.experiments.sources.open_ner import convert_entities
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


def as_conllu(*words):
    """Each word is its number, text, class and annotation, with spaces between them."""
    rows = ["{}\t{}\t_\t{}\t_\t_\t_\t_\t_\t{}\n".format(*word.split()) for word in words]
    return "".join(["# text = made up\n", *rows, "\n"]).encode()


def as_columns(*sentences):
    """From word/TAG, where a bare word is outside any entity."""
    rows = [[word.partition("/") for word in sentence.split()] for sentence in sentences]
    return "\n".join("".join(f"{word}\t{tag or 'O'}\n" for word, _, tag in row) for row in rows)


# By set: what the host serves for each of its sources, and the sentences that they must become.
OPEN_SAMPLES = {
    "multiconer2": (
        b"\n# id 1\tdomain=en\nana _ _ B-Artist\n# _ _ O\n\n\n# id 2\tdomain=en\nzib _ _ O",
        ["ana/B-Artist #", "zib"],
    ),
    "uner": (b"# text = Ana #\n1\tAna\tB-PER\t-\tme\n2\t#\tO\t-\t-\n\n", ["Ana/B-PER #"]),
    "btc": (b"#zib \tO\n \tO\nAna\tB-PER\n\n\tO\n\nzob\tO\n", ["#zib Ana/B-PER", "zob"]),
    "anem": (b"Zib\t0\t3\tB-Cell\nzobs\t4\t8\tI-Cell\n\n", ["Zib/B-Cell zobs/I-Cell"]),
    "snips": (
        b'{"Hum": [{"data": [{"text": "Hum Ana\'s "}, {"text": "Zib-Zob Q&Z", "entity": "song"},'
        b' {"text": "at 9:15 p.m.\xed"}]}]}',
        ["Hum Ana's Zib-Zob/B-song Q/I-song &/I-song Z/I-song at 9:15 p.m . \ufffd"],
    ),
    "slurp": (
        b'{"sentence_annotation": "zib [person : ana zob] [person : bo], ok"}\n',
        ["zib ana/B-person zob/I-person bo/B-person , ok"],
    ),
    "gum": (
        as_conllu(
            "1-2 It's _ _",
            "1 It PRON Entity=(1-place-giv)",
            "2 's AUX _",
            "2.1 is AUX _",
            "3 the DET Discourse=x|Entity=(1-place-giv",
            "4 Zib PROPN Entity=(2-person-new-Zib_%28cook%29)|SpaceAfter=No",
            "5 mill NOUN Entity=1)",
            "6 there ADV Entity=(3-place-new)",
        ),
        ["It 's the Zib/B-place mill/I-place there"],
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
    for name, (source, sentences) in OPEN_SAMPLES.items():
        [(target, paths)] = data_sets()[name].files.items()
        served.update({f"/{path}": source for path in paths})
        hashes[target] = hashlib.sha256(as_columns(*sentences).encode()).hexdigest()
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
    host.prepare(tmp_path, "conll2000", "mr", "qqp", "open_ner", "--accept_terms")
    assert "not for commercial use" in capsys.readouterr().out and sorted(host.requests) == sorted(
        host.served
    )
    assert tags_of(load_corpus(tmp_path / "tagging/conll2000/test.txt")) == [["B-NP", "B-VP"], ["O"]]
    job = ClassificationInputs(data_dir=str(tmp_path), split_seed=13)
    assert job.load("mr", uses_validation=True).is_papers
    host.prepare(tmp_path, "mr", "gum", "--accept_terms")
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


@pytest.mark.parametrize("name", OPEN_SAMPLES)
def test_an_open_set_is_converted(host, tmp_path, name):
    host.prepare(tmp_path, name, "--accept_terms")
    [file] = (tmp_path / "open_ner").iterdir()
    assert (file.name, file.read_text("utf-8")) == (f"{name}.txt", as_columns(*OPEN_SAMPLES[name][1]))


@pytest.mark.parametrize("names", [(), ("gum", "open_ner")])
def test_each_open_set_shows_its_credit_and_licence_once(host, tmp_path, capsys, names):
    with pytest.raises(SystemExit, match="Nothing was downloaded"):
        host.prepare(tmp_path, *names)
    shown = capsys.readouterr().out
    for one in map(data_sets().get, OPEN_SAMPLES):
        assert shown.count(f"{one.name}: {one.credit}") == 1 and f"Terms: {one.terms}" in shown
    assert ("conll2003" in shown) == (not names) and not host.requests


def test_indices_count_through_all_files_and_repeats():
    files = [("a", b"zib O\n\nZIB B-X\n\nzob O\n"), ("b", b"zub O\n\nZub O\n\nzab O\n")]
    assert convert_entities(files, "columns", {3}) == as_columns("zib", "zob", "zab")


@pytest.mark.parametrize(
    ("length", "tags"), [(6, ["B-event"] + ["I-event"] * 5), (7, ["O"] * 6 + ["B-time"])]
)
def test_a_long_mention_of_gum_gives_way_to_those_inside_it(length, tags):
    middle = [f"{number} zib NOUN _" for number in range(2, length)]
    data = as_conllu("1 zib NOUN Entity=(1-event-new", *middle, f"{length} 9 NUM Entity=(2-time-new)1)")
    assert convert_entities([("a", data)], "gum", ()).split()[1::2] == tags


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
