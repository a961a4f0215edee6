"""Short names that tell clusters apart, such as "1960s Action, like Goldfinger"."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, combinations, count, pairwise

import numpy as np
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.data.derived_tags import TITLE
from ecf_core.model.kept import kept

LONGEST_TITLE, LONGEST_PAIR, LONGEST_PHRASE = 40, 60, 34
NAMED_FROM = 0.4  # of the members' weight; a weaker tag in a name would mislead
HEAVY = 0.3  # of the heaviest member's weight
EXAMPLES, BEST_KNOWN = 8, 6
_BRACKETED_END = re.compile(r"(?<=\S)(\s+(\([^()]*\)|\[[^][]*\]))+$")
_ARTICLE_LAST = re.compile(r"^([^:]+), (The|A|An|L[ae]s?|Il|El|Das|Der)(?=$|:)")
_PERIOD = re.compile(r"\d{3}0s|(\d{4}-)?\d{4}|\d\dth century")
_WORD_START = re.compile(r"^\w|(?<=[ -])(?!(?:of|the|and|in|a|to|on|with|for)\b)\w")
_JOINT = re.compile(r"(?:^|, )like | & | and |(?<=\d) |(?<=0s) |(?<= century) | \(\d+\)$| #\d+$")


def short_title(title: str) -> str:
    """As a person would say it: "Matrix, The (1999)" is "The Matrix"."""
    title = " ".join(title[: 10 * LONGEST_TITLE].split())
    title = _ARTICLE_LAST.sub(r"\2 \1", _BRACKETED_END.sub("", title))
    if title.isupper() and len(re.findall(r"[^\W\d]{3,}", title)) > 1 and " " in title:
        title = _capitalised(title.lower())
    if len(title) > LONGEST_TITLE and len(main := re.split(r": | - ", title)[0]) > 3:
        title = main
    return _clipped(title, LONGEST_TITLE)


def phrase(tags: Iterable[str]) -> str:
    """The first two of these tags that go together: "1960s Action", "Crime & Thriller"."""
    first, *others = [*tags, ""]
    for second in others[:-1]:
        fits = len(first) + len(second) + 3 <= LONGEST_PHRASE and _words(first).isdisjoint(_words(second))
        if fits and not (is_period(first) and is_period(second)):
            if is_period(first) or is_period(second):
                return " ".join(map(_capitalised, sorted([first, second], key=is_period, reverse=True)))
            return f"{_capitalised(first)} & {_capitalised(second)}"
    return _capitalised(_clipped(first, LONGEST_PHRASE))


def is_period(tag: str) -> bool:
    return bool(_PERIOD.fullmatch(tag))


def naming_tags(data: Dataset, tags: dict[str, float], least: float = NAMED_FROM) -> list[str]:
    """Of tags with their shares, those to make a name of, best first.

    The user's own say most. A title phrase partly repeats the example, so one serves only in their place.
    """
    own, from_titles = _tag_kinds(data)
    strong = [tag for tag, share in tags.items() if share >= least]
    if not own.isdisjoint(strong):
        return [tag for tag in strong if tag in own or is_period(tag)]
    return [tag for tag in strong if tag in from_titles][:1] or [tag for tag in strong if is_period(tag)]


@kept
def _tag_kinds(data: Dataset) -> tuple[frozenset[str], frozenset[str]]:
    """The user's own tags, and the phrases of titles."""
    tags = data.label_tags
    kinds = data.tags, tags.names[tags.sources == TITLE]
    own, from_titles = (frozenset(tag for tag in names if not is_period(tag)) for names in kinds)
    return own, from_titles


def best_examples(data: Dataset, members: csr_array, least: float = 0) -> list[list[int]]:
    """For each row of `members`, a few items that are both heavy in it and well known, best first.

    They have at least the `least` part of the heaviest member's weight.
    """
    rows = np.arange(members.shape[0]).repeat(np.diff(members.indptr))
    heavy = members.data >= least * members.max(axis=1).toarray()[rows]
    rows, items = rows[heavy], members.indices[heavy]
    items = items[np.lexsort((-members.data[heavy] * (1.0 + data.popularity[items]) ** 0.25, rows))]
    starts = np.searchsorted(rows, np.arange(members.shape[0] + 1)).tolist()
    return [items[first:end][:EXAMPLES].tolist() for first, end in pairwise(starts)]


def possible_names(data: Dataset, tags: list[str], heavy: list[int], others: list[int]) -> Iterator[str]:
    """Best first: a phrase of the tags, and as an example a `heavy` member that has them."""
    held, titles = data.label_tags.lists, _titles(data)
    starts = (
        dict.fromkeys(map(phrase, [tags, *combinations(tags, 2), *combinations(tags, 1)])) if tags else {}
    )
    for start in starts:
        named = [tag for tag in tags if _words(tag) <= _words(start)]
        lacking = {item: sum(tag not in held[item] for tag in named) for item in heavy}
        for item in sorted(heavy, key=lacking.__getitem__):
            if lacking[item] < max(len(named), 1):
                title = short_title(titles[item])
                yield start if _words(title) == _words(start) else f"{start}, like {title}"
    examples = list(dict.fromkeys(short_title(titles[item]) for item in [*heavy, *others]))
    pairs = [" and ".join(pair) for pair in combinations(examples, 2)]
    for start in list(starts)[:1]:
        yield from (f"{start}, like {pair}" for pair in pairs[:EXAMPLES] if len(pair) <= LONGEST_TITLE)
    yield from (f"Like {pair}" for pair in pairs[:1] if len(pair) <= LONGEST_PAIR)
    yield from (f"Like {title}" for title in examples[: len(heavy)])
    yield from (f"Like {pair}" for pair in sorted(pairs, key=lambda pair: len(pair) > LONGEST_PAIR))


@kept
def _titles(data: Dataset) -> list[str]:
    return data.titles.tolist()


class DistinctNames:
    """Hands out each name once. "Action & Drama" and "drama & action" are one name."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(map(_words, taken))

    def first_free(self, names: Iterable[str], number: int) -> str:
        """Only clusters with the same few members run out of names, and are told apart by their numbers."""
        names = iter(names)
        best = next(names, "No members")
        options = chain([best], names, (f"{best} ({other})" for other in count(number)))
        name = next(option for option in options if _words(option) not in self._taken)
        self._taken.add(_words(name))
        return name


def name_parts(name: str) -> set[str]:
    """Every stretch of a name that could be one of its tags or titles, in lower case."""
    name = name.casefold()
    joints = [joint.span() for joint in _JOINT.finditer(name)]
    starts, ends = [0, *(end for _, end in joints)], [*(start for start, _ in joints), len(name)]
    return {name[start:end] for start in starts for end in ends if start < end}


@lru_cache(2**14)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))


def _capitalised(tag: str) -> str:
    return _WORD_START.sub(lambda letter: letter[0].upper(), tag) if tag.islower() else tag


def _clipped(text: str, longest: int) -> str:
    return (
        text
        if len(text) <= longest
        else text[:longest].rsplit(" ", 1)[0].rstrip(" ,:;-&")[: longest - 1] + "…"
    )
