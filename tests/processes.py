"""Running this project's scripts in processes of their own."""

import atexit
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

ROOT = Path(__file__).parents[1]
RECIPES = ROOT / "recipes"

_FORK_SERVER = str(ROOT / "tests/fork_server.py")
_ON_CPU = {"CUDA_VISIBLE_DEVICES": "", **({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {})}
_AT_START = {**os.environ, **_ON_CPU}
# Python and the libraries read these once, so a fork would not see other values.
_READ_ONCE = ("HF_", "TRANSFORMERS_", "TQDM_", "OMP_", "MKL_", "MALLOC_", "CUDA_", "PYTHON", "XDG_", "HOME")
_CAN_FORK = sys.platform == "linux"  # Windows has no fork, and macOS's system libraries do not survive one.
_ADDRESS = "DEMO_TRAINER_TEST_FORK_SERVER"
_address = os.environ.get(_ADDRESS)

_STOCK = """
import json, sys
sys.modules["demo_trainer"] = None  # Any import of it now fails.
from transformers import pipeline
from transformers.utils import cached_file

folders, texts = json.load(sys.stdin)
results = []
for folder in folders:
    reads_text = json.load(open(cached_file(folder, "demonstration.json"))).get("tokenization") == "text"
    strategy = "simple" if reads_text else "first"  # As the card says.
    tagger, fed = pipeline("token-classification", folder, aggregation_strategy=strategy, device="cpu"), []
    tagger.model.register_forward_pre_hook(
        lambda _, args, kwargs: fed.append(kwargs["input_ids"][0].tolist()), with_kwargs=True
    )
    found = [[(e["start"], e["end"], e["entity_group"]) for e in tagger(text)] for text in texts]
    results.append({"ids": fed, "entities": found})
print(json.dumps(results))
"""


def fork_server():
    """The address of the server, which the first call starts. Workers that start later share it."""
    global _address
    if _CAN_FORK and not _address:
        folder = tempfile.mkdtemp()
        _address = os.environ[_ADDRESS] = f"{folder}/socket"
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(_address)
            listener.listen()
            server = subprocess.Popen(
                [sys.executable, _FORK_SERVER, "serve", str(listener.fileno())],
                env=_AT_START,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[listener.fileno()],
            )
        atexit.register(lambda: (server.kill(), server.communicate(), shutil.rmtree(folder)))
    return _address


def start(*arguments, env=None, fresh=False, **kwargs):
    """Start Python on the CPU, unless `env` says otherwise.

    Where it can be, the process is a fork with torch and transformers imported. A test of what gets imported,
    or of the process's own memory, needs `fresh=True`.
    """
    arguments, env = list(map(str, arguments)), {**os.environ, **_ON_CPU, **(env or {})}
    changed = {name for name, _ in env.items() ^ _AT_START.items()}
    has_options = arguments[0].startswith("-") and arguments[0] not in ("-c", "-m")
    if _CAN_FORK and not (fresh or has_options or any(name.startswith(_READ_ONCE) for name in changed)):
        arguments = ["-I", "-S", _FORK_SERVER, "run", fork_server(), *arguments]
    return subprocess.Popen(
        [sys.executable, *arguments],
        env=env,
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


def start_ranks(*arguments, env=None, **kwargs):
    """Start two processes with the variables that a launcher would give them."""
    shared = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(free_port()),
        "WORLD_SIZE": "2",
        "LOCAL_WORLD_SIZE": "2",
    }
    return [
        start(*arguments, env={**shared, "RANK": rank, "LOCAL_RANK": rank, **(env or {})}, **kwargs)
        for rank in "01"
    ]


def finish_all(processes):
    """The output of each. The first to fail ends the others, which would wait for it."""
    with ThreadPoolExecutor(len(processes)) as threads:
        outputs = [threads.submit(finish, process) for process in processes]
        try:
            for output in as_completed(outputs):
                output.result()
        finally:
            for process in processes:
                process.kill()
    return [output.result() for output in outputs]


def two_processes(*arguments, **kwargs):
    """Like `python` under a launcher, whose own children could not be forks."""
    return "".join(finish_all(start_ranks(*arguments, **kwargs)))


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
    import torch  # Not above: the process that only directs the workers imports this module.
    from safetensors.torch import load_file

    weights = (load_file(Path(folder, "model.safetensors")) for folder in (first, second))
    torch.testing.assert_close(*weights, atol=atol, rtol=0)
