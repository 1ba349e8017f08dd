import json
import re
import sys

import pytest
from huggingface_hub import HfApi, ModelCard
from transformers import TrainerCallback

from demo_trainer import (
    Classifier,
    DemoDataCollator,
    Demonstration,
    DemoTrainer,
    DemoTrainerError,
    PromptConfig,
    Tagger,
    train_ensemble,
)
from demo_trainer.checkpoints.push import Destination
from demo_trainer.cli.main import main
from tests import tiny
from tests.checkpoints.stand_in import TOKEN, USER
from tests.processes import ROOT, stock_pipeline

REPO = f"{USER}/tagger"
TEXTS = ["Marie Curie left Warsaw .", "Toyota will hire in Paris ."]
PUSH = {"push_to_hub": True, "hub_model_id": "tagger", "hub_token": TOKEN}
SAVES = {"max_steps": 4, "save_strategy": "steps", "save_steps": 2}
MODEL = {
    "README.md",
    "config.json",
    "demonstration.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    "training_run.json",
}


def assert_no_token(hub, folder):
    contents = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    contents += [
        data for repo in hub.repos.values() for files in repo.commits.values() for data in files.values()
    ]
    assert contents and not any(TOKEN.encode() in data for data in contents)


def assert_no_local_path(hub, tmp_path):
    """Every test's folder, and so every tiny model, is below the parent of `tmp_path`."""
    roots = [str(root).encode() for root in (tmp_path.parent, ROOT, sys.prefix)]
    files = [one for repo in hub.repos.values() for files in repo.commits.values() for one in files.items()]
    assert files and [name for name, data in files if any(root in data for root in roots)] == []


@pytest.fixture
def logged_in(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN)


def test_train_push_and_load_by_id_into_an_empty_cache(hub, logged_in, base, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "private-notes.json").write_text("{}")
    flags = (
        f"--push_to_hub --hub_model_id tagger --hub_token {TOKEN} --learning_rate 1e-2 --demo_attention full"
    )
    main(["train", "--model_name_or_path", str(base()), "--output_dir", str(out), *flags.split()])

    assert set(hub.repos[REPO].files()) == MODEL and hub.repos[REPO].private
    expected = Tagger.from_pretrained(out)(TEXTS)
    assert any(expected) and Tagger.from_pretrained(REPO)(TEXTS) == expected
    ((_, stock),) = stock_pipeline([REPO], TEXTS, env={"HF_HOME": str(tmp_path / "another-cache")})
    assert stock == [tiny.spans(found) for found in expected]
    card = ModelCard(hub.repos[REPO].files()["README.md"].decode())
    assert repr(REPO) in card.text and card.data.eval_results
    assert_no_local_path(hub, tmp_path)
    assert_no_token(hub, tmp_path)


@pytest.mark.parametrize(
    ("strategy", "commits", "folders"),
    [
        ("end", 1, set()),
        ("every_save", 3, set()),
        ("checkpoint", 3, {"last-checkpoint"}),
        ("all_checkpoints", 3, {"checkpoint-2", "checkpoint-4"}),
    ],
)
def test_every_commit_of_every_strategy_loads_alone(
    hub, logged_in, base, support, tmp_path, strategy, commits, folders
):
    trainer = tiny.trainer(base(), support, tmp_path / "out", hub_strategy=strategy, **PUSH, **SAVES)
    trainer.train()
    trainer.push_to_hub()
    repo = hub.repos[REPO]
    revisions = list(repo.commits)[1:]
    assert len(revisions) == commits
    assert {path.split("/")[0] for path in repo.files() if "/" in path} == folders
    for options in [*({"revision": one} for one in revisions), *({"subfolder": one} for one in folders)]:
        assert set(repo.files(options.get("revision", "main"))) >= MODEL
        assert Tagger.from_pretrained(REPO, **options).demonstration == trainer.demonstration
    assert_no_token(hub, tmp_path)


def test_a_push_during_training_has_that_steps_weights(hub, base, support, tmp_path):
    seen = []

    class Watch(TrainerCallback):
        def on_step_begin(self, args, state, control, **kwargs):
            seen.append(hub.repos[REPO].files().get("model.safetensors"))

    tiny.trainer(base(), support, tmp_path / "out", callbacks=[Watch()], **PUSH, **SAVES).train()
    assert seen == [None, None, *[(tmp_path / "out/checkpoint-2/model.safetensors").read_bytes()] * 2]


