"""What is left of a scenario's entries once an item or an entity is forgotten."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct, json
from msgspec.structs import replace

from tom_graph.events.event import Event, Staging
from tom_graph.events.say import Say
from tom_graph.formats.items import item_json, parse_item
from tom_graph.formats.mpai_types.ur_input import FRAGMENT
from tom_graph.governance.mentions import STRUCK_OUT, Name, has_several_words
from tom_graph.journal import filing
from tom_graph.journal.amendments import blank, is_blank
from tom_graph.journal.entries import AnyItem, Entry
from tom_graph.values.declarations import Group
from tom_graph.values.errors import InputError
from tom_graph.values.items import Record, Retract, Review
from tom_graph.values.names import scenario_parts
from tom_graph.values.terms import IS

_REQUEST = re.compile(f"{FRAGMENT}((?:[0-9a-f]{{2}}){{8,}})")
"""The id of a response, which spells out who asked what."""
_SCENARIO_FIELDS = ("scenario", "instance", "MInstanceID")
_AUDIENCE_FIELDS = (
    "who",
    "to",
    "witnesses",
    "secretly",
    "distracted",
    "unread",
    "members",
    "noticed_by",
)
_FREE_TEXT = frozenset(
    (
        *("reason", "note", "by", "description", "text", "source", "title", "summary", "tags"),
        *("credit", "agentID", "groups", "roles", "relations", "nodeID", "evidenceRef"),
        *("proposition", "Origin", "ActorID", "Rationale", "EntityLabel", "Label", "AIMID"),
        *("DescrMetadata", "AnnotationJSONText"),
    )
)
_NOT_NAMES = frozenset(
    (
        *("id", "scenario", "retention", "consent", "supersedes", "predicate", "qualifier"),
        *("justifications", "reason", "note", "description", "kind", "testimony", "rests_on"),
        "quote",
    )
)


class Erasure(Struct, frozen=True):
    """What `forget` did, as the ids of items."""

    erased: list[str]
    edited: list[str]
    """Those that stay, with the entity struck out of their audience, text or scenario."""
    remaining: list[str]
    """Those that may still hold the word: in an id, in another name, or in a schema-free field."""


class Entity:
    """A name to be forgotten. As a name it matches exactly; in free text, as a word."""

    def __init__(self, name: str, others: Iterable[str] = ()) -> None:
        """`others` are names that may contain it."""
        self.name = name
        self.word = Name(name, others)

    def is_named_by(self, item: AnyItem) -> bool:
        if isinstance(item, Retract | Review):
            return isinstance(item, Review) and item.subject == self.name
        claim = getattr(item, "proposition", None)
        is_sentence = claim and claim.predicate == IS and claim.object is True
        if (
            claim
            and is_sentence
            and has_several_words(claim.subject)
            and self.word.is_in(claim.subject)
        ):
            return True
        return self.name in names_in(item)

    def lingers_in(self, entry: Entry) -> bool:
        fields = json.decode(entry.given).values()
        texts = names_in([*fields, entry.id, entry.item.scenario, entry.lineage, entry.staging])
        return self.word.may_be_in(_REQUEST.sub(_spelt_out, "\0".join(texts)))

    def struck_from(self, entry: Entry) -> Entry | None:
        """The entry without the name, or None if it cannot stand without it."""
        item: AnyItem | None = entry.item
        if isinstance(item, Event | Group):
            item = self._off_the_lists(item)
        staging = entry.staging and _keeping(entry.staging, lambda name: name != self.name)
        if item is None or self.is_named_by(item) or self.name in names_in(staging):
            return None
        given = entry.given if item == entry.item else json.encode(item_json(item))
        return self._out_of_free_text(replace(entry, item=item, given=given, staging=staging))

    def _off_the_lists(self, item: AnyItem) -> AnyItem | None:
        changes: dict[str, Any] = {
            field: tuple(name for name in names if name != self.name)
            for field in _AUDIENCE_FIELDS
            if isinstance(names := getattr(item, field, None), tuple)
        }
        if getattr(item, "by", None) == self.name:
            changes["by"] = None
        return None if changes.get("who") == () else replace(item, **changes)

    def _out_of_free_text(self, entry: Entry) -> Entry:
        old, raw = entry.item, json.decode(entry.given)
        if type(old) is Say:
            text = self.word.struck_from(old.text)
            given = entry.given if text == old.text else json.encode(raw | {"text": text})
            return replace(entry, item=replace(old, text=text), given=given)
        # Any other event has no free text, and its `by` is a name.
        if isinstance(old, Event) or (struck := self._strike(raw, "")) == raw:
            return entry
        with suppress(InputError):
            new = replace(parse_item(struck).item, id=old.id, scenario=old.scenario)
            if set(names_in(new)) - {STRUCK_OUT} <= set(names_in(old)) or isinstance(old, Review):
                return replace(entry, item=new, given=json.encode(struck))
        return entry

    def _strike(self, value: object, key: str) -> object:
        if isinstance(value, dict):
            return {name: self._strike(member, name) for name, member in value.items()}
        if isinstance(value, list):
            return [self._strike(element, key) for element in value]
        if not isinstance(value, str):
            return value
        value = _REQUEST.sub(self._request_without_name, value)
        return self.word.struck_from(value) if key in _FREE_TEXT else value

    def _request_without_name(self, found: re.Match[str]) -> str:
        return FRAGMENT + STRUCK_OUT if self.word.may_be_in(_spelt_out(found)) else found[0]


def _spelt_out(request: re.Match[str]) -> str:
    return bytes.fromhex(request[1]).decode(errors="replace")


def moved(entry: Entry, key: str) -> Entry:
    """The entry in a scenario of another name."""
    (name, instance), given = scenario_parts(key), entry.given
    if given:
        raw = json.decode(given)
        new = dict(zip(_SCENARIO_FIELDS, (name, instance, instance), strict=True))
        for fields in raw, raw.get("TemporalContext"):
            if isinstance(fields, dict):
                fields |= {field: text for field, text in new.items() if fields.get(field)}
        given = json.encode(raw)
    return replace(entry, item=replace(entry.item, scenario=key), given=given)


def with_dependents(entries: Iterable[Entry], ids: set[str]) -> set[str]:
    """Some ids, and those of their reviews and retractions, and of a message's claims."""
    ids = set(ids)
    for entry in entries:
        item = entry.item
        if (isinstance(item, Review | Event) and not ids.isdisjoint(item.rests_on)) or (
            isinstance(item, Retract) and item.target in ids and not is_blank(entry)
        ):
            ids.add(entry.id)
    return ids


