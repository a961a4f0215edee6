"""What every recipe hands back."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecf_core.model.forest import UserRule


class Fitted(NamedTuple):
    """Dense items × clusters arrays, and each cluster's tag numbers."""

    item_weights: NDArray[np.float32]
    votes: NDArray[np.float32]
    labels: list[list[int]]
    user_rule: UserRule
