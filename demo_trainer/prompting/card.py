"""The model card of a classifier."""

from collections.abc import Sequence

from huggingface_hub import ModelCard

from ..hub.cards import LOCAL_MODEL_ID, assemble_card, fenced, few_shot_limit, table, training_table
from ..hub.checkpoints import MEMBER_FOLDER
from ..hub.run_record import RunRecord
from .prompt import Prompt

_SCORES = {"accuracy": "Accuracy", "f1": "F1", "matthews": "Matthews correlation"}
_EXAMPLES = {
    1: {"text": "I would buy it again."},
    2: {"text_a": "It rained all day.", "text_b": "It was wet."},
}

_USAGE = """\
from demo_trainer import Classifier

classifier = Classifier.from_pretrained({model_id!r})
prediction = classifier({example!r})
print(prediction)"""

_STOCK_PIPELINE = """\
from transformers import pipeline

classifier = pipeline("text-classification", {model_id!r}, split_special_tokens=True, truncation=True)
(prediction,) = classifier([{example!r}])
print(prediction)"""

_STOCK_PROMPT = """\
import json

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import cached_file

name, example = {model_id!r}, {example!r}
logits = []
for subfolder in {subfolders!r}:
    tokenizer = AutoTokenizer.from_pretrained(name, subfolder=subfolder)
    model = AutoModelForMaskedLM.from_pretrained(name, subfolder=subfolder)
    with open(cached_file(name, "demonstration.json", subfolder=subfolder), encoding="utf-8") as file:
        record = json.load(file)
    sets = [one["input_ids"] for one in record["demonstrations"]] or [[]]

    pieces, texts = [], []
    for part in record["parts"]:
        ids = part["ids"]
        if part["kind"] in example:
            text = " ".join(example[part["kind"]].split())
            if "nopunct" in part["filters"] and text.endswith(tuple(".,;:!?")):
                text = text[:-1].rstrip()
            if "lowerfirst" in part["filters"]:
                text = text[:1].lower() + text[1:]
            ids = tokenizer.encode(part["prefix"] + text, add_special_tokens=False, split_special_tokens=True)
            texts.append(ids)
        pieces.append(ids)
    while 2 + sum(map(len, pieces)) + max(map(len, sets)) > record["max_length"]:
        max(texts, key=len).pop()
    query = [record["start_token_id"], *sum(pieces, []), record["separator_token_id"]]

    with torch.no_grad():
        mask = query.index(tokenizer.mask_token_id)
        at_mask = torch.stack([model(torch.tensor([query + ids])).logits[0, mask] for ids in sets])
    logits.append(torch.stack([at_mask[:, ids].mean() for ids in record["label_word_ids"]]))

scores = torch.stack(logits).mean(dim=0).softmax(dim=0)
prediction = {{"label": record["labels"][scores.argmax()], "score": scores.max().item()}}
print(prediction)"""


def classifier_card(prompts: Sequence[Prompt], run: RunRecord | None, model_id: str | None) -> ModelCard:
    """The card of one model, or of an ensemble with a prompt per member."""
    first, name = prompts[0], model_id or LOCAL_MODEL_ID
    example = _EXAMPLES[first.texts]
    if first.has_mask:
        subfolders = [MEMBER_FOLDER.format(at) for at in range(len(prompts))] if prompts[1:] else [""]
        stock = _STOCK_PROMPT.format(model_id=name, example=example, subfolders=subfolders)
    else:
        pair = dict(zip(("text", "text_pair"), example.values(), strict=False))
        stock = _STOCK_PIPELINE.format(
            model_id=name, example=(pair.get("text_pair") and pair) or pair["text"]
        )
    sections = [
        "## Usage",
        fenced(_USAGE.format(model_id=name, example=example.get("text", example)), "python"),
        "With transformers alone:",
        fenced(stock, "python"),
        *(_prompt_sections(prompts) if first.has_mask else ["## Labels", fenced("\n".join(first.labels))]),
        *(
            ["## Scores", *_scores_section(run), "## Training", training_table(run, "Examples")]
            if run
            else []
        ),
    ]
    limits = [
        "It gives every input one of the labels above, even if none fits.",
        f"It reads {first.max_length} tokens at most, demonstrations included, and cuts longer texts.",
        *([few_shot_limit(run)] if run else []),
    ]
    return assemble_card(
        model_id,
        run,
        kind="classifier",
        pipeline_tag="text-classification",
        metrics=_SCORES,
        sections=sections,
        limits=limits,
        # The Hub's widget and the stock pipeline would give a masked language model a random head.
        metadata={"pipeline_tag": "fill-mask"} if first.has_mask else {},
    )


def _prompt_sections(prompts: Sequence[Prompt]) -> list[str]:
    first = prompts[0]
    members = f" It is an ensemble of {len(prompts)} models, one per template." if prompts[1:] else ""
    sections = [
        "## Prompt",
        f"Method: `{first.method}`.{members} The label whose word fits the mask best is the prediction.",
        fenced("\n".join(prompt.template for prompt in prompts)),
        table(["Label", "Label word"], zip(first.labels, first.label_words, strict=True)),
        "## Demonstrations",
    ]
    if not first.demonstrations:
        return [*sections, "This model has no demonstrations."]
    whose = "These are the first member's. " if prompts[1:] else ""
    return [
        *sections,
        f"Each input is run with {len(first.demonstrations)} frozen sets, and the logits are averaged. "
        f"{whose}Publishing the model publishes them, with any training sentences they hold.",
        fenced("\n".join(one.text for one in first.demonstrations)),
        f"Mode: `{first.mode}`. Demonstration seed: {first.seed}.",
    ]


def _scores_section(run: RunRecord) -> list[str]:
    if not run.scores:
        return ["These weights have not been scored."]
    rows = (
        [split, scores["samples"], *(f"{100 * scores[name]:.1f}" for name in _SCORES)]
        for split, scores in run.scores.items()
    )
    return ["The scores of this one run.", table(["Split", "Texts", *_SCORES.values()], rows)]
