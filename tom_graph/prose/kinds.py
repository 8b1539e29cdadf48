"""All that a text may give rise to: which kinds of item, and which of their fields.

The schema that guides a model and the check on its reply both come from these lists. Nothing on
them takes an item back, chooses an id, a time or a scenario, or says who may read what.
"""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from tom_graph.events.asks import Asks
from tom_graph.events.enter import Enter
from tom_graph.events.event import Event
from tom_graph.events.leave import Leave
from tom_graph.events.look import Look
from tom_graph.events.move import Move
from tom_graph.events.observe import Observe
from tom_graph.events.set import Set
from tom_graph.events.tell import Tell
from tom_graph.formats.json_values import missing_key, unknown_key
from tom_graph.prose.passages import span_of
from tom_graph.values.aims import Desire, Goal, Intention
from tom_graph.values.declarations import Container, Place
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.items import Item, kind_of
from tom_graph.values.limits import MAX_PASSAGE_ITEMS
from tom_graph.values.terms import IDENTITY_PREDICATES, Json

QUOTE = "quote"


class Kind(NamedTuple):
    struct: type[Item]
    fields: str
    """In the order in which a model is to write them. It may leave out those after `|`."""
    meaning: str
    is_part: bool = False
    """It stands inside a message, whose key tells its kind."""

    @property
    def lead(self) -> Json:
        key = "event" if issubclass(self.struct, Event) else "declare"
        return {} if self.is_part else {key: kind_of(self.struct)}

    @property
    def needed(self) -> list[str]:
        return self.fields.partition("|")[0].split()

    @property
    def optional(self) -> list[str]:
        return self.fields.partition("|")[2].split()

    def schema(self) -> Json:
        """The quote comes first, so that a model has just copied the words that it is to read."""
        own = msgspec.json.schema_components([self.struct])[1][self.struct.__name__]["properties"]
        lead = {key: {"type": "string", "enum": [word]} for key, word in self.lead.items()}
        fields = {name: _without_null(own[name]) for name in (*self.needed, *self.optional)}
        properties = {QUOTE: _without_null(own[QUOTE]), **lead, **fields}
        return object_schema(properties, [QUOTE, *lead, *self.needed])

    def vetted(self, raw: Json, passage: str) -> Json:
        """Whether the values make sense is left to the reader of items."""
        item = {key: value for key, value in raw.items() if value is not None}
        allowed = [*self.lead, *self.needed, *self.optional, QUOTE]
        for key, value in item.items():
            if key not in allowed:
                raise unknown_key(key, allowed)
            if isinstance(value, dict):  # As an `object`, it could bring fields of its own.
                raise InputError("must not be an object", field=key, value=value)
        if QUOTE not in item:
            raise missing_key(QUOTE)
        if item.get("predicate") in IDENTITY_PREDICATES:
            problem, fix = "would make two names one", "Leave the item out."
            raise InputError(problem, field="predicate", value=item["predicate"], fix=fix)
        item[QUOTE] = span_of(item[QUOTE], passage)
        return {key: item[key] for key in allowed if key in item}


_CLAIM = "subject predicate object | negated unit"
_UNSEEN = "secretly distracted"
_WISH = "who subject predicate object | negated"

NARRATED = (
    Kind(Enter, f"who place | {_UNSEEN}", "people come into a place, or are there"),
    Kind(Leave, f"who | {_UNSEEN}", "people go out of the place where they are"),
    Kind(Move, f"what to | by {_UNSEEN}", "a thing is put or kept somewhere, or is given away"),
    Kind(Look, f"who into | privately {_UNSEEN}", "people look inside a container"),
    Kind(Set, f"{_CLAIM} by witnesses {_UNSEEN}", "a fact, but never where something is"),
    Kind(
        Tell,
        f"speaker {_CLAIM} to mind news sincere confidence {_UNSEEN}",
        "somebody claims something; sincere is false for a lie",
    ),
    Kind(Asks, "speaker subject predicate | to unknown", "somebody asks, or says they do not know"),
    Kind(Observe, f"who {_CLAIM} confidence", "people privately notice or think something"),
    Kind(Place, "name", "a room or other place that nobody has entered"),
    Kind(Container, "name | place opaque", "a container stands in a place"),
    Kind(Desire, _WISH, "somebody would like something to be so"),
    Kind(Goal, _WISH, "somebody works towards it"),
    Kind(Intention, _WISH, "somebody has settled on it"),
)
CLAIM = Kind(Tell, f"{_CLAIM} news mind confidence", "what it states", is_part=True)
ASK = Kind(Asks, "subject predicate | unknown", "what it asks", is_part=True)

Lists = dict[str, tuple[Kind, ...]]
"""The keys of a reply, each with the kinds that its list may hold."""
OF_A_TEXT: Lists = {"items": NARRATED}
OF_A_MESSAGE: Lists = {"claims": (CLAIM,), "asks": (ASK,)}


def reply_schema(lists: Lists) -> Json:
    def list_of(kinds: tuple[Kind, ...]) -> Json:
        first, *others = [kind.schema() for kind in kinds]
        each = {"anyOf": [first, *others]} if others else first
        return {"type": "array", "items": each, "maxItems": MAX_PASSAGE_ITEMS}

    return object_schema({key: list_of(kinds) for key, kinds in lists.items()}, list(lists))


def object_schema(properties: Json, required: list[str]) -> Json:
    closed = {"required": required, "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def vetted_reply(reply: Json, lists: Lists, passage: str) -> dict[str, list[Json]]:
    """Raises `InputError` at the first thing that is not on the lists, or not in the passage."""
    return {key: list(_vetted(reply.get(key), key, lists[key], passage)) for key in lists}


def _vetted(raws: object, key: str, kinds: tuple[Kind, ...], passage: str) -> Iterator[Json]:
    if not isinstance(raws := [] if raws is None else raws, list):
        raise InputError("must be a list", field=key, value=raws)
    if len(raws) > MAX_PASSAGE_ITEMS:
        raise LimitError(f"lists more than {MAX_PASSAGE_ITEMS}", field=key)
    for number, raw in enumerate(raws):
        try:
            yield _kind_of(raw, kinds).vetted(raw, passage)
        except InputError as error:
            raise error.at(f"{key}[{number}]") from None


def _kind_of(raw: object, kinds: tuple[Kind, ...]) -> Kind:
    for kind in kinds:
        if isinstance(raw, dict) and kind.lead.items() <= raw.items():
            return kind
    words = ", ".join(f'"{key}": "{word}"' for kind in kinds for key, word in kind.lead.items())
    fix = f"Use one of {words}, or leave it out." if words else "Write an object."
    raise InputError("is nothing that a text may state", value=raw, fix=fix)


def _without_null(schema: Json) -> Json:
    """A field is left out, and not given as null or as its default."""
    forms = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
    plain = {"anyOf": forms} if forms[1:] else forms[0] if forms else schema
    return {key: value for key, value in plain.items() if key != "default"}
