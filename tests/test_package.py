import configparser

from tests.processes import ROOT


def test_the_wheel_takes_every_file_of_the_package():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    patterns, package = setup["options.package_data"], ROOT / "demo_trainer"
    shipped = {path for pattern in patterns["demo_trainer"].split() for path in package.glob(pattern)}
    for marker in package.rglob("__init__.py"):
        shipped.update(
            path for one in ("*.py", *patterns["*"].split(", ")) for path in marker.parent.glob(one)
        )
    files = {path for path in package.rglob("*.*") if path.suffix != ".pyc" and not path.name.startswith(".")}
    assert files <= shipped
    recipes = {
        path
        for name in ("configs", "experiments", "label_words")
        for path in ROOT.glob(f"recipes/{name}/*.yaml")
    }
    assert recipes <= {path.resolve() for path in shipped}
