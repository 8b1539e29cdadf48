"""What directives say about telling somebody something."""

from tom_graph.foresight.attitudes import directives_in_force, members
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.aims import DirectiveKind
from tom_graph.values.terms import Proposition, value_text
from tom_graph.values.time import Instant


def forbidding(reasoner: Reasoner, hearer: str, claim: Proposition, now: Instant) -> list[str]:
    """The ids of the directives by which the hearer must not know what a claim bears on."""
    return _covering("must-not-know", reasoner, hearer, claim, now)


def requiring(reasoner: Reasoner, hearer: str, claim: Proposition, now: Instant) -> list[str]:
    """The ids of the directives by which the hearer must know what a claim bears on."""
    return _covering("must-know", reasoner, hearer, claim, now)


def _covering(
    kind: DirectiveKind, reasoner: Reasoner, hearer: str, claim: Proposition, now: Instant
) -> list[str]:
    scenario, ids = reasoner.scenario, []
    family = scenario.clashes(claim.predicate).family
    for entry, directive in directives_in_force(scenario, now):
        named = directive.proposition
        if (
            directive.kind == kind
            and directive.covers(claim.slot)
            and (not named or family(value_text(named.object)) == family(value_text(claim.object)))
            and (not directive.who or hearer in members(scenario, directive.who, now))
        ):
            ids.append(entry.id)
    return ids
