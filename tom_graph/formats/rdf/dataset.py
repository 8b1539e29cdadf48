"""What reasoning found, as an RDF dataset with one named graph a mind."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.findings import Derivation, Fact, Finding, Matter, Standing
from tom_graph.formats.files import NQUADS, Syntax
from tom_graph.formats.iris import DEFAULT_BASE, TOM, Iris, escaped, is_absolute
from tom_graph.formats.items import write_item
from tom_graph.formats.mpai import write_record
from tom_graph.formats.rdf import premises
from tom_graph.formats.rdf.descriptions import Describer, Nodes
from tom_graph.formats.rdf.layouts import item_layouts, record_layout
from tom_graph.formats.rdf.lifting import Lifter, proof_statements
from tom_graph.formats.rdf.objects import object_term
from tom_graph.formats.rdf.terms import (
    PROV,
    RDFS,
    a,
    flag,
    link,
    literal,
    prefixes,
)
from tom_graph.formats.rdf.writing import Prefixes, document_of, part_in
from tom_graph.journal.entries import Accepted, Entry
from tom_graph.values.aims import Attitude
from tom_graph.values.collector import collector_paused
from tom_graph.values.declarations import Label
from tom_graph.values.items import Record, kind_of
from tom_graph.values.names import DEFAULT_SCENARIO, REALITY, Chain
from tom_graph.values.passes import ITEMS_IN_A_PASS
from tom_graph.values.resources import ONTOLOGY
from tom_graph.values.terms import ConflictKind, Json, Proposition, Status
from tom_graph.values.time import Time

_KINDS_OF_THE_RULES = frozenset(ConflictKind) - {ConflictKind.VIOLATION}


class Lifting(Struct, frozen=True):
    """How to lift. It can be sent to another process."""

    base: str = DEFAULT_BASE
    syntax: Syntax = NQUADS
    prefixes: Prefixes = {}
    plain: frozenset[tuple[str, Chain]] | None = None
    """The scenarios and minds whose plain triples are written; `None` for all."""
    derived: bool = True
    """If not, all that the rule files conclude is left out."""
    mirrors: bool = False
    """The default graph also gets what a Turtle export would hold of the other graphs."""
    real: str | None = None
    """Where it mirrors, the only scenario, whose facts are then plain triples there too."""

    def document(self, parts: Iterable[bytes]) -> Iterator[bytes]:
        """What was lifted in this way, as one whole document."""
        return document_of(self.syntax, self.prefixes, parts)


def export_lifting(
    iris: Iris, syntax: Syntax, keys: list[str], mind: Chain | None, derived: bool = True
) -> Lifting:
    """For an export of these scenarios. Without graphs, one mind alone may have plain triples."""
    scenario = only_scenario(keys)
    plain = None
    if mind is not None:
        plain = frozenset({(scenario, mind)})
    elif not syntax.has_graphs:
        plain = frozenset({(scenario, REALITY)} if len(keys) == 1 else ())
    names = prefixes(iris, scenario)
    del names["world"]  # It would fit every IRI, and alone it may not be one.
    names.pop(iris.base.partition(":")[0], None)  # JSON-LD would take the scheme for the prefix.
    return Lifting(iris.base, syntax, names, plain, derived)


def only_scenario(keys: list[str]) -> str:
    """The scenario that an export's prefixes and its `mind` refer to."""
    return keys[0] if len(keys) == 1 else DEFAULT_SCENARIO


class Lifted(Struct, frozen=True):
    """One derivation's quads, and what the default graph has yet to list."""

    text: bytes
    scenario: str
    depth: int
    minds: list[Chain]
    expires: float
    about_scenario: list[str]


@collector_paused()
def lift_derivation(derivation: Derivation, lifting: Lifting) -> Lifted:
    """The records, plain triples, facts and conflicts of one derivation. A pure function."""
    writer = _Writer(lifting, derivation.scenario)
    writer.reality(derivation.facts)
    minds = list(derivation.aiming)
    for mind, findings in _by_mind(derivation):
        writer.mind(mind, findings)
        minds.append(mind)
    for matter in derivation.matters:
        writer.matter(matter)
        minds += filter(None, (stance.mind for stance in matter.unrecorded))
    writer.enter(None)
    for conflict in derivation.conflicts:
        if lifting.derived or not _is_concluded_by_rules(conflict.id):
            writer.say_each(writer.describe.conflict(conflict))
    about = [f"<{TOM}eventDepth> {literal(derivation.depth)}"]
    about += premises.of_scenario(derivation)
    return Lifted(
        writer.take(), derivation.scenario, derivation.depth, minds, derivation.expires, about
    )


def lift_plain(derivation: Derivation, lifting: Lifting) -> bytes:
    """Its plain triples alone."""
    writer = _Writer(lifting, derivation.scenario)
    writer.plain_facts(derivation.facts)
    for mind, findings in _by_mind(derivation):
        writer.plain_beliefs(mind, findings)
    return writer.take()


