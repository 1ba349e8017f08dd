import re

import pytest
from huggingface_hub import HfApi, ModelCard
from transformers import TrainerCallback

from demo_trainer import DemoDataCollator, Demonstration, DemoTrainer, DemoTrainerError, Tagger
from demo_trainer.cli.main import main
from tests import tiny
from tests.checkpoints.stand_in import TOKEN, USER
from tests.processes import stock_pipeline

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


def test_train_push_and_load_by_id_into_an_empty_cache(hub, base, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "private-notes.json").write_text("{}")
    flags = (
        f"--push_to_hub --hub_model_id tagger --hub_token {TOKEN} --learning_rate 1e-2 --demo_attention full"
    )
    main(["train", "--model_name_or_path", str(base()), "--output_dir", str(out), *flags.split()])

    assert set(hub.repos[REPO].files()) == MODEL
    expected = Tagger.from_pretrained(out)(TEXTS)
    assert any(expected) and Tagger.from_pretrained(REPO)(TEXTS) == expected
    ((_, stock),) = stock_pipeline([REPO], TEXTS, env={"HF_HOME": str(tmp_path / "another-cache")})
    assert stock == [tiny.spans(found) for found in expected]
    card = ModelCard(hub.repos[REPO].files()["README.md"].decode())
    assert repr(REPO) in card.text and card.data.eval_results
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
def test_every_commit_of_every_strategy_loads_alone(hub, base, support, tmp_path, strategy, commits, folders):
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
    hub.failing_commits = 1000
    trainer = tiny.trainer(base(), support, tmp_path / "out", **PUSH, **SAVES)
    assert trainer.train().global_step == 4 and "Training goes on" in caplog.text
    with pytest.raises(DemoTrainerError, match=r"(?s)500.*The model is whole in") as error:
        trainer.push_to_hub()
    assert not hub.repos[REPO].files()

    hub.failing_commits = 0
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    exec(re.search("To retry: (.*)", str(error.value))[1], {"Tagger": Tagger})
    assert set(hub.repos[REPO].files()) == MODEL
    assert Tagger.from_pretrained(REPO)(TEXTS) == Tagger.from_pretrained(tmp_path / "out")(TEXTS)


def test_a_private_model_does_not_go_into_a_public_repository(hub, trained):
    HfApi(token=TOKEN).create_repo(REPO)
    with pytest.raises(DemoTrainerError, match="is public"):
        Tagger.from_pretrained(trained()).push_to_hub(REPO, private=True, token=TOKEN)
    assert not hub.repos[REPO].files()


def test_a_card_edited_on_the_hub_stays_and_an_old_export_goes(hub, trained):
    Tagger.from_pretrained(trained("bert", "shared")).push_to_hub(REPO, token=TOKEN, onnx=True)
    assert Tagger.from_pretrained(REPO, backend="onnx", dtype="int8")(TEXTS[0])[0]["word"] == "Marie Curie"
    hub.repos[REPO].files()["README.md"] += b"My own words."
    Tagger.from_pretrained(trained("roberta")).push_to_hub(REPO, token=TOKEN)
    files = hub.repos[REPO].files()
    assert set(files) == MODEL and files["README.md"].endswith(b"My own words.")


def test_a_repository_that_lost_its_demonstration_is_refused(hub, trained):
    Tagger.from_pretrained(trained()).push_to_hub(REPO, token=TOKEN)
    del hub.repos[REPO].files()["demonstration.json"]
    with pytest.raises(DemoTrainerError, match="is missing"):
        Tagger.from_pretrained(REPO)
