"""How stances and conflicts differ between two points of a journal."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.entries import Json
from tom_graph.values.findings import Conflict, Derivation
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import ConflictStatus, Slot, Status, Value
from tom_graph.values.time import Instant


class AddedItem(Struct, frozen=True):
    position: int
    id: str
    kind: str
    scenario: str
    given: Json | None
    """None for a reader confined to an agent, as an item holds more than that agent perceived."""


class Holding(Struct, frozen=True):
    """What a mind holds on one subject and predicate."""

    values: tuple[Value, ...] = ()
    ruled_out: tuple[Value, ...] = ()
    status: Status = Status.UNKNOWN


class StanceChange(Struct, frozen=True):
    scenario: str
    mind: Chain
    subject: str
    predicate: str
    qualifier: str
    before: Holding
    after: Holding


class ConflictChange(Struct, frozen=True):
    conflict: Conflict
    """As it is afterwards."""
    before: ConflictStatus | None
    """None if it is new."""


class Changes(Struct, frozen=True):
    """What happened between two positions of the journal: truthy if anything did."""

    since: int
    until: int
    items: list[AddedItem]
    stances: list[StanceChange]
    conflicts: list[ConflictChange]

    @property
    def statuses(self) -> list[StanceChange]:
        """The changes in which an agent's stance took another status."""
        return [c for c in self.stances if c.mind and c.before.status is not c.after.status]

    @property
    def opened(self) -> list[Conflict]:
        return [c.conflict for c in self.conflicts if c.before in (None, ConflictStatus.RESOLVED)]

    @property
    def closed(self) -> list[Conflict]:
        return [c.conflict for c in self.conflicts if c.conflict.status is ConflictStatus.RESOLVED]

    def __bool__(self) -> bool:
        return bool(self.items or self.stances or self.conflicts)


class State:
    """The stances and conflicts on some subjects of one scenario, at one point."""

    def __init__(self, scenario: str) -> None:
        self._scenario = scenario
        self._holdings: dict[tuple[Slot, Chain], Holding] = {}
        self._conflicts: dict[str, Conflict] = {}

    def take(
        self, reasoner: Reasoner, subjects: Iterable[str], now: Instant, derivation: Derivation
    ) -> None:
        minds, confined = reasoner.minds, reasoner.scenario.confined_to
        self._conflicts |= {conflict.id: conflict for conflict in derivation.conflicts}
        depth = derivation.depth
        for slot in (slot for name in subjects for slot in minds.slots(name, now, depth=depth)):
            for chain in REALITY, *minds.chains(slot, depth, now):
                if confined is None or chain[:1] == (confined,):
                    reply = reasoner.answerer.reply(chain, slot, now)
                    if reply.values or reply.ruled_out:
                        holding = Holding(reply.values, reply.ruled_out, reply.status)
                        self._holdings[slot, chain] = holding

    def stances_since(self, earlier: "State") -> Iterator[StanceChange]:
        nothing = Holding()
        for key in sorted(earlier._holdings | self._holdings):
            before, after = earlier._holdings.get(key, nothing), self._holdings.get(key, nothing)
            if before != after:
                slot, chain = key
                yield StanceChange(self._scenario, chain, *slot, before, after)

    def conflicts_since(self, earlier: "State") -> Iterator[ConflictChange]:
        resolved = ConflictStatus.RESOLVED
        for id in sorted(earlier._conflicts | self._conflicts):
            before = earlier._conflicts.get(id)
            after = self._conflicts.get(id) or replace(
                earlier._conflicts[id], status=resolved, current=False
            )
            if after.status is not (before.status if before else resolved):
                yield ConflictChange(after, before.status if before else None)