def _by_mind(derivation: Derivation) -> Iterator[tuple[Chain, list[Finding]]]:
    in_order = sorted(derivation.findings, key=lambda finding: finding.mind)
    return ((mind, list(some)) for mind, some in groupby(in_order, lambda finding: finding.mind))


def lift_entries(entries: Iterable[tuple[Entry, Accepted]], lifting: Lifting) -> Iterator[bytes]:
    """Events, declarations and acts. All but attitudes belong to no mind: in the default graph."""
    for scenario, in_scenario in groupby(entries, lambda pair: pair[0].item.scenario):
        writer = _Writer(lifting, scenario)
        for count, (entry, accepted) in enumerate(in_scenario, 1):
            writer.entry(entry, accepted)
            if count % 500 == 0:
                yield writer.take()
        yield writer.take()


def with_listing(lifted: Iterable[Lifted], lifting: Lifting) -> Iterator[bytes]:
    """The quads of some derivations, with each scenario and mind listed once."""
    listed: dict[str, set[Chain]] = {}
    for each in lifted:
        writer = _Writer(lifting, each.scenario)
        if each.scenario not in listed:
            listed[each.scenario] = set()
            writer.say_each(writer.describe.scenario(each.about_scenario))
        for mind in each.minds:
            if mind not in listed[each.scenario]:
                listed[each.scenario].add(mind)
                writer.say_each(writer.describe.mind(mind))
        yield from filter(None, (writer.take(), each.text))


def heading(lifting: Lifting) -> bytes:
    """States the base, by which a reader turns IRIs back into names."""
    writer = _Writer(lifting, "")
    statements = [a("Dataset"), f"<{TOM}base> {literal(lifting.base)}"]
    writer.say(Iris(lifting.base).dataset, statements)
    return writer.take()


