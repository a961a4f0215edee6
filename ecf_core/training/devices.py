"""Choose where to train, and turn running out of memory there into advice."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ecf_core.errors import EcfError


def choose_device(wanted: str) -> torch.device:
    if wanted == "cuda" and not torch.cuda.is_available():
        raise EcfError("No CUDA GPU is available. Train on device cpu, or install a CUDA build of PyTorch.")
    return torch.device("cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def memory_advice() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise EcfError("The GPU ran out of memory. Use fewer trees or clusters, or device cpu.") from error
    except RuntimeError as error:
        # On the CPU, torch reports a failed allocation as a plain RuntimeError.
        if "DefaultCPUAllocator" in str(error):
            raise MemoryError from error
        raise
