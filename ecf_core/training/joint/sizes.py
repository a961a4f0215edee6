"""How large the `joint` recipe's trees, vectors and batches are, for data of a given size."""

import math
from typing import Any

import numpy as np

from ecf_core.data.dataset import Dataset
from ecf_core.settings import MOST_CLUSTERS
from ecf_core.training.joint.examples import MOST_SHOWN, MOST_TARGETS

ITEMS_PER_CLUSTER = 4  # in the largest tree
LEAST_CLUSTERS, BROAD_CLUSTERS = 8, 32
# Every user is weighed against every cluster, so very many users get smaller trees.
MOST_USER_CLUSTER_PAIRS, ALWAYS_AFFORDED = 2 * 10**8, 512
ITEMS_PER_DIMENSION, LEAST_DIMENSIONS, MOST_DIMENSIONS = 20, 32, 128
LEAST_STEPS = 10  # of an epoch
# Every step touches every item, so a wide catalogue has larger batches.
ITEMS_PER_EXAMPLE, BATCH_LIMITS, MOST_LIKES = 12, (2048, 8192), 2**19
BASKETS_PER_EXAMPLE = 5  # an epoch cuts every user once, or one basket in this many if that is more
LONGEST_EPOCH = 400_000  # examples
SAMPLED_USERS = 1000
MOST_EPOCHS, EXAMPLES_WANTED = 13, 150_000
FEW_LIKES, MANY_LIKES = 50_000, 400_000
UPDATE_SHARE = 0.3  # of a fresh fit's epochs


def automatic_values(data: Dataset, continues: bool) -> dict[str, Any]:
    items, (steps, batch_size) = int(np.count_nonzero(data.popularity)), epoch_shape(data)
    afforded = max(MOST_USER_CLUSTER_PAIRS // len(data.users), ALWAYS_AFFORDED)
    clusters = min(items // ITEMS_PER_CLUSTER, MOST_CLUSTERS, afforded)
    epochs = min(MOST_EPOCHS, max(round(EXAMPLES_WANTED / (steps * batch_size)), 1))
    smallness = float(np.interp(np.log(data.likes.nnz), np.log([FEW_LIKES, MANY_LIKES]), [1, 0]))
    # A cut at a basket gives the same example every time, which calls for more noise than a random one.
    # An update is too short to learn them by heart.
    timed_noise = 1.5 if continues else 3.0
    return {
        "clusters": max(clusters, LEAST_CLUSTERS),
        "dimensions": min(max(items // ITEMS_PER_DIMENSION, LEAST_DIMENSIONS), MOST_DIMENSIONS),
        # Little data is soon learned by heart, so more of it is hidden. Its clusters overlap more, too.
        "hidden_share": round(0.38 + 0.24 * smallness, 2),
        "reason_weight": round(0.05 + 0.02 * smallness, 3),
        "noise": 1.15 if data.like_times is None else timed_noise,
        "epochs": math.ceil(epochs * UPDATE_SHARE) if continues else epochs,
    }


def tree_sizes(trees: int, clusters: int, items: int) -> list[int]:
    """From a few dozen broad tastes up to `clusters` niches, in equal ratios."""
    broadest = min(clusters, BROAD_CLUSTERS, max(items // 16, LEAST_CLUSTERS))
    return np.geomspace(clusters, broadest, trees)[::-1].round().astype(int).tolist()


def epoch_shape(data: Dataset) -> tuple[int, int]:
    """The steps of an epoch, and the examples of each step. Neither depends on the machine."""
    users = int(np.count_nonzero(np.diff(data.likes.indptr)))
    examples, length = users, data.likes.nnz / users
    if data.like_times is not None:
        examples = max(users, round(_count_baskets(data) / BASKETS_PER_EXAMPLE))
        length = min(length, MOST_SHOWN + MOST_TARGETS)
    examples = min(examples, LONGEST_EPOCH)
    likes = examples * length
    largest = np.clip(np.count_nonzero(data.popularity) // ITEMS_PER_EXAMPLE, *BATCH_LIMITS)
    steps = max(LEAST_STEPS, math.ceil(examples / largest), math.ceil(likes / MOST_LIKES))
    return steps, math.ceil(examples / steps)


def _count_baskets(data: Dataset) -> float:
    """Estimated from an even sample of the users."""
    assert data.like_times is not None
    starts, times = data.likes.indptr, data.like_times
    users = np.flatnonzero(np.diff(starts))
    sample = [times[starts[user] : starts[user + 1]] for user in users[:: len(users) // SAMPLED_USERS + 1]]
    return len(times) * sum(len(np.unique(each)) for each in sample) / sum(map(len, sample))
