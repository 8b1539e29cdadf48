"""Whether something may be said."""

from collections.abc import Iterator

from msgspec import Struct

from tom_graph.foresight.attitudes import directives_in_force, members
from tom_graph.foresight.disclosure import forbidding
from tom_graph.reasoning.lies import is_lie
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.view import View
from tom_graph.values.entries import Entry
from tom_graph.values.errors import AccessError
from tom_graph.values.items import Tell


class Permission(Struct, frozen=True):
    directives: list[str]
    """The ids of those that it would break."""
    why: str

    @property
    def allowed(self) -> bool:
        return not self.directives


def permission_of_agent(view: View, utterances: list[Entry]) -> Permission:
    """From the directives and the speaker's own beliefs: what hearers know is not theirs to learn.

    The utterances have been supposed in the view.
    """
    reasons: dict[str, str] = {}
    for entry in utterances:
        tell = entry.item
        if not isinstance(tell, Tell):
            raise AccessError("A caller confined to an agent may check only a `tell`.")
        reasons |= _objections(view.reasoner(tell.scenario), entry, tell)
    return Permission(list(reasons), " ".join(dict.fromkeys(reasons.values())))


def _objections(reasoner: Reasoner, entry: Entry, tell: Tell) -> Iterator[tuple[str, str]]:
    scenario, now, claim = reasoner.scenario, entry.instant, tell.proposition
    hearers = members(scenario, tell.to or (), now)
    for hearer in hearers:
        for id in forbidding(reasoner, hearer, claim, now):
            yield id, "A hearer must not know this."
    for declared, directive in directives_in_force(scenario, now):
        if (
            directive.kind == "must-not-deceive"
            and directive.covers(claim.slot)
            and tell.speaker in members(scenario, directive.who, now)
            and not set(hearers).isdisjoint(members(scenario, directive.to, now))
            and is_lie(reasoner.minds, entry, tell)
        ):
            yield declared.id, "The speaker must not deceive, and does not believe this."
