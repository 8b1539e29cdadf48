"""What the rule files read, as statements: a predicate and an object, in N-Quads text."""

from collections.abc import Iterator

from tom_graph.findings import Derivation, Finding, Matter, Period, Standing
from tom_graph.formats.iris import TOM, Iris
from tom_graph.formats.rdf.terms import a, date_time_literal, literal, utc_text
from tom_graph.values.meaning import Value, is_plain
from tom_graph.values.terms import Proposition
from tom_graph.values.time import Time

ON_A_CLAIM = (
    *("matter", "comparedAs", "exact", "claimText", "heldAsUncertain", "pending", "renamed"),
    *("firstMoment", "endMoment", "lapsedMoment", "lastMoment", "earlierMoment", "judgedMoment"),
    *("errorKey", "divisionKey", "disagreementKey", "heldFrom", "heldUntil", "falsePeriod"),
    *("aboutAPeriod", "possibleClashKey"),
)
CLASSES = "Matter", "Stance", "PastFact", "Period", "Moment", "Relation"


def of_scenario(derivation: Derivation) -> list[str]:
    confidence, strength = derivation.thresholds
    now = [f"<{TOM}now> {time_term(derivation.now)}"] if derivation.now else []
    return [*_said(minConfidence=confidence, minStrength=strength), *now]


def of_finding(finding: Finding) -> list[str]:
    return _said(
        pending=finding.judged > 0 or None,
        judgedMoment=min(finding.judged, 0) or None,
        heldAsUncertain=finding.says_uncertain or None,
    )


def of_standing(standing: Standing, claim: Proposition, iris: Iris) -> list[str]:
    statements = _said(
        exact=standing.exact or None,
        aboutAPeriod=standing.is_about_a_period or None,
        firstMoment=standing.first,
        endMoment=standing.end,
        lastMoment=standing.last,
        renamed=standing.renamed or None,
        earlierMoment=standing.earlier,
        claimText=str(claim) if standing.is_reviewed else None,
        **standing.keys,
    )
    statements += [f"<{TOM}lapsedMoment> {literal(moment)}" for moment in standing.lapsed]
    if standing.compared_as is not None:
        statements.append(f"<{TOM}comparedAs> {term_of(standing.compared_as, iris)}")
    return statements + of_period(standing.period) if standing.period else statements


def of_period(period: Period) -> list[str]:
    ends = zip(("heldFrom", "heldUntil"), period, strict=True)
    return [f"<{TOM}{name}> {time_term(time)}" for name, time in ends if time]


def of_matter(matter: Matter, iris: Iris, scenario: str) -> Iterator[tuple[str, list[str]]]:
    """Each node with its statements."""
    iri = iris.matter(scenario, matter.slot)
    own = [a("Matter"), f"<{TOM}inScenario> <{iris.scenario(scenario)}>"]
    own += _said(singleValued=matter.single_valued, undecided=matter.is_undecided or None)
    own += [f"<{TOM}moment> {literal(moment)}" for moment in matter.moments]
    relation = a("Relation")
    for number, pair in enumerate(matter.exclusions, 1):
        own.append(f"<{TOM}exclusion> <{iri}:exclusion:{number}>")
        members = [f"<{TOM}excluded> {term_of(value, iris)}" for value in pair]
        yield f"{iri}:exclusion:{number}", [relation, *members]
    for number, (*values, agree) in enumerate(matter.relations, 1):
        own.append(f"<{TOM}{'agreement' if agree else 'apart'}> <{iri}:pair:{number}>")
        members = [f"<{TOM}oneValue> {term_of(value, iris)}" for value in values]
        yield f"{iri}:pair:{number}", [relation, *members]
    yield iri, own

    moments: dict[int, list[str]] = {}
    for name, ends, relations in (
        ("containment", ("inner", "outer"), matter.containments),
        ("identity", ("oneValue", "oneValue"), matter.identities),
    ):
        for number, (moment, chain, *names) in enumerate(relations, 1):
            node = f"{iri}:{name}:{number}"
            moments.setdefault(moment, []).append(f"<{TOM}{name}> <{node}>")
            members = [f"<{TOM}{e}> {term_of(v, iris)}" for e, v in zip(ends, names, strict=True)]
            yield node, [relation, f"<{TOM}accordingTo> <{iris.mind(scenario, chain)}>", *members]
    for moment, statements in moments.items():
        yield f"{iri}:at:{moment}", [a("Moment"), *statements]


def term_of(value: Value, iris: Iris) -> str:
    """For the key by which a value is compared. One that has several parts is no name."""
    if not isinstance(value, str):
        return literal(value)
    return (
        f"<{iris.name(value)}>" if is_plain(value) else literal(" ".join(value[1:].split(value[0])))
    )


def time_term(time: Time) -> str:
    plain = time.plain()
    if not isinstance(plain, str):
        return literal(plain)
    return date_time_literal(utc_text(plain) or plain if "." in plain else plain)


def _said(**values: Value | None) -> list[str]:
    return [
        f"<{TOM}{name}> {literal(value)}" for name, value in values.items() if value is not None
    ]
