from demo_trainer.data.schemes import Span
from demo_trainer.labeling.answers import Answer
from demo_trainer.labeling.pool import Item
from demo_trainer.labeling.quality import Check, estimate

ANA, OSLO = Span(0, 3, "person"), Span(7, 11, "city")
TYPES = ("city", "person")


def checked(suggested, earlier=(), known=TYPES):
    return Check(suggested, earlier, known), Answer(Item("Ana in Oslo"), (ANA, OSLO), TYPES)


def test_there_is_no_score_from_too_few_texts():
    for count in (0, 2):
        quality = estimate([checked([ANA])] * count, TYPES)
        assert (quality.overall, quality.by_type, quality.history) == (None, dict.fromkeys(TYPES), [])


def test_each_type_has_its_score_and_an_interval():
    quality = estimate([checked([ANA]), checked([ANA, OSLO])] * 2, [*TYPES, "product"])
    assert quality.overall.f1 == 12 / 14 and quality.overall.low < 12 / 14 < quality.overall.high
    scores = {name: score and (score.f1, score.mentions) for name, score in quality.by_type.items()}
    assert scores == {"city": (4 / 6, 4), "person": (1, 4), "product": None}


def test_a_type_that_the_model_did_not_know_yet_is_not_missed():
    assert estimate([checked([ANA], known=("person",))] * 3, TYPES).overall.f1 == 1


def test_early_checks_drop_out():
    quality = estimate([checked([])] * 14 + [checked([ANA, OSLO])] * 14, TYPES)
    assert (quality.texts, quality.overall.f1, quality.history[0], quality.history[-1]) == (14, 1, 0, 1)


def test_the_trend_compares_with_half_of_the_answers_on_the_same_texts():
    better, same = checked([ANA, OSLO], earlier=[ANA]), checked([ANA], earlier=[ANA])
    trends = [
        estimate(checks, TYPES).trend for checks in ([better] * 5, [better] * 6, [same] * 24, [same] * 25)
    ]
    assert trends == ["unknown", "helping", "unknown", "flat"]
    assert estimate([better] * 6, TYPES).with_half == 2 / 3
