"""A message as it is given, with its claims and questions inside it, as separate items."""

from collections.abc import Iterator, Mapping

from tom_graph.formats.json_values import as_list
from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json

_SHARED = (
    *("speaker", "to", "unread", "secretly", "distracted", "witnesses"),
    *("at", "scenario", "instance", "access", "retention", "consent"),
)
_PARTS = {"claims": "tell", "asks": "asks"}
_OWN = (*_SHARED, "event", "id", "message", "first_said", "accepted")


def has_parts(raw: object) -> bool:
    return (
        isinstance(raw, dict) and raw.get("event") == "say" and ("claims" in raw or "asks" in raw)
    )


def parts_of(message: Json) -> Iterator[Json]:
    """The message by itself, and then each of its parts."""
    yield {key: value for key, value in message.items() if key not in _PARTS}
    shared = {key: message[key] for key in _SHARED if key in message}
    for field, event in _PARTS.items():
        for part in as_list(message.get(field) or ()):
            if not isinstance(part, Mapping):
                fix = 'Write {"subject": …, "predicate": …, "object": …}.'
                raise InputError("must be objects", field=field, value=part, fix=fix)
            if own := next((key for key in _OWN if key in part), None):
                raise InputError("belongs to the message", field=f"{field}.{own}", fix="Move it.")
            yield {"event": event, **part, **shared}
