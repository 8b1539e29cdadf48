"""Putting a case to the files of queries/rules/.

The rules are written for a whole export. The engine runs the same files on *cases*: tiny datasets
in the same vocabulary, each with one stance and the few claims that it is compared with. A case
has no names, and its numbers keep only their side of a threshold, so a million stances come to a
few hundred cases, and the rules run once for each.
"""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import cast

from msgspec import Struct
from pyoxigraph import Quad, QueryTriples, RdfFormat, Store

from tom_graph.formats.iris import TOM
from tom_graph.values.resources import QUERIES
from tom_graph.values.terms import ConflictKind, ConflictType, Status

Role = tuple[int, ...]
"""A mind's chain, with numbers for its agents."""
Triples = list[tuple[str, str, str]]
"""What the rules constructed, as text, less the namespace of our vocabulary."""

_CASE = "urn:case"
_TO_COMPARE = "05-claims.rq", "10-clash.rq"
_TO_DIVIDE, _TO_JUDGE = ("20-divided.rq",), ("30-truth.rq", "40-status.rq")
_TO_NAME_CONFLICTS = ("50-conflicts.rq",)


class Claim(Struct, frozen=True, gc=False):
    """A stance or a fact. Values are numbered within their case."""

    mind: Role
    value: int
    negated: bool = False
    belief: bool = True
    exact: bool = False
    standing: bool = True
    """If not, it is the last clashing fact that began in reality, and it stood at moment -1."""


class Manner(Struct, frozen=True, gc=False):
    """How a stance is held. Each number is -1, 0 or 1, and what it is compared with is 0."""

    assigned_uncertain: bool = False
    aware: bool = False
    confidence: int = 1
    justifications: frozenset[tuple[int, bool]] = frozenset()
    """The strength of each, and whether it is older than the fact that no longer stands."""


class Case(Struct, frozen=True, gc=False):
    single_valued: bool
    claims: tuple[Claim, ...]
    manner: Manner | None = None
    """That of the first claim, if its status is asked as well as its conflicts."""
    containments: tuple[tuple[int, int, Role, int], ...] = ()
    """One value, another that it is inside, the mind that has it so, and the moment."""
    exclusions: tuple[tuple[int, int], ...] = ()
    relations: tuple[tuple[int, int, bool], ...] = ()
    """Two values, and whether they agree or else have no bearing on each other."""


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
    store = _store_of(case)
    found = apply_rules(store, _TO_COMPARE)
    clashes = any(triple[1:] == ("clashes", "true") for triple in found)
    # The files that are left out would find nothing to work on.
    names = _TO_DIVIDE * clashes + _TO_JUDGE * bool(case.manner) + _TO_NAME_CONFLICTS * clashes
    return ruling_in(found + apply_rules(store, names), _CASE)


@cache
def do_clash(
    single_valued: bool,
    same_value: bool,
    exclusive: bool,
    first: tuple[bool, bool, bool],
    second: tuple[bool, bool, bool],
) -> bool:
    """Each claim is whether it is negated, whether it is exact, and whether it is in the other."""
    other = 0 if same_value else 1
    claims = Claim((), 0, first[0], exact=first[1]), Claim((), other, second[0], exact=second[1])
    inside = ((0, 1, (), 0),) * first[2] + ((1, 0, (), 0),) * second[2]
    store = _store_of(Case(single_valued, claims, None, inside, ((0, 1),) * exclusive))
    return any(triple[1:] == ("clashes", "true") for triple in apply_rules(store, _TO_COMPARE))


def apply_rules(store: Store, names: Iterable[str]) -> Triples:
    """Add to a store what some of the rules construct, in turn."""
    quads: list[Quad] = []
    for name in names:
        # Read at once: an interrupt must not leave Oxigraph's iterator for another thread to drop.
        triples = list(cast(QueryTriples, store.query(rule_texts()[name])))
        found = [Quad(*triple) for triple in triples]
        store.extend(found)
        quads += found
    return triples_of([getattr(term, "value", "") for term in quad.triple] for quad in quads)


def triples_of(triples: Iterable[Iterable[str]]) -> Triples:
    return [(s, p.removeprefix(TOM), o.removeprefix(TOM)) for s, p, o in triples]


