"""The one text matcher of every search and picker. Case, accents, punctuation and word order are ignored."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

MOST_WORDS = 12
# Letters that Unicode does not take apart into a plain one and an accent.
PLAIN_LETTERS = {
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ð": "d",
    "\u0131": "i",
    "ß": "ss",
    "æ": "ae",
    "œ": "oe",
    "þ": "th",
}
_NOT_IN_A_WORD = r"[^\pL\pN\pM]+"


class Match(IntEnum):
    NONE = 0
    INSIDE = 1  # inside words, as in scripts without spaces; only tried when nothing matches better
    STARTS = 2  # each word of the query starts a word
    WORDS = 3  # each is a whole word
    WHOLE = 4  # and the text has no others


class TextIndex:
    """Texts made ready for searching. Build it once, and keep it."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._folded = _folded(texts)
        spaced = _spaced(self._folded)
        self._letters = _lengths(spaced)
        # Without its punctuation too, so that both "sci fi" and "scifi" find "Sci-Fi".
        joined = pc.replace_substring_regex(self._folded, r"[^\pL\pN\pM ]+", "")
        self._words = pc.binary_join_element_wise("", spaced, joined, "", " ")

    def matches(self, query: str) -> NDArray[np.int8]:
        """A `Match` for each text. A query of punctuation alone, such as "!!!", is taken literally."""
        matches = np.zeros(len(self._words), np.int8)
        if not (wanted := words([query])[0][:MOST_WORDS]):
            if literal := _folded([query.strip()])[0].as_py():
                matches[_having(self._folded, [literal])] = Match.INSIDE
            return matches
        found = _having(self._words, [f" {word}" for word in wanted])
        matches[found] = Match.STARTS
        whole = found[_having(self._words.take(found), [f" {word} " for word in wanted])]
        matches[whole] = np.where(self._letters[whole] == len("".join(wanted)), Match.WHOLE, Match.WORDS)
        if not len(found):
            matches[_having(self._words, wanted)] = Match.INSIDE
        return matches

    def best(self, query: str, k: int, preference: NDArray[np.number] | None = None) -> NDArray[np.intp]:
        """The places of the k best matches. Among equals the highest `preference` leads, then the first."""
        matches = self.matches(query)
        found = np.flatnonzero(matches)
        preferred = np.zeros(len(found)) if preference is None else preference[found].astype(float)
        return found[np.lexsort((-preferred, -matches[found]))[:k]]


def words(texts: Iterable[str]) -> list[list[str]]:
    """Each text's words, in lower case and without accents."""
    return [text.split() for text in _spaced(_folded(texts)).to_pylist()]


def _folded(texts: Iterable[str]) -> pa.Array:
    folded = pc.utf8_lower(pc.utf8_normalize(pa.array(list(texts), pa.string()), "NFKD"))
    if not pc.all(pc.string_is_ascii(folded)).as_py():
        for letter, plain in PLAIN_LETTERS.items():
            folded = pc.replace_substring(folded, letter, plain)
    return pc.replace_substring_regex(folded, r"[\x{300}-\x{36f}'’]+", "")


def _spaced(folded: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(folded, _NOT_IN_A_WORD, " ")


def _lengths(spaced: pa.Array) -> NDArray[np.integer]:
    return pc.subtract(pc.utf8_length(spaced), pc.count_substring(spaced, " ")).to_numpy()


def _having(texts: pa.Array, parts: list[str]) -> NDArray[np.intp]:
    """The places of the texts that hold every part."""
    places = np.arange(len(texts))
    for part in parts:
        held = pc.match_substring(texts, part)
        places, texts = places[held.to_numpy(zero_copy_only=False)], texts.filter(held)
    return places
