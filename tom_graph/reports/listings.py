"""Records with their derived fields, conflicts with their life cycle, and a summary of both."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter

from msgspec import Struct, field
from msgspec.structs import replace

from tom_graph.engine.graphs import GraphSource, read_shapes
from tom_graph.engine.scope import Scope, When
from tom_graph.engine.view import View
from tom_graph.engine.writing import store_one
from tom_graph.findings import Breach, Conflict, Derivation
from tom_graph.formats.iris import Iris
from tom_graph.formats.json_values import as_choice
from tom_graph.formats.mpai import Form, write_record
from tom_graph.reasoning.conflicts import REPORTED, claims_in
from tom_graph.reasoning.derivation import DEFAULT_DEPTH, Extent
from tom_graph.reasoning.scenario_graph import kinds_of
from tom_graph.reports.bulk import T, Work, run
from tom_graph.values.collector import collector_paused
from tom_graph.values.declarations import Ontology, Shapes
from tom_graph.values.errors import InputError, UnknownNameError, require_count
from tom_graph.values.items import Record
from tom_graph.values.names import REALITY, Chain, chain_of
from tom_graph.values.terms import ConflictKind, ConflictStatus, Json, Proposition, Status
from tom_graph.values.time import FOREVER

_KEPT_IN_A_REVIEW = ("type", "subject", "predicate", "rests_on")

_OF_SINGLE_AGENTS = ConflictKind.FALSE_BELIEF, ConflictKind.CONTESTED_FACT, ConflictKind.VIOLATION
_MOST_LISTED = 10


def derivations(
    scope: Scope,
    *,
    at: When | None = None,
    depth: int | None = None,
    minds: Iterable[Sequence[str]] = (),
) -> Iterator[Derivation]:
    return map_derivations(
        scope, Work(lambda each: each, at, extent_of(depth, minds), is_local=True)
    )


def map_job(
    scope: Scope,
    job: Callable[[Derivation], T],
    *,
    at: When | None = None,
    depth: int | None = None,
) -> Iterator[T]:
    return map_derivations(scope, Work(job, at, extent_of(depth)))


def records(
    scope: Scope, form: Form | None = None, *, at: When | None = None, depth: int | None = None
) -> list[Json]:
    if form not in (None, "table", "schema"):
        raise InputError("must be 'table' or 'schema'", field="form", value=form)
    job = partial(written, form, scope.iris)
    with collector_paused():
        ranked = list(chain.from_iterable(map_job(scope, job, at=at, depth=depth)))
        return [record for _, record in sorted(ranked, key=itemgetter(0))]


def conflicts(
    scope: Scope,
    kind: ConflictKind | str | None = None,
    status: ConflictStatus | str | None = None,
    *,
    at: When | None = None,
    depth: int | None = None,
) -> list[Conflict]:
    if kind and kind not in list(ConflictKind):
        kind = as_choice(kind, conflict_kinds(scope), "kind")
    status = status and as_choice(status, list(ConflictStatus), "status")
    job = partial(_conflicts_of, kind, status)
    if depth is None and kind in _OF_SINGLE_AGENTS:
        depth = 1
    extent = replace(
        extent_of(depth),
        past_conflicts=True,
        only_conflicts=True,
        disagreements=kind not in _OF_SINGLE_AGENTS,
    )
    with collector_paused():
        return list(chain.from_iterable(map_derivations(scope, Work(job, at, extent))))


def conflict_kinds(scope: Scope) -> list[str]:
    """Ours, and those of the users' rules."""
    with scope.engine:
        view = scope.view()
        declared = (view.reasoner(key).scenario.declarations for key in scope.keys(view))
        rules = {rule.text: rule for each in declared for _, rule in each.conflict_rules}
    return [*ConflictKind, REPORTED, *(kind for rule in rules.values() for kind in kinds_of(rule))]


def false_beliefs(scope: Scope, *, at: When | None = None) -> list[Conflict]:
    job = partial(_conflicts_of, ConflictKind.FALSE_BELIEF, None)
    parts = map_derivations(
        scope, Work(job, at, Extent(1, only_conflicts=True, since=FOREVER, disagreements=False))
    )
    with collector_paused():
        return [conflict for part in parts for conflict in part if conflict.current]


def review(
    scope: Scope,
    conflict: Conflict | str,
    note: str | None = None,
    *,
    status: ConflictStatus | str = ConflictStatus.UNDER_REVIEW,
    by: str | None = None,
) -> str:
    scope.require_writing()
    found = conflict if isinstance(conflict, Conflict) else _conflict(scope, conflict)
    fields = {
        "review": found.id,
        "status": status,
        "note": note,
        "by": by or (scope.grant and scope.grant.name),
    }
    snapshot = {name: getattr(found, name) for name in _KEPT_IN_A_REVIEW}
    snapshot["kind" if isinstance(found.kind, ConflictKind) else "own_kind"] = found.kind.value
    view = scope.of_scenario(found.scenario)
    return store_one(view, {**fields, **snapshot, "claims": claims_in(found.camps)})


