"""Two saved runs side by side."""

import numpy as np
import pandas as pd

from ecf_core.arrays import unit_rows
from ecf_core.evaluation.intervals import margin
from ecf_core.run import Run
from ecf_core.settings import Settings, as_typed

PERSISTS_FROM = 0.7


def differing_settings(first: Settings, second: Settings) -> pd.DataFrame:
    """As text. A setting that a run's recipe does not use is empty."""
    sides = [
        {name: str(as_typed(getattr(settings, name))) for name in Settings.fields_of(settings.recipe)}
        for settings in (first, second)
    ]
    rows = [
        (about.title, *(side.get(name, "") for side in sides))
        for name, about in Settings.model_fields.items()
    ]
    return pd.DataFrame([row for row in rows if row[1] != row[2]], columns=["setting", "first", "second"])


def paired_accuracy(first: Run, second: Run) -> pd.DataFrame | None:
    """Second minus first by user, with its 95% margin; None unless data and held-out likes are the same."""
    same_likes = first.data.users.equals(second.data.users) and first.data.items.equals(second.data.items)
    same_likes = same_likes and not (first.data.likes != second.data.likes).nnz
    if not (same_likes and len(first.held_out) and first.held_out.equals(second.held_out)):
        return None
    one, other = (
        run.user_metrics.query("model == 'ecf'").set_index("user").drop(columns="model")
        for run in (first, second)
    )
    gaps = other - one
    margins = gaps.apply(lambda gap: margin(gap.to_numpy()))
    table = pd.DataFrame(
        {"first": one.mean(), "second": other.mean(), "difference": gaps.mean(), "margin": margins}
    )
    return table.rename_axis("metric").reset_index()


def persistence(first: Run, second: Run) -> pd.DataFrame:
    """Each cluster of `first` with its closest in `second`, by the cosine of member weights; closest first.

    Only the items that both runs have count, matched by id.
    """
    items = first.data.items.intersection(second.data.items)
    one, other = (
        unit_rows(run.forest.members[:, run.data.items.get_indexer(items)]) for run in (first, second)
    )
    live = np.flatnonzero(first.forest.sizes)
    cosines = (one[live] @ other.T).toarray()
    matches, similarity = cosines.argmax(1), cosines.max(1)
    table = first.model.cluster_table(live, similarity=similarity, match=matches)
    table["match_name"] = np.where(similarity > 0, second.model.cluster_table(matches)["name"], "")
    table["persists"] = similarity >= PERSISTS_FROM
    return table.sort_values("similarity", ascending=False, ignore_index=True)


def inherited_names(first: Run, second: Run) -> dict[int, str]:
    """The names that people gave to clusters of `first`, by the number that each persists as in `second`."""
    table = persistence(first, second)
    kept = table[table["persists"] & table["cluster"].isin(first.model.given_names)].drop_duplicates("match")
    return dict(zip(kept["match"].tolist(), kept["name"], strict=True))
