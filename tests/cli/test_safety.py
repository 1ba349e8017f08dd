"""No command destroys a user's file, an earlier model or another training's result."""

import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from demo_trainer import DemoTrainerError, Tagger
from demo_trainer.checkpoints.ownership import locked
from demo_trainer.cli.arguments import claim_free_output
from demo_trainer.cli.main import main
from demo_trainer.errors import setting
from tests import tiny
from tests.processes import assert_same_weights

LABELLED = "[Ada](person) wrote.\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("Marie Curie left Warsaw.\n")


@pytest.fixture
def train(base):
    return lambda *flags: main(["train", f"--model_name_or_path={base()}", "--max_steps=1", *flags])


def write(name, text="mine"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize(
    "name", ["checkpoint-1/notes.txt", "config.json", "tokenizer.json", "test_results.json"]
)
def test_training_leaves_a_users_files(train, name):
    write(f"mine/{name}")
    with pytest.raises(SystemExit, match=r"was not written by demo-trainer.*--output_dir"):
        train("--output_dir=mine", *["--overwrite_output_dir"] * ("notes" in name))
    assert Path("mine", name).read_text() == "mine"


def test_outputs_are_never_inputs_models_or_labels(trained, monkeypatch):
    shutil.copytree(trained(), "model")
    write("labelled.txt", LABELLED)
    with pytest.raises(SystemExit, match="holds labelled data"):
        main("predict model --file in.txt --output_file labelled.txt".split())
    with pytest.raises(SystemExit, match="a file of a model"):
        main("evaluate model labelled.txt --output_file model/config.json".split())
    with Path("in.txt").open() as file, pytest.raises(SystemExit, match="is the input"):
        monkeypatch.setattr("sys.stdin", file)
        main("predict model --output_file in.txt".split())


@pytest.mark.parametrize("name", ["out.txt", "out.jsonl", "out.conll"])
def test_an_own_output_is_replaced_until_it_is_corrected(trained, name):
    command = ["predict", str(trained()), "--output_file", name, "--file"]
    for _ in range(2):
        main([*command, "in.txt"])
    before = Path(name).read_text()
    write("bad.jsonl", '{"text": "a"}\n{"other": 1}\n')
    with pytest.raises(SystemExit, match="line 2"):
        main([*command, "bad.jsonl"])
    assert Path(name).read_text() == before and not list(Path().glob(".*partial"))
    write(name, before.replace("PER", "person"))
    with pytest.raises(SystemExit, match="holds labelled data"):
        main([*command, "in.txt"])


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_a_file_that_cannot_be_replaced_leaves_the_old_model(trained, monkeypatch, name):
    shutil.copytree(trained(), "model")

    def replace(self, target, original=Path.replace):
        if Path(target) == Path("model", name):
            raise PermissionError(errno.EACCES, "in use")
        return original(self, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(PermissionError):
        Tagger.from_pretrained(trained("roberta")).save_pretrained("model")
    assert_same_weights(trained(), "model")
    assert Tagger.from_pretrained("model").model.config.model_type == "bert"


def test_two_trainings_never_share_a_folder(base, support, train):
    with (
        locked(Path("out")),
        ThreadPoolExecutor(1) as thread,
        pytest.raises(SystemExit, match="Another training"),
    ):
        thread.submit(train, "--output_dir=out").result()
    first, second = (tiny.trainer(base(), support, "out") for _ in range(2))
    first.train(), second.train(), first.save_model()
    with pytest.raises(DemoTrainerError, match="already holds a finished model"):
        second.save_model()
    assert [claim_free_output("free") for _ in range(2)] == ["free", "free-2"]


def test_a_folder_that_cannot_take_the_model_is_noticed_first(train, monkeypatch):
    with pytest.raises(SystemExit, match="cannot be written"):
        train("--output_dir=in.txt/out")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: type("Usage", (), {"free": 10}))
    with pytest.raises(SystemExit, match="Make room"):
        train()


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "full"), RuntimeError("file write failed")])
def test_a_disk_that_fills_up_gives_a_message(train, monkeypatch, error):
    def save(*args, **kwargs):
        raise error

    monkeypatch.setattr("torch.save", save)
    with pytest.raises(SystemExit, match="The disk is full"):
        train()


def test_messages_name_flags_that_help(train):
    with pytest.raises(SystemExit, match=r"Drop --word_splitting and --label_all_tokens\.$"):
        train("--tokenization=text", "--word_splitting=whitespace")
    write("ids.jsonl", '{"tokens": ["a"], "ner_tags": [1]}')
    with pytest.raises(SystemExit, match="as in --tag_names O"):
        train("--train_file=ids.jsonl")


def test_a_users_own_words_are_never_turned_into_flags(train):
    write("my output_dir here/config.json")
    with pytest.raises(SystemExit, match=r"my output_dir here.config.json was not.*another --output_dir"):
        train("--output_dir=my output_dir here")
    assert setting("output_dir") == "output_dir"
