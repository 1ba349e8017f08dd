"""A teacher that knows nothing of this package."""

import pytest

from demo_trainer import DemoTrainer, DemoTrainerError, DistillationTrainer, train_tagger
from tests import tiny

TEXTS = [
    f"{name} left {place} {'and ' * n}."
    for n in range(6)
    for name, place in [("Noor", "Lima"), ("Toyota", "Oslo")]
]


class NameList:
    def __init__(self, names):
        self.names, self.calls = names, 0

    def label(self, sentences):
        self.calls += 1
        return [
            {
                "tokens": words,
                "ner_tags": [self.names.get(word, "O") for word in words],
                "ignored_spans": [[at, at + 1] for at, word in enumerate(words) if word == "Toyota"],
            }
            for words in sentences[1:]
        ]


def test_the_student_learns_its_labels_and_nothing_of_its_ignored_spans(base, support, tmp_path):
    teacher = NameList({"Noor": "B-PER", "Lima": "B-LOC", "Oslo": "B-ORG"})
    tagger = train_tagger(
        support, None, TEXTS, tiny.config(tmp_path, max_steps=80), model=base(), teacher=teacher
    )
    assert tagger.predict_tags([["Noor", "left", "Lima", "."], ["Toyota", "left", "Oslo", "."]]) == [
        ["B-PER", "O", "B-LOC", "O"],
        [
            "B-ORG",
            "O",
            "B-ORG",
            "O",
        ],  # Toyota is a company in the support set, and the teacher's O is ignored.
    ]
    assert "NameList" in (tmp_path / "README.md").read_text()


def test_a_resumed_run_does_not_ask_it_again(base, support, tmp_path):
    teacher, pools = NameList({"Noor": "PER"}), []
    for resume in (False, True):
        trainer = DistillationTrainer(
            base(), tiny.config(tmp_path), train_dataset=support, unlabeled=TEXTS, teacher=teacher
        )
        trainer.train(resume_from_checkpoint=resume)
        pools.append(trainer.pool)
    assert teacher.calls == 1 and pools[0] == pools[1]
    assert (pools[0][0].ignored, pools[0][1].spans) == (((0, 1),), ((0, 1, "PER"),))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"teacher": NameList({"Noor": "B-DOG"})}, r"types \['DOG'\]"),
        ({"teacher": len}, "needs a method label"),
        (
            {"teacher": NameList({}), "label_words": dict.fromkeys(("LOC", "ORG", "PER"), "name")},
            "takes the place of label_words",
        ),
        ({"teacher": NameList({}), "unlabeled": None}, "nothing to label"),
    ],
)
def test_a_teacher_that_cannot_serve_is_refused(base, support, tmp_path, options, message):
    with pytest.raises(DemoTrainerError, match=message):
        train_tagger(support, args=tiny.config(tmp_path), model=base(), **{"unlabeled": TEXTS, **options})


@pytest.mark.parametrize("spans", [[[0, 3]], [[1, 1]], [[-1, 1]], [0, 1], ["ab"]])
def test_an_ignored_span_must_lie_in_its_sentence(base, tmp_path, spans):
    with pytest.raises(DemoTrainerError, match=r"row 0: .* is not a span of its 2 words"):
        DemoTrainer(
            base(),
            tiny.config(tmp_path),
            train_dataset=[{**tiny.row("Ana/PER left"), "ignored_spans": spans}],
        )


def test_a_prediction_in_an_ignored_span_is_not_scored(trained, tmp_path):
    trainer, row = (
        DemoTrainer(trained(), tiny.config(tmp_path)),
        tiny.row("Marie/PER Curie/PER left Warsaw ."),
    )
    assert trainer.evaluate([row])["eval_precision"] == 0.5
    assert trainer.evaluate([{**row, "ignored_spans": [[3, 4]]}])["eval_precision"] == 1
