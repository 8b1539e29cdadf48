"""Some triples with all that follows from them, and the ways in which each follows."""

from collections.abc import Generator, Iterable, Sequence
from typing import Any, NamedTuple

from rdflib import Graph
from rdflib.paths import Path
from rdflib.term import Identifier

from tom_graph.reasoning.inference.triples import Triple
from tom_graph.values.domain import Document

Pattern = tuple[Identifier | None, Identifier | None, Identifier | None]

# Enough to find a well-founded way when the first rests on hearsay.
_WAYS_KEPT = 8


class Step(NamedTuple):
    """An axiom or a rule."""

    text: str
    source: tuple[type[Document], str] | None = None
    """The kind and the name of the declarations that hold it."""


class Way(NamedTuple):
    step: Step
    premises: tuple[Triple, ...]


class Closure:
    """It knows nothing of who believes the triples, so equal minds share one."""

    def __init__(self, given: Iterable[Triple]) -> None:
        self.triples: list[Triple] = []
        """In the order in which they came."""
        self.ways: dict[Triple, list[Way]] = {}
        self._index: dict[Pattern, list[Triple]] = {}
        for triple in given:
            self._hold(triple)

    def matching(self, pattern: Pattern) -> Sequence[Triple]:
        subject, predicate, value = pattern
        if predicate is None and subject is not None and value is not None:
            return [t for t in self.matching((subject, None, None)) if t[2] == value]
        return self.triples if pattern == (None, None, None) else self._index.get(pattern, ())

    def conclude(self, triple: Triple, way: Way) -> None:
        ways = self.ways.get(triple)
        if (ways and (len(ways) >= _WAYS_KEPT or way in ways)) or triple in way.premises:
            return
        self.ways.setdefault(triple, []).append(way)
        if triple not in self._index:
            self._hold(triple)

    def _hold(self, triple: Triple) -> None:
        s, p, o = triple
        self.triples.append(triple)
        patterns: tuple[Pattern, ...] = (s, p, None), (None, p, o), (None, p, None)
        for pattern in (triple, *patterns, (s, None, None), (None, None, o)):
            self._index.setdefault(pattern, []).append(triple)


class Tracing(Graph):
    """A closure as an rdflib graph that knows which triples its reader's loops have reached.

    owlrl's rules and rdflib's paths are nested loops over a graph. Whenever one of them has a
    result, the trail holds that result's premises.
    """

    def __init__(self, closure: Closure) -> None:
        super().__init__(bind_namespaces="none")
        self.trail: list[Triple] = []
        self._closure = closure

    def triples(self, triple: Any) -> Generator[Any, None, None]:
        subject, predicate, value = triple
        if isinstance(predicate, Path):
            yield from ((s, predicate, o) for s, o in predicate.eval(self, subject, value))
            return
        trail, depth = self.trail, len(self.trail)
        for found in self._closure.matching(triple):
            trail[depth:] = (found,)
            yield found
        del trail[depth:]

    def __contains__(self, triple: Any) -> bool:
        found = self._closure.matching(triple)[:1]
        self.trail += found
        return bool(found)
