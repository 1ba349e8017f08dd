"""That a fork behaves as the new interpreter that other tests take it for."""

import signal
import sys

import pytest

from tests.processes import finish, python, start, two_processes

FORKS = sys.platform == "linux"


def test_a_fork_has_the_libraries_and_not_this_package():
    code = "import sys; print('torch' in sys.modules, 'demo_trainer' in sys.modules)"
    assert python("-c", code) == f"{FORKS} False\n"
    assert python("-c", code, fresh=True) == python("-c", code, env={"HF_HOME": "other"}) == "False False\n"


@pytest.mark.parametrize(
    "arguments", [["script.py"], ["-m", "script"], ["-c", "import script"]], ids=" ".join
)
def test_arguments_input_folder_and_environment_arrive(tmp_path, arguments):
    (tmp_path / "beside.py").touch()
    (tmp_path / "script.py").write_text(
        "import atexit, beside, os, sys\natexit.register(print, sys.argv[1:], input(), os.environ['WORD'])"
    )
    assert python(*arguments, "-a", stdin="b", env={"WORD": "c"}, cwd=tmp_path) == "['-a'] b c\n"


def test_a_thread_may_outlast_the_program():
    assert python("-c", "import threading; threading.Timer(0.1, print, ['late']).start()") == "late\n"


def test_failures_arrive():
    python("-c", "raise SystemExit(3)", code=3)
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        two_processes("-c", "import os, time; 1 / int(os.environ['RANK']); time.sleep(500)")


@pytest.mark.skipif(not FORKS, reason="needs fork")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_signal_ends_the_work(name):
    process = start("-c", "import time; print(flush=True); time.sleep(5); print('alive')")
    process.stdout.readline()
    process.send_signal(signal.Signals[name])
    assert finish(process, code=-signal.Signals[name]) == ""


def test_forks_draw_different_random_numbers():
    code = "import numpy, random, torch; print(random.random(), numpy.random.rand(), torch.rand(1).item())"
    assert len(set(two_processes("-c", code).split())) == 6
