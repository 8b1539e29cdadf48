"""What the SPARQL rules are asked: one stance and the claims that it is compared with.

A case has no names, and its numbers keep only their order. A million stances therefore come to
a few hundred cases, and the rules run once for each.
"""

from collections.abc import Iterator

from msgspec import Struct

from tom_graph.formats.iris import RULE

Role = tuple[int, ...]
"""A mind's chain, with numbers for its agents."""

_PREFIX = f"@prefix : <{RULE}> .\n"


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


class Attitude(Struct, frozen=True, gc=False):
    """How a stance is held. Each number is -1, 0 or 1, and what it is compared with is 0."""

    assigned_uncertain: bool = False
    aware: bool = False
    confidence: int = 1
    justifications: frozenset[tuple[int, int]] = frozenset()
    """The strength and the time of each."""


class Case(Struct, frozen=True, gc=False):
    single_valued: bool
    claims: tuple[Claim, ...]
    attitude: Attitude | None = None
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
