"""A Dataset as files, so that a run can be retrained or updated with nothing but its own folder."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.data.events import Events, Log, are_dates
from ecf_core.data.original_items import FileForm, OriginalItems
from ecf_core.data.reading.options import NO_COLUMN
from ecf_core.data.report import Report, TagColumn
from ecf_core.data.tag_set import TagSet

Arrays = dict[str, NDArray[np.generic]]

DATA_FILES = (
    *("users.parquet", "items.parquet", "tags.parquet", "item_columns.parquet", "item_tags.parquet"),
    *("derived_tags.parquet", "unmerged_tags.parquet", "other_users.parquet", "other_items.parquet"),
    *("data.safetensors", "report.json", "original_items", "original_items.json", "original_rows.parquet"),
)


def save_arrays(arrays: Arrays, path: Path, notes: dict[str, str] | None = None) -> None:
    try:
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, path, notes)
    except SafetensorError as error:  # how it reports a full disk
        raise OSError(str(error)) from error
    path.chmod(path.parent.stat().st_mode & 0o666)  # it makes its files private, unlike the rest of the run


def write_data(data: Dataset, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    cells = {} if data.tag_cells is None else {"tag_cell": data.tag_cells}
    label_pairs = data.label_tags.pairs()
    tables = {
        "users": pd.DataFrame({"user": data.users}),
        "items": pd.DataFrame({"item": data.items, "title": data.titles, **cells}),
        "tags": pd.DataFrame({"tag": data.tags, "source": data.own_tags.sources}),
        "item_tags": label_pairs.assign(item=data.items[label_pairs["item"]]),
    }
    arrays: Arrays = {"dated": np.array([data.dated])}
    for name in ("likes", "dislikes", "item_tags"):
        arrays |= _pattern(name, getattr(data, name))
    if data.like_times is not None:
        arrays["like_times"] = data.like_times
    if data.like_rows is not None:
        arrays |= {f"like_rows.{name}": array for name, array in data.like_rows.arrays.items()}
    if (log := data.other_rows) is not None:
        arrays |= {f"other_rows.{name}": array for name, array in log.rows.arrays.items()}
        tables |= {
            "other_users": log.user_ids.to_frame(name="user"),
            "other_items": log.item_ids.to_frame(name="item"),
        }
    for name in ("derived_tags", "unmerged_tags"):
        if (tags := getattr(data, name)) is not None:
            arrays |= _pattern(name, tags.items)
            tables[name] = pd.DataFrame({"tag": tags.names, "source": tags.sources})
    if data.other_columns is not None:
        tables["item_columns"] = data.other_columns
    if original := data.original_items:
        tables["original_rows"] = original.rows
        (folder / "original_items").write_bytes(original.content)
        about = {"name": original.name, "form": original.form.model_dump()}
        (folder / "original_items.json").write_text(json.dumps(about, indent=1), encoding="utf-8")
    for name, table in tables.items():
        table.reset_index(drop=True).to_parquet(folder / f"{name}.parquet")
    save_arrays(arrays, folder / "data.safetensors")
    (folder / "report.json").write_text(data.report.model_dump_json(indent=1), encoding="utf-8")


def _pattern(name: str, marks: csr_array) -> Arrays:
    return {f"{name}.indptr": marks.indptr, f"{name}.indices": marks.indices.astype(np.int32, copy=False)}


def read_data(folder: Path, name: str) -> Dataset:
    arrays = load_file(folder / "data.safetensors")
    report = Report.model_validate_json((folder / "report.json").read_bytes())

    def table(kind: str) -> pd.DataFrame:
        return pd.read_parquet(folder / f"{kind}.parquet")

    def marks(kind: str, width: int) -> csr_array:
        columns, starts = arrays[f"{kind}.indices"], arrays[f"{kind}.indptr"]
        return csr_array((np.ones(len(columns), np.float32), columns, starts), (len(starts) - 1, width))

    def events(kind: str) -> Events | None:
        found = {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{kind}.")}
        return Events(**found) if found else None

    def tag_set(kind: str) -> TagSet | None:
        if f"{kind}.indptr" not in arrays:
            return None
        rows = table(kind)
        return TagSet(_index(rows["tag"]), marks(kind, len(rows)), _index(rows["source"]))

    items, tags, other_rows, log = table("items"), table("tags"), events("other_rows"), None
    if other_rows is not None:
        log = Log(_index(table("other_users")["user"]), _index(table("other_items")["item"]), other_rows)
    if "source" not in tags:
        report = _from_format_2(report)
        tags["source"] = report.tag_columns[0].name
    return Dataset(
        name=name,
        users=_index(table("users")["user"]),
        items=_index(items["item"]),
        tags=_index(tags["tag"]),
        titles=_index(items["title"]),
        likes=marks("likes", len(items)),
        dislikes=marks("dislikes", len(items)),
        item_tags=marks("item_tags", len(tags)),
        like_times=arrays.get("like_times"),
        other_columns=table("item_columns") if (folder / "item_columns.parquet").exists() else None,
        tag_cells=_index(items["tag_cell"]) if "tag_cell" in items else None,
        report=report,
        dated=bool(arrays["dated"][0]) if "dated" in arrays else are_dates(arrays.get("like_times")),
        like_rows=events("like_rows"),
        other_rows=log,
        tag_sources=dict(zip(tags["tag"].tolist(), tags["source"].tolist(), strict=True)),
        derived_tags=tag_set("derived_tags"),
        unmerged_tags=tag_set("unmerged_tags"),
        original_items=_read_original(folder),
    )


def _from_format_2(report: Report) -> Report:
    """It had one tags column, and kept the choices that an update needs only in the report's sentences."""
    text = "\n".join([*(step.name for step in report.steps), *report.notes])
    options: dict[str, Any] = {}
    for option, kind, pattern in (
        ("k_core", int, r"^(\d+)-core$"),
        ("min_tag_items", int, r"^Tags left out for having under ([\d,]+) items"),
        ("min_rating", float, r" (\S+) or more is a like \("),
    ):
        if found := re.search(pattern, text, re.MULTILINE):
            options[option] = kind(found[1].replace(",", ""))
    if "every row is a like" in text and "that are not used" in text:
        options["value_column"] = NO_COLUMN
    form = {"joiner": report.tag_joiner} if report.tag_joiner else {"form": "list"}
    only = TagColumn.model_validate({"name": report.columns.get("tags_column", "tags"), **form})
    return report.model_copy(update={"tag_columns": (only,), "options": options})


def _index(column: pd.Series) -> pd.Index:
    return pd.Index(column.array, dtype=str)


def _read_original(folder: Path) -> OriginalItems | None:
    if not (folder / "original_items").exists():
        return None
    about = json.loads((folder / "original_items.json").read_bytes())
    content, rows = (
        (folder / "original_items").read_bytes(),
        pd.read_parquet(folder / "original_rows.parquet"),
    )
    return OriginalItems(about["name"], content, FileForm(**about["form"]), rows)
