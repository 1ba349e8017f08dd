from collections import Counter

from demo_trainer import Tagger
from demo_trainer.data.sentences import read_sentences
from demo_trainer.teachers.counts import match_count


def test_a_timid_student_finds_as_many_spans_as_were_proposed(trained, support):
    student, pool = Tagger.from_pretrained(trained()), read_sentences(support)

    def found():
        return sum(map(len, student.predict_spans([one.words for one in pool])))

    proposed = Counter({at: len(one.spans) for at, one in enumerate(pool)})
    while found() > 0.7 * proposed.total():
        student.model.classifier.bias.data[0] += 0.5
    match_count(student, pool, proposed)
    assert abs(found() - proposed.total()) <= 0.1 * proposed.total()
