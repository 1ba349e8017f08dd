"""An ordinary token-classification script for the stock Trainer, with a demonstration added.

The two marked places are all that differs from the same script without one.

    python recipes/stock_trainer.py --output_dir outputs/stock
"""

import argparse
from typing import Any

from transformers import AutoModelForTokenClassification, AutoTokenizer, Trainer, TrainingArguments, set_seed

from demo_trainer import DemoDataCollator, Demonstration, load_corpus
from demo_trainer.data.embedded import embedded_path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model_name_or_path", default="distilbert/distilbert-base-cased")
    parser.add_argument("--train_file", default=embedded_path("train"))
    parser.add_argument("--output_dir", default="outputs/stock")
    parser.add_argument("--max_steps", type=int, default=60)
    parser.add_argument("--save_steps", type=int, default=30)
    options = parser.parse_args()

    set_seed(42)
    support = load_corpus(options.train_file)
    names = support.features["ner_tags"].feature.names
    tokenizer = AutoTokenizer.from_pretrained(options.model_name_or_path, add_prefix_space=True)
    model = AutoModelForTokenClassification.from_pretrained(
        options.model_name_or_path,
        id2label=dict(enumerate(names)),
        label2id={name: index for index, name in enumerate(names)},
    )

    def tokenize_and_align(row: dict[str, Any]) -> dict[str, Any]:
        encoded = tokenizer(row["tokens"], is_split_into_words=True)
        words = encoded.word_ids()
        labels = [
            -100 if word is None or word == previous else row["ner_tags"][word]
            for previous, word in zip([None, *words], words, strict=False)
        ]
        return {**encoded, "labels": labels}

    # Change 1, in place of DataCollatorForTokenClassification(tokenizer).
    collator = DemoDataCollator(tokenizer, Demonstration.from_dataset(support, tokenizer))
    trainer = Trainer(
        model=model,
        args=TrainingArguments(
            options.output_dir, learning_rate=1e-4, max_steps=options.max_steps, save_steps=options.save_steps
        ),
        train_dataset=support.map(tokenize_and_align, remove_columns=support.column_names),
        data_collator=collator,
        processing_class=collator.tokenizer,  # Change 2, in place of tokenizer.
    )
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main()