def test_every_loader_takes_the_hubs_options(hub, trained, held_out, tmp_path):
    original = Tagger.from_pretrained(trained())
    original.push_to_hub("tagger", private=True, revision="v2", token=TOKEN)
    assert hub.repos[REPO].private and not hub.repos[REPO].files("main")
    cache = tmp_path / "cache"
    options = {"revision": "v2", "token": TOKEN, "cache_dir": cache}
    for load in (Tagger.from_pretrained, DemoDataCollator.from_pretrained, Demonstration.from_pretrained):
        with pytest.raises(DemoTrainerError, match="token"):
            load(REPO, revision="v2")
        with pytest.raises(DemoTrainerError):
            load(REPO, **{**options, "cache_dir": tmp_path / "empty"}, local_files_only=True)
        loaded = load(REPO, **options)
        assert getattr(loaded, "demonstration", loaded) == original.demonstration

    further = DemoTrainer(
        REPO, tiny.config(tmp_path / "out"), train_dataset=held_out, model_init_kwargs=options
    )
    further.train()
    further.save_model()
    assert Demonstration.from_pretrained(tmp_path / "out") == original.demonstration
    assert_no_token(hub, tmp_path)
    hub.repos.clear()
    assert Tagger.from_pretrained(REPO, **options, local_files_only=True)(TEXTS) == original(TEXTS)


def test_a_refused_token_stops_the_run_before_training(hub, base, support, tmp_path):
    with pytest.raises(
        DemoTrainerError, match=r"refused the token \(401\).*Nothing has been trained"
    ) as error:
        tiny.trainer(base(), support, tmp_path / "out", **{**PUSH, "hub_token": "hf_wrong"})
    assert "hf_wrong" not in str(error.value)


def test_after_a_server_error_the_advice_works(hub, base, support, tmp_path, monkeypatch, caplog):
    hub.failures["commit"] = 1000
    trainer = tiny.trainer(base(), support, tmp_path / "out", **PUSH, **SAVES)
    assert trainer.train().global_step == 4 and "Training goes on" in caplog.text
    with pytest.raises(DemoTrainerError, match=r"(?s)500.*The model is whole in") as error:
        trainer.push_to_hub()
    assert not hub.repos[REPO].files()

    hub.failures.clear()
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    exec(re.search("To retry: (.*)", str(error.value))[1], {"Tagger": Tagger})
    assert set(hub.repos[REPO].files()) == MODEL
    assert Tagger.from_pretrained(REPO)(TEXTS) == Tagger.from_pretrained(tmp_path / "out")(TEXTS)


@pytest.fixture(params=["tagger", "classifier", "tokenizer", "trainer", "config", "ensemble"])
def push(request, logged_in, base, support, reviews, trained, trained_classifier, tmp_path):
    """Each way to create a repository, as a function of `private`."""

    def through_config(private):
        tiny.trainer(base(), support, tmp_path / "out", hub_private_repo=private, **PUSH)

    def through_trainer(private):
        tiny.trainer(base(), support, tmp_path / "out", hub_model_id=REPO).push_to_hub(private=private)

    def as_ensemble(private):
        settings = {"method": "pet", "max_steps": 1, "save_strategy": "no", "hub_private_repo": private}
        train_ensemble(base(), PromptConfig(str(tmp_path / "out"), **settings, **PUSH), reviews, size=2)

    loaders = {
        "tagger": lambda: Tagger.from_pretrained(trained()),
        "classifier": lambda: Classifier.from_pretrained(trained_classifier()),
        "tokenizer": lambda: DemoDataCollator.from_pretrained(trained()).tokenizer,
    }
    if request.param in loaders:
        return lambda private: loaders[request.param]().push_to_hub(REPO, private=private)
    return {"config": through_config, "trainer": through_trainer, "ensemble": as_ensemble}[request.param]


@pytest.mark.parametrize("private", [None, False])
def test_a_new_repository_is_private_unless_a_public_one_is_asked_for(hub, push, private):
    push(private)
    assert hub.repos[REPO].private == (private is None)


def test_a_private_model_does_not_go_into_a_public_repository(hub, push):
    HfApi(token=TOKEN).create_repo(REPO)
    with pytest.raises(DemoTrainerError, match="is public"):
        push(True)
    assert not hub.repos[REPO].files()


