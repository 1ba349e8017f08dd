import pytest

from demo_trainer.data.schemes import Span
from demo_trainer.data.sentences import Sentence
from demo_trainer.tagging.metrics import score_spans

GOLD = [Sentence(tuple("abcde"), (Span(0, 1, "PER"), Span(1, 2, "PER"), Span(3, 5, "creative-work")))]


def test_overall_and_per_type():
    scores = score_spans(GOLD, [[Span(0, 2, "PER"), Span(3, 5, "creative-work")]])
    assert (scores["precision"], scores["recall"], scores["f1"]) == pytest.approx((1 / 2, 1 / 3, 0.4))
    assert (scores["PER_f1"], scores["PER_support"], scores["creative-work_f1"]) == (0, 2, 1)


def test_the_papers_scoring_reports_the_original_spans_too():
    scores = score_spans(GOLD, [[Span(0, 2, "PER"), Span(3, 5, "creative-work")]], against_io=True)
    assert (scores["f1"], scores["original_spans_f1"]) == pytest.approx((1, 0.4))


def test_no_entity_anywhere():
    assert score_spans([Sentence(())], [[]])["f1"] == 0
