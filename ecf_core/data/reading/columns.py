"""Which column is which. Names are compared without case, spaces or punctuation."""

import re
from collections.abc import Iterable

from ecf_core.data.reading.options import NO_COLUMN, ReadOptions, ValueKind, flag
from ecf_core.data.reading.table import Table, listed
from ecf_core.errors import EcfError

HEADER_SEARCH_ROWS = 50


def _names(stems: str, endings: str = "", bare: bool = False) -> set[str]:
    suffixes = endings.split() + [""] * (bare or not endings)
    return {stem + suffix for stem in stems.split() for suffix in suffixes}


_PEOPLE = "user customer client member visitor account reader listener viewer player buyer reviewer profile"
_THINGS = (
    "item product movie film book song track artist album anime game article video show course recipe "
    "business content podcast app"
)
_ID = "id ids no number code key"
_ITEM_IDS = _names(_THINGS, _ID) | _names("item iid sku isbn asin stockcode")
_ITEM_WORDS = [_names(_THINGS), _names(_THINGS, "name title") | _names("title")]

VALUE_KINDS: dict[str, ValueKind | None] = {
    **dict.fromkeys(_names("rating ratings stars starrating userrating bookrating reviewscore"), "rating"),
    **dict.fromkeys(_names("play listen view click purchase watch visit order", "s count"), "count"),
    **dict.fromkeys(_names("count counts weight quantity qty frequency playtime"), "count"),
    **dict.fromkeys(_names("clicked click liked like purchased bought watched viewed played"), "event"),
    **dict.fromkeys(_names("value score feedback label preference"), None),  # could be any kind
}

# For each option, the usual names in order of preference: `movie_id` is chosen over `movie`.
_USUAL: dict[str, list[set[str]]] = {
    "user_column": [_names(_PEOPLE, _ID) | _names("user uid"), _names(_PEOPLE, "name email", bare=True)],
    "item_column": [_ITEM_IDS, *_ITEM_WORDS],
    "value_column": [{name for name, kind in VALUE_KINDS.items() if kind}, set(VALUE_KINDS)],
    "time_column": [
        _names("timestamp datetime ts")
        | _names("created rated played watched viewed clicked purchased ordered", "at on")
        | _names("event order purchase rating review invoice transaction", "date time timestamp"),
        _names("date"),
        _names("time"),
    ],
    "catalogue_item_column": [_ITEM_IDS, _names("id"), *_ITEM_WORDS, _names("name")],
    "title_column": [_names("title"), _names(_THINGS, "name title") | _names("name"), _names(_THINGS)],
    "tags_column": [
        _names("tag genre keyword label topic theme subject style", "s list", bare=True)
        | _names("category categories categoryname tagname genrename")
    ],
}
_EVERY_USUAL = {name for ranks in _USUAL.values() for names in ranks for name in names}


def plain(name: str) -> str:
    """`User ID`, `user_id` and RecBole's `user_id:token` all give `userid`."""
    return re.sub(r":(token|float)(_seq)?$|[\W_]", "", name.casefold()) or name


def is_usual_name(name: str, option: str) -> bool:
    return any(plain(name) in names for names in _USUAL[option])


def hints_at_ratings(name: str) -> bool:
    """As a word of the name, so `my_rating` and `myRating` do, and `operating_system` does not."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    return any(word.lower() in ("rating", "ratings", "stars") for word in words)


def count_known_names(cells: list[str], options: ReadOptions) -> int:
    given = {plain(name) for option in _USUAL if (name := getattr(options, option)) and not name.isdigit()}
    return sum(name in given or name in _EVERY_USUAL for name in set(map(plain, cells)))


def is_header(cells: list[str], options: ReadOptions) -> bool:
    """One known name could be chance, as in a title line such as "Date, 1 May"."""
    return count_known_names(cells, options) >= 2


def find_column(
    table: Table, option: str, options: ReadOptions, taken: Iterable[str] = (), prefer: str | None = None
) -> str | None:
    """The column that `option` names, or else the only one with a usual name, leaving aside `taken`."""
    if (given := getattr(options, option)) is not None:
        found = [given] if given in table.columns else [c for c in table.columns if plain(c) == plain(given)]
        if not found and given.casefold() != NO_COLUMN:
            raise _choose(table, option, f"has no column {given!r}")
    else:
        free = [column for column in table.columns if column not in taken]
        ranks = [{plain(prefer)}, *_USUAL[option]] if prefer else _USUAL[option]
        found = next(filter(None, ([c for c in free if plain(c) in names] for names in ranks)), [])
    if len(found) > 1:
        raise EcfError(
            f"In {table.name}, each of {listed(found)} could be meant. Choose with {flag(option)}."
        )
    return found[0] if found else None


def require_column(
    table: Table, option: str, options: ReadOptions, taken: Iterable[str] = (), prefer: str | None = None
) -> str:
    if (column := find_column(table, option, options, taken, prefer)) is None:
        raise _choose(table, option, f"has no column that looks like {option.split('_')[-2]} ids")
    return column


def _choose(table: Table, option: str, trouble: str) -> EcfError:
    return EcfError(
        f"{table.name} {trouble}. Its columns are {listed(table.columns)}: name one with {flag(option)}, "
        "or if they look wrong, pass --separator or --no-header."
    )
