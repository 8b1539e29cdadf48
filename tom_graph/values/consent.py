"""What the texts in an item's `consent` and `retention` mean. MPAI leaves both open."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from math import inf

from tom_graph.values.errors import InputError
from tom_graph.values.items import Item
from tom_graph.values.time import expiry

_GIVEN = (
    *("given", "granted", "yes", "true", "agreed", "accepted", "approved", "allowed", "obtained"),
    *("consented", "explicit", "implicit", "implied", "informed", "opt in", "opted in"),
    "not required",
)
_REFUSED = (
    *("withdrawn", "denied", "no", "false", "revoked", "refused", "declined", "rejected"),
    *("withheld", "rescinded", "not given", "not granted", "opt out", "opted out"),
)
_CONSENTS = dict.fromkeys(_GIVEN, True) | dict.fromkeys(_REFUSED, False)

_UNLIMITED = ("forever", "indefinite", "indefinitely", "permanent", "permanently", "unlimited")
# Each with its part of an ISO 8601 duration. A bare "m" could be a month or a minute.
_UNITS = {
    "years?|yrs?|y": "Y",
    "months?": "M",
    "weeks?|w": "W",
    "days?|d": "D",
    "hours?|hrs?|h": "H",
    "minutes?|mins?": "M",
    "seconds?|secs?|s": "S",
}
_SPAN = re.compile(
    "(?:for )?" + "".join(rf"(?:([0-9]+) ?(?:{unit})\b,?(?: and)? ?)?" for unit in _UNITS)
)
_DEADLINE = re.compile(r"(?:until )?(\d{4}-\d\d-\d\d(?:[t ].+)?)")


@lru_cache(maxsize=1024)
def is_given(consent: str) -> bool | None:
    """None if the text does not say. What follows a colon is the user's own reference."""
    return _CONSENTS.get(" ".join(re.findall(r"[^\s_-]+", consent.partition(":")[0].casefold())))


def retention_end(retention: str, stored: float) -> float | None:
    """When it runs out, in wall time, which may be never. None if the text does not say."""
    meaning = _meaning(retention)
    return expiry(meaning, stored) if isinstance(meaning, str) else meaning


def require_clear_terms(item: Item) -> None:
    """To keep a text and not act on it would serve what its author meant to withhold."""
    if item.consent and is_given(item.consent) is None:
        raise InputError(
            "does not say whether consent was given",
            field="consent",
            value=item.consent,
            fix="Write 'given' or 'withdrawn'. A reference may follow, as in 'given: form 12'.",
        )
    if item.retention and retention_end(item.retention, 0) is None:
        raise InputError(
            "does not say when the item has to go",
            field="retention",
            value=item.retention,
            fix="Write a duration such as '30 days' or 'P30D', a date such as '2030-01-31',"
            " or 'indefinite'.",
        )


@lru_cache(maxsize=1024)
def _meaning(retention: str) -> str | float | None:
    """A wall time, or text to be read as an ISO 8601 duration."""
    text = " ".join(retention.casefold().split())
    if text in _UNLIMITED:
        return inf
    if deadline := _DEADLINE.fullmatch(text):
        try:
            moment = datetime.fromisoformat(deadline[1].upper())
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except ValueError:
            return None
    if (span := _SPAN.fullmatch(text)) and any(span.groups()):
        parts = [f"{n or 0}{unit}" for n, unit in zip(span.groups(), _UNITS.values(), strict=True)]
        return f"P{''.join(parts[:4])}T{''.join(parts[4:])}"
    return text
