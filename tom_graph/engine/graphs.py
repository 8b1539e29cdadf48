"""From a user's ontology, rules, shapes or plain triples to items."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias
from unicodedata import normalize

from tom_graph.engine.loading import Raw, open_data_file
from tom_graph.engine.view import View
from tom_graph.formats.files import text_in
from tom_graph.formats.iris import Iris
from tom_graph.formats.json_values import capitalised, object_fields
from tom_graph.formats.rdf import plain
from tom_graph.formats.rdf.blank_nodes import digest
from tom_graph.formats.rdf.contexts import Contexts
from tom_graph.formats.rdf.parsing import is_rdflib_graph, parse_quads
from tom_graph.formats.rdf.terms import Triple
from tom_graph.values.errors import InputError
from tom_graph.values.names import DEFAULT_SCENARIO, EVERY_SCENARIO, Chain, chain_of
from tom_graph.values.terms import Proposition
from tom_graph.values.time import DAWN, UNDATED_TICK

if TYPE_CHECKING:
    import rdflib

RuleSource: TypeAlias = str | os.PathLike[str]
"""A path, or the text itself."""
GraphSource: TypeAlias = "RuleSource | BinaryIO | rdflib.Graph"

_LINE_END = re.compile(r"\r\n?")
_NO_PATH = re.compile(r"[\n<{]")


class GraphReader:
    """Its items are to be stored as they come: some depend on the state of the scenario."""

    def __init__(self, view: View, scenario: str | None, iris: Iris, contexts: Contexts) -> None:
        self._contexts = contexts
        self._view = view
        self._iris = iris
        self._key = scenario or DEFAULT_SCENARIO
        self._scope = EVERY_SCENARIO if scenario is None else scenario

    def triples(self, source: Any, format: str | None, mind: str | Sequence[str]) -> Iterator[Raw]:
        name, triples = _triples(source, format, "graph", self._contexts)
        chain = chain_of([mind] if isinstance(mind, str) else mind)
        yield from self._statements(plain.statements_in(triples), name, chain)

    def ontology(self, source: GraphSource, format: str | None) -> Iterator[Raw]:
        name, triples = _triples(source, format, "ontology", self._contexts)
        axioms, facts = plain.split_ontology(triples)
        if not axioms:
            fix = "Add plain triples with mind=() as facts, or with mind=(agent,) as beliefs."
            raise InputError("holds no OWL or RDFS axioms", where=name, fix=fix)
        parts, before = plain.ntriples_parts(axioms, self._iris), self._size()
        content = digest(*sorted(map(repr, triples)))
        yield from self._declarations("ontology", name, parts, content)
        if self._size() > before:
            yield from self._statements(facts, name, ())

    def shapes(self, source: GraphSource, format: str | None) -> Iterator[Raw]:
        name, parts = read_shapes(source, format, self._iris, self._contexts)
        yield from self._declarations("shapes", name, parts, digest(*parts))

    def rule(self, source: RuleSource, name: str | None = None) -> Iterator[Raw]:
        from tom_graph.reasoning.inference.constructs import under_default_base

        if _is_text(source):
            text = str(source)
            name = name or f"rule-{digest(text)}"
        else:
            with open_data_file(_path(source)) as stream:
                text = text_in(stream.read(), str(source))
            name = name or Path(source).name
        text = under_default_base(normalize("NFC", _LINE_END.sub("\n", text)), self._iris)
        yield from self._declarations("rule", name, [text], digest(text))

    def rules(self, sources: RuleSource | Sequence[RuleSource]) -> Iterator[Raw]:
        for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
            files: Sequence[RuleSource] = [source]
            if not _is_text(source) and _path(source).is_dir():
                files = sorted(p for p in Path(source).iterdir() if p.suffix in (".rq", ".sparql"))
                if not files:
                    raise InputError("holds no .rq files", where=str(source))
            for file in files:
                yield from self.rule(file)

    def _size(self) -> int:
        return self._view.selection.position + len(self._view.selection.hypothetical)

    def _declarations(self, kind: str, where: str, texts: list[str], content: str) -> Iterator[Raw]:
        """Their ids come from their content, so adding one again changes nothing."""
        name = Path(where).name
        scenario, selection = self._view.reasoner(self._scope).scenario, self._view.selection
        for number, text in enumerate(texts, 1):
            id = stem = f"{kind}-{digest(name, content, str(number))}"
            repeat = 1
            # It may have been retracted, or split in another way by an earlier version.
            while (stored := selection.find(self._scope, id)) and not (
                scenario.entries.find(id) and getattr(stored.item, "text", None) == text
            ):
                id = f"{stem}-{(repeat := repeat + 1)}"
            item = {"declare": kind, "id": id, "name": name, "text": text}
            if self._scope == EVERY_SCENARIO:
                item["scenario"] = EVERY_SCENARIO
            yield where, item, None

    def _statements(self, triples: list[Triple], name: str, chain: Chain) -> Iterator[Raw]:
        try:
            claims = list(plain.propositions_in(triples, self._iris, are_beliefs=bool(chain)))
        except InputError as error:
            error.where = f"{name}: {error.where}"
            raise
        # In RDF a property has any number of values, so a graph that shows several means several.
        for predicate in plain.many_valued(claim for _, claim in claims):
            if self._view.reasoner(self._key).scenario.clash_book(predicate).by_default:
                yield name, {"declare": "predicate", "name": predicate, "values": "many"}, None
        clock = self._view.acceptor().clock(self._key)
        reading, tick = clock.latest
        moment: dict[str, object] = {"tick": max(tick + 1, UNDATED_TICK), "staging": {}}
        if reading != DAWN:
            moment |= {"time": reading, "dated": clock.dated}
        for shown, claim in claims:
            yield f"{name}: {shown}", _belief(claim, chain) if chain else _fact(claim, moment), None


def read_shapes(
    source: GraphSource, format: str | None, iris: Iris, contexts: Contexts
) -> tuple[str, list[str]]:
    """Their name, and their N-Triples."""
    from tom_graph.reasoning.inference.shapes import UserShapes

    name, triples = _triples(source, format, "shapes", contexts)
    parts = plain.ntriples_parts(triples, iris)
    try:
        UserShapes(parts).try_out()
    except InputError as error:
        raise error.at(name) from None
    return name, parts


def _belief(claim: Proposition, chain: Chain) -> dict[str, object]:
    fields = {"Subject": claim.subject, "PredicateClass": claim.predicate}
    fields |= capitalised(object_fields(claim))
    perspective = {"Perspective": {"AttributorID": list(chain[:-1])}} if chain[1:] else {}
    return {"EntityID": chain[-1], "Proposition": fields, **perspective}


def _fact(claim: Proposition, moment: dict[str, object]) -> dict[str, object]:
    """An event that nobody saw, though it is no secret. All of a graph's share one instant."""
    id = f"fact-{digest(repr(claim), repr(moment))}"
    fields = {"subject": claim.subject, "predicate": claim.predicate, "assigns": False}
    fields |= object_fields(claim)
    audience = {"witnesses": [], "access": "public"}
    return {"event": "set", "id": id, **fields, **audience, "accepted": {"id": id, **moment}}


def _triples(
    source: Any, format: str | None, unnamed: str, contexts: Contexts
) -> tuple[str, list[Triple]]:
    if _is_text(source):
        source, format = io.BytesIO(source.encode(errors="surrogatepass")), format or "turtle"
    name = str(getattr(source, "name", unnamed))
    if not (is_rdflib_graph(source) or hasattr(source, "read")):
        source = _path(source)
        open_data_file(source).close()
        name = str(source)
    elif isinstance(source, io.TextIOBase):
        raise InputError(
            "a stream must be binary", fix="Open the file with 'rb', or give its path."
        )
    return name, plain.distinct_triples(parse_quads(source, name, format, contexts), name)


def _is_text(source: object) -> bool:
    return isinstance(source, str) and _NO_PATH.search(source) is not None


def _path(source: object) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            "cannot be read as RDF or SPARQL", value=source, fix="Give a path, or text."
        )
    return Path(source)
