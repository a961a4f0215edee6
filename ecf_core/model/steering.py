"""The what-ifs and business rules that come with one question. They never change a run."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from pathlib import Path
from typing import Any

from ecf_core.data.dataset import Id, id_text
from ecf_core.errors import EcfError, unknown
from ecf_core.model.arguments import check_length, several

LARGEST_FACTOR = 1000
Ids = Iterable[Id] | Path
Range = tuple[float | None, float | None]


@dataclass(frozen=True, kw_only=True)
class Steering:
    """Whatever is given is checked and copied, so a steering means the same each time it is used."""

    clusters: Mapping[int, float] = field(default_factory=dict)  # factors on user weights; 0 is off
    twins: bool = False  # whether a factor reaches the cluster's near-twins too
    drop: Ids = ()  # history items to ignore; they are still not recommended
    repeats: bool = False  # whether liked items may be listed
    require_tags: Iterable[str] = ()  # listed items have all of these,
    any_tags: Iterable[str] = ()  # at least one of these,
    exclude_tags: Iterable[str] = ()  # and none of these
    allow: Ids | None = None  # list only these items
    deny: Ids = ()  # never list these
    ranges: Mapping[str, Range] = field(default_factory=dict)  # by column: the least and the most
    boost_items: Mapping[Id, float] = field(default_factory=dict)  # factors on scores
    boost_tags: Mapping[str, float] = field(default_factory=dict)
    caps: Mapping[str, int] = field(default_factory=dict)  # by "cluster" or column: most items with one value

    def __post_init__(self) -> None:
        tidy = vars(self)
        for name in ("drop", "require_tags", "any_tags", "exclude_tags", "deny"):
            tidy[name] = () if tidy[name] is None else several(tidy[name])
        tidy["allow"] = None if self.allow is None else several(self.allow)
        for name in ("twins", "repeats"):
            if tidy[name] not in (True, False):
                raise EcfError(f"{name} must be True or False, not {tidy[name]!r}.")
        tidy["clusters"] = {key: _factor(f"cluster {key}", value) for key, value in self._pairs("clusters")}
        for name in ("boost_items", "boost_tags"):
            tidy[name] = {id_text(key): _factor(repr(key), value) for key, value in self._pairs(name)}
        tidy["ranges"] = {str(key): _range(key, value) for key, value in self._pairs("ranges")}
        tidy["caps"] = {
            str(key): check_length(most, f"The cap on {key}") for key, most in self._pairs("caps")
        }

    @classmethod
    def of(cls, given: "Steering | Mapping[str, Any] | None") -> "Steering":
        """A dictionary of the fields will do."""
        if isinstance(given, Steering):
            return given
        if given is None:
            return _UNSTEERED
        if not isinstance(given, Mapping):
            raise EcfError(f"The steering must be an ecf.Steering or a dictionary, not {given!r}.")
        names = [known.name for known in fields(cls)]
        for name in given:
            if name not in names:
                raise unknown("steering field", str(name), names)
        return cls(**given)

    def _pairs(self, name: str) -> Iterable[tuple[Any, Any]]:
        given = getattr(self, name)
        if given is not None and not hasattr(given, "items"):  # a Series will do
            raise EcfError(f"{name} must be a dictionary, not {given!r}.")
        return () if given is None else given.items()


def _factor(owner: str, factor: Any) -> float:
    if not (isinstance(factor, Real) and 0 <= float(factor) <= LARGEST_FACTOR):
        raise EcfError(f"The factor for {owner} must be from 0 to {LARGEST_FACTOR}, not {factor!r}.")
    return float(factor)


def _range(column: str, ends: Any) -> Range:
    try:
        least, most = (None if end is None else float(end) for end in ends)
        in_order = (-math.inf if least is None else least) <= (math.inf if most is None else most)
    except (TypeError, ValueError):
        in_order = False
    if isinstance(ends, str) or not in_order:
        raise EcfError(f"The range of {column} must be a least and a most, in that order, not {ends!r}.")
    return least, most


_UNSTEERED = Steering()
