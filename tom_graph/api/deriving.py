"""Deriving one batch of subjects: the function that every bulk path runs."""

from collections.abc import Callable

from tom_graph.api.constraints import add_directives
from tom_graph.foresight.attitudes import next_expiry
from tom_graph.foresight.enrichment import add_predictions
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.proofs.bulk import add_explanations
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.view import Batch, View
from tom_graph.values.findings import Derivation
from tom_graph.values.time import Instant

Enricher = Callable[[Reasoner, Batch, Instant, Derivation], None]
"""Adds to a batch's derivation. It costs nothing where the scenario does not use its feature."""

_ENRICHERS: tuple[Enricher, ...] = add_explanations, add_predictions, add_directives
FOR_CONFLICTS: tuple[Enricher, ...] = (add_directives,)
"""Enough for a caller that reads no records."""


def derive_batch(
    view: View,
    batch: Batch,
    now: Instant,
    extent: Extent,
    enrichers: tuple[Enricher, ...] = _ENRICHERS,
) -> Derivation:
    reasoner = view.reasoner(batch.scenario)
    derivation = reasoner.derive(batch.subjects, now, extent)
    for enrich in enrichers:
        enrich(reasoner, batch, now, derivation)
    scenario = reasoner.scenario
    derivation.expires = min(scenario.next_boundary(now), next_expiry(scenario, now))
    # Where minds infer, the next batch may need the same topic, and would close it all again.
    if not (scenario.infers or (batch.is_first and batch.is_last)):
        scenario.release()
    return derivation
