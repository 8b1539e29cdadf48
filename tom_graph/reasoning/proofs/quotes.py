"""Putting into a proof the words that its items were read from."""

from collections.abc import Iterable

from msgspec.structs import replace

from tom_graph.journal.entries import Entry
from tom_graph.minds.clearance import VisibleEntries
from tom_graph.reasoning.proofs.grounds import ProofStep
from tom_graph.values.text import Text


def with_quotes(root: ProofStep, cited: Iterable[Entry], entries: VisibleEntries) -> ProofStep:
    """Each step gets its item's `quote`. Only the first sentence on an item spells it out."""
    quotes = {entry.id: quote for entry in cited if (quote := entries.quote_of(entry))}
    spelt: set[str] = set()

    def quoted(step: ProofStep) -> ProofStep:
        step = replace(step, because=tuple(map(quoted, step.because)))
        if step.item not in quotes:
            return step
        quote, text = quotes[step.item], step.text
        if step.item not in spelt:
            spelt.add(step.item)
            text = Text("{clause} (“{quote}”)", clause=text, quote=" ".join(quote.split()))
        return replace(step, text=text, quote=quote)

    return quoted(root) if quotes else root
