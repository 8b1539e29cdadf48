"""Stored queries that read a scenario's whole graph: directives, and users' conflict rules."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial
from io import BytesIO
from itertools import chain

from msgspec import Struct

from tom_graph.findings import Camp, Conflict, Opposition
from tom_graph.formats.iris import TOM, Iris
from tom_graph.formats.rdf.dataset import (
    Lifting,
    lift_derivation,
    lift_entries,
    vocabulary,
    with_listing,
)
from tom_graph.formats.rdf.parsing import parse_quads
from tom_graph.formats.rdf.premises import time_term
from tom_graph.formats.rdf.terms import Term, prefixes
from tom_graph.journal.entries import Entry
from tom_graph.language.phrases import Phrases, phrasebook
from tom_graph.minds.scenario import Scenario
from tom_graph.reasoning.conflicts import notes_of, reviews_of, stable_id, status_of
from tom_graph.reasoning.derivation import DEFAULT_DEPTH, Extent
from tom_graph.reasoning.disagreements import OPPOSING_CAMPS_NAMED
from tom_graph.reasoning.reasoner import Reasoner, remembered
from tom_graph.reasoning.sparql.depth import depth_sought
from tom_graph.reasoning.sparql.mentions import minds_named
from tom_graph.reasoning.sparql.outline import Reading
from tom_graph.reasoning.sparql.pool import Query, Reply, shared_pool
from tom_graph.reasoning.sparql.snapshots import Snapshot
from tom_graph.reasoning.sparql.terms import with_now
from tom_graph.reasoning.sparql.tokens import tokens_of
from tom_graph.reasoning.transcript import transcript
from tom_graph.values.declarations import Rule
from tom_graph.values.errors import InputError, RuleError
from tom_graph.values.literals import Literal
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import ConflictType, OwnKind, Proposition
from tom_graph.values.text import Text
from tom_graph.values.time import Instant, Time, clock_time

_SECONDS = 10.0
_MOST_BYTES = 1 << 26
_KIND = re.compile(r"""conflictKind>?\s*(?:["']|\w*:kind-)([^\s"';,.}\]]*)""")


class _Party(Struct, frozen=True):
    """A record or a fact that a rule can name."""

    id: str
    mind: Chain
    proposition: Proposition
    ended: bool = False


class OwnConflicts(Struct):
    conflicts: dict[str, Conflict] = {}
    oppositions: dict[str, list[Opposition]] = {}
    """By the id of the record that is to list them."""


class _Graph:
    """It lacks what stored queries add to it, and has the default base, since they must not
    depend on how a store is opened."""

    def __init__(self, reasoner: Reasoner, now: Instant, extent: Extent) -> None:
        key, iris = reasoner.scenario.key, Iris()
        lifting = Lifting(mirrors=True, real=key)
        derivation = reasoner.derive(list(reasoner.minds.subjects()), now, extent)
        entries = (pair for pair in transcript(reasoner.scenario) if pair[0].instant <= now)
        listed = with_listing([lift_derivation(derivation, lifting)], lifting)
        self.snapshot = Snapshot(chain(listed, lift_entries(entries, lifting), [vocabulary()]))
        self.parties = {
            iris.item(key, f.accepted.id): _Party(f.accepted.id, f.mind, f.proposition, f.ended)
            for f in derivation.findings
        } | {
            iris.fact(key, fact.proposition): _Party(fact.source, REALITY, fact.proposition)
            for fact in derivation.facts
        }


def query_scenario(reasoner: Reasoner, now: Instant, text: str) -> AbstractContextManager[Reply]:
    return _started(reasoner, now, text)[1]


def kinds_of(rule: Rule) -> list[str]:
    return _KIND.findall(rule.text)


def own_conflicts(reasoner: Reasoner, now: Instant) -> OwnConflicts:
    """Those that the scenario's conflict rules raise."""
    found = OwnConflicts()
    for entry, rule in reasoner.scenario.declarations.conflict_rules:
        try:
            for said, parties in _matches(reasoner, now, rule):
                _add(found, reasoner.scenario, entry, said, parties)
        except InputError as error:
            fix = f"{error.fix or ''} If it has been stored, retract {entry.id!r}.".strip()
            raise RuleError(error.problem, where=f"rule {rule.name!r}", fix=fix) from None
    found.conflicts = dict(sorted(found.conflicts.items()))
    return found


def _started(
    reasoner: Reasoner, now: Instant, text: str
) -> tuple[_Graph, AbstractContextManager[Reply]]:
    key, iris, query = reasoner.scenario.key, Iris(), Query(text, seconds=_SECONDS)
    names = prefixes(iris, key)
    tokens = tokens_of(text, names, None)
    named = tuple(sorted(m for scenario, m in minds_named(query, tokens, iris) if scenario == key))
    depth = max(depth_sought(Reading(tokens)) or 0, DEFAULT_DEPTH)
    extent = Extent(depth, named, premises=True)
    graph = remembered(reasoner, (_Graph, extent), now, partial(_Graph, reasoner, now, extent))
    return graph, shared_pool().run(query, graph.snapshot, names)


def _matches(
    reasoner: Reasoner, now: Instant, rule: Rule
) -> Iterator[tuple[dict[str, str], list[_Party]]]:
    """What the rule says of each conflict, and the records and facts in it."""
    clock = clock_time(now, reasoner.scenario.dated) or Time(0, False)
    graph, started = _started(reasoner, now, with_now(rule.text, time_term(clock)))
    results = bytearray()
    with started as reply:
        for chunk in reply.chunks:
            results += chunk
            if len(results) > _MOST_BYTES:
                raise InputError(
                    f"has more than {_MOST_BYTES >> 20} MiB of matches", fix="Narrow it."
                )
    nodes: dict[str, list[tuple[str, str]]] = {}
    for node, predicate, term, _ in parse_quads(BytesIO(results), "", "ntriples"):
        nodes.setdefault(node, []).append((predicate.removeprefix(TOM), _text(term)))
    for node, statements in nodes.items():
        iris = sorted({node, *(o for p, o in statements if p in ("restsOn", "conflictsWith"))})
        parties = [graph.parties[iri] for iri in iris if iri in graph.parties]
        said = dict(sorted(statements, reverse=True))
        if parties and "conflictKind" in said:
            yield said, parties


def _add(
    found: OwnConflicts,
    scenario: Scenario,
    rule: Entry,
    said: dict[str, str],
    parties: list[_Party],
) -> None:
    kind = OwnKind(said["conflictKind"].removeprefix(f"{TOM}kind-"))
    id = stable_id(kind, scenario.key, [party.id for party in parties])
    if id in found.conflicts:
        return
    camps = tuple(Camp(party.proposition, (party.mind,), (party.id,)) for party in parties)
    subject, predicate, _ = parties[0].proposition.slot
    reviews, current = reviews_of(scenario, subject).get(id, []), not any(p.ended for p in parties)
    phrases = Phrases(scenario)
    held = tuple(phrases.held(party.mind, party.proposition) for party in parties)
    description = Text("{kind}: {claim}", kind=kind.replace("-", " "), claim=held)
    conflict = found.conflicts[id] = Conflict(
        id,
        kind,
        ConflictType(said.get("conflictType", "other").rpartition("-")[2]),
        status_of(camps, reviews, current=current),
        scenario.key,
        subject,
        predicate,
        camps,
        said.get("note") or phrasebook(scenario).sentence(description),
        notes_of(reviews),
        current,
        tuple(party.id for party in parties),
    )
    for party in parties:
        opponents = [other.id for other in parties if other is not party] or [rule.id]
        found.oppositions.setdefault(party.id, []).extend(
            Opposition(id, opponent, conflict.type, conflict.status, conflict.note)
            for opponent in (opponents[:OPPOSING_CAMPS_NAMED] if party.mind else ())
        )


def _text(term: Term) -> str:
    return term.text if isinstance(term, Literal) else term
