"""Reasons in words, from templates that the user may replace."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from ecf_core.errors import EcfError, unknown
from ecf_core.model.model import Model
from ecf_core.model.reasons import Reason

Template = str | Mapping[str, str] | None  # a lone text is for the kind "taste"
Field = Callable[[Model, int, Reason], str]
LONGEST_TEMPLATE = 1000
TEMPLATES = {
    "taste": "[{given_name}: ]Because of {likes}[, also tagged {tags}][, and {others}]."
    "[ Rising this week, liked by {recent_fans}.]",
    "nearby": "[{given_name}: ]From a neighbouring taste[ for {tags}], with {count} behind it.",
    "repeat": "Had it before[, {times}].",
    "rising": "Rising this week, liked by {recent_fans}[, and listed {basis}].",
    "popular": "Widely liked, by {fans}[, and listed {basis}].",
    "filler": "Listed {basis}, as no like is close to it.",
}
_FIELDS: dict[str, Field] = {
    "title": lambda model, item, _: model.titles[item],
    "likes": lambda model, _, reason: quoted_titles(model, reason.likes),
    "like": lambda model, _, reason: quoted_titles(model, reason.likes[:1]),
    "tags": lambda _, __, reason: listed(reason.tags),
    "count": lambda _, __, reason: counted(reason.like_count, "like"),
    "others": lambda _, __, reason: counted(reason.like_count - len(reason.likes), "more like"),
    "cluster": lambda model, _, reason: "" if reason.cluster is None else model.name_of(reason.cluster),
    "given_name": lambda model, _, reason: model.given_names.get(reason.cluster, ""),  # type: ignore[arg-type]
    "times": lambda _, __, reason: {0: "", 1: "", 2: "twice"}.get(reason.times, f"{reason.times:,} times"),
    "fans": lambda model, item, _: counted(model.data.popularity[item], "user"),
    "recent_fans": lambda model, item, _: counted(model.rising.get(item, 0), "user"),
    "basis": lambda model, _, reason: {
        model.forest.popularity_cluster: "mainly by popularity",
        None: "by popularity alone",
    }.get(reason.cluster, ""),
}
_FIELD = re.compile(r"\{([^{}]*)\}")
_OPTIONAL = re.compile(r"\[([^][]*)\]")
_Section = tuple[bool, str, list[Field]]  # whether it may be left out, its text with %s, and what fills those


class Wording:
    """Fills `{field}` as plain text, and leaves out a `[section]` in which a field is empty."""

    def __init__(self, template: Template = None) -> None:
        given = {"taste": template} if isinstance(template, str) else template or {}
        if not isinstance(given, Mapping) or not all(isinstance(text, str) for text in given.values()):
            raise EcfError("A template is a text, or a dictionary of texts by the kind of reason.")
        for kind in given:
            if kind not in TEMPLATES:
                raise unknown("kind of reason", str(kind), TEMPLATES)
        self._sections = {kind: _parsed(text) for kind, text in {**TEMPLATES, **given}.items()}

    def sentence(self, model: Model, item: int, reason: Reason) -> str:
        words = ""
        for optional, text, fields in self._sections[reason.kind]:
            values = tuple([field(model, item, reason) for field in fields])
            if not (optional and "" in values):
                words += text % values
        return words


@lru_cache(256)
def _parsed(template: str) -> list[_Section]:
    if len(template) > LONGEST_TEMPLATE:
        raise EcfError(f"A template may have {LONGEST_TEMPLATE:,} characters, not {len(template):,}.")
    sections = []
    for place, text in enumerate(_OPTIONAL.split(template)):
        pieces, bracketed = _FIELD.split(text), place % 2 == 1
        if strange := [name for name in pieces[1::2] if name not in _FIELDS]:
            raise EcfError(f"A template has no field {{{strange[0]}}}. It may use {', '.join(_FIELDS)}.")
        words = "%s".join(piece.replace("%", "%%") for piece in pieces[::2])
        fields = [_FIELDS[name] for name in pieces[1::2]]
        if words:
            sections.append((bracketed, f"[{words}]" if bracketed and not fields else words, fields))
    return sections


def listed(words: Sequence[str]) -> str:
    """a, b and c"""
    return " and ".join(words if len(words) < 3 else [", ".join(words[:-1]), words[-1]])


def counted(count: int, noun: str) -> str:
    """Empty for none."""
    return f"{count:,} {noun}{'s' * int(count != 1)}" if count else ""


def quoted_titles(model: Model, items: Sequence[int]) -> str:
    return listed([f"“{model.titles[item]}”" for item in items])
