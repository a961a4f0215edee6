"""Joins the interactions and the catalogue into a `Dataset`, and applies the filters."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ecf_core.arrays import indicator
from ecf_core.data.dataset import Dataset
from ecf_core.data.derived_tags import derive_tags
from ecf_core.data.events import are_dates
from ecf_core.data.reading.catalogue import Catalogue, read_catalogue
from ecf_core.data.reading.columns import is_usual_name
from ecf_core.data.reading.interactions import k_core, read_interactions
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.table import Table, listed
from ecf_core.data.report import Report, Step, TagColumn
from ecf_core.errors import EcfError

_IDS_SHOWN = 3


def build_dataset(name: str, interactions: Table, items_table: Table, options: ReadOptions) -> Dataset:
    _refuse_swapped(interactions, items_table, options)
    rows, columns, steps = read_interactions(interactions, options)
    catalogue = read_catalogue(items_table, options, columns["item_column"])
    if options.k_core:
        rows = k_core(rows, options.k_core)
        steps.append(rows.step(f"{options.k_core}-core", rows.liked))
    if not rows.liked.any():
        raise _nothing_left(interactions, steps, options)

    users = rows.user_ids[np.bincount(rows.users, minlength=len(rows.user_ids)) > 0]
    used_items = rows.item_ids[np.bincount(rows.items, minlength=len(rows.item_ids)) > 0]
    if used_items.intersection(catalogue.ids).empty:
        raise EcfError(
            f"No item id in {interactions.name} ({listed(used_items, _IDS_SHOWN)}) is in {items_table.name} "
            f"({listed(catalogue.ids, _IDS_SHOWN)}). Check --item-column and --catalogue-item-column."
        )
    items = used_items if options.k_core else used_items.union(catalogue.ids).sort_values()
    user_numbers = users.get_indexer(rows.user_ids).astype(np.int32)[rows.users]
    item_numbers = items.get_indexer(rows.item_ids).astype(np.int32)[rows.items]
    likes, dislikes = (
        indicator(user_numbers[chosen], item_numbers[chosen], (len(users), len(items)))
        for chosen in (rows.liked, ~rows.liked)
    )
    tags, item_tags, rare_tags = _tag_array(catalogue, items, options.min_tag_items)
    titles = catalogue.titles.reindex(items, fill_value="")

    notes = [*interactions.notes, *items_table.notes]
    if rare_tags:
        notes.append(f"Tags left out for having under {options.min_tag_items:,} items: {rare_tags:,}.")
    for lack, lacking in (
        (f"no row in {items_table.name}", catalogue.ids.get_indexer(items) < 0),
        ("no title", (titles == "").to_numpy()),
        ("no tags", np.diff(item_tags.indptr) == 0),
        ("no interactions", used_items.get_indexer(items) < 0),
    ):
        if lacking.any():
            examples = listed(items[lacking], _IDS_SHOWN)
            notes.append(f"Items with {lack}, which are kept: {lacking.sum():,} ({examples}).")
    return Dataset(
        name=name,
        users=users,
        items=items,
        tags=tags,
        titles=items.where((titles == "").to_numpy(), titles.to_numpy()).astype(str),
        likes=likes,
        dislikes=dislikes,
        item_tags=item_tags,
        # The rows are sorted by user and item, as the array's entries are.
        like_times=None if rows.times is None else rows.times[rows.liked],
        other_columns=catalogue.other_columns.reindex(items, fill_value="").reset_index(drop=True),
        tag_cells=pd.Index(catalogue.tag_cells.reindex(items, fill_value=""))
        if catalogue.tag_joiner
        else None,
        derived_tags=derive_tags(
            pd.Index(titles),
            catalogue.other_columns.reindex(items, fill_value="").reset_index(drop=True),
            tags,
        ),
        dated=are_dates(rows.times),
        report=Report(
            options=options.model_dump(exclude_defaults=True),
            tag_columns=(
                TagColumn(
                    name=catalogue.columns.get("tags_column", "tags"), joiner=catalogue.tag_joiner or "|"
                ),
            ),
            columns=columns | catalogue.columns,
            steps=tuple(steps),
            problems=(*interactions.problems, *items_table.problems),
            notes=tuple(notes),
            name_was_given=options.name is not None,
            item_headings=tuple(items_table.columns),
            tag_joiner=catalogue.tag_joiner,
        ),
    )


def _refuse_swapped(interactions: Table, items: Table, options: ReadOptions) -> None:
    def has(table: Table, option: str) -> bool:
        return any(is_usual_name(column, option) for column in table.columns)

    looks_like_items = has(interactions, "tags_column") and not has(interactions, "user_column")
    if looks_like_items and has(items, "user_column") and options.user_column is None:
        raise EcfError(
            f"The two tables look swapped: {interactions.name} has tags and no users, "
            f"and {items.name} has users. Give who liked what first."
        )


def _nothing_left(table: Table, steps: list[Step], options: ReadOptions) -> EcfError:
    counts = "; ".join(f"{step.name}: {step.rows:,}" for step in steps)
    if not steps[1].rows:
        advice = (
            f"The rows have {', or '.join(problem.reason for problem in table.problems)}: check the columns"
        )
    elif options.k_core and steps[-2].rows:
        advice = "Lower --k-core"
    else:
        advice = "Lower --min-rating"
    return EcfError(f"No likes are left in {table.name} ({counts}). {advice}.")


def _tag_array(catalogue: Catalogue, items: pd.Index, least_items: int) -> tuple[pd.Index, csr_array, int]:
    """The tags that enough of `items` have, the items × tags array, and how many tags were too rare."""
    pairs = catalogue.tags.assign(item=items.get_indexer(catalogue.ids)[catalogue.tags["item"]])
    pairs = pairs[pairs["item"] >= 0]
    counts = pairs["tag"].value_counts()
    tags = pd.Index(sorted(counts.index[counts >= least_items]), dtype=str)
    numbers = tags.get_indexer(pairs["tag"])
    kept = numbers >= 0
    item_tags = indicator(pairs["item"].to_numpy()[kept], numbers[kept], (len(items), len(tags)))
    return tags, item_tags, len(counts) - len(tags)
