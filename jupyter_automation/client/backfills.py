"""A backfill, from dates in the automation's own time zone."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import PrivateAttr

from ..model import params, records
from ..model.errors import AutomationError, quoted
from . import results
from .api import Client
from .displays import backfill_in_words, skipped_itself
from .paging import pages
from .progress import Standing
from .waiting import wait_for

Moment = str | date | datetime


class Backfill(results.Backfill):
    """The slots that were queued or, for a dry run, would be."""

    _client: Client = PrivateAttr()
    _key: str = PrivateAttr()

    @classmethod
    def _request(
        cls,
        client: Client,
        key: str,
        start: Moment,
        end: Moment | None,
        **options: int | str | None,
    ) -> Self:
        trigger = client.get(key).definition.get("automation", {}).get("trigger", {})
        zone = ZoneInfo(trigger.get("timezone", "UTC"))
        from_ms = _span_ms(start, zone)[0]
        to_ms = params.LATEST_MS if end is None else _span_ms(end, zone)[1]
        if from_ms > to_ms:
            raise AutomationError("invalid_request", f"{start} is after {end}. Swap them.")
        backfill = cls.model_validate(
            client._perform("backfill", key=key, from_ms=from_ms, to_ms=to_ms, **options)
        )
        backfill._client, backfill._key = client, key
        return backfill

    def refresh(self) -> Self:
        """Read `progress` again, which counts its occurrences by status."""
        if self.queued:
            vars(self)["progress"] = self._client.get(self._key).backfill
        return self

    def wait(self, timeout: float | timedelta | None = None, *, progress: bool = True) -> Self:
        """Wait until its last slot has ended. Failures are counted, not raised."""
        return wait_for(self.refresh, _standing, timeout, progress) if self.queued else self

    def cancel(self) -> int:
        """Cancel the slots that have not begun, and say how many those were."""
        return self._client.cancel_backfill(self._key).cancelled if self.queued else 0

    def _has_failed(self) -> bool:
        """Whether it is over, with a slot that neither succeeded nor chose to skip."""
        counts = self.progress.counts if self.progress else {}
        if counts.keys() & records.UNFINISHED:
            return False
        if counts.keys() - {"succeeded", "skipped"}:
            return True
        return not all(map(skipped_itself, islice(self._skipped(), counts.get("skipped", 0))))

    def _skipped(self) -> Iterator[records.Occurrence]:
        """Newest first, so those of the latest backfill lead."""
        for page in pages(self._client.occurrences, key=self._key, status="skipped"):
            yield from (each for each in page.occurrences if each.cause == "backfill")


def _standing(backfill: Backfill) -> Standing:
    if (progress := backfill.progress) is None:
        return Standing(0, 0, "", is_over=True)
    left = sum(progress.counts.get(status, 0) for status in records.UNFINISHED)
    return Standing(progress.total - left, progress.total, backfill_in_words(progress), not left)


def _span_ms(moment: Moment, zone: ZoneInfo) -> tuple[int, int]:
    """Its first and last millisecond: a date stands for the whole day."""
    moment = _parsed(moment) if isinstance(moment, str) else moment
    if not isinstance(moment, date) or not 1970 < moment.year < 8999:
        raise AutomationError(
            "invalid_request",
            f"{quoted(moment)} is not a date from 1971 to 8998. "
            "Write 2027-01-31, or 2027-01-31T07:30.",
        )
    if isinstance(moment, datetime):
        instant = _ms(moment if moment.tzinfo else moment.replace(tzinfo=zone))
        return instant, instant
    midnight = datetime(moment.year, moment.month, moment.day, tzinfo=zone)
    return _ms(midnight), _ms(midnight + timedelta(days=1)) - 1


def _parsed(text: str) -> Moment:
    for kind in (date, datetime):
        with suppress(ValueError):
            return kind.fromisoformat(text.strip())
    return text


def _ms(instant: datetime) -> int:
    return round(instant.timestamp() * 1000)
