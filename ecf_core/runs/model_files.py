"""A Model as files: the three exported tables, and the votes that turn any history into user weights."""

from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors import safe_open
from safetensors.numpy import save
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.serving.forest import Forest, UserRule
from ecf_core.serving.model import Model
from ecf_core.serving.ranking import in_batches


def write_model(model: Model, folder: Path) -> None:
    data, forest = model.data, model.forest
    model.atlas.to_parquet(folder / "clusters.parquet")
    items = _affiliations("item", data.items, forest.item_weights)
    pq.write_table(items, folder / "item_clusters.parquet")
    with pq.ParquetWriter(
        folder / "user_clusters.parquet", items.schema.set(0, pa.field("user", pa.string()))
    ) as out:
        for users in in_batches(np.arange(len(data.users)), forest.n_clusters):
            weights = csr_array(forest.user_weights(data.likes[users]))
            out.write_table(_affiliations("user", data.users[users], weights))
    arrays = {"votes": forest.votes, "top_n": np.array([forest.top_n])}
    (folder / "weights.safetensors").write_bytes(save(arrays, {"user_rule": forest.user_rule}))


def read_model(folder: Path, data: Dataset) -> tuple[Forest, pd.DataFrame]:
    """The forest and its atlas. User weights follow from the histories, so their table is not read."""
    atlas = pd.read_parquet(folder / "clusters.parquet")
    for column in ("tags", "best_known"):
        atlas[column] = [list(values) for values in atlas[column]]
    table = pd.read_parquet(folder / "item_clusters.parquet")
    places = (data.items.get_indexer(table["item"]), table["cluster"].to_numpy())
    with safe_open(folder / "weights.safetensors", "numpy") as file:
        forest = Forest(
            item_weights=csr_array((table["weight"].to_numpy(), places), (len(data.items), len(atlas))),
            votes=file.get_tensor("votes"),
            labels=atlas["tags"].tolist(),
            trees=int(atlas["tree"].max()) + 1,
            top_n=int(file.get_tensor("top_n")[0]),
            user_rule=cast(UserRule, file.metadata()["user_rule"]),
        )
    return forest, atlas


def _affiliations(kind: str, ids: pd.Index, weights: csr_array) -> pa.Table:
    entries = weights.tocoo()
    names = pa.array(ids.tolist(), pa.string()).take(entries.row)
    return pa.table({kind: names, "cluster": entries.col.astype(np.int32), "weight": entries.data})
