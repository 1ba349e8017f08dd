"""`demo-trainer train`."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

HELP = """\
usage: {prog} [options]

Train a tagger or a classifier, score it and save it. Without data, it uses an embedded corpus.

data:
  --train_file FILE ...      Labelled examples. Their form decides between tagging and classification.
                             Of several files, a later label of the same text wins.
  --folds N                  Estimate the score by cross-validation.
  --test_file FILE           Examples to score the final model on.
  --validation_file FILE     Examples that choose the checkpoint.
  --dataset_name NAME        A Hub dataset, instead of files.
  --k_shot K                 Train on a sample with K examples of each type.
  --kind KIND                tagging or classification, where the data does not tell.

model and training:
  --output_dir DIR           By default a free one, such as outputs/tagger.
  --model_name_or_path NAME  By default the text's language picks one.
  --config FILE              A YAML file with any of these settings.
  --max_steps N              By default it follows the number of examples.
  --learning_rate RATE
  --resume_from_checkpoint   Go on with a run that was stopped.
  --overwrite_output_dir     Replace the model that is there.
  --push_to_hub              Upload it as --hub_model_id. A new repository is private.

tagging:
  --unlabeled_file FILE      Plain text to learn from too.
  --label_words FILE         YAML or JSON, with a few words for each type. With those, --train_file
                             may be left out.
  --student_model NAME       A smaller encoder for the final model, with --unlabeled_file.
  --rules FILE               YAML or JSON, with known names and patterns for each type.
  --types TYPE ...           The types to keep.
  --tag_names TAG ...        The names of integer tags, in id order.
  --warm_start NAME          auto (default), none, or the folder or Hub id of an entity adapter.
  --decoder DECODER          spans (default) or argmax.
  --demo_mode MODE           standard, none, or one of the paper's pathological modes.

classification:
  --method METHOD            By default it follows the data and the model. contrastive trains a sentence
                             encoder. lmbff_supcon, lmbff, pet_supcon and pet use a prompt; finetune neither.
  --unlabeled_file FILE      Texts to learn from too.
  --multi_label              A text has several labels or none, if the file does not show that.
  --template TEXT            For a prompt, such as '{{text}} It was {{mask}}.'
  --label_words FILE         YAML or JSON, with a word for each label; for contrastive, descriptions.
  --task TASK                One of the 14 benchmarks, such as sst2.

--help_all lists every option, those of transformers' TrainingArguments too; it takes a few seconds.
"""
_CLASSIFICATION_ONLY = (
    "task",
    "method",
    "template",
    "label_column",
    "class_names",
    "ensemble_size",
    "multi_label",
)
_TAGGING_ONLY = ("format", "tokens_column", "tags_column", "tag_names", "rules")


def main(argv: Sequence[str] | None = None, prog: str | None = None, kind: str | None = None) -> None:
    argv = list(sys.argv[1:] if argv is None else argv)
    if {"-h", "--help"} & set(argv):
        print(HELP.format(prog=prog or Path(sys.argv[0]).name), end="")
        raise SystemExit(0)
    chooser = argparse.ArgumentParser(prog, add_help=False, allow_abbrev=False)
    chooser.add_argument("--kind", choices=("tagging", "classification"), default=kind)
    chosen, argv = chooser.parse_known_args(["--help" if one == "--help_all" else one for one in argv])

    from accelerate import PartialState
    from accelerate.utils import broadcast_object_list

    from ..experiments.process import hide_loading_bars, tune_process
    from ..modeling.predictor import Predictor
    from ..training.output import exclusive
    from ..workflows.from_files import classifier_from_files, tagger_from_files
    from ..workflows.outcome import Outcome
    from ..workflows.report import run_report
    from .arguments import claim_free_output, parse_flags

    tune_process()
    hide_loading_bars()
    task = chosen.kind or _infer_kind(argv, prog)
    inputs, args = parse_flags(task, argv, prog, chooses_method=kind is None)
    if inputs.free_output:
        (args.output_dir,) = broadcast_object_list(
            [args.process_index or claim_free_output(inputs.free_output)]
        )
    train: Callable[..., Outcome[Predictor]] = (
        tagger_from_files if task == "tagging" else classifier_from_files
    )
    with exclusive(args):
        outcome = train(inputs, args)
    if args.process_index == 0:
        print(run_report(inputs, args, outcome))
    PartialState().destroy_process_group()


def _infer_kind(argv: Sequence[str], prog: str | None) -> str:
    from ..data.kinds import data_kind
    from ..data.settings import read_yaml

    parser = argparse.ArgumentParser(
        prog, add_help=False, allow_abbrev=False, argument_default=argparse.SUPPRESS
    )
    for name in ("config", "train_file", "text_columns", "encoding", *_CLASSIFICATION_ONLY, *_TAGGING_ONLY):
        parser.add_argument(*{f"--{name}", f"--{name.replace('_', '-')}"}, dest=name, nargs="*")
    given = vars(parser.parse_known_args(argv)[0])
    stored = read_yaml(Path(given["config"][0])) if given.get("config") else {}
    given = {**{key: one if isinstance(one, list) else [one] for key, one in stored.items()}, **given}
    files = [one for one in given.get("train_file", ()) if one not in ("", "null", "~")]
    columns, encoding = given.get("text_columns"), next(iter(given.get("encoding", ())), None)
    if given.keys() & set(_CLASSIFICATION_ONLY) or (columns and (columns[1:] or not files)):
        return "classification"
    if given.keys() & set(_TAGGING_ONLY) or not files:
        return "tagging"
    return data_kind(Path(str(files[0])), encoding or None, text_columns=columns)
