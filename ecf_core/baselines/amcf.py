"""AMCF: MF, with each item's vector approximated by an attention over the vectors of its tags."""

from typing import Any

import torch
from torch import Tensor

from ecf_core.baselines import mf
from ecf_core.baselines.factorisation import START_SPREAD, Factorisation, train_on_triples
from ecf_core.baselines.interface import Baseline, BaselineModel, TrainingData
from ecf_core.training.backbones import random_table
from ecf_core.training.sparse import Pattern
from ecf_core.training.triples import Triples

MAPPING_WEIGHT = 0.05


class AMCF(Factorisation):
    def __init__(self, data: TrainingData, dimensions: int, penalty: float) -> None:
        super().__init__(data, dimensions, penalty)
        self.tags = Pattern.of(data.require_tags(), data.device)
        self.tag_vectors = random_table(self.tags.width, dimensions, START_SPREAD, self.random)
        self.tag_keys = random_table(self.tags.width, dimensions, START_SPREAD, self.random)

    def loss(self, batch: Triples) -> Tensor:
        items = self.embeddings.items.detach()  # so the mapping never changes the ranking
        attention = self.tags.sample(items, self.tag_keys).clamp(-30, 30).exp()
        attention = attention / self.tags.row_sums(attention).index_select(0, self.tags.rows)
        gaps = (self.tags.times(attention, self.tag_vectors) - items).norm(dim=1)
        return super().loss(batch) + MAPPING_WEIGHT * gaps.index_select(0, batch.liked).mean()


def fit(data: TrainingData, **values: Any) -> BaselineModel:
    model = AMCF(data, **values)
    train_on_triples(model, data)
    with torch.no_grad():
        users, tags = model.embeddings.users.cpu().numpy(), model.tag_vectors.cpu().numpy()
    return model.fitted_model()._replace(tag_preferences=lambda chosen: users[chosen] @ tags.T)


BASELINE = Baseline(fit, mf.BASELINE.hyperparameters, tuned_as="mf")
