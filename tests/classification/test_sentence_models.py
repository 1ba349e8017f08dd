import json
import shutil

import pytest
import torch
from transformers import AutoModel

from demo_trainer import Classifier, DemoTrainerError
from demo_trainer.classification.pooling import embed_batch
from demo_trainer.data.texts import LabelledText
from demo_trainer.prompting.similarity import embed
from tests import tiny

POOLING = "pool/config.json"


def sentence_model(source, folder, files, *more_modules):
    """As sentence-transformers saves one."""
    shutil.copytree(source, folder)
    (folder / "pool").mkdir()
    kinds = {"Transformer": "", "Pooling": "pool", **{kind: kind for kind in more_modules}}
    modules = [{"type": f"sentence_transformers.models.{kind}", "path": path} for kind, path in kinds.items()]
    for name, content in {"modules.json": modules, **files}.items():
        (folder / name).write_text(json.dumps(content))
    return folder


def trainer(model, folder):
    return tiny.prompt_trainer(model, tiny.intents(), folder / "out", method="contrastive")


@pytest.mark.parametrize(
    ("name", "config", "mode"),
    [
        ("bert", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, "cls"),
        ("roberta", {"pooling_mode": "cls"}, "cls"),
        ("distilbert", {"pooling_mode_mean_tokens": True, "include_prompt": True}, "mean"),
    ],
)
def test_its_pooling_is_followed(base, tmp_path, name, config, mode):
    folder = sentence_model(base(name), tmp_path / "model", {POOLING: config}, "Normalize")
    batch = tiny.tokenizer(name)(["where is my box"], return_tensors="pt")
    states = AutoModel.from_pretrained(folder)(**batch)[0]
    right = states[:, 0] if mode == "cls" else states.mean(dim=1)
    classifiers_own = embed_batch(trainer(folder, tmp_path).model.eval(), batch)
    for found in (classifiers_own, embed(str(folder), [LabelledText(("where is my box",))])):
        assert torch.cosine_similarity(found, right) > 0.999


def test_its_length_and_case_are_followed(base, tmp_path):
    files = {
        "sentence_bert_config.json": {"max_seq_length": 32, "do_lower_case": True},
        "config_sentence_transformers.json": {"prompts": {"query": "query: "}, "default_prompt_name": None},
    }
    trainer(sentence_model(base(), tmp_path / "model", files), tmp_path).save_model()
    classifier = Classifier.from_pretrained(tmp_path / "out")
    assert classifier.members[0].prompt.max_length == 32
    assert classifier("MONEY BACK") == classifier("money back")


@pytest.mark.parametrize(
    ("files", "modules", "reason"),
    [
        ({}, ["Dense"], "has a Dense layer"),
        ({POOLING: {"pooling_mode_max_tokens": True}}, [], "by max"),
        ({POOLING: {"pooling_mode": ["cls", "mean"]}}, [], "by cls and mean"),
        (
            {"config_sentence_transformers.json": {"prompts": {"q": "query: "}, "default_prompt_name": "q"}},
            [],
            "puts a prompt",
        ),
    ],
)
def test_what_cannot_be_followed_is_refused(base, tmp_path, files, modules, reason):
    with pytest.raises(DemoTrainerError, match=reason):
        trainer(sentence_model(base(), tmp_path / "model", files, *modules), tmp_path)


def test_an_architecture_that_cannot_pool_is_refused(tmp_path):
    source = tiny.save_base("electra", tmp_path / "plain", words=tiny.tokenizer("bert"))
    with pytest.raises(DemoTrainerError, match="pools the tokens of its electra model"):
        trainer(sentence_model(source, tmp_path / "model", {}), tmp_path)
