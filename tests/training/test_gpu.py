import json

import numpy as np
import pytest
import torch

from demo_trainer import Tagger
from tests import tiny
from tests.processes import RECIPES, assert_same_weights, python

pytestmark = pytest.mark.gpu
ATTENTIONS = pytest.mark.parametrize("attention", ["full", "shared"])


@pytest.mark.parametrize("name", tiny.ARCHITECTURES)
@ATTENTIONS
def test_the_tagger_takes_the_gpu_and_gives_the_cpus_results(trained, held_out, name, attention):
    folder, words = trained(name, attention), list(held_out["tokens"])
    on_gpu, on_cpu = Tagger.from_pretrained(folder), Tagger.from_pretrained(folder, device="cpu")
    assert on_gpu.model.device.type == "cuda"
    np.testing.assert_allclose(
        *(np.concatenate(one.predict_probabilities(words)) for one in (on_gpu, on_cpu)), atol=1e-3
    )


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_tagging_in_half_precision(trained, support, dtype):
    folder, words = trained("roberta", "shared"), list(support["tokens"])
    half = Tagger.from_pretrained(folder, dtype=dtype)
    assert half.model.dtype == getattr(torch, dtype)
    assert half.predict_tags(words) == Tagger.from_pretrained(folder).predict_tags(words)


@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
@ATTENTIONS
def test_training_in_each_precision(base, support, tmp_path, attention, precision):
    settings = {"bf16": precision == "bf16", "fp16": precision == "fp16", "demo_attention": attention}
    trainer = tiny.trainer(base("roberta"), support, tmp_path, use_cpu=False, max_steps=60, **settings)
    trainer.train()
    assert trainer.model.device.type == "cuda" and trainer.current_run().precision == precision
    assert trainer.evaluate(support)["eval_f1"] > 0.9


@ATTENTIONS
def test_resuming(base, support, tmp_path, attention):
    settings = {"use_cpu": False, "max_steps": 8, "save_strategy": "steps", "save_steps": 4, "optim": "sgd"}
    for name, start in (("whole", None), ("resumed", str(tmp_path / "whole/checkpoint-4"))):
        trainer = tiny.trainer(base(), support, tmp_path / name, demo_attention=attention, **settings)
        trainer.train(start)
        trainer.save_model()
    assert_same_weights(tmp_path / "whole", tmp_path / "resumed", atol=1e-6)


@pytest.mark.parametrize("config", ["single_device", "multi_gpu"])
def test_the_recipe_under_its_launcher_config(base, tmp_path, config):
    count = 1 if config == "single_device" else 2
    if torch.cuda.device_count() < count:
        pytest.skip("needs two GPUs")
    python(
        *("-m", "accelerate.commands.launch", "--config_file", RECIPES / f"accelerate_configs/{config}.yaml"),
        *(
            RECIPES / "ner_demo.py",
            "--model_name_or_path",
            base(),
            "--output_dir",
            tmp_path,
            "--precision",
            "bf16",
        ),
        env={"CUDA_VISIBLE_DEVICES": ",".join(map(str, range(count)))},
    )
    results = json.loads((tmp_path / "test_results.json").read_text())
    assert (results["hardware"], results["test_samples"]) == (torch.cuda.get_device_name(0), 30)
