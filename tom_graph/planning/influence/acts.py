"""One step of a plan, and the most that it can change. What it does change, the engine says."""

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct

from tom_graph.events import AnyEvent
from tom_graph.events.enter import Enter
from tom_graph.events.look import Look
from tom_graph.events.move import Move
from tom_graph.events.tell import Tell
from tom_graph.planning.actions import GO, PUT, TAKE
from tom_graph.planning.influence.needs import Spot, can_be_seen
from tom_graph.planning.states import PlanStep
from tom_graph.planning.wording import PlanPhrases
from tom_graph.values.items import Names
from tom_graph.values.names import Chain
from tom_graph.values.text import Person, Text, people


class Means(StrEnum):
    """The built-in kinds of act. Among plans of one length, earlier kinds are tried first."""

    TELL = "tell"
    """To chosen hearers, wherever they are."""
    SAY = "say"
    """Aloud, to all in the speaker's place."""
    LOOK = "look"
    PEEK = "peek"
    GO = "go"
    REPORT = "report"
    """To tell or say what somebody thinks."""
    MOVE = "move"

    @property
    def order(self) -> int:
        return list(Means).index(self)


class Act(Struct, frozen=True, kw_only=True):
    actor: str
    events: tuple[AnyEvent, ...]
    rank: tuple[float, ...]
    """The lower, the more natural."""
    audience: frozenset[str]
    subjects: frozenset[str] = frozenset()
    """Those that it speaks of, or changes."""
    mind: Chain = ()
    """Whose thought it reports."""
    is_physical: bool = False
    """It may show or move anything."""
    goes: Mapping[str, str | None] = {}
    """Where it takes agents."""
    relay: str | None = None
    """A hearer who is told only so as to pass it on."""
    viewers: Names = ()
    """For a look: those for whose sake it is."""
    step: PlanStep | None = None
    """If it is a user's action."""

    def touches(self, spot: Spot) -> bool:
        chain, slot = spot
        is_about = slot[0] in self.subjects
        if not (is_about or (self.is_physical and can_be_seen(slot))):
            return False
        if not chain:
            return self.is_physical and (is_about or bool(self.goes or self.subjects))
        cut = len(chain) - len(self.mind)
        return cut > 0 and chain[cut:] == self.mind and self.audience.issuperset(chain[:cut])

    def words(self, phrases: PlanPhrases) -> Text:
        who, event, name = Person(self.actor), self.events[0], phrases.name
        if self.step:
            return Text("have {who} {act}", who=who, act=phrases.step(self.step))
        if isinstance(event, Tell):
            return _speech(who, event, phrases)
        if isinstance(event, Look) and event.privately:
            return Text("have {who} peek into {holder}", who=who, holder=name(event.into))
        if isinstance(event, Look):
            whom = people(self.viewers or event.who)
            return Text("show {whom} what is in {holder}", whom=whom, holder=name(event.into))
        if isinstance(event, Enter):
            return Text("have {who} go to {place}", who=who, place=name(event.place))
        if not isinstance(event, Move):
            step = PlanStep(GO, None)
        elif event.to == self.actor:
            step = PlanStep(TAKE, event.what)
        else:
            step = PlanStep(PUT, event.to, event.what)
        return Text("have {who} {act}", who=who, act=phrases.step(step))


def _speech(who: Person, tell: Tell, phrases: PlanPhrases) -> Text:
    claim = phrases.held(tell.mind, tell.proposition)
    if tell.to is None:
        said = Text("{who} says aloud that {claim}", who=who, claim=claim)
    else:
        said = Text("{who} tells {whom} that {claim}", who=who, whom=people(tell.to), claim=claim)
    return Text("{said}, which is a lie", said=said) if tell.sincere is False else said
