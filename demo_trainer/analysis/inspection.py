"""What a data file or a checkpoint holds, as sections of lines."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..data.labels import as_tuple
from ..data.report import ReadReport
from ..data.rules_patterns import as_typed
from ..data.sentences import Sentence
from ..data.texts import LabelledText, has_label_lists
from ..demonstrations.selection import select_examples
from ..demonstrations.templates import TEMPLATES, render
from ..prompting.presets import generic_preset

Sections = dict[str, list[str]]

_FEW = 3
_LINE = 300


def aligned(rows: Sequence[Sequence[object]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    widths = [max(len(str(row[at])) for row in rows) for at in range(len(rows[0]))]
    specs = [f"{'>' if at else '<'}{width}" for at, width in enumerate(widths)]
    return ["  ".join(map(format, map(str, row), specs)) for row in rows]


def _problems(report: ReadReport, counts: Counter[str]) -> list[str]:
    problems = [report.describe(rule) for rule in report.counts]
    if rare := [name for name, count in counts.items() if count < _FEW]:
        problems.append(f"Fewer than {_FEW} examples of {rare}. Label more, or check their spelling.")
    return problems or ["none"]


def _shortened(line: str) -> str:
    return line if len(line) <= _LINE else f"{line[: _LINE // 2]} ... {line[-_LINE // 2 :]}"


def describe_corpus(sentences: Sequence[Sentence], report: ReadReport) -> Sections:
    counts = Counter(sorted(span.type for one in sentences for span in one.spans))
    mentions = {(span.type, one.mention(span)) for one in sentences for span in one.spans}
    distinct = Counter(type_ for type_, _ in mentions)
    types = [[name, count, distinct[name]] for name, count in counts.items()]
    lengths = [len(one.words) for one in sentences]
    examples = select_examples(sentences) if counts else []
    shown = [_shortened(render(TEMPLATES["context"], one, one.span.type)) for one in examples]
    problems = _problems(report, counts)
    return {
        f"Tagged sentences, format {report.format}": [
            f"{len(sentences)} sentences, {sum(lengths)} words, {counts.total()} entities. "
            f"The longest has {max(lengths)} words.",
        ],
        "Types": aligned([["", "mentions", "distinct"], *types]),
        "Problems": problems if counts else [*map(report.describe, report.counts), "There is no entity."],
        "Demonstration (training shortens contexts that do not fit)": shown or ["(none)"],
    }


def describe_texts(examples: Sequence[LabelledText], report: ReadReport) -> Sections:
    counts = Counter(sorted(label for one in examples for label in as_tuple(one.label)))
    size = len(examples[0].texts)
    lists = ", each with a list of labels" if has_label_lists(examples) else ""
    template = generic_preset(size).template
    first = {one.label: one.texts for one in reversed(examples)}
    shown = []
    for name in () if lists else counts:
        a, b = first[name][0], first[name][-1]
        shown.append(_shortened(template.format(text=a, text_a=a, text_b=b, mask=name.replace("_", " "))))
    return {
        f"Labelled texts, format {report.format}": [
            f"{len(examples)} {'texts' if size == 1 else 'pairs'}{lists}."
        ],
        "Labels": aligned(list(counts.items())),
        "Problems": _problems(report, counts),
        "A prompt's demonstrations, without --template and --label_words": shown or ["(none)"],
    }


def describe_model(name_or_path: str, revision: str | None = None) -> Sections:
    """From its small files; no weights are read."""
    from ..checkpoints.run_record import RUN_FILE, RunRecord
    from ..demonstrations.record import find_file
    from .models import checkpoint_task

    task = checkpoint_task(name_or_path, revision)
    tags = task == "tagging"
    sections = _tagger(name_or_path, revision) if tags else _classifier(name_or_path, revision, task)
    if path := find_file(name_or_path, RUN_FILE, revision=revision):
        run = RunRecord.load(path)
        base = f" from {run.base_model}" if run.base_model else ""
        sections["Training"] = [f"{run.steps} steps{base} on {run.sentences} examples."]
        for split, one in run.scores.items():
            sections["Training"].append(f"{split}: F1 {100 * one['f1']:.1f} on {one['samples']} rows")
    return sections


def _tagger(source: str, revision: str | None) -> Sections:
    from transformers import AutoConfig

    from ..demonstrations.demonstration import Demonstration
    from ..demonstrations.record import find_file
    from ..demonstrations.tokenizer import load_tokenizer
    from ..tagging.labels import are_placeholders, config_labels

    found: Demonstration | None = getattr(load_tokenizer(source, revision=revision), "demonstration", None)
    is_adapter = found and not find_file(source, "config.json", revision=revision)
    labels = [] if is_adapter else config_labels(AutoConfig.from_pretrained(source, revision=revision))
    labels = list(found.labels) if found and are_placeholders(labels) else labels
    sections = {"A tagger with the labels": [" ".join(labels)]}
    if found and (rules := found.rules):
        counts = aligned([["", "names", "patterns"], *rules.counts()])
        shown = [
            _shortened(f"{type_}: {as_typed(one)}") for type_, own in rules.patterns.items() for one in own
        ]
        sections["Rules, which come before the model"] = counts + shown
    if found is None or not found.input_ids:
        return {**sections, "Demonstration": ["(none)"]}
    title = f"Demonstration ({found.mode}, {len(found.input_ids)} tokens, {found.attention} attention)"
    return {**sections, title: [found.text]}


def _classifier(source: str, revision: str | None, task: str) -> Sections:
    from ..checkpoints.checkpoints import MEMBER_FOLDER
    from ..prompting.prompt import TASK, Prompt

    subfolder = None if task == TASK else MEMBER_FOLDER.format(0)
    prompt = Prompt.from_pretrained(source, revision=revision, subfolder=subfolder)
    kind = "A classifier" if task == TASK else "An ensemble, whose first member is a classifier"
    title = f"{kind} ({prompt.method}) with the labels"
    if not prompt.has_mask:
        return {title: list(prompt.labels)}
    return {
        title: [f"{label}: {word}" for label, word in zip(prompt.labels, prompt.label_words, strict=True)],
        "Template": [prompt.template],
        "Demonstrations": [one.text for one in prompt.demonstrations] or ["(none)"],
    }


def is_model(name: str) -> bool:
    """A folder with a model's files, or a name that is no path at all."""
    path = Path(name).expanduser()
    if path.exists():
        return any((path / file).is_file() for file in ("config.json", "demonstration.json"))
    is_local = name.startswith((".", "/", "~")) or path.suffix[1:].isalpha()
    return name.count("/") == 1 and not is_local and not path.parent.exists()
