"""Numbers as people write them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_WORDS = dict.fromkeys(["true", "yes", "y", "t", "x"], "1") | dict.fromkeys(["false", "no", "n", "f"], "0")
_IN_THOUSANDS = r"[-+]?\d{1,3}(" + "[.,' ’\xa0\u202f]" + r"\d{3})+([.,]\d+)?"


def to_numbers(texts: pd.Index) -> NDArray[np.float64]:
    """NaN where there is no number. Yes and no are 1 and 0, and a lone comma is a decimal comma."""
    numbers = pd.Series(texts).str.lower().replace(_WORDS).str.replace("−", "-")
    numbers = numbers.str.replace(r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2", regex=True)  # accountants' minus
    grouped = numbers.str.fullmatch(_IN_THOUSANDS) & ~numbers.str.fullmatch(r"[-+]?\d+[.,]\d+")
    numbers[grouped] = numbers[grouped].str.replace(r"[^\d](\d{3})", r"\1", regex=True)
    found = pd.to_numeric(numbers.str.replace(",", "."), errors="coerce").to_numpy(float)
    return np.where(np.isfinite(found), found, np.nan)


def to_amounts(texts: pd.Index) -> NDArray[np.float64]:
    """Prices and counts: a currency is passed over, and 1,234 is over a thousand."""
    bare = texts.str.replace(
        r"^(?:[A-Z]{0,3}[$£€¥₹₽₩]|[A-Z]{3} ) ?|\s?(?:[$£€¥₹₽₩円]|[A-Z]{3}|kr|zł)$", "", regex=True
    )
    return to_numbers(bare.str.replace(r"^(-?[1-9]\d{0,2}),(\d{3})$", r"\1\2", regex=True))
