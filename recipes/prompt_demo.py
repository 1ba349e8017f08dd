"""Train a few-shot classifier with a prompt, score it and save it.

    accelerate launch recipes/prompt_demo.py
    accelerate launch recipes/prompt_demo.py --task sst2 --split_seed 13 --method lmbff_supcon
    accelerate launch recipes/prompt_demo.py --train_file train.csv --test_file test.csv \
        --template '{text} It was {mask}.' --label_words '{"positive": "great", "negative": "terrible"}'

docs/reference/settings.md explains the flags, and --help_all lists them all.
"""

from demo_trainer.cli.errors import short_errors
from demo_trainer.cli.train import main

if __name__ == "__main__":
    with short_errors():
        main(kind="classification")
