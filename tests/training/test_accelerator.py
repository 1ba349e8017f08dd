"""A first run on a GPU or a Mac, as far as a CPU can show it."""

import pytest
import torch
from accelerate.state import AcceleratorState

from demo_trainer import Classifier, ClozeTeacher, PromptConfig, Tagger, train_tagger
from demo_trainer.tagging.models import load_model
from demo_trainer.workflows.inputs import Splits
from demo_trainer.workflows.train_classifier import run_classification
from tests import tiny
from tests.accelerator import DEVICE, PretendAccelerator

TEXT = "Marie Curie left Warsaw."


@pytest.fixture
def accelerator(monkeypatch):
    if torch.accelerator.is_available():
        pytest.skip("the Trainer would take the real device")
    monkeypatch.setenv("ACCELERATE_TORCH_DEVICE", str(DEVICE))
    monkeypatch.delenv("ACCELERATE_USE_CPU", raising=False)
    yield PretendAccelerator()
    AcceleratorState._reset_state(reset_partial_state=True)


@pytest.fixture
def models(base, masked):
    """They are built before the accelerator is switched on."""
    return base("roberta"), masked()


def test_the_pretend_accelerator_refuses_what_a_real_one_does():
    with PretendAccelerator():
        there = torch.ones(2, device=DEVICE)
        assert (2 * there[:1]).device == DEVICE and (there.cpu() + torch.ones(2)).device.type == "cpu"
        with pytest.raises(RuntimeError, match="both"):
            there + torch.ones(2)
        with pytest.raises(TypeError, match="float64"):
            there.double()
        with pytest.raises(TypeError, match="array"):
            there.numpy()


@pytest.mark.parametrize("frozen_layers", [2, 1, 0], ids=["head alone", "upper layers", "whole"])
def test_a_tagger_trains_saves_and_predicts(models, accelerator, support, tmp_path, frozen_layers):
    few = support.select(range(4))
    with accelerator:
        args = tiny.config(tmp_path, use_cpu=False, frozen_layers=frozen_layers)
        tagger = train_tagger(few, args=args, model=models[0], eval_dataset=few)
        assert tagger.model.device == DEVICE and "linear" not in accelerator.cpu_calls
        found = tagger([TEXT]), Tagger.from_pretrained(tmp_path, device=DEVICE)([TEXT])
    on_cpu = Tagger.from_pretrained(tmp_path)(TEXT)
    assert [tiny.spans(one[0]) for one in found] == [tiny.spans(on_cpu)] * 2


def test_the_teacher_does_all_its_reading_on_the_device(models, accelerator, support, tmp_path):
    few = support.select(range(4))
    with accelerator:
        args = tiny.config(tmp_path, use_cpu=False)
        teacher = ClozeTeacher(few, model=models[1], args=args, proposer_steps=15)
        assert len(teacher.label(list(few["tokens"]))) == 4
    assert "embedding" in accelerator.calls - accelerator.cpu_calls


@pytest.mark.parametrize("method", ["contrastive", "lmbff_supcon"])
def test_a_classifier_trains_saves_and_predicts(models, accelerator, reviews, tmp_path, method):
    with accelerator:
        args = tiny.config(tmp_path, PromptConfig, use_cpu=False, method=method, max_steps=1)
        classifier = run_classification(Splits(reviews, reviews), args, models[1]).predictor
        assert classifier.members[0].model.device == DEVICE
        found = classifier(TEXT)
    assert found["score"] == pytest.approx(Classifier.from_pretrained(tmp_path)(TEXT)["score"], abs=1e-4)


def test_loading_asks_the_hub_for_no_kernel(base):
    assert not load_model(base()).use_kernels
