import re

from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path


def train(masked, tmp_path, capfd, flags):
    paths = ["--model_name_or_path", str(masked()), "--output_dir", str(tmp_path)]
    main(["train", *paths, *f"--max_steps 4 --logging_steps 1 --learning_rate 1e-2 {flags}".split()])
    return capfd.readouterr()


def test_each_stage_has_a_bar_and_no_dictionary_is_printed(masked, tmp_path, capfd):
    text = embedded_path("test").read_text().replace("\n\n", "\nagain O\n\n")
    (tmp_path / "pool.conll").write_text(text.replace("\t", " "))
    flags = f"--unlabeled_file {tmp_path}/pool.conll --proposer_steps 25"
    flags += " --do_eval --eval_strategy steps --eval_steps 2"
    out, errors = train(masked, tmp_path, capfd, f"{flags} --save_strategy no")
    bars = [re.match(r"[\w ]*", line.rpartition("\r")[2])[0] for line in errors.split("\n") if "100%" in line]
    # A full bar is drawn again if a line is printed above it, depending on the timing.
    assert [*dict.fromkeys(bars)] == ["First tagger", "Finding spans", "Typing spans", "Training", "Scoring"]
    assert "{" not in out + errors and "Step 2: validation f1 " in out and "loss " in errors
