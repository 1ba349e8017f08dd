"""Train students with and without a demonstration on the same model-labelled sentences, and score them.

python recipes/ablate_student.py --dataset_name conll2003 --data_dir DATA
"""

from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import Any

from development import label_words_file, load_data, make_ablation_parser, make_config, score, tagger_of

from demo_trainer import DistillationTrainer
from demo_trainer.cli.errors import short_errors
from demo_trainer.data.sampling import sample_k_shot
from demo_trainer.data.sentences import Sentence, read_sentences
from demo_trainer.hub.cards import table
from demo_trainer.jobs.distillation import MAX_UNLABELED_SAMPLES
from demo_trainer.jobs.process import tune_process


class Classmate(DistillationTrainer):
    """Learns the `pool` that another trainer labelled, if it is given one."""

    def __init__(self, *args: Any, pool: Sequence[Sentence], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._spans = [(at, span) for at, one in enumerate(pool) for span in one.spans]

    def _propose(self) -> list[Any]:
        return [(at, span.start, span.end, []) for at, span in self._spans] or super()._propose()

    def _type(self, *args: Any) -> list[str | None] | None:
        types: list[str | None] = [span.type for _, span in self._spans]
        return types or super()._type(*args)


def main() -> None:
    parser = make_ablation_parser(__doc__)
    add = parser.add_argument
    add("--max_unlabeled_samples", type=int, default=MAX_UNLABELED_SAMPLES)
    add("--max_steps", type=int, default=-1)
    args = parser.parse_args()

    tune_process()
    train, validation = load_data(args)
    support = sample_k_shot(train, 5, args.split_seed)
    gold, rows = read_sentences(validation), []
    pool: list[Sentence] = []
    for mode in ("standard", "none"):
        with TemporaryDirectory() as folder:
            trainer = Classmate(
                args.model_name_or_path,
                make_config(args, folder, max_steps=args.max_steps),
                train_dataset=support,
                unlabeled=train,
                label_words=args.label_words or label_words_file(args.dataset_name),
                max_unlabeled_samples=args.max_unlabeled_samples,
                proposer_steps=args.proposer_steps,
                student_demonstration=mode == "standard",
                held_out=[one.words for one in gold],
                pool=pool,
            )
            seconds = trainer.train().metrics["train_runtime"]
        pool = trainer.pool
        f1 = score(tagger_of(trainer), gold)
        spans = sum(bool(span.type) for one in pool for span in one.spans)
        rows.append([trainer.demonstration.mode, str(spans), f"{f1:.1f}", f"{seconds:.0f}"])
    print(table(["Demonstration", "Spans learned", "F1", "Student's training, s"], rows))


if __name__ == "__main__":
    with short_errors():
        main()
