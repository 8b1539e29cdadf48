"""RDF in any syntax, or an rdflib graph, as quads.

Nothing that it names is fetched, and text that would exhaust the stack, the memory or the time of
the parser is refused first.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias
from xml.parsers import expat

from tom_graph.formats.files import JSONLD, RDFXML, Syntax, syntax_named, syntax_of, text_in
from tom_graph.formats.iris import is_iri
from tom_graph.formats.json_files import distinct_members
from tom_graph.formats.json_values import too_deep
from tom_graph.formats.rdf.contexts import Contexts, with_local_contexts
from tom_graph.formats.rdf.terms import Quad, Term, is_blank, is_language, term_in
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import (
    MAX_ITEM_BYTES,
    MAX_NAME_LENGTH,
    MAX_NESTING,
    MAX_RDF_GROWTH,
    MAX_XML_NESTING,
)
from tom_graph.values.literals import Literal
from tom_graph.values.terms import Json

if TYPE_CHECKING:
    import rdflib

RdfSource: TypeAlias = "Path | BinaryIO | rdflib.Graph"

LOCAL_BASE = "tom-graph://local/"
"""For relative IRIs. A file's own address would show its path, and keep two files apart."""

_REMOTE_CONTEXT = re.compile(r'"@(?:context|import)"\s*:\s*["\[]')
_TERMS_REMEMBERED = 1 << 14

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_NO_BRACKET = re.compile(rf'(?:{_STRING}|[^"\[\]{{}}]++)++', re.DOTALL)
_TURTLE_TOKEN = re.compile(
    "|".join(
        [
            "(<<)",
            r"<[^<>\s]*+>|#[^\r\n]*+|\\.",
            *(rf"{q * 3}(?:[^{q}\\]++|\\.|{q}(?!{q * 2}))*+(?:{q * 3})?" for q in "\"'"),
            *(_STRING.replace('"', q) for q in "\"'"),
        ]
    ),
    re.DOTALL,
)
_ENTITY = re.compile(r"""<!ENTITY\s*+%?\s*+([^\s<]++)\s++("[^"]*+"|'[^']*+')""")
_ENTITY_REFERENCE = re.compile(r"&([^&;]++);")


def parse_quads(
    source: RdfSource, name: str, format: str | None = None, contexts: Contexts | None = None
) -> Iterator[Quad]:
    """The quads of a source. Without `format`, the suffix of its path or of `name` decides."""
    if is_rdflib_graph(source):
        return _quads_in(source)
    path = source if isinstance(source, Path) else Path(name)
    syntax = syntax_named(format) if format else syntax_of(path)
    if syntax is None and path.suffix.lower() == ".json":
        syntax = JSONLD
    if syntax is None:
        fix = "Name the format, or end the file's name in .ttl, .trig, .nq or .jsonld."
        raise InputError("is in no known RDF format", where=name, fix=fix)
    return _from_file(source, name, syntax, contexts or {})


def is_rdflib_graph(source: object) -> bool:
    """Whether this is an rdflib `Graph` or `Dataset`."""
    return "rdflib" in sys.modules and isinstance(source, sys.modules["rdflib"].Graph)


def _quads_in(graph: Any) -> Iterator[Quad]:
    import rdflib
    from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

    # A store's own listing: `Dataset.graphs` would add to the caller's dataset.
    for each in list(graph.store.contexts()) if graph.context_aware else [graph]:
        name = each.identifier
        is_named = isinstance(name, rdflib.URIRef) and name != DATASET_DEFAULT_GRAPH_ID
        for subject, predicate, value in each:
            node = str(term_in(subject))
            yield Quad(node, str(predicate), term_in(value), str(name) if is_named else None)


def _from_file(source: Any, name: str, syntax: Syntax, contexts: Contexts) -> Iterator[Quad]:
    try:
        text = text_in(source.read_bytes() if isinstance(source, Path) else source.read(), name)
        _check_text(text, syntax)
        if syntax == JSONLD and _REMOTE_CONTEXT.search(text):
            document = with_local_contexts(json.loads(text), contexts, _room_for(text))
            _check_text(text := json.dumps(document), syntax)
        yield from _from_text(text, syntax)
    except InputError as error:
        raise error.at(name) from None
    except SyntaxError as error:
        where = f"{name}:{error.lineno}" if error.lineno else name
        hint = "Write the IRI in full, or declare a base." if "No scheme" in error.msg else None
        problem = f"is not valid {syntax.name}: {error.msg}"
        raise InputError(problem, where=where, fix=hint) from None
    except MemoryError as error:  # Oxigraph's refusal of a token of more than 16 MiB.
        raise LimitError(f"holds too long a term: {error}", where=name) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", where=name) from None


