"""The `paper` recipe: Algorithm 1 for each of several independent trees."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.data.split import hold_out
from ecf_core.model.forest import Forest
from ecf_core.progress import OnProgress
from ecf_core.settings import Settings
from ecf_core.training.backbones import normalised_graph
from ecf_core.training.early_stopping import Schedule, train_side_by_side, validation_judge
from ecf_core.training.paper.labels import Labeller
from ecf_core.training.paper.tree import Batch, Shared, Tree
from ecf_core.training.sparse import FixedMatrix
from ecf_core.training.triples import TripleBatches

VALIDATION_SHARE = 0.1


class HistoryBatches:
    """Triples with their users' histories, which are laid out once for all trees."""

    def __init__(self, likes: csr_array, settings: Settings, device: torch.device) -> None:
        self.likes, self.device = likes, device
        self.triples = TripleBatches(likes, settings.batch_size, settings.seed, device, draws=settings.trees)

    def __len__(self) -> int:
        return len(self.triples)

    def __iter__(self) -> Iterator[Batch]:
        for triples in self.triples:
            users, rows = triples.users.unique(return_inverse=True)
            yield Batch(triples, FixedMatrix(self.likes[users.cpu().numpy()], self.device), rows)


def fit_paper(
    data: Dataset, valid: csr_array | None, settings: Settings, device: torch.device, on_progress: OnProgress
) -> Forest:
    """Stops early on the `valid` likes. Given none, it sets some of the data's aside."""
    assert settings.epochs, "this recipe has a default of its own"
    active, liked = np.diff(data.likes.indptr) > 0, np.flatnonzero(data.popularity)
    likes, tags = data.likes[active][:, liked], data.label_tags
    if valid is None:
        valid = hold_out(likes, VALIDATION_SHARE, seed=1)
        likes = likes - valid
    else:
        valid = valid[active][:, liked]
    graph = FixedMatrix(normalised_graph(likes), device) if settings.backbone == "lightgcn" else None
    shared = Shared(settings, likes, Labeller(tags.items[liked], device), graph)
    random = torch.Generator(device).manual_seed(settings.seed)
    trees = [Tree(number, shared, random) for number in range(settings.trees)]
    train_side_by_side(
        trees,
        HistoryBatches(likes, settings, device),
        validation_judge(likes, valid, "recall"),
        Schedule(settings.learning_rate, settings.epochs, settings.patience),
        on_progress,
    )
    with torch.no_grad():
        cosines, weights = (
            torch.cat(side, 1) for side in zip(*(tree.item_side() for tree in trees), strict=True)
        )
    memberships, votes = np.zeros((2, len(data.items), weights.shape[1]), np.float32)
    memberships[liked], votes[liked] = weights.cpu().numpy(), cosines.cpu().numpy()
    labels = [tags.names[label].tolist() for label in shared.labeller.labels(weights)]
    return Forest.from_tables(
        csr_array(memberships), votes.copy(), labels, settings.trees, settings.top_n, "sum_sigmoid"
    )
