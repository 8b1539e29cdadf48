"""Turning an incoming item into an entry: its id, its instant and its staging."""

import time
from collections.abc import Callable
from hashlib import blake2b

from msgspec import Struct, json
from msgspec.structs import replace

from tom_graph.events.asks import Asks
from tom_graph.events.event import Event, Staging
from tom_graph.events.tell import Tell
from tom_graph.events.unsay import Unsay
from tom_graph.formats.items import same_content
from tom_graph.journal.entries import NEVER, Accepted, Entry, Incoming, is_ahead
from tom_graph.journal.selection import Selection
from tom_graph.minds.messages import message_in
from tom_graph.minds.minds import Minds
from tom_graph.minds.stage import ScenarioStage
from tom_graph.values.aims import Aim
from tom_graph.values.declarations import Container, Declaration, PolicyChange, Thing
from tom_graph.values.errors import ImpossibleEventError, InputError, UnknownNameError
from tom_graph.values.items import Item, Record, Retract, Review, kind_of
from tom_graph.values.time import DAWN, UNDATED_TICK, Instant, Time
from tom_graph.values.variables import Law, Variable

_LAST_TICK = 2**62
_CLOCKS = {True: "dates", False: "plain numbers"}


class Clock(Struct):
    """Where a scenario's time stands."""

    latest: Instant = (DAWN, 0)
    dated: bool | None = None
    last_event: Instant | None = None
    """That of the last which has not been retracted."""
    next_ahead: float = NEVER
    """The first time in the future that an item is dated at. The clock holds until then."""
    has_later: bool = False
    """Retracted or future entries lie beyond `latest`."""


