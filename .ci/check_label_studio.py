"""Try a tagger with a real Label Studio, which this starts on the loopback address. CI does not run it.

python -m venv /tmp/studio && /tmp/studio/bin/pip install label-studio
.venv/bin/python .ci/check_label_studio.py /tmp/studio/bin/label-studio my-tagger
"""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from demo_trainer import Tagger, load_corpus
from demo_trainer.cli.main import main
from demo_trainer.data.rows import read_sentences
from demo_trainer.experiments.benchmark.serving import running_server

TEXTS = ["🎉 Ana Berg flew to Oslo.", "Thanks,\nRaj Patel\nBerlin"]


@contextmanager
def label_studio(program: str, folder: Path) -> Iterator[Any]:
    """A function that calls its API. Its reports to its makers are switched off."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex(20)
    settings = {
        "LATEST_VERSION_CHECK": "0",
        "COLLECT_ANALYTICS": "0",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
    }
    # This throwaway instance may call local addresses, as the backend is on one.
    settings.update(ML_BLOCK_LOCAL_IP="0", SSRF_PROTECTION_ENABLED="0", PYTHONPATH="")
    flags = f"start --no-browser --internal-host 127.0.0.1 --port {port} --enable-legacy-api-token"
    flags += f" --username check@example.org --password {secrets.token_hex(8)} --user-token {token}"

    def call(path: str, body: Any = None) -> Any:
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        try:
            request = Request(f"http://127.0.0.1:{port}/api/{path}", data, headers)
            return json.load(build_opener(ProxyHandler({})).open(request))
        except HTTPError as error:
            sys.exit(f"{path}: {error.code} {error.read()[:1000]!r}")

    command = [program, *flags.split(), "--data-dir", str(folder / "studio")]
    quiet: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
    with subprocess.Popen(command, env={**os.environ, **settings}, **quiet) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(1)
            yield call
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def config(tagger: Tagger, control: str, text: str, key: str) -> str:
    labels = "".join(f'<Label value="{name}"/>' for name in tagger.types)
    tags = f'<Labels name="{control}" toName="{text}">{labels}</Labels><Text name="{text}" value="${key}"/>'
    return f"<View>{tags}</View>"


def spans(task: dict[str, Any]) -> list[tuple[str, str]]:
    return [(one["value"]["text"], one["value"]["labels"][0]) for one in task["predictions"][0]["result"]]


def check(program: str, model: str, folder: Path) -> None:
    tagger, token = Tagger.from_pretrained(model), secrets.token_hex(8)
    expected = [[(one["word"], one["entity_group"]) for one in found] for found in tagger(TEXTS)]
    assert all(expected), "Use a model that finds people and cities."
    os.environ["DEMO_TRAINER_TOKEN"] = token
    with running_server(model) as (_, port), label_studio(program, folder) as call:
        project = call(
            "projects/", {"title": "Served", "label_config": config(tagger, "ner", "doc", "body")}
        )["id"]
        login = {"auth_method": "BASIC_AUTH", "basic_auth_user": "studio", "basic_auth_pass": token}
        backend = call(
            "ml/", {"project": project, "title": "demo-trainer", "url": f"http://127.0.0.1:{port}", **login}
        )
        assert backend["state"] == "CO", backend
        print("Label Studio has connected.")
        ids = call(f"projects/{project}/import?return_task_ids=true", [{"body": one} for one in TEXTS])[
            "task_ids"
        ]
        call(
            f"dm/actions?id=retrieve_tasks_predictions&project={project}",
            {"selectedItems": {"all": True, "excluded": []}},
        )
        assert [spans(call(f"tasks/{one}/")) for one in ids] == expected
        print("It has the server's predictions.")

        main(["predict", model, *TEXTS, "--output_file", str(folder / "tasks.json")])
        project = call(
            "projects/", {"title": "File", "label_config": config(tagger, "label", "text", "text")}
        )["id"]
        tasks = json.loads((folder / "tasks.json").read_bytes())
        ids = call(f"projects/{project}/import?return_task_ids=true", tasks)["task_ids"]
        imported = [call(f"tasks/{one}/") for one in ids]
        assert [*map(spans, imported)] == expected
        print("It has imported the file of predict.")
        for task in imported:
            call(f"tasks/{task['id']}/annotations/", {"result": task["predictions"][0]["result"]})
        (folder / "export.json").write_text(json.dumps(call(f"projects/{project}/export?exportType=JSON")))
    sentences = read_sentences(load_corpus(folder / "export.json"))
    assert [[(one.mention(span), span.type) for span in one.spans] for one in sentences] == expected
    main(["train", "--train_file", str(folder / "export.json"), "--output_dir", str(folder / "model")])
    print("Its export has trained a model.")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        check(sys.argv[1], sys.argv[2], Path(scratch))
