"""Events written as words, such as view, purchase and return."""

import numpy as np
import pandas as pd

from ecf_core.data.events import DISLIKE, LIKE, RETURN
from ecf_core.data.reading.names import name_words, plain
from ecf_core.data.reading.numbers import to_numbers
from ecf_core.data.reading.options import Question, ReadOptions
from ecf_core.data.reading.table import NOTHING_MARKERS, Table
from ecf_core.data.reading.times import DATE
from ecf_core.data.reading.values import NOTHING, UNSAID, Values

Worth = float | str

_WORDS: dict[Worth, str] = {
    1.0: (
        "like liked love loved favorite favourite thumbsup up upvote positive good great recommended "
        "purchase purchased buy bought order ordered transaction sale sold paid completed complete "
        "delivered shipped fulfilled processing pending authorized partiallyrefunded partiallypaid "
        "orderedproduct ordercompleted rating rate rated review watch watched play played listen listened "
        "read download share subscribe follow"
    ),
    0.5: (
        "cart addtocart addedtocart addcart addtobasket checkout begincheckout wishlist addtowishlist "
        "save saved bookmark fav"
    ),
    0.25: (
        "view viewed viewitem pageview productview viewedproduct detailpageview pv click clicked selectitem"
    ),
    "dislike": (
        "dislike disliked bad terrible hate thumbsdown down downvote negative notinterested "
        "notrecommended hide"
    ),
    "return": (
        "return returned refund refunded cancel cancelled canceled cancellation voided chargeback unlike "
        "unliked unfavorite unfollow unsubscribe"
    ),
    "ignore": ("impression shown search skip skipped neutral removefromcart viewitemlist failed"),
}
_WORTHS = {word: worth for worth, words in _WORDS.items() for word in words.split()}
_EFFECTS = {"dislike": DISLIKE, "return": RETURN, "ignore": NOTHING}
_WORDS_SHOWN = 12
_MOST_WORDS = 30


def holds_events(table: Table, column: str) -> bool:
    """By its values: mostly known words, or a few words of which one takes a like back."""
    cells = table.filled_sample(column)
    if len(cells) and _flagged_event(table, column):
        return True
    if not 0 < cells.nunique() <= _MOST_WORDS:
        return False
    worths = cells.map({word: _WORTHS.get(plain(word)) for word in cells.unique()})
    return bool(
        worths.isin(["dislike", "return"]).any() or (worths.notna().mean() > 0.5 and worths.nunique() > 1)
    )


def _flagged_event(table: Table, column: str) -> str | None:
    """A yes or no, or a date, under a heading such as is_returned or cancelled_at."""
    word = next((word for word in name_words(column) if _WORTHS.get(word) in ("dislike", "return")), None)
    cells = pd.Index(table.filled_sample(column))
    return word if word and (np.isin(to_numbers(cells), (0, 1)) | cells.str.match(DATE)).all() else None


def read_events(table: Table, column: str, options: ReadOptions) -> Values:
    texts, codes = table.distinct(column)
    texts = texts.where(~texts.isin(NOTHING_MARKERS), "")
    if flagged := _flagged_event(table, column):
        texts = pd.Index(np.where((to_numbers(texts) == 1) | texts.str.match(DATE), flagged, ""))
    counts = (
        pd.Series(np.bincount(codes, minlength=len(texts))).groupby(texts).sum().sort_values(ascending=False)
    )
    words = [str(word) for word in counts.index[counts > 0] if word]
    given = {plain(word): _in_usual_terms(worth) for word, worth in (options.event_weights or {}).items()}
    worths = {word: given.get(plain(word), _WORTHS.get(plain(word))) for word in words}
    if unknown := [word for word in words if worths[word] is None]:
        shown = ", ".join(f"{word[:40]!r} ({counts[word]:,})" for word in unknown[:_WORDS_SHOWN])
        more = f" and {len(unknown) - _WORDS_SHOWN:,} more" * (len(unknown) > _WORDS_SHOWN)
        raise Question(
            f"{column!r} in {table.name} has events that are not known: {shown}{more}. Say what each is "
            f"worth with `event_weights`, as in {plain(unknown[0])[:40]}=0.5 (a number, like, dislike, "
            'return or ignore), or set `event_column="none"`.',
            "event_weights",
            unknown[:_MOST_WORDS],
        )
    # The strongest event is a whole like, so that a log of views alone is one of plain likes.
    top = max((worth for worth in [*worths.values(), *given.values()] if isinstance(worth, float)), default=0)
    scaled = {
        word: worth / top if isinstance(worth, float) else worth for word, worth in (given | worths).items()
    }
    said = ", ".join(
        f"{word} = {w:.2g}" if isinstance(w := scaled[word], float) else f"{word} = {w}" for word in words
    )
    table.notes.append(
        f"Under {column!r}, {said or 'no row has an event'}. Change that with `event_weights`."
    )
    # Where a column marks only what went wrong, a blank cell is a plain like.
    weights = {word: _EFFECTS.get(str(worth), worth) for word, worth in scaled.items()} | {
        "": UNSAID if top else LIKE
    }
    return Values(
        np.array([weights.get(text, UNSAID) for text in texts], np.float32)[codes], {"event_weights": scaled}
    )


def _in_usual_terms(worth: Worth) -> Worth:
    """A like is worth 1. Zero and below have names."""
    if isinstance(worth, str):
        return 1.0 if worth == "like" else worth
    return worth if worth > 0 else "ignore" if worth == 0 else "dislike"
