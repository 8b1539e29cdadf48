"""Items from RDF: our own exports, and records and events written by hand."""

import marshal
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from math import inf
from typing import Any

from tom_graph.formats.iris import DEFAULT_BASE, TOM, Iris
from tom_graph.formats.rdf import by_hand
from tom_graph.formats.rdf.contexts import Contexts
from tom_graph.formats.rdf.guards import grows_too_much
from tom_graph.formats.rdf.layouts import (
    Layout,
    item_layouts,
    record_layout,
    ur_input_layout,
)
from tom_graph.formats.rdf.lowering import (
    Lowered,
    Lowerer,
    position_in,
)
from tom_graph.formats.rdf.parsing import RdfSource, is_rdflib_graph, parse_runs
from tom_graph.formats.rdf.premises import CLASSES
from tom_graph.formats.rdf.shacl import shape_violations, violations
from tom_graph.formats.rdf.terms import (
    RDFS,
    TYPE,
    Run,
    Statement,
    Term,
    compact,
    is_blank,
    prefixes,
)
from tom_graph.values.collector import collector_paused
from tom_graph.values.errors import InputError
from tom_graph.values.limits import MAX_RDF_GROWTH
from tom_graph.values.literals import Literal
from tom_graph.values.passes import read_ahead
from tom_graph.values.terms import Json

_ASSERTED, _HAND_WRITTEN, _INFERRED = range(3)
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
_TELLING = frozenset({TYPE, _MIND, _BASE})
_SUMMARY = [TOM + name for name in ("subject", "predicate", "object", "mind")]
_LABEL = f"{RDFS}label"


class Document:
    """Some quads sorted out: the items among them, and what is left over."""

    def __init__(self, runs: Iterable[Run], name: str) -> None:
        self.name = name
        self._runs: list[Run] = []
        self._nodes: dict[Term, list[Statement]] = defaultdict(list)
        self._items: dict[str, Layout] = {}
        self._derived: set[str] = set()
        self._in_minds: set[str] = set()
        self._used: set[Term] = set()
        self._implied: set[tuple[object, ...]] = set()
        layouts = {
            each.type: each
            for each in (record_layout(), ur_input_layout(), *item_layouts().values())
        }
        lists_minds, base = False, None
        for run in runs:
            subject, _, statements = run
            self._runs.append(run)
            self._nodes[subject] += statements
            for predicate, term in statements:
                if predicate not in _TELLING:
                    continue
                if predicate == TYPE:
                    lists_minds |= term == _MIND_CLASS
                    if term in layouts:
                        self._items[subject] = layouts[str(term)]
                    elif term in _DERIVED:
                        self._derived.add(subject)
                elif predicate == _MIND:
                    self._in_minds.add(subject)
                elif isinstance(term, Literal):
                    if base not in (None, term.text):
                        problem = "holds exports with different bases"
                        raise InputError(problem, fix="Add each alone.")
                    base = term.text
        if not self._nodes:
            raise InputError("holds no triples", fix="Check that it was written in full.")
        self.is_export = base is not None
        if self.is_export and lists_minds and not self._in_minds:
            fix = "The named graphs were lost. In rdflib, parse it into a Dataset, not a Graph."
            raise InputError("lists minds, but holds none of their records", fix=fix)
        self.iris = Iris(base or DEFAULT_BASE)
        self._prefixes = prefixes(self.iris)

    @cached_property
    def graphs(self) -> dict[str, list[str | None]]:
        """Those in which each item has its type."""
        graphs = defaultdict(list)
        for subject, graph, statements in self._runs:
            if subject in self._items and TYPE in dict(statements):
                graphs[subject].append(graph)
        return graphs

    def items(self) -> Iterator[tuple[str, Lowered | InputError]]:
        """Each item with where it stands, or what stopped it from being read."""
        room = MAX_RDF_GROWTH * sum(map(len, self._nodes.values()))
        lowerer = Lowerer(self._nodes, self.iris)
        for number, (node, layout) in enumerate(self._items.items(), 1):
            where = f"{self.name}: {f'item {number}' if is_blank(node) else self._shown(node)}"
            self._allow_plain_triple(node)
            try:
                item = lowerer.item(node, layout)
            except InputError as error:
                yield where, error.at(where)
                continue
            if (room := room - item.size) < 0:
                raise grows_too_much("nodes that many items share").at(self.name)
            self._used.update([part for part, _, _ in item.parts], item.spellings)
            yield where, item

    def leftover(self) -> InputError | None:
        """After `items`: an error if any triple is neither in an item nor derived from one."""
        derived = self._derived if self.is_export else set()
        for node in derived & self._in_minds:
            self._allow_plain_triple(node)
        labelled = self._labelled()
        rest = [
            quad
            for subject, graph, statements in self._runs
            if subject not in self._used and subject not in derived
            for predicate, term in statements
            if (quad := (subject, predicate, term, graph)) not in self._implied
            and not (predicate == _LABEL and subject in labelled)
        ]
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

    def _allow_plain_triple(self, node: str) -> None:
        """The one that an export of this record or fact may hold."""
        first = dict(reversed(self._nodes[node]))
        if None not in (summary := tuple(map(first.get, _SUMMARY))):
            self._implied.update((summary, (*summary[:3], None)))

    def _labelled(self) -> set[Term]:
        """The names to which an export gives an `rdfs:label`."""
        layout = item_layouts()["label"]
        labels = (node for node in self._items if self._items[node] is layout and self.is_export)
        return {term for node in labels for p, term in self._nodes[node] if p == f"{TOM}name"}

    def _shown(self, term: object) -> str:
        if isinstance(term, Literal):
            return repr(term.text[:40])
        short = compact(str(term), self._prefixes)
        return short if short != term or is_blank(short) else f"<{short}>"


