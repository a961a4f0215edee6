"""Cluster names as a table that an editor can work on in a spreadsheet."""

import pandas as pd

from ecf_core.errors import EcfError
from ecf_core.model.browse import overview
from ecf_core.model.model import Model
from ecf_core.spreadsheet import unguarded


def names_table(model: Model) -> pd.DataFrame:
    """A row for each cluster, by broad taste. Only `name` is meant to be edited."""
    table = overview(model).sort_values("broad_taste", kind="stable", ignore_index=True)
    table["automatic_name"] = model.atlas["name"].to_numpy()[table["cluster"]]
    return table[["cluster", "name", "automatic_name", "broad_name", "tags", "best_known", "audience"]]


def edited_names(model: Model, sheet: pd.DataFrame) -> dict[int, str]:
    """The names that a sheet of texts changes. An empty one restores the automatic name.

    A row that still has its automatic name changes nothing, so an old sheet undoes no later work.
    """
    sheet = sheet.rename(columns=str.casefold)
    if not {"cluster", "name"} <= set(sheet):
        raise EcfError("A file of names needs the columns 'cluster' and 'name'. Export one, and edit that.")
    sheet = sheet.reindex(columns=["cluster", "name", "automatic_name"], fill_value="")
    sheet = sheet.map(lambda cell: " ".join(unguarded(cell).split()))
    names: dict[int, str] = {}
    for text, name, exported in sheet.itertuples(index=False):
        if name == exported != "" or not (text or name):
            continue
        cluster = model.cluster_number(text)
        automatic = " ".join(model.atlas["name"][cluster].split())
        if exported not in ("", automatic):
            raise EcfError(
                f"The file's cluster {cluster} is {exported!r}, but this run's is {automatic!r}. "
                "Import it into the run that it came from."
            )
        if name != automatic and names.setdefault(cluster, name) != name:
            raise EcfError(f"The file gives cluster {cluster} two names. Keep one of its rows.")
    return {cluster: name for cluster, name in names.items() if name != model.given_names.get(cluster, "")}
