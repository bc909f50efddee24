"""Long lists and logs, cut to what fits in a sentence."""

from collections.abc import Sequence


def some_of(names: Sequence[str], most: int) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + f" and {more:,} more" * (more > 0)


def last_words(log: str) -> str:
    return "".join(log.strip().splitlines()[-1:])[:300]
