"""Refusals of RDF text that would exhaust the stack or the memory of Oxigraph's parsers."""

import re
from itertools import accumulate

from tom_graph.formats.json_values import too_deep
from tom_graph.formats.rdf.syntaxes import JSONLD, RDFXML, Syntax
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import MAX_NAME_LENGTH, MAX_NESTING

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


def quoted_triples() -> InputError:
    return InputError("holds a quoted triple (RDF 1.2)", fix="Write a tom:Knowledge record.")


def check_text(text: str, syntax: Syntax) -> None:
    if syntax == JSONLD:
        depths = accumulate(1 if each in "[{" else -1 for each in _NO_BRACKET.sub("", text))
        if max(depths, default=0) > MAX_NESTING:
            raise too_deep()
    elif syntax == RDFXML:
        sizes: dict[str, int] = {}
        for name, value in _ENTITY.findall(text):
            inner = _ENTITY_REFERENCE.findall(value)
            sizes[name] = len(value) + sum(sizes.get(each, 0) for each in inner)
            if sizes[name] > MAX_NAME_LENGTH:
                raise LimitError(f"has an XML entity of more than {MAX_NAME_LENGTH} characters")
    elif "<<" in text and any(token[1] for token in _TURTLE_TOKEN.finditer(text)):
        raise quoted_triples()
