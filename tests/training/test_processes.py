from types import SimpleNamespace

import psutil
import pytest
import torch

from demo_trainer.experiments import process
from demo_trainer.workflows.hardware import choose_precision
from tests.processes import two_processes

SLOW_STAGE = """
import time
from datetime import timedelta
from accelerate import PartialState
from torch.distributed import distributed_c10d
from demo_trainer.teachers.stages import Stages

state = PartialState(cpu=True)
def compute():
    time.sleep(1.5 * state.is_main_process)
    return "taught"
def shorten_timeout_and_compute():
    distributed_c10d._set_pg_timeout(timedelta(seconds=0.3))
    return compute()
print(Stages().run("spans", shorten_timeout_and_compute, everywhere=True))
"""


def test_the_other_processes_wait_for_a_teacher_beyond_ddp_timeout():
    assert two_processes("-c", SLOW_STAGE).split().count("taught") == 2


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


@pytest.mark.parametrize(
    ("flag", "width", "is_bf16"), [("amx_bf16", 768, True), ("avx2", 768, False), ("amx_bf16", 32, False)]
)
def test_auto_precision_follows_the_processor_and_the_models_width(
    tmp_path, monkeypatch, flag, width, is_bf16
):
    (tmp_path / "config.json").write_text(f'{{"model_type": "bert", "hidden_size": {width}}}')
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {flag: True})
    values = {"precision": "auto", "use_cpu": True}
    choose_precision(values, str(tmp_path), None)
    assert values.get("bf16", False) == is_bf16
