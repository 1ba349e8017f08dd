"""Every format, written by the test from the same sentences, and then saved as people save files."""

import csv
import gc
import gzip
import io
import json
import re
from collections import Counter
from dataclasses import replace

import pytest
from datasets import DatasetDict
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from demo_trainer import DemoTrainerError, load_corpus, load_texts
from demo_trainer.data import files
from demo_trainer.data.corpus import read_corpus
from demo_trainer.data.formats.inline import write_inline
from demo_trainer.data.kinds import data_kind
from demo_trainer.data.schemes import Span, spans_to_tags
from demo_trainer.data.sentences import Sentence

SENTENCES = [
    Sentence(("Ana", "Silva", "saw", "NA", ",", "null", "."), (Span(0, 2, "PER"), Span(3, 4, "ORG"))),
    Sentence(("#", "1", '"', "José", '"', ";", "€"), (Span(3, 4, "PER"),)),
    Sentence(("Rome", "Oslo", "[", "]"), (Span(0, 1, "LOC"), Span(1, 2, "LOC"))),
]


def pairs(sentence):
    return list(zip(sentence.words, spans_to_tags(sentence.spans, len(sentence.words)), strict=True))


def in_characters(sentence):
    def at(index):
        return sum(len(word) + 1 for word in sentence.words[:index])

    return " ".join(sentence.words), [Span(at(a), at(b) - 1, type_) for a, b, type_ in sentence.spans]


def columns(pattern, above=""):
    return lambda sentences: "\n".join(
        above
        + "".join(
            pattern.format(n=n, word=word, tag=tag) + "\n" for n, (word, tag) in enumerate(pairs(one), 1)
        )
        for one in sentences
    )


def token_rows(sentences):
    rows = (
        [f"Sentence: {n}" * (not at), word, "NN", tag]
        for n, one in enumerate(sentences)
        for at, (word, tag) in enumerate(pairs(one))
    )
    return [["Sentence #", "Word", "POS", "Tag"], *rows]


def as_csv(rows, **options):
    file = io.StringIO()
    csv.writer(file, lineterminator="\n", **options).writerows(rows)
    return file.getvalue()


def records(make, array=False, **options):
    def write(sentences):
        items = [make(*in_characters(one), one) for one in sentences]
        if array:
            return json.dumps(items, ensure_ascii=False, **options)
        return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)

    return write


def task(text, spans, _=None):
    values = [{"start": a, "end": b, "text": text[a:b], "labels": [type_]} for a, b, type_ in spans]
    results = [
        {"type": "textarea", "value": {"text": ["a note"]}},
        *({"type": "labels", "value": one} for one in values),
    ]
    return {"data": {"text": text}, "annotations": [{"result": results}]}


WRITERS = {
    "conll": columns("{word}\t{tag}"),
    "tag first": columns("{tag}\t{word}"),
    "chunks too": columns("{word} NN B-NP {tag}", "-DOCSTART- -X- O O\n\n"),
    "index, comment, inner layer": columns("{n}\t{word}\t{tag}\tO", "#\thttp://example.org\t[2010]\t\n"),
    "tag in the middle": columns("{n}\t{word}\t{tag}\t-\tsomeone", "# sent_id = 1\n"),
    "conllu": columns(
        "{n}\t{word}\t_\tX\t_\t_\t0\tdep\t_\tSpaceAfter=No|NER={tag}",
        "# text = x\n1-2\tdel" + "\t_" * 8 + "\n",
    ),
    "header": lambda sentences: "My corpus\nToken\tLabel\n" + columns("{word}\t{tag}")(sentences),
    "csv": lambda sentences: as_csv(token_rows(sentences)),
    "semicolons": lambda sentences: (
        "Exported 2024\n;;;\n"
        + as_csv(token_rows(sentences), delimiter=";").replace("Word", "WORD", 1)
        + ";;;\n"
    ),
    "quoted tsv": lambda sentences: as_csv(token_rows(sentences), delimiter="\t", quoting=csv.QUOTE_ALL),
    "csv without header": lambda sentences: as_csv(
        [row for one in sentences for row in [*pairs(one), ("", "")]]
    ),
    "quoted tsv without header": lambda sentences: as_csv(
        [row for one in sentences for row in [*pairs(one), ()]], delimiter="\t", quoting=csv.QUOTE_ALL
    ),
    "csv of lists": lambda sentences: as_csv(
        [("tokens", "ner_tags"), *(map(list, zip(*pairs(one), strict=True)) for one in sentences)]
    ),
    "inline": lambda sentences: "".join(write_inline(*in_characters(one)) + "\n" for one in sentences),
    "jsonl": records(
        lambda text, spans, one: {"text": text, "tokens": one.words, "labels": [tag for _, tag in pairs(one)]}
    ),
    "doccano": records(lambda text, spans, _: {"text": text, "label": spans, "Comments": []}),
    "doccano relations": records(
        lambda text, spans, _: {
            "text": text,
            "entities": [{"start_offset": a, "end_offset": b, "label": t} for a, b, t in spans],
        }
    ),
    "prodigy": records(
        lambda text, spans, _: {
            "text": text,
            "answer": "accept",
            "spans": [{"start": a, "end": b, "label": t} for a, b, t in spans],
        }
    ),
    "spacy": records(lambda text, spans, _: [text, {"entities": spans}], array=True),
    "label studio": records(task, array=True, indent=1),
}
SAVINGS = {
    "clean": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "trailing blanks": lambda text: ("\n" + text.replace("\n", " \t\n") + "\n\n").encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "small prefixes": lambda text: re.sub(r"\b[BI]-", lambda match: match[0].lower(), text).encode(),
}


