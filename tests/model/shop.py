"""A shop small enough to work out by hand, with dates, repeats, a trend, prices and brands."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.model.forest import Forest
from ecf_core.model.model import Model
from ecf_core.model.recommender import Recommender
from ecf_core.model.votes import Votes
from ecf_core.training.atlas import chart_clusters

ITEMS = [  # id, tags, brand, price, memberships of "kitchen" and "garden", trend
    ("cup", "kitchen|china", "Acme", "4", (2, 0), 1),
    ("hoe", "garden", "Bolt", "12", (0, 2), 1),
    ("jug", "kitchen|china", "Acme", "£9.50", (3, 0), 1),
    ("mug", "kitchen|china", "Acme", "5", (2, 0), 1),
    ("pan", "kitchen", "Bolt", "30", (1, 0), 1),
    ("rake", "garden", "", "", (0, 1), 2.5),
    ("sled", "winter", "Cole", "80", (0, 0), 1),
]
ORDERS = [
    *[("ann", "cup", day) for day in ("01", "02", "03")],
    ("ann", "hoe", "20"),
    ("bob", "jug", "01"),
    ("bob", "mug", "01"),
    ("cy", "pan", "02"),
    ("cy", "jug", "03"),
    *[("gus", item, "05") for item in ("cup", "mug", "pan")],
    *[("hal", item, "05") for item in ("jug", "cup", "mug")],
    ("kit", "jug", "05"),
    *[(user, "rake", "20") for user in ("di", "eve", "flo", "ida", "jo")],
]


def shop():
    """An item votes 6 for its own cluster, and the n-th latest like counts 1/n."""
    items = pd.DataFrame([row[:4] for row in ITEMS], columns=["item", "tags", "brand", "price"])
    orders = pd.DataFrame(
        [(u, i, f"2024-03-{day}") for u, i, day in ORDERS], columns=["user", "item", "time"]
    )
    data = ecf.read_dataset(orders, items.assign(title=items["item"].str.title()), tags_column="tags")
    memberships = np.array([row[4] for row in ITEMS], np.float32)
    votes = Votes(6 * np.sign(memberships), None, csr_array(memberships.shape, dtype=np.float32), (1.0, 1.0))
    trend, labels = np.array([row[5] for row in ITEMS], np.float32), [["kitchen", "china"], ["garden"]]
    forest = Forest(csr_array(memberships), trend, votes, labels, np.zeros(2, int), 2, "mean_relu")
    return Recommender(model=Model(data=data, forest=forest, atlas=chart_clusters(data, forest)))


def scored(table):
    return list(zip(table["item"], table["score"], strict=True))
