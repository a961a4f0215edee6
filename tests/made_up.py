"""Made-up data with planted tastes, and a forest small enough to work out by hand."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.model.forest import Forest
from ecf_core.model.model import Model
from ecf_core.training.atlas import chart_clusters

STYLES = ["jazz", "folk", "metal", "soul", "techno", "opera"]
MOODS = ["calm", "loud", "sad", "happy"]
QUICK = ecf.Settings(trees=3, clusters=8, top_m=2, top_n=4, dimensions=8, epochs=6, device="cpu")


def planted_tables(users=240, per_style=20, seed=0):
    """Each user likes two styles. Item `jazz-3` is tagged with its style and with a random mood."""
    random = np.random.default_rng(seed)
    items = pd.DataFrame(
        [
            (f"{style}-{number}", f"Record {place * per_style + number}", f"{style}|{random.choice(MOODS)}")
            for place, style in enumerate(STYLES)
            for number in range(per_style)
        ],
        columns=["item", "title", "tags"],
    )
    likes = [
        (f"u{user}", f"{style}-{number}")
        for user in range(users)
        for style in random.choice(STYLES, 2, replace=False)
        for number in random.choice(per_style, random.integers(4, 12), replace=False)
    ]
    return pd.DataFrame(likes, columns=["user", "item"]), items


def dataset(histories, tags=None):
    """From {"user": "a b c"} and {"a": "jazz|folk"}."""
    likes = [(user, item) for user, items in histories.items() for item in items.split()]
    tags = tags or {item: STYLES[place % 3] for place, item in enumerate(sorted({i for _, i in likes}))}
    items = pd.DataFrame(
        {"item": list(tags), "title": [i.upper() for i in tags], "tags": list(tags.values())}
    )
    return ecf.read_dataset(pd.DataFrame(likes, columns=["user", "item"]), items)


def tiny_model():
    """One tree of three clusters; a user keeps the best two."""
    data = dataset(
        {"ann": "a b", "bob": "c", "cy": "c d", "di": "e"},
        {"a": "jazz", "b": "jazz|soul", "c": "folk|soul", "d": "jazz|folk", "e": "metal"},
    )
    weights = np.array([[2, 0, 0], [1, 1, 0], [1, 4, 0], [4, 0.5, 1], [0, 0, 3]], np.float32)
    votes = np.array([[3, -1, 0], [1, 2, 0.5], [0, 2, -1], [2, 0, 0], [-1, -1, 2]], np.float32)
    forest = Forest.from_tables(
        csr_array(weights), votes, [["jazz", "soul"], ["soul", "folk"], ["metal"]], 1, 2, "mean_relu"
    )
    return Model(data=data, forest=forest, atlas=chart_clusters(data, forest))


def dated_likes(users=400, seed=0):
    """Over 2024, each user likes one style and then another, a record a day. See `planted_tables`."""
    random, likes = np.random.default_rng(seed), []
    for user in range(users):
        styles, start = random.choice(STYLES, 2, replace=False), random.integers(350)
        items = [f"{style}-{number}" for style in styles for number in random.choice(20, 7, replace=False)]
        likes += [(f"u{user}", item, start + day) for day, item in enumerate(items)]
    table = pd.DataFrame(likes, columns=["user", "item", "time"])
    return table.assign(time=pd.to_datetime(table["time"], unit="D", origin="2024-01-01"))
