"""A scenario's ontologies together, and what they say about which propositions clash."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from io import BytesIO
from itertools import pairwise

from tom_graph.formats.iris import Iris
from tom_graph.formats.rdf.parsing import parse_quads
from tom_graph.formats.rdf.terms import RDF, RDFS, TYPE, VOCABULARIES, Term, Triple, is_blank
from tom_graph.values.graphs import reachable
from tom_graph.values.literals import Literal, plain_value
from tom_graph.values.meaning import key_of

OWL = VOCABULARIES["owl"]
IRIS = Iris()
"""Ontologies, rules and shapes are kept under the default base, whatever the world's is."""

_MAXIMA = ("maxCardinality", "cardinality", "maxQualifiedCardinality", "qualifiedCardinality")


class Axioms:
    def __init__(self, texts: Iterable[str]) -> None:
        self.sources: dict[Triple, int] = {}
        """Each triple, with the number of the text that holds it."""
        self._objects: dict[tuple[str, str], list[Term]] = {}
        self._subjects: dict[tuple[str, Term], list[str]] = {}
        for number, text in enumerate(texts):
            for subject, predicate, term, _ in parse_quads(BytesIO(text.encode()), "", "ntriples"):
                self.sources[subject, predicate, term] = number
        for subject, predicate, term in sorted(self.sources, key=str):
            self._objects.setdefault((subject, predicate), []).append(term)
            self._subjects.setdefault((predicate, term), []).append(subject)
        self._wider: dict[str, set[str]] = {}
        self._narrower: dict[str, set[str]] = {}
        self._disjoint: dict[str, list[list[str]]] = {}
        for subject, predicate, term in self.sources:
            if isinstance(term, str):
                self._take(subject, predicate, term)

    def objects(self, subject: str, predicate: str) -> list[str]:
        return [t for t in self._objects.get((subject, predicate), ()) if isinstance(t, str)]

    def members(self, head: str) -> list[str]:
        """Those of an RDF list."""
        cells = reachable([head], lambda cell: self.objects(cell, f"{RDF}rest"))
        return [member for cell in cells for member in self.objects(cell, f"{RDF}first")]

    def is_single_valued(self, predicate: str) -> bool | None:
        """True if it is functional or has a maximum of one. False if it gathers the values of
        others, as a transitive one does, or `identifier` with `isbn` and `sku` below it."""
        iri = IRIS.predicate(predicate)
        wider = self._above([iri])
        inverses = self._above(inverse for each in wider for inverse in self._inverses(each))
        if (
            self._any_is(wider, "FunctionalProperty")
            or self._any_is(inverses, "InverseFunctionalProperty")
            or any(map(self._has_at_most_one, wider))
        ):
            return True
        below = reachable([iri], lambda each: self._narrower.get(each, ()))
        gathers = not set(below) <= set(wider) or self._any_is([iri], "TransitiveProperty")
        return False if gathers else None

    def classes_of(self, iri: str) -> list[str]:
        """Those of one of the ontologies' own terms, such as a member of an enumeration."""
        return self._above(self.objects(iri, TYPE))

    def disjoint_with(self, key: str) -> set[str]:
        """The classes that share no member with one, by its own axioms or by inherited ones."""
        name = self._classes_by_key.get(key, key)
        opposed = (
            other
            for wider in self._above([IRIS.name(name)])
            for classes in self._disjoint.get(wider, ())
            for other in classes
            if other != wider
        )
        below = reachable(opposed, lambda iri: self._narrower.get(iri, ()))
        return {key_of(IRIS.name_in(iri)) for iri in below if not is_blank(iri)} - {key}

    @cached_property
    def _classes_by_key(self) -> dict[str, str]:
        return {key_of(name): name for name in map(IRIS.name_in, (*self._wider, *self._disjoint))}

    def _take(self, subject: str, predicate: str, term: str) -> None:
        for narrower, wider in self._inclusions(subject, predicate, term):
            self._wider.setdefault(narrower, set()).add(wider)
            self._narrower.setdefault(wider, set()).add(narrower)
        classes = self._disjoint_classes(subject, predicate, term)
        for each in classes:
            self._disjoint.setdefault(each, []).append(classes)

    def _inclusions(self, subject: str, predicate: str, term: str) -> Iterator[tuple[str, str]]:
        if predicate in (f"{RDFS}subClassOf", f"{RDFS}subPropertyOf"):
            yield subject, term
        elif predicate in (f"{OWL}equivalentClass", f"{OWL}equivalentProperty"):
            yield from pairwise((subject, term, subject))
        elif predicate == f"{OWL}intersectionOf":
            yield from ((subject, member) for member in self.members(term))
        elif predicate in (f"{OWL}unionOf", f"{OWL}disjointUnionOf"):
            yield from ((member, subject) for member in self.members(term))

    def _disjoint_classes(self, subject: str, predicate: str, term: str) -> list[str]:
        if predicate in (f"{OWL}disjointWith", f"{OWL}complementOf"):
            return [subject, term]
        is_listed = predicate == f"{OWL}members" and self._any_is([subject], "AllDisjointClasses")
        return self.members(term) if is_listed or predicate == f"{OWL}disjointUnionOf" else []

    def _has_at_most_one(self, iri: str) -> bool:
        """A maximum among the members of some class leaves room for other values."""
        every = {f"{OWL}Thing", *self.objects(iri, f"{RDFS}range")}
        return any(
            isinstance(term, Literal) and plain_value(*term[:2]) in (1, "1")
            for restriction in self._subjects.get((f"{OWL}onProperty", iri), ())
            if every.issuperset(self.objects(restriction, f"{OWL}onClass"))
            for kind in _MAXIMA
            for term in self._objects.get((restriction, OWL + kind), ())
        )

    def _above(self, iris: Iterable[str]) -> list[str]:
        return reachable(iris, lambda iri: self._wider.get(iri, ()))

    def _inverses(self, iri: str) -> list[str]:
        inverse_of = f"{OWL}inverseOf"
        return self.objects(iri, inverse_of) + self._subjects.get((inverse_of, iri), [])

    def _any_is(self, iris: Iterable[str], kind: str) -> bool:
        return any((iri, TYPE, OWL + kind) in self.sources for iri in iris)


@lru_cache(maxsize=8)
def axioms_in(texts: tuple[str, ...]) -> Axioms:
    """Scenarios and views with the same ontologies share one reading of them."""
    return Axioms(texts)
