import json
import logging
import re
import shutil

import pytest
import torch

from demo_trainer import Classifier, PromptConfig
from demo_trainer.classification.steps import choose_steps
from demo_trainer.data.texts import LabelledText
from demo_trainer.prompting.encoding import encode_windows
from tests import tiny

FILLER = "hello there " * 40  # Over 300 tokens, for a model of 192 positions.
ROWS = [{**row, "text": FILLER + f"{row['text']} " * 6} for row in tiny.intents()]
TEXTS = [row["text"] for row in ROWS]


def trainer(model, folder, rows=ROWS, **settings):
    return tiny.prompt_trainer(model, rows, folder, method="contrastive", **settings)


def test_the_end_of_a_text_counts_everywhere(base, tmp_path, caplog):
    own = trainer(base(), tmp_path)
    own.train()
    own.save_model()
    classifier = Classifier.from_pretrained(tmp_path)
    assert [one["label"] for one in classifier(TEXTS)] == [row["label"] for row in ROWS]
    assert "too long" not in caplog.text

    mixed = [*ROWS[:2], *tiny.intents()[:2]]
    scored = own.predict(mixed).predictions
    assert scored == pytest.approx(classifier.predict_logits([row["text"] for row in mixed]), abs=1e-2)

    code = re.findall(r"(?s)```python\n(.*?)```", (tmp_path / "README.md").read_text())[1]
    names = {}
    exec(code.replace("path/to/this/model", str(tmp_path)).replace("I would buy it again.", TEXTS[5]), names)
    assert names["prediction"] == pytest.approx(classifier(TEXTS[5]), abs=1e-3)


def test_windows_hold_each_token_once_and_steps_see_them_all(base, tmp_path):
    own = trainer(base(), tmp_path)
    tokenizer, collator = own.processing_class, own.data_collator
    (windows,) = encode_windows(own.prompt, [TEXTS[:1]], tokenizer)
    lengths = [len(one.ids) for one in windows]
    assert [id_ for one in windows for id_ in one.ids[1:-1]] == tokenizer.encode(TEXTS[0])[1:-1]
    assert len(windows) == 2 and max(lengths) <= 192 and max(lengths) - min(lengths) <= 1
    shown = set()
    for epoch in range(20):
        collator.set_epoch(epoch)
        shown.add(tuple(collator([LabelledText((TEXTS[0],), "refund")])["input_ids"][0].tolist()))
    assert shown == {tuple(one.ids) for one in windows}


@pytest.mark.parametrize(
    ("texts", "tokens", "settings", "count", "trains"),
    [
        (32, 25, {}, 60, True),
        (385, 15, {}, 65, True),
        (2000, 15, {"per_device_train_batch_size": 512}, 60, True),
        (32, 100, {}, 18, True),
        (24, 384, {}, 1, False),
        (24, 384, {"max_steps": 5}, None, True),
        (24, 384, {"num_train_epochs": 2}, None, True),
        (320, 384, {}, 30, True),
    ],
)
def test_longer_texts_get_fewer_steps(texts, tokens, settings, count, trains):
    args = PromptConfig("out", method="contrastive", **settings)
    steps = choose_steps([LabelledText(("",), "a")] * texts, texts * tokens, args)
    assert (steps.length, bool(steps.examples)) == (count, trains)


def test_a_few_long_texts_are_read_once_and_the_log_says_so_first(base, tmp_path, caplog):
    caplog.set_level(logging.INFO, "demo_trainer")
    own = trainer(base(), tmp_path, ROWS * 3, max_steps=-1)
    assert "Only the head is fitted" in caplog.text and "Training should take" in caplog.text
    before = {name: weight.clone() for name, weight in own.model.base_model.state_dict().items()}
    tokens = []

    def count(module, args, kwargs):
        tokens.append(kwargs["input_ids"].numel())

    with own.model.register_forward_pre_hook(count, with_kwargs=True):
        own.train()
    assert sum(tokens) == 2
    torch.testing.assert_close(own.model.base_model.state_dict(), before, atol=0, rtol=0)
    assert own.predictor()(TEXTS[0])["label"] == "refund"


def test_a_run_of_version_2_goes_on_cutting(base, tmp_path, caplog):
    settings = {"max_steps": 2, "save_strategy": "steps", "save_steps": 1}
    trainer(base(), tmp_path, **settings).train()
    shutil.rmtree(tmp_path / "checkpoint-2")
    path = tmp_path / "checkpoint-1/demonstration.json"
    record = json.loads(path.read_text())
    assert (record.pop("long_texts"), record["format_version"]) == ("windows", 3)
    path.write_text(json.dumps({**record, "format_version": 2, "max_length": 100}))

    resumed = trainer(base(), tmp_path, **settings)
    assert resumed.train(str(path.parent)).global_step == 2
    logits = Classifier.from_pretrained(tmp_path / "checkpoint-2").predict_logits([TEXTS[0], TEXTS[-1]])
    assert logits[0] == pytest.approx(logits[1], abs=1e-3) and "max_length=100" in caplog.text
