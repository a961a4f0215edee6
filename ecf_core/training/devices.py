"""Choose where to train, and turn running out of memory there into advice."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from ecf_core.errors import EcfError


def choose_device(wanted: str) -> torch.device:
    if wanted == "cpu":
        return torch.device("cpu")
    fault = _why_unusable() if torch.cuda.is_available() else "No CUDA GPU is available."
    if fault and wanted == "cuda":
        raise EcfError(f"{fault} Train on device cpu, or install a CUDA build of PyTorch that suits the GPU.")
    return torch.device("cpu" if fault else "cuda")


def device_notices(wanted: str) -> list[str]:
    """Says so if `auto` passed over a GPU."""
    fault = _why_unusable() if wanted == "auto" and torch.cuda.is_available() else ""
    return [f"{fault} It was trained on the CPU."] if fault else []


def _why_unusable() -> str:
    """A GPU counts as available even where this build of PyTorch has no kernels for it."""
    try:
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        return f"PyTorch cannot use the GPU ({str(error).splitlines()[0].rstrip('.')})."
    return ""


def upload(array: NDArray[Any], device: torch.device) -> Tensor:
    """From pinned memory, a copy to a GPU does not wait for the work before it."""
    tensor = torch.from_numpy(array)
    return tensor if device.type == "cpu" else tensor.pin_memory().to(device, non_blocking=True)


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
