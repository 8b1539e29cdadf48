"""What every event has, and what the engine asks of each. The defaults do nothing."""

from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from typing import ClassVar, NoReturn, Protocol

from msgspec import Struct

from tom_graph.values.errors import ImpossibleEventError
from tom_graph.values.formulas import Formula
from tom_graph.values.items import Fraction, Item, Names
from tom_graph.values.meaning import Value
from tom_graph.values.names import Chain
from tom_graph.values.terms import LOCATED_IN, Proposition
from tom_graph.values.text import Person, Text, Thing


class Audience(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Those present. A place or a group refers to who was there, or in it, at the event."""

    place: str | None = None
    named: Names = ()
    groups: Names = ()


class Staging(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """How an item met the scenario when it was accepted. It never changes afterwards."""

    audience: Audience | None = None
    """Who was present, once those whom the event moves had arrived."""
    origin: str | None = None
    """The other place from which a move took its thing. Those who were there saw it go."""
    departures: dict[str, str] = {}
    """The place that each agent left."""
    arrivals: dict[str, str] = {}
    """The place that each agent entered."""
    new_container: bool = False
    """The move's holder was no container before."""
    holder_place: str | None = None
    """Where the move stood a holder that had no place."""
    whereabouts: dict[str, str | None] = {}
    """Changes to who is where, ahead of the item: from a retraction, or from items not exported."""
    members: dict[str, Names] = {}
    """The same for groups."""


class Miss(StrEnum):
    """How an event failed to change a mind."""

    HAD_LEFT = "had-left"
    ELSEWHERE = "elsewhere"
    DISTRACTED = "distracted"
    NOT_A_WITNESS = "not-a-witness"
    NOT_A_HEARER = "not-a-hearer"
    UNSEEN_WATCHER = "unseen-watcher"
    DISTRUSTED = "distrusted"
    SAW_BETTER = "saw-better"
    PAIRWISE = "pairwise"
    OUTWEIGHED = "outweighed"
    FORGOTTEN = "forgotten"
    UNREAD = "unread"
    ASKED = "asked"


Deed = tuple[str, str, str | None]
"""Who, what kind of act, and its target, as a prediction would name them."""


class Stage(Protocol):
    """A scenario as it stands when an event arrives."""

    def is_agent(self, name: str) -> bool: ...
    def is_place(self, name: str) -> bool: ...
    def is_container(self, name: str) -> bool: ...
    def containers(self) -> Iterable[str]: ...
    def holder_of(self, name: str) -> str | None: ...
    def place_of(self, name: str) -> str | None: ...
    def where_is(self, agent: str) -> str | None: ...
    def audience(self, event: "Event", place: str | None, also: str | None = None) -> Audience: ...
    def require_in(self, agent: str, field: str, place: str | None) -> str: ...
    def refuse_cycle(self, thing: str, holder: str, field: str) -> None: ...
    def refuse_groups(self, field: str, names: Iterable[str]) -> None: ...


class Wording(Protocol):
    """A scenario's names and propositions as parts of sentences."""

    def name(self, name: str) -> Person | Thing: ...
    def clause(self, proposition: Proposition) -> Text: ...
    def topic(self, subject: str, predicate: str) -> Text: ...
    def formula(self, formula: Formula) -> Text: ...
    def held(self, chain: Chain, proposition: Proposition) -> Text: ...


class Event(Item, frozen=True, kw_only=True):
    secretly: Names = ()
    distracted: Names = ()
    witnesses: Names | None = None

    moves_agents: ClassVar[bool] = False
    """It is about who is where, and so cannot be placed in the past."""
    is_conduct: ClassVar[bool] = False
    """It has no topic, and onlookers read its actors' goals from it."""
    is_talk: ClassVar[bool] = False
    """It is about messages, and by itself bears on no belief."""
    names_the_very_holder: ClassVar[bool] = False
    """Its `fact` about a location rules out every other holder, those inside that one too."""
    is_about_variables: ClassVar[bool] = False
    """Its effect is on the possible worlds, and minds/worlds/steps.py has it."""

    # Checks and audience

    def stage(self, stage: Stage) -> Staging:
        """Raise `ImpossibleEventError` unless it can happen, and fix who is there."""
        raise NotImplementedError

    def actors(self) -> Names:
        """Those who take part, and so are present whoever else is."""
        return ()

    def agents(self) -> Names:
        return self.actors() + self.secretly + self.distracted + (self.witnesses or ())

    @property
    def rests_on(self) -> Names:
        """The ids of the items without which it does not count."""
        return ()

    @property
    def hearers(self) -> Names | None:
        """Those whom it addresses by name, if it does."""
        return None

    @property
    def is_public(self) -> bool:
        """Every agent learns that it happened, wherever they are."""
        return False

    @property
    def names_its_audience(self) -> bool:
        return self.witnesses is not None or self.hearers is not None

    @property
    def may_come_late(self) -> bool:
        """Whether it can be dated before the last event."""
        return self.names_its_audience and not self.moves_agents

    def is_missed_by(self, agent: str) -> bool:
        """Whether somebody who is present does not perceive it."""
        return agent in self.distracted

    def is_act_of(self, agent: str) -> bool:
        """Whether the agent alone brings it about."""
        return set(self.actors()) == {agent}

    def shows_nothing_to(self, agent: str) -> bool:
        """Whether the agent could suppose it, and learn nothing of what really is so."""
        return False

    # Effect

    @property
    def topic(self) -> str | None:
        """The subject under which it is filed. One without is read for every subject."""
        return None

    @property
    def fact(self) -> Proposition | None:
        """What it makes so, before the eyes of its audience."""
        return None

    @property
    def claim(self) -> Proposition | None:
        """What it tells its audience, whether that is so or not."""
        return None

    @property
    def impression(self) -> Proposition | None:
        """What its audience perceives, whether that is so or not."""
        return None

    @property
    def forgotten_by(self) -> Names:
        """Those who lose what they held on its topic."""
        return ()

    @property
    def only_viewers(self) -> Names | None:
        """Those who alone see what it `opens_to_view`, if not all its audience does."""
        return None

    @property
    def shown_holder(self) -> str | None:
        """A holder of which the audience sees where it stands."""
        return None

    @property
    def declared_place(self) -> str | None:
        """A name that it shows to be a place."""
        return None

    def opens_to_view(self, staging: Staging) -> Iterable[str]:
        """The places and containers whose content its audience sees."""
        return staging.arrivals.values()

    def outcomes(self) -> tuple[Proposition, ...]:
        """All that is so afterwards, for those who plan with it."""
        return (self.fact,) if self.fact else ()

    def deeds(self, present: Iterable[str]) -> list[Deed]:
        return []

    # Wording

    def words(self, wording: Wording, hearer: str | None = None) -> Text:
        """`Anne moved the marble to the box`. Of its hearers, it names only one that is given."""
        raise NotImplementedError

    def words_of_witness(self, who: Person, wording: Wording) -> Text:
        """That somebody saw its `fact` come about."""
        assert self.fact
        return Text("{who} saw that {claim}", who=who, claim=wording.clause(self.fact))

    def left_out(self, who: Person, happening: Text) -> tuple[Miss, Text]:
        """Why it did not reach somebody, where it names its audience."""
        text = Text("{who} was not among the witnesses when {event}", who=who, event=happening)
        return Miss.NOT_A_WITNESS, text

    def as_seen_from(self, places: Collection[str | None], staging: Staging) -> "Event":
        """As much of it as somebody saw who took no part, and stood in these places."""
        return self

    def roles(self, act: str) -> Mapping[str, tuple[Value | None, ...]] | None:
        """Its names by their parts in a story's clause, if the clause's act can tell of it."""
        return None


class Statement(Event, frozen=True, kw_only=True):
    """An event that carries a proposition."""

    subject: str
    object: Value
    predicate: str = LOCATED_IN
    negated: bool = False
    confidence: Fraction = 1.0
    unit: str | None = None
    datatype: str | None = None
    language: str | None = None
    """With either of these, the object is the text of an RDF literal."""

    @property
    def proposition(self) -> Proposition:
        claim = self.subject, self.predicate, self.object, self.negated
        if self.unit or self.datatype or self.language:
            return Proposition.typed(*claim, self.unit, self.datatype, self.language)
        return Proposition(*claim)

    @property
    def topic(self) -> str:
        return self.subject


def stage_speech(event: Event, speaker: str, stage: Stage) -> Staging:
    """Before those whom it names, or else before all in the speaker's place."""
    stage.refuse_groups("speaker", (speaker,))
    if event.names_its_audience:
        return Staging(stage.audience(event, None))
    place = stage.where_is(speaker)
    if place is None:
        fix = "Name the hearers in `to`, or let the speaker enter a place first."
        refuse("is in no place, so nobody can hear", "speaker", speaker, fix)
    return Staging(stage.audience(event, place))


def refuse(problem: str, field: str, value: str, fix: str) -> NoReturn:
    raise ImpossibleEventError(problem, field=field, value=value, fix=fix)
