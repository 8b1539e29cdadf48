"""N-Quads text, rewritten in another syntax as it streams past."""

import io
import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import IO, Any

from tom_graph.formats.rdf.syntaxes import JSONLD, NQUADS, NTRIPLES, Syntax
from tom_graph.formats.rdf.terms import STRING, TYPE, XSD, compact, plain_value

_EXACT_IN_JSON = 2**53


def write_rdf(
    nquads: Iterable[bytes], syntax: Syntax, prefixes: dict[str, str], output: IO[bytes]
) -> None:
    """Each piece holds whole lines. For a syntax without graphs they must name none."""
    from pyoxigraph import RdfFormat, parse, serialize

    if syntax in (NQUADS, NTRIPLES):
        for piece in nquads:
            output.write(piece)
        return
    quads = (quad for piece in nquads for quad in parse(piece, RdfFormat.N_QUADS, lenient=True))
    if syntax == JSONLD:
        for text in _JsonLd(prefixes).document(quads):
            output.write(text.encode())
    else:
        serialize(quads, output, RdfFormat.from_media_type(syntax.media_type), prefixes=prefixes)


def rdf_text(nquads: Iterable[bytes], syntax: Syntax, prefixes: dict[str, str]) -> str:
    output = io.BytesIO()
    write_rdf(nquads, syntax, prefixes, output)
    return output.getvalue().decode()


class _JsonLd:
    """Compacted JSON-LD, one node to a line. Oxigraph's own leaves every IRI in full."""

    def __init__(self, prefixes: dict[str, str]) -> None:
        self._prefixes = prefixes
        self._short = lru_cache(1 << 12)(lambda iri: compact(iri, prefixes))
        self._encode = json.JSONEncoder(ensure_ascii=False).encode

    def document(self, quads: Iterator[Any]) -> Iterator[str]:
        context = json.dumps(self._prefixes, indent=2, ensure_ascii=False)
        yield f'{{"@context": {context},\n"@graph": ['
        comma = ""
        for graph, in_graph in groupby(quads, lambda quad: quad.graph_name):
            nodes = ",\n  ".join(
                self._encode(self._node(subject, statements))
                for subject, statements in groupby(in_graph, lambda quad: quad.subject)
            )
            if hasattr(graph, "value") and graph.value:
                name = self._encode(self._id(graph))
                yield f'{comma}\n{{"@id": {name}, "@graph": [\n  {nodes}]}}'
            else:
                yield f"{comma}\n  {nodes}"
            comma = ","
        yield "\n]}\n"

    def _node(self, subject: Any, statements: Iterator[Any]) -> dict[str, object]:
        values: dict[str, list[object]] = {"@id": [self._id(subject)]}
        for quad in statements:
            predicate, term = quad.predicate.value, quad.object
            is_literal = hasattr(term, "datatype")
            if predicate == TYPE and not is_literal:
                values.setdefault("@type", []).append(self._id(term))
            else:
                value = self._value(term) if is_literal else {"@id": self._id(term)}
                values.setdefault(self._short(predicate), []).append(value)
        return {key: found[0] if len(found) == 1 else found for key, found in values.items()}

    def _id(self, node: Any) -> str:
        text = str(node)
        return self._short(text[1:-1]) if text.startswith("<") else text

    def _value(self, term: Any) -> object:
        text, datatype = term.value, term.datatype.value
        if datatype == STRING:
            return text
        if term.language:
            return {"@value": text, "@language": term.language}
        if datatype in (f"{XSD}boolean", f"{XSD}integer"):
            value = plain_value(text, datatype)
            if isinstance(value, int) and abs(value) < _EXACT_IN_JSON:
                return value
        return {"@value": text, "@type": self._short(datatype)}