def test_a_public_repository_stays_public_with_a_warning(hub, logged_in, trained, caplog):
    HfApi().create_repo(REPO)
    Tagger.from_pretrained(trained()).push_to_hub(REPO)
    assert set(hub.repos[REPO].files()) == MODEL and not hub.repos[REPO].private
    assert "anyone can read" in caplog.text


def test_the_advice_to_retry_keeps_a_wish_for_a_public_repository(tmp_path):
    assert Destination(REPO, private=False).retry_advice("Tagger", tmp_path).endswith(", private=False)")


@pytest.mark.parametrize("step", ["create", "commit", "answer"])
def test_a_passing_server_error_is_retried(hub, logged_in, trained, step):
    HfApi().create_repo(REPO)
    hub.repos[REPO].files()["vocab.txt"] = b"old"  # A commit whose answer was lost has deleted it already.
    hub.failures[step] = 1
    Tagger.from_pretrained(trained()).push_to_hub(REPO)
    assert set(hub.repos[REPO].files()) == MODEL and not hub.failures[step]


OLDER_TOKENIZER = ("added_tokens.json", "special_tokens_map.json", "vocab.json", "merges.txt", "vocab.txt")


def test_a_push_removes_an_older_model_and_nothing_else(hub, logged_in, trained):
    HfApi().create_repo(REPO)
    own = {".gitattributes", "notes/vocab.txt", "checkpoint-7/model.safetensors"}
    older = {*OLDER_TOKENIZER, "pytorch_model.bin", "1_Pooling/config.json"}
    hub.repos[REPO].files().update(dict.fromkeys(own | older, b"{}"))
    Tagger.from_pretrained(trained()).push_to_hub(REPO)
    assert set(hub.repos[REPO].files()) == MODEL | own


@pytest.mark.parametrize("holds_model", [True, False])
def test_a_save_removes_an_older_tokenizer_but_not_the_users_files(trained, tmp_path, holds_model):
    for name in (*OLDER_TOKENIZER, *["tokenizer_config.json"] * holds_model):
        (tmp_path / name).write_text("{}")
    Tagger.from_pretrained(trained()).save_pretrained(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} - MODEL == set(() if holds_model else OLDER_TOKENIZER)


def test_copies_for_resuming_name_no_local_path_and_leave_with_their_run(
    hub, logged_in, base, support, held_out, trained, tmp_path
):
    settings = {"hub_strategy": "checkpoint", "checkpoint_selection": "validation", "eval_steps": 2}
    options = {"eval_dataset": held_out.select(range(2)), **settings, **PUSH, **SAVES}
    trainer = tiny.trainer(base(), support, tmp_path / "out", **options)
    trainer.run.dataset = str(tmp_path / "corpus")
    trainer.train()
    trainer.push_to_hub()
    state = json.loads(hub.repos[REPO].files()["last-checkpoint/trainer_state.json"])
    assert state["global_step"] == 4 and state["best_global_step"]
    assert_no_local_path(hub, tmp_path)

    Tagger.from_pretrained(trained()).push_to_hub(REPO)
    assert set(hub.repos[REPO].files()) == MODEL


@pytest.mark.usefixtures("export_by_copying")
def test_a_card_edited_on_the_hub_stays_and_an_old_export_goes(hub, logged_in, trained, tmp_path):
    Tagger.from_pretrained(trained("bert", "shared")).push_to_hub(REPO, token=TOKEN, onnx=True)
    assert Tagger.from_pretrained(REPO, backend="onnx", dtype="int8")(TEXTS[0])[0]["word"] == "Marie Curie"
    assert hub.repos[REPO].private
    assert_no_local_path(hub, tmp_path)
    hub.repos[REPO].files()["README.md"] += b"My own words."
    Tagger.from_pretrained(trained("roberta")).push_to_hub(REPO, token=TOKEN)
    files = hub.repos[REPO].files()
    assert set(files) == MODEL and files["README.md"].endswith(b"My own words.")


def test_a_repository_that_lost_its_demonstration_is_refused(hub, logged_in, trained):
    Tagger.from_pretrained(trained()).push_to_hub(REPO, token=TOKEN)
    del hub.repos[REPO].files()["demonstration.json"]
    with pytest.raises(DemoTrainerError, match="is missing"):
        Tagger.from_pretrained(REPO)
