"""Choosing the media type of a query's results."""

from functools import lru_cache
from typing import NamedTuple

import mimeparse

from tom_graph.formats.files import JSONLD, RDFXML, SYNTAXES, TURTLE
from tom_graph.sparql.results import ROW_FORMATS

ROW_TYPES = tuple(ROW_FORMATS.values())
GRAPH_TYPES = tuple(syntax.media_type for syntax in SYNTAXES)

# What clients also ask for, and the type that they mean by it.
_ROW_ALIASES = {
    "application/json": ROW_FORMATS["json"],
    "application/xml": ROW_FORMATS["xml"],
    "text/xml": ROW_FORMATS["xml"],
}
_GRAPH_ALIASES = {
    "application/x-turtle": TURTLE.media_type,
    "text/n3": TURTLE.media_type,
    "application/json": JSONLD.media_type,
    "application/xml": RDFXML.media_type,
}


class Accepted(NamedTuple):
    """Both are chosen ahead, since only the worker parses the query. None if nothing fits."""

    rows: str | None
    graph: str | None


@lru_cache(64)
def negotiate(accept: str) -> Accepted:
    ranges = [mimeparse.parse_media_range(each) for each in accept.split(",") if _is_range(each)]
    ranges = ranges or [mimeparse.parse_media_range("*/*")]

    def best(types: tuple[str, ...], aliases: dict[str, str]) -> str | None:
        named = {f"{kind}/{subtype}" for kind, subtype, _ in ranges}
        offers = (*types, *(alias for alias in aliases if alias in named))
        ranks = {offer: mimeparse.quality_and_fitness_parsed(offer, ranges) for offer in offers}
        chosen = max(ranks, key=ranks.__getitem__)
        return aliases.get(chosen, chosen) if ranks[chosen][0] else None

    return Accepted(best(ROW_TYPES, _ROW_ALIASES), best(GRAPH_TYPES, _GRAPH_ALIASES))


def _is_range(text: str) -> bool:
    return text.partition(";")[0].count("/") == 1
