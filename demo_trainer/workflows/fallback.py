"""The check that a student is no worse than the first tagger, which the support set alone gave."""

from collections.abc import Sequence

from accelerate.utils import broadcast_object_list

from ..checkpoints.run_record import Comparison
from ..data.sentences import Sentence
from ..tagging.decoding import Tagged
from ..tagging.metrics import score_tagged
from ..tagging.tagger import Tagger
from ..teachers.cloze_teacher import ClozeTeacher


def compare(student: Tagger, teacher: ClozeTeacher, validation: Sequence[Sentence]) -> Comparison | None:
    """Both models' F1, without rules. There is nothing to compare with if no sentence is labelled.

    Without a validation set, the student is scored on sentences that it has learned, and the first tagger
    on left-out ones. That favours the student: it shows a failed training, and not a small loss.
    """
    if teacher.trust.left_out_f1 is None:
        return None
    first = _f1(teacher.first.tagger, validation) if validation else teacher.trust.left_out_f1
    found = Comparison(
        sentences="validation" if validation else "labelled",
        student_f1=round(_f1(student, validation or teacher.first.checked), 4),
        first_tagger_f1=round(first, 4),
    )
    return broadcast_object_list([found])[0]


def _f1(tagger: Tagger, sentences: Sequence[Sentence]) -> float:
    readings = tagger.read(sentences)
    found = (tagger.decoder.entities(probabilities, one, rules=False) for one, probabilities in readings)
    return score_tagged(list(map(Tagged.of, sentences, found)))["f1"]
