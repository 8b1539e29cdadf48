"""Retention, consent and erasure."""

import gc
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from msgspec import Struct

from tom_graph.engine.scope import Scope
from tom_graph.governance.audit import entry_named
from tom_graph.governance.erasure import Entity, Erasure, moved, plan, sort_out
from tom_graph.governance.mentions import STRUCK_OUT
from tom_graph.governance.quotes import without_quotes
from tom_graph.governance.tokens import strike_beside
from tom_graph.journal import filing
from tom_graph.journal.amendments import is_blank
from tom_graph.journal.entries import Entry, consent_is_unclear, consent_is_withdrawn, served_until
from tom_graph.journal.journal import Journal
from tom_graph.journal.temporary import remove_tree, sweep
from tom_graph.reasoning.sparql.pool import shared_pool
from tom_graph.reasoning.sparql.snapshots import folders_of
from tom_graph.reasoning.transcript import facts_ended_by
from tom_graph.sparql.querying import drop_copies
from tom_graph.values.consent import retention_end
from tom_graph.values.errors import InputError, StoreError, UnknownNameError, did_you_mean, shown
from tom_graph.values.names import (
    DEFAULT_SCENARIO,
    EVERY_SCENARIO,
    clean_name,
    scenario_key,
    scenario_parts,
)

_OUTCOMES = {
    "retention": "is not enforced, as it names no duration or date.",
    "consent": "is not understood, so only the owner is served.",
}


class Unenforced(Struct, frozen=True):
    """A text in `retention` or `consent` that is not understood. Only format 1 took them in."""

    field: str
    text: str
    count: int
    """How many items have it."""
    example: str
    """The id of the first."""

    def __str__(self) -> str:
        others = f" and {self.count - 1:,} more" if self.count > 1 else ""
        return (
            f"The {self.field} {shown(self.text)} of {self.example}{others} {_OUTCOMES[self.field]}"
        )


def unenforced(scope: Scope) -> list[Unenforced]:
    counts: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], str] = {}
    with scope.engine:
        view = scope.view()
        for key in scope.every_key():
            for entry in view.selection.tagged(key, filing.GOVERNED):
                if (texts := _unenforced(entry)) and view.reasoner(key).find(entry.id):
                    counts.update(texts)
                    for text in texts:
                        examples.setdefault(text, entry.id)
    return [Unenforced(*text, count, examples[text]) for text, count in counts.items()]


def withdraw_consent(
    scope: Scope, item: str | Sequence[str] | None = None, *, entity: str | None = None
) -> list[str]:
    scope.require_owner_writing()
    _require_one(item=item, entity=entity)
    engine, journal = scope.engine, scope.engine.journal
    with engine:
        with engine.transaction():
            named = _entity(scope, entity)
            withdrawn, rewritten, ids = _plan_withdrawal(scope, _chosen(scope, item), named)
            copies = _erase(scope, rewritten) if rewritten else []
            if withdrawn:
                journal.withdraw(withdrawn)
                engine.start_afresh()
        if rewritten and not journal.in_transaction:
            _leave_no_trace(journal, copies)
    return ids


def _plan_withdrawal(
    scope: Scope, chosen: dict[str, set[str]], entity: Entity | None
) -> tuple[list[Entry], list[Entry], list[str]]:
    """What stops being served, what is rewritten, and the ids to report.

    What an entity shares with others stays theirs. A withdrawal is final, so its name can go now.
    """
    names = _new_scenario_names(scope, entity)
    withdrawn, rewritten, reported, is_known = [], [], [], bool(names)
    for key in scope.every_key() if entity else chosen:
        entries = partial(_entries, scope.engine.journal, key, names.get(key))
        ids, edited = sort_out(entries, chosen.get(key, set()), entity)
        is_known |= bool(ids or edited)
        for entry in entries():
            if key in names or entry.id in edited:
                rewritten.append(edited.get(entry.id, entry))
            if (entry.id in ids or entry.id in edited) and not consent_is_withdrawn(entry.item):
                reported.append(entry.id)
                if entry.id in ids:
                    withdrawn.append(entry)
    if entity and not is_known:
        raise _unknown_entity(scope, entity.name)
    return withdrawn, rewritten, reported


def forget(
    scope: Scope,
    item: str | Sequence[str] | None = None,
    *,
    entity: str | None = None,
    expired: bool = False,
    dry_run: bool = False,
) -> Erasure:
    scope.require_owner_writing()
    _require_one(item=item, entity=entity, expired=expired or None)
    engine, journal = scope.engine, scope.engine.journal
    with engine:
        engine.require_no_batch("forget")
        journal.scrub()
        with engine.transaction():
            named = _entity(scope, entity)
            chosen = _lapsed(scope) if expired else _chosen(scope, item)
            remains, report = _plan(scope, chosen, named)
            is_known = bool(remains or report.remaining)
            if named and journal.absolute_path and scope.scenario is None:
                is_known |= strike_beside(journal.absolute_path, named.word, dry_run=dry_run)
            if named and not is_known:
                raise _unknown_entity(scope, named.name)
            if dry_run or not remains:
                return report
            copies = _erase(scope, remains)
        _leave_no_trace(journal, copies)
    return report


