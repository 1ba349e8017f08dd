"""Score the labels that the teacher gives validation sentences, adding its parts one at a time.

    python recipes/ablate_teacher.py --dataset_name conll2003 --data_dir DATA

The sentences serve as the unlabelled text; their tags are used for scoring alone. No student is trained.
"""

from collections.abc import Iterator, Sequence
from tempfile import TemporaryDirectory

import numpy as np
from development import label_words_file, load_data, make_ablation_parser, make_config, tagger_of
from scipy.special import log_softmax

from demo_trainer import DemoTrainer, Tagger
from demo_trainer.analysis.mistakes import KINDS, count_outcomes
from demo_trainer.cli.errors import short_errors
from demo_trainer.data.sampling import sample_k_shot
from demo_trainer.data.schemes import Span
from demo_trainer.data.sentences import Sentence, read_sentences, span_types
from demo_trainer.hub.cards import table
from demo_trainer.jobs.process import tune_process
from demo_trainer.tagging.metrics import score_spans
from demo_trainer.teachers import voting
from demo_trainer.teachers.cloze import Cloze
from demo_trainer.teachers.evidence import gather_evidence
from demo_trainer.teachers.label_words import LabelWords, derive_label_words, read_label_words
from demo_trainer.teachers.proposals import propose, spans_often_touch


def labelings(
    tagger: Tagger, cloze: Cloze, words: LabelWords, support: Sequence[Sentence], pool: Sequence[Sentence]
) -> Iterator[tuple[str, list[list[Span]]]]:
    probabilities = tagger.predict_probabilities([one.words for one in pool])
    yield "The first tagger", [tagger.labels.decode(scores.argmax(-1)) for scores in probabilities]

    proposals = propose(probabilities, tagger.labels, spans_often_touch(support))
    seen, derived = (
        gather_evidence(cloze, own, support, pool, proposals, tagger.labels.types)
        for own in (words, derive_label_words(support, cloze))
    )
    parts = np.split(log_softmax(seen.logits, axis=1), np.cumsum([*map(len, words.values())])[:-1], axis=1)
    voted = voting.add_votes(seen.cloze, seen.tagger, voting.TAGGER_WEIGHT["given"])
    whole = seen.probabilities(voting.TAGGER_WEIGHT["given"])
    steps = {
        "Its spans, merged": seen.tagger,
        "Typed by the cloze": np.stack([np.exp(part).mean(axis=1) for part in parts], axis=1),
        "Each label word against its mean": seen.cloze,
        "The tagger's vote": voted,
        "Repeats share their mean": voting.average_repeats(voted, seen.texts),
        "Ridge regression: the teacher": whole,
        "The teacher with derived words": derived.probabilities(voting.TAGGER_WEIGHT["derived"]),
    }
    choices = {name: scores.argmax(axis=1) for name, scores in steps.items()}
    is_rejected = voting.keep_confident(whole, seen.tagger.sum(axis=1)) == voting.REJECTED
    choices["The teacher, without rejected spans"] = np.where(is_rejected, voting.REJECTED, whole.argmax(1))
    for name, choice in choices.items():
        spans: list[list[Span]] = [[] for _ in pool]
        for one, best in zip(proposals, choice, strict=True):
            if best != voting.REJECTED:
                spans[one.sentence].append(Span(one.start, one.end, list(words)[best]))
        yield name, spans


def main() -> None:
    args = make_ablation_parser(__doc__).parse_args()

    tune_process()
    train, validation = load_data(args)
    dataset = sample_k_shot(train, 5, args.split_seed)
    support, gold = read_sentences(dataset), read_sentences(validation)
    words = read_label_words(args.label_words or label_words_file(args.dataset_name), span_types(support))
    with TemporaryDirectory() as folder:
        config = make_config(args, folder, max_steps=args.proposer_steps)
        trainer = DemoTrainer(args.model_name_or_path, config, train_dataset=dataset)
        trainer.train()
    tagger, cloze = tagger_of(trainer), Cloze.from_pretrained(args.model_name_or_path)
    rows = [
        [name, f"{100 * score_spans(gold, spans)['f1']:.1f}", *map(str, count_outcomes(gold, spans).values())]
        for name, spans in labelings(tagger, cloze, words, support, [Sentence(one.words) for one in gold])
    ]
    print(table(["Labels", "F1", *map(str.capitalize, KINDS)], rows, keep="'"))


if __name__ == "__main__":
    with short_errors():
        main()
