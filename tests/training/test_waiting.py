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
