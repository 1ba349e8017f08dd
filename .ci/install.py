"""`pip install` with these arguments and constraints.txt, done by uv, which is many times quicker."""

import ast
import os
import subprocess
import sys
from pathlib import Path

CONSTRAINTS = ["--constraint", str(Path(__file__).resolve().parents[1] / "constraints.txt")]
PIP = [sys.executable, "-m", "pip"]


def pip_settings() -> dict[str, str]:
    lines = subprocess.check_output([*PIP, "config", "list"], text=True).splitlines()
    found = dict(line.split("=", 1) for line in lines)
    return {
        name.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # A later one wins.
        for name, value in found.items()
        if name.startswith(section)
    }


def uv_environment(pip: dict[str, str]) -> dict[str, str]:
    """uv ignores pip's settings, and would miss a mirror, or a folder with a CPU build of torch."""
    settings = {
        "UV_FIND_LINKS": ",".join(pip.get("find-links", "").split()),
        "UV_INDEX_URL": pip.get("index-url"),
        "UV_EXTRA_INDEX_URL": " ".join(pip.get("extra-index-url", "").split()),
        "UV_INDEX_STRATEGY": "unsafe-best-match",  # pip's rule: the best version on any index.
        "UV_HTTP_TIMEOUT": pip.get("timeout", pip.get("default-timeout", "")).partition(".")[0],
        "SSL_CERT_FILE": pip.get("cert"),
    }
    return {**{name: value for name, value in settings.items() if value}, **os.environ}


def main(arguments: list[str]) -> None:
    options, settings = ["--quiet", *CONSTRAINTS], pip_settings()
    pip = [*PIP, "install", "--no-compile", *options]
    uv = [sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable, *options]
    if (
        "no-index" in settings
        or subprocess.call([*pip, "uv"])
        or subprocess.call([*uv, *arguments], env=uv_environment(settings))
    ):
        print("Installing with pip instead of uv. This takes a few minutes.", file=sys.stderr)
        sys.exit(subprocess.call([*pip, *arguments]))


if __name__ == "__main__":
    main(sys.argv[1:])
