"""Train a few-shot tagger with a demonstration, score it and save it.

    accelerate launch recipes/ner_demo.py
    accelerate launch recipes/ner_demo.py --config recipes/configs/zhang2022.yaml \
        --train_file train.txt --test_file test.txt --k_shot 5 --output_dir out
"""

from demo_trainer.cli.arguments import parse_training
from demo_trainer.cli.errors import short_errors
from demo_trainer.experiments.process import tune_process
from demo_trainer.experiments.report import run_report
from demo_trainer.experiments.tagging_run import run_tagging


def main() -> None:
    tune_process()
    job, args = parse_training()
    trainer, results = run_tagging(job, args)
    if trainer.is_world_process_zero():
        print(run_report(job, trainer, results))
    trainer.accelerator.end_training()


if __name__ == "__main__":
    with short_errors():
        main()
