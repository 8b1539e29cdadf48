"""Times as people and MPAI spell them, and instants as the engine orders them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from math import inf
from typing import Any, cast

from msgspec import Struct

from tom_graph.values.errors import InputError

Instant = tuple[float, int]
"""A clock reading, and a logical tick that orders what shares that reading."""

DAWN = -1e300
"""The clock reading of undated items that come before every dated one."""

UNDATED_TICK = 1 << 30
"""Undated records and events tick from here, so `at=t` can leave out what came just after t."""

BEGINNING: Instant = (DAWN, -1)
FOREVER: Instant = (1e300, 0)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

OPEN_END = ".."

_HOW_TO_WRITE = "Write ISO 8601, such as 2026-03-01T09:00:00Z, or a plain number."
_OUT_OF_RANGE = "its time is out of range"
_COMMON_ISO = re.compile(
    r"\d{4}-\d\d-\d\d([T ]([01]\d|2[0-3]):\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d:?\d\d)?)?"
)
_DATE_WITH_ZONE = re.compile(r"(\d{4}-\d\d-\d\d)(Z|[+-]\d\d:\d\d)")
_ISO_WITH_FRACTION = re.compile(r"[\dW-]+T\d\d(:?\d\d)?[.,]\d+(Z|[+-][\d:]+)?")
_LONGEST_DATE = 80
_LARGEST_READING = 9e18
_LAST_MOMENT = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC).timestamp()
_FIRST_MOMENT = datetime(1, 1, 1, tzinfo=UTC).timestamp()

_NUMBER = re.compile(r"[+-]?(\d++\.?\d*+|\.\d++)([eE][+-]?\d++)?")


class Time(Struct, frozen=True, array_like=True, gc=False):
    """Seconds since 1970 if `dated`, else a plain number such as a game tick."""

    reading: float
    dated: bool

    def plain(self) -> str | float:
        """As JSON holds it: ISO 8601 in UTC, or the number."""
        if self.dated:
            return (_EPOCH + timedelta(seconds=self.reading)).isoformat().replace("+00:00", "Z")
        return int(self.reading) if self.reading == int(self.reading) else self.reading


def just_before(instant: Instant) -> Instant:
    return instant[0], instant[1] - 1


def time_of(instant: Instant, dated: bool) -> Time | None:
    """The clock time of an instant, if anything dated came at or before it."""
    return None if instant[0] == DAWN else Time(instant[0], dated)


Span = tuple[Time | None, Time | None]
"""A start and an end, either of which may be open. An instant is a start alone."""


def parse_time(value: object, field: str) -> Time:
    """An instant. Of an interval it is the start; a date without a zone is in UTC."""
    start, _ = parse_span(value, field)
    if start is None:
        raise InputError("has no start", field=field, value=value, fix=_HOW_TO_WRITE)
    return start


def parse_span(value: object, field: str) -> Span:
    """An instant, or an interval: `start/end`, with a duration or `..` for either part."""
    try:
        start, end = _span(value)
    except InputError as error:
        raise InputError(error.problem, field=field, value=value, fix=error.fix) from None
    except (ValueError, OverflowError, LookupError, TypeError):
        raise InputError("is not a time", field=field, value=value, fix=_HOW_TO_WRITE) from None
    if start and end:
        if start.dated != end.dated:
            fix = "Use dates for both ends, or numbers for both."
            raise InputError("mixes two clocks", field=field, value=value, fix=fix)
        if end.reading < start.reading:
            fix = "Write it as start/end."
            raise InputError("ends before it starts", field=field, value=value, fix=fix)
    return start, end


def plain_span(span: Span) -> str | float:
    """A span as JSON holds it."""
    start, end = span
    if start and not end:
        return start.plain()
    return "/".join(str(part.plain()) if part else OPEN_END for part in span)


def _span(value: object) -> Span:
    if isinstance(value, str):
        slashes = value.count("/")
        if slashes % 2 == 0:  # A date has none, or two.
            return _instant(value), None
        parts = value.split("/")
        middle = len(parts) // 2
        return _interval("/".join(parts[:middle]), "/".join(parts[middle:]))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _tick(value), None
    if isinstance(value, dict):
        return _simple_time(value) if "SimpleTimeData" in value else _span(str(value["Data"]))
    if isinstance(value, date):
        return _instant(value.isoformat()), None
    if isinstance(value, Time):
        return value, None
    raise TypeError


def _simple_time(value: dict[str, Any]) -> Span:
    if len(value["SimpleTimeData"]) != 1:
        raise InputError("must hold one time segment", fix="Give each segment its own record.")
    (segment,) = value["SimpleTimeData"]
    flags = int(segment["FlagsByte"])
    per_second = 1000 ** (flags >> 1 & 3)
    start, end = (
        time_at(float(segment[key]) / per_second, bool(flags & 1))
        for key in ("StartTime", "EndTime")
    )
    return start, None if end == start else end


def _tick(number: float) -> Time:
    time = time_at(number, False)
    if time.reading != number:
        fix = "Count in a coarser unit, such as microseconds."
        raise InputError("has too many digits to be told from its neighbours", fix=fix)
    return time


def time_at(reading: float, dated: bool) -> Time:
    """Raises `ValueError` for a reading that its clock cannot show."""
    if not dated:
        if not abs(reading) < _LARGEST_READING:
            raise ValueError(_OUT_OF_RANGE)
        return Time(float(reading), False)
    if not _FIRST_MOMENT <= reading <= _LAST_MOMENT + 1:
        raise ValueError(_OUT_OF_RANGE)
    return Time(min(round(reading, 6) if reading % 1 else reading, _LAST_MOMENT), True)


@lru_cache(maxsize=1024)
def duration_in(text: str) -> Any | None:
    """An ISO 8601 duration, to add to a `datetime`. Years and months go by the calendar."""
    text = text.strip().upper()
    if not (text.startswith("P") and text[-1] in "YMWDHS"):
        return None
    import isodate

    try:
        return isodate.parse_duration(text.replace(",", "."))
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=1024)
def expiry(retention: str, stored: float) -> float | None:
    """When a retention runs out, in wall time; `None` unless it is an ISO 8601 duration."""
    duration = duration_in(retention)
    return None if duration is None else _shifted(datetime.fromtimestamp(stored, UTC), duration)


def moment_in(text: str) -> datetime:
    """A date in any usual spelling, in its written zone or else UTC. Raises `ValueError`."""
    if _COMMON_ISO.fullmatch(text):
        moment = datetime.fromisoformat(text)
    else:
        moment = _spelt_moment(" ".join(text.upper().split()))
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _spelt_moment(text: str) -> datetime:
    import isodate
    from dateutil import parser

    if len(text) > _LONGEST_DATE or not re.search(r"\d{4}", text):
        raise ValueError
    if zoned := _DATE_WITH_ZONE.fullmatch(text):  # Parsers take the zone for a time of day.
        text = "T00:00".join(zoned.groups())
    if _ISO_WITH_FRACTION.fullmatch(text):
        return cast(datetime, isodate.parse_datetime(text))
    if not re.fullmatch(r"\d{4}(-\d\d)?", text):
        with suppress(ValueError):
            return parser.isoparse(text)
    # dateutil reads UTC+1 as POSIX does, west of Greenwich. People mean east.
    text = re.sub(r"(UTC|GMT)(?=[+-]\d)", "", text)
    # What the text leaves out comes from `default`, so two defaults show that it is incomplete.
    one, other = (
        parser.parse(
            text,
            default=datetime(2000 + 4 * number, 1 + 2 * number, 1 + number),
            dayfirst=bool(number) and not text[:4].isdigit(),
            tzinfos=_zone,
        )
        for number in (0, 1)
    )
    if (one.year, one.month, one.day) == (other.year, other.day, other.month) and one != other:
        raise InputError("is ambiguous: the day or the month may come first", fix=_HOW_TO_WRITE)
    if one != other:
        raise ValueError
    return one


def _zone(name: str | None, offset: int | None) -> Any:
    """A name such as CST stands for several zones, so only offsets are taken."""
    if name and offset is None:
        raise ValueError
    return offset


def _interval(*ends: str) -> Span:
    first, last = (end.strip().upper() for end in ends)
    if (duration := duration_in(last)) is not None:
        return _instant(first), _moved(first, duration)
    end = None if last in ("", OPEN_END) else _instant(last)
    if end and (duration := duration_in(first)) is not None:
        return _moved(last, -duration), end
    return None if first in ("", OPEN_END) else _instant(first), end


def _instant(text: str) -> Time:
    text = text.strip()
    if _NUMBER.fullmatch(text):
        return _tick(int(text) if text.isdecimal() else float(text))
    return time_at(moment_in(text).timestamp(), True)


def _moved(text: str, duration: Any) -> Time:
    if _NUMBER.fullmatch(text):
        raise InputError("adds a duration to a plain number", fix="Give both ends as numbers.")
    return time_at(_shifted(moment_in(text), duration), True)


def _shifted(moment: datetime, duration: Any) -> float:
    try:
        return min(float((moment + duration).timestamp()), _LAST_MOMENT)
    except (ValueError, OverflowError):
        return _LAST_MOMENT


def clock_time(instant: Instant, dated: bool | None) -> Time | None:
    """As `time_of`, but a scenario without a clock counts its steps from 1."""
    if dated is None:
        return Time(max(0, instant[1] - UNDATED_TICK + 1), False)
    return time_of(instant, dated)


def require_span_of_memory(span: object) -> None:
    is_number = isinstance(span, int | float) and not isinstance(span, bool) and span > 0
    if not (span is None or is_number or (isinstance(span, str) and duration_in(span))):
        fix = "Give a number of ticks, or an ISO 8601 duration such as P7D."
        raise InputError("is no length of time", field="memory", value=span, fix=fix)


def has_lasted(span: str | float, since: Instant, now: Instant, dated: bool | None) -> bool:
    """A number counts the clock's units, which for dates are seconds, or else the story's steps."""
    if isinstance(span, str):
        return bool(dated) and since[0] != DAWN and now[0] >= (expiry(span, since[0]) or inf)
    if dated is None:
        return now[1] - since[1] >= span
    return now[0] - (since[0] if since[0] != DAWN else now[0] if dated else 0) >= span
