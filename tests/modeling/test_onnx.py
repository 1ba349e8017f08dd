import shutil
from dataclasses import replace

import numpy as np
import pytest

from demo_trainer import Demonstration, DemoTrainerError, Tagger
from demo_trainer.cli.main import main
from demo_trainer.data.rules import read_rules
from tests import tiny
from tests.processes import ROOT


@pytest.fixture(scope="module")
def exported(built_once, trained, support, tmp_path_factory):
    def source(name, attention):
        if name in ("bert", "modernbert"):  # ModernBERT's two layers differ in kind.
            return trained(name, attention)
        # Tracing takes seconds for each layer, and BERT shows that every layer gets its own keys.
        folder = tmp_path_factory.mktemp("one-layer")
        model = tiny.save_base(name, folder / "base", num_hidden_layers=1)
        trainer = tiny.trainer(model, support, folder / "tagger", demo_attention=attention, max_steps=30)
        trainer.train()
        trainer.save_model()
        return folder / "tagger"

    return lambda name="bert", attention="shared": built_once(
        f"{name}-{attention}-onnx",
        lambda folder: main(["export", str(source(name, attention)), "--output_dir", str(folder)]),
    )


def probabilities(folder, words, batch_size=None, **options):
    tagger = Tagger.from_pretrained(folder, device="cpu", **options)
    return np.concatenate(tagger.predict_probabilities(words, batch_size))


@pytest.mark.parametrize(
    ("name", "attention"),
    [*((name, "shared") for name in tiny.SHARING), ("roberta", "full"), ("modernbert", "full")],
)
def test_exports_give_the_models_results(exported, support, name, attention):
    folder, words = exported(name, attention), [*support["tokens"], ["Paris"], ["Toyota", "will"] * 200]
    expected = probabilities(folder, words)
    np.testing.assert_allclose(probabilities(folder, words, backend="onnx"), expected, atol=1e-4)
    np.testing.assert_allclose(probabilities(folder, words, 1, backend="onnx"), expected, atol=1e-4)
    together, alone = (probabilities(folder, words, size, backend="onnx", dtype="int8") for size in (None, 1))
    assert 1e-6 < np.abs(together - expected).max() < 0.1
    np.testing.assert_allclose(together, alone, atol=5e-3)


def test_an_export_needs_no_torch_weights_and_holds_no_local_path(exported, tmp_path):
    copy = shutil.copytree(exported(), tmp_path / "copy")
    for path in (copy / "onnx").iterdir():
        assert str(ROOT).encode() not in path.read_bytes() and b"site-packages" not in path.read_bytes()
    (copy / "model.safetensors").unlink()
    (copy / "onnx/model.onnx").unlink()
    assert Tagger.from_pretrained(copy, backend="onnx")("Toyota will hire")[0]["word"] == "Toyota"


def test_an_export_applies_rules(exported, tmp_path):
    copy = shutil.copytree(exported(), tmp_path / "copy")
    rules = read_rules({"firm": {"names": ["Toyota"]}})
    replace(Demonstration.from_pretrained(copy), rules=rules).save_pretrained(copy)
    first = Tagger.from_pretrained(copy, backend="onnx")("Toyota will hire")[0]
    assert first == {"entity_group": "firm", "score": 1.0, "word": "Toyota", "start": 0, "end": 6}


def test_an_export_never_outlives_its_model(exported, trained, tmp_path):
    copy = shutil.copytree(exported(), tmp_path / "copy")
    demonstration = Demonstration.from_pretrained(copy)
    replace(demonstration, input_ids=demonstration.input_ids[:-1]).save_pretrained(copy)
    with pytest.raises(DemoTrainerError, match="another demonstration"):
        Tagger.from_pretrained(copy, backend="onnx")
    Tagger.from_pretrained(trained()).save_pretrained(copy)
    with pytest.raises(DemoTrainerError, match="demo-trainer export"):
        Tagger.from_pretrained(copy, backend="onnx")


def test_export_does_not_replace_another_model(exported, trained):
    with pytest.raises(SystemExit, match="already holds a model"):
        main(["export", str(trained()), "--output_dir", str(exported())])
