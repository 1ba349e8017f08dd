"""A benchmark's results as Markdown tables."""

import statistics
from collections.abc import Iterable, Sequence
from typing import Any

from ...checkpoints.cards import table
from .contenders import TITLES
from .settings import PAPER_BATCH, PARTS


def spread(values: Iterable[float], digits: int = 2) -> str:
    """The median, then the lowest and highest value.

    Example:
        >>> spread([3, 1, 2.5], digits=1)
        '2.5 (1.0 to 3.0)'
    """
    ordered = sorted(values)
    return f"{statistics.median(ordered):.{digits}f} ({ordered[0]:.{digits}f} to {ordered[-1]:.{digits}f})"


def ratio(times: Sequence[float], reference: Sequence[float]) -> str:
    """Ratios are taken within each round, so that a slow spell of the machine cancels out."""
    return spread(time / base for time, base in zip(times, reference, strict=True))


def format_report(results: dict[str, Any]) -> str:
    versions = ", ".join(f"{name} {number}" for name, number in results["versions"].items())
    blocks = [
        f"{results['model_type']} with {results['parameters'] / 1e6:.0f}M parameters and a demonstration of "
        f"{results['demonstration_tokens']} tokens. {results['hardware']}; {versions}.\n"
        f"Median (lowest to highest) of {results['repeats']} rounds, in float32 unless stated."
    ]
    sections = zip(PARTS, (_tagging, _training, _types, _memory, _stream), strict=True)
    blocks += [section(results) for part, section in sections if part in results]
    return "\n\n".join(blocks)


def _tagging(results: dict[str, Any]) -> str:
    part, count = results["tagging"], results["sentences"]
    header = [f"Tagging {count} sentences", "Sentences/s", "Time against shared", "One sentence, ms"]
    rows = []
    for name, times in part["seconds"].items():
        batches = f", batches of {part['batch_sizes'][name]}" if name in part["batch_sizes"] else ""
        speed, latency = (count / time for time in times), (1000 * time for time in part["latency"][name])
        row = [spread(speed, 1), ratio(times, part["seconds"]["shared"]), spread(latency, 1)]
        if "f1" in part:
            row.append(f"{100 * part['f1'][name]:.1f}" if name in part["f1"] else "")
        rows.append([TITLES[name] + batches, *row])
    return table([*header, "F1"] if "f1" in part else header, rows)


def _training(results: dict[str, Any]) -> str:
    part = results["training"]
    rows = (
        [TITLES[name], spread((1000 * time for time in times), 0), ratio(times, part["shared"])]
        for name, times in part.items()
    )
    return table([f"Training step, {PAPER_BATCH} sentences", "ms", "Time against shared"], rows)


def _types(results: dict[str, Any]) -> str:
    part = results["types"]
    times = part["seconds"]
    rows = (
        [count, str(tokens), *(ratio(times[f"{name} {count}"], times["none"]) for name in ("shared", "full"))]
        for count, tokens in part["tokens"].items()
    )
    title = f"Time to tag {part['sentences']} sentences, against no demonstration:\n\n"
    return title + table(["Types", "Demonstration tokens", TITLES["shared"], TITLES["full"]], rows)


def _memory(results: dict[str, Any]) -> str:
    part = results["memory"]
    peaks = {TITLES[name]: one for name, one in part["peaks"].items()}
    return _peaks(f"Peak memory, {part['sentences']} sentences, one run", peaks)


def _stream(results: dict[str, Any]) -> str:
    peaks = {f"{count} sentences": one for count, one in results["stream"].items()}
    return _peaks("Peak memory of a stream, one run", peaks)


def _peaks(title: str, peaks: dict[str, dict[str, int]]) -> str:
    first = next(iter(peaks.values()))
    rows = (
        [name, *(f"{one[kind] / 1e6:.0f} ({one[kind] / first[kind]:.2f}×)" for kind in first)]
        for name, one in peaks.items()
    )
    headings = {"host": "Process, MB", "gpu": "GPU, MB"}
    return table([title, *(headings[kind] for kind in first)], rows, keep="×")
