"""What kind of thing each label tag is, which decides how much it can say of a cluster."""

import re
from collections import Counter
from typing import NamedTuple

from ecf_core.data.dataset import Dataset
from ecf_core.data.derived_tags import TITLE
from ecf_core.model.kept import kept
from ecf_core.model.search import words

STEM_LETTERS = 7
_PERIOD = re.compile(r"\d{3}0s|(\d{4}-)?\d{4}|\d\dth century")
# A tag with one of these is about whoever typed it: "to-read", "books-i-own", "seen live".
_PERSONAL = {"my", "own", "owned", "read", "seen", "favorite", "favourite", "wishlist", "buy", "default"}


class TagKinds(NamedTuple):
    stems: dict[str, frozenset[str]]  # each tag's words, cut so that "dystopia" and "dystopian" are one
    initials: dict[str, str]  # "young adult" may be spelt "ya"
    descriptive: frozenset[str]  # the user's own, unless they are personal
    title_phrases: frozenset[str]
    modifiers: frozenset[str]  # title words that start more titles than they end: "mini", but not "bottle"
    minor: frozenset[str]  # those that are used only where better ones run out


def is_period(tag: str) -> bool:
    return bool(_PERIOD.fullmatch(tag))


@kept
def tag_kinds(data: Dataset) -> TagKinds:
    tags = data.label_tags
    spelt = dict(zip(tags.names.tolist(), words(tags.names), strict=True))
    personal = {tag for tag, parts in spelt.items() if _PERSONAL & {part.removesuffix("s") for part in parts}}
    periods = set(filter(is_period, spelt))
    descriptive = frozenset(spelt.keys() & set(data.tags.tolist()) - periods - personal)
    phrases = frozenset(set(tags.names[tags.sources == TITLE].tolist()) - periods)
    # One word of a title describes a product, but beside real tags it is mostly chance: "king", "river".
    stray = {tag for tag in phrases if len(spelt[tag]) == 1} if descriptive else set()
    return TagKinds(
        {tag: frozenset(map(_stem, parts or [tag])) for tag, parts in spelt.items()},
        {tag: "".join(part[0] for part in parts) for tag, parts in spelt.items() if len(parts) > 1},
        descriptive,
        phrases,
        frozenset() if descriptive else _modifiers(data, {tag: spelt[tag] for tag in phrases}),
        frozenset(personal | stray),
    )


def _modifiers(data: Dataset, phrases: dict[str, list[str]]) -> frozenset[str]:
    titles = [title for title in words(data.titles) if title]
    first, last = (Counter(_stem(title[end]) for title in titles) for end in (0, -1))
    singles = {tag: _stem(parts[0]) for tag, parts in phrases.items() if len(parts) == 1}
    return frozenset(tag for tag, stem in singles.items() if first[stem] >= last[stem])


def _stem(word: str) -> str:
    return word.removesuffix("s").replace("our", "or")[:STEM_LETTERS] if word.isalpha() else word
