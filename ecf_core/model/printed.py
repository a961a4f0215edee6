"""A score's numbers as text that a reader can check: they multiply out and add up as printed."""

import math
from decimal import ROUND_FLOOR, ROUND_HALF_UP, Decimal
from typing import NamedTuple

import pandas as pd

from ecf_core.model.sentences import counted

FIGURES = 3  # significant ones, of the score and at least of each factor
EXTRA_PLACES = 2  # that are tried before a row for the rounding is added
MOST_FIGURES = 17


class Printed(NamedTuple):
    """A last row for the rest, or for the rounding, has no cluster or item and no factors."""

    score: str
    paths: pd.DataFrame  # cluster, name, user_weight, membership, trend and boost unless 1, contribution
    likes: pd.DataFrame  # item, title, recency, part


def printed(
    score: float,
    paths: pd.DataFrame,
    factor_columns: list[str],
    most_paths: int | None,
    likes: pd.DataFrame | None,
    most_likes: int | None,
) -> Printed:
    shown, hidden = paths.iloc[:most_paths], paths.iloc[len(paths) if most_paths is None else most_paths :]
    rows = shown[factor_columns].to_numpy().tolist()
    products, rest = [Decimal(math.prod(map(Decimal, row))) for row in rows], hidden["contribution"].sum()
    places = _places(score, products, rest)
    total, contributions = _rounded(score, places), [_rounded(product, places) for product in products]
    factors = _factors(rows, contributions, places)
    table = [
        [cluster, name, *map(_text, row), _text(contribution)]
        for cluster, name, row, contribution in zip(
            shown["cluster"].tolist(), shown["name"], factors, contributions, strict=True
        )
    ]
    remainder = total - sum(contributions)
    if len(hidden) or remainder:
        name = counted(len(hidden), "other path") or "Rounding"
        table.append([None, name, *[""] * len(factor_columns), _text(remainder)])
    return Printed(
        _text(total),
        pd.DataFrame(table, columns=["cluster", "name", *factor_columns, "contribution"], dtype=object),
        pd.DataFrame(
            [] if likes is None else _like_rows(likes, most_likes, total, places),
            columns=["item", "title", "recency", "part"],
            dtype=object,
        ),
    )


def _places(score: float, products: list[Decimal], rest: float) -> int:
    """The fewest decimal places at which the rounded parts happen to add up to the rounded score."""
    fewest = max(FIGURES - 1 - math.floor(math.log10(score)), 0) if score else 0
    for places in range(fewest, fewest + EXTRA_PLACES + 1):
        remainder = _rounded(score, places) - sum(_rounded(product, places) for product in products)
        if remainder >= 0 and abs(float(remainder) - rest) < (10.0**-places if rest else math.ulp(0)):
            return places
    return fewest


def _factors(rows: list[list[float]], products: list[Decimal], places: int) -> list[list[Decimal]]:
    """With the fewest significant figures at which every row multiplies out."""
    for figures in range(FIGURES, MOST_FIGURES + 1):
        short = [[Decimal(f"{factor:.{figures}g}") for factor in row] for row in rows]
        if [_rounded(math.prod(row), places) for row in short] == products:
            return short
    return [[Decimal(factor) for factor in row] for row in rows]


def _like_rows(likes: pd.DataFrame, most: int | None, total: Decimal, places: int) -> list[list[object]]:
    """Parts are rounded down, and then those that lost most are rounded up until the sum is right."""
    rows = likes[["item", "title", "recency", "part"]].iloc[:most].to_numpy().tolist()
    if hidden := len(likes) - len(rows):
        rows.append([None, counted(hidden, "other like"), None, likes["part"].iloc[len(rows) :].sum()])
    unit, exact = Decimal(1).scaleb(-places), [Decimal(part) for *_, part in rows]
    parts = [part.quantize(unit, ROUND_FLOOR) for part in exact]
    short = int((total - sum(parts)) / unit)
    for place in sorted(range(len(rows)), key=lambda place: parts[place] - exact[place])[:short]:
        parts[place] += unit
    return [[*row[:-1], _text(part)] for row, part in zip(rows, parts, strict=True)]


def _rounded(value: float | Decimal, places: int) -> Decimal:
    return Decimal(value).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def _text(value: Decimal) -> str:
    return f"{value if value else abs(value):f}"
