"""Running this project's scripts in processes of their own."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file

ROOT = Path(__file__).parents[1]
RECIPES = ROOT / "recipes"

_STOCK = """
import json, sys
sys.modules["demo_trainer"] = None  # Any import of it now fails.
from transformers import pipeline

folders, texts = json.load(sys.stdin)
results = []
for folder in folders:
    tagger, fed = pipeline("token-classification", folder, aggregation_strategy="first", device="cpu"), []
    tagger.model.register_forward_pre_hook(
        lambda _, args, kwargs: fed.append(kwargs["input_ids"][0].tolist()), with_kwargs=True
    )
    found = [[(e["start"], e["end"], e["entity_group"]) for e in tagger(text)] for text in texts]
    results.append({"ids": fed, "entities": found})
print(json.dumps(results))
"""


def start(*arguments, env=None, **kwargs):
    """Start Python on the CPU, unless `env` says otherwise."""
    settings = {
        "CUDA_VISIBLE_DEVICES": "",
        **({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}),
    }
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env={**os.environ, **settings, **(env or {})},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **kwargs,
    )


def finish(process, stdin="", code=0):
    try:
        out, errors = process.communicate(stdin, timeout=600)
    finally:
        process.kill()
    assert process.returncode == code, errors[-4000:]
    return out


def python(*arguments, stdin="", code=0, **kwargs):
    return finish(start(*arguments, **kwargs), stdin, code)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def stock_pipeline(folders, texts, **kwargs):
    """For each checkpoint, the ids and entities of the stock pipeline in a process without this package."""
    out = python("-c", _STOCK, stdin=json.dumps([list(map(str, folders)), texts]), **kwargs)
    results = json.loads(out.splitlines()[-1])
    return [(one["ids"], [list(map(tuple, found)) for found in one["entities"]]) for one in results]


def assert_same_weights(first, second, atol=0.0):
    weights = (load_file(Path(folder, "model.safetensors")) for folder in (first, second))
    torch.testing.assert_close(*weights, atol=atol, rtol=0)
