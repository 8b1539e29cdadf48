"""Where an item came from, whether the store is sound, and copies of it."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct, json

from tom_graph.api.reporting import Reporting
from tom_graph.formats.mpai import canonical_record
from tom_graph.formats.mpai.derivation import ORIGIN
from tom_graph.journal import upkeep
from tom_graph.journal.amendments import LEDGER, is_blank
from tom_graph.journal.chain import GENESIS
from tom_graph.journal.verification import Verification, verify
from tom_graph.perception.access import NEVER, may_list, served_until
from tom_graph.reasoning.transcript import lineage_of
from tom_graph.values.entries import Entry, Json
from tom_graph.values.errors import AccessError, InputError, UnknownNameError
from tom_graph.values.items import Event, Record, Retract, Review, kind_of
from tom_graph.values.names import clean_name, scenario_label

_INFERRED_PREFIX = "stance-"


class AuditTrail(Struct, frozen=True, kw_only=True):
    """One item's way into the journal, and out of force."""

    id: str
    kind: str
    scenario: str
    position: int | None = None
    """None for a record that the engine inferred, like `stored` and `given`."""
    origin: str | None = None
    actor: str | None = None
    operation: str
    rationale: str | None = None
    at: str | float | None = None
    """Its time on the scenario's clock."""
    traced: object = None
    """The timestamp of its `Trace`."""
    stored: datetime | None = None
    expires: datetime | None = None
    inferred_from: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    """What it took back, at any remove, oldest first."""
    retracted_by: "AuditTrail | None" = None
    """The retraction or the correction that took it back, if the reader may see that."""
    retracted: bool = False
    given: Json | None = None


class Auditing(Reporting):
    def audit(self, id: str) -> AuditTrail:
        """The trail of an item, retracted or not, or of an inferred record."""
        self._require_sight_of_reality("audit trails")
        with self._engine:
            try:
                entry = self._entry_named(id, self._may_list)
            except UnknownNameError:
                if inferred := self._inferred_trail(id):
                    return inferred
                raise
            return self._trail(entry, self._retractor(entry))

    @property
    def head(self) -> str:
        """The hash of the journal's last entry. It vouches for all the entries before it."""
        self._require_whole_store("the head hash")
        with self._engine:
            return self._engine.journal.head_hash.hex()

    def verify(self, head: str | None = None) -> Verification:
        """Check the hash chain and every index. `head` is a `head` that was kept from earlier."""
        wanted = None if head is None else _hash_from(head)
        with self._reading_store("verify") as db:
            return verify(db, served_until, wanted)

    def reindex(self) -> None:
        """Rebuild every index from the journal. If that is damaged, nothing is written."""
        self._require_writable()
        with self._engine as engine:
            engine.require_no_batch("reindex")
            engine.journal.rebuild()
            engine.reset()

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Copy the whole store to a new file, as it is at one moment. Others may go on writing."""
        with self._reading_store("backup") as db:
            upkeep.copy(db, self._engine.journal.path, Path(path))

    @contextmanager
    def _reading_store(self, what: str) -> Iterator[sqlite3.Connection]:
        self._require_whole_store(f"`{what}`")
        engine = self._engine
        engine.require_no_batch(what)
        lock = nullcontext() if engine.journal.path else engine.lock
        with lock, engine.journal.second_connection() as db:
            yield db

    def _require_whole_store(self, what: str) -> None:
        if self._reader or self._supposed or self._as_of is not None:
            raise AccessError(f"Only the world itself gives {what}, which covers the whole store.")

    def _every_key(self) -> list[str]:
        """The scenarios that are covered, though nothing of them may be served."""
        selection = self._view().selection
        keys = selection.scenarios(lapsed=True) if self._scenario is None else [self._scenario]
        return list(filter(self._covers, keys))

    def _covers(self, key: str) -> bool:
        allowed = self._reader.scenarios if self._reader else None
        is_allowed = key != LEDGER and (allowed is None or key in allowed)
        return is_allowed and self._scenario in (None, key)

    def _entry_named(self, id: object, fits: Callable[[Entry], bool]) -> Entry:
        id, selection = clean_name(id, "item"), self._view().selection
        entries = (selection.find(key, id) for key in self._every_key())
        found = [entry for entry in entries if entry and not is_blank(entry) and fits(entry)]
        if not found:
            raise UnknownNameError("there is no item with this id", field="item", value=id)
        if len(found) > 1:
            labels = ", ".join(scenario_label(entry.item.scenario) for entry in found[:5])
            fix = f"Name one of them: {labels}."
            raise InputError("is an id in several scenarios", field="item", value=id, fix=fix)
        return found[0]

    def _may_list(self, entry: Entry) -> bool:
        scenario = self._view().reasoner(entry.item.scenario).scenario
        return may_list(self._reader, entry, scenario.roster, scenario.selection, time.time())

    def _retractor(self, entry: Entry) -> Entry | None:
        selection = self._view().selection
        if entry.retracted_by and entry.retracted_by <= selection.position:
            found = selection.journal.at(entry.retracted_by)
        else:
            named = entry.item.scenario, entry.id
            supposed = selection.hypothetical
            found = next((e for e in supposed if (e.item.scenario, e.retracts()) == named), None)
        return found if found and self._may_list(found) else None

    def _trail(self, entry: Entry, retractor: Entry | None) -> AuditTrail:
        item, given, until = entry.item, json.decode(entry.given), served_until(entry)
        scenario = self._view().reasoner(item.scenario).scenario
        trace = canonical_record(given).get("Trace", {}) if isinstance(item, Record) else {}
        actor, rationale = trace.get("ActorID"), trace.get("Rationale")
        if isinstance(item, Event):
            actor = next(iter(item.actors()), None)
        elif isinstance(item, Review):
            actor, rationale = item.by, item.note
        elif isinstance(item, Retract):
            rationale = item.reason
        return AuditTrail(
            id=entry.id,
            kind=kind_of(item),
            scenario=item.scenario,
            position=entry.seq,
            origin=trace.get("Origin"),
            actor=actor,
            operation=trace.get("Operation") or _operation(entry),
            rationale=rationale,
            at=item.at.plain() if item.at else None,
            traced=trace.get("Timestamp"),
            stored=datetime.fromtimestamp(entry.stored, UTC),
            expires=None if until == NEVER else datetime.fromtimestamp(until, UTC),
            supersedes=lineage_of(scenario, entry),
            retracted_by=self._trail(retractor, None) if retractor else None,
            retracted=scenario.selection.is_retracted(entry),
            given=given,
        )

    def _inferred_trail(self, id: str) -> AuditTrail | None:
        derivations = self.derivations() if id.startswith(_INFERRED_PREFIX) else ()
        for finding in (each for derivation in derivations for each in derivation.findings):
            if finding.accepted.id == id:
                return AuditTrail(
                    id=id,
                    kind=kind_of(Record),
                    scenario=finding.scenario,
                    origin=ORIGIN,
                    operation="infer",
                    at=finding.at.plain() if finding.at else None,
                    inferred_from=finding.accepted.inferred_from,
                )
        return None


def _operation(entry: Entry) -> str:
    if isinstance(entry.item, Retract | Review):
        return kind_of(entry.item)
    return "update" if entry.retracts() else "create"


def _hash_from(head: str) -> bytes:
    try:
        if len(decoded := bytes.fromhex(head)) == len(GENESIS):
            return decoded
    except (TypeError, ValueError):
        pass
    fix = "Give the hash that `world.head` or `tom-graph audit --verify` showed."
    raise InputError("must be 64 hexadecimal digits", field="head", value=head, fix=fix)
