"""The HTML report of an evaluation."""

from collections.abc import Iterator, Sequence

from ..data.alignment import in_characters
from ..data.schemes import Span
from . import pages
from .evaluation import Evaluation, LabelledMistake, TaggedMistake
from .mistakes import NO_ENTITY, OTHER_BOUNDARIES

_MOST_MISTAKES = 2000


def html_report(evaluation: Evaluation, title: str) -> str:
    """Scores, the confusion between types, and the mistakes in their sentences."""
    return "".join(_parts(evaluation, title))


def _parts(evaluation: Evaluation, title: str) -> Iterator[str]:
    yield pages.head(title)
    yield f"<p>{pages.escape(evaluation.summary)}</p>\n<h2>Scores</h2>\n{pages.table(evaluation.per_type())}"

    counts, extra = evaluation.confusion, (OTHER_BOUNDARIES, NO_ENTITY)
    types = sorted({name for pair in counts for name in pair} - set(extra))
    rows = [*types, *(name for name in extra if any(gold == name for gold, _ in counts))]
    columns = [*types, *(name for name in extra if any(found == name for _, found in counts))]
    cells = [[gold, *(counts[gold, found] or "" for found in columns)] for gold in rows]
    classes = [
        [("agrees" if gold == found else "differs") * bool(counts[gold, found]) for found in columns]
        for gold in rows
    ]
    yield '<h2>Confusion</h2>\n<p class="note">Rows are the gold types, columns the predicted ones.</p>\n'
    yield pages.table([["", *columns], *cells], classes)

    mistakes = evaluation.mistakes
    shown = f"; the first {_MOST_MISTAKES} are shown" if len(mistakes) > _MOST_MISTAKES else ""
    note = f"{len(mistakes)} of {evaluation.scores['samples']} have a mistake{shown}."
    yield f'<h2>Mistakes</h2>\n<p class="note">{note}</p>\n'
    for one in mistakes[:_MOST_MISTAKES]:
        yield f"<article>{_tagged(one) if isinstance(one, TaggedMistake) else _labelled(one)}</article>\n"
    yield pages.END


def _tagged(mistake: TaggedMistake) -> str:
    text, words = mistake.sentence.written()
    right = {one.gold for one in mistake.outcomes if one.kind == "right"}

    def line(title: str, spans: Sequence[Span], style: str) -> str:
        places = in_characters(spans, words)
        marks = zip(places, (f'class="{"right" if one in right else style}"' for one in spans), strict=True)
        return f"<div><span>{title}</span><p>{pages.marked_text(text, marks)}</p></div>"

    kinds = ", ".join(dict.fromkeys(one.kind for one in mistake.outcomes if one.kind != "right"))
    lines = line("Gold", mistake.sentence.spans, "gold") + line("Predicted", mistake.predicted, "wrong")
    return f'<span class="note">{kinds}</span>{lines}'


def _labelled(mistake: LabelledMistake) -> str:
    gold = pages.mark(mistake.gold, "gold", 'class="gold"')
    predicted = pages.mark(mistake.predicted, f"predicted, {mistake.score:.2f}", 'class="wrong"')
    return "".join(f"<p>{line}</p>" for line in (*map(pages.escape, mistake.texts), f"{gold} {predicted}"))
