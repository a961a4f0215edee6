"""A run's broad tastes, names, trends, map and report: the part of `Run` for looking around."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ecf_core.errors import EcfError
from ecf_core.model import browse, trends
from ecf_core.model.changes import Changes
from ecf_core.model.name_sheet import edited_names, names_table
from ecf_core.model.recommender import Recommender
from ecf_core.spreadsheet import to_csv
from ecf_core.store.atomic import whole_file
from ecf_core.store.manifest import Manifest

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

NOTEBOOK_WIDTH = 900


@dataclass(eq=False, repr=False, kw_only=True)
class Browsing(Recommender, ABC):
    manifest: Manifest
    last_update: Changes | None = None  # if an update made this run

    @abstractmethod
    def rename_clusters(self, names: Mapping[int, str]) -> None: ...

    def broad_tastes(self) -> pd.DataFrame:
        """About thirty families of clusters."""
        return browse.broad_tastes(self.model)

    def niches(self, broad_taste: int, twins: bool = True) -> pd.DataFrame:
        """The clusters of one broad taste, largest audience first."""
        return browse.overview(self.model, twins=twins, broad_taste=broad_taste)

    def export_names(self, path: str | Path) -> None:
        """Writes a CSV file of every cluster's name, for `import_names` to read once it is edited."""
        with whole_file(Path(path).expanduser()) as draft:
            draft.write_bytes(to_csv(names_table(self.model)).encode("utf-8-sig"))

    def import_names(self, names: str | Path | pd.DataFrame) -> int:
        """Takes a table with `cluster` and `name`, whole or not at all. Returns how many names changed."""
        from ecf_core.data.reading.sources import read_texts

        edited = edited_names(self.model, read_texts(names, "names", ["cluster", "name"]))
        self.rename_clusters(edited)
        return len(edited)

    def trends(self, broad: bool = False) -> pd.DataFrame:
        """Each cluster's or broad taste's recent share of likes beside its earlier one, surest rise first."""
        return trends.trend_table(self.model, broad)

    def share_over_time(self, cluster: int | None = None, broad: bool = False) -> pd.DataFrame:
        """One cluster's share of likes in each period, or every one's. With `broad`, a broad taste's."""
        numbers = None if cluster is None else [self._subject(cluster, broad)]
        return trends.shares_over_time(self.model, numbers, broad)

    def items_behind(self, cluster: int, k: int = 10, broad: bool = False) -> pd.DataFrame:
        """The members that did most for the rise or fall of a cluster, or with `broad` of a broad taste."""
        return trends.items_behind(self.model, self._subject(cluster, broad), broad, k)

    def changes(self) -> pd.DataFrame:
        """Which clusters the update bore, retired, let drift or kept; `attrs["lists_moved"]` is a share."""
        if self.last_update is None:
            raise EcfError("This run was not made by an update, so there are no changes to show.")
        return self.last_update.table(self.model)

    def map(self, search: str = "", *, broad_taste: int | None = None) -> "Figure":
        """A Plotly figure of all the broad tastes, of the clusters that match, or of one taste's niches."""
        from ecf_core.figures.cluster_map import niche_map, search_map, whole_map

        clusters, widths = browse.overview(self.model, search, broad_taste=broad_taste), [NOTEBOOK_WIDTH]
        if search.strip():
            figure = search_map(self.model, clusters, widths)
        else:
            figure = whole_map(self.model, widths) if broad_taste is None else niche_map(clusters, widths)
        return figure.update_layout(template="plotly_white", width=NOTEBOOK_WIDTH, dragmode="zoom")

    def report(self, path: str | Path) -> None:
        """Writes one HTML file that opens offline, and holds no user's id or history."""
        from ecf_core.report.page import report_html

        if (path := Path(path).expanduser()).suffix.lower() not in (".html", ".htm"):
            raise EcfError(f"A report is an HTML file, so {path.name!r} must end in .html.")
        with whole_file(path) as draft:
            draft.write_bytes(report_html(self.model, self.manifest, self.last_update).encode())

    def _subject(self, number: int, broad: bool) -> int:
        return browse.broad_taste_number(self.model, number) if broad else self.model.cluster_number(number)
