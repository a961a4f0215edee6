"""The `joint` recipe's automatic settings, which follow the data's size and density."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ecf_core.settings import Settings

# Little data is soon learned by heart, so more of it is hidden.
HIDDEN_SHARE_BY_LIKES = {50_000: 0.75, 400_000: 0.4}
# A short history votes for several clusters alike, so it takes more to make a few paths stand out.
REASON_WEIGHT_BY_HISTORY = {30: 0.125, 65: 0.058}
# More data has more batches, and repeats itself within one pass.
EPOCHS_BY_LIKES = {100_000: 16, 700_000: 12, 10_000_000: 8, 50_000_000: 4}

# Evidence is users times likes per item. With little, an item's vector mostly names its few fans.
DIMENSIONS_BY_EVIDENCE = {12_000: 40, 35_000: 128}
NOISE_BY_EVIDENCE = {12_000: 3, 35_000: 1.4}
TRUSTED_LIKES_BY_EVIDENCE = {12_000: 9, 35_000: 3}


class Chosen(NamedTuple):
    epochs: int
    hidden_share: float
    reason_weight: float
    dimensions: int
    noise: float
    trusted_likes: float  # an item with this many counts half in the loss, and votes half as loudly


def choose(settings: Settings, users: int, likes: int, items: int) -> Chosen:
    evidence = users * (likes / items)
    automatic = Chosen(
        epochs=round(_between(EPOCHS_BY_LIKES, likes)),
        hidden_share=_between(HIDDEN_SHARE_BY_LIKES, likes),
        reason_weight=_between(REASON_WEIGHT_BY_HISTORY, likes / users),
        dimensions=round(_between(DIMENSIONS_BY_EVIDENCE, evidence)),
        noise=_between(NOISE_BY_EVIDENCE, evidence),
        trusted_likes=_between(TRUSTED_LIKES_BY_EVIDENCE, evidence),
    )
    return automatic._replace(**settings.model_dump(include=set(Chosen._fields), exclude_none=True))


def _between(points: Mapping[int, float], size: float) -> float:
    return float(np.interp(np.log(size), np.log(list(points)), list(points.values())))
