"""Which columns describe the items, and the tags that each gives."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from ecf_core.data.derived_tags import holds_prices, holds_years
from ecf_core.data.lookups import looked_up
from ecf_core.data.reading import limits
from ecf_core.data.reading.columns import named_column
from ecf_core.data.reading.names import has_word, is_usual_name, names_an_id
from ecf_core.data.reading.numbers import to_amounts, to_numbers
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.table import SAMPLE_ROWS, Codes, Table, listed
from ecf_core.data.reading.tags import column_form, tags_in_cells
from ecf_core.data.reading.times import DATE
from ecf_core.data.report import TagColumn

DESCRIBING = (
    "tag tags genre genres keyword keywords category categories subcategory brand brands vendor manufacturer "
    "maker author authors artist artists director directors writer actors cast studio publisher developer "
    "series collection department aisle color colour material cuisine shelves"
)
_NOT_DESCRIBING = (
    "title description summary text review note notes comment status currency unit stock policy sku"
)
_ADDRESS = r"(?i)https?:|www\.|\S+@\S+\.|\S+\.(jpe?g|png|gif|webp|html?)$"
_LANGUAGE_CODE = r"[a-z]{2,3}(-[A-Za-z]{2})?"
_NUMBERED = re.compile(r"(.*[^\W\d_])[ _.-]?\d+")
_LONGEST_TAG = 40


def describes_items(table: Table, column: str) -> bool:
    """Short texts that items share, and not ids, addresses, dates or free numbers."""
    if is_usual_name(column, "tags_column"):
        return True
    cells = table.filled_sample(column)
    if cells.empty or names_an_id(column) or has_word(column, _NOT_DESCRIBING):
        return False
    is_number = ~np.isnan(to_amounts(pd.Index(cells)))
    if (is_number | cells.str.match(_ADDRESS) | cells.str.match(DATE)).mean() > 0.5:
        return False
    if has_word(column, DESCRIBING):
        return not has_word(column, "url link")
    if cells.str.fullmatch(_LANGUAGE_CODE).mean() > 0.9 and has_word(column, "language lang locale"):
        return False
    tags = cells.str.split(r"\s*[|;]\s*", regex=True).explode()
    shares = tags.value_counts(normalize=True)
    return len(shares) <= len(tags) / 2 and shares.iloc[0] < 0.9 and tags.str.len().mean() <= _LONGEST_TAG


def named_tag_columns(table: Table, options: ReadOptions) -> list[str]:
    found = (named_column(table, "tags_column", name) for name in options.tags_column or [])
    return list(dict.fromkeys(filter(None, found)))


def read_tags(
    table: Table, columns: list[str], items: Codes, options: ReadOptions, earlier: tuple[TagColumn, ...] = ()
) -> tuple[pd.DataFrame, list[TagColumn]]:
    """An (item, tag, source) row for each tag. `earlier` says how these columns were read before."""
    parts, forms = [], []
    for name, headings in _grouped([c for c in columns if not _is_derived_from(table, c)]).items():
        rows = pd.concat([item_cells(table, heading, items) for heading in headings])
        codes, cells = pd.factorize(rows["cell"])
        given = options.tag_separator if is_usual_name(name, "tags_column") or options.tags_column else None
        form = column_form(
            name,
            rows["cell"].iloc[:: len(rows) // SAMPLE_ROWS + 1].tolist(),
            f"{name!r} in {table.name}",
            given,
        )
        form = next((known for known in earlier if known.name == name and known.form == "joined"), form)
        tags = pd.Series(tags_in_cells(cells.tolist(), form), dtype=object).take(codes)
        tags = tags.set_axis(rows["item"]).explode().dropna()
        parts.append(
            pd.DataFrame({"item": tags.index, "tag": tags.to_numpy(), "source": name}).drop_duplicates()
        )
        limits.check(tags.nunique(), limits.TAGS, "The items have", "different tags", "Check `tags_column`.")
        has_one_cell = rows["item"].duplicated().mean() < 0.02 or rows.empty
        changes = {
            "one_value": form.one_value and bool(has_one_cell),
            "cells": tuple(headings) * (len(headings) > 1),
        }
        forms.append(form.model_copy(update=changes))
    if forms:
        said = ", ".join(
            f"{f.name!r}" + f" (split at {f.joiner.strip(' ') or ' '!r})" * (f.form == "joined")
            for f in forms
        )
        advice = "" if options.tags_column else " Choose others with `tags_column`."
        table.notes.append(f"The tags are under {said}.{advice}")
    return pd.concat([no_tags(), *parts]), forms


def read_flags(table: Table, candidates: list[str], items: Codes) -> tuple[pd.DataFrame, list[TagColumn]]:
    """A tag for every 1 in the columns that hold only 0 and 1."""
    parts = {}
    for column in candidates:
        if np.isin(to_numbers(pd.Index(table.filled_sample(column).unique())), (0, 1)).all():
            texts, codes = table.distinct(column)
            marked = items[(to_numbers(texts) == 1)[codes] & (items >= 0)]
            if (texts != "").any():
                parts[column] = pd.DataFrame({"item": np.unique(marked), "tag": column, "source": column})
    if len(parts) < 2:  # a lone 0/1 column is more likely something like "in stock"
        return no_tags(), []
    table.notes.append(f"The 0/1 columns of {table.name} are tags: {listed(parts)}.")
    return pd.concat(parts.values()), [TagColumn(name=column, form="flag") for column in parts]


def no_tags() -> pd.DataFrame:
    return pd.DataFrame({"item": np.zeros(0, int), "tag": "", "source": ""})


def item_cells(table: Table, column: str, items: Codes) -> pd.DataFrame:
    """Each different item and filled cell, with how many `rows` have the two."""
    texts, codes = table.distinct(column)
    pairs = items.astype(np.int64)
    pairs *= len(texts)
    pairs += codes
    pairs[looked_up(np.asarray(texts == ""), codes)] = -1
    pairs.sort()
    pairs = pairs[np.searchsorted(pairs, 0) :]
    starts = np.flatnonzero(np.append(True, pairs[1:] != pairs[:-1])[: len(pairs)])
    numbers, cells = np.divmod(pairs[starts], max(len(texts), 1))
    return pd.DataFrame({"item": numbers, "cell": texts[cells], "rows": np.diff(starts, append=len(pairs))})


def _is_derived_from(table: Table, column: str) -> bool:
    """Years and prices become decades and bands, even if they are named as tags."""
    return (holds_years(column) or holds_prices(column)) and table.filled_sample(column).str.contains(
        r"\d"
    ).all()


def _grouped(columns: list[str]) -> dict[str, list[str]]:
    """genre1, genre2 and genre3 are one column, genre."""
    stems = defaultdict(list)
    for column in columns:
        stems[numbered[1] if (numbered := _NUMBERED.fullmatch(column)) else column].append(column)
    return {stem if len(group) > 1 else group[0]: group for stem, group in stems.items()}
