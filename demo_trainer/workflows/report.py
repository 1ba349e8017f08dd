"""What a finished run prints."""

from typing import Any, cast

from ..analysis.inspection import aligned
from ..analysis.writers import character_spans
from ..classification.classifier import Classifier
from ..data.embedded import EXAMPLE_REVIEWS, EXAMPLE_TEXTS
from ..data.formats.inline import write_inline
from ..tagging.tagger import Tagger
from ..terminal import printable
from ..training.config import RunConfig
from .classification_inputs import ClassificationInputs
from .files import CV_FILE
from .inputs import Inputs
from .outcome import Outcome
from .tagging_inputs import TaggingInputs

_SHOWN_DISPUTES = 10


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


def run_report(inputs: Inputs, args: RunConfig, outcome: Outcome[Any]) -> str:
    """What the model sees, its scores, a few predictions, and where it is."""
    if isinstance(inputs, ClassificationInputs):
        is_embedded = inputs.is_embedded(args.task) and outcome.run.sentences > 0
        sections = _classification(outcome.predictor, outcome.results, is_embedded)
    else:
        is_embedded = cast(TaggingInputs, inputs).is_embedded
        sections = _tagging(outcome.predictor, outcome, is_embedded)
    if estimate := outcome.results.get("cross_validation"):
        sections.update(_estimate(estimate))
    elif not outcome.run.scores:
        advice = "Add --test_file, or --folds 5 to cross-validate."
        sections["Scores"] = [f"There is no estimate of how good this model is. {advice}"]
    blocks = ["\n  ".join([title, *map(printable, lines)]) for title, lines in sections.items()]
    if is_embedded:
        blocks.append(
            "The embedded corpus is model-written and model-labelled: its scores are no evidence of accuracy."
        )
    blocks.append(f"The model is in {args.output_dir}")
    return "\n" + "\n\n".join(blocks)


def _estimate(found: dict[str, Any]) -> dict[str, list[str]]:
    rows = [["", "F1", "95% interval", "precision", "recall", "labelled"]]
    for name, one in [*found["types"].items(), ("all", found)]:
        f1, precision, recall = (f"{100 * one[key]:.1f}" for key in ("f1", "precision", "recall"))
        interval = " to ".join(f"{100 * end:.0f}" for end in one["f1_interval"])
        rows.append([name, f1, interval, precision, recall, one["support"]])
    sections = {f"Cross-validation on {found['samples']} examples, in {found['folds']} folds": aligned(rows)}
    if disputed := found["disputed"]:
        lines = []
        for one in disputed[:_SHOWN_DISPUTES]:
            text = [] if "](" in one["labelled"] + one["predicted"] else [" ".join(one["text"].split())]
            lines += ["", *text, f"you:   {one['labelled']}", f"model: {one['predicted']}"]
        sections[f"Models that had not seen them dispute {len(disputed)} examples; {CV_FILE} has all"] = (
            lines[1:]
        )
    return sections


def _tagging(tagger: Tagger, outcome: Outcome[Tagger], is_embedded: bool) -> dict[str, list[str]]:
    sections, results = {"Demonstration": [tagger.demonstration.text or "(none)"]}, outcome.results
    if "label_words" in (facts := outcome.run.distillation):
        size = facts["unlabeled_sentences"]
        title = f"Label words ({facts['label_words_source']})" + (f", for {size} sentences" if size else "")
        sections[title] = [f"{type_}: {', '.join(words)}" for type_, words in facts["label_words"].items()]
    if "trust" in facts:
        lines = [f"{type_}: {line}" for type_, line in facts["trust"].items()]
        sections["How often each source was right about the labelled sentences"] = lines
    if facts.get("kept_first_tagger"):
        sections["Kept"] = ["The first tagger, as the student scored lower. The text was not used."]
    if "test_f1" in results:
        title = f"Scores on {results['test_samples']} test sentences ({_kept(results)})"
        sections[title] = score_lines(results)
    if is_embedded:
        found = zip(EXAMPLE_TEXTS, tagger(EXAMPLE_TEXTS), strict=True)
        sections["Tagged sentences"] = [write_inline(text, character_spans(own)) for text, own in found]
    return sections


def _classification(
    classifier: Classifier, results: dict[str, Any], is_embedded: bool
) -> dict[str, list[str]]:
    prompt = classifier.members[0].prompt
    sections = {"Method": [f"{prompt.method}, with {len(prompt.labels)} labels"]}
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
                for score in (
                    "accuracy",
                    *(["micro_f1", "macro_f1"] if prompt.multi_label else ["f1", "matthews"]),
                )
            ]
    if is_embedded:
        sections["Labelled texts"] = [
            f"{found['label']} ({found['score']:.2f})  {text}"
            for text, found in zip(EXAMPLE_REVIEWS, classifier(EXAMPLE_REVIEWS), strict=True)
        ]
    return sections


def _kept(results: dict[str, Any]) -> str:
    is_best = results["checkpoint_selection"] == "validation"
    return "best checkpoint on validation" if is_best else "last checkpoint"
