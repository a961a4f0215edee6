"""Short names that tell clusters apart, such as "1960s Action, like Goldfinger"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, count, pairwise, product

import numpy as np
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.model.kept import kept
from ecf_core.model.tag_kinds import is_period, tag_kinds

LONGEST_TITLE, LONGEST_PAIR, LONGEST_PHRASE = 40, 60, 34
NAMED_FROM = 0.4  # of the members' weight; a weaker tag in a name would mislead
WIDE_TAG = 25  # items
HEAVY = 0.3  # of the heaviest member's weight
EXAMPLES, BEST_KNOWN = 8, 6
_BRACKETED_END = re.compile(r"(?<=\S)(\s+(\([^()]*\)|\[[^][]*\]))+$")
_ARTICLE_LAST = re.compile(r"^([^:]+), (The|A|An|L[ae]s?|Il|El|Das|Der)(?=$|:)")
_WORD_START = re.compile(r"^\w|(?<=[ -])(?!(?:of|the|and|in|a|to|on|with|for)\b)\w")
_JOINT = re.compile(r"(?:^|, )like |^mostly | & | and |(?<=\d) |(?<=0s) |(?<= century) | \(\d+\)$| #\d+$")


def short_title(title: str) -> str:
    """As a person would say it: "Matrix, The (1999)" is "The Matrix"."""
    title = " ".join(title[: 10 * LONGEST_TITLE].split())
    title = _ARTICLE_LAST.sub(r"\2 \1", _BRACKETED_END.sub("", title))
    if title.isupper() and len(re.findall(r"[^\W\d]{3,}", title)) > 1 and " " in title:
        title = _capitalised(title.lower())
    if len(title) > LONGEST_TITLE and len(main := re.split(r": | - ", title)[0]) > 3:
        title = main
    return _clipped(title, LONGEST_TITLE)


def phrase(tags: Sequence[str]) -> str:
    """As in "1960s Action" or "Crime & Thriller"."""
    if any(map(is_period, tags)):
        return " ".join(map(_capitalised, sorted(tags, key=is_period, reverse=True)))
    return " & ".join(_capitalised(_clipped(tag, LONGEST_PHRASE)) for tag in tags)


def name_tags(data: Dataset, shares: dict[str, float]) -> list[tuple[str, ...]]:
    """The pairs of strong tags, and then the single ones, that a name could start with, best first.

    The user's own say most. A title phrase partly repeats the example, so it stands alone, after them.
    """
    kinds = tag_kinds(data)
    strong = [tag for tag, share in shares.items() if share >= NAMED_FROM]
    usable = [tag for tag in strong if tag in kinds.descriptive or is_period(tag)]
    pairs = [
        pair
        for pair in combinations(usable, 2)
        if kinds.stems[pair[0]].isdisjoint(kinds.stems[pair[1]])
        and _may_join(data, pair)
        and len(phrase(pair)) <= LONGEST_PHRASE
    ]
    singles = [tag for tag in strong if tag in kinds.descriptive]
    phrases = [tag for tag in strong if tag in kinds.title_phrases and tag not in kinds.minor]
    singles += sorted(phrases, key=lambda tag: tag in kinds.modifiers)
    return [*pairs, *((tag,) for tag in [*singles, *filter(is_period, strong)])]


def _may_join(data: Dataset, pair: tuple[str, str]) -> bool:
    """A period narrows a wide tag, as in "1960s Action", but reads oddly before a rare one."""
    others, tags = [tag for tag in pair if not is_period(tag)], data.label_tags
    if len(others) != 1:
        return bool(others)
    return bool(tags.counts[tags.number(others[0])] >= min(WIDE_TAG, len(data.items) / 50))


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


def possible_names(
    data: Dataset, starts: list[tuple[str, ...]], heavy: list[int], others: list[int]
) -> Iterator[str]:
    """Best first: the tags of a start, and as an example a member that has them, `heavy` if it can be."""
    held, titles = data.label_tags.lists, _titles(data)
    for tags, item in chain(product(starts, heavy), product(starts, others[: EXAMPLES // 2])):
        if all(tag in held[item] for tag in tags):
            start, title = phrase(tags), short_title(titles[item])
            yield start if _words(title) == _words(start) else f"{start}, like {title}"
    examples = list(dict.fromkeys(short_title(titles[item]) for item in [*heavy, *others]))
    pairs = [" and ".join(pair) for pair in combinations(examples, 2)]
    yield from (f"Like {pair}" for pair in pairs[:1] if len(pair) <= LONGEST_PAIR)
    yield from (f"Like {title}" for title in examples[: len(heavy)])
    yield from (f"Like {pair}" for pair in sorted(pairs, key=lambda pair: len(pair) > LONGEST_PAIR))
    yield from (f"Mostly {title}" for title in examples[:1])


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
    if len(text) <= longest:
        return text
    return text[:longest].rsplit(" ", 1)[0].rstrip(" ,:;-&")[: longest - 1] + "…"
