"""How the time and memory of reading and predicting grow when the input is ten times as large."""

import json
import subprocess
import sys
import time
import timeit
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from ...analysis.sheets import sheet_rows
from ...analysis.writers import Prediction, csv_lines
from ...data.corpus import load_corpus
from ...data.embedded import load_embedded
from ...data.formats.inline import write_inline
from ...data.inputs import Input
from ...data.rows import read_sentences
from ...data.schemes import Span, spans_to_tags
from ...data.sentences import Sentence, span_types
from ...data.texts import load_texts
from ..raw_text import as_prose


def _sentences(count: int) -> list[Sentence]:
    return list(islice(cycle(read_sentences(load_embedded("train"))), count))


def _joined(sentences: list[Sentence]) -> tuple[str, list[Span]]:
    """One text, with spans that count its characters."""
    text = " ".join(word for one in sentences for word in one.words)
    starts = list(accumulate((len(word) + 1 for one in sentences for word in one.words), initial=0))
    firsts = accumulate((len(one.words) for one in sentences), initial=0)
    pairs = zip(sentences, firsts, strict=False)
    spans = [Span(starts[at + a], starts[at + b] - 1, kind) for one, at in pairs for a, b, kind in one.spans]
    return text, spans


def _files(sentences: list[Sentence]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each case's title, and its files. The first one is loaded."""
    tags = (spans_to_tags(one.spans, len(one.words)) for one in sentences)
    tagged = [list(zip(one.words, own, strict=True)) for one, own in zip(sentences, tags, strict=True)]
    texts, (document, spans) = [_joined([one]) for one in sentences], _joined(sentences)
    yield "CoNLL", {"a.conll": "\n".join("".join(f"{word}\t{tag}\n" for word, tag in one) for one in tagged)}
    rows = (f'{number},"{word}",{tag}\n' for number, one in enumerate(tagged) for word, tag in one)
    yield "CSV, a word per row", {"a.csv": "sentence,word,tag\n" + "".join(rows)}
    yield "Inline markup", {"a.txt": "\n".join(write_inline(*one) for one in texts)}
    yield "JSON array of spans", {"a.json": json.dumps([{"text": text, "label": own} for text, own in texts])}
    yield "JSON, one long record", {"a.jsonl": json.dumps({"text": document, "label": spans})}
    lines = (f"T{at}\t{type_} {a} {b}\t{document[a:b]}\n" for at, (a, b, type_) in enumerate(spans))
    yield "brat, one long text", {"b.ann": "".join(lines), "b.txt": document}
    rows = (f"{text}\t{len(own)}\n" for text, own in texts)
    yield "Classification TSV", {"a.tsv": "text\tlabel\n" + "".join(rows)}


def measure_reading(size: int, repeats: int = 3) -> dict[str, list[dict[str, float]]]:
    """For `size` sentences and ten times as many: the best time, and the peak of Python's own allocations."""
    results: dict[str, list[dict[str, float]]] = {}
    for count in (size, 10 * size):
        for title, files in _files(_sentences(count)):
            with TemporaryDirectory() as folder:
                for name, content in files.items():
                    Path(folder, name).write_text(content, encoding="utf-8")
                reader = load_texts if "a.tsv" in files else load_corpus
                load = partial(reader, Path(folder, next(iter(files))))
                measured = {"sentences": count, **_measure(load, repeats)}
            results.setdefault(title, []).append(measured)
    return results


def measure_sheet(size: int, repeats: int = 3) -> list[dict[str, float]]:
    """Writing a CSV sheet of one text of `size` sentences, and of ten times as many, in processor time."""
    results = []
    for count in (size, 10 * size):
        # A word of its own in each sentence, so that the distinct mentions grow with the text too.
        sentences = [
            Sentence((*one.words, f"ID{at}"), (*one.spans, Span(len(one.words), len(one.words) + 1, "ID")))
            for at, one in enumerate(_sentences(count))
        ]
        text, spans = _joined(sentences)
        entities = [{"entity_group": type_, "start": start, "end": end} for start, end, type_ in spans]
        write = partial(_write_sheet, text, entities, span_types(sentences))
        results.append({"sentences": count, **_measure(write, repeats, time.process_time)})
    return results


def _write_sheet(text: str, entities: Prediction, types: Sequence[str]) -> str:
    return csv_lines(sheet_rows([(Input.of(text), entities)], types, escaped=True))


def _measure(
    work: Callable[[], object], repeats: int, clock: Callable[[], float] = time.perf_counter
) -> dict[str, float]:
    seconds = min(timeit.repeat(work, "gc.enable()", clock, repeat=repeats, number=1))
    tracemalloc.start()
    work()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return {"seconds": seconds, "megabytes": megabytes}


def measure_predicting(
    model: str, size: int, as_document: bool = False, dtype: str | None = None
) -> Iterator[dict[str, float]]:
    """The time and peak memory of the `predict` command on 1 sentence, `size` and ten times as many.

    Each is a line of its own, or they are one document of prose.
    """
    command = [sys.executable, "-m", "demo_trainer", "predict", model, "--format=jsonl"]
    command += ["--input_format=document"] if as_document else []
    command += [f"--dtype={dtype}"] if dtype else []
    for at, count in enumerate((1, 1, size, 10 * size)):
        with TemporaryDirectory() as folder:
            path = Path(folder, "texts.txt")
            texts = as_prose(_sentences(count)) if as_document else _sentences(count)
            path.write_text(("\n\n" if as_document else "\n").join(one.text for one in texts), "utf-8")
            measured = measure_command([*command, f"--file={path}"])
        if at:  # The first call only fills the disk cache, which would count as the time to start.
            yield {"sentences": count, **measured}


def measure_command(command: Sequence[str]) -> dict[str, float]:
    """Memory is sampled: the kernel's own figure, ru_maxrss, starts at the peak of the parent process."""
    start, peak, process = time.perf_counter(), 0, subprocess.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return {"seconds": time.perf_counter() - start, "megabytes": peak / 1e6}
