"""Deriving and lifting what an index holds: all of a scenario, or what new entries have reached."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from tom_graph.engine.scope import Scope, When
from tom_graph.engine.view import Batch, View
from tom_graph.findings import Derivation, Finding
from tom_graph.formats.rdf.dataset import (
    Lifted,
    Lifting,
    lift_derivation,
    lift_entries,
    lift_plain,
    vocabulary,
    with_listing,
)
from tom_graph.formats.rdf.naming import concept
from tom_graph.journal.entries import Entry
from tom_graph.reasoning.derivation import DEFAULT_DEPTH, Extent
from tom_graph.reports.bulk import Work
from tom_graph.reports.deriving import (
    add_predictions,
    derive_batch,
    for_conflicts,
)
from tom_graph.reports.export import entries_to_export, opening
from tom_graph.reports.listings import map_derivations
from tom_graph.sparql.edges import OF_RECORDS, Part
from tom_graph.sparql.excerpts import ACROSS_MINDS, OF_REALITY, ON_SUBJECTS, PLAIN, Excerpt
from tom_graph.sparql.news import News
from tom_graph.sparql.pieces import EVERYBODY, Run, ScenarioQuads
from tom_graph.values.aims import Aim
from tom_graph.values.items import Record, kind_of
from tom_graph.values.names import REALITY, Chain

_STANCES_IN_A_RUN = 64

Agents = frozenset[str] | None
"""None for all."""


class Options(NamedTuple):
    """What tells one dataset of a view from another."""

    scenario: str | None
    at: When | None
    depth: int | None
    history: bool


class QuadSource:
    """Of the whole graph. Use it with the engine's lock held."""

    def __init__(self, scope: Scope, options: Options, news: News) -> None:
        self._scope = scope
        self._options = options
        self._news = news
        self._view = self._view_of(scope)
        self.store = scope.engine.journal.file
        self.keys = scope.keys(self._view)
        self.real = self.keys[0] if len(self.keys) == 1 else None
        """The scenario whose facts are plain triples of the default graph."""
        self._lifting = Lifting(scope.iris.base, mirrors=True, real=self.real)
        self._depth = DEFAULT_DEPTH if options.depth is None else options.depth
        self._extent = Extent(options.depth, premises=True, history=options.history)
        self._is_by_agent = False
        self._crowds: dict[str, int] = {}

    def _view_of(self, scope: Scope) -> View:
        return scope.snapshot(time.time())

    def opening(self) -> bytes:
        return opening(self._view, self._lifting) + vocabulary()

    def listing(self, lifted: Lifted) -> bytes:
        """What the default graph says of a scenario and its minds."""
        return b"".join(with_listing([lifted], self._lifting))

    def whole(self, key: str, room: int) -> tuple[ScenarioQuads, Iterator[bytes]]:
        """A scenario's pieces, which fill as its quads are read."""
        held = ScenarioQuads(self._view.selection.position)
        return held, held.fill(self._all_runs(key), self._items(key, 0), self.listing, room)

    def patch(self, key: str, held: ScenarioQuads) -> tuple[bytes, bytes] | None:
        """The quads that go and those that come; None if the scenario has to be derived whole."""
        has_lasted = held.is_kept and time.time() < held.expires and not self._options.history
        if not has_lasted or self._spans_subjects(key):
            return None
        added = self._news.since(self._scope, key, held.position, self._is_by_agent)
        if added is None:
            return None
        subjects = self._subjects(key)
        reached = (held.run_of(subject) for subject in added.touched if subject in subjects)
        ranges: dict[str, dict[str, int]] = {first: {} for first in (*reached, *held.fleeting)}
        if self._is_quicker_whole(len(ranges), len(held.firsts)):
            return None
        for subject, size in subjects.items() if ranges else ():
            ranges.get(held.run_of(subject), {})[subject] = size
        runs: list[Run] = []
        for first, sizes in ranges.items():
            is_apart = self._is_by_agent and len(sizes) == 1
            runs += self._runs(key, first, sizes, added.touched[min(sizes)] if is_apart else None)
        items = self._items(key, held.position) if any(map(self._lifts, added.entries)) else ()
        held.position = self._view.selection.position
        return held.patch(runs, items, self.listing)

    def _all_runs(self, key: str) -> Iterator[Run]:
        view, at = self._view, self._options.at
        planned = list(view.batches(key, self._depth or DEFAULT_DEPTH))  # As they will be derived.
        work = Work(partial(_whole_run, self._lifting), at, self._extent)
        runs = map_derivations(self._scope.of_scenario(key), work, view)
        for batch, run in zip(planned, runs, strict=True):
            yield run if batch.is_first else run._replace(first=batch.subjects[0])

    def _runs(self, key: str, first: str, sizes: Mapping[str, int], among: Agents) -> Iterator[Run]:
        """At least one. They are short, so that the next change reaches little."""
        crowd = self._minds_a_subject(key) if len(sizes) > 1 else 0
        size, subjects = 0, list[str]()
        for subject, entries in sizes.items():
            if size >= _STANCES_IN_A_RUN:
                yield self._run(key, first, subjects, among)
                first, size, subjects = subject, 0, []
            subjects.append(subject)
            size += entries + crowd
        yield self._run(key, first, subjects, among)

    def _run(self, key: str, first: str, subjects: list[str], among: Agents) -> Run:
        now = self._view.reasoner(key).instant(self._options.at)
        batch = Batch(key, tuple(subjects), len(subjects), not first, False)
        derivation = derive_batch(self._view, batch, now, self._extent)
        return _whole_run(self._lifting, derivation)._replace(first=first)

    def _items(self, key: str, since: int) -> Iterator[bytes]:
        stamped = entries_to_export(self._view.reasoner(key), self._options.at)
        new = (pair for pair in stamped if not 0 < pair[0].seq <= since)
        return lift_entries((pair for pair in new if self._lifts(pair[0])), self._lifting)

    def _lifts(self, entry: Entry) -> bool:
        return not isinstance(entry.item, Record)

    def _subjects(self, key: str) -> Mapping[str, int]:
        return self._view.reasoner(key).minds.subjects()

    def _minds_a_subject(self, key: str) -> int:
        if key not in self._crowds:
            depth = min(self._depth_in(key), DEFAULT_DEPTH)
            is_eventful = depth and self._view.selection.subjects_of_events(key)
            agents = self._view.reasoner(key).scenario.agents() if is_eventful else ()
            self._crowds[key] = len(agents) ** depth
        return self._crowds[key]

    def _depth_in(self, key: str) -> int:
        return self._depth

    def _spans_subjects(self, key: str) -> bool:
        """Users' conflicts, predictions and violations do."""
        declarations = self._view.reasoner(key).scenario.declarations
        return bool(declarations.conflict_rules) or declarations.declares(Aim)

    def _is_quicker_whole(self, reached: int, runs: int) -> bool:
        return 2 * reached > runs