def _erase(scope: Scope, remains: list[Entry]) -> list[Path]:
    """Gives the folders of the query indexes that it outdates: before its commit, all of them."""
    journal = scope.engine.journal
    journal.erase(remains)
    scope.engine.start_afresh()
    return folders_of(journal.file) if journal.file else []


def _leave_no_trace(journal: Journal, copies: list[Path]) -> None:
    _drop_query_indexes(journal)
    for folder in copies:
        remove_tree(folder)
    sweep()
    try:
        journal.scrub()
    except StoreError as error:
        raise StoreError(
            f"{journal.path}: the items are erased, but their text may still be in its"
            f" files ({error.__cause__ or error}). Opening the store again finishes this."
        ) from error


def _entity(scope: Scope, name: str | None) -> Entity | None:
    return None if name is None else Entity(clean_name(name, "entity"), _agents(scope))


def _agents(scope: Scope) -> set[str]:
    return set().union(*map(scope.view().selection.agents, scope.every_key()))


def _plan(
    scope: Scope, chosen: dict[str, set[str]], entity: Entity | None
) -> tuple[list[Entry], Erasure]:
    remains, report = [], Erasure([], [], [])
    names = _new_scenario_names(scope, entity)
    for key in scope.every_key() if entity else chosen:
        entries = partial(_with_ended_facts, scope, key, names.get(key))
        more, part = plan(entries, chosen.get(key, set()), entity, key in names)
        more = without_quotes(entries, more, part, entity)
        if more and key not in (DEFAULT_SCENARIO, EVERY_SCENARIO):
            erased = set(part.erased)
            if all(is_blank(entry) or entry.id in erased for entry in entries()):
                # Nothing is left that could need the scenario's name.
                nameless = _unused(scope, f"{STRUCK_OUT} {more[0].seq}", "", names)
                changed = {entry.seq: entry for entry in more}
                more = [moved(changed.get(entry.seq, entry), nameless) for entry in entries()]
        remains += more
        report.erased.extend(part.erased)
        report.edited.extend(part.edited)
        report.remaining.extend(part.remaining)
    return remains, report


def _new_scenario_names(scope: Scope, entity: Entity | None) -> dict[str, str]:
    """For those that are named after the entity."""
    names: dict[str, str] = {}
    if entity is None:
        return names
    for key in scope.every_key():
        parts = name, instance = tuple(map(entity.word.struck_from, scenario_parts(key)))
        if parts != scenario_parts(key) and key != EVERY_SCENARIO:
            names[key] = _unused(scope, name, instance, names)
    return names


def _unused(scope: Scope, name: str, instance: str, names: dict[str, str]) -> str:
    numbered = (f"{name} {number}".lstrip() if number > 1 else name for number in count(1))
    keys = (scenario_key(each, instance) for each in numbered)
    journal = scope.engine.journal
    return next(key for key in keys if key not in names.values() and not journal.has_scenario(key))


def _entries(journal: Journal, key: str, new_key: str | None) -> Iterator[Entry]:
    entries = journal.of_scenario(key)
    return entries if new_key is None else (moved(entry, new_key) for entry in entries)


def _with_ended_facts(scope: Scope, key: str, new_key: str | None) -> Iterator[Entry]:
    """A scenario's entries. One that has lapsed notes the facts that must stay replaced."""
    for entry in _entries(scope.engine.journal, key, new_key):
        if served_until(entry) <= time.time() and entry.proposition():
            entry.ended_facts = facts_ended_by(scope.engine.owner.reasoner(key).minds.plain, entry)
        yield entry


def _chosen(scope: Scope, item: str | Sequence[str] | None) -> dict[str, set[str]]:
    chosen: dict[str, set[str]] = {}
    for id in item if isinstance(item, list | tuple) else () if item is None else [item]:
        entry = entry_named(scope, id, lambda _: True)
        chosen.setdefault(entry.item.scenario, set()).add(entry.id)
    return chosen


def _lapsed(scope: Scope) -> dict[str, set[str]]:
    lapsed: dict[str, set[str]] = {}
    for entry in scope.engine.journal.lapsed():
        if scope.scenario in (None, entry.item.scenario):
            lapsed.setdefault(entry.item.scenario, set()).add(entry.id)
    return lapsed


def _unknown_entity(scope: Scope, name: str) -> UnknownNameError:
    fix = did_you_mean(name, _agents(scope)) or "Check its spelling and its scenario."
    return UnknownNameError("no item names it", field="entity", value=name, fix=fix)


def _drop_query_indexes(journal: Journal) -> None:
    """They and the idle query workers hold copies, on disk if they are large."""
    drop_copies(journal)
    gc.collect()  # A dropped reasoner may hold one in a cycle.
    shared_pool().close()


def _unenforced(entry: Entry) -> list[tuple[str, str]]:
    item = entry.item
    texts = [("consent", item.consent)] if item.consent and consent_is_unclear(item) else []
    if item.retention and retention_end(item.retention, entry.stored) is None:
        texts.append(("retention", item.retention))
    return texts


def _require_one(**choices: object) -> None:
    if sum(choice is not None for choice in choices.values()) != 1:
        raise InputError(f"Give exactly one of: {', '.join(choices)}")