def _from_text(text: str, syntax: Syntax) -> Iterator[Quad]:
    import pyoxigraph as ox

    # A strict JSON-LD parser drops what has no valid IRI in silence, so that is checked here.
    is_lenient = syntax == JSONLD
    known: dict[Any, Any] = {}
    room, get = _room_for(text), known.get

    def converted(term: Any) -> Any:
        nonlocal room
        if type(term) is ox.Triple:
            raise _quoted_triples()
        if type(term) is ox.Literal:
            found: Term = Literal(term.value, sys.intern(term.datatype.value), term.language)
        elif type(term) is ox.BlankNode:
            found = str(term)
        else:
            found = term.value
        if is_lenient:
            _check_term(found)
        room -= len(found.datatype if isinstance(found, Literal) else found)
        if len(known) > _TERMS_REMEMBERED:
            known.clear()
        known[term] = found
        return found

    format = ox.RdfFormat.from_media_type(syntax.media_type)
    for quad in ox.parse(text, format, base_iri=LOCAL_BASE, lenient=is_lenient):
        subject, predicate, term, graph = quad.subject, quad.predicate, quad.object, quad.graph_name
        read = Quad(
            get(subject) or converted(subject),
            get(predicate) or converted(predicate),
            get(term) or converted(term),
            None if type(graph) is ox.DefaultGraph else get(graph) or converted(graph),
        )
        room -= len(read[0]) + len(read[1]) + len(read[2])
        if room < 0:
            raise grows_too_much("prefixes")
        yield read


def _check_term(term: Term) -> None:
    if isinstance(term, Literal):
        if term.language and not is_language(term.language):
            raise InputError("is no language tag", field="@language", value=term.language)
        term = term.datatype
    if not (is_blank(term) or is_iri(term)):
        fix = "Define it in @context, or write it in full. Name a plain JSON file .json."
        raise InputError("has a key or an @id that is no IRI", value=term, fix=fix)


def _quoted_triples() -> InputError:
    return InputError("holds a quoted triple (RDF 1.2)", fix="Write a tom:Knowledge record.")


def grows_too_much(through: str) -> LimitError:
    return LimitError(f"grows to more than {MAX_RDF_GROWTH} times its size through {through}")


def _room_for(text: str) -> int:
    """How many characters a text may come to, with all that it abbreviates written out."""
    return MAX_RDF_GROWTH * max(len(text), MAX_ITEM_BYTES)


def _check_text(text: str, syntax: Syntax) -> None:
    if syntax == JSONLD:
        _check_json(text)
    elif syntax == RDFXML:
        _check_entities(text)
        _check_elements(text)
    elif "<<" in text and any(token[1] for token in _TURTLE_TOKEN.finditer(text)):
        raise _quoted_triples()


def _check_json(text: str) -> None:
    depths = accumulate(1 if each in "[{" else -1 for each in _NO_BRACKET.sub("", text))
    if max(depths, default=0) > MAX_NESTING:
        raise too_deep()
    try:
        json.loads(text, object_pairs_hook=_checked_object, parse_int=float)
    except json.JSONDecodeError as error:
        raise SyntaxError(error.msg, (None, error.lineno, error.colno, None)) from None


def _checked_object(pairs: list[tuple[str, Any]]) -> Json:
    members = distinct_members(pairs)
    if contexts := members.get("@context"):
        for context in contexts if isinstance(contexts, list) else [contexts]:
            if isinstance(context, dict):
                _check_terms(context)
    return members


def _check_terms(context: Json) -> None:
    """Oxigraph recurses from each term to those that its definition uses."""
    uses = {}
    for term, definition in context.items():
        values = definition.values() if isinstance(definition, dict) else [definition]
        words = {word for word in (term, *values) if isinstance(word, str)}
        words |= {word.partition(":")[0] for word in words}
        uses[term] = {word for word in words if word != term and word in context}
    reached = set(uses)
    for _ in range(MAX_NESTING):
        reached = {used for term in reached for used in uses[term]}
    if reached:
        raise LimitError(f"defines a term through itself, or more than {MAX_NESTING} others")


def _check_entities(text: str) -> None:
    sizes: dict[str, int] = {}

    def expanded(part: str) -> int:
        return len(part) + sum(sizes.get(name, 0) for name in _ENTITY_REFERENCE.findall(part))

    for name, value in _ENTITY.findall(text):
        sizes[name] = max(expanded(value), sizes.get(name, 0))
        if sizes[name] > MAX_NAME_LENGTH:
            raise LimitError(f"has an XML entity of more than {MAX_NAME_LENGTH} characters")
    if sizes and expanded(text) > _room_for(text):
        raise grows_too_much("XML entities")


def _check_elements(text: str) -> None:
    """Oxigraph's time grows with the square of the depth, and it takes a file that is cut short."""
    depth = 0

    def step(by: int) -> None:
        nonlocal depth
        depth += by
        if depth > MAX_XML_NESTING:
            raise too_deep(MAX_XML_NESTING)

    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda *_: step(1)
    parser.EndElementHandler = lambda _: step(-1)
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        place = None, error.lineno, error.offset, None
        raise SyntaxError(expat.ErrorString(error.code), place) from None
