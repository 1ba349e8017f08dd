import copy
import json
import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demo_trainer.data.rules import Rules, read_rules
from demo_trainer.data.words import WORD_PATTERNS, line_starts, split_words
from demo_trainer.errors import DataError
from tests.processes import ROOT

RULES = read_rules(
    {
        "place": {"names": ["York", "New York", "St. Louis", "東京", "Orléans", "Oslo"]},
        "firm": {"names": ["New York Times", "AT&T", "O'Neill's", "111111"]},
        "email": {"patterns": [r"[\w.+-]+@[\w-]+(\.[\w-]+)+"]},
        "id": {"patterns": [r"#A-\d{4}", r"\d{6}", r"room (?P<entity>\d+)"]},
        "price": {"patterns": [r"\$\d+", r"\d+ ?%"]},
        "phone": {"patterns": [r"\(\d{3}\) \d{3}-\d{4}"]},
    }
)


def found(text, rules=RULES, splitting="punctuation"):
    matches = rules.matches(text, split_words(text, WORD_PATTERNS[splitting]))
    return [f"{text[start:end]}/{span.type}" for span, start, end in matches]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The New York Times left New  York.", ["New York Times/firm", "New  York/place"]),
        ("Yorkshire, NewYork, york, York-based, 1234567, X-123456, 1.234567", []),
        ("AT&T in St. Louis, O’Neill’s", ["AT&T/firm", "St. Louis/place", "O’Neill’s/firm"]),
        ("我去東京了 😀 Orle\u0301ans \ud800", ["東京/place", "Orle\u0301ans/place"]),
        ("Ask a.b+c@mail.example.org. thanks", ["a.b+c@mail.example.org/email"]),
        ("(#A-1234), #123456, 111111", ["#A-1234/id", "123456/id", "111111/firm"]),
        (
            "$5, 10% or 20 %: call (555) 010-0199.",
            ["$5/price", "10%/price", "20 %/price", "(555) 010-0199/phone"],
        ),
        ("room 12, not 13 or room\n14", ["12/id"]),
        ("", []),
    ],
)
def test_raw_text_and_its_words_give_the_same_matches(text, expected):
    assert found(text) == expected
    offsets = split_words(text, WORD_PATTERNS["punctuation"])
    spans = RULES.spans([text[start:end] for start, end in offsets], line_starts(text, offsets))
    assert spans == [one.span for one in RULES.matches(text, offsets)]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("to ada @ example . org . Thanks", [(1, 6, "email")]),
        ("see # A - 1234 and AT & T", [(1, 5, "id"), (6, 9, "firm")]),
        ("去 O s l o 了", [(1, 5, "place")]),
        ("in Oslo, too", [(1, 2, "place")]),
    ],
)
def test_words_that_were_split_another_way(words, expected):
    assert RULES.spans(words.split()) == expected


def test_a_match_leaves_out_punctuation_that_its_word_has():
    assert found("in (Oslo), too", splitting="whitespace") == ["Oslo/place"]


@given(
    st.lists(
        st.sampled_from(["New", "York", "$", "5", "", " ", ".", "a@b", "東", "京"]) | st.text(max_size=3)
    )
)
def test_spans_are_in_order_and_never_overlap(words):
    edges = [0, *(at for span in RULES.spans(words) for at in span[:2]), len(words)]
    assert edges == sorted(edges)


def test_long_texts_and_patterns_that_would_backtrack():
    rules = read_rules({"x": {"patterns": ["(a+)+b", "c.*z|c", "^d", "e$"]}})
    assert found("a" * 20_000, rules) == []
    assert len(found("c " * 3000, rules)) == 3000
    assert found("d e " * 2000 + "e", rules) == ["d/x", "e/x"]
    assert found("123456 " * 1000) == ["123456/id"] * 1000


@pytest.mark.parametrize("text", ["123456", "nothing"])
def test_patterns_that_use_up_their_time_are_stopped(monkeypatch, text):
    monkeypatch.setattr("demo_trainer.data.rules_matching._SECONDS", -1)
    with pytest.raises(DataError, match=r"take too long.* of id"):
        found(text, read_rules({"id": {"patterns": [r"\d+"]}}))


def test_many_names():
    rules = read_rules({"part": {"names": [f"Part {number}" for number in range(20_000)]}})
    assert found("Part 19999, Part 20000", rules) == ["Part 19999/part"]


