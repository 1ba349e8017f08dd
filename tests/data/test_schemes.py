import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from demo_trainer.data.schemes import Span, TagReader, merge_neighbours, spans_to_tags

# The prefixes of a lone word, and of the first, an inner and the last word of a longer span.
SCHEMES = {
    "BIO": "BBII",
    "BIOES": "SBIE",
    "BILOU": "UBIL",
    "BILOU without U": "BBIL",
    "BMES": "SBME",
    "IOE": "EIIE",
}


@st.composite
def annotations(draw):
    spans, end = [], 0
    types = st.sampled_from(["PER", "creative-work", "work of art", "B"])
    for gap, length, type_ in draw(
        st.lists(st.tuples(st.integers(0, 2), st.integers(1, 4), types), max_size=6)
    ):
        spans.append(Span(end + gap, end + gap + length, type_))
        end = spans[-1].end
    return spans, end + draw(st.integers(0, 2))


def read(tags):
    return TagReader(tags).spans(tags)


@pytest.mark.parametrize("scheme", SCHEMES)
@given(annotations())
def test_every_scheme_gives_the_same_spans(scheme, annotation):
    spans, length = annotation
    lone, first, inner, last = SCHEMES[scheme]
    tags = ["O"] * length
    for start, end, type_ in spans:
        prefixes = lone if end - start == 1 else first + inner * (end - start - 2) + last
        tags[start:end] = [f"{prefix}-{type_}" for prefix in prefixes]
    assert read(tags) == spans


@given(annotations())
def test_iob1_has_b_only_between_neighbours(annotation):
    spans, length = annotation
    tags = spans_to_tags(spans, length, "io")
    for start, _, type_ in spans:
        if start and tags[start - 1][2:] == type_:
            tags[start] = f"B-{type_}"
    assert read(tags) == spans


@given(annotations())
def test_io_merges_neighbours_and_nothing_else(annotation):
    spans, length = annotation
    assert read(spans_to_tags(spans, length, "io")) == merge_neighbours(spans)


@given(st.lists(st.sampled_from(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]), max_size=12))
def test_ill_formed_bio_is_read_as_seqeval_reads_it(tags):
    assert read(tags) == [Span(start, end + 1, type_) for type_, start, end in get_entities(tags)]


@pytest.mark.parametrize(
    ("tags", "spans"),
    [
        (["PER", "PER", "O", "LOC"], [(0, 2, "PER"), (3, 4, "LOC")]),
        (["E-MAIL", "PHONE"], [(0, 1, "E-MAIL"), (1, 2, "PHONE")]),
        (["B", "I", "O", "B"], [(0, 2, "ENTITY"), (3, 4, "ENTITY")]),
        (["b-PER", "i-PER", "o"], [(0, 2, "PER")]),
    ],
)
def test_unusual_tags(tags, spans):
    assert read(tags) == spans