class ExcerptSource(QuadSource):
    """It derives in the world's own view, where a running world has most of it at hand."""

    def __init__(self, scope: Scope, options: Options, news: News, excerpt: Excerpt) -> None:
        super().__init__(scope, options, news)
        self._excerpt, self._parts = excerpt, excerpt.parts
        self._lifting = replace(self._lifting, mirrors=excerpt.mirrors)
        self._is_by_agent = excerpt.depth != 0 and options.at is None and self._is_local
        self._extents: dict[str, Extent] = {}
        self._properties = None
        if excerpt.properties is not None:
            self._properties = {f"<{iri}>".encode(errors="replace") for iri in excerpt.properties}
        if excerpt.keeps_to_named_minds:
            named = {key for key, _ in excerpt.minds}
            self.keys = [key for key in self.keys if key in named]

    def _view_of(self, scope: Scope) -> View:
        return scope.view()

    @property
    def _is_local(self) -> bool:
        """A mind's quads change only with what it perceives, or with the facts on their subject."""
        return self._parts.isdisjoint({Part.EXPLANATIONS, *ACROSS_MINDS})

    def opening(self) -> bytes:
        return self._kept(super().opening())

    def listing(self, lifted: Lifted) -> bytes:
        is_wanted = self._parts & {Part.SCENARIOS, Part.MINDS, Part.EVERY_MIND}
        return self._kept(super().listing(lifted)) if is_wanted else b""

    def _all_runs(self, key: str) -> Iterator[Run]:
        extent, subjects = self._extent_in(key), self._subjects(key)
        is_listing = self._excerpt.subjects is None and not (extent.only_named or extent.among)
        if is_listing and self._options.depth is None and extent.depth == DEFAULT_DEPTH:
            self._view.require_default_depth(key)
        return self._runs(key, "", subjects, None)

    def _run(self, key: str, first: str, subjects: list[str], among: Agents) -> Run:
        extent, parts = self._extent_in(key), self._parts
        batch = Batch(key, tuple(subjects), len(subjects), not first, False)
        now = self._view.reasoner(key).instant(self._options.at)
        if among is not None:
            among = among if extent.among is None else among & extent.among
            extent = replace(extent, among=among)
        derive = partial(derive_batch, self._view, batch, now, extent)
        if parts & {Part.EXPLANATIONS, Part.OPPOSITIONS}:
            derivation = derive()
        else:
            derivation = derive((add_predictions, *for_conflicts()) if parts & ACROSS_MINDS else ())
        derivation.depth = self._depth
        findings = [each for each in derivation.findings if self._has(key, each.mind)]
        if not (self._is_by_agent and len(subjects) == 1):
            pieces = {EVERYBODY: self._lifted(derivation, findings)}
            is_fleeting = Part.PREMISES in parts and _has_turned_just_now(derivation)
            return Run(first, pieces, derivation.expires, None, is_fleeting)
        by_agent: dict[str, list[Finding]] = defaultdict(list)
        for finding in findings:
            if among is None or finding.mind[0] in among:
                by_agent[finding.mind[0]].append(finding)
        pieces = {EVERYBODY: self._lifted(derivation, [])} if among is None else {}
        derivation.facts = []
        pieces |= {agent: self._lifted(derivation, some) for agent, some in by_agent.items()}
        return Run(first, pieces, derivation.expires, among)

    def _lifted(self, derivation: Derivation, findings: list[Finding]) -> Lifted:
        excerpt, parts = self._excerpt, self._parts
        conflicts = [
            conflict
            for conflict in (derivation.conflicts if Part.CONFLICTS in parts else ())
            if _is_among(concept("ConflictKind", conflict.kind), excerpt.conflict_kinds)
        ]
        records = [
            finding if Part.OPPOSITIONS in parts else replace(finding, oppositions=[])
            for finding in (findings if parts & {Part.PREMISES, *OF_RECORDS} else ())
            if _is_among(concept("EpistemicStatus", finding.status), excerpt.statuses)
        ]
        nodes = replace(
            derivation,
            findings=records,
            facts=derivation.facts if parts & {Part.FACTS, Part.PREMISES} else [],
            conflicts=conflicts,
            matters=derivation.matters if Part.PREMISES in parts else [],
        )
        lifted = lift_derivation(nodes, replace(self._lifting, plain=frozenset()))
        text = self._kept(lifted.text)
        if parts & PLAIN:
            beliefs = findings if Part.BELIEFS in parts else []
            text += lift_plain(replace(derivation, findings=beliefs), self._lifting)
        minds = {*derivation.aiming, *(finding.mind for finding in findings)}
        minds.update(stance.mind for matter in derivation.matters for stance in matter.unrecorded)
        if not self._extent_in(derivation.scenario).premises:  # Those would list them.
            minds.update(mind for conflict in conflicts for mind in conflict.minds)
        return replace(lifted, text=text, minds=sorted(minds - {REALITY}))

    def _has(self, key: str, mind: Chain) -> bool:
        excerpt = self._excerpt
        deepest = inf if excerpt.depth is None else excerpt.depth
        return (
            (key, mind) in excerpt.minds
            or not self._parts.isdisjoint(ACROSS_MINDS)
            or (len(mind) <= deepest and _is_among(mind[0], excerpt.holders))
        )

    def _extent_in(self, key: str) -> Extent:
        return self._extents.get(key) or self._extents.setdefault(key, self._least_extent(key))

    def _least_extent(self, key: str) -> Extent:
        excerpt, parts, reasoner = self._excerpt, self._parts, self._view.reasoner(key)
        infers, is_across = reasoner.scenario.infers, bool(parts & ACROSS_MINDS)
        history = self._options.history
        if is_across and self._spans_subjects(key):
            return Extent(self._depth, premises=True, history=history)
        chains = (chain for scenario, chain in excerpt.minds if chain and scenario == key)
        named = sorted(filter(reasoner.may_read, chains))
        depth = self._depth if excerpt.depth is None else min(excerpt.depth, self._depth)
        if infers:  # Which matters there are, and which are decided, depends on the minds derived.
            lengths = (len(chain) for chain in named if len(chain) <= self._depth)
            depth = self._depth if is_across else max([depth, *lengths])
        only_named = excerpt.depth == 0 and not infers
        reality = [REALITY] if only_named and parts & OF_REALITY else []
        holders = None if is_across else excerpt.holders
        return Extent(
            depth,
            (*reality, *(chain for chain in named if len(chain) > depth)),
            only_named=only_named,
            only_plain=not (is_across or parts & OF_RECORDS),
            among=None if holders is None else holders.union(chain[0] for chain in named),
            only_conflicts=parts & ON_SUBJECTS == {Part.CONFLICTS},
            premises=bool(parts & {Part.PREMISES, Part.EVERY_MIND}),
            history=history,
        )

    def _items(self, key: str, since: int) -> Iterator[bytes]:
        has_items = any(isinstance(part, str) for part in self._parts)
        return map(self._kept, super()._items(key, since) if has_items else ())

    def _lifts(self, entry: Entry) -> bool:
        return kind_of(entry.item) in self._parts

    def _subjects(self, key: str) -> Mapping[str, int]:
        named = self._excerpt.subjects
        if named is None or (self._parts & ACROSS_MINDS and self._spans_subjects(key)):
            return super()._subjects(key)
        # Each is a run, since a batch loads all the subjects between its first and its last.
        return dict.fromkeys(sorted(named), _STANCES_IN_A_RUN)

    def _depth_in(self, key: str) -> int:
        return self._extent_in(key).depth or 0

    def _spans_subjects(self, key: str) -> bool:
        return not self._is_local and super()._spans_subjects(key)

    def _is_quicker_whole(self, reached: int, runs: int) -> bool:
        return False

    def _kept(self, nquads: bytes) -> bytes:
        if self._properties is None:
            return nquads
        lines = nquads.split(b"\n")[:-1]
        kept = [line for line in lines if line.split(b" ", 2)[1] in self._properties]
        return b"\n".join([*kept, b""])


def _whole_run(lifting: Lifting, derivation: Derivation) -> Run:
    pieces = {EVERYBODY: lift_derivation(derivation, lifting)}
    return Run("", pieces, derivation.expires, None, _has_turned_just_now(derivation))


def _has_turned_just_now(derivation: Derivation) -> bool:
    """A matter's moments count back from now, so they all shift when now moves on from one."""
    standings = [
        *(finding.standing for finding in derivation.findings),
        *(fact.standing for fact in derivation.facts),
        *(stance.standing for matter in derivation.matters for stance in matter.unrecorded),
    ]
    return any(each and 0 in (each.first, each.end) for each in standings) or any(
        0 in finding.obtained for finding in derivation.findings
    )


def _is_among(value: str, values: frozenset[str] | None) -> bool:
    return values is None or value in values
