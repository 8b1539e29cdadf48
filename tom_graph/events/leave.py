"""Some agents leave, and are then in no place."""

from collections.abc import Collection, Mapping
from typing import ClassVar

from tom_graph.events.event import Event, Stage, Staging, Wording
from tom_graph.values.items import Names, SomeNames
from tom_graph.values.terms import LOCATED_IN, Proposition
from tom_graph.values.text import Text, people

NOWHERE = ""
"""Where they then are. No name is empty."""


class Leave(Event, frozen=True, tag="leave"):
    who: SomeNames
    place: str | None = None
    """If given, it must be where they are."""

    moves_agents: ClassVar[bool] = True
    is_conduct: ClassVar[bool] = True

    def stage(self, stage: Stage) -> Staging:
        departures = {agent: stage.require_in(agent, "who", self.place) for agent in self.who}
        audience = None if self.witnesses is None else stage.audience(self, None)
        return Staging(audience, departures=departures)

    def actors(self) -> Names:
        return self.who

    def shows_nothing_to(self, agent: str) -> bool:
        return self.is_act_of(agent)

    def outcomes(self) -> tuple[Proposition, ...]:
        return tuple(Proposition(agent, LOCATED_IN, NOWHERE) for agent in self.who)

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        return Text("{who} left", who=people(self.who))

    def as_seen_from(self, places: Collection[str | None], staging: Staging) -> Event:
        return Leave(who=tuple(who for who in self.who if staging.departures.get(who) in places))

    def roles(self, act: str) -> Mapping[str, Names] | None:
        if act != "leave":
            return None
        return {"who": self.who} | ({"place": (self.place,)} if self.place else {})
