"""The collaborative denoising autoencoder: rebuild a whole history from half of it."""

import math
from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from ecf_core.baselines.factorisation import FLOATS_PER_PARAMETER, START_SPREAD
from ecf_core.baselines.interface import Baseline, BaselineModel, Hyperparameter, TrainingData
from ecf_core.training.backbones import Embeddings, random_table
from ecf_core.training.early_stopping import Learner, Schedule, numpy_scorer, train_side_by_side
from ecf_core.training.sparse import Pattern

HIDDEN_SIZE, DROPOUT = 100, 0.5  # A.3
USERS_PER_STEP = 128
LEARNING_RATE = 0.003


class UserBatches:
    def __init__(self, data: TrainingData) -> None:
        self.n_users, self.random = data.likes.shape[0], data.generator()

    def __len__(self) -> int:
        return math.ceil(self.n_users / USERS_PER_STEP)

    def __iter__(self) -> Iterator[Tensor]:
        order = torch.randperm(self.n_users, generator=self.random, device=self.random.device)
        return iter(order.split(USERS_PER_STEP))


class CDAE(Learner):
    def __init__(self, data: TrainingData, penalty: float) -> None:
        super().__init__()
        self.likes, self.penalty, self.random = data.likes, penalty, data.generator()
        n_users, n_items = self.likes.shape
        data.require(FLOATS_PER_PARAMETER * (n_users + 3 * n_items) * HIDDEN_SIZE)
        self.encoder = Embeddings(self.likes.shape, HIDDEN_SIZE, START_SPREAD, self.random)
        self.hidden_bias = nn.Parameter(torch.zeros(HIDDEN_SIZE, device=data.device))
        self.decoder = random_table(n_items, HIDDEN_SIZE, START_SPREAD, self.random)
        shares = torch.tensor(self.likes.sum(axis=0) / n_users, dtype=torch.float32, device=data.device)
        self.item_bias = nn.Parameter(shares.logit(1e-5))

    def logits(self, users: Tensor, dropout: float) -> tuple[Tensor, Pattern]:
        history = Pattern.of(self.likes[users.cpu().numpy()], users.device)
        kept = torch.rand(len(history.columns), generator=self.random, device=users.device) >= dropout
        encoded = history.times(kept / (1 - dropout), self.encoder.items)
        hidden = (encoded + self.encoder.users.index_select(0, users) + self.hidden_bias).tanh()
        return torch.addmm(self.item_bias, hidden, self.decoder.T), history

    def loss(self, batch: Tensor) -> Tensor:
        logits, history = self.logits(batch, DROPOUT)
        log_loss = softplus(logits).sum() - logits[history.rows, history.columns].sum()
        lengths = sum((table * table).sum() for table in (*self.encoder(), self.decoder))
        return log_loss / len(batch) + self.penalty / self.likes.shape[0] * lengths / 2

    def scorer(self) -> Callable[[Tensor], Tensor]:
        return lambda users: self.logits(users, dropout=0)[0]


def fit(data: TrainingData, penalty: float) -> BaselineModel:
    model = CDAE(data, penalty)
    train_side_by_side(
        [model], UserBatches(data), data.validation_ndcg, Schedule(LEARNING_RATE), data.on_progress
    )
    return BaselineModel(numpy_scorer(model), model.decoder.detach().cpu().numpy())


BASELINE = Baseline(fit, {"penalty": Hyperparameter((1, 3, 10, 30, 100, 300, 1000), 30)})
