import configparser

import demo_trainer
from demo_trainer.data.formats.detection import FORMATS
from demo_trainer.data.report import RULES
from tests.processes import ROOT


def test_the_wheel_lists_every_package():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    packages = {
        ".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("demo_trainer/**/__init__.py")
    }
    assert packages <= set(setup["options"]["packages"].split())


def test_the_docs_have_every_public_name_format_and_rule():
    api, data = ((ROOT / "docs" / name).read_text() for name in ("api.md", "data.md"))
    assert [
        name for name in demo_trainer.__all__ if f"`{name}" not in api or not getattr(demo_trainer, name)
    ] == []
    assert [name for name in (*FORMATS, *RULES) if f"`{name}`" not in data] == []