def read(folder, content, name="corpus.txt", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    sentences, _, report = read_corpus(folder / name, **options)
    return without_gaps(sentences), report


def without_gaps(sentences):
    """Formats with raw text have those, and formats with words do not."""
    return [replace(one, gaps=None) for one in sentences]


def mentions(sentences):
    return [(one.mention(span), span.type) for one in sentences for span in one.spans]


@pytest.mark.parametrize("format", WRITERS)
def test_every_format_however_it_is_saved(tmp_path, format):
    for name, save in SAVINGS.items():
        # Among this many quotes and brackets, chardet takes a lone é and € for Cyrillic.
        encoding = "cp1252" if (format, name) == ("csv of lists", "windows") else None
        sentences, report = read(tmp_path, save(WRITERS[format](SENTENCES)), encoding=encoding)
        assert sentences == SENTENCES and set(report.counts) <= {"comment", "legacy_encoding"}, name
        assert data_kind(tmp_path / "corpus.txt") == "tagging"


@pytest.mark.parametrize(
    "format", ["conll", "tag first", "index, comment, inner layer", "tag in the middle", "conllu", "header"]
)
def test_spaces_for_tabs(tmp_path, format):
    assert read(tmp_path, WRITERS[format](SENTENCES).replace("\t", "   "))[0] == SENTENCES


def write_brat(folder, sentences, save=str.encode):
    text, lines = "", []
    for own, spans in map(in_characters, sentences):
        lines += [
            f"T{len(text)}{a}\t{type_} {len(text) + a} {len(text) + b}\t{own[a:b]}\n" for a, b, type_ in spans
        ]
        text += own + "\n"
    (folder / "a.txt").write_bytes(save(text))
    (folder / "a.ann").write_bytes(save("".join(lines) + "A1\tNegated T1\n#1\tAnnotatorNotes T1\tsure?\n"))


@pytest.mark.parametrize("saving", ["clean", "byte-order mark", "utf-16", "windows"])
def test_brat(tmp_path, saving):
    write_brat(tmp_path, SENTENCES, SAVINGS[saving])
    assert [without_gaps(read_corpus(tmp_path / name)[0]) for name in ("", "a.ann", "a.txt")] == [
        SENTENCES
    ] * 3
    (tmp_path / "a.txt").write_text("Someone has edited this text. " * 3)
    with pytest.raises(DemoTrainerError, match=r"a\.ann, line 1: the text does not have 'Ana Silva'"):
        load_corpus(tmp_path)


def test_brat_over_lines_and_in_fragments(tmp_path):
    (tmp_path / "a.txt").write_text("New\nYork\nNorth and South America\n")
    (tmp_path / "a.ann").write_text("T1\tLOC 0 8\tNew York\nT2\tLOC 9 14;25 32\tNorth America\n")
    (tmp_path / "b.txt").write_text("Not annotated.")
    sentences, _, report = read_corpus(tmp_path)
    assert [words for words, _ in mentions(sentences)] == ["New York", "North", "America"]
    assert report.counts == {"fragments": 1, "unannotated": 1}


def workbook(*sheets):
    book, file = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_excel_parquet_and_saved_datasets(tmp_path):
    sentences, report = read(
        tmp_path, workbook([["Notes"]], [["A title"], [], *token_rows(SENTENCES)]), "a.xlsx"
    )
    assert sentences == SENTENCES and report.counts == {"other_sheet": 1}
    dataset = load_corpus(tmp_path / "a.xlsx")
    dataset.to_parquet(tmp_path / "a.parquet")
    DatasetDict(test=dataset).save_to_disk(tmp_path / "saved")
    assert (
        read_corpus(tmp_path / "a.parquet")[0]
        == read_corpus(tmp_path / "saved", split="test")[0]
        == SENTENCES
    )
    (tmp_path / "b.xlsx").write_bytes(
        workbook([["My reviews"], ["Text", "Label"], ["NA", 1], [], [2024, "null"]])
    )
    assert data_kind(tmp_path / "b.xlsx") == "classification"
    texts = load_texts(tmp_path / "b.xlsx")
    assert (list(texts["text"]), texts.features["label"].names) == (["NA", "2024"], ["1", "null"])


@pytest.mark.parametrize(
    ("spans", "expected", "rules"),
    [
        ([[0, 3, "A"], [0, 8, "B"], [0, 8, "C"]], [("New York", "B")], {"overlap": 2}),
        ([[1, 6, "A"]], [("ew Yo", "A")], {"inside_word": 1}),
        ([["0", 3.0, "Ab"], [4, 8, "ab."]], [("New", "Ab"), ("York", "Ab")], {"similar_names": 1}),
        ([[3, 9, "A"]], [("York", "A")], {}),
        ([[9, 15, "A"]], [("London", "A")], {}),
        ([[3, 4, "A"], [5, 5, "A"]], [], {"blank_span": 2}),
    ],
)
def test_rules_for_spans_are_counted(tmp_path, spans, expected, rules):
    sentences, report = read(tmp_path, json.dumps({"text": "New York London-based", "label": spans}))
    assert (mentions(sentences), report.counts) == (expected, rules)


def test_records_that_are_left_out_are_counted_and_warned_of(tmp_path, caplog):
    good, other = task("Ana left", [Span(0, 3, "PER")]), task("Ana left", [Span(0, 3, "ORG")])
    rows = [
        {"text": "Rome", "spans": [{"start": 0, "end": 4, "label": "PER"}], "answer": "reject"},
        {**good, "annotations": [{"was_cancelled": True}]},
        {"data": good["data"], "predictions": good["annotations"]},
        {**good, "annotations": other["annotations"] + good["annotations"]},
        {"text": " ", "spans": []},
    ]
    sentences, report = read(tmp_path, "\n".join(map(json.dumps, rows)))
    assert mentions(sentences) == [("Ana", "PER")]
    assert report.counts == {"rejected": 2, "unannotated": 1, "several_annotations": 1, "blank_text": 1}
    load_corpus(tmp_path / "corpus.txt")
    assert "line 1: a rejected, ignored or cancelled record is left out (2 in all)" in caplog.text


def test_offsets_that_a_browser_counted(tmp_path):
    row = task("🙂🙂 Ana left", [Span(3, 6, "PER")])
    row["annotations"][0]["result"][1]["value"].update(start=5, end=8)
    assert mentions(read(tmp_path, json.dumps([row]))[0]) == [("Ana", "PER")]


def test_choosing_among_columns_of_tags(tmp_path):
    content = "1 Bank B-ORG O\n2 of I-ORG O\n3 Italy I-ORG B-LOC\n\n1 Acme B-ORG B-ORG\n"
    sentences, report = read(tmp_path, content)
    assert mentions(sentences) == [("Bank of Italy", "ORG"), ("Acme", "ORG")] and report.counts == {
        "other_layer": 2
    }
    assert mentions(read(tmp_path, content, tags_column=4)[0])[0] == ("Italy", "LOC")
    assert mentions(read(tmp_path, "Ana NN B-NP PER\nleft VB B-VP O\n")[0]) == [("Ana", "PER")]


def test_what_divides_sentences(tmp_path):
    sentences, _ = read(tmp_path, "1 New B-LOC\n\n2 York I-LOC\n\n1 Rome B-LOC\n")
    assert [one.words for one in sentences] == [("New", "York"), ("Rome",)]
    content = "text,tag,pos\nAna,B-PER,NN\nleft,O,VB\n-DOCSTART-\nIt,O,PR\nis,O,VB\n"
    assert len(read(tmp_path, content, "a.csv")[0]) == 2
    assert read(tmp_path, "word,tag\nHi,O\n.,O\nAna,B-PER\n")[1].counts == {"undivided": 1}


def test_typed_sentences_in_memory():
    dataset = load_corpus(["[Ada Lovelace](person) was born in [London](place)."])
    assert dataset[0]["tokens"] == ["Ada", "Lovelace", "was", "born", "in", "London", "."]
    assert dataset[0]["ner_tags"] == [1, 2, 0, 0, 0, 3, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[Ada](person) wrote.\n[Bob](person wrote.\n", "line 2: the markup .* is not whole"),
        ("[Bank of [Italy](place)](firm)\n", "line 1: .*without nesting"),
        ("Ada wrote a book.\nSo did Bob.\n", r"line \d: .*\[Ada\]\(person\)"),
        ("Ana NN B-NP BPER\nBo NN B-NP B-PER\nis VB B-VP O\n", "line 1: 'BPER' is not a tag"),
        ("1 B-PER O\n2 O O\n", "line 1: no column holds words"),
        ('a,O\nb,O\n",O\nc,B-X\n",O\n', "line 3: a word in quotes"),
        ("Word,Tag\nAna,B-PER\nleft,\n", "line 3: expected 2 columns"),
        ('{"text": "ab", "label": [[0, 9, "A"]]}', "line 1: .* not within the text's 2 characters"),
        ('{"text": "ab", "label": [[0, 1.5, "A"]]}', "line 1: .* is not a span"),
        ('{"text": "ab", "label": "positive"}', "line 1: .*load_texts"),
        ('[{"text": "ab", "label": []},\n{"text": "cd", "label": []}', "line 2: the JSON array does not end"),
        ("Ana B-PER\nleft\0 O\n", "line 2: a NUL character"),
        ('{"a": ' + "[" * 101 + "]" * 101 + "}", "line 1: .*more than 100 levels"),
        ('{"a": ' + "[" * 100_000, "line 1: .*more than 100 levels"),
        ("a O\n" + "b" * 10_000_001, "line 2: is longer than 10,000,000"),
        ('[{"text": "' + "b" * 10_000_001 + '"}]', "record 1: is longer than 10,000,000"),
    ],
    ids=range(16),
)
def test_mistakes_and_limits_name_their_line(tmp_path, content, message):
    with pytest.raises(DemoTrainerError, match=rf"corpus\.txt.*{message}"):
        read(tmp_path, content)


@st.composite
def corpora_of_words(draw):
    word = st.sampled_from(
        ["Ana", "NA", "null", "#", '"', ",", ";", "é", "東", "[", "]", "(", ")", "\\", "=", "7", "🙂", "O"]
    )
    sentences = [SENTENCES[0]]
    for _ in range(draw(st.integers(1, 3))):
        pieces = draw(
            st.lists(
                st.tuples(
                    st.lists(word, min_size=1, max_size=3), st.sampled_from([None, "PER", "creative-work"])
                ),
                min_size=1,
                max_size=4,
            )
        )
        words, spans = [], []
        for own, type_ in pieces:
            spans += [Span(len(words), len(words) + len(own), type_)] if type_ else []
            words += own
        sentences.append(Sentence(tuple(words), tuple(spans)))
    return draw(
        st.permutations(list({one.words: one for one in sentences}.values()))
    )  # Prodigy's repeats join.


@settings(max_examples=30)
@given(corpora_of_words())
def test_writing_and_reading_gives_the_same_spans(tmp_path_factory, sentences):
    folder = tmp_path_factory.mktemp("written")
    for name, write in WRITERS.items():
        assert read(folder, write(sentences))[0] == sentences, name
    write_brat(folder, sentences)
    assert without_gaps(read_corpus(folder / "a.ann")[0]) == sentences


_NOISE = st.sampled_from(
    [
        b"",
        b"\n",
        b"\t",
        b" ",
        b'"',
        b",",
        b"[",
        b"]",
        b"{",
        b"}",
        b"\xff",
        b"\0",
        b"null",
        b"-1",
        b"[]",
        b"#",
        b"\\ud800",
        b"\r",
    ]
)
_DAMAGE = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), _NOISE), min_size=1, max_size=3)


