"""A Dataset as files, so that a run can be retrained with nothing but its own folder."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.data.report import Report

Arrays = dict[str, NDArray[np.generic]]


def save_arrays(arrays: Arrays, path: Path, notes: dict[str, str] | None = None) -> None:
    try:
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, path, notes)
    except SafetensorError as error:  # how it reports a full disk
        raise OSError(str(error)) from error
    path.chmod(path.parent.stat().st_mode & 0o666)  # it makes its files private, unlike the rest of the run


def write_data(data: Dataset, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"user": data.users}).to_parquet(folder / "users.parquet")
    cells = {} if data.tag_cells is None else {"tag_cell": data.tag_cells}
    pd.DataFrame({"item": data.items, "title": data.titles, **cells}).to_parquet(folder / "items.parquet")
    pd.DataFrame({"tag": data.tags}).to_parquet(folder / "tags.parquet")
    if data.other_columns is not None:
        data.other_columns.reset_index(drop=True).to_parquet(folder / "item_columns.parquet")
    arrays: Arrays = {} if data.like_times is None else {"like_times": data.like_times}
    for name in ("likes", "dislikes", "item_tags"):
        array = getattr(data, name)
        arrays |= {
            f"{name}.indptr": array.indptr,
            f"{name}.indices": array.indices.astype(np.int32, copy=False),
        }
    save_arrays(arrays, folder / "data.safetensors")
    (folder / "report.json").write_text(data.report.model_dump_json(indent=1), encoding="utf-8")


def read_data(folder: Path, name: str) -> Dataset:
    users, items, tags = (pd.read_parquet(folder / f"{kind}.parquet") for kind in ("users", "items", "tags"))
    arrays = load_file(folder / "data.safetensors")
    other_columns = folder / "item_columns.parquet"

    def marks(kind: str, height: int, width: int) -> csr_array:
        columns = arrays[f"{kind}.indices"]
        return csr_array(
            (np.ones(len(columns), np.float32), columns, arrays[f"{kind}.indptr"]), (height, width)
        )

    return Dataset(
        name=name,
        users=pd.Index(users["user"].array),
        items=pd.Index(items["item"].array),
        tags=pd.Index(tags["tag"].array),
        titles=pd.Index(items["title"].array),
        likes=marks("likes", len(users), len(items)),
        dislikes=marks("dislikes", len(users), len(items)),
        item_tags=marks("item_tags", len(items), len(tags)),
        like_times=arrays.get("like_times"),
        other_columns=pd.read_parquet(other_columns) if other_columns.exists() else None,
        tag_cells=pd.Index(items["tag_cell"].array) if "tag_cell" in items else None,
        report=Report.model_validate_json((folder / "report.json").read_bytes()),
    )
