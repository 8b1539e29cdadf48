"""Times, intervals and durations as people and MPAI spell them."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Any

from tom_graph.values.errors import InputError
from tom_graph.values.time import Time

Span = tuple[Time | None, Time | None]
"""A start and an end, either of which may be open. An instant is a start alone."""

OPEN_END = ".."

_HOW_TO_WRITE = "Write ISO 8601, such as 2026-03-01T09:00:00Z, or a plain number."
_OUT_OF_RANGE = "its time is out of range"
_LARGEST_READING = 9e18
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_MOMENT = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC).timestamp()
_FIRST_MOMENT = datetime(1, 1, 1, tzinfo=UTC).timestamp()

_NUMBER = re.compile(r"[+-]?(\d++\.?\d*+|\.\d++)([eE][+-]?\d++)?")
_AMOUNT = r"(\d+(?:[.,]\d+)?)"
_DURATION = re.compile(
    rf"P(?=.)(?:(\d{{1,9}})Y)?(?:(\d{{1,9}})M)?(?:{_AMOUNT}W)?(?:{_AMOUNT}D)?"
    rf"(?:T(?=.)(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?)?"
)
_SECONDS_IN = (604800, 86400, 3600, 60, 1)

_MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"
_CLOCK = (
    r"(?:(?:,? AT |,? |T)(?P<hour>\d\d?):(?P<minute>\d\d)(?P<second>:\d\d(?:[.,]\d+)?)?"
    r" ?(?P<half>[AP]M)? ?(?:Z|UTC|GMT)?(?P<zone>[+-]\d\d(?::?\d\d)?)?)?"
)
_WEEKDAY = r"(?:(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:ST|ND|RD|TH|\.)?"
_DATE_SPELLINGS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"{_DAY}[ -](?P<month>[A-Z]{{3,9}})[.,]?[ -](?P<year>\d{{4}})",
    rf"(?P<month>[A-Z]{{3,9}})\.? {_DAY},? (?P<year>\d{{4}})",
    r"(?P<first>\d\d?)[-/.](?P<other>\d\d?)[-/.](?P<year>\d{4})",
)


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


def expiry(retention: str, stored: float) -> float | None:
    """When a retention runs out, in wall time; `None` unless it is an ISO 8601 duration."""
    duration = _DURATION.fullmatch(retention.strip().upper())
    return _shifted(stored, duration, 1) if duration else None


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


def _interval(*ends: str) -> Span:
    first, last = (end.strip().upper() for end in ends)
    if duration := _DURATION.fullmatch(last):
        start = _instant(first)
        return start, _moved(start, duration, 1)
    end = None if last in ("", OPEN_END) else _instant(last)
    if end and (duration := _DURATION.fullmatch(first)):
        return _moved(end, duration, -1), end
    return None if first in ("", OPEN_END) else _instant(first), end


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


def _instant(text: str) -> Time:
    text = text.strip()
    if _NUMBER.fullmatch(text):
        return _tick(int(text) if text.isdecimal() else float(text))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = datetime.fromisoformat(_as_iso(" ".join(text.upper().split())))
    return time_at((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp(), True)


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
    return Time(min(round(reading, 6), _LAST_MOMENT), True)


def _as_iso(text: str) -> str:
    for spelling in _DATE_SPELLINGS:
        if found := re.fullmatch(_WEEKDAY + spelling + _CLOCK, text):
            break
    else:
        raise ValueError
    part = found.groupdict("")
    month, day = _month_and_day(part)
    hour = int(part["hour"] or 0)
    if part["half"]:
        hour = hour % 12 + (12 if part["half"] == "PM" else 0)
    clock = f"{hour:02}:{part['minute'] or '00'}{part['second']}{part['zone']}"
    return f"{part['year']}-{month:02}-{day:02}T{clock}"


def _month_and_day(part: dict[str, str]) -> tuple[int, int]:
    if "first" in part:
        month, day = sorted((int(part["first"]), int(part["other"])))
        if month != day <= 12:
            raise InputError("is ambiguous: the day or the month may come first", fix=_HOW_TO_WRITE)
        return month, day
    if part["month"].isdigit():
        return int(part["month"]), int(part["day"])
    begins = [name.startswith(part["month"]) for name in _MONTHS.split()]
    return begins.index(True) + 1, int(part["day"])


def _moved(time: Time, duration: re.Match[str], sign: int) -> Time:
    if not time.dated:
        raise InputError("adds a duration to a plain number", fix="Give both ends as numbers.")
    return time_at(_shifted(time.reading, duration, sign), True)


def _shifted(reading: float, duration: re.Match[str], sign: int) -> float:
    """Years and months go by the calendar, so 31 January plus a month is the end of February."""
    from calendar import monthrange

    years, months, *amounts = duration.groups("0")
    moment = _EPOCH + timedelta(seconds=reading)
    year, month = divmod(moment.year * 12 + moment.month - 1 + sign * int(months), 12)
    year = min(year + sign * int(years), 9999)
    day = min(moment.day, monthrange(year, month + 1)[1])
    seconds = sum(
        float(amount.replace(",", ".")) * unit
        for amount, unit in zip(amounts, _SECONDS_IN, strict=True)
    )
    return min(moment.replace(year, month + 1, day).timestamp() + sign * seconds, _LAST_MOMENT)
