"""Turning the processes of a launcher into independent workers, each with one GPU."""

import os

_LAUNCHER_VARIABLES = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT")


def visible_device(visible: str | None, local_rank: int) -> str:
    devices = [str(local_rank)] if visible is None else visible.split(",")
    return devices[local_rank % len(devices)]


def become_worker() -> bool:
    """Return whether this is the main process. Call it before anything uses CUDA."""
    rank, local_rank = (int(os.environ.get(name, "0")) for name in ("RANK", "LOCAL_RANK"))
    # Without a launcher too: on several GPUs, the Trainer would multiply the protocol's batch size.
    os.environ["CUDA_VISIBLE_DEVICES"] = visible_device(os.environ.get("CUDA_VISIBLE_DEVICES"), local_rank)

    from ..process import tune_process

    os.environ.pop("RANK", None)  # Each worker reports its own runs.
    tune_process()
    for name in (*_LAUNCHER_VARIABLES, "ACCELERATE_MIXED_PRECISION"):
        os.environ.pop(name, None)
    return rank == 0
