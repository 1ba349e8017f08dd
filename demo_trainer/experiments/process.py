"""The import path of `tune_process` that programs already use."""

from ..jobs.process import tune_process

__all__ = ["tune_process"]
