"""The countries, subdivisions and markets of the `holidays` package, which loads on first use."""

import re
import threading
import warnings
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from .errors import nearest, quoted

_catching_warnings = threading.Lock()


class Place(NamedTuple):
    code: str
    name: str
    is_market: bool
    aliases: tuple[str, ...] = ()


class Year(NamedTuple):
    names: dict[date, str]
    is_covered: bool


def holidays_version() -> str:
    import holidays

    return str(holidays.__version__)  # type: ignore[attr-defined]


@cache
def _countries_and_markets() -> list[Place]:
    from holidays.registry import COUNTRIES, FINANCIAL

    return [
        Place(code, re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name), *rest)
        for registry in (COUNTRIES, FINANCIAL)
        for name, code, *aliases in registry.values()
        for rest in [(registry is FINANCIAL, tuple(aliases))]
    ]


@cache
def _subdivisions(whole: Place) -> list[Place]:
    import holidays

    source = getattr(holidays, whole.code)()
    names = {code: name for name, code in reversed(source.subdivisions_aliases.items())}
    return [
        Place(f"{whole.code}-{code}", f"{whole.name}: {names.get(code, code)}", whole.is_market)
        for code in source.subdivisions
    ]


def all_places() -> list[Place]:
    return [each for whole in _countries_and_markets() for each in (whole, *_subdivisions(whole))]


@lru_cache(maxsize=1024)
def normalise_place(text: str) -> str:
    first, _, second = (each.strip() for each in text.upper().partition("-"))
    whole = next((p for p in _countries_and_markets() if first in (p.code, *p.aliases)), None)
    if whole is None:
        remedy = _nearest(text, _countries_and_markets()) or _nearest(text, all_places())
        raise ValueError(
            f"{quoted(text)} is not the code of a country or market. "
            + (remedy or "Use one such as US, DE-BY or NYSE. list_holidays has them all.")
        )
    if not second:
        return first
    parts = {each.code.partition("-")[2]: each for each in _subdivisions(whole)}
    if found := next((code for code in parts if code.upper() == second), None):
        return f"{first}-{found}"
    known = f"Its subdivisions are {', '.join(parts)}." if parts else f"It has none: use {first}."
    remedy = _nearest(second, [*parts.values()]) or known
    raise ValueError(f"{whole.name} has no subdivision {quoted(second)}. {remedy}")


def _nearest(text: str, places: list[Place]) -> str | None:
    spellings = {
        spelling: place
        for place in places
        for spelling in (
            place.name.rpartition(": ")[2],
            place.code.rpartition("-")[2],
            *place.aliases,
        )
    }
    if not (meant := nearest(text, spellings)):
        return None
    place = spellings[meant]
    return f"Did you mean {meant if meant in place.aliases else place.code!r} ({place.name})?"


@lru_cache(maxsize=4096)
def holidays_in(code: str, year: int) -> Year:
    import holidays

    whole, _, subdivision = code.partition("-")
    source = getattr(holidays, whole)
    language = "en_US" if "en_US" in source().supported_languages else None
    # A warning is how it says that it has only some of a year's holidays.
    with _catching_warnings, warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always", UserWarning)
        found = source(subdiv=subdivision or None, years=year, language=language, expand=False)
    is_partial = any(each.category is UserWarning for each in heard)
    return Year(dict(found), found.start_year <= year <= found.end_year and not is_partial)
