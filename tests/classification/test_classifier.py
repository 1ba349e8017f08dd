import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from demo_trainer import Classifier, DemoTrainerError, PromptConfig, Tagger, train_ensemble
from demo_trainer.prompting.encoding import encode_queries, pad, with_demonstrations
from demo_trainer.prompting.models import class_logits
from tests import tiny
from tests.checkpoints.stand_in import TOKEN
from tests.processes import assert_same_weights, python

PAIRS = [
    {"text_a": f"{label} {at}.", "text_b": f"So {at}", "label": label}
    for label in ("x", "y")
    for at in range(3)
]
TEXTS = ["I would buy it again.", "", "  Two\nlines </s> <mask> [MASK] [SEP] {text}!", "A Long " * 200]

_RUN_CARDS = """
import json, sys
sys.modules["demo_trainer"] = None  # Any import of it now fails.
found = []
for code in json.load(sys.stdin):
    names = {}
    exec(code, names)
    found.append(names["prediction"])
print(json.dumps(found))
"""


def card_code(folder, name=None):
    blocks = re.findall(r"```python\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL)
    return [block.replace("path/to/this/model", str(name or folder)) for block in blocks]


@pytest.fixture(scope="module")
def ensemble(base, reviews, tmp_path_factory):
    args = tiny.config(tmp_path_factory.mktemp("ensemble"), PromptConfig, method="lmbff", task="sst2")
    return train_ensemble(base(), args, reviews, size=3)


def test_predictions_are_repeatable_in_any_batch_and_thread(trained_classifier):
    classifier = Classifier.from_pretrained(trained_classifier())
    together = classifier.predict_logits(TEXTS)
    assert np.array_equal(
        together, Classifier.from_pretrained(trained_classifier()).predict_logits(iter(TEXTS))
    )
    with ThreadPoolExecutor(4) as threads:
        alone = np.concatenate(list(threads.map(classifier.predict_logits, TEXTS)))
    np.testing.assert_allclose(alone, together, atol=1e-4)
    assert classifier(TEXTS[0]) == pytest.approx(classifier(TEXTS)[0], abs=1e-5) and classifier([]) == []
    with pytest.raises(DemoTrainerError, match="Input 1 is None"):
        classifier(["a", None])


def test_the_cards_code_gives_our_prediction_without_this_package(
    base, trained_classifier, ensemble, tmp_path
):
    folders = [ensemble, trained_classifier(), trained_classifier(method="pet")]
    for name, rows, method in [
        ("roberta", PAIRS, "lmbff_supcon"),
        ("xlm-roberta", PAIRS, "lmbff"),
        ("bert", PAIRS, "finetune"),
        ("roberta", [{"text": row["text_a"], "label": row["label"]} for row in PAIRS], "finetune"),
    ]:
        folders.append(tmp_path / f"{name}-{method}")
        model = tiny.save_base(name, tmp_path / "base", initializer_range=0.3)
        template = "{text_a:nopunct}? {mask}, {text_b:lowerfirst}" if rows is PAIRS else None
        tiny.prompt_trainer(model, rows, folders[-1], method=method, template=template).save_model()
    codes, expected = [], []
    for folder in folders:
        ours, stock = card_code(folder)
        for text in TEXTS:
            ours_now, stock_now = (
                re.sub(
                    "'(I would buy it again|It rained all day|It was wet).'",
                    lambda _, text=text: repr(text or "?"),
                    code,
                )
                for code in (ours, stock)
            )
            names = {}
            exec(ours_now, names)
            codes.append(stock_now)
            expected.append(
                {**names["prediction"], "score": pytest.approx(names["prediction"]["score"], abs=1e-5)}
            )
    assert json.loads(python("-c", _RUN_CARDS, stdin=json.dumps(codes)).splitlines()[-1]) == expected


def test_pairs_come_as_tuples_or_dicts(base, tmp_path):
    trainer = tiny.prompt_trainer(base(), PAIRS, tmp_path)
    classifier = Classifier(trainer.model, trainer.processing_class)
    assert classifier(("a", "b")) == classifier({"text_a": "a", "text_b": "b"}) == classifier([["a", "b"]])[0]
    with pytest.raises(DemoTrainerError, match="a tuple of two strings"):
        classifier(["a", "b"])


def test_an_ensemble_averages_one_model_per_template(ensemble):
    members = [Classifier.from_pretrained(ensemble, subfolder=f"member-0{at}") for at in range(3)]
    assert len({one.members[0].prompt.template for one in members}) == 3
    mean = np.mean([one.predict_logits(TEXTS) for one in members], axis=0)
    np.testing.assert_allclose(Classifier.from_pretrained(ensemble).predict_logits(TEXTS), mean, atol=1e-6)


def test_an_ensemble_resumes_and_is_not_overwritten_unasked(ensemble, base, reviews, tmp_path):
    folder = shutil.copytree(ensemble, tmp_path / "out")
    shutil.rmtree(folder / "member-02")
    settings = {"method": "lmbff", "task": "sst2"}
    with pytest.raises(DemoTrainerError, match="already holds a finished model"):
        train_ensemble(base(), tiny.config(folder, PromptConfig, **settings), reviews, size=3)
    written = (folder / "member-00/model.safetensors").stat().st_mtime_ns
    train_ensemble(
        base(), tiny.config(folder, PromptConfig, resume_from_checkpoint="true", **settings), reviews, size=3
    )
    assert (folder / "member-00/model.safetensors").stat().st_mtime_ns == written
    assert_same_weights(folder / "member-02", ensemble / "member-02")


@pytest.mark.usefixtures("hub")
def test_pushing_and_loading(base, reviews, ensemble, tmp_path):
    settings = {"push_to_hub": True, "hub_token": TOKEN, "save_strategy": "steps", "save_steps": 1}
    trainer = tiny.prompt_trainer(base(), reviews, tmp_path / "mine", **settings)
    trainer.train()
    trainer.push_to_hub()
    assert not [path for path in tmp_path.glob("mine/**/*.*") if TOKEN.encode() in path.read_bytes()]
    for source in (ensemble, tmp_path / "mine"):  # The second replaces the first.
        local = Classifier.from_pretrained(source)
        local.push_to_hub(trainer.hub_model_id, token=TOKEN)
        assert Classifier.from_pretrained(trainer.hub_model_id, token=TOKEN)(TEXTS) == local(TEXTS)
    with pytest.raises(DemoTrainerError, match="is missing"):
        Classifier.from_pretrained(trainer.hub_model_id, token=TOKEN, subfolder="member-00")


def test_users_text_stays_text_in_the_card(base, tmp_path):
    rows = [{"text": f"``` <script> {at}", "label": label} for label in ("<b>|x", "{{y}}") for at in range(2)]
    tiny.prompt_trainer(base(), rows, tmp_path).save_model()
    prose = re.sub(r"(?ms)^(`{3,})\w+\n.*?^\1$", "", (tmp_path / "README.md").read_text())
    assert "&#60;b&#62;&#124;x" in prose and not re.search("<script|<b>|{{", prose)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "too new"),
        ({"parts": []}, "contradict"),
        ({"label_word_ids": [[1], []]}, "'label_word_ids' is absent or invalid"),
        ({"label_word_ids": [[5], [99999]]}, "not in the vocabulary"),
        ({"vocabulary_sha256": "0"}, "different vocabulary"),
    ],
)
def test_a_record_that_does_not_fit_is_refused(trained_classifier, tmp_path, change, message):
    path = shutil.copytree(trained_classifier(), tmp_path / "copy") / "demonstration.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **change}))
    with pytest.raises(DemoTrainerError, match=message):
        Classifier.from_pretrained(path.parent)


