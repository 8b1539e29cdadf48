"""Some agents leave their former places and enter one. All there see what is in plain sight."""

from collections.abc import Collection, Iterable, Mapping
from typing import ClassVar

from tom_graph.events.event import Deed, Event, Stage, Staging, Wording
from tom_graph.events.leave import Leave
from tom_graph.values.items import Names, SomeNames
from tom_graph.values.terms import LOCATED_IN, Proposition
from tom_graph.values.text import Text, Thing, people


class Enter(Event, frozen=True, tag="enter"):
    who: SomeNames
    place: str

    moves_agents: ClassVar[bool] = True
    is_conduct: ClassVar[bool] = True

    def stage(self, stage: Stage) -> Staging:
        stage.refuse_groups("who", self.who)
        arrivals = {agent: self.place for agent in self.who if stage.where_is(agent) != self.place}
        departures = {agent: left for agent in arrivals if (left := stage.where_is(agent))}
        return Staging(stage.audience(self, self.place), None, departures, arrivals)

    def actors(self) -> Names:
        return self.who

    @property
    def declared_place(self) -> str:
        return self.place

    def opens_to_view(self, staging: Staging) -> Names:
        return (self.place,)

    def outcomes(self) -> tuple[Proposition, ...]:
        return tuple(Proposition(agent, LOCATED_IN, self.place) for agent in self.who)

    def deeds(self, present: Iterable[str]) -> list[Deed]:
        return [(agent, "enter", self.place) for agent in self.who]

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        return Text("{who} entered {place}", who=people(self.who), place=Thing(self.place))

    def as_seen_from(self, places: Collection[str | None], staging: Staging) -> Event:
        """Those who stay behind see who leaves their own place, and not where they go."""
        if self.place in places:
            return self
        return Leave(who=self.who).as_seen_from(places, staging)

    def roles(self, act: str) -> Mapping[str, Names] | None:
        return {"who": self.who, "place": (self.place,)} if act == "enter" else None
