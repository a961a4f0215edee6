"""What a column's name says. Names are compared without case, spaces or punctuation."""

import re

_RECBOLE_TYPE = re.compile(r":(token|float)(_seq)?$")


def plain(name: str) -> str:
    """`User ID`, `user_id` and RecBole's `user_id:token` all give `userid`."""
    return re.sub(r"[\W_]", "", _RECBOLE_TYPE.sub("", name).casefold()) or name


def name_words(name: str) -> list[str]:
    """`my_rating` and `myRating` have the word "rating", and `operating_system` does not."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _RECBOLE_TYPE.sub("", name))
    return re.findall(r"[^\W\d_]+", spaced.casefold())