def test_the_other_tasks_checkpoint_names_the_right_class(trained, trained_classifier):
    for kind, folder in [(Classifier, trained()), (Tagger, trained_classifier())]:
        with pytest.raises(DemoTrainerError, match="Load a tagger with Tagger, and a classifier"):
            kind.from_pretrained(folder)


@pytest.mark.parametrize("name", ["bert", "roberta"])
def test_shared_attention_is_the_same_in_training_prediction_and_the_card(masked, reviews, tmp_path, name):
    trainer = tiny.prompt_trainer(masked(name), reviews, tmp_path, demo_attention="shared", max_steps=20)
    trainer.train()
    trainer.save_model()
    classifier, texts = Classifier.from_pretrained(tmp_path), ["I would buy it again.", "No."]
    (member,), names = classifier.members, {}
    queries = encode_queries(member.prompt, [(text,) for text in texts], member.tokenizer)
    batches = (
        pad(
            [with_demonstrations(member.prompt, one, shown.input_ids) for one in queries],
            member.tokenizer.pad_token_id,
        )
        for shown in member.prompt.demonstrations
    )
    dense = [
        class_logits(member.model, one, member.prompt, member.tokenizer.mask_token_id) for one in batches
    ]
    assert classifier.predict_logits(texts) == pytest.approx((sum(dense) / 2).detach().numpy(), abs=1e-4)
    code = (tmp_path / "README.md").read_text().split("```python")[2].partition("```")[0]
    exec(code.replace("path/to/this/model", str(tmp_path)), names)
    assert names["prediction"] == pytest.approx(classifier(texts[0]), abs=1e-4)
