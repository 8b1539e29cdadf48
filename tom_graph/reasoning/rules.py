"""Running the files of queries/rules/ on a case."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import cast

from msgspec import Struct
from pyoxigraph import Quad, QueryTriples, RdfFormat, Store

from tom_graph.formats.iris import RULE
from tom_graph.reasoning.cases import Case, claim_iri, lift
from tom_graph.values.resources import QUERIES
from tom_graph.values.terms import ConflictKind, ConflictType, Status

_CASE = "urn:case"

Derived = dict[tuple[str, str], str]
"""What the rules constructed: the text of each object, by subject and predicate."""


class Verdict(Struct, frozen=True, gc=False):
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
def decide(case: Case) -> Verdict:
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


def verdict_in(derived: Derived, case: Case, iri: str) -> Verdict:
    first, *others = (claim_iri(iri, number) for number in range(len(case.claims)))
    status, truth = derived.get((first, "status")), derived.get((first, "truth"))
    return Verdict(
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
