"""Choose a baseline's hyperparameters on validation likes, with recency and trend where there are times."""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ecf_core.baselines.interface import Baseline, BaselineModel, Values
from ecf_core.data.dataset import Dataset
from ecf_core.evaluation.protocol import recent_popularity

RECENCIES = (0.5, 1)
TREND_HALF_LIVES, TREND_POWERS = (7, 14), (0.5, 1)
TREND_SMOOTHING = 0.3


def coordinate_search(baseline: Baseline, quality: Callable[[Values], float]) -> Values:
    """Take each hyperparameter in turn: go up while `quality` improves or, if the first step fails, down."""
    best = baseline.starting_values
    record = quality(best)
    for name, (values, start) in baseline.hyperparameters.items():
        place = values.index(start)
        for direction in (values[place + 1 :], values[:place][::-1]):
            for value in direction:
                figure = quality(best | {name: value})
                if not figure > record:
                    break
                best, record = best | {name: value}, figure
            if best[name] != start:
                break
    return best


def uses_of_time(model: BaselineModel, data: Dataset) -> list[Values]:
    """Every choice of values for `with_time` that the model and the data allow. None needs retraining."""
    recencies: list[Values] = [{}]
    trends: list[Values] = [{}]
    if data.like_times is not None and model.history_scores:
        recencies += [{"recency": power} for power in RECENCIES]
    if data.dated:
        trends += [
            {"trend_half_life": d, "trend_power": p} for d, p in product(TREND_HALF_LIVES, TREND_POWERS)
        ]
    return [recency | trend for recency, trend in product(recencies, trends)]


def with_time(model: BaselineModel, data: Dataset, values: Values) -> BaselineModel:
    """The n-th latest like weighs n^−recency, and an item's score is multiplied by its trend^trend_power."""
    if (history_scores := model.history_scores) and "recency" in values:
        histories = data.histories.power(-values["recency"])
        model = model._replace(scores=lambda users: history_scores(histories[users]))
    if "trend_power" not in values:
        return model
    factor = (trend(data, values["trend_half_life"]) ** values["trend_power"]).astype(np.float32)
    return model._replace(scores=lambda users: model.scores(users) * factor)


def trend(data: Dataset, half_life_days: float) -> NDArray[np.float64]:
    """Each item's recent likes, over those that its share of all likes would predict."""
    recent = recent_popularity(data, half_life_days)
    expected = data.popularity * recent.sum() / data.likes.nnz
    return (recent + TREND_SMOOTHING) / (expected + TREND_SMOOTHING)
