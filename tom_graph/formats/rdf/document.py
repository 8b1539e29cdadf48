"""Some quads sorted out: the items among them, and what is left over."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tom_graph.formats.iris import DEFAULT_BASE, TOM, Iris
from tom_graph.formats.rdf.guards import grows_too_much
from tom_graph.formats.rdf.layouts import (
    Layout,
    item_layouts,
    record_layout,
    ur_input_layout,
)
from tom_graph.formats.rdf.lowering import Lowered, values_of
from tom_graph.formats.rdf.premises import CLASSES
from tom_graph.formats.rdf.terms import RDFS, TYPE, Literal, Quad, Term, compact, is_blank, prefixes
from tom_graph.values.errors import InputError
from tom_graph.values.limits import MAX_RDF_GROWTH

_DERIVED = {
    TOM + name
    for name in (
        "Dataset",
        "Scenario",
        "Reality",
        "Mind",
        "Fact",
        "Conflict",
        "Camp",
        "Proof",
        *CLASSES,
    )
}
_MIND_CLASS, _MIND, _BASE = f"{TOM}Mind", f"{TOM}mind", f"{TOM}base"
_SUMMARY = [TOM + name for name in ("subject", "predicate", "object", "mind")]


class Document:
    def __init__(self, quads: Iterable[Quad], name: str) -> None:
        self.name = name
        self.nodes: dict[str, list[Quad]] = defaultdict(list)
        self._items: dict[str, Layout] = {}
        self._derived: set[str] = set()
        self._used: set[Term] = set()
        layouts = {
            each.type: each
            for each in (record_layout(), ur_input_layout(), *item_layouts().values())
        }
        lists_minds = fills_minds = False
        base = None
        for quad in quads:
            subject, predicate, term, _ = quad
            self.nodes[subject].append(quad)
            if predicate == TYPE:
                lists_minds |= term == _MIND_CLASS
                if term in layouts:
                    self._items[subject] = layouts[str(term)]
                elif term in _DERIVED:
                    self._derived.add(subject)
            elif predicate == _MIND:
                fills_minds = True
            elif predicate == _BASE and isinstance(term, Literal):
                if base not in (None, term.text):
                    raise InputError("holds exports with different bases", fix="Add each alone.")
                base = term.text
        if not self.nodes:
            raise InputError("holds no triples", fix="Check that it was written in full.")
        self.is_export = base is not None
        if self.is_export and lists_minds and not fills_minds:
            fix = "The named graphs were lost. In rdflib, parse it into a Dataset, not a Graph."
            raise InputError("lists minds, but holds none of their records", fix=fix)
        self.iris = Iris(base or DEFAULT_BASE)
        self._prefixes = prefixes(self.iris)

    def items(self) -> Iterator[tuple[str, Lowered | InputError]]:
        """Each item with where it stands, or what stopped it from being read."""
        room = MAX_RDF_GROWTH * sum(map(len, self.nodes.values()))
        for number, (node, layout) in enumerate(self._items.items(), 1):
            where = f"{self.name}: {f'item {number}' if is_blank(node) else self._shown(node)}"
            try:
                item = Lowered(self.nodes, self.iris, node, layout)
            except InputError as error:
                yield where, error.at(where)
                continue
            if (room := room - item.statements) < 0:
                raise grows_too_much("nodes that many items share").at(self.name)
            self._used.update([part for part, _, _ in item.parts], item.spellings)
            yield where, item

    def leftover(self) -> InputError | None:
        """After `items`: an error if any triple is neither in an item nor derived from one."""
        derived = self._derived if self.is_export else set()
        used = self._used | derived
        rest = [quad for node, quads in self.nodes.items() if node not in used for quad in quads]
        if rest:
            implied = self._plain_triples([*self._items, *derived])
            rest = [quad for quad in rest if quad not in implied]
        if not rest:
            return None
        example = " ".join(map(self._shown, rest[0][:3]))
        count = "1 triple that is" if len(rest) == 1 else f"{len(rest)} triples that are"
        return InputError(
            f"holds {count} in no record or event, such as {example}",
            where=self.name,
            fix="Load plain triples with mind=() as facts, or with mind=(agent,) as beliefs,"
            " and axioms with add_ontology; on the command line, with --facts, --beliefs and"
            " --ontology, or `add --mind`. A record needs the type tom:Knowledge.",
        )

    def _plain_triples(self, nodes: list[str]) -> set[tuple[object, ...]]:
        """The plain triples that an export of these records and facts may hold."""
        implied: set[tuple[object, ...]] = set()
        for node in nodes:
            values = values_of(self.nodes, node)
            if f"{TOM}LabelDeclaration" in values.get(TYPE, ()):
                implied.update(
                    quad
                    for name in values.get(f"{TOM}name", ())
                    for quad in self.nodes.get(str(name), ())
                    if quad.predicate == f"{RDFS}label" and self.is_export
                )
            if all(property in values for property in _SUMMARY):
                *triple, mind = (values[property][0] for property in _SUMMARY)
                implied |= {(*triple, mind), (*triple, None)}
        return implied

    def _shown(self, term: object) -> str:
        if isinstance(term, Literal):
            return repr(term.text[:40])
        short = compact(str(term), self._prefixes)
        return short if short != term or is_blank(short) else f"<{short}>"