class Acceptor:
    """Accepts the items of one call. The caller appends each entry before it brings the next."""

    def __init__(
        self, selection: Selection, clocks: dict[str, Clock], minds: Callable[[str], Minds]
    ) -> None:
        self._selection = selection
        self._clocks = clocks
        self._minds = minds
        self._stored = time.time()
        self._shared_instants: dict[str, Instant] = {}
        """For each scenario, the instant that this call's undated records share."""
        self._whole = ""
        """The id of the last item that was no part of another."""
        self._repeats: dict[str, int] = {}
        self._ids_in_new: dict[str, set[str]] = {}
        """For each scenario that this call began, all its ids. It saves asking the journal."""

    def accept(self, incoming: Incoming) -> Entry | str:
        """The new entry, or the id of an item that is there already."""
        item = incoming.item
        if incoming.part and isinstance(item, Tell | Asks) and item.message is None:
            incoming.item = replace(
                item, id=f"{self._whole}-part-{incoming.part}", message=self._whole
            )
        found = self._accept(incoming)
        if not incoming.part:
            self._whole = found if isinstance(found, str) else found.id
        return found

    def _accept(self, incoming: Incoming) -> Entry | str:
        item, accepted = incoming.item, incoming.accepted
        id = accepted.id if accepted else item.id
        if accepted and accepted.inferred_from and self._has_all(item, accepted):
            return accepted.id
        is_named, clock = id is not None, self.clock(item.scenario)
        ids = self._ids_in_new.get(item.scenario)
        if id is None and type(item) is Record and item.at:
            id = _generated_id(item)
        while (
            id
            and (ids is None or id in ids)
            and (existing := self._selection.find(item.scenario, id))
        ):
            if existing.given == incoming.given or same_content(incoming, existing):
                return id
            if is_named:
                raise _id_taken(item, id)
            id = _generated_id(item, json.encode(json.decode(incoming.given), order="sorted"))
            is_named = True
        dated = _clock_kind(item, accepted, clock.dated)
        if accepted:
            instant = (DAWN if accepted.time is None else accepted.time, accepted.tick)
        else:
            instant = self._instant(item, clock)
        staging = self._staging(item, accepted, instant)
        id = id or self._fresh_id(item, instant)
        entry = Entry(id, instant, item, self._stored, dated, staging)
        if accepted:
            entry.lineage, entry.expires = accepted.lineage, accepted.expires
            if accepted.ended_facts:  # A staging files it with the declarations.
                entry.ended_facts, entry.staging = accepted.ended_facts, Staging()
        if type(item) in (Record, Retract) and entry.retracts() == id:
            raise InputError("names the item itself", field="supersedes", value=id)
        clock.dated = dated
        if item.at and self._is_ahead(entry):
            clock.next_ahead, clock.has_later = min(clock.next_ahead, instant[0]), True
        elif clock.latest < instant:
            clock.latest = instant
        if type(item) is Retract or (type(item) is PolicyChange and item.clock):
            del self._clocks[item.scenario]
        if isinstance(item, Event):
            clock.last_event = max(clock.last_event or instant, instant)
        if ids is not None:
            ids.add(id)
        return entry

    def clock(self, scenario: str) -> Clock:
        clock = self._clocks.get(scenario)
        if clock is None or clock.next_ahead <= self._stored:
            clock = self._clocks[scenario] = self._read_clock(scenario)
        return clock

    def _read_clock(self, scenario: str) -> Clock:
        selection = self._selection
        clock = Clock(last_event=selection.last_event(scenario, in_force=True))
        for entry in selection.latest_first(scenario):
            clock.dated = entry.dated if clock.dated is None else clock.dated
            if self._is_ahead(entry):
                clock.next_ahead = entry.instant[0]
            elif not (
                selection.is_retracted(entry)
                or (isinstance(entry.item, Retract | Review) and not entry.ended_facts)
            ):
                # A tick is never used twice, though its item has been retracted.
                clock.latest = next(
                    selection.latest_first(scenario, (entry.instant[0], _LAST_TICK))
                ).instant
                return clock
            clock.has_later = True
        if not clock.has_later:
            self._ids_in_new[scenario] = set()
        elif first := next(selection.latest_first(scenario, (DAWN, _LAST_TICK)), None):
            clock.latest = first.instant
        return clock

    def _is_ahead(self, entry: Entry) -> bool:
        if not is_ahead(entry.item, self._stored):
            return False
        return self._minds(entry.item.scenario).scenario.declarations.policy.clock == "wall"

    def _has_all(self, item: Item, accepted: Accepted) -> bool:
        return all(self._selection.find(item.scenario, id) for id in accepted.inferred_from)

    def _instant(self, item: Item, clock: Clock) -> Instant:
        reading, tick = clock.latest
        if isinstance(item, Event):
            self._shared_instants.pop(item.scenario, None)
            if item.at is None:
                return reading, max(tick + 1, UNDATED_TICK)
            return self._dated_event_instant(item, item.at, clock)
        if isinstance(item, Retract | Review):
            return clock.latest
        if item.at:
            return self._dated_instant(item.scenario, item.at.reading, clock)
        shared = self._shared_instants.get(item.scenario)
        if shared == clock.latest:
            return clock.latest
        if isinstance(item, Declaration):
            return reading, tick + 1
        shared = self._shared_instants[item.scenario] = reading, max(tick + 1, UNDATED_TICK)
        return shared

    def _dated_instant(self, scenario: str, reading: float, clock: Clock) -> Instant:
        """After the events that its time has had so far, and together with its other records."""
        if clock.last_event and clock.last_event[0] >= reading:
            event = self._selection.last_event(scenario, (reading, UNDATED_TICK - 1))
            if event and event[0] == reading:
                return reading, event[1] + 1
        return reading, 0

    def _dated_event_instant(self, event: Event, at: Time, clock: Clock) -> Instant:
        reading, tick = clock.latest
        if at.reading == reading or (at.reading > reading and not clock.has_later):
            return at.reading, tick + 1 if at.reading == reading else 1
        selection = self._selection
        if not event.may_come_late and clock.last_event and clock.last_event[0] > at.reading:
            raise ImpossibleEventError(
                "is earlier than the scenario's last event",
                field="at",
                value=at.plain(),
                fix="Add events in order of time. Only a `set`, or one that names its audience"
                " (`witnesses` or `to`) and takes nobody anywhere, can come late.",
            )
        end = at.reading, _LAST_TICK
        previous = next(selection.latest_first(event.scenario, end), None)
        is_same_time = previous is not None and previous.instant[0] == at.reading
        return at.reading, previous.instant[1] + 1 if previous and is_same_time else 1

    def _staging(self, item: Item, accepted: Accepted | None, instant: Instant) -> Staging | None:
        if accepted and (accepted.staging or not isinstance(item, Event)):
            return accepted.staging
        if type(item) is Record:
            return None
        if type(item) is Unsay:
            message_in(self._minds(item.scenario).scenario, item.message)
        if isinstance(item, Event):
            stage = self._stage(item, instant)
            staging = stage.stage(item)
            if item.is_about_variables or stage.has_variables:
                stage.check_worlds(item, instant)
            return staging
        if isinstance(item, Variable | Law):
            self._stage(item, instant).check_worlds(item, instant)
        elif isinstance(item, Container):
            self._stage(item, instant).check_container(item)
        elif isinstance(item, Thing):
            self._stage(item, instant).check_thing(item)
        elif isinstance(item, Retract):
            target = self._selection.find(item.scenario, item.target)
            if target is None:
                raise UnknownNameError(
                    "the scenario has no item with this id",
                    field="retract",
                    value=item.target,
                    fix="Check the id, and name the item's scenario if it has one.",
                )
            if isinstance(target.item, Retract):
                fix = "Add the item again, with a new id."
                raise InputError("a retraction is final", field="retract", value=target.id, fix=fix)
            return self._stage(item, instant).undo(target)
        return None

    def _stage(self, item: Item, instant: Instant) -> ScenarioStage:
        minds = self._minds(item.scenario)
        # Reading no further than the latest item leaves the timelines ready for this one.
        return ScenarioStage(minds, min(instant, minds.scenario.latest))

    def _fresh_id(self, item: Item, instant: Instant) -> str:
        id = _generated_id(item, repr(instant).encode())
        # No two events share an instant, but equal records may.
        fresh = id
        while not isinstance(item, Event) and self._selection.find(item.scenario, fresh):
            repeat = self._repeats[id] = self._repeats.get(id, 1) + 1
            fresh = f"{id}-{repeat}"
        return fresh


def _generated_id(item: Item, context: bytes = b"") -> str:
    """From what the item means, so that its spelling makes no difference."""
    return f"{kind_of(item)}-{blake2b(context + json.encode(item), digest_size=8).hexdigest()}"


def _clock_kind(item: Item, accepted: Accepted | None, dated: bool | None) -> bool | None:
    given, field = item.at, "at"
    if type(item) is Record:
        given, field = given or item.valid_from or item.valid_until, "Temporal"
    elif given is None and isinstance(item, Aim):
        given, field = item.until, "until"
    own = given.dated if given else accepted.dated if accepted else None
    if own is None or dated is None or own == dated:
        return dated if own is None else own
    raise InputError(
        f"the scenario's clock shows {_CLOCKS[dated]}, not {_CLOCKS[own]}",
        field=field,
        value=given.plain() if given else None,
        fix="Keep to one kind of time, or put this item in another scenario.",
    )


def _id_taken(item: Item, id: str) -> InputError:
    is_record = isinstance(item, Record)
    return InputError(
        "another item already has this id",
        field="KnowledgeID" if is_record else "id",
        value=id,
        fix="To correct a record, give the new one its own id and name the old one in"
        " `Versioning.supersedes`; any other item can be retracted.",
    )
