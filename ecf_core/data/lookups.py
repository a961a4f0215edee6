"""Operations on millions of rows or ids, for which NumPy and pandas are slow or make large copies."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_ROWS_AT_ONCE = 100_000  # NumPy first widens 32-bit numbers, and a small copy stays in the cache


def _pieces(*parts: np.ndarray) -> Iterator[np.ndarray]:
    return (
        part[start : start + _ROWS_AT_ONCE] for part in parts for start in range(0, len(part), _ROWS_AT_ONCE)
    )


def looked_up(values: np.ndarray, *places: NDArray[np.integer]) -> np.ndarray:
    """`values[places]`, for places that may come in several parts."""
    if values.strides == (0,) and len(values):  # a constant takes no memory
        return np.broadcast_to(values[0], sum(map(len, places)))
    found, start = np.empty(sum(map(len, places)), values.dtype), 0
    for piece in _pieces(*places):
        values.take(piece, out=found[start : (start := start + len(piece))], mode="wrap")
    return found


def counted(numbers: NDArray[np.integer], size: int) -> NDArray[np.intp]:
    """How often each number below `size` occurs."""
    counts = np.zeros(size, np.intp)
    for piece in _pieces(numbers):
        np.add.at(counts, piece, 1)
    return counts


def is_among(ids: pd.Index | pd.Series, others: pd.Index) -> NDArray[np.bool_]:
    """`ids.isin(others)`, which makes a Python object of each of the others."""
    return np.asarray(pc.is_in(pa.array(ids, pa.large_string()), pa.array(others, pa.large_string())))
