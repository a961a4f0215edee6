"""Limits on input, far above real use, so that a wrong file fails at once instead of filling the memory."""

from ecf_core.errors import EcfError

FILE_BYTES = 2_000_000_000
UNPACKED_BYTES = 2_000_000_000
ROWS = 100_000_000
COLUMNS = 20_000
TAGS = 500_000


def check(found: int, limit: int, claim: str, unit: str, advice: str = "Use a sample of the data.") -> None:
    if found > limit:
        raise EcfError(f"{claim} more than {limit:,} {unit}, which is the limit. {advice}")
