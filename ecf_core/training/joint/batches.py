"""Users' histories, kept on the device in batches, and the part of them that a step hides."""

import math
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array

from ecf_core.settings import Settings
from ecf_core.training import ranks
from ecf_core.training.sparse import Pattern

# Every step touches every item, so batches grow with the data for as long as memory allows.
LEAST_BATCHES = 10
CPU_BATCH_BYTES = 2**30  # fixed, so that a run does not depend on what else the machine is doing
BYTES_PER_PATH = 40
BYTES_PER_USER_WEIGHT = 24


class Batch(NamedTuple):
    shown: Pattern
    hidden: Pattern


def user_batches(likes: csr_array, settings: Settings, width: int, device: torch.device) -> list[Pattern]:
    """This rank's users, shuffled into as many batches as every other rank has. `width` counts clusters."""
    n_users, n_likes = ranks.total([likes.shape[0], likes.nnz])
    room = ranks.least(torch.cuda.mem_get_info(device)[0] // 4) if device.type == "cuda" else CPU_BATCH_BYTES
    need = (
        n_likes * settings.trees * settings.top_m * BYTES_PER_PATH + n_users * width * BYTES_PER_USER_WEIGHT
    )
    count = min(max(LEAST_BATCHES, math.ceil(need / (room * ranks.count()))), ranks.least(likes.shape[0]))
    order = np.random.default_rng(settings.seed).permutation(likes.shape[0])
    return [Pattern.of(likes[users], device) for users in np.array_split(order, count)]


def hide(histories: Pattern, share: float, random: torch.Generator) -> Batch:
    """Both parts' sizes are known beforehand, so nothing waits for a GPU."""
    size = len(histories.columns)
    n_hidden = math.ceil(size * share)
    is_hidden = torch.randperm(size, generator=random, device=random.device) < n_hidden
    return Batch(histories.where(~is_hidden, size - n_hidden), histories.where(is_hidden, n_hidden))
