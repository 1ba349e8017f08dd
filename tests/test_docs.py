"""The README and the manual: their examples run, their links work, and nothing public is missing."""

import io
import json
import re
import shlex
import shutil
from contextlib import closing, nullcontext
from http.client import HTTPConnection
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import pytest

import demo_trainer
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path, load_embedded, reviews_path
from demo_trainer.data.formats.detection import FORMATS
from demo_trainer.data.report import RULES
from demo_trainer.training.config import RunConfig
from tests.checkpoints.stand_in import TOKEN
from tests.processes import ROOT, start

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
# Added to a page's command, where running it in full would take minutes.
SHORTCUTS = {
    "benchmark": "--parts training --sentences 2 --repeats 1",
    "reproduce": "--dry_run",
}


def blocks(page):
    """Each fenced block's language, the file that it shows (```text title="train.txt") and its text."""
    return re.findall(r'(?ms)^```(\w+)(?: title="(.*?)")?\n(.*?)^```', PAGES[page])


def commands(text):
    lines = re.findall(r"(?m)^demo-trainer (.*)", text.replace("\\\n", " "))
    return [shlex.split(line, comments=True) for line in lines]


def serve(arguments):
    """On a free port, until it has answered."""
    server = start("-m", "demo_trainer", *arguments, "--port=0")
    try:
        with closing(HTTPConnection("127.0.0.1", int(server.stdout.readline().rpartition(":")[2]))) as client:
            client.request("POST", "/", b'{"inputs": ["Ana Berg lives in Oslo.", ""]}')
            assert json.load(client.getresponse())[1:] == [[]]
    finally:
        server.terminate()
        server.communicate()


def label(arguments):
    """In place of the page, the first text is accepted as it is suggested."""

    def accept_one(session, *_):
        question = session.next()
        session.answer(question.item.key, question.spans)
        assert session.store.path.stat().st_size

    with patch("demo_trainer.cli.label._serve", accept_one):
        main(arguments)


def run_command(arguments):
    if arguments[0] == "serve":
        return serve(arguments)
    if arguments[0] == "label":
        return label(arguments)
    if arguments[0] == "prepare-data":  # Nobody accepts the terms, so it stops before any download.
        outcome = pytest.raises(SystemExit, match="Nothing was downloaded")
    elif {"--help", "--help_all"} & set(arguments):
        outcome = pytest.raises(SystemExit, match=r"^0$")
    else:
        outcome = nullcontext()
    with outcome:
        main([*arguments, *SHORTCUTS.get(arguments[0], "").split()])
    for flag, value in pairwise(arguments):
        if flag in ("--output_file", "--report"):
            assert Path(value).stat().st_size


@pytest.fixture
def short_trainings(readers_folder, monkeypatch):
    """A few steps each, once the shared models are built. The rate lets a random proposer find spans."""
    finish = RunConfig.__post_init__

    def shorten(self):
        self.max_steps, self.learning_rate = min(max(self.max_steps, 2), 5), 1e-2
        finish(self)

    monkeypatch.setattr(RunConfig, "__post_init__", shorten)


@pytest.fixture
def readers_folder(page, request, masked, trained, trained_classifier, tmp_path, monkeypatch):
    """The working directory, with the files and models that the pages take for granted."""
    models = {
        "my-tagger": lambda: trained("roberta", "shared"),
        "my-classifier": lambda: trained_classifier(method="pet"),
    }
    folder = tmp_path / "reader"
    has_names = any(words in PAGES[page] for words in ("label_words", "label words", "demo-trainer label"))
    default = request.getfixturevalue("warm") if has_names else masked()
    shutil.copytree(default, folder / "FacebookAI/roberta-base")  # A folder wins over a Hub id.
    if "MiniLM" in PAGES[page]:
        shutil.copytree(masked("bert"), folder / "sentence-transformers/all-MiniLM-L6-v2")
    if "mpnet" in PAGES[page] or "--classes" in PAGES[page]:
        shutil.copytree(masked("bert"), folder / "sentence-transformers/all-mpnet-base-v2")
    for name, source in models.items():
        if name in PAGES[page]:
            shutil.copytree(source(), folder / name)
    for split in ("train", "validation", "test"):
        shutil.copy(embedded_path(split), folder / f"{split}.txt")
    shutil.copy(reviews_path("train"), folder / "reviews.tsv")
    shutil.copy(reviews_path("test"), folder / "reviews-test.tsv")
    texts = ["Toyota will hire.", *(f"Now {' '.join(words)}" for words in load_embedded("train")["tokens"])]
    (folder / "texts.txt").write_text("\n".join(texts), encoding="utf-8")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setattr("sys.stdin", io.StringIO())


@pytest.mark.parametrize(
    "page", [page for page, text in PAGES.items() if "```python" in text or commands(text)]
)
def test_the_examples_run_in_their_order(page, hub, readers_folder, short_trainings):
    names = {}
    for language, file, text in blocks(page):
        if file:
            Path(file).parent.mkdir(exist_ok=True)
            Path(file).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page, "exec"), names)
        elif language == "sh":
            for arguments in commands(text):
                run_command(arguments)


@pytest.mark.parametrize("page", PAGES)
def test_links_and_recipes_exist(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", PAGES[page])
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
    assert [
        path for path in re.findall(r"recipes/[\w/]+\.\w+", PAGES[page]) if not (ROOT / path).exists()
    ] == []


def test_the_index_lists_every_page():
    pages = [page.removeprefix("docs/") for page in PAGES if not page.endswith("README.md")]
    assert [page for page in pages if f"]({page})" not in PAGES["docs/README.md"]] == []


def test_the_code_points_to_pages_that_exist():
    sources = [ROOT / "Makefile", *ROOT.glob("demo_trainer/**/*.py"), *ROOT.glob("recipes/**/*.py")]
    named = {page for path in sources for page in re.findall(r"docs/[\w/-]+\.md", path.read_text("utf-8"))}
    assert named <= set(PAGES)


def test_the_reference_has_every_public_name_format_and_rule():
    api, data = PAGES["docs/reference/api.md"], PAGES["docs/reference/data-formats.md"]
    public = demo_trainer.__all__
    assert [name for name in public if f"`{name}" not in api or not getattr(demo_trainer, name)] == []
    assert [name for name in (*FORMATS, *RULES) if f"`{name}`" not in data] == []
