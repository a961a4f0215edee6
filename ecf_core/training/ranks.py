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
from scipy.sparse import csr_array
from torch import Tensor, distributed, nn

from ecf_core.data.dataset import Dataset
from ecf_core.data.events import recency_ranks
from ecf_core.errors import EcfError

Value = TypeVar("Value")
PATIENCE = timedelta(hours=1)  # the others wait while the data is read
# Not `distributed.is_initialized`: a program that calls this library may have a process group of its own.
_joined = ContextVar("joined", default=False)


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    if device.type == "cuda":
        if (wanted := int(os.environ["LOCAL_WORLD_SIZE"])) > (found := torch.cuda.device_count()):
            raise EcfError(
                f"Each of the {wanted} processes needs a GPU of its own, but there are {found}. "
                f"Start {found}, or train on `device=cpu`."
            )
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


def own_histories(data: Dataset) -> tuple[csr_array, NDArray[np.float64] | None]:
    """This rank's users, and their likes' times. They are neighbours, so lie together on the disk."""
    if count() == 1:
        return data.histories, data.like_times
    first, end = (len(data.users) * number // count() for number in (rank(), rank() + 1))
    likes, entries = data.likes[first:end], slice(*data.likes.indptr[[first, end]])
    if total(int(likes.nnz == 0)):
        raise EcfError("There are too few users for every process to have some likes. Use fewer processes.")
    if data.like_times is None:
        return likes, None
    return recency_ranks(likes, data.like_times[entries]), data.like_times[entries]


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


def total(part: ArrayLike) -> NDArray[Any]:
    """The sum of every rank's numbers."""
    return summed(torch.tensor(np.asarray(part))).numpy()


def copy_from_first(network: nn.Module) -> None:
    """On a GPU, rounding may have let the ranks start differently."""
    if _joined.get():
        for values in network.state_dict().values():
            distributed.broadcast(values, 0)


def share_gradients(network: nn.Module) -> None:
    """Every rank steps by the mean of all gradients."""
    if _joined.get():
        for values in network.parameters():
            assert values.grad is not None
            summed(values.grad).div_(count())
