"""Tags that nobody typed: decades, price bands and title phrases. They serve labels, not filters."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd

from ecf_core.data.reading.names import name_words
from ecf_core.data.reading.numbers import plain_forms, to_amounts
from ecf_core.data.tag_set import TagSet, one_spelling, tag_key
from ecf_core.data.title_phrases import title_phrases

TITLE = "title"  # the source of the tags that come from titles

_YEAR_WORDS = {"year", "released", "release", "published", "publication", "vintage", "aired", "premiered"}
_YEAR_IN_TITLE = r"[(\[]((?:18|19|20)\d\d)(?:\s?[-–]\s?\d{0,4})?[)\]]"
_ENOUGH_YEARS = 50
_BAND_EDGES = [step * 10**power for power in range(10) for step in (1, 2, 5)]


def holds_years(column: str) -> bool:
    return bool(_YEAR_WORDS & set(name_words(column))) or name_words(column) == ["date"]


def holds_prices(column: str) -> bool:
    words = set(name_words(column))
    return bool(words & {"price", "unitprice", "rrp", "msrp"}) and not words & {"total", "compare", "id"}


def derive_tags(titles: pd.Index, columns: pd.DataFrame, own: pd.Index) -> TagSet:
    """`titles` is empty where an item has none. A phrase gives way to an `own` tag: Star Wars is not War."""
    in_title = pd.Series(titles).str.extract(_YEAR_IN_TITLE)[0].astype(float)
    years = {name: _years(columns[name]) for name in columns if holds_years(name)} | {TITLE: in_title}
    prices = {name: pd.Series(to_amounts(pd.Index(columns[name]))) for name in columns if holds_prices(name)}
    pairs = pd.concat([_from_fullest(years, _periods), _from_fullest(prices, _bands)])
    if titles.str.replace(r"\d+", "", regex=True).nunique() > 1:  # or else no word tells them apart
        phrases = title_phrases(titles.tolist())
        taken = set(map(tag_key, own.tolist()))
        phrases = phrases[
            phrases["tag"].isin([p for p in phrases["tag"].unique() if tag_key(p) not in taken])
        ]
        pairs = pd.concat([pairs, phrases.assign(tag=one_spelling(phrases["tag"]), source=TITLE)])
    return TagSet.from_pairs(pairs, len(titles))


def _from_fullest(columns: dict[str, pd.Series], name: Callable[[pd.Series], pd.Series]) -> pd.DataFrame:
    """One column is enough: a second would give an item two decades."""
    source = max(columns, key=lambda column: columns[column].count(), default="")
    tags = name(columns.get(source, pd.Series(dtype=float)).dropna()).dropna()
    return pd.DataFrame({"item": tags.index.to_numpy(int), "tag": tags.to_numpy(object), "source": source})


def _years(cells: pd.Series) -> pd.Series:
    """From 1995, 1995.0, 19950131 or a date in any order."""
    found = pd.Series(plain_forms(pd.Index(cells))).str.extract(
        r"(?:^|[^\d-]|\w-)(1\d{3}|20\d\d)(?:[01]\d[0-3]\d)?(?:\D|$)"
    )
    return found[0].astype(float)


def _periods(years: pd.Series) -> pd.Series:
    """Decades, or shorter spans where one decade would hold nearly everything."""
    spread = (
        years.quantile(0.95) - years.quantile(0.05)
        if len(years) >= _ENOUGH_YEARS and years.nunique() > 1
        else np.inf
    )

    def period(year: int) -> str:
        if year < 1900:
            return f"{year // 100 + 1}th century"
        if spread > 15:
            return f"{year // 10 * 10}s"
        return f"{year // 5 * 5}-{year // 5 * 5 + 4}" if spread > 6 else str(year)

    return years.map({year: period(int(year)) for year in years.unique()})


def _bands(prices: pd.Series) -> pd.Series:
    """The edges are fixed, so a band keeps its name when the catalogue changes."""
    names = ["price under 1", *(f"price {low:,}-{high:,}" for low, high in pairwise(_BAND_EDGES))]
    return pd.cut(prices[prices > 0], [0, *_BAND_EDGES], right=False, labels=names)
