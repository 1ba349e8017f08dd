import re
import shlex
import shutil
from functools import partial

import pytest

from demo_trainer import DemoConfig
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path, reviews_path
from tests.hub.stand_in import TOKEN
from tests.processes import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CODE = {page.name: re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL) for page in PAGES}


@pytest.mark.usefixtures("hub")
@pytest.mark.parametrize("page", [name for name, blocks in CODE.items() if blocks])
def test_the_code_runs(masked, trained, tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    for split in ("train", "validation", "test"):
        shutil.copy(embedded_path(split), f"{split}.txt")
    shutil.copy(reviews_path("train"), "reviews.tsv")
    (tmp_path / "texts.txt").write_text("Toyota will hire.\n")
    shutil.copytree(masked(), "FacebookAI/roberta-base")  # A folder wins over a Hub id.
    shutil.copytree(trained("roberta", "shared"), "my-tagger")
    if page == "unlabeled.md":  # Its first stage must find spans, and a random model needs a higher rate.
        monkeypatch.setattr("demo_trainer.DemoConfig", partial(DemoConfig, learning_rate=1e-2))
    names = {}
    for block in CODE[page]:
        exec(block, names)


def test_the_commands_run(masked, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    readme, *others = (
        (ROOT / name).read_text() for name in ("README.md", "docs/commands.md", "docs/unlabeled.md")
    )
    (tmp_path / "words.yaml").write_text("person: man\nplace: city\ncompany: firm\n")
    for name in ("train.txt", "test.txt"):
        (tmp_path / name).write_text(re.search(r"```text\n(.*?)```", readme, re.DOTALL)[1])
    for name in ("article.txt", "texts.txt"):
        (tmp_path / name).write_text("Toyota will hire.\n")
    shutil.copytree(masked(), "FacebookAI/roberta-base")
    shutil.copytree(trained("roberta", "shared"), "my-tagger")
    for line in re.findall(r"^demo-trainer (.*)", "".join([readme, *others]), re.MULTILINE):
        main(shlex.split(line, comments=True))
    assert all((tmp_path / name).stat().st_size for name in ("found.html", "found.jsonl", "report.html"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
