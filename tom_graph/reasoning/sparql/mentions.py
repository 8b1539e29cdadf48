"""The minds that a query names. One that is deeper than the index must be computed first."""

from collections.abc import Iterable
from contextlib import suppress

from tom_graph.formats.iris import Iris
from tom_graph.reasoning.sparql.pool import Query
from tom_graph.reasoning.sparql.tokens import Token
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.names import Chain, chain_of

MAX_MINDS_NAMED = 1000


def minds_named(query: Query, tokens: Iterable[Token], iris: Iris) -> set[tuple[str, Chain]]:
    """The scenario and chain of each mind whose IRI is in the text or the dataset parameters.

    Reality is the empty chain. Strings count too, so `IRI("...")` works.
    """
    minds = set()
    texts = {token.text for token in tokens if token.kind in ("iri", "string")}
    for iri in texts.union(query.default_graphs, query.named_graphs):
        with suppress(InputError):  # The mere start of an IRI, as STRSTARTS takes.
            if mind := iris.mind_in(iri):
                minds.add((mind[0], chain_of(mind[1])))
    if len(minds) > MAX_MINDS_NAMED:
        raise LimitError(f"names more than {MAX_MINDS_NAMED} minds", field="query")
    return minds
