"""Words and phrases that recur in titles, as tags: "star trek", "lunch bag"."""

import html
import re
import unicodedata
from collections.abc import Iterator

import numpy as np
import pandas as pd

_MOST_WORDS = 5
_MOST_PHRASES = 20_000
_SAME_ITEMS = 0.85  # a phrase gives way to a longer one that has this share of its items
_SMALL_CATALOGUE = 100
# Marks such as accents and vowel signs belong to their word. A number or punctuation ends a phrase.
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e])"
_WORD = rf"{_LETTER}+(?:['-]{_LETTER}+)*(?![\w'-])"
_WORD_RUNS = re.compile(rf"(?<![\w'-]){_WORD}(?: +{_WORD})*")
_JOINING_WORDS = {"of", "the", "and", "in", "a", "to", "on", "with", "for"}  # allowed inside a phrase
_MORE_STOP_WORDS = (
    "le la les el los las il der die das den ein eine un une de del des du di da et und en na ni wa wo ga "
    "aka ii iii iv vi vii viii ix xi xii vs vol volume part edition book books novel series season "
    "movie special set pack assorted asstd design size cm mm ml kg oz pcs mr mrs ms dr st jr feat "
    "don't can't it's i'm i'll i've you're let's he's she's that's there's what's who's"
)


def title_phrases(titles: list[str]) -> pd.DataFrame:
    """An (item, tag) row for each recurring phrase in each title."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer  # slow to import

    stop_words = ENGLISH_STOP_WORDS | set(_MORE_STOP_WORDS.split())
    # Variants of one product often share a title, which does not make its words recur.
    title_numbers, distinct = pd.factorize(pd.Series(titles, dtype=str))
    is_small = len(distinct) < _SMALL_CATALOGUE
    vectoriser = CountVectorizer(
        analyzer=lambda title: _phrases(title, stop_words),
        binary=True,
        min_df=2 if is_small else 3,
        max_df=1.0 if is_small else 0.5,
        max_features=_MOST_PHRASES,
        dtype=np.int32,
    )
    try:
        marks = vectoriser.fit_transform(distinct.tolist())
    except ValueError:  # no phrase recurs
        return pd.DataFrame({"item": np.zeros(0, int), "tag": ""})
    phrases = vectoriser.get_feature_names_out()
    counts = dict(zip(phrases, np.bincount(marks.indices).tolist(), strict=True))
    covered = {
        part
        for phrase, count in counts.items()
        for part in _phrases(phrase, stop_words)
        if part != phrase and count >= _SAME_ITEMS * counts.get(part, 0)
    }
    kept = np.flatnonzero([phrase not in covered for phrase in phrases])
    items, tags = marks[title_numbers][:, kept].nonzero()
    return pd.DataFrame({"item": items, "tag": phrases[kept][tags]})


def _phrases(title: str, stop_words: frozenset[str]) -> Iterator[str]:
    for run in _WORD_RUNS.findall(
        unicodedata.normalize("NFKC", html.unescape(title)).lower().replace("’", "'")
    ):
        words = run.split()
        telling = [len(word) > 1 and word not in stop_words for word in words]
        for first in range(len(words)):
            for last in range(first, min(first + _MOST_WORDS, len(words)) if telling[first] else first):
                if telling[last]:
                    yield " ".join(words[first : last + 1])
                elif words[last] not in _JOINING_WORDS:
                    break
