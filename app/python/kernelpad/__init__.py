"""Compile CUDA kernels through Kernelpad's cache, and run, check and time them on a GPU or its simulator."""

from typing import Any

from .kernel import Kernel
from .results import Comparison, Error, Finding, KernelError, Prediction, Run, Timing

__all__ = ["Comparison", "Error", "Finding", "Kernel", "KernelError", "Prediction", "Run", "Timing"]


def load_ipython_extension(shell: Any) -> None:
    from .notebook import register

    register(shell)
