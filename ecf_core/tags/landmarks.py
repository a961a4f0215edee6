"""Tell whether two data sets are exports of one catalogue, by their names and their best-known items."""

import json
from typing import NamedTuple

from ecf_core.arrays import best_first, row_entries
from ecf_core.data.dataset import UNNAMED, Dataset

COUNT = 20


class Landmark(NamedTuple):
    item: str
    title: str  # the id, where there is none
    tags: list[str]

    @classmethod
    def of(cls, data: Dataset, item: int) -> "Landmark":
        tags = [data.tags[tag].casefold() for tag in row_entries(data.item_tags, item)]
        return cls(data.items[item], data.titles[item], tags)

    def resembles(self, other: "Landmark", strictly: bool) -> bool:
        """Titles decide where both have one. Tags may have been added to either."""
        tags_agree = set(self.tags) <= set(other.tags) or set(other.tags) <= set(self.tags)
        if strictly:
            return self.title == other.title and tags_agree
        return tags_agree if self.item in (self.title, other.title) else self.title == other.title


def landmarks_json(data: Dataset) -> str:
    landmarks = [Landmark.of(data, item) for item in best_first(data.popularity, COUNT)]
    return json.dumps([data.report.name_was_given, landmarks])


def is_same_catalogue(data: Dataset, name: str, stored_json: str) -> bool:
    """Two shops may both call a file ratings.csv, and one shop may put the month in its file's name."""
    stored = json.loads(stored_json)
    if isinstance(stored, dict):  # the earliest stores hold only titles
        stored = [True, [(item, title, []) for item, title in stored.items()]]
    name_was_given, landmarks = stored[0], [Landmark(*fields) for fields in stored[1]]
    if name != data.name and (name_was_given or data.report.name_was_given):
        return False
    strictly = name != data.name or name == UNNAMED
    alike = [
        landmark.resembles(Landmark.of(data, data.item_number(landmark.item)), strictly)
        for landmark in landmarks
        if landmark.item in data.items
    ]
    return 2 * sum(alike) >= (len(landmarks) if strictly else len(alike))