def test_rules_are_values():
    assert not (read_rules(None) or read_rules({}) or read_rules({"x": {"names": []}}))
    assert Rules().spans(["a"]) == [] and RULES.spans(["Oslo"])
    again = json.dumps(dict(reversed(RULES.to_dict().items())))
    for other in (
        copy.copy(RULES),
        copy.deepcopy(RULES),
        pickle.loads(pickle.dumps(RULES)),
        read_rules(again),
    ):
        assert {other} == {RULES} and other.spans(["Oslo"]) == [(0, 1, "place")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(tmp_path, encoding, newline):
    (tmp_path / "names.txt").write_text(" Málaga \n\nOslo\n", encoding, newline=newline)
    text = "no:\n  names: [no, 007, null]  # A comment.\n  patterns: a\\d\n"
    text += "city:\n  names: names.txt\n  patterns:"
    (tmp_path / "rules.yaml").write_text(text, encoding, newline=newline)
    rules = read_rules(tmp_path / "rules.yaml")
    assert rules.names == {"city": ("Málaga", "Oslo"), "no": ("007", "no", "null")}
    assert rules.patterns == {"no": (r"a[\p{Nd}]",)}
    assert tmp_path.name.encode() not in pickle.dumps(rules)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a:\n  patterns:\n    - '(?<=x)y'", "line 3: .*no look-arounds"),
        ("a:\n  patterns: ['x', '(']", "line 2: .*not valid"),
        ("a:\n  patterns: ['x*']", "line 2: .*empty string"),
        ("a:\n  patterns: ['\\b\\d*\\b']", "line 2: .*empty string"),
        ('a:\n  patterns: ["\\bx"]', "line 2: .*backspace"),
        ('a:\n  patterns: ["\\d"]', "line 2: not valid YAML.*single quotes"),
        ("a:\n  patterns:\n    - #A-\\d+", "line 3: .*quotes"),
        ("é:\n  patterns:\n    - order #\\d+", "line 3: .*comment"),
        ("a:\n  patterns:\n    - [0-9]", "line 3: .*single quotes"),
        ("a:\n  patterns: ['\\pL{250}', '\\pN\\pL{250}']", "line 2: .*too large"),
        ("a:\n  patterns: x\nb:\n  patterns: x", "line 4: .*both a and b"),
        ("a:\n  names: [A&B]\nb:\n  names: [A & B]", "line 4: .*both a and b"),
        ("a:\n  names: [x]\na:\n  names: [y]", "line 3: .*twice"),
        ("a:\n  names: Acme", "line 2: .*no file.*list"),
        (f"a:\n  names: [{'x' * 201}]", "line 2: .*one name per line"),
        ("a:\n  name: [x]", "line 2: .*`names` or `patterns`"),
        ("a: [x]", "line 1: .*under it"),
        ("O:\n  names: [x]", "line 1: .*cannot be a type"),
        ("a: &a\n  names: *a", "line 1: .*mapping"),
        ("- x", "map each type"),
        ("# Nothing yet.", "holds no rules"),
    ],
)
def test_a_mistake_is_named_with_its_place_and_fix(tmp_path, text, message):
    (path := tmp_path / "rules.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(DataError, match=f"^{re.escape(str(path))}.*{message}"):
        read_rules(path)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"a": {"names": [7]}}, "names of a is 7.*quotes"),
        ({False: {"names": ["x"]}}, "cannot be a type"),
        ({"a": {"patterns": [re.compile("x")]}}, "not text"),
        ('{"a": {"patterns": ["\\d"]}}', "line 1.*backslash twice"),
        ("absent.yaml", "absent.yaml: cannot be read"),
    ],
)
def test_mistakes_outside_yaml(source, message):
    with pytest.raises(DataError, match=message):
        read_rules(source)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("names.txt", "\n", "holds no names"),
        ("names.txt", "Oslo\nBergen\t5003\n", "line 2: has several columns"),
        ("names.csv", "city,code\nOslo,0150\n", "not plain text"),
    ],
)
def test_a_file_that_is_no_list_of_names_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(DataError, match=f"{message}.*one per line"):
        read_rules({"city": {"names": tmp_path / name}})


def test_the_recipe_for_tickets():
    rules = read_rules(ROOT / "demo_trainer/recipes/rules/tickets.yaml")
    text = "Is ORD-00001, A-00002 or Order #000003 mine? I paid 250000 cents. <a_b+c@mail.example.org>."
    assert found(text, rules) == [
        *(f"{one}/order_id" for one in ("ORD-00001", "A-00002", "000003")),
        "a_b+c@mail.example.org/email",
    ]


def found_by(rules, text):
    words = [match.span() for match in re.finditer(r"\S+", text)]
    return [text[one.start : one.end] for one in rules.matches(text, words)]


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"ORD\s\d{5}", "ORD\xa048213 ORD ٤٨٢١٣", ["ORD\xa048213", "ORD ٤٨٢١٣"]),
        (r"\d+[\s-]kg", "5\u202fkg 6-kg", ["5\u202fkg", "6-kg"]),
        (r"A\S+", "Ab\xa0c", ["Ab"]),
        (r"A\d{,2}", "A A12 A123", ["A", "A12"]),
        (r"[^\W\d]+ GmbH", "Müller GmbH", ["Müller GmbH"]),
        (r"\b(?:École|Lycée) \w+\b", "École Érié", ["École Érié"]),
        (r"\bÜber (?P<entity>\w+)\b", "DrÜber a Über é", ["é"]),
        (r"(?P<entity>\d+) café\b", "1 cafés 2 café", ["2"]),
        (r"\b\d\d \d\d\b", "123 45 67", ["45 67"]),
        (r"a\\d\Q\s{,2}\E", r"a\d\s{,2}", [r"a\d\s{,2}"]),
    ],
)
def test_a_new_pattern_means_what_it_does_in_python(pattern, text, expected):
    rules = read_rules({"X": {"patterns": [pattern]}})
    assert found_by(rules, text) == found_by(Rules(rules.to_dict()), text) == expected
    assert read_rules(rules.to_dict()) == rules


def test_a_stored_pattern_keeps_its_meaning():
    stored = Rules({"X": {"patterns": [r"A\s\d", "B{,2}"]}})
    assert found_by(stored, "A\xa01 A 1 BB B{,2}") == ["A 1", "B{,2}"]


def test_a_boundary_that_could_never_match_is_refused():
    with pytest.raises(DataError, match="knows only ASCII letters"):
        read_rules({"X": {"patterns": [r"au \bété"]}})
