"""Where an item came from, whether the store is sound, and copies of it."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec import Struct, json

from tom_graph.engine.scope import Scope
from tom_graph.events.event import Event
from tom_graph.formats.mpai import canonical_record
from tom_graph.formats.mpai.derivation import ORIGIN
from tom_graph.journal import upkeep, verification
from tom_graph.journal.amendments import is_blank
from tom_graph.journal.chain import GENESIS
from tom_graph.journal.database import reporting
from tom_graph.journal.entries import NEVER, Entry, served_until
from tom_graph.journal.verification import Verification
from tom_graph.reasoning.transcript import lineage_of
from tom_graph.reports.listings import derivations
from tom_graph.values.errors import AccessError, InputError, UnknownNameError
from tom_graph.values.items import Record, Retract, Review, kind_of
from tom_graph.values.names import clean_name, scenario_label
from tom_graph.values.terms import Json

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


def audit(scope: Scope, id: str) -> AuditTrail:
    scope.require_reality("audit trails")
    with scope.engine:
        try:
            entry = entry_named(scope, id, partial(_may_list, scope))
        except UnknownNameError:
            if inferred := _inferred_trail(scope, id):
                return inferred
            raise
        return _trail(scope, entry, _retractor(scope, entry))


def head(scope: Scope) -> str:
    _require_whole_store(scope, "the head hash")
    with scope.engine:
        return scope.engine.journal.head_hash.hex()


def verify(scope: Scope, head: str | None = None) -> Verification:
    wanted = None if head is None else _hash_from(head)
    with _reading_store(scope, "verify") as db:
        return verification.verify(db, wanted)


def reindex(scope: Scope) -> None:
    scope.require_owner_writing()
    with scope.engine as engine:
        engine.require_no_batch("reindex")
        engine.journal.require_writable()
        engine.journal.rebuild()
        engine.reset()


def backup(scope: Scope, path: str | os.PathLike[str]) -> None:
    _require_whole_store(scope, "`backup`")
    with (
        upkeep.new_store(Path(path), scope.engine.journal.file) as file,
        _reading_store(scope, "backup") as db,
        reporting(Path(path)),
    ):
        upkeep.copy(db, file)


@contextmanager
def _reading_store(scope: Scope, what: str) -> Iterator[sqlite3.Connection]:
    _require_whole_store(scope, f"`{what}`")
    engine = scope.engine
    engine.require_no_batch(what)
    lock = nullcontext() if engine.journal.path else engine
    with lock, engine.journal.second_connection() as db:
        yield db


def _require_whole_store(scope: Scope, what: str) -> None:
    if scope.reader or scope.supposed or scope.as_of is not None:
        raise AccessError(f"Only the world itself gives {what}, which covers the whole store.")


def entry_named(scope: Scope, id: object, fits: Callable[[Entry], bool]) -> Entry:
    id, selection = clean_name(id, "item"), scope.view().selection
    entries = (selection.find(key, id) for key in scope.every_key())
    found = [entry for entry in entries if entry and not is_blank(entry) and fits(entry)]
    if not found:
        raise UnknownNameError("there is no item with this id", field="item", value=id)
    if len(found) > 1:
        labels = ", ".join(scenario_label(entry.item.scenario) for entry in found[:5])
        fix = f"Name one of them: {labels}."
        raise InputError("is an id in several scenarios", field="item", value=id, fix=fix)
    return found[0]


def _may_list(scope: Scope, entry: Entry) -> bool:
    return scope.view().reasoner(entry.item.scenario).scenario.entries.may_list(entry)


def _retractor(scope: Scope, entry: Entry) -> Entry | None:
    selection = scope.view().selection
    if entry.retracted_by and entry.retracted_by <= selection.position:
        found = selection.journal.at(entry.retracted_by)
    else:
        named = entry.item.scenario, entry.id
        supposed = selection.hypothetical
        found = next((e for e in supposed if (e.item.scenario, e.retracts()) == named), None)
    return found if found and _may_list(scope, found) else None


def _trail(scope: Scope, entry: Entry, retractor: Entry | None) -> AuditTrail:
    item, given, until = entry.item, json.decode(entry.given), served_until(entry)
    scenario = scope.view().reasoner(item.scenario).scenario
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
        retracted_by=_trail(scope, retractor, None) if retractor else None,
        retracted=scenario.selection.is_retracted(entry),
        given=given,
    )


def _inferred_trail(scope: Scope, id: str) -> AuditTrail | None:
    derived = derivations(scope) if id.startswith(_INFERRED_PREFIX) else ()
    for finding in (each for derivation in derived for each in derivation.findings):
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
