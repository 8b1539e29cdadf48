"""Somebody reads a message late, or all of a group's backlog. Nobody else notices."""

from typing import ClassVar

from tom_graph.events.event import Audience, Event, Stage, Staging, Wording
from tom_graph.values.errors import InputError
from tom_graph.values.items import Names
from tom_graph.values.text import Person, Text


class Read(Event, frozen=True, kw_only=True, tag="read"):
    by: str
    message: str | None = None
    group: str | None = None

    is_talk: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if (self.message is None) == (self.group is None):
            raise InputError("is required", field="message", fix="Give it, or else a `group`.")

    def stage(self, stage: Stage) -> Staging:
        stage.refuse_groups("by", (self.by,))
        return Staging(Audience(None, (self.by,)))

    def actors(self) -> Names:
        return (self.by,)

    @property
    def names_its_audience(self) -> bool:
        return True

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        return Text("{who} read {what}", who=Person(self.by), what=self.message or self.group or "")