def _conflict(scope: Scope, id: str) -> Conflict:
    kind = id.rpartition("-")[0]
    every = (
        conflicts(scope, kind)
        if kind in _OF_SINGLE_AGENTS
        else conflicts(scope, depth=DEFAULT_DEPTH)
    )
    matching = [conflict for conflict in every if conflict.id == id]
    if not matching:
        fix = "`conflicts` lists the ids."
        raise UnknownNameError("there is no such conflict", field="id", value=id, fix=fix)
    return matching[0]


def map_derivations(scope: Scope, work: Work[T], view: View | None = None) -> Iterator[T]:
    """Run a job on each derivation of a snapshot, by default of the world as it stands."""
    with scope.engine:
        view = view or scope.snapshot(time.time())
        keys = scope.keys(view)
    return run(scope.engine, view, keys, work, scope.workers)


def written(form: Form | None, iris: Iris, derivation: Derivation) -> list[tuple[int, Json]]:
    """Each record with its rank: the given ones in the order in which they came, then the rest."""
    return [
        (finding.entry.seq if finding.entry else sys.maxsize, write_record(finding, form, iris))
        for finding in derivation.findings
    ]


def _conflicts_of(kind: str | None, status: str | None, derivation: Derivation) -> list[Conflict]:
    return [
        conflict
        for conflict in derivation.conflicts
        if kind in (None, conflict.kind) and status in (None, conflict.status)
    ]


def extent_of(
    depth: int | None, minds: Iterable[Sequence[str]] = (), *, history: bool = False
) -> Extent:
    if depth is not None:
        require_count(depth, "depth")
    return Extent(depth, tuple(map(chain_of, minds)), history=history)


class Tally(Struct):
    records: int = 0
    given: int = 0
    ended: int = 0
    open_conflicts: int = 0
    depths: set[int] = field(default_factory=set)
    """To which events were followed."""
    differing: int = 0
    differences: list[tuple[str, Status, Status]] = []
    """The first records whose assigned status is not the derived one: id, assigned, derived."""
    hint_count: int = 0
    hints: list[str] = []

    @classmethod
    def of(cls, derivation: Derivation) -> "Tally":
        findings = derivation.findings
        given = [(finding, finding.entry.item) for finding in findings if finding.entry]
        differences = [
            (finding.accepted.id, item.assigned, finding.status)
            for finding, item in given
            if isinstance(item, Record) and item.assigned and item.assigned is not finding.status
        ]
        return cls(
            len(findings),
            len(given),
            sum(finding.ended for finding in findings),
            sum(each.status is not ConflictStatus.RESOLVED for each in derivation.conflicts),
            {derivation.depth} if len(given) < len(findings) else set(),
            len(differences),
            differences[:_MOST_LISTED],
            len(derivation.hints),
            derivation.hints[:_MOST_LISTED],
        )

    def add(self, other: "Tally") -> None:
        self.records += other.records
        self.given += other.given
        self.ended += other.ended
        self.open_conflicts += other.open_conflicts
        self.depths |= other.depths
        self.differing += other.differing
        self.differences = (self.differences + other.differences)[:_MOST_LISTED]
        new = [hint for hint in other.hints if hint not in self.hints]
        self.hint_count += other.hint_count - (len(other.hints) - len(new))
        self.hints = (self.hints + new)[:_MOST_LISTED]


def breaches(
    scope: Scope,
    shapes: "GraphSource | None" = None,
    *,
    at: When | None = None,
    depth: int | None = None,
) -> list[Breach]:
    from tom_graph.reasoning.inference.shapes import UserShapes

    given = [] if shapes is None else read_shapes(shapes, None, scope.iris, scope.contexts)[1]
    with scope.engine:
        view = scope.view()
        settings = {key: view.reasoner(key).scenario.declarations for key in scope.keys(view)}
    texts = {
        key: [*given, *(each.text for _, each in declarations.declared(Shapes))]
        for key, declarations in settings.items()
    }
    if texts and not any(texts.values()):
        raise InputError("there are no shapes to check", fix="Give some, or use `add_shapes`.")
    found: list[Breach] = []
    for key in filter(texts.get, texts):
        checker = UserShapes(
            texts[key], [each.text for _, each in settings[key].declared(Ontology)]
        )
        for mind, held in sorted(_held(scope.of_scenario(key), at, depth).items()):
            found += checker.breaches(key, mind, held)
    return found


def _held(scope: Scope, at: When | None, depth: int | None) -> dict[Chain, set[Proposition]]:
    held: dict[Chain, set[Proposition]] = {}
    for derivation in derivations(scope, at=at, depth=depth):
        for fact in derivation.facts:
            held.setdefault(REALITY, set()).add(fact.proposition)
        for finding in derivation.findings:
            if finding.belief and not finding.ended:
                held.setdefault(finding.mind, set()).add(finding.proposition)
    return held
