"""Work across the processes of a `torchrun` job. A lone process is a job of one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from ecf_core.errors import EcfError

Value = TypeVar("Value")
PATIENCE = timedelta(hours=1)  # the others wait while the data is read
# Not `distributed.is_initialized`: a program that calls this library may have a process group of its own.
_joined = ContextVar("joined", default=False)


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    if device.type == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group(
        "cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo", timeout=PATIENCE
    )
    token = _joined.set(True)
    try:
        yield
    finally:
        _joined.reset(token)
        distributed.destroy_process_group()


def rank() -> int:
    return distributed.get_rank() if _joined.get() else 0


def count() -> int:
    return distributed.get_world_size() if _joined.get() else 1


def own_users(n_users: int) -> slice:
    """A run of neighbours, whose likes lie together on the disk."""
    return slice(n_users * rank() // count(), n_users * (rank() + 1) // count())


def from_first(work: Callable[[], Value]) -> Value:
    """Only the first rank works. Every rank gets its result, or its advice."""
    outcome: list[Any] = [None]
    if rank() == 0:
        try:
            outcome = [work()]
        except EcfError as error:
            outcome = [error]
    distributed.broadcast_object_list(outcome, device=torch.device("cpu"))
    if isinstance(outcome[0], EcfError):
        raise outcome[0]
    return outcome[0]


def summed(part: Tensor) -> Tensor:
    """Adds the other ranks' parts to this one, in place."""
    if _joined.get():
        distributed.all_reduce(part)
    return part


def total(part: ArrayLike) -> NDArray[np.int64]:
    """The sum of every rank's counts."""
    return summed(torch.tensor(np.asarray(part, np.int64))).numpy()


def least(value: int) -> int:
    return int(total((np.arange(count()) == rank()) * value).min())


def in_step(network: nn.Module) -> nn.Module:
    """Every rank starts from the first one's state, and then steps by the mean of all gradients."""
    if not _joined.get():
        return network
    for buffer in network.buffers():
        distributed.broadcast(buffer, 0)
    return DistributedDataParallel(network, broadcast_buffers=False)
