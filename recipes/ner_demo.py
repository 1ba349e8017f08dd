"""Train a few-shot tagger with a demonstration, score it and save it.

    accelerate launch recipes/ner_demo.py
    accelerate launch recipes/ner_demo.py --config recipes/configs/zhang2022.yaml \
        --train_file train.txt --test_file test.txt --k_shot 5 --output_dir out

`demo-trainer train` is the same program. docs/reference/settings.md explains the flags.
"""

from demo_trainer.cli.errors import short_errors
from demo_trainer.cli.train import main

if __name__ == "__main__":
    with short_errors():
        main()
