"""Ids are text, compared exactly: 007 is not 7."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ecf_core.data.lookups import counted, is_among, looked_up
from ecf_core.data.reading.numbers import plain_forms
from ecf_core.data.reading.options import Question, ReadOptions
from ecf_core.data.reading.table import NOTHING_MARKERS, Codes, Table
from ecf_core.errors import EcfError

NO_ID = -1

_NOBODY = ("guest", "Guest", "GUEST", "anonymous", "Anonymous", "unknown", "Unknown", "UNKNOWN")
_SCIENTIFIC = r"\d([.,]\d+)?[eE]\+\d\d"
_EXACT_SCIENTIFIC = r"\d(\.\d\d?)?e\+(0[5-9]|1[0-4])"  # how R writes a round number such as 100000
_ZERO_DECIMALS = r"\.0+|,00?"  # but 1,000 is a thousand
_FEWEST_CONTINUED = 0.2


def read_ids(
    table: Table, column: str, drop_zeros: bool = False, are_users: bool = False
) -> tuple[pd.Index, Codes]:
    """The sorted ids, and each row's number among them, or NO_ID where a cell holds nothing."""
    texts, codes = table.distinct(column)
    if not _are_digits(texts).all():
        texts = id_texts(texts.where(~texts.isin(_NOBODY if are_users else ()), ""))
        if (rounded := texts.str.fullmatch(_SCIENTIFIC)).any():
            raise EcfError(
                f"{table.cite(column, rounded[codes])}: an id was stored as a rounded number, so different "
                "ids may have merged. Export that column as text."
            )
    texts = texts.where(~_stand_for_nothing(texts, codes, are_users), "")
    cells = pa.array(without_zeros(texts) if drop_zeros else texts, pa.string())
    ranks = pc.rank(cells, tiebreaker="dense").to_numpy().astype(np.int32) - 1
    firsts = np.zeros(ranks.max(initial=-1) + 1, np.int32)
    firsts[ranks] = np.arange(len(ranks))
    ids = pd.Index(cells.take(firsts).to_pandas(), dtype=str)
    has_blank = int(len(ids) > 0 and ids[0] == "")
    return ids[has_blank:], looked_up(ranks - has_blank, codes)


def id_texts(texts: pd.Index) -> pd.Index:
    """Undoes what tools do to whole numbers. A marker for nothing becomes the empty text."""
    texts = texts.where(~texts.isin(NOTHING_MARKERS), "")
    texts = texts.where(~texts.str.fullmatch("[\uff10-\uff19]+"), plain_forms(texts))  # full-width digits
    if not pc.all(pc.string_is_ascii(pa.array(texts, pa.string()))).as_py():
        # An accent may be typed apart from its letter. An id stays as typed unless it comes both ways.
        composed = texts.str.normalize("NFC")
        texts = texts.where(~is_among(composed, texts), composed)
    if (exact := texts.str.fullmatch(_EXACT_SCIENTIFIC)).any():
        texts = texts.where(~exact, texts.where(exact, "0").map(lambda t: f"{float(t):.0f}"))
    # One missing id makes pandas write a whole column as 1.0, 2.0..., and databases write 1.0000.
    if texts.str.fullmatch(rf"(-?\d+({_ZERO_DECIMALS})?|NA)?").all():
        return texts.str.replace(rf"({_ZERO_DECIMALS})$", "", regex=True)
    return texts


def without_zeros(ids: pd.Index) -> pd.Index:
    return ids.str.replace(r"^0+(\d)", r"\1", regex=True)


def _are_digits(texts: pd.Index) -> NDArray[np.bool_]:
    return np.asarray(pc.ascii_is_decimal(pa.array(texts, pa.string())))


def _stand_for_nothing(texts: pd.Index, codes: Codes, are_users: bool) -> NDArray[np.bool_]:
    """NA, and among users 0 and -1, are ids unless they dwarf every other, as all guests together do."""
    doubtful = np.asarray(texts.isin(["NA", "0", "-1"] if are_users else ["NA"]))
    if not doubtful.any():
        return doubtful
    rows = counted(codes, len(texts))
    others = ~doubtful & (texts != "")
    busiest = rows[others].max(initial=1)
    is_na = (texts == "NA") & (rows > (1 if _are_digits(texts[others]).all() else 2 * busiest))
    return np.asarray(is_na | (doubtful & (rows > 20 * busiest)))


def rows_above(is_blank: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each row, the nearest at or above it that is not blank."""
    return np.maximum.accumulate(np.where(is_blank, 0, np.arange(len(is_blank))))


def continued_rows(table: Table, column: str, blank: NDArray[np.bool_], options: ReadOptions) -> bool:
    """Whether the `blank` rows take the id above, as in a report that prints each id once."""
    if options.blank_ids or np.count_nonzero(blank) < max(2, _FEWEST_CONTINUED * len(blank)) or blank[0]:
        return options.blank_ids == "above" and bool(blank.any())
    filled = table.distinct(column)[1][~blank]
    if np.count_nonzero(counted(filled, filled.max() + 1)) < 0.9 * len(filled):
        return False
    raise Question(
        f"Line {table.lines[blank.argmax()]:,} of {table.name} and {blank.sum() - 1:,} more have nothing "
        f'under {column!r}. Set `blank_ids="above"` if they go with the id above them, or '
        '`blank_ids="skip"` to leave them out.',
        "blank_ids",
        ("above", "skip"),
    )
