"""Limits on input, far above real use, so that a wrong file fails at once instead of filling the memory."""

from ecf_core.errors import EcfError

FILE_BYTES = 2_000_000_000
UNPACKED_BYTES = 2_000_000_000
ROWS = 100_000_000
COLUMNS = 20_000
TAGS = 500_000


def check(found: int, limit: int, what: str, advice: str = "Use a sample of the data.") -> None:
    """`what` is a clause with {} where the limit goes."""
    if found > limit:
        before, _, after = what.rpartition("{}")
        raise EcfError(f"{before}more than {limit:,}{after}, which is the limit. {advice}")