def ruling_in(found: Triples, iri: str) -> Ruling:
    said, first = {(s, p): o for s, p, o in found}, _claim_iri(iri, 0)
    conflicts = {
        (
            int(said[comparison, "withClaim"].rpartition("/")[2]),
            ConflictKind(said[conflict, "conflictKind"].removeprefix("kind-")),
            ConflictType(said[conflict, "conflictType"].removeprefix("conflictType-")),
        )
        for conflict, predicate, comparison in found
        if predicate == "arisesFrom" and said[comparison, "ofClaim"] == first
    }
    status = said.get((first, "status"))
    return Ruling(
        int(said.get((first, "statusRow"), 0)),
        Status(status.removeprefix("status-")) if status else None,
        {"truth-true": True, "truth-false": False}.get(said.get((first, "truthValue"), "")),
        (first, "dividedIn", f"{iri}/matter:at:0") in found,
        tuple(sorted(conflicts)),
    )


def lift(case: Case, iri: str) -> str:
    """A case as TriG. Cases with different IRIs can share a store."""
    return f"@prefix : <{TOM}> .\n" + "\n".join(_statements(case, iri))


def _store_of(case: Case) -> Store:
    store = Store()
    store.load(lift(case, _CASE), RdfFormat.TRIG)
    return store


def _claim_iri(iri: str, number: int) -> str:
    return f"{iri}/claim/{number}"


def _statements(case: Case, iri: str) -> Iterator[str]:
    def mind(role: Role) -> str:
        return f"<{iri}/mind/{'.'.join(map(str, role))}>" if role else f"<{iri}/reality>"

    matter = f"<{iri}/matter>"
    moments = "0" if all(claim.standing for claim in case.claims) else "0, -1"
    yield f"<{iri}> :reality {mind(())} ; :minConfidence 0 ; :minStrength 0 ."
    yield f"{matter} :inScenario <{iri}> ; :moment {moments} ."
    yield f"{matter} :singleValued {_flag(case.single_valued)} ."
    for one, other in case.exclusions:
        yield f"{matter} :exclusion [ :excluded {one}, {other} ] ."
    for one, other, agree in case.relations:
        yield f"{matter} :{'agreement' if agree else 'apart'} [ :oneValue {one}, {other} ] ."
    for inner, outer, role, moment in case.containments:
        relation = f":inner {inner} ; :outer {outer} ; :accordingTo {mind(role)}"
        yield f"<{iri}/matter:at:{moment}> :containment [ {relation} ] ."
    for role in {(), *(claim.mind for claim in case.claims)}:
        yield f"{mind(role)} :depth {len(role)} ; :inScenario <{iri}> ."
        if role:
            yield f"{mind(role)} :modelOf {mind(role[1:])} ; :imaginedIn {mind(role[:-1])} ."

    for number, claim in enumerate(case.claims):
        manner = None if number else case.manner
        kind = "Knowledge" if manner else "Stance" if claim.mind else "Fact"
        said = [
            f"a :{kind} ; :matter {matter} ; :subject 0 ; :predicate 0 ; :object {claim.value}",
            f":negated {_flag(claim.negated)} ; :belief {_flag(claim.belief)}",
            f":exact {_flag(claim.exact)}",
            f':errorKey "{number}" ; :divisionKey "{number}" ; :disagreementKey "0"',
            ":firstMoment -2" if claim.standing else ":firstMoment -1 ; :endMoment 0",
        ]
        if claim.belief and not (number and case.manner):
            said.append(":lastMoment 0")
        if manner:
            said.append(f":awareness {_flag(manner.aware)} ; :confidence {manner.confidence}")
            said.append(f":heldAsUncertain {_flag(manner.assigned_uncertain)}")
            for strength, is_older in sorted(manner.justifications):
                obtained = "; :obtainedMoment -2" if is_older else ""
                said.append(f":justification [ :strength {strength} {obtained} ]")
        yield f"{mind(claim.mind)} {{ <{_claim_iri(iri, number)}> {' ; '.join(said)} }}"


def _flag(flag: bool) -> str:
    return "true" if flag else "false"
