"""The Explicit Factor Model as A.2 adapts it: some factors must also reproduce users' and items' tags."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from ecf_core.baselines.factorisation import DIMENSIONS, PENALTIES, Factorisation, train_on_triples
from ecf_core.baselines.interface import Baseline, BaselineModel, Hyperparameter, TrainingData
from ecf_core.training.backbones import random_table
from ecf_core.training.early_stopping import numpy_scorer
from ecf_core.training.triples import Triples

EXPLICIT_SHARE = 0.4
TOP_RATING = 5
CARED_FOR_TAGS = 10
BLENDS = (0, 0.1, 0.25, 0.5, 0.7, 0.85)


def attention(counts: Tensor) -> Tensor:
    """How much users care for tags that they met so often: 0 if never, else from 1 up to 5."""
    return (1 + (TOP_RATING - 1) * (2 * counts.sigmoid() - 1)) * (counts > 0)


class EFM(Factorisation):
    def __init__(self, data: TrainingData, dimensions: int, penalty: float, tag_weight: float) -> None:
        super().__init__(data, dimensions, penalty)
        tags = data.require_tags()
        data.require(5 * sum(data.likes.shape) * tags.shape[1])
        self.user_tags = attention(torch.tensor((data.likes @ tags).toarray(), device=data.device))
        self.item_tags = torch.tensor(tags.toarray(), device=data.device)
        self.tag_vectors = random_table(tags.shape[1], round(EXPLICIT_SHARE * dimensions), 0.1, self.random)
        self.tag_weight, self.blend = tag_weight, 0.0

    def tag_estimates(self) -> tuple[Tensor, Tensor]:
        """Users × tags and items × tags, from the explicit factors."""
        users, items = (table[:, : self.tag_vectors.shape[1]] for table in self.vectors())
        return users @ self.tag_vectors.T, items @ self.tag_vectors.T

    def loss(self, batch: Triples) -> Tensor:
        users, items = self.tag_estimates()
        # Zeros are fitted too: on the stored entries alone a constant would be perfect.
        misfit = mse_loss(users, self.user_tags) + mse_loss(items, self.item_tags)
        return super().loss(batch) + self.tag_weight * misfit

    def scorer(self) -> Callable[[Tensor], Tensor]:
        latent, (user_tags, item_tags) = super().scorer(), self.tag_estimates()
        top = user_tags.topk(min(CARED_FOR_TAGS, user_tags.shape[1]))
        cared_for = torch.zeros_like(user_tags).scatter(1, top.indices, top.values)
        cared_for /= CARED_FOR_TAGS * TOP_RATING
        return lambda users: torch.lerp(latent(users), cared_for[users] @ item_tags.T, self.blend)


def fit(data: TrainingData, penalty: float, tag_weight: float, dimensions: int) -> BaselineModel:
    model = EFM(data, dimensions, penalty, tag_weight)
    train_on_triples(model, data)

    def quality(blend: float) -> float:
        model.blend = blend
        return data.validation_ndcg(numpy_scorer(model))

    model.blend = max(BLENDS, key=quality)  # this one needs no retraining
    user_tags = model.tag_estimates()[0].detach().cpu().numpy()
    return model.fitted_model()._replace(tag_preferences=lambda users: user_tags[users])


BASELINE = Baseline(
    fit,
    {
        "penalty": Hyperparameter(PENALTIES, 0.01),
        "tag_weight": Hyperparameter((0.01, 0.1, 1), 0.01),
        "dimensions": DIMENSIONS,
    },
)
