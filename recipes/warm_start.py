"""Train a warm start: a low-rank adapter that teaches an encoder what entities are, and what they are called.

    accelerate launch recipes/warm_start.py --corpora_dir corpora --output_dir my-warm-start

Repeat the command to resume. `demo-trainer train --warm_start my-warm-start` uses the result.
"""

from transformers import HfArgumentParser

from demo_trainer.cli.errors import short_errors
from demo_trainer.experiments.process import tune_process
from demo_trainer.experiments.warm_start.run import WarmStartConfig, train_warm_start

if __name__ == "__main__":
    with short_errors():
        tune_process()
        train_warm_start(*HfArgumentParser(WarmStartConfig).parse_args_into_dataclasses())
