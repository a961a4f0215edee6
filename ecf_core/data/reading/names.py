"""What a column's name says. Names are compared without case, spaces or punctuation."""

import re

from ecf_core.data.reading.options import NO_COLUMN, ReadOptions

_RECBOLE_TYPE = re.compile(r":(token|float)(_seq)?$")


def plain(name: str) -> str:
    """`User ID`, `user_id` and RecBole's `user_id:token` all give `userid`."""
    return re.sub(r"[\W_]", "", _RECBOLE_TYPE.sub("", name).casefold()) or name


def name_words(name: str) -> list[str]:
    """`my_rating` and `myRating` have the word "rating", and `operating_system` does not."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _RECBOLE_TYPE.sub("", name))
    return re.findall(r"[^\W\d_]+", spaced.casefold())


def _names(stems: str, endings: str = "", bare: bool = False) -> set[str]:
    suffixes = endings.split() + [""] * (bare or not endings)
    return {stem + suffix for stem in stems.split() for suffix in suffixes}


_PEOPLE = (
    "user customer cust client member visitor account reader listener viewer player buyer reviewer profile "
    "shopper household"
)
_THINGS = (
    "item product prod movie film book song track artist album anime game article video show course "
    "recipe business content podcast app lineitem variant"
)
_ID = "id ids no num number code key"
_CODES = "sku isbn asin ean upc gtin barcode stockcode"
_ITEM_IDS = _names(_THINGS, f"{_ID} {_CODES}") | _names(f"item iid parentasin {_CODES}")
_ITEM_WORDS = [_names(_THINGS), _names(_THINGS, "name title") | _names("title")]

RATINGS = _names("rating ratings stars starrating userrating bookrating reviewscore")
QUANTITIES = _names("quantity qty units itemquantity lineitemquantity productquantity quantityordered")
COUNTS = QUANTITIES | _names("count counts weight frequency playtime")
COUNTS |= _names("play listen view click purchase watch visit order", "s count")
MONEY = "amount total revenue price sales spend"
ACTS = _names("clicked click purchased bought watched viewed played")  # not doing it again takes nothing back
APPROVALS = _names("liked like favorite favourite favorited starred")

# For each option, the usual names in order of preference: `movie_id` is chosen over `movie`.
USUAL: dict[str, list[set[str]]] = {
    "user_column": [
        _names(_PEOPLE, _ID) | _names("user uid"),
        _names(_PEOPLE, "name email", bare=True),
        _names("email emailaddress billingemail"),
    ],
    "item_column": [_ITEM_IDS, *_ITEM_WORDS],
    "value_column": [RATINGS, APPROVALS, COUNTS | ACTS, _names("value score feedback label preference")],
    "event_column": [
        _names("event action behavior behaviour interaction activity reaction transaction", "type name")
        | _names("event action behavior behaviour interaction activity reaction")
    ],
    "time_column": [
        _names("timestamp datetime ts")
        | _names("event order purchase rating review invoice transaction", "date time timestamp datetime"),
        _names("created rated played watched viewed clicked purchased ordered", "at on"),
        _names("date"),
        _names("time"),
    ],
    "basket_column": [
        _names("order invoice transaction basket cart receipt", _ID) | _names("invoice basket receipt"),
        _names("session visit", _ID) | _names("session"),
    ],
    "catalogue_item_column": [_ITEM_IDS, _names("id"), *_ITEM_WORDS, _names("name")],
    "title_column": [
        _names("title"),
        _names(_THINGS, "name title"),
        _names("name"),
        _names(_THINGS),
        _names("description") | _names(_THINGS, "description desc"),
    ],
    "tags_column": [
        _names("tag genre keyword label topic theme subject style", "s list", bare=True)
        | _names("category categories categoryname tagname genrename")
    ],
}
_EVERY_USUAL = {name for ranks in USUAL.values() for names in ranks for name in names}


def is_usual_name(name: str, option: str) -> bool:
    return any(plain(name) in names for names in USUAL[option])


def has_word(name: str, words: str) -> bool:
    return not set(words.split()).isdisjoint(name_words(name))


def hints_at_ratings(name: str) -> bool:
    return has_word(name, "rating ratings stars") or plain(name) == "overall"


def names_an_id(name: str) -> bool:
    return has_word(name, f"{_ID} {_CODES} uuid handle slug") or plain(name) in _ITEM_IDS


def count_known_names(cells: list[str], options: ReadOptions) -> int:
    named = [getattr(options, option) for option in USUAL if option != "tags_column"]
    given = {plain(name) for name in [*named, *(options.tags_column or [])] if name and not name.isdigit()}
    return sum(name in given - {NO_COLUMN} or name in _EVERY_USUAL for name in set(map(plain, cells)))


def is_header(cells: list[str], options: ReadOptions) -> bool:
    """One known name could be chance, as in a title line such as "Date, 1 May"."""
    return count_known_names(cells, options) >= 2
