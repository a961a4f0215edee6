"""Carry a view from one run to another, since seeing one thing in two runs is the reason to switch."""

from collections.abc import Collection

from ecf_app.url import Address
from ecf_core import Run
from ecf_core.model import successors

USERS = ("user", "seed")
ITEMS = ("item", "like", "drop", "fans", "deny", "boost_item")
TAGS = ("tag", "require", "exclude", "any", "boost")
CLUSTERS = ("cluster", "steer")  # a number, perhaps followed by "=" and more
LOST = ("page", "tree", "broad")


def carried(address: Address, old: Run | None, new: Run) -> Address:
    """Ids that the new run lacks are left out, and a cluster becomes the one that it persists as."""
    known: dict[str, Collection[str]] = {
        **dict.fromkeys(USERS, new.data.users),
        **dict.fromkeys(ITEMS, new.data.items),
        **dict.fromkeys(TAGS, new.data.tags.union(new.data.label_tags.names)),
        **dict.fromkeys(LOST, ()),
    }
    moved = {
        name: _renumbered(values, old, new)
        if name in CLUSTERS
        else [value for value in values if name not in known or value in known[name]]
        for name, values in address.items()
    }
    return {name: values for name, values in moved.items() if values}


def _renumbered(values: list[str], old: Run | None, new: Run) -> list[str]:
    if old is None:
        return []
    numbers = {str(number): number for number in range(old.forest.n_clusters)}
    parts = [
        (numbers[part[0]], *part[1:]) for value in values if (part := value.partition("="))[0] in numbers
    ]
    found = successors(old.model, new.model, [number for number, _, _ in parts])
    return [f"{found[number]}{sign}{rest}" for number, sign, rest in parts if number in found]
