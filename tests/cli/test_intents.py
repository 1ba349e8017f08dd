import json
import shutil

import pytest

from demo_trainer import Classifier
from demo_trainer.cli.arguments import parse_flags
from demo_trainer.cli.main import main
from tests import tiny
from tests.processes import RECIPES, assert_same_weights, two_processes


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, base):
    monkeypatch.chdir(tmp_path)
    sets = {
        "few": tiny.intents(),
        "lists": tiny.intents(multi_label=True),
        "many": [{"text": f"t{at}", "label": f"c{at}"} for at in range(7)],
        "pairs": [{"text_a": "a", "text_b": "b", "label": f"c{at}"} for at in range(7)],
    }
    for name, rows in sets.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "texts.txt").write_text("It broke. Again.\nmoney back\nmy parcel is late\nrefund it\n")
    for name in ("plain", "encoder"):
        shutil.copytree(base(), name)
    (tmp_path / "encoder/modules.json").write_text("[]")


@pytest.mark.parametrize(
    ("flags", "method"),
    [
        ("few.jsonl --model_name_or_path encoder", "contrastive"),
        ("few.jsonl --model_name_or_path plain", "lmbff_supcon"),
        ("few.jsonl --model_name_or_path plain --unlabeled_file texts.txt", "contrastive"),
        ("many.jsonl --model_name_or_path plain", "contrastive"),
        ("lists.jsonl --model_name_or_path plain", "contrastive"),
        ("pairs.jsonl --model_name_or_path encoder", "lmbff_supcon"),
        ("few.jsonl --demo_sets 3", "lmbff_supcon"),
        ("few.jsonl --method pet", "pet"),
    ],
)
def test_the_plain_command_chooses_a_method(flags, method):
    argv = ["--precision", "fp32", "--train_file", *flags.split()]
    assert parse_flags("classification", argv, chooses_method=True)[1].method == method


def test_only_the_plain_command_chooses():
    argv = "--precision fp32 --train_file few.jsonl".split()
    assert parse_flags("classification", argv, chooses_method=True)[0].model_name_or_path is None
    job, args = parse_flags("classification", argv)
    assert (job.model_name_or_path, args.method) == (None, "lmbff_supcon")


def test_a_resumed_run_keeps_its_method():
    flags = "train --train_file few.jsonl --model_name_or_path encoder --output_dir out --max_steps 2".split()
    main([*flags, "--method", "pet", "--keep_checkpoints"])
    main([*flags, "--resume_from_checkpoint"])
    assert Classifier.from_pretrained("out").members[0].prompt.method == "pet"


def test_lists_from_training_to_suggestions_and_back(tmp_path, capsys):
    train = "train --model_name_or_path plain --max_steps 2 --train_file"
    main(f"{train} lists.jsonl --test_file few.jsonl --output_dir out".split())
    assert "micro_f1" in capsys.readouterr().out
    main("evaluate out lists.jsonl --report report.html".split())
    assert "Micro F1 100.0, macro F1 100.0" in capsys.readouterr().out
    main(["predict", "out", "it broke, money back", "hi"])
    both, none = (line.split("\t")[0] for line in capsys.readouterr().out.splitlines())
    assert (sorted(both.split(";")), none) == (["defect", "refund"], "(none)")
    main("suggest out --file texts.txt --exclude few.jsonl --output_file next.jsonl".split())
    rows = [json.loads(line) for line in (tmp_path / "next.jsonl").read_text().splitlines()]
    assert {row["text"] for row in rows} == {"It broke. Again.", "my parcel is late", "refund it"}


def test_descriptions_alone_make_a_classifier(tmp_path):
    (tmp_path / "words.json").write_text(json.dumps(tiny.INTENTS))
    flags = "--model_name_or_path plain --label_words words.json"
    main(f"train --method contrastive {flags} --test_file few.jsonl".split())
    assert json.loads((tmp_path / "outputs/classifier/test_results.json").read_text())["test_accuracy"] == 1


def test_two_processes_train_as_one(tmp_path):
    tiny.save_base("bert", tmp_path / "still", dropout=0.0)
    flags = (
        "--method contrastive --model_name_or_path still --train_file lists.jsonl --test_file lists.jsonl "
    )
    flags += "--optim sgd --learning_rate 0.05 --max_grad_norm 0 --max_steps 4 --use_cpu "
    flags += "--per_device_train_batch_size"
    main(["train", *flags.split(), "6", "--output_dir", "one"])
    two_processes(RECIPES / "prompt_demo.py", *flags.split(), 3, "--output_dir", "two", cwd=tmp_path)
    encoders = (Classifier.from_pretrained(name).members[0].model.base_model for name in ("one", "two"))
    for name, encoder in zip(("one", "two"), encoders, strict=True):
        encoder.save_pretrained(f"{name}/encoder")  # The head's fit magnifies the last digits.
    assert_same_weights("one/encoder", "two/encoder", atol=2e-5)