def survives(path):
    for load in (load_corpus, load_texts, data_kind):
        try:
            assert len(load(path)) > 0
        except DemoTrainerError as error:
            assert path.stem in str(error)


@settings(max_examples=25)
@given(_DAMAGE)
def test_damaged_files_raise_only_our_error(tmp_path_factory, damage):
    folder = tmp_path_factory.mktemp("damaged")
    write_brat(folder, SENTENCES)
    load_corpus(folder).to_parquet(folder / "a.parquet")
    files = [("corpus.txt", write(SENTENCES).encode()) for write in WRITERS.values()]
    files += [(name, (folder / name).read_bytes()) for name in ("a.ann", "a.parquet")]
    for name, data in [
        *files,
        ("a.xlsx", workbook(token_rows(SENTENCES))),
        ("a.csv", b'text,label\n"a, b",x\nc,y\n'),
    ]:
        for share, length, noise in damage:
            at = int(share * len(data))
            data = data[:at] + noise + data[at + length :]
        (folder / name).write_bytes(data)
        survives(folder / name)


_KEYS = st.sampled_from(
    (
        "text tokens ner_tags label spans data annotations result value type start end labels answer accept"
    ).split()
)
_JSON = st.recursive(
    st.sampled_from([None, True, 0, 2, -1, 1.5, "", "ab cd", "labels", "choices", "O"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4),
)


@settings(max_examples=200)
@given(
    st.sampled_from(
        [
            task("ab cd", [Span(0, 2, "A")]),
            {"text": "ab cd", "spans": [], "tokens": [{"start": 0, "end": 5}]},
            {},
        ]
    ),
    st.dictionaries(_KEYS, _JSON, max_size=3),
)
def test_json_of_any_shape_raises_only_our_error(tmp_path_factory, record, changes):
    path = tmp_path_factory.getbasetemp() / "shape.jsonl"
    path.write_text(json.dumps({**record, **changes}))
    survives(path)


# Counted apart from this package: B- tags and IOB1 starts with awk, spans with a JSON parser, T
# lines with grep.
REAL = {
    "conll2003_iob1.testa": ("conll", (376, 4)),
    "conll2002_latin1.esp": ("conll", (307, 4)),
    "mit_restaurant_tag_first.bio": ("conll", (849, 8)),
    "resume_zh.char.bmes": ("conll", (487, 8)),
    "germeval2014.tsv": ("conll", (140, 8)),
    "kaggle_ner_dataset.csv": ("csv", (266, 7)),
    "brat_conll2002_es": ("brat", (132, 4)),
    "brat_ncbi_disease": ("brat", (132, 1)),
    "doccano_export.jsonl": ("doccano", (160, 5)),
    "prodigy_fashion_brands.jsonl": ("prodigy", (19, 1)),
    "hf_conll2003.jsonl": ("json", (319, 4)),
    "label_studio_export.json": ("label_studio", (47, 4)),
}


@pytest.mark.parametrize("name", REAL)
def test_real_samples(corpora, name):
    names = "O B-PER I-PER B-ORG I-ORG B-LOC I-LOC B-MISC I-MISC".split() if name.startswith("hf_") else None
    sentences, _, report = read_corpus(corpora.parent / "formats" / name, label_names=names)
    format, types = REAL[name]
    found = Counter(type_ for _, type_ in mentions(sentences))
    assert (report.format, found.total() + report.counts["overlap"], len(found)) == (format, *types)


@pytest.mark.parametrize(
    ("name", "reason"),
    [("es_pud.conllu", "no entity layer"), ("hf_conll2003.jsonl", "integers without names")],
)
def test_real_samples_that_cannot_load_say_why(corpora, name, reason):
    with pytest.raises(DemoTrainerError, match=reason):
        load_corpus(corpora.parent / "formats" / name)


def test_a_file_that_unpacks_beyond_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    with pytest.raises(DemoTrainerError, match="more than 1,000 bytes"):
        read(tmp_path, gzip.compress(b"a O\n" * 251))
    assert gc.isenabled()