def sort_out(
    scenario: Callable[[], Iterable[Entry]], ids: set[str], entity: Entity | None
) -> tuple[set[str], dict[str, Entry]]:
    """The ids of what has to go, and what stays with the name struck out."""
    ids, edited = set(ids), {}
    if entity:
        for entry in (each for each in scenario() if not is_blank(each)):
            if (struck := entity.struck_from(entry)) is None:
                ids.add(entry.id)
            elif struck != entry:
                edited[entry.id] = struck
    ids = with_dependents(scenario(), ids)
    return ids, {id: entry for id, entry in edited.items() if id not in ids}


def plan(
    scenario: Callable[[], Iterable[Entry]], ids: set[str], entity: Entity | None, is_moved: bool
) -> tuple[list[Entry], Erasure]:
    """The entries to put in the place of others. `scenario` reads all of them, in order."""
    ids, edited = sort_out(scenario, ids, entity)
    report, remains, gone = Erasure([], [], []), [], []
    still_named: set[str] = set()
    staying: set[str] = set()
    for entry in scenario():
        if entry.id in ids or is_blank(entry):
            gone.append(entry)
            continue
        staying.add(entry.id)
        if is_moved or entry.id in edited:
            remains.append(entry := edited.get(entry.id, entry))
            report.edited.append(entry.id)
        if entity and entity.lingers_in(entry):
            report.remaining.append(entry.id)
        still_named.update(entry.agents() if type(entry.item) is Record else _names_of(entry))
    if entity:
        still_named.discard(entity.name)
    for entry in gone:
        target = entry.retracts()
        # The id of an item that has not come yet stays, so that it cannot come to life.
        if target in ids or (
            target and target not in staying and entity and entity.word.may_be_in(target)
        ):
            target = None
        ended = tuple(id for id in entry.ended_facts if id not in ids)
        left = blank(
            replace(entry, ended_facts=ended), target, _presence_changes(entry, still_named)
        )
        if not is_blank(entry):
            report.erased.append(entry.id)
        if is_moved or left != replace(entry, retracted_by=None):
            remains.append(left)
    return sorted(remains, key=lambda entry: entry.seq), report


def names_in(value: object) -> Iterator[str]:
    """The texts in a struct or in JSON, less the fields that hold no names."""
    if type(value) is str:
        yield value
    elif isinstance(value, Struct):
        for field in value.__struct_fields__:
            if field not in _NOT_NAMES:
                yield from names_in(getattr(value, field))
    elif isinstance(value, dict):
        yield from names_in([*value.values(), *value])
    elif isinstance(value, list | tuple):
        for element in value:
            yield from names_in(element)


def _names_of(entry: Entry) -> Iterator[str]:
    return names_in((entry.item, entry.staging))


def _presence_changes(entry: Entry, named: set[str]) -> Staging | None:
    """As much of who went where, and who joined which group, as other items still refer to."""
    if not filing.in_setting(entry):
        return None
    staging = entry.staging or Staging()
    moves = staging.whereabouts | dict.fromkeys(staging.departures) | staging.arrivals
    groups = staging.members
    if isinstance(entry.item, Group):
        groups = groups | {entry.item.name: entry.item.members}
    moves = {agent: place if place in named else None for agent, place in moves.items()}
    kept = _keeping(Staging(whereabouts=moves, members=groups), named.__contains__)
    return kept if kept.whereabouts or kept.members else None


def _keeping(staging: Staging, keeps: Callable[[str], bool]) -> Staging:
    """With only some agents and groups."""

    def some(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(filter(keeps, names))

    audience = staging.audience
    return replace(
        staging,
        audience=audience
        and replace(audience, named=some(audience.named), groups=some(audience.groups)),
        departures={agent: staging.departures[agent] for agent in some(staging.departures)},
        arrivals={agent: staging.arrivals[agent] for agent in some(staging.arrivals)},
        whereabouts={agent: staging.whereabouts[agent] for agent in some(staging.whereabouts)},
        members={group: some(staging.members[group]) for group in some(staging.members)},
    )
