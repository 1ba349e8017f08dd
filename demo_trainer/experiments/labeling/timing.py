"""How long the real command keeps its user waiting, and whether the model that it saves is the page's."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np
import psutil

from ...data.schemes import Span
from ...data.sentences import Sentence, span_types
from ...errors import DemoTrainerError
from ...labeling.pool import Item
from ...tagging.tagger import Tagger

_COMPARED_TEXTS = 100
_IDLE_PERCENT = 5


class _Page(NamedTuple):
    """It makes the calls that the page makes."""

    process: psutil.Process
    address: str
    folder: Path
    began: float

    def call(self, name: str, **fields: Any) -> dict[str, Any]:
        address = urlsplit(self.address)
        with closing(HTTPConnection(address.netloc)) as client:
            client.request(
                "POST", f"{address.path}api/{name}", json.dumps(fields), {"Content-Type": "application/json"}
            )
            return json.load(client.getresponse())

    def megabytes(self) -> int:
        """The command keeps the memory that it has freed, so this is close to its peak."""
        return round(self.process.memory_info().rss / 1e6)


@contextmanager
def _running(texts: Sequence[str], types: Sequence[str], flags: Sequence[str]) -> Iterator[_Page]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "texts.txt").write_text("\n".join(texts), encoding="utf-8")
        command = [sys.executable, "-m", "demo_trainer", "label", str(folder / "texts.txt"), "--no_browser"]
        command += ["--output_file", str(folder / "labels.jsonl"), "--types", *types, *flags]
        began = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout is not None
                if not (line := process.stdout.readline()):
                    raise DemoTrainerError("The command did not start.")
                yield _Page(psutil.Process(process.pid), line.split()[-1], folder, began)
            finally:
                process.kill()


def measure_answers(
    sentences: Sequence[Sentence], answers: int, pause: float, flags: Sequence[str] = ()
) -> dict[str, float]:
    """The labeller looks at each text for `pause` seconds. A person gives the model more time."""
    gold = {one.text: one.character_spans() for one in sentences}
    with _running(list(gold), span_types(sentences), flags) as page:
        question = page.call("next")["question"]
        first = time.perf_counter() - page.began
        waits, up_to_date = [], []
        for _ in range(answers):
            time.sleep(pause)
            began = time.perf_counter()
            reply = page.call("answer", key=question["key"], spans=gold[question["text"]])
            waits.append(time.perf_counter() - began)
            question, status = reply["question"], reply["status"]
            up_to_date.append(status["learned"] == status["answered"])
        return {
            "texts": len(gold),
            "answers": answers,
            "first_text_seconds": round(first, 2),
            "median_seconds": round(float(np.median(waits)), 3),
            "p95_seconds": round(float(np.quantile(waits, 0.95)), 3),
            "texts_that_knew_the_last_answer": sum(up_to_date),
            **_compare_with_saved(page, list(gold)),
            "megabytes": page.megabytes(),
        }


def _compare_with_saved(page: _Page, texts: Sequence[str]) -> dict[str, float]:
    began = time.perf_counter()
    page.call("save")
    seconds = time.perf_counter() - began

    suggested = {}
    for text in texts:
        question = page.call("open", key=Item(text).key)["question"]
        if question["version"] is None:  # An answered text shows its answer.
            suggested[text] = {Span(one["start"], one["end"], one["type"]) for one in question["spans"]}
        if len(suggested) == _COMPARED_TEXTS:
            break
    tagger = Tagger.from_pretrained(page.folder / "labels-model")
    saved = [
        {Span(one["start"], one["end"], one["entity_group"]) for one in own} for own in tagger(suggested)
    ]
    return {
        "save_seconds": round(seconds, 1),
        "compared_texts": len(saved),
        "compared_entities": sum(map(len, saved)),
        "differing_texts": sum(a != b for a, b in zip(suggested.values(), saved, strict=True)),
    }


def measure_large_pool(
    sentences: Sequence[Sentence], size: int, flags: Sequence[str] = ()
) -> dict[str, float]:
    """A number makes each repeat of a sentence another text. Memory is read once the sample is full."""
    texts = [f"{one.text} ({number})" for number, one in zip(range(size), cycle(sentences))]
    with _running(texts, span_types(sentences), flags) as page:
        page.call("next")
        first = time.perf_counter() - page.began
        began = time.perf_counter()
        page.call("search", query="new york")
        search = time.perf_counter() - began
        while page.process.cpu_percent(1) > _IDLE_PERCENT:
            pass
        return {
            "texts": size,
            "first_text_seconds": round(first, 2),
            "search_seconds": round(search, 2),
            "megabytes": page.megabytes(),
        }
