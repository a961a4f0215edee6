"""The addresses of the items' pictures, if the items file has them."""

import re

import numpy as np
from numpy.typing import NDArray

from ecf_core.data.dataset import Dataset
from ecf_core.model.kept import kept

_ADDRESS = r"(?i)https?://\S+"
_PICTURE_FILE = r"(?i)\.(?:jpe?g|png|gif|webp|avif|svg)(?:[?#]|$)"
_PICTURE_COLUMN = re.compile("image|img|pic|photo|cover|poster|thumb|artwork", re.IGNORECASE)


@kept
def picture_addresses(data: Dataset) -> NDArray[np.object_] | None:
    """One for each item, empty where it has none, from the first column that holds mostly such addresses."""
    for name, column in {} if data.other_columns is None else data.other_columns.items():
        cells = column.fillna("").astype(str).str.strip()
        filled = cells[cells != ""].head(1000)
        pictured = _PICTURE_COLUMN.search(str(name)) or filled.str.contains(_PICTURE_FILE).mean() > 0.5
        if pictured and filled.str.fullmatch(_ADDRESS).mean() > 0.5:
            return cells.where(cells.str.fullmatch(_ADDRESS), "").to_numpy(object)
    return None
