"""Frames, Parquet and JSON have typed cells. Here they become the text that a CSV file would hold."""

import json
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from ecf_core.data.dataset import EXACT_BELOW, id_text
from ecf_core.data.original_items import FileForm
from ecf_core.data.reading import limits
from ecf_core.data.reading.header import column_names
from ecf_core.data.reading.table import Loader, Table
from ecf_core.errors import EcfError

_WIDE_CELL = 2000  # bytes
_BATCH_ROWS = 65_536
_PLAIN_TEXT_BATCH_ROWS = 512  # text with no dictionary has no size that is known in advance


def cell_text(cell: object) -> str:
    if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
        members = sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell
        members = [m if isinstance(m, dict | list | tuple) else cell_text(m) for m in members]
        return json.dumps(members, default=str, ensure_ascii=False)
    if isinstance(cell, dict):
        return json.dumps(
            {str(k): v for k, v in cell.items() if v is not None}, default=str, ensure_ascii=False
        )
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if pd.isna(cell) else id_text(cell)


def as_text(cells: Any) -> pa.ChunkedArray:
    """7.0 becomes "7", and a missing value the empty text. A column of whole numbers stays as it is."""
    try:
        typed = cells if isinstance(cells, pa.Array | pa.ChunkedArray) else pa.array(cells, from_pandas=True)
        if pa.types.is_signed_integer(typed.type):
            return pa.chunked_array(typed)
        if pa.types.is_dictionary(typed.type):
            if pa.types.is_string(typed.type.value_type):
                return pa.chunked_array(typed.cast(pa.dictionary(pa.int32(), pa.string())))
            typed = typed.cast(typed.type.value_type)
        text = typed.cast(pa.string())
        if pa.types.is_floating(typed.type):
            numbers = typed.cast(pa.float64())
            whole = pc.and_(pc.equal(pc.floor(numbers), numbers), pc.less(pc.abs(numbers), EXACT_BELOW))
            text = pc.if_else(whole, numbers.cast(pa.int64(), safe=False).cast(pa.string()), text)
    except (pa.ArrowException, OverflowError):  # lists, and columns of mixed types
        values = cells.to_pylist() if isinstance(cells, pa.Array | pa.ChunkedArray) else cells
        text = pa.array([cell_text(cell) for cell in values], pa.string())
    return pa.chunked_array(text.fill_null(""))


def _table(name: str, labels: list[Any], columns: list[Any], rows: int, form: FileForm | None) -> Table:
    limits.check(len(labels), limits.COLUMNS, f"{name} has", "columns", "Keep the tags in one column.")
    names = column_names([str(label).strip() for label in labels])
    positions = {label: place for place, label in enumerate(names) if not label.startswith("__index_level_")}
    form = form and form.model_copy(update={"positions": positions})
    lines = np.arange(1, rows + 1, dtype=np.int32)
    return Table(name, {label: columns[place] for label, place in positions.items()}, lines, form)


def read_frame(name: str, frame: Any) -> Table:
    """A pandas frame, or any other that Arrow can take, such as a Polars frame."""
    if not isinstance(frame, pd.DataFrame):
        rows = pa.table(frame)
        return _table(name, rows.column_names, list(map(as_text, rows.columns)), len(rows), None)
    if any(level is not None for level in frame.index.names):  # a named index holds ids
        frame = frame.reset_index([n for n in frame.index.names if n is not None and n not in frame.columns])
    return _table(name, list(frame.columns), [as_text(cells) for _, cells in frame.items()], len(frame), None)


def read_json(path: Path, name: str, encoding: str, most_rows: int | None) -> Table:
    """One record on each line, or one array of records. A field's type may differ between records."""
    parts = []
    with path.open(encoding="utf-8-sig" if encoding == "utf_8" else encoding) as file:
        is_array = file.read(99).lstrip().startswith("[")
        file.seek(0)
        records = islice(json.load(file) if is_array else map(json.loads, filter(str.strip, file)), most_rows)
        while batch := list(islice(records, _BATCH_ROWS)):
            if not all(isinstance(record, dict) for record in batch):
                raise EcfError(f'{name} has JSON that is not a record. Write each row as {{"user": ...}}.')
            frame = pd.DataFrame(batch, dtype=object)
            parts.append(
                pa.table({str(field): as_text(cells).cast(pa.string()) for field, cells in frame.items()})
            )
    rows = pa.concat_tables(parts, promote_options="default")
    return _table(name, rows.column_names, rows.columns, len(rows), FileForm(kind="json", encoding=encoding))


