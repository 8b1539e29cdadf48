"""What a dataset says of things that are no items: scenarios, minds, conflicts and propositions.

Like `premises.py`, it gives statements: a predicate and an object, in N-Quads text.
"""

from collections.abc import Iterator
from functools import cache, lru_cache, partial

from tom_graph.findings import Conflict
from tom_graph.formats.iris import TOM, Iris
from tom_graph.formats.rdf.naming import concept
from tom_graph.formats.rdf.objects import object_term, quantity_statements
from tom_graph.formats.rdf.terms import RDF, RDFS, a, flag, link, literal
from tom_graph.values.names import REALITY, Chain, mind_label, scenario_label
from tom_graph.values.terms import Proposition

Nodes = Iterator[tuple[str, list[str]]]
"""Each IRI with its statements."""


class Describer:
    """For one scenario."""

    def __init__(self, iris: Iris, scenario: str) -> None:
        self._iris = iris
        self._scenario = scenario
        self._summaries: dict[tuple[Proposition, type], list[str]] = {}
        self.mind_iri = cache(partial(iris.mind, scenario))
        self.item_iri = lru_cache(1 << 12)(partial(iris.item, scenario))
        self.in_scenario = link("inScenario", iris.scenario(scenario))

    def scenario(self, about: list[str]) -> Nodes:
        reality = self.mind_iri(REALITY)
        label = f"<{RDFS}label> {literal(scenario_label(self._scenario))}"
        statements = [a("Scenario"), label, *about, link("reality", reality)]
        yield self._iris.scenario(self._scenario), statements
        yield reality, [a("Reality"), *self._listing(REALITY)]

    def mind(self, chain: Chain) -> Nodes:
        statements = [
            a("Mind"),
            *self._listing(chain),
            link("holder", self._iris.name(chain[0])),
            link("believer", self._iris.name(chain[-1])),
            link("modelOf", self.mind_iri(chain[1:])),
            link("imaginedIn", self.mind_iri(chain[:-1])),
        ]
        agents = [f"<{RDF}_{n}> <{self._iris.name(agent)}>" for n, agent in enumerate(chain, 1)]
        yield self.mind_iri(chain), statements + agents

    def conflict(self, conflict: Conflict) -> Nodes:
        iri = self._iris.conflict(self._scenario, conflict.id)
        camps = {f"{iri}:camp:{number}": camp for number, camp in enumerate(conflict.camps, 1)}
        statements = [
            a("Conflict"),
            self.in_scenario,
            f"<{TOM}conflictId> {literal(conflict.id)}",
            link("conflictKind", concept("ConflictKind", conflict.kind)),
            link("conflictType", concept("ConflictType", conflict.type)),
            link("conflictStatus", concept("ConflictStatus", conflict.status)),
            link("subject", self._iris.name(conflict.subject)),
            link("predicate", self._iris.predicate(conflict.predicate)),
            f"<{TOM}note> {literal(conflict.note)}",
        ]
        yield iri, statements + [link("camp", camp) for camp in camps]
        for camp_iri, camp in camps.items():
            holders = [link("heldBy", self.mind_iri(mind)) for mind in camp.minds]
            grounds = [link("restsOn", self.item_iri(record)) for record in camp.records]
            statements = [a("Camp"), *self.summary(camp.proposition), *holders, *grounds]
            yield camp_iri, list(dict.fromkeys(statements))

    def summary(self, proposition: Proposition) -> list[str]:
        """The proposition as the engine understood it, the same for a sentence as for a triple."""
        key = proposition, type(proposition.object)  # To Python, True is 1.
        return self._summaries.get(key) or self._summaries.setdefault(
            key, self._summed(proposition)
        )

    def _summed(self, proposition: Proposition) -> list[str]:
        statements = [
            link("subject", self._iris.name(proposition.subject)),
            link("predicate", self._iris.predicate(proposition.predicate)),
            f"<{TOM}object> {object_term(proposition, self._iris)}",
            *quantity_statements(proposition),
        ]
        if proposition.negated:
            statements.append(flag("negated"))
        if proposition.qualifier:
            statements.append(f"<{TOM}qualifiedBy> {literal(proposition.qualifier)}")
        return statements

    def _listing(self, chain: Chain) -> list[str]:
        return [
            f"<{RDFS}label> {literal(mind_label(chain))}",
            self.in_scenario,
            f"<{TOM}depth> {literal(len(chain))}",
        ]
