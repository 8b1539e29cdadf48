"""The minds that a query names. One that is deeper than the index must be computed first."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from tom_graph.formats.iris import Iris
from tom_graph.reasoning.sparql.pool import Query
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import MAX_QUERY_BYTES
from tom_graph.values.names import Chain, chain_of

MAX_MINDS_NAMED = 1000
_MOST_EXPANDED = 16 * MAX_QUERY_BYTES

# No parser: that runs in the worker. Strings are scanned too, so `IRI("...")` works.
_IRI = r"[^<>\"{}|^`\\\x00-\x20]*"
_TOKEN = re.compile(
    rf"""\bprefix\s+(?P<declared>[\w.-]*+):\s*<(?P<namespace>{_IRI})>
      | \bbase\s*<(?P<base>{_IRI})>
      | <(?P<iri>{_IRI})>
      | "(?P<string>{_IRI})"
      | (?<![\w.-])[.-]*+(?P<prefix>[\w.-]*+):(?P<local>(?:[\w.:%-]|[^\x00-\x7f]|\\.)*+)""",
    re.IGNORECASE | re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(.)")


def minds_named(query: Query, iris: Iris, prefixes: dict[str, str]) -> set[tuple[str, Chain]]:
    """The scenario and chain of each mind whose IRI is in the text or the dataset parameters."""
    minds = set()
    length = 0
    for iri in chain(_iris_in(query.text, prefixes), query.default_graphs, query.named_graphs):
        if (length := length + len(iri)) > _MOST_EXPANDED:
            raise LimitError("is too long once its prefixes are expanded", field="query")
        with suppress(InputError):  # The mere start of an IRI, as STRSTARTS takes.
            if (mind := iris.mind_in(iri)) and mind[1]:
                minds.add((mind[0], chain_of(mind[1])))
    if len(minds) > MAX_MINDS_NAMED:
        raise LimitError(f"names more than {MAX_MINDS_NAMED} minds", field="query")
    return minds


def _iris_in(text: str, prefixes: dict[str, str]) -> Iterator[str]:
    declared = dict(prefixes)
    base = ""
    for token in _TOKEN.finditer(text):
        if token["namespace"] is not None:
            declared[token["declared"]] = _resolved(token["namespace"], base)
        elif token["base"] is not None:
            base = token["base"]
        elif token["local"] is None:
            yield _resolved(token["iri"] or token["string"] or "", base)
        elif token["prefix"] in declared:
            yield declared[token["prefix"]] + _ESCAPE.sub(r"\1", token["local"].rstrip("."))


def _resolved(iri: str, base: str) -> str:
    is_relative = not re.match(r"[A-Za-z][A-Za-z0-9+.-]*:", iri)
    return base[: base.rfind("/") + 1] + iri if is_relative else iri
