"""Numbers as people write them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_YES, _NO = "true yes y t x ja oui si sí sim да 是 はい 👍", "false no n f nein non nee não нет 否 いいえ"
_WORDS = dict.fromkeys(_YES.split(), "1") | dict.fromkeys(_NO.split(), "0") | {"👎": "-1"}
_WORDS |= {"★" * stars + "☆" * rest: str(stars) for stars in range(1, 6) for rest in (0, 5 - stars)}
_OF_A_SCALE = r"^([\d.,]+) ?(?:(?:/|out of) ?(?:5|10|100))? ?(?:stars?|%)?$"
_IN_THOUSANDS = r"[-+]?\d{1,3}(" + "[.,' ’\xa0\u202f]" + r"\d{3})+([.,]\d+)?"


def plain_forms(texts: pd.Index) -> pd.Index:
    """Full-width digits and signs as the usual ones."""
    return pd.Index(pc.utf8_normalize(pa.array(texts, pa.string()), "NFKC").to_pandas(), dtype=str)


def to_numbers(texts: pd.Index) -> NDArray[np.float64]:
    """NaN where there is no number. Yes and no are 1 and 0, and a lone comma is a decimal comma."""
    numbers = pd.Series(plain_forms(texts)).str.lower().replace(_WORDS).str.replace("−", "-")
    numbers = numbers.str.replace(r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2", regex=True)  # accountants' minus
    numbers = numbers.str.replace(_OF_A_SCALE, r"\1", regex=True)
    grouped = numbers.str.fullmatch(_IN_THOUSANDS) & ~numbers.str.fullmatch(r"[-+]?\d+[.,]\d+")
    numbers[grouped] = numbers[grouped].str.replace(r"[^\d](\d{3})", r"\1", regex=True)
    found = pd.to_numeric(numbers.str.replace(",", "."), errors="coerce").to_numpy(float)
    return np.where(np.isfinite(found), found, np.nan)


def to_amounts(texts: pd.Index) -> NDArray[np.float64]:
    """Prices and counts: a currency is passed over, and 1,234 is over a thousand."""
    bare = plain_forms(texts).str.replace(
        r"^(?:[A-Z]{0,3}[$£€¥₹₽₩]|[A-Z]{3} ) ?|\s?(?:[$£€¥₹₽₩円]|[A-Z]{3}|kr|zł)$", "", regex=True
    )
    return to_numbers(bare.str.replace(r"^(-?[1-9]\d{0,2}),(\d{3})$", r"\1\2", regex=True))
