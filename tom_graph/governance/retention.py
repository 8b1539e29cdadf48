"""Retention, consent and erasure."""

import gc
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from tom_graph.engine.scope import Scope
from tom_graph.governance.audit import entry_named
from tom_graph.governance.erasure import Entity, Erasure, plan, with_dependents
from tom_graph.governance.quotes import without_quotes
from tom_graph.journal import filing
from tom_graph.journal.entries import NEVER, Entry, consent_is_withdrawn, served_until
from tom_graph.journal.journal import Journal
from tom_graph.reasoning.sparql.pool import shared_pool
from tom_graph.sparql.querying import indexes_of_views
from tom_graph.values.errors import InputError, StoreError, UnknownNameError, did_you_mean, shown
from tom_graph.values.names import REALITY, clean_name

_ENFORCED = {
    "retention": "Only an ISO 8601 duration, such as P30D, is.",
    "consent": "Only 'withdrawn' and 'denied' stop an item from being served.",
}


class Unenforced(Struct, frozen=True):
    """A text in `retention` or `consent` that is kept, and has no effect."""

    field: str
    text: str
    count: int
    """How many items have it."""
    example: str
    """The id of the first."""

    def __str__(self) -> str:
        others = f" and {self.count - 1:,} more" if self.count > 1 else ""
        return (
            f"The {self.field} {shown(self.text)} of {self.example}{others} is not enforced."
            f" {_ENFORCED[self.field]}"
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
    with engine.transaction():
        chosen = _chosen(scope, item)
        if entity is not None:
            named = Entity(clean_name(entity, "entity"))
            for key in scope.every_key():
                entries = journal.of_scenario(key)
                if ids := {each.id for each in entries if named.is_named_by(each.item)}:
                    chosen[key] = ids
            if not chosen:
                raise _unknown_entity(scope, named.name)
        withdrawn: list[Entry] = []
        for key, ids in chosen.items():
            ids = with_dependents(journal.of_scenario(key), ids)
            withdrawn += [
                each
                for each in journal.of_scenario(key)
                if each.id in ids and not consent_is_withdrawn(each.item)
            ]
        if withdrawn:
            journal.withdraw(withdrawn)
            engine.start_afresh()
    return [entry.id for entry in withdrawn]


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
    named = None if entity is None else Entity(clean_name(entity, "entity"))
    with engine:
        engine.require_no_batch("forget")
        journal.scrub()
        with engine.transaction():
            remains, report = _plan(
                scope, _lapsed(scope) if expired else _chosen(scope, item), named
            )
            if named and not (remains or report.remaining):
                raise _unknown_entity(scope, named.name)
            if dry_run or not remains:
                return report
            journal.erase(remains)
            engine.start_afresh()
        _drop_query_indexes(journal)
        try:
            journal.scrub()
        except StoreError as error:
            raise StoreError(
                f"{journal.path}: the items are erased, but their text may still be in its"
                f" files ({error.__cause__ or error}). Opening the store again finishes this."
            ) from error
    return report


def _plan(
    scope: Scope, chosen: dict[str, set[str]], entity: Entity | None
) -> tuple[list[Entry], Erasure]:
    remains, report = [], Erasure([], [], [])
    for key in scope.every_key() if entity else chosen:
        entries = partial(_with_ended_facts, scope, key)
        more, part = plan(entries, chosen.get(key, set()), entity)
        remains += without_quotes(entries, more, part, entity)
        report.erased.extend(part.erased)
        report.edited.extend(part.edited)
        report.remaining.extend(part.remaining)
    return remains, report


def _with_ended_facts(scope: Scope, key: str) -> Iterator[Entry]:
    """A scenario's entries. One that has lapsed notes the facts that must stay replaced."""
    for entry in scope.engine.journal.of_scenario(key):
        if served_until(entry) <= time.time() and (claim := entry.proposition()):
            minds = scope.engine.owner.reasoner(key).minds.plain
            losses = minds.timeline(REALITY, claim.slot, minds.scenario.now()).losses
            replaced = (stance for cause, stance in losses if cause.id == entry.id)
            entry.ended_facts = tuple(g.entry.id for stance in replaced for g in stance.grounds)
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
    selection = scope.view().selection
    names = (known for key in scope.every_key() for known in selection.agents(key))
    fix = did_you_mean(name, names) or "Check its spelling and its scenario."
    return UnknownNameError("no item names it", field="entity", value=name, fix=fix)


def _drop_query_indexes(journal: Journal) -> None:
    """They and the idle query workers hold copies, on disk if they are large."""
    for view in [view for view in indexes_of_views if view.selection.journal is journal]:
        indexes_of_views.pop(view, None)
    gc.collect()  # A dropped reasoner may hold one in a cycle.
    shared_pool().close()


def _unenforced(entry: Entry) -> list[tuple[str, str]]:
    item = entry.item
    texts = [("consent", item.consent)] if item.consent else []
    if item.retention and served_until(entry) == NEVER:
        texts.append(("retention", item.retention))
    return texts


def _require_one(**choices: object) -> None:
    if sum(choice is not None for choice in choices.values()) != 1:
        raise InputError(f"Give exactly one of: {', '.join(choices)}")
