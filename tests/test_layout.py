import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from transformers import Trainer

import demo_trainer
from tests.processes import ROOT

ORDER = [
    *("data", "demonstrations", "checkpoints", "modeling", "training", "tagging", "prompting"),
    *("classification", "teachers", "analysis", "workflows", "serving", "labeling", "experiments", "cli"),
]


def imported_packages(path):
    package = ".".join(path.parent.relative_to(ROOT).parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            start = (
                resolve_name("." * node.level + (node.module or ""), package) + "."
                if hasattr(node, "level")
                else ""
            )
            names = (f"{start}{alias.name}".split(".") for alias in node.names)
            yield from (
                name[1] for name in names if name[0] == "demo_trainer" and name[1:] and name[1] in ORDER
            )


def test_each_package_imports_only_from_those_above_it():
    assert sorted(ORDER) == sorted(path.parent.name for path in ROOT.glob("demo_trainer/*/__init__.py"))
    edges = {
        (own, other)
        for own in ORDER
        for path in ROOT.glob(f"demo_trainer/{own}/**/*.py")
        for other in imported_packages(path)
    }
    assert ("tagging", "training") in edges
    assert not edges & {("prompting", "tagging"), ("classification", "tagging")}
    assert [(own, other) for own, other in edges if ORDER.index(other) > ORDER.index(own)] == []


def test_the_modules_of_training_import_each_other_in_no_circle():
    """Imports inside functions and those for type checkers count too."""
    graph = {}
    for path in ROOT.glob("demo_trainer/training/*.py"):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        graph[path.stem] = {one.module for one in nodes if isinstance(one, ast.ImportFrom) and one.level == 1}
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("publishing") < order.index("trainer")


def test_each_package_has_a_folder_of_tests():
    assert [name for name in ORDER if not any(ROOT.glob(f"tests/{name}/test_*.py"))] == []


def test_the_trainers_stay_close_to_the_stock_one():
    public = {name: getattr(demo_trainer, name) for name in demo_trainer.__all__}
    trainers = {
        name: one for name, one in public.items() if isinstance(one, type) and issubclass(one, Trainer)
    }
    depths = {name: one.__mro__.index(Trainer) for name, one in trainers.items()}
    assert depths == {"DemoTrainer": 2, "PromptTrainer": 2, "DistillationTrainer": 3}


def test_both_kinds_of_model_are_predictors(trained, trained_classifier):
    models = (
        demo_trainer.Tagger.from_pretrained(trained()),
        demo_trainer.Classifier.from_pretrained(trained_classifier()),
    )
    assert all(isinstance(one, demo_trainer.Predictor) for one in models)
    assert [(one.task, list(one.types), one.input_fields) for one in models] == [
        ("tagging", ["LOC", "ORG", "PER"], ("text",)),
        ("classification", ["negative", "positive"], ("text",)),
    ]


def test_the_configs_stay_where_stored_runs_have_pickled_them():
    assert demo_trainer.DemoConfig.__module__ == "demo_trainer.tagging.config"
    assert demo_trainer.PromptConfig.__module__ == "demo_trainer.prompting.config"