@collector_paused()
def read_rdf(
    source: RdfSource, name: str, format: str | None = None, contexts: Contexts | None = None
) -> Iterator[tuple[str, Json]]:
    """Each item with where it stands, in the order of acceptance; inferred records last."""
    try:
        document = Document(parse_runs(source, name, format, contexts), name)
    except InputError as error:
        raise error.at(name) from None
    items: list[tuple[tuple[Any, ...], str, bytes]] = []  # Packed, they take far less memory.
    unordered = is_rdflib_graph(source)

    def records() -> Iterator[tuple[str, Lowered]]:
        """For the shapes. Every item is taken into `items` on the way."""
        for where, item in read_ahead(document.items()):
            if isinstance(item, InputError):
                raise item
            try:
                if item.faults:
                    raise item.faults[0]
                items.append(
                    (_place(item, unordered), where, marshal.dumps(_completed(item, document)))
                )
            except InputError as error:
                raise _first_fault(where, item, error) from None
            if item.layout is record_layout():
                yield where, item

    for fault in violations(records(), absences=False):
        raise fault
    if leftover := document.leftover():
        raise leftover
    items.sort(key=lambda each: each[0])
    return ((where, marshal.loads(packed)) for _, where, packed in items)


def _first_fault(where: str, item: Lowered, error: InputError) -> InputError:
    """The shapes say best what is wrong with a record."""
    is_record = item.layout is record_layout()
    found = shape_violations([(where, item)], absences=False) if is_record else []
    return found[0] if found else error.at(where)


def _accepted(item: Json) -> Json | None:
    annotation = item.get("Derivation")
    accepted = annotation.get("Accepted") if isinstance(annotation, dict) else item.get("accepted")
    return accepted if isinstance(accepted, dict) else None


def _place(item: Lowered, unordered: bool) -> tuple[Any, ...]:
    if accepted := _accepted(item.json):
        numbers = [accepted.get(key) for key in ("order", "time", "tick")]
        rank = _INFERRED if accepted.get("inferred_from") else _ASSERTED
        return rank, *(n if isinstance(n, int | float) else -inf for n in numbers), item.node
    position = position_in(item.statements)
    if unordered and position == inf and "event" in item.json:
        problem = "is an event with no place in the sequence: a graph keeps no order"
        raise InputError(problem, fix="Number the items with tom:position.")
    return _HAND_WRITTEN, position, item.node if unordered else ""


def _completed(item: Lowered, document: Document) -> Json:
    if _accepted(item.json) or item.layout is ur_input_layout():
        return item.json
    return by_hand.completed(item, document.graphs[item.node], document.iris)
