"""Running the files of queries/rules/ on a case.

A case has no names, and its numbers keep only their order. A million stances therefore come to
a few hundred cases, and the rules run once for each.
"""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import cast

from msgspec import Struct
from pyoxigraph import Quad, QueryTriples, RdfFormat, Store

from tom_graph.formats.iris import RULE
from tom_graph.values.resources import QUERIES
from tom_graph.values.terms import ConflictKind, ConflictType, Status

Role = tuple[int, ...]
"""A mind's chain, with numbers for its agents."""

_PREFIX = f"@prefix : <{RULE}> .\n"

_CASE = "urn:case"

Derived = dict[tuple[str, str], str]
"""What the rules constructed: the text of each object, by subject and predicate."""


class Claim(Struct, frozen=True, gc=False):
    """A stance or a fact. Values are numbered within their case."""

    mind: Role
    value: int
    negated: bool = False
    belief: bool = True
    exact: bool = False
    standing: bool = True
    """If not, it is the last clashing fact that began in reality, and it began at time 0."""
    within: tuple[int, ...] = ()
    believed_within: tuple[int, ...] = ()
    excludes: tuple[int, ...] = ()


class Manner(Struct, frozen=True, gc=False):
    """How a stance is held. Each number is -1, 0 or 1, and what it is compared with is 0."""

    assigned_uncertain: bool = False
    aware: bool = False
    confidence: int = 1
    justifications: frozenset[tuple[int, int]] = frozenset()
    """The strength and the time of each."""


class Case(Struct, frozen=True, gc=False):
    single_valued: bool
    claims: tuple[Claim, ...]
    attitude: Manner | None = None
    """That of the first claim, if its status is asked as well as its conflicts."""


def claim_iri(case_iri: str, number: int) -> str:
    return f"{case_iri}/claim/{number}"


def lift(case: Case, iri: str) -> str:
    """A case as Turtle. Cases with different IRIs can share a store."""
    return _PREFIX + "".join(f"{statement} .\n" for statement in _statements(case, iri))


def _statements(case: Case, iri: str) -> Iterator[str]:
    def mind(role: Role) -> str:
        return f"<{iri}/mind/{'.'.join(map(str, role))}>"

    def value(number: int) -> str:
        return f"<{iri}/value/{number}>"

    first = f"<{claim_iri(iri, 0)}>"
    yield f"<{iri}> :singleValued {_boolean(case.single_valued)} ; :first {first}"
    for role in {claim.mind for claim in case.claims}:
        yield f"{mind(role)} :depth {len(role)}"
        if role:
            yield f"{mind(role)} :about {mind(role[1:])} ; :imaginedIn {mind(role[:-1])}"
    for number, claim in enumerate(case.claims):
        node = f"<{claim_iri(iri, number)}>"
        yield (
            f"{node} :case <{iri}> ; :mind {mind(claim.mind)} ; :object {value(claim.value)} ;"
            f" :negated {_boolean(claim.negated)} ; :belief {_boolean(claim.belief)} ;"
            f" :exact {_boolean(claim.exact)} ; :standing {_boolean(claim.standing)}"
        )
        if not claim.standing:
            yield f"{node} :began 0"
        yield from (f"{node} :within {value(other)}" for other in claim.within)
        yield from (f"{node} :believedWithin {value(other)}" for other in claim.believed_within)
        yield from (f"{value(claim.value)} :excludes {value(other)}" for other in claim.excludes)
    if attitude := case.attitude:
        yield f"<{iri}> :judges {first} ; :minConfidence 0 ; :minStrength 0"
        yield (
            f"{first} :aware {_boolean(attitude.aware)} ; :confidence {attitude.confidence} ;"
            f" :assignedUncertain {_boolean(attitude.assigned_uncertain)}"
        )
        for number, (strength, time) in enumerate(sorted(attitude.justifications)):
            node = f"<{iri}/justification/{number}>"
            yield f"{first} :justification {node} . {node} :strength {strength} ; :time {time}"


def _boolean(flag: bool) -> str:
    return "true" if flag else "false"


class Ruling(Struct, frozen=True, gc=False):
    """What the rules say of a case's first claim."""

    row: int
    """The row of the status table that fitted. Of several beliefs, the lowest row decides."""
    status: Status | None
    truth: bool | None
    divided: bool
    """Its own mind holds something that clashes with it."""
    conflicts: tuple[tuple[int, ConflictKind, ConflictType], ...]
    """Each with the number of the opposing claim."""


@cache
def rule_texts() -> dict[str, str]:
    """Each rule by its file's name, in the order in which they run."""
    files = sorted((QUERIES / "rules").glob("*.rq"))
    return {file.name: file.read_text(encoding="utf-8") for file in files}


@lru_cache(maxsize=1 << 16)
def decide(case: Case) -> Ruling:
    store = Store()
    store.load(lift(case, _CASE), RdfFormat.TURTLE)
    return verdict_in(apply_rules(store), case, _CASE)


def apply_rules(store: Store) -> Derived:
    """Add to a store what each rule constructs, in turn."""
    quads: list[Quad] = []
    for text in rule_texts().values():
        constructed = [Quad(*triple) for triple in cast(QueryTriples, store.query(text))]
        store.extend(constructed)
        quads += constructed
    return derived_from([getattr(term, "value", "") for term in quad.triple] for quad in quads)


def derived_from(triples: Iterable[Iterable[str]]) -> Derived:
    return {(subject, predicate.removeprefix(RULE)): text for subject, predicate, text in triples}


def verdict_in(derived: Derived, case: Case, iri: str) -> Ruling:
    first, *others = (claim_iri(iri, number) for number in range(len(case.claims)))
    status, truth = derived.get((first, "status")), derived.get((first, "truth"))
    return Ruling(
        int(derived.get((first, "row"), 0)),
        Status(status) if status else None,
        truth == "true" if truth else None,
        (first, "divided") in derived,
        tuple(
            (number, ConflictKind(kind), ConflictType(derived[other, "conflictType"]))
            for number, other in enumerate(others, 1)
            if (kind := derived.get((other, "conflictKind")))
        ),
    )
