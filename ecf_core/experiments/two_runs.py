"""Two saved runs side by side."""

import numpy as np
import pandas as pd

from ecf_core.evaluation.intervals import margin
from ecf_core.model.cluster_matching import SAME_CLUSTER_COSINE, member_cosines
from ecf_core.run import Run
from ecf_core.settings import Settings, as_typed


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
    """First minus second by user, with its 95% margin; None unless both had the same test."""
    if not first.manifest.same_test_as(second.manifest):
        return None
    one, other = (
        run.user_metrics.query("model == 'ecf'").set_index("user").drop(columns="model")
        for run in (first, second)
    )
    gaps = one - other
    margins = gaps.apply(lambda gap: margin(gap.to_numpy()))
    table = pd.DataFrame(
        {"first": one.mean(), "second": other.mean(), "difference": gaps.mean(), "margin": margins}
    )
    return table.rename_axis("metric").reset_index()


def persistence(first: Run, second: Run) -> pd.DataFrame:
    """Each cluster of `first` with its closest in `second`, by the cosine of member weights; closest first.

    Only the items that both runs have count, matched by id.
    """
    live = np.flatnonzero(first.forest.sizes)
    cosines = member_cosines(first.model, second.model, live)
    matches, similarity = cosines.argmax(axis=1), cosines.max(axis=1).toarray()
    table = first.model.cluster_table(live, similarity=similarity, match=matches)
    table["match_name"] = np.where(similarity > 0, second.model.cluster_table(matches)["name"], "")
    table["persists"] = similarity >= SAME_CLUSTER_COSINE
    return table.sort_values("similarity", ascending=False, ignore_index=True)
