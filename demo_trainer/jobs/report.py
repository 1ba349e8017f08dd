"""What a finished run prints."""

from typing import Any

from ..analysis.writers import character_spans
from ..data.embedded import EXAMPLE_REVIEWS, EXAMPLE_TEXTS
from ..data.formats.inline import write_inline
from ..prompting.classifier import Classifier
from ..prompting.config import PromptConfig
from ..tagging.tagger import Tagger
from ..tagging.trainer import DemoTrainer
from ..terminal import printable
from .classification import ClassificationJob
from .tagging import TaggingJob


def score_lines(results: dict[str, Any]) -> list[str]:
    types = [key[len("test_") : -len("_support")] for key in results if key.endswith("_support")]
    rows = {**{type_: f"test_{type_}_" for type_ in types}, "all": "test_"}
    if "test_original_spans_f1" in results:
        rows["all, original spans"] = "test_original_spans_"
    width = max(map(len, rows))
    lines = [f"{'':{width}}      F1  precision  recall"]
    for title, key in rows.items():
        f1, precision, recall = (100 * results[key + name] for name in ("f1", "precision", "recall"))
        lines.append(f"{title:{width}}  {f1:6.1f}  {precision:9.1f}  {recall:6.1f}")
    return lines


def run_report(job: TaggingJob, trainer: DemoTrainer, results: dict[str, Any]) -> str:
    """The demonstration, the scores and a few tagged sentences."""
    sections = {"Demonstration": [trainer.demonstration.text or "(none)"]}
    if facts := trainer.run.distillation:
        size = facts["unlabeled_sentences"]
        title = f"Label words ({facts['label_words_source']})" + (f", for {size} sentences" if size else "")
        sections[title] = [f"{type_}: {', '.join(words)}" for type_, words in facts["label_words"].items()]
    if "test_f1" in results:
        sections[f"Scores on {results['test_samples']} test sentences ({_kept(results)})"] = score_lines(
            results
        )
    if job.is_embedded:
        title, texts = "Tagged sentences", list(EXAMPLE_TEXTS)
    else:
        joiner = "" if trainer.demonstration.word_splitting == "character" else " "
        title, texts = (
            "Tagged training sentences",
            [joiner.join(words) for words in trainer.train_dataset[:3]["tokens"]],
        )
    tagger = Tagger(trainer.model, trainer.processing_class)
    sections[title] = [
        write_inline(text, character_spans(found)) for text, found in zip(texts, tagger(texts), strict=True)
    ]
    return _report(sections, job.is_embedded, trainer.args.output_dir)


def classification_report(
    job: ClassificationJob, args: PromptConfig, classifier: Classifier, results: dict[str, Any]
) -> str:
    """The prompt, the scores and a few labelled texts."""
    prompt, sections = classifier.members[0].prompt, {}
    if prompt.has_mask:
        words = [f"{label}: {word}" for label, word in zip(prompt.labels, prompt.label_words, strict=True)]
        sections["Template"] = [member.prompt.template for member in classifier.members]
        sections["Label words"] = words
        sections["Demonstrations"] = [one.text for one in prompt.demonstrations] or ["(none)"]
    for name in ("test", "test_mismatched"):
        if f"{name}_samples" in results:
            title = f"Scores on {results[f'{name}_samples']} {name} texts ({_kept(results)})"
            sections[title] = [
                f"{score:9}{100 * results[f'{name}_{score}']:6.1f}"
                for score in ("accuracy", "f1", "matthews")
            ]
    is_embedded = job.is_embedded(args.task)
    if is_embedded:
        sections["Labelled texts"] = [
            f"{found['label']} ({found['score']:.2f})  {text}"
            for text, found in zip(EXAMPLE_REVIEWS, classifier(EXAMPLE_REVIEWS), strict=True)
        ]
    return _report(sections, is_embedded, args.output_dir)


def _kept(results: dict[str, Any]) -> str:
    return (
        "best checkpoint on validation"
        if results["checkpoint_selection"] == "validation"
        else "last checkpoint"
    )


def _report(sections: dict[str, list[str]], is_embedded: bool, output_dir: str) -> str:
    blocks = [
        "\n".join([title, *(f"  {printable(line)}" for line in lines)]) for title, lines in sections.items()
    ]
    if is_embedded:
        blocks.append(
            "The embedded corpus is model-written and model-labelled: its scores are no evidence of accuracy."
        )
    return "\n" + "\n\n".join([*blocks, f"The model is in {output_dir}"])
