"""The `joint` recipe's automatic settings, which follow the data's size and density."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ecf_core.settings import Settings

# Little data is soon learned by heart, so more of it is hidden.
HIDDEN_SHARE_BY_LIKES = {50_000: 0.75, 400_000: 0.4}
# A short history votes for several clusters alike, so it takes more to make a few paths stand out.
REASON_WEIGHT_BY_HISTORY = {30: 0.125, 65: 0.054}
# More data has more batches, and repeats itself within one pass.
EPOCHS_BY_LIKES = {100_000: 16, 700_000: 12, 10_000_000: 8, 50_000_000: 4}


class Chosen(NamedTuple):
    epochs: int
    hidden_share: float
    reason_weight: float


def choose(settings: Settings, users: int, likes: int) -> Chosen:
    automatic = Chosen(
        epochs=round(_between(EPOCHS_BY_LIKES, likes)),
        hidden_share=_between(HIDDEN_SHARE_BY_LIKES, likes),
        reason_weight=_between(REASON_WEIGHT_BY_HISTORY, likes / users),
    )
    return automatic._replace(**settings.model_dump(include=set(Chosen._fields), exclude_none=True))


def _between(points: Mapping[int, float], size: float) -> float:
    return float(np.interp(np.log(size), np.log(list(points)), list(points.values())))
