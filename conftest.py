"""Fixtures for tests/ and for the examples in docstrings."""

import os
from functools import cache
from pathlib import Path

import pytest
import torch
from hypothesis import settings
from transformers import AutoModelForMaskedLM

from demo_trainer.data.embedded import load_embedded, reviews_path
from demo_trainer.data.texts import load_texts
from tests import tiny

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs CUDA")


@pytest.fixture(autouse=True)
def seeded():
    """A head that starts at random must not depend on which tests ran before."""
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def support():
    return load_embedded("train")


@pytest.fixture(scope="session")
def held_out():
    return load_embedded("test")


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """The folder of a tiny random encoder of an architecture."""
    return cache(lambda name="bert": tiny.save_base(name, tmp_path_factory.mktemp(name)))


@pytest.fixture(scope="session")
def masked(tmp_path_factory):
    """The same with a language-model head."""

    @cache
    def save(name="roberta"):
        return tiny.save_base(name, tmp_path_factory.mktemp(name), auto_class=AutoModelForMaskedLM)

    return save


@pytest.fixture(scope="session")
def trained(base, support, tmp_path_factory):
    """The folder of a tiny tagger that has learned the support set. Tests must not change it."""

    @cache
    def train(name="bert", attention="full"):
        folder = tmp_path_factory.mktemp(f"{name}-{attention}")
        trainer = tiny.trainer(base(name), support, folder, demo_attention=attention, max_steps=60)
        trainer.train()
        trainer.save_model()
        return folder

    return train


@pytest.fixture(scope="session")
def reviews():
    return load_texts(reviews_path("train"))


@pytest.fixture(scope="session")
def trained_classifier(base, reviews, tmp_path_factory):
    """The folder of a tiny classifier that has learned the reviews. Tests must not change it."""

    @cache
    def train(name="bert", method="lmbff"):
        folder = tmp_path_factory.mktemp(f"{name}-{method}")
        trainer = tiny.prompt_trainer(
            base(name), reviews, folder, method=method, max_steps=80, learning_rate=3e-3
        )
        trainer.train()
        trainer.save_model()
        return folder

    return train


@pytest.fixture(scope="session")
def corpora():
    root = os.environ.get("DEMO_TRAINER_DATA")
    if not root:
        pytest.skip("DEMO_TRAINER_DATA is not set")
    return Path(root, "tagging")


@pytest.fixture(autouse=True)
def docstring_examples(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        get = request.getfixturevalue
        get("monkeypatch").chdir(get("tmp_path"))
        doctest_namespace.update(
            support=get("support"),
            tokenizer=tiny.tokenizer("bert"),
            model=get("base")(),
            checkpoint=get("trained")(),
            reviews=get("reviews"),
            classifier_checkpoint=get("trained_classifier")(method="pet"),
        )