def read_feather(path: Path, name: str) -> Table:
    batches, size = [], 0
    with pa.OSFile(str(path)) as file, pa.ipc.open_file(file) as reader:
        for batch in map(reader.get_batch, range(reader.num_record_batches)):
            limits.check(size := size + batch.nbytes, limits.UNPACKED_BYTES, f"{name} unpacks to", "bytes")
            batches.append(batch)
        return read_frame(name, pa.Table.from_batches(batches, reader.schema))


def read_parquet(path: Path, name: str) -> Table:
    """A file, or a folder of them. Nothing is decoded until it is used."""
    partitioning = "hive" if path.is_dir() else None
    about = [part.metadata for part in ds.dataset(path, format="parquet").get_fragments()]
    limits.check(rows := sum(part.num_rows for part in about), limits.ROWS, f"{name} has", "rows")
    groups = [part.row_group(group) for part in about for group in range(part.num_row_groups)]
    chunks = [group.column(column) for group in groups for column in range(group.num_columns)]
    plain = {
        c.path_in_schema for c in chunks if c.physical_type == "BYTE_ARRAY" and not c.has_dictionary_page
    }
    encoded = {c.path_in_schema for c in chunks if c.physical_type == "BYTE_ARRAY"} - plain
    form = ds.ParquetFileFormat(ds.ParquetReadOptions(dictionary_columns=encoded))
    files = ds.dataset(path, format=form, partitioning=partitioning)
    spent: dict[str, int] = {}

    def load(column: str, most_rows: int | None) -> pa.ChunkedArray:
        own = [c for c in chunks if c.path_in_schema == column or c.path_in_schema.startswith(f"{column}.")]
        stated = sum(max(c.total_uncompressed_size, 4 * c.num_values) for c in own)
        size = _PLAIN_TEXT_BATCH_ROWS if any(c.path_in_schema in plain for c in own) else _BATCH_ROWS
        parts, count, spent[column] = [], 0, 0
        if most_rows and stated > _WIDE_CELL * rows > 0:
            return _too_wide(min(rows, most_rows))
        limits.check(stated, limits.UNPACKED_BYTES, f"{name} unpacks to", "bytes")
        for batch in files.to_batches(
            columns=[column], batch_size=size, batch_readahead=0, fragment_readahead=0
        ):
            cells = batch[0][: most_rows and most_rows - count]
            if most_rows and _decoded_bytes(cells) > _WIDE_CELL * len(cells):
                return _too_wide(min(rows, most_rows))
            spent[column] += _decoded_bytes(cells)
            limits.check(sum(spent.values()), limits.UNPACKED_BYTES, f"{name} unpacks to", "bytes")
            parts += as_text(cells).chunks
            if (count := count + len(cells)) == most_rows:
                break
        return pa.chunked_array(parts, None if parts else pa.string())

    columns: dict[str, pa.ChunkedArray | Loader] = {
        column: partial(load, column) for column in files.schema.names
    }
    for index in (files.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"]:  # pandas keeps evenly spaced ids in a note alone
            columns[index["name"]] = as_text(index["start"] + index["step"] * np.arange(rows))
    return _table(name, list(columns), list(columns.values()), rows, FileForm(kind="parquet"))


def _too_wide(rows: int) -> pa.ChunkedArray:
    """In place of a sample of documents or vectors, which are not worth decoding to judge them."""
    return pa.chunked_array(pa.repeat("…" * 500, rows))


def _decoded_bytes(cells: pa.Array) -> int:
    """A dictionary lets a file of 8 KB hold gigabytes."""
    if pa.types.is_dictionary(cells.type) and not pa.types.is_primitive(cells.type.value_type):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    if pa.types.is_struct(cells.type):
        return sum(map(_decoded_bytes, cells.flatten()))
    return _decoded_bytes(pc.list_flatten(cells)) if pa.types.is_list(cells.type) else int(cells.nbytes)