class _Writer(Lifter):
    def __init__(self, lifting: Lifting, scenario: str) -> None:
        super().__init__(Iris(lifting.base), scenario)
        self._lifting = lifting
        self.describe = Describer(self._iris, scenario)
        self._item, self._summary = self.describe.item_iri, self.describe.summary

    def say_each(self, nodes: Nodes) -> None:
        for iri, statements in nodes:
            self.say(iri, statements)

    def take(self) -> bytes:
        return part_in(self._lifting.syntax, self._lifting.prefixes, super().take())

    def plain_facts(self, facts: list[Fact]) -> str:
        """It enters reality's graph, and gives its name."""
        propositions = [fact.proposition for fact in facts if not fact.contested]
        self._plain(REALITY, [each for each in propositions if not each.negated])
        return self._enter_mind(REALITY)

    def plain_beliefs(self, chain: Chain, findings: list[Finding]) -> str:
        """Likewise for a mind."""
        self._plain(chain, [finding.proposition for finding in findings if finding.plain])
        return self._enter_mind(chain)

    def reality(self, facts: list[Fact]) -> None:
        graph = self.plain_facts(facts)
        for fact in facts:
            statements = [a("Fact"), link("mind", graph), *self._summary(fact.proposition)]
            statements.append(f"<{PROV}wasDerivedFrom> <{self._item(fact.source)}>")
            if fact.contested and self._lifting.derived:
                statements.append(flag("contested"))
            iri = self._iris.fact(self._scenario, fact.proposition)
            self.say(iri, statements + self._standing(iri, fact.proposition, fact.standing))

    def matter(self, matter: Matter) -> None:
        for stance in matter.unrecorded:
            iri = f"{self._iris.matter(self._scenario, matter.slot)}:{stance.id}"
            statements = [
                a("Stance" if stance.mind else "PastFact"),
                link("mind", self._enter_mind(stance.mind)),
                *self._summary(stance.proposition),
                f"<{PROV}wasDerivedFrom> <{self._item(stance.source)}>",
                *[flag("ended")] * stance.ended,
            ]
            self.say(iri, statements + self._standing(iri, stance.proposition, stance.standing))
        self.enter(None)
        self.say_each(premises.of_matter(matter, self._iris, self._scenario))

    def _standing(self, iri: str, claim: Proposition, standing: Standing | None) -> list[str]:
        if standing is None:
            return []
        statements = [link("matter", self._iris.matter(self._scenario, claim.slot))]
        for number, period in enumerate(standing.false_periods * self._lifting.derived, 1):
            statements.append(link("falsePeriod", node := f"{iri}:false:{number}"))
            self.say(node, [a("Period"), *premises.of_period(period)])
        return statements + premises.of_standing(standing, claim, self._iris)

    def mind(self, chain: Chain, findings: list[Finding]) -> None:
        in_mind = link("mind", self.plain_beliefs(chain, findings))
        for start in range(0, len(findings), ITEMS_IN_A_PASS):
            some = findings[start : start + ITEMS_IN_A_PASS]
            iris = [self._item(finding.accepted.id) for finding in some]
            records = list(map(self._record, some))
            extras = list(map(self._beside_the_record, some, iris, records))
            for iri, record, also in zip(iris, records, extras, strict=True):
                self.node(record_layout(), record, iri, [in_mind, *also])
            for finding, iri, record in zip(some, iris, records, strict=True):
                self._grounds(finding, iri, record)

    def _record(self, finding: Finding) -> Json:
        if self._lifting.derived:
            return write_record(finding, "table", self._iris)
        record = write_record(_unjudged(finding), "table", self._iris)
        del record["EpistemicStatus"], record["TruthValue"]
        return record

    def _beside_the_record(self, finding: Finding, iri: str, record: Json) -> list[str]:
        accepted = finding.accepted
        also = [*self._summary(finding.proposition), *_time(accepted.time, accepted.dated)]
        if finding.ended:
            also.append(flag("ended"))
        for source in dict.fromkeys(accepted.inferred_from):
            also.append(f"<{PROV}wasDerivedFrom> <{self._item(source)}>")
        asserted = finding.entry and finding.entry.item
        if isinstance(asserted, Record) and asserted.supersedes:
            also.append(f"<{PROV}wasRevisionOf> <{self._item(asserted.supersedes)}>")
        also += _see_also(record.get("KnowledgeGraphRef"))
        also += self._standing(iri, finding.proposition, finding.standing)
        return also + premises.of_finding(finding)

    def _grounds(self, finding: Finding, iri: str, record: Json) -> None:
        for number, moment in enumerate(finding.obtained, 1):
            if number <= len(record.get("Justifications", ())):
                obtained = f"<{TOM}obtainedMoment> {literal(moment)}"
                self.say(f"{iri}:Justifications:{number}", [obtained])
        if finding.extra and "Explanations" in finding.extra and self._lifting.derived:
            ours = record["Explanations"][-1]
            self.say(f"{iri}:proof", proof_statements(iri, ours, self._item))

    def entry(self, entry: Entry, accepted: Accepted) -> None:
        also = [self.describe.in_scenario, *_time(accepted.time, accepted.dated)]
        layout = item_layouts()[kind_of(entry.item)]
        if isinstance(label := entry.item, Label):
            text = f"{literal(label.text)}@{label.language.lower()}"
            self.say(self._iris.name(label.name), [f"<{RDFS}label> {text}"])
        if isinstance(entry.item, Attitude):
            also.append(link("mind", self._enter_mind(entry.item.chain)))
        self.node(layout, write_item(entry, accepted), self._item(accepted.id), also)
        self.enter(None)

    def _enter_mind(self, chain: Chain, may_mirror: bool = True) -> str:
        graph = self.describe.mind_iri(chain)
        if not self._lifting.syntax.has_graphs:
            self.enter(None)
        elif self._lifting.mirrors and may_mirror:
            self.enter(graph, None)
        else:
            self.enter(graph)
        return graph

    def _plain(self, chain: Chain, propositions: list[Proposition]) -> None:
        wanted = self._lifting.plain
        if wanted is not None and (self._scenario, chain) not in wanted:
            return
        self._enter_mind(chain, not chain and self._scenario == self._lifting.real)
        iris = self._iris
        triples = dict.fromkeys(
            (p.subject, f"<{iris.predicate(p.predicate)}> {object_term(p, iris)}")
            for p in propositions
            if not p.qualifier
        )
        for subject, statement in triples:
            self.say(self._iris.name(subject), [statement])


def _is_concluded_by_rules(conflict: str) -> bool:
    return conflict.rpartition("-")[0] in _KINDS_OF_THE_RULES


def _unjudged(finding: Finding) -> Finding:
    """With no field that follows from its status, other than from the one that it came with."""
    item = finding.entry and finding.entry.item
    return replace(
        finding,
        status=(isinstance(item, Record) and item.assigned) or Status.UNKNOWN,
        oppositions=[o for o in finding.oppositions if not _is_concluded_by_rules(o.conflict)],
        extra={key: value for key, value in (finding.extra or {}).items() if key != "Explanations"},
    )


def _see_also(reference: Json | None) -> list[str]:
    """A link to the node that a record is grounded in, or else to its graph."""
    if not reference:
        return []
    graph, node = reference.get("graphURI", ""), reference.get("nodeID", "")
    inside = f"{graph}{'' if graph.endswith(('#', '/')) else '#'}{escaped(node)}" if node else graph
    return [f"<{RDFS}seeAlso> <{iri}>" for iri in (node, inside) if is_absolute(iri)][:1]


@lru_cache(1 << 10)
def _time(reading: float | None, dated: bool | None) -> tuple[str, ...]:
    """The item's time in one comparable form, however it was given."""
    if reading is None:
        return ()
    return (f"<{TOM}time> {premises.time_term(Time(reading, bool(dated)))}",)


@cache
def vocabulary() -> bytes:
    """ontology/tom.ttl as N-Triples."""
    from pyoxigraph import RdfFormat, parse, serialize

    return serialize(parse(path=ONTOLOGY / "tom.ttl"), format=RdfFormat.N_QUADS) or b""
