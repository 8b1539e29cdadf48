"""A record's proof in PROV-O."""

from collections.abc import Callable

from tom_graph.formats.iris import TOM
from tom_graph.formats.rdf.terms import PROV, TYPE, literal
from tom_graph.values.resources import STATUS_RULE
from tom_graph.values.terms import Json

_ALWAYS = [f"<{TYPE}> <{TOM}Proof>", f"<{TOM}firedRule> {literal(STATUS_RULE)}"]


def proof_statements(record: str, explanation: Json, item_iri: Callable[[str], str]) -> list[str]:
    """From one of the engine's `Explanations`. A causal one cites the missed event last."""
    used = [item_iri(id) for id in explanation["evidenceRef"]]
    statements = [*_ALWAYS, f"<{PROV}generated> <{record}>"]
    statements += [f"<{PROV}used> <{iri}>" for iri in used]
    if explanation["method"] == "causal":
        statements.append(f"<{TOM}missed> <{used[-1]}>")
    return statements
