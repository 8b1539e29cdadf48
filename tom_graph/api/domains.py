"""Adapting a world to a domain: ontologies, users' rules, and shapes."""

from collections.abc import Iterable, Sequence

from tom_graph.api.graphs import GraphSource, RuleSource, read_shapes
from tom_graph.api.handle import When
from tom_graph.api.loading import Raw
from tom_graph.api.reporting import Reporting
from tom_graph.reasoning.engine import Receipt
from tom_graph.values.domain import Breach, Shapes
from tom_graph.values.errors import InputError
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import Proposition


class Domains(Reporting):
    """What is added to the world itself holds in every scenario; to a view, in that one.

    Adding the same again changes nothing. To take something back, `retract` its receipt's ids.
    """

    def add_ontology(self, source: GraphSource, *, format: str | None = None) -> Receipt:
        """Add OWL or RDFS from a file, Turtle text, a binary stream or an rdflib graph.

        All minds share its axioms. What it says of individuals becomes facts, which nobody knows.
        """
        return self._store(self._graph_reader().ontology(source, format))

    def add_rule(self, source: RuleSource, name: str | None = None) -> Receipt:
        """Add a SPARQL CONSTRUCT query, from a file or text, to run inside each mind.

        Raises `RuleError` if it never settles, or reads anything but its own mind.
        """
        return self._store_rules(self._graph_reader().rule(source, name))

    def add_rules(self, sources: RuleSource | Sequence[RuleSource]) -> Receipt:
        """Add several rules, or the `.rq` files of a folder: all of them or none."""
        return self._store_rules(self._graph_reader().rules(sources))

    def add_shapes(self, source: GraphSource, *, format: str | None = None) -> Receipt:
        """Add SHACL shapes for `breaches`. They refuse nothing: a mind may be wrong."""
        return self._store(self._graph_reader().shapes(source, format))

    def breaches(
        self,
        shapes: "GraphSource | None" = None,
        *,
        at: When | None = None,
        depth: int | None = None,
    ) -> list[Breach]:
        """Where reality or a mind, each on its own and with its conclusions, misfits the shapes.

        Those that were added count, and `shapes` too, which is not stored.
        """
        from tom_graph.reasoning.inference.shapes import UserShapes

        given = [] if shapes is None else read_shapes(shapes, None, self._iris)[1]
        with self._engine:
            view = self._view()
            settings = {key: view.reasoner(key).scenario.setting for key in self._keys(view)}
        texts = {
            key: [*given, *(each.text for _, each in setting.declared(Shapes))]
            for key, setting in settings.items()
        }
        if texts and not any(texts.values()):
            raise InputError("there are no shapes to check", fix="Give some, or use `add_shapes`.")
        found: list[Breach] = []
        for key in filter(texts.get, texts):
            checker = UserShapes(texts[key])
            for chain, held in sorted(self._with_scenario(key)._held(at, depth).items()):
                found += checker.breaches(key, chain, held)
        return found

    def _held(self, at: When | None, depth: int | None) -> dict[Chain, set[Proposition]]:
        held: dict[Chain, set[Proposition]] = {}
        for derivation in self.derivations(at=at, depth=depth):
            for fact in derivation.facts:
                held.setdefault(REALITY, set()).add(fact.proposition)
            for finding in derivation.findings:
                if finding.belief and not finding.ended:
                    held.setdefault(finding.mind, set()).add(finding.proposition)
        return held

    def _store_rules(self, raws: Iterable[Raw]) -> Receipt:
        with self.batch():
            receipt = self._store(raws)
            view = self._view()
            for key in self._keys(view):
                view.reasoner(key).check_rules()
        return receipt
