"""How the time and memory of reading and predicting grow when the input is ten times as large."""

import json
import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...data.corpus import load_corpus
from ...data.embedded import load_embedded
from ...data.formats.inline import write_inline
from ...data.schemes import Span, spans_to_tags
from ...data.sentences import Sentence, read_sentences
from ...data.texts import load_texts


def _sentences(count: int) -> list[Sentence]:
    return list(islice(cycle(read_sentences(load_embedded("train"))), count))


def _joined(sentences: list[Sentence]) -> tuple[str, list[Span]]:
    """One text, with spans that count its characters."""
    text = " ".join(word for one in sentences for word in one.words)
    starts = list(accumulate((len(word) + 1 for one in sentences for word in one.words), initial=0))
    firsts = accumulate((len(one.words) for one in sentences), initial=0)
    pairs = zip(sentences, firsts, strict=False)
    return text, [
        Span(starts[at + a], starts[at + b] - 1, type_) for one, at in pairs for a, b, type_ in one.spans
    ]


def _files(sentences: list[Sentence]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each case's title, and its files. The first one is loaded."""
    tagged = [
        list(zip(one.words, spans_to_tags(one.spans, len(one.words)), strict=True)) for one in sentences
    ]
    texts, (document, spans) = [_joined([one]) for one in sentences], _joined(sentences)
    yield "CoNLL", {"a.conll": "\n".join("".join(f"{word}\t{tag}\n" for word, tag in one) for one in tagged)}
    rows = (f'{number},"{word}",{tag}\n' for number, one in enumerate(tagged) for word, tag in one)
    yield "CSV, a word per row", {"a.csv": "sentence,word,tag\n" + "".join(rows)}
    yield "Inline markup", {"a.txt": "\n".join(write_inline(*one) for one in texts)}
    yield "JSON array of spans", {"a.json": json.dumps([{"text": text, "label": own} for text, own in texts])}
    yield "JSON, one long record", {"a.jsonl": json.dumps({"text": document, "label": spans})}
    lines = (f"T{at}\t{type_} {a} {b}\t{document[a:b]}\n" for at, (a, b, type_) in enumerate(spans))
    yield "brat, one long text", {"b.ann": "".join(lines), "b.txt": document}
    yield (
        "Classification TSV",
        {"a.tsv": "text\tlabel\n" + "".join(f"{text}\t{len(own)}\n" for text, own in texts)},
    )


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure_reading(size: int, repeats: int = 3) -> dict[str, list[dict[str, float]]]:
    """For `size` sentences and ten times as many: the best time, and the peak of Python's own allocations."""
    results: dict[str, list[dict[str, float]]] = {}
    for count in (size, 10 * size):
        for title, files in _files(_sentences(count)):
            with TemporaryDirectory() as folder:
                for name, content in files.items():
                    Path(folder, name).write_text(content, encoding="utf-8")
                load = partial(
                    load_texts if "a.tsv" in files else load_corpus, Path(folder, next(iter(files)))
                )
                seconds = min(_seconds(load) for _ in range(repeats))
                tracemalloc.start()
                load()
                megabytes = tracemalloc.get_traced_memory()[1] / 1e6
                tracemalloc.stop()
            results.setdefault(title, []).append(
                {"sentences": count, "seconds": seconds, "megabytes": megabytes}
            )
    return results


def measure_predicting(model: str, size: int) -> list[dict[str, Any]]:
    """The time and peak memory of the `predict` command on 1 line, `size` lines and ten times as many."""
    results = []
    for count in (1, size, 10 * size):
        with TemporaryDirectory() as folder:
            path = Path(folder, "texts.txt")
            path.write_text(
                "".join(" ".join(one.words) + "\n" for one in _sentences(count)), encoding="utf-8"
            )
            command = [
                sys.executable,
                "-m",
                "demo_trainer",
                "predict",
                model,
                f"--file={path}",
                "--format=jsonl",
            ]
            start, process = time.perf_counter(), subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                raise subprocess.CalledProcessError(process.returncode, command)
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        results.append({"sentences": count, "seconds": time.perf_counter() - start, "megabytes": megabytes})
    return results
