"""Results that are worked out when first asked for, and last as long as their model."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

Owner = TypeVar("Owner")
Result = TypeVar("Result")


def kept(work: Callable[[Owner], Result]) -> Callable[[Owner], Result]:
    """`cached_property` for a function outside the class. The result must not refer to its owner."""
    results: WeakKeyDictionary[Owner, Result] = WeakKeyDictionary()

    @wraps(work)
    def once(owner: Owner) -> Result:
        if owner not in results:
            results[owner] = work(owner)
        return results[owner]

    return once
