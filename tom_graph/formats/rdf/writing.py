"""N-Quads text in another syntax, a part at a time, so that many processes can share the work."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import msgspec

from tom_graph.formats.files import JSONLD, NQUADS, NTRIPLES, RDFXML, Syntax
from tom_graph.formats.rdf.terms import TYPE, compact
from tom_graph.values.errors import InputError
from tom_graph.values.literals import XSD, plain_value
from tom_graph.values.meaning import value_text

Prefixes = dict[str, str]

_EXACT_IN_JSON = 2**53
_PREFIX_LINES = re.compile(rb"(?:@prefix .*\n)*")
_XML_END = b"\n</rdf:RDF>"
# Oxigraph writes these as they are, and a property that ends in no XML name as `oxprefix:`.
_NOT_XML = re.compile(
    rb'[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]|oxprefix:(?: xmlns:oxprefix="([^"]*)|>)'
)
_QUAD = re.compile(
    r'^([^ ]++) ([^ ]++ (?!<<)(?:"(?:[^"\\]++|\\.)*+")?+[^ ]*+) (?:\.|([^ ]++) \.)\n', re.MULTILINE
)
"""Its subject, its predicate with its object, and its graph."""


def part_in(syntax: Syntax, prefixes: Prefixes, nquads: bytes) -> bytes:
    """Whole lines as a part of a document. For a syntax without graphs they must name none."""
    if syntax in (NQUADS, NTRIPLES) or not nquads:
        return nquads
    if syntax == JSONLD:
        return b"".join(_JsonLd(prefixes).part(nquads.decode()))
    text = _serialized(syntax, prefixes, nquads)
    if syntax != RDFXML:
        return _PREFIX_LINES.sub(b"", text, count=1)
    return sound_xml(text[len(_opening(syntax, prefixes)) : -len(_XML_END)])


def sound_xml(text: bytes) -> bytes:
    """Some of Oxigraph's RDF/XML. It writes what no parser would read, and that is refused."""
    if found := _NOT_XML.search(text):
        value, fix = (found[1] or found[0]).decode(), "Use Turtle, or any other format."
        raise InputError("RDF/XML cannot hold this property or character", value=value, fix=fix)
    return text.replace(b"\r", b"&#13;")


def document_of(syntax: Syntax, prefixes: Prefixes, parts: Iterable[bytes]) -> Iterator[bytes]:
    """The parts, between the opening and the end that their syntax needs."""
    yield _opening(syntax, prefixes)
    rest = filter(None, parts)
    yield next(rest, b"").removeprefix(b",")
    yield from rest
    yield {JSONLD: b"\n]}\n", RDFXML: _XML_END}.get(syntax, b"")


def rdf_text(nquads: Iterable[bytes], syntax: Syntax, prefixes: Prefixes) -> str:
    parts = (part_in(syntax, prefixes, piece) for piece in nquads)
    return b"".join(document_of(syntax, prefixes, parts)).decode()


def _opening(syntax: Syntax, prefixes: Prefixes) -> bytes:
    if syntax in (NQUADS, NTRIPLES):
        return b""
    if syntax == RDFXML:
        return _serialized(syntax, prefixes, b"").removesuffix(_XML_END)
    if syntax == JSONLD:
        context = json.dumps(prefixes, indent=2, ensure_ascii=False)
        return f'{{"@context": {context},\n"@graph": ['.encode()
    return "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in prefixes.items()).encode()


def _serialized(syntax: Syntax, prefixes: Prefixes, nquads: bytes) -> bytes:
    from pyoxigraph import RdfFormat, parse, serialize

    quads = parse(nquads, RdfFormat.N_QUADS, lenient=True)
    format = RdfFormat.from_media_type(syntax.media_type)
    return serialize(quads, format=format, prefixes=prefixes) or b""


class _JsonLd:
    """Compacted JSON-LD, one node to a line. Oxigraph's own leaves every IRI in full."""

    def __init__(self, prefixes: Prefixes) -> None:
        self._prefixes = prefixes
        self._short = lru_cache(None)(self._short_iri)
        self._member = lru_cache(None)(self._key_and_value)

    def part(self, nquads: str) -> Iterator[bytes]:
        """Each node and each graph follows a comma."""
        quads = _QUAD.findall(nquads)
        if len(quads) != nquads.count("\n"):
            raise InputError("JSON-LD cannot hold a quoted triple", fix="Use Turtle.")
        for graph, in_graph in groupby(quads, itemgetter(2)):
            nodes = b",\n  ".join(self._node(*each) for each in groupby(in_graph, itemgetter(0)))
            if graph:
                name = msgspec.json.encode(self._id(graph))
                yield b',\n{"@id":%b,"@graph":[\n  %b]}' % (name, nodes)
            else:
                yield b",\n  " + nodes

    def _node(self, subject: str, quads: Iterable[tuple[str, str, str]]) -> bytes:
        node: dict[str, object] = {"@id": self._id(subject)}
        for _, statement, _ in quads:
            key, value = self._member(statement)
            if key not in node:
                node[key] = value
            elif isinstance(earlier := node[key], list):
                earlier.append(value)
            else:
                node[key] = [earlier, value]
        return msgspec.json.encode(node)

    def _key_and_value(self, statement: str) -> tuple[str, object]:
        predicate, _, term = statement[1:].partition("> ")
        if predicate == TYPE and term[0] != '"':
            return "@type", self._id(term)
        return self._short(predicate), self._object(term)

    def _id(self, node: str) -> str:
        return self._short(node[1:-1]) if node[0] == "<" else node

    def _short_iri(self, iri: str) -> str:
        """JSON-LD takes `a://b` for an IRI, and `a:b` for a prefixed name if it has that prefix."""
        short = compact(iri, self._prefixes)
        if short != iri and not short.partition(":")[2].startswith("//"):
            return short
        scheme, _, rest = iri.partition(":")
        if scheme in self._prefixes and not rest.startswith("//"):
            problem = f"JSON-LD would take this IRI's scheme for the prefix {scheme}:"
            raise InputError(problem, value=iri, fix="Use TriG or Turtle.")
        return iri

    def _object(self, term: str) -> object:
        if term[0] != '"':
            return {"@id": self._id(term)}
        end = term.rindex('"') + 1
        # Both writers escape as JSON does.
        text, suffix = msgspec.json.decode(term[:end]), term[end:]
        if not suffix:
            return text
        if suffix[0] == "@":
            return {"@value": text, "@language": suffix[1:]}
        datatype = suffix[3:-1]
        if datatype in (f"{XSD}boolean", f"{XSD}integer"):
            value = plain_value(text, datatype)
            if isinstance(value, int) and abs(value) < _EXACT_IN_JSON and value_text(value) == text:
                return value
        return {"@value": text, "@type": self._short(datatype)}
