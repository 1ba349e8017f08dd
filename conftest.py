"""Fixtures for tests/ and for the examples in docstrings.

Libraries are imported where they are used: the workers start only when their parent has loaded this file.
"""

import gc
import os
import re
import shutil
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from tests.processes import fork_server

# Files with long tests go first, so that the workers finish together.
FIRST = (
    "experiments",
    "recipes",
    "test_docs.py",
    "cli",
    "workflows",
    "tagging",
    "classification",
    "checkpoints",
)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    gc.set_threshold(50_000)  # Late imports and tracing make many objects that stay.
    if config.getoption("numprocesses", None):
        fork_server()


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    gc.disable()  # Imports make millions of objects and little garbage.
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    import tests.tiny  # noqa: F401  The libraries must read the environment before a test changes it.

    def place(item):
        return next(
            (at for at, name in enumerate(FIRST) if item.nodeid.startswith(f"tests/{name}")), len(FIRST)
        )

    items.sort(key=place)


def pytest_runtest_setup(item):
    import torch

    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs CUDA")
    # Every training collects garbage, which takes most of a second unless the libraries are left out.
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def templates_compiled_once():
    """Every saved model has a card, and the Hub's client compiles its template anew each time."""
    from jinja2 import Environment

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Environment, "compile", cache(Environment.compile))
        yield


@pytest.fixture(autouse=True)
def seeded():
    """A head that starts at random must not depend on which tests ran before."""
    import torch

    torch.manual_seed(0)


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """Commands note their outputs in the cache."""
    monkeypatch.setattr(
        "huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path_factory.mktemp("cache")
    )


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """`built_once(name, build)` is a folder that `build(folder)` has filled, once for all workers."""
    import torch

    root = tmp_path_factory.getbasetemp()
    root = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "built"
    root.mkdir(exist_ok=True)

    def get(name, build):
        folder, done = root / name, root / f"{name}.done"
        with FileLock(root / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                # Neither the folder nor the test may depend on which test came first.
                with torch.random.fork_rng(devices=[]):
                    torch.manual_seed(0)
                    build(folder)
                done.touch()
        return folder

    return get


@pytest.fixture(scope="session")
def support():
    from demo_trainer.data.embedded import load_embedded

    return load_embedded("train")


@pytest.fixture(scope="session")
def held_out():
    from demo_trainer.data.embedded import load_embedded

    return load_embedded("test")


@pytest.fixture(scope="session")
def reviews():
    from demo_trainer.data.embedded import reviews_path
    from demo_trainer.data.texts import load_texts

    return load_texts(reviews_path("train"))


@pytest.fixture(scope="session")
def base(built_once):
    """The folder of a tiny random encoder of an architecture."""
    from tests import tiny

    return lambda name="bert": built_once(name, lambda folder: tiny.save_base(name, folder))


@pytest.fixture(scope="session")
def masked(built_once):
    """The same with a language-model head."""
    from transformers import AutoModelForMaskedLM

    from tests import tiny

    return lambda name="roberta": built_once(
        f"{name}-masked", lambda folder: tiny.save_base(name, folder, auto_class=AutoModelForMaskedLM)
    )


@pytest.fixture(scope="session")
def made_warm(built_once, base):
    """A folder in which `base` is a tiny masked model, and `packaged/tiny` the recipe's warm start for it."""
    from tests import tiny

    return built_once("warm-start", lambda folder: tiny.make_warm_start(folder, name_encoder=base("bert")))


@pytest.fixture
def warm(made_warm, monkeypatch):
    """The folder of a tiny encoder, whose warm start stands in for the packaged ones."""
    monkeypatch.setattr("demo_trainer.modeling.warm_start.PACKAGED", made_warm / "packaged")
    return made_warm / "base"


@pytest.fixture(scope="session")
def trained(built_once, base, support):
    """The folder of a tiny tagger that has learned the support set. Tests must not change it."""
    from tests import tiny

    def get(name="bert", attention="full"):
        def train(folder):
            trainer = tiny.trainer(base(name), support, folder, demo_attention=attention, max_steps=60)
            trainer.train()
            trainer.save_model()

        return built_once(f"{name}-{attention}", train)

    return get


@pytest.fixture(scope="session")
def trained_classifier(built_once, base, reviews):
    """The folder of a tiny classifier that has learned the reviews. Tests must not change it."""
    from tests import tiny

    def get(name="bert", method="lmbff"):
        def train(folder):
            trainer = tiny.prompt_trainer(
                base(name), reviews, folder, method=method, max_steps=80, learning_rate=3e-3
            )
            trainer.train()
            trainer.save_model()

        return built_once(f"{name}-{method}", train)

    return get


@pytest.fixture(scope="session")
def trained_intents(built_once, base):
    """The folder of a tiny contrastive classifier, with one label per text or several."""
    from tests import tiny

    def get(multi_label=False):
        def train(folder):
            trainer = tiny.prompt_trainer(base(), tiny.intents(multi_label), folder, method="contrastive")
            trainer.train()
            trainer.save_model()

        return built_once(f"intents-{multi_label}", train)

    return get


@pytest.fixture(scope="session")
def exported_tagger(built_once, trained):
    """`trained("bert", "shared")` with its ONNX files. Tracing takes seconds, so tests share one export."""
    from demo_trainer.cli.main import main

    source = str(trained("bert", "shared"))
    return built_once(
        "bert-shared-onnx", lambda folder: main(["export", source, "--output_dir", str(folder)])
    )


@pytest.fixture(scope="session")
def exported_intents(built_once, trained_intents):
    """`trained_intents()` with its ONNX files."""
    from demo_trainer import Classifier

    classifier = Classifier.from_pretrained(trained_intents())
    return built_once("intents-onnx", lambda folder: classifier.save_pretrained(folder, onnx=True))


@pytest.fixture
def export_by_copying(exported_tagger, monkeypatch):
    """For code that exports `trained("bert", "shared")` on its way. It gets that model's finished files."""

    def export(tagger, folder):
        shutil.copytree(exported_tagger / "onnx", folder / "onnx")

    monkeypatch.setattr("demo_trainer.tagging.tagger.Tagger.export", export)


@pytest.fixture(scope="session")
def corpora():
    root = os.environ.get("DEMO_TRAINER_DATA")
    if not root:
        pytest.skip("DEMO_TRAINER_DATA is not set")
    return Path(root, "tagging")


@pytest.fixture(autouse=True)
def docstring_examples(request, doctest_namespace):
    """Give an example those of these names that it mentions."""
    if not isinstance(request.node, pytest.DoctestItem):
        return
    from tests import tiny

    get = request.getfixturevalue
    get("monkeypatch").chdir(get("tmp_path"))
    makers = {
        "support": lambda: get("support"),
        "tokenizer": lambda: tiny.tokenizer("bert"),
        "model": lambda: get("base")(),
        "checkpoint": lambda: get("trained")(),
        "reviews": lambda: get("reviews"),
        "classifier_checkpoint": lambda: get("trained_classifier")(method="pet"),
    }
    words = re.findall(r"\w+", " ".join(example.source for example in request.node.dtest.examples))
    doctest_namespace.clear()
    doctest_namespace.update({name: make() for name, make in makers.items() if name in words})
