"""Times as users give them, and instants as the engine orders them."""

from datetime import UTC, datetime, timedelta

from msgspec import Struct

Instant = tuple[float, int]
"""A clock reading, and a logical tick that orders what shares that reading."""

DAWN = -1e300
"""The clock reading of undated items that come before every dated one."""

UNDATED_TICK = 1 << 30
"""Undated records and events tick from here, so `at=t` can leave out what came just after t."""

BEGINNING: Instant = (DAWN, -1)
FOREVER: Instant = (1e300, 0)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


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
