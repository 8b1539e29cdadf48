"""What is certain of whatever matches each of a query's triple patterns.

A quad matters to a query only as part of a solution, so the patterns that it is joined with narrow
what it can be. In `?r tom:status ?s ; tom:subject name:key`, the first makes `?r` a record and not
an event, and the second puts the status on the key.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from tom_graph.formats.iris import TOM, Iris
from tom_graph.formats.rdf.terms import TYPE
from tom_graph.reasoning.sparql.outline import Bearing, Clause, Group, Outline, Triple
from tom_graph.reasoning.sparql.tokens import Token
from tom_graph.sparql.edges import (
    GRAPHS,
    MIND,
    NAME,
    REALITY,
    TERM,
    VALUES,
    Edge,
    Kind,
    Part,
    edges_for,
    graphs_of,
)


class UnboundedError(Exception):
    """The query may touch anything."""


class Facet(Enum):
    """A node has one of some values there. The last two have none: they hold, or are not known."""

    KIND = auto()
    ITSELF = auto()
    SUBJECT = auto()
    STATUS = auto()
    CONFLICT_KIND = auto()
    CAMP_DEPTH = auto()
    """That of some mind in a conflict."""
    DEPTH = auto()
    """This and the next two are those of a mind, or of the mind that a node is in."""
    HOLDER = auto()
    IS_NAMED = auto()
    IS_SPOKEN_OF = auto()
    """Another pattern matches something of this mind, so whatever derives that lists the mind."""


Known = dict[Facet, frozenset[Any]]

_OF_A_MIND = Facet.DEPTH, Facet.HOLDER, Facet.IS_NAMED
_OF_A_WHOLE = *_OF_A_MIND, Facet.SUBJECT, Facet.STATUS, Facet.CONFLICT_KIND, Facet.CAMP_DEPTH
_STATED_BY = {
    f"{TOM}subject": Facet.SUBJECT,
    f"{TOM}status": Facet.STATUS,
    f"{TOM}conflictKind": Facet.CONFLICT_KIND,
}
_LISTED_BY = {f"{TOM}depth": Facet.DEPTH, f"{TOM}holder": Facet.HOLDER}
# With `*` and `?` a path matches every node of a graph, and with `!` any predicate.
_BOUNDED_PATH = frozenset("/|^+()")
_IS_A = Token("word", "A")
_HOLDS = frozenset[Any]()


class Pattern(NamedTuple):
    property: str | None
    edges: list[Edge]
    """Those that it can match."""
    subject: Known
    graph: Known | None
    """None for the default graph."""


def patterns_of(outline: Outline, iris: Iris, merged: list[Token] | None) -> list[Pattern]:
    """`merged` are the graphs that stand for the default one, if the query chooses them."""
    if not outline.is_complete:
        raise UnboundedError
    return list(_Join(outline, iris, merged, {}).solve(outline.query))


class _Join:
    """Patterns that all match in each solution of a group, and what they show of their terms."""

    def __init__(
        self, outline: Outline, iris: Iris, merged: list[Token] | None, given: dict[Token, Known]
    ) -> None:
        self._outline, self._iris, self._merged, self._given = outline, iris, merged, given
        self._known: dict[Token, Known] = {}
        self._edges: list[tuple[Triple, str | None, list[Edge]]] = []
        self._inner: list[tuple[Group, set[Token] | None]] = []
        """Each with the terms that it is sure to share, unless it is joined on all."""
        self._has_learnt = True

    def solve(self, group: Group) -> Iterator[Pattern]:
        self._take(group)
        while self._has_learnt:
            self._has_learnt = False
            for triple, property, edges in self._edges:
                self._narrow(triple, edges)
                self._spread(triple, property, edges)
        for (subject, _, _, graph), property, edges in self._edges:
            yield Pattern(property, edges, self._known[subject], graph and self._known[graph])
        for inner, shared in self._inner:
            terms = self._known if shared is None else shared
            given = {term: self._known[term] for term in terms}
            yield from _Join(self._outline, self._iris, self._merged, given).solve(inner)

    def _take(self, group: Group) -> set[Token]:
        """Gives the terms that each of its solutions binds."""
        bound, is_query = set[Token](), group.bearing is Bearing.QUERY
        for part in group.parts:
            if isinstance(part, Triple):
                bound |= self._take_triple(part)
            elif isinstance(part, Clause) or part.bearing is Bearing.TEMPLATE:
                continue
            elif is_query or part.bearing is Bearing.QUERY:
                self._inner.append((part, set()))
            elif part.bearing is Bearing.JOINED:
                bound |= self._take(part)
            else:
                self._inner.append(
                    (part, set(bound) if part.bearing is Bearing.DEPENDENT else None)
                )
        for clause in group.parts:
            if isinstance(clause, Clause) and (choice := _choice_in(clause)) and choice[0] in bound:
                self._choose(*choice)
        return bound

    def _take_triple(self, triple: Triple) -> set[Token]:
        if any(each.kind == "mark" and each.text not in _BOUNDED_PATH for each in triple.path):
            raise UnboundedError
        steps, fresh, terms = self._outline.steps(triple), self._outline.fresh, set[Token]()
        if steps is None or any(len(step.path) > 1 for step in steps):
            for token in (each for each in triple.path if each.kind != "mark"):
                loose = Triple(fresh(), [token], fresh(), triple.graph)
                self._inner.append((Group(Bearing.BRANCH, [loose]), None))
            return terms
        for step in steps:
            if step.graph is None and self._merged is not None:
                step = step._replace(graph=(graph := fresh()))
                self._meet(graph)
                self._choose(graph, self._merged)
            (token,) = step.path
            property = TYPE if token == _IS_A else token.text if token.kind == "iri" else None
            if (edges := edges_for(property)) is None:
                raise UnboundedError
            if property == TYPE and step.object.kind == "iri" and step.object.text.startswith(TOM):
                name = step.object.text.removeprefix(TOM)
                edges = [e for e in edges if e.subject.name == name or e.part is Part.OPENING]
            self._edges.append((step, property, edges))
            for term in filter(None, (step.subject, step.object, step.graph)):
                self._meet(term)
                terms.add(term)
        return terms

    def _meet(self, term: Token) -> None:
        if term not in self._known:
            self._known[term] = dict(self._given.get(term, {}))
            if term.kind != "variable":
                self._choose(term, [term])

    def _choose(self, term: Token, choices: list[Token]) -> None:
        self._learn(term, Facet.ITSELF, frozenset(choices))
        kinds = [self._kinds_of(choice) for choice in choices]
        if None not in kinds:
            self._learn(term, Facet.KIND, frozenset().union(*filter(None, kinds)))

    def _kinds_of(self, constant: Token) -> frozenset[Kind] | None:
        iris, text = self._iris, constant.text
        if constant.kind != "iri" or text.startswith(TOM):
            return frozenset({TERM})
        if text.startswith(iris.names) or not text.startswith(iris.base):
            return VALUES
        mind = iris.mind_in(text)
        return mind and frozenset({MIND if mind[1] else REALITY})

    def _learn(self, term: Token, facet: Facet, values: frozenset[Any] | None) -> None:
        known = self._known[term]
        if values is not None and not (facet in known and known[facet] <= values):
            known[facet] = known[facet] & values if facet in known else values
            self._has_learnt = True

    def _narrow(self, triple: Triple, edges: list[Edge]) -> None:
        """Keep the edges that fit the kinds of its terms, and the kinds that fit those edges."""
        subject, _, value, graph = triple
        subjects, values = self._known[subject].get(Facet.KIND), self._known[value].get(Facet.KIND)
        graphs = self._known[graph].get(Facet.KIND, GRAPHS) if graph else None
        edges[:] = [
            edge
            for edge in edges
            if (subjects is None or edge.subject in subjects)
            and (values is None or edge.objects is None or not values.isdisjoint(edge.objects))
            and (edge.part is not Part.BELIEFS if graphs is None else graphs & graphs_of(edge.part))
        ]
        self._learn(subject, Facet.KIND, frozenset(edge.subject for edge in edges))
        if None not in (objects := {edge.objects for edge in edges}):
            self._learn(value, Facet.KIND, frozenset().union(*filter(None, objects)))
        if graph:
            self._learn(graph, Facet.KIND, frozenset().union(*(graphs_of(e.part) for e in edges)))

    def _spread(self, triple: Triple, property: str | None, edges: list[Edge]) -> None:
        subject, _, value, graph = triple
        choices, kinds = self._known[value].get(Facet.ITSELF), self._known[subject][Facet.KIND]
        if property in _STATED_BY:
            self._learn(subject, _STATED_BY[property], choices)
        elif property in _LISTED_BY and kinds <= GRAPHS:
            self._learn(subject, _LISTED_BY[property], choices)
        elif property == f"{TOM}heldBy":
            self._learn(subject, Facet.CAMP_DEPTH, self._known[value].get(Facet.DEPTH))
            self._learn(value, Facet.IS_SPOKEN_OF, _HOLDS)
        elif all(edge.is_inside for edge in edges):
            self._share(subject, value, _OF_A_WHOLE)
        for mind in filter(None, (graph, value if property == f"{TOM}mind" else None)):
            if Facet.ITSELF in self._known[mind]:
                self._learn(mind, Facet.IS_NAMED, _HOLDS)
            if NAME not in kinds:  # A name is in many graphs.
                self._share(subject, mind, _OF_A_MIND)
            if all(isinstance(edge.part, Part) for edge in edges):
                self._learn(mind, Facet.IS_SPOKEN_OF, _HOLDS)

    def _share(self, one: Token, other: Token, facets: tuple[Facet, ...]) -> None:
        for facet in facets:
            self._learn(one, facet, self._known[other].get(facet))
            self._learn(other, facet, self._known[one].get(facet))


def _choice_in(clause: Clause) -> tuple[Token, list[Token]] | None:
    """A variable and its only values, from `VALUES ?x {…}`, `FILTER (?x = …)` or `… IN (…)`."""
    match clause.tokens:
        case [("word", "VALUES"), variable, ("mark", "{"), *choices, _]:
            pass
        case [_, variable, ("mark", "="), choice, _] if clause.is_whole:
            choices = [choice]
        case [_, variable, ("word", "IN"), _, *listed, ("mark", ")"), _] if clause.is_whole:
            choices = listed[::2] if set(listed[1::2]) <= {("mark", ",")} else [variable]
        case _:
            return None
    is_plain = all(each.kind in ("iri", "number") for each in choices)
    return (variable, choices) if is_plain and variable.kind == "variable" else None
