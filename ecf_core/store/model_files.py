"""A Model as files: the three exported tables, and the votes that turn any history into user weights."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from safetensors import safe_open
from scipy.sparse import csr_array

from ecf_core.arrays import THREADS
from ecf_core.data.dataset import Dataset
from ecf_core.model.forest import Forest, UserRule
from ecf_core.model.model import Model
from ecf_core.model.votes import Votes
from ecf_core.store.data_files import Arrays, save_arrays

ITEM_WEIGHTS = "item_clusters.parquet"
_CSR_PARTS = ("data", "indices", "indptr")
# Without Arrow's own schema, readers see the ids as plain text rather than as categories.
_PARQUET: dict[str, Any] = {"store_schema": False, "use_dictionary": ["user", "item", "cluster"]}


def write_model(model: Model, folder: Path) -> None:
    data, forest = model.data, model.forest
    model.atlas.to_parquet(folder / "clusters.parquet")
    items = _affiliations("item", data.items, forest.item_weights)
    items = items.append_column("membership", pa.array(forest.memberships.data, pa.float32()))
    pq.write_table(items, folder / ITEM_WEIGHTS, **_PARQUET)
    arrays = _vote_arrays(forest.voting) | {
        "trend": forest.trend,
        "top_n": np.array([forest.top_n]),
        "user_starts": _write_user_weights(model, folder),
    }
    save_arrays(arrays, folder / "weights.safetensors", {"user_rule": forest.user_rule})


def _vote_arrays(votes: Votes) -> Arrays:
    """Most of a wide catalogue has no likes and so no vector. Only the others' vectors are stored."""
    voters = np.flatnonzero(votes.vectors.any(1))
    return {
        "voters": voters,
        "vectors": votes.vectors[voters],
        **({} if votes.centres is None else {"centres": votes.centres}),
        **{f"direct_{part}": getattr(votes.direct, part) for part in _CSR_PARTS},
        "decay": np.array(votes.decay),
    }


def _read_votes(arrays: dict[str, NDArray[Any]], shape: tuple[int, int]) -> Votes:
    if "votes" in arrays:  # format 2
        return Votes.from_table(arrays["votes"])
    vectors = np.zeros((shape[0], arrays["vectors"].shape[1]), np.float32)
    vectors[arrays["voters"]] = arrays["vectors"]
    direct = csr_array(tuple(arrays[f"direct_{part}"] for part in _CSR_PARTS), shape)
    return Votes(vectors, arrays.get("centres"), direct, tuple(arrays["decay"].tolist()))


def _write_user_weights(model: Model, folder: Path) -> NDArray[np.int64]:
    """Returns the row at which each user starts."""
    users, counts, first = model.data.users, [np.zeros(1, np.int64)], 0
    with pq.ParquetWriter(folder / "user_clusters.parquet", _schema("user"), **_PARQUET) as out:
        for weights in model.forest.user_weight_batches(model.data.histories):
            out.write_table(_affiliations("user", users[first : first + weights.shape[0]], weights))
            counts.append(np.diff(weights.indptr))
            first += weights.shape[0]
    return np.concatenate(counts).cumsum()


def read_user_weights(folder: Path, n_clusters: int) -> csr_array:
    """Far quicker than working them out again from the histories."""
    with safe_open(folder / "weights.safetensors", "numpy") as file:
        starts = file.get_tensor("user_starts")
    clusters, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    path = folder / "user_clusters.parquet"
    layout = pq.read_metadata(path)
    ends = np.cumsum([layout.row_group(group).num_rows for group in range(layout.num_row_groups)])

    def read_group(group: int) -> None:
        with pq.ParquetFile(path, metadata=layout) as table:
            rows = table.read_row_group(group, ["cluster", "weight"], use_threads=False)
        for whole, part in zip((clusters, weights), rows.columns, strict=True):
            whole[ends[group] - len(rows) : ends[group]] = part.to_numpy()

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(read_group, range(len(ends))))
    starts = starts.astype(np.int32 if starts[-1] < 2**31 else np.int64)
    return csr_array((weights, clusters, starts), (len(starts) - 1, n_clusters))


def read_model(folder: Path, data: Dataset) -> tuple[Forest, pd.DataFrame]:
    """The forest and its atlas."""
    atlas = pd.read_parquet(folder / "clusters.parquet")
    for column in ("tags", "best_known"):
        atlas[column] = [list(values) for values in atlas[column]]
    table = pd.read_parquet(folder / ITEM_WEIGHTS)
    places = (data.items.get_indexer(table["item"]), table["cluster"].to_numpy())
    shape = (len(data.items), len(atlas))
    with safe_open(folder / "weights.safetensors", "numpy") as file:
        arrays = {name: file.get_tensor(name) for name in set(file.keys()) - {"user_starts"}}
        user_rule = cast(UserRule, file.metadata()["user_rule"])
    # Format 2 has no trend, so its weights are the memberships.
    forest = Forest(
        memberships=csr_array((table.get("membership", table["weight"]).to_numpy(), places), shape),
        trend=arrays.get("trend", np.ones(shape[0], np.float32)),
        voting=_read_votes(arrays, shape),
        labels=atlas["tags"].tolist(),
        tree_of=atlas["tree"].to_numpy(),
        top_n=int(arrays["top_n"][0]),
        user_rule=user_rule,
    )
    return forest, atlas


def _schema(kind: str) -> pa.Schema:
    return pa.schema(
        {kind: pa.dictionary(pa.int32(), pa.string()), "cluster": pa.int32(), "weight": pa.float32()}
    )


def _affiliations(kind: str, ids: pd.Index, weights: csr_array) -> pa.Table:
    rows = np.arange(len(ids), dtype=np.int32).repeat(np.diff(weights.indptr))
    names = pa.DictionaryArray.from_arrays(rows, pa.array(ids.tolist(), pa.string()))
    return pa.table([names, weights.indices, weights.data], schema=_schema(kind))
