import re
import shutil

import pytest

from demo_trainer.data.embedded import embedded_path, reviews_path
from tests.hub.stand_in import TOKEN
from tests.processes import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CODE = {page.name: re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL) for page in PAGES}


@pytest.mark.usefixtures("hub")
@pytest.mark.parametrize("page", [name for name, blocks in CODE.items() if blocks])
def test_the_code_runs(base, trained, tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    for split in ("train", "validation", "test"):
        shutil.copy(embedded_path(split), f"{split}.txt")
    shutil.copy(reviews_path("train"), "reviews.tsv")
    (tmp_path / "texts.txt").write_text("Toyota will hire.\n")
    shutil.copytree(base("roberta"), "FacebookAI/roberta-base")  # A folder wins over a Hub id.
    shutil.copytree(trained("roberta", "shared"), "my-tagger")
    names = {}
    for block in CODE[page]:
        exec(block, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
