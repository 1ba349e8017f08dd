from types import SimpleNamespace

import psutil
import pytest
import torch

from demo_trainer.experiments import process


@pytest.mark.parametrize(
    ("environment", "flags", "threads"),
    [({}, [], [4]), ({"OMP_NUM_THREADS": "1"}, [], []), ({}, ["--num_cpu_threads_per_process=1"], [])],
)
def test_only_the_launchers_own_limit_of_one_thread_is_lifted(monkeypatch, environment, flags, threads):
    launcher = SimpleNamespace(environ=lambda: environment, cmdline=lambda: ["accelerate", "launch", *flags])
    monkeypatch.setattr(psutil.Process, "parent", lambda _: launcher)
    monkeypatch.setattr(process, "available_cores", lambda: 8)
    monkeypatch.setattr(torch, "set_num_threads", (asked := []).append)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    process._use_all_cores()
    assert asked == threads
