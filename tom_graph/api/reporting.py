"""Everything at once: records with their derived fields, and conflicts with their life cycle."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter

from msgspec.structs import replace

from tom_graph.api.bulk import T, Work, collector_paused, run
from tom_graph.api.handle import When
from tom_graph.api.recording import Recording
from tom_graph.formats.iris import Iris
from tom_graph.formats.json_values import as_choice
from tom_graph.formats.mpai import Form, write_record
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.disputes import claims_in
from tom_graph.reasoning.view import View
from tom_graph.values.entries import Json
from tom_graph.values.errors import InputError, UnknownNameError
from tom_graph.values.findings import Conflict, Derivation
from tom_graph.values.names import chain_of
from tom_graph.values.terms import ConflictKind, ConflictStatus

_KEPT_IN_A_REVIEW = ("kind", "type", "subject", "predicate", "rests_on")


class Reporting(Recording):
    """These cover all scenarios, or a view's one.

    `depth` is how deep to follow events: by default 2, or 1 among more than 20 agents.
    """

    def derivations(
        self,
        *,
        at: When | None = None,
        depth: int | None = None,
        minds: Iterable[Sequence[str]] = (),
    ) -> Iterator[Derivation]:
        """All that is derived, some subjects at a time, in bounded memory."""
        return self._map(Work(lambda each: each, at, extent_of(depth, minds), is_local=True))

    def map(
        self, job: Callable[[Derivation], T], *, at: When | None = None, depth: int | None = None
    ) -> Iterator[T]:
        """What a function gives for each of `derivations`, in order.

        In a large world it runs in worker processes, so it and its results must pickle.
        """
        return self._map(Work(job, at, extent_of(depth)))

    def records(
        self, form: Form | None = None, *, at: When | None = None, depth: int | None = None
    ) -> list[Json]:
        """Knowledge records with their derived fields: the given ones in order, then the inferred.

        Each is in the form in which it came, unless `form` is "table" or "schema".
        """
        if form not in (None, "table", "schema"):
            raise InputError("must be 'table' or 'schema'", field="form", value=form)
        job = partial(written, form, self._iris)
        with collector_paused():
            ranked = list(chain.from_iterable(self.map(job, at=at, depth=depth)))
            return [record for _, record in sorted(ranked, key=itemgetter(0))]

    def conflicts(
        self,
        kind: ConflictKind | str | None = None,
        status: ConflictStatus | str | None = None,
        *,
        at: When | None = None,
        depth: int | None = None,
    ) -> list[Conflict]:
        """Every conflict, resolved ones too, or those of one kind or status."""
        kind = kind and as_choice(kind, list(ConflictKind), "kind")
        status = status and as_choice(status, list(ConflictStatus), "status")
        job = partial(_conflicts_of, kind, status)
        extent = replace(extent_of(depth), past_conflicts=True, only_conflicts=True)
        with collector_paused():
            return list(chain.from_iterable(self._map(Work(job, at, extent))))

    def false_beliefs(self, *, at: When | None = None) -> list[Conflict]:
        """The conflicts between an agent's own belief and reality whose cause is still there."""
        job = partial(_conflicts_of, ConflictKind.FALSE_BELIEF, None)
        parts = self._map(Work(job, at, Extent(depth=1, only_conflicts=True)))
        return [conflict for part in parts for conflict in part if conflict.current]

    def review(
        self,
        conflict: Conflict | str,
        note: str | None = None,
        *,
        status: ConflictStatus | str = ConflictStatus.UNDER_REVIEW,
        by: str | None = None,
    ) -> str:
        """Give a conflict a status and a note. The note outlasts the conflict's cause."""
        self._require_writable()
        found = conflict if isinstance(conflict, Conflict) else self._conflict(conflict)
        fields = {"review": found.id, "status": status, "note": note, "by": by}
        snapshot = {name: getattr(found, name) for name in _KEPT_IN_A_REVIEW}
        view = self._with_scenario(found.scenario)
        return view._store_one({**fields, **snapshot, "claims": claims_in(found.camps)})

    def resolve(
        self, conflict: Conflict | str, note: str | None = None, *, by: str | None = None
    ) -> str:
        return self.review(conflict, note, status=ConflictStatus.RESOLVED, by=by)

    def _conflict(self, id: str) -> Conflict:
        matching = [conflict for conflict in self.conflicts() if conflict.id == id]
        if not matching:
            fix = "`conflicts` lists the ids."
            raise UnknownNameError("there is no such conflict", field="id", value=id, fix=fix)
        return matching[0]

    def _map(self, work: Work[T], view: View | None = None) -> Iterator[T]:
        """Run a job on each derivation of a snapshot, by default of the world as it stands."""
        with self._engine:
            view = view or self._snapshot(time.time())
            keys = self._keys(view)
        return run(self._engine, view, keys, work, self._workers)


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


def extent_of(depth: int | None, minds: Iterable[Sequence[str]] = ()) -> Extent:
    if depth is not None and (type(depth) is not int or depth < 0):
        raise InputError("must be a whole number, 0 or more", field="depth", value=depth)
    return Extent(depth, tuple(map(chain_of, minds)))
