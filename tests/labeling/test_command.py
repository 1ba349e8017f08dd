"""`demo-trainer label`, and who may talk to its server."""

import json
import shlex
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from demo_trainer import Tagger
from demo_trainer.cli.main import main
from demo_trainer.labeling.views import next_commands
from tests.labeling.conftest import TEXTS, TOKEN, answer_next, gold, stored
from tests.processes import start


def request(address, path, body=None, **headers):
    with closing(HTTPConnection(urlsplit(address).netloc)) as client:
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
        client.request(method, path, data, {"Content-Type": "application/json", **headers})
        response = client.getresponse()
        return response.status, response.read(), response.headers


def call(address, name, **body):
    status, content, _ = request(address, f"{urlsplit(address).path}api/{name}", body)
    assert status == 200, content
    return json.loads(content)


def test_only_the_page_with_the_token_gets_an_answer(new_session, serve):
    session = new_session()
    address = serve(session)
    port, body = urlsplit(address).port, {"key": session.next().item.key}
    refused = [
        request(address, "/"),
        request(address, "/api/answer", body),
        request(address, "/wrong/api/answer", body),
        request(address, "/%C3%A9/"),
        request(address, f"/{TOKEN}/api/answer", body, Host=f"other.example:{port}"),
        request(address, f"/{TOKEN}/api/answer", body, Origin="http://other.example"),
        request(address, f"/{TOKEN}/api/answer", body, Origin=f"http://127.0.0.1:{port + 1}"),
        request(address, f"/{TOKEN}/api/answer", body, Origin="null"),
    ]
    assert [status for status, _, _ in refused] == [403] * 8 and stored(session) == []
    assert (
        request(address, f"/{TOKEN}/..%2Fserver.py")[0] == request(address, f"/{TOKEN}/server.py")[0] == 404
    )
    assert request(address, f"/{TOKEN}/api/answer", {"key": "none"})[0] == 400
    status, _, headers = request(address, f"/{TOKEN}/", Host=f"localhost:{port}")
    assert status == 200 and "default-src 'self'" in headers["Content-Security-Policy"]


def test_the_same_command_resumes_after_a_kill(model_flags, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    command = ["-m", "demo_trainer", "label", "texts.txt", "--types", "person", "city", "--no_browser"]
    command += model_flags
    seen, addresses = [], []
    for count in (1, 2):
        process = start(*command, cwd=tmp_path)
        try:
            line = process.stdout.readline()
            assert line.startswith("Label at http://127.0.0.1:"), process.stderr.read()
            addresses.append(address := line.split()[-1])
            reply = call(address, "next")
            assert reply["status"]["answered"] == reply["status"]["learned"] == count - 1
            seen.append(text := reply["question"]["text"])
            call(address, "answer", key=reply["question"]["key"], spans=gold(text))
        finally:
            process.kill()
            process.communicate()
    rows = [json.loads(line) for line in (tmp_path / "labels.jsonl").read_bytes().splitlines()]
    assert [row["text"] for row in rows] == seen and len(set(seen)) == 2
    assert urlsplit(addresses[0]).path != urlsplit(addresses[1]).path


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("missing.txt --types a", "not a file or a folder"),
        ("empty.txt --types a", "holds no text"),
        ("texts.txt --types a --output_file other.jsonl", "not an answer"),
        ("texts.txt --types a --output_file labels.csv", r"Name a \.jsonl file"),
        ("other.jsonl --types a --output_file other.jsonl", "part of the input"),
        (". --types a", "part of the input"),
        ("texts.txt --types a --output_dir empty.txt", "not a folder"),
        ("texts.txt --types a --port {port}", "Choose another --port"),
        ("texts.txt --types a --port 70000", "Choose another --port"),
        ("""texts.txt --types a --label_words '{{"b": "c"}}'""", "none of"),
        ("texts.txt --types city City", "letter case"),
        ("texts.txt --classes one", "at least two"),
        ("texts.txt --types a --model_name_or_path {model}", "no warm start that knows names.*--warm_start"),
    ],
)
def test_mistakes_get_a_clear_error_and_overwrite_nothing(base, tmp_path, monkeypatch, arguments, reason):
    monkeypatch.chdir(tmp_path)
    files = {"empty.txt": " \n", "texts.txt": "Ana left.", "other.jsonl": '{"text": "Ana left."}'}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match=reason):
        main(["label", *shlex.split(arguments.format(port=taken.getsockname()[1], model=base()))])
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("demo_trainer.cli.label.find_spec", lambda name: None)
    with pytest.raises(SystemExit, match=r"demo-trainer\[serve\]"):
        main(["label", "texts.txt", "--types", "a"])


def test_the_commands_that_the_page_shows_run(new_session, model_flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my texts.txt").write_text("\n".join(TEXTS))
    session, folder = new_session(), tmp_path / "it's mine"
    answer_next(session, 2)
    session.add_type("product", ["kettle's lid"])
    session.answer(session.next().item.key, [])
    session.save(folder)
    predict, _, push, train = (
        shlex.split(line) for _, line in next_commands(session, folder, ["--file", "my texts.txt"])
    )
    main(predict[1:])
    assert len((tmp_path / "predicted.jsonl").read_text().splitlines()) == len(TEXTS)
    main([*train[1:], *model_flags])
    assert Tagger.from_pretrained(f"{folder}-trained").types == ["city", "person", "product"]
    pushed = []
    monkeypatch.setattr(Tagger, "push_to_hub", lambda self, name: pushed.append(self.types))
    exec(push[2])
    assert pushed == [["city", "person", "product"]]
