"""Turns a story's clauses into events and declarations."""

from collections.abc import Iterator

from tom_graph.language.stories.claims import attitudes_in, propositions_of, record_of
from tom_graph.language.stories.clauses import Clause, clauses_of, resolved
from tom_graph.language.stories.conventions import Conventions, conventions_named
from tom_graph.language.stories.formulas import ABOUT_VARIABLES, items_about_variables
from tom_graph.language.stories.stage import HANDLING, Cast, Items, Known, Stage
from tom_graph.values.errors import ImpossibleEventError, InputError
from tom_graph.values.literals import number_or_text
from tom_graph.values.policy import Policy
from tom_graph.values.terms import IS, LOCATED_IN, Json, Proposition

_TRUSTED = Policy().default_trust
_DISTRUSTED = 0.2
_FAINT = 0.4
_UNNAMED_PLACE = "room"


def read_story(
    text: str, name: str, conventions: str | None, known: Known
) -> Iterator[tuple[str, Json]]:
    """The items that a story tells of, each with its place in the text."""
    settings = conventions_named(conventions)
    story = resolved(clauses_of(text, name, settings))
    if not story:
        raise InputError("holds no sentences", where=name)
    narrator = Narrator(Cast(story, settings, known), settings, known)
    for item in narrator.opening(story):
        yield story[0].where, item
    for clause in story:
        try:
            for item in narrator.items_of(clause):
                yield clause.where, item
        except InputError as error:
            raise error.at(clause.where) from None


class Narrator:
    """Has a method `_on_<act>` for each act in the table of forms."""

    def __init__(self, cast: Cast, conventions: Conventions, known: Known) -> None:
        self._cast = cast
        self._conventions = conventions
        self._known = known
        self._stage = Stage(cast, conventions, known)
        self._many_valued: set[str] = set()
        self._asleep: set[str] = set()

    def opening(self, story: list[Clause]) -> Items:
        if self._conventions.policy:
            yield {"declare": "policy", **self._conventions.policy}
        if present := self._there_from_the_start(story):
            left = (clause.name("place") for clause in story if clause.act == "leave")
            yield from self._stage.enter(present, next(filter(None, left), _UNNAMED_PLACE))

    def _there_from_the_start(self, story: list[Clause]) -> list[str]:
        """Who is there, if a story opens in mid-scene: "Sally hides a marble and leaves"."""
        first_acts: dict[str, str] = {}
        for clause in story:
            arrives = clause.states_a_location
            if arrives or clause.act in (*HANDLING, "enter", "leave", "go_home", "sleep"):
                for name in clause.names("what" if arrives else "who"):
                    if self._cast.is_agent(name):
                        first_acts.setdefault(name, "enter" if arrives else clause.act)
        if next(iter(first_acts.values()), None) not in HANDLING:
            return []
        if any(map(self._known.is_agent, first_acts)) or all(
            c.act not in ("leave", "go_home", "sleep") for c in story
        ):
            return []
        return [name for name, act in first_acts.items() if act != "enter"]

    def items_of(self, clause: Clause) -> Items:
        if clause.act in ABOUT_VARIABLES:
            yield from items_about_variables(clause, self._cast.has)
            return
        audience: dict[str, list[str]] = {"witnesses": []} if "secretly" in clause.slots else {}
        for qualifier in clause.qualifiers:
            audience.setdefault(qualifier.act, []).extend(qualifier.names("who"))
        if clause.act in (*HANDLING, "have", "leave"):
            self._stage.scene = self._known.place_of(clause.name("who")) or self._stage.scene
        if "all" in clause.slots and self._cast.continues_a_scenario:
            problem = "the scenario may have more people than this story names"
            raise InputError(problem, value=clause.name("all"), fix="Name them.")
        happened = False
        for item in getattr(self, f"_on_{clause.act}")(clause):
            happened |= "event" in item
            yield self._without_sleepers(item | audience) if "event" in item else item
        for part in (clause, *clause.qualifiers):
            self._stage.named.update(*map(part.names, part.slots))
        if audience and not happened:
            raise InputError(
                "nothing happens here for anybody to see or miss",
                fix="Say who perceived an event just after that event.",
            )

    def _without_sleepers(self, event: Json) -> Json:
        """Everybody can see that a sleeper takes nothing in, so they are in no audience."""
        if not self._asleep or "witnesses" in event or ("to" in event and event["event"] == "tell"):
            return event
        actor = event.get("by") or event.get("speaker") or next(iter(event.get("who", ())), "")
        self._asleep -= {actor, *event.get("who", ())}  # Whoever acts has woken.
        arrives = event.get("place") if event["event"] == "enter" else None
        place = arrives or (actor and self._known.place_of(actor)) or self._stage.scene
        there = [
            agent for agent in self._cast.agents if place and self._known.place_of(agent) == place
        ]
        if self._asleep.isdisjoint(there) or event["event"] in ("observe", "unlearn"):
            return event
        return event | {"witnesses": [agent for agent in there if agent not in self._asleep]}

    def _on_sleep(self, clause: Clause) -> Items:
        for agent in clause.names("who"):
            yield _statement("set", Proposition(agent, IS, "asleep")) | {"by": agent}
            self._asleep.add(agent)

    def _on_wake(self, clause: Clause) -> Items:
        for agent in clause.names("who"):
            yield _statement("set", Proposition(agent, IS, "awake")) | {"by": agent}
            if place := self._known.place_of(agent):
                yield {"event": "look", "who": [agent], "into": place}

    def _on_eat(self, clause: Clause) -> Items:
        yield from self._on_take(clause)
        for thing in clause.names("what"):
            yield _statement("set", Proposition(thing, IS, "eaten")) | {"by": clause.name("who")}

    def _on_go_home(self, clause: Clause) -> Items:
        who = clause.names("who")
        is_shared = self._cast.is_place("home")
        yield from self._stage.enter(who, "home" if is_shared else f"{who[0]}'s home")

    def _wear(self, clause: Clause) -> Items:
        """A pocket goes wherever its owner does."""
        holder, wearer = clause.name("holder"), clause.name("wearer")
        if wearer and self._known.holder_of(holder) is None:
            yield from self._stage.agent(wearer)
            yield from self._stage.container(holder, None)
            yield {"event": "move", "what": holder, "to": wearer, "by": wearer}

    def _on_enter(self, clause: Clause) -> Items:
        who = clause.names("who") or self._stage.everyone_outside(clause.name("place"))
        place = clause.name("place") or self._stage.last_left.get(who[0]) or self._stage.scene
        if not place:
            raise InputError(f"it is not clear where {who[0]} goes", fix="Name the place.")
        yield from self._stage.enter(who, place)

    def _on_leave(self, clause: Clause) -> Items:
        place = clause.name("place")
        yield self._stage.leave(clause.names("who") or self._stage.everyone_in(place), place)

    def _on_away(self, clause: Clause) -> Items:
        for agent in clause.names("who"):
            place, left = self._known.place_of(agent), self._stage.last_left.get(agent)
            if place and left in (None, place):
                yield self._stage.leave([agent], place)

    def _on_stay(self, clause: Clause) -> Items:
        place = clause.name("place")
        for agent in clause.names("who"):
            if place and self._known.place_of(agent) != place:
                raise ImpossibleEventError(
                    f"{agent} is not known to be in {place}, so cannot stay there"
                )
            yield from self._stage.agent(agent)

    def _on_move(self, clause: Clause) -> Items:
        holder = clause.name("holder")
        yield from self._wear(clause)
        yield from self._stage.holder(holder, clause.name("place"), "on" in clause.slots)
        yield from self._moves(clause, holder)

    _on_carry = _on_move

    def _on_take(self, clause: Clause) -> Items:
        yield from self._stage.agent(_only(clause, "who"))
        yield from self._moves(clause, clause.name("who"))

    def _on_give(self, clause: Clause) -> Items:
        yield from self._stage.agent(_only(clause, "whom"))
        yield from self._moves(clause, clause.name("whom"))

    def _on_drop(self, clause: Clause) -> Items:
        place = self._known.place_of(clause.name("who"))
        if not place:
            raise ImpossibleEventError(f"{clause.name('who')} is in no place to put it down in")
        yield from self._moves(clause, place)

    def _moves(self, clause: Clause, holder: str) -> Items:
        mover, source = _only(clause, "who"), clause.name("source")
        origin = self._known.place_of(mover)
        for thing in clause.names("what"):
            if source:
                yield from self._find(thing, source)
            yield {"event": "move", "what": thing, "to": holder, "by": mover}
        self._stage.scene = self._known.place_of(mover) or self._stage.scene
        if origin and origin != self._stage.scene:
            self._stage.last_left[mover] = origin

    def _find(self, thing: str, source: str) -> Items:
        holder = self._known.holder_of(thing)
        if holder is None:
            yield from self._stage.holder(source)
            yield {"event": "move", "what": thing, "to": source}
        elif source not in (holder, self._known.holder_of(holder), self._known.place_of(thing)):
            raise ImpossibleEventError(f"{thing} is in {holder}, not in {source}")

    def _on_have(self, clause: Clause) -> Items:
        owner = _only(clause, "who")
        yield from self._stage.agent(owner)
        for thing in clause.names("what"):
            if self._cast.is_container(thing):
                yield from self._stage.holder(thing)
            elif self._known.holder_of(thing) not in (None, owner):
                raise ImpossibleEventError(
                    f"{thing} is in {self._known.holder_of(thing)}",
                    fix=f'Write "{owner} took the {thing}" or "{owner} owns the {thing}".',
                )
            else:
                yield {"event": "move", "what": thing, "to": owner, "by": owner}

    def _on_look(self, clause: Clause) -> Items:
        yield from self._stage.holder(clause.name("holder"))
        look = {"event": "look", "who": clause.names("who"), "into": clause.name("holder")}
        yield look | {"privately": True} if "peeked" in clause.slots else look

    def _on_observe(self, clause: Clause) -> Items:
        confidence = {"confidence": _FAINT} if "faintly" in clause.slots else {}
        for claim in propositions_of(clause.slots, self._cast.has):
            yield _statement("observe", claim) | {"who": clause.names("who")} | confidence

    def _on_unlearn(self, clause: Clause) -> Items:
        for subject in clause.names("what"):
            yield {"event": "unlearn", "who": clause.names("who"), "subject": subject}

    def _on_change(self, clause: Clause) -> Items:
        thing, verb = clause.name("holder"), clause.name("changed")
        state = "open" if "open" in verb else "locked" if "lock" in verb else "closed"
        yield _statement("set", Proposition(thing, IS, state)) | {"by": _only(clause, "who")}
        if state == "open" and self._cast.is_container(thing):
            yield from self._on_look(clause)

    def _on_assign(self, clause: Clause) -> Items:
        for claim in propositions_of(clause.slots, self._cast.has):
            yield _statement("set", claim) | {"by": _only(clause, "who")}

    def _on_state(self, clause: Clause) -> Items:
        if clause.states_a_location:
            yield from self._locate(clause)
            return
        for claim in propositions_of(clause.slots, self._cast.has):
            if "feels" in clause.slots:
                yield from self._personal(claim)
            elif self._known.place_of(claim.subject):
                yield _statement("set", claim)
            else:
                yield _statement("set", claim) | {"witnesses": self._stage.present()}

    def _locate(self, clause: Clause) -> Items:
        holder, names, known = clause.name("holder"), clause.names("what"), self._known
        yield from self._wear(clause)
        if people := [name for name in names if self._cast.is_agent(name)]:
            yield from self._stage.enter(people, holder)
        for thing in names:
            if self._cast.is_agent(thing):
                continue
            if self._conventions.things_start_near_mover and thing in self._cast.first_handler:
                self._stage.scene = known.place_of(self._cast.first_handler[thing])
            yield from self._stage.holder(holder, surface="on" in clause.slots)
            if self._cast.is_container(thing) and not known.is_container(thing):
                yield from self._stage.container(thing, known.place_of(holder) or None)
            # "In the kitchen" takes nothing out of the box that stands there.
            elif known.place_of(thing) == holder != known.holder_of(thing):
                continue
            yield {"event": "move", "what": thing, "to": holder}

    def _on_present(self, clause: Clause) -> Items:
        for thing in clause.names("what"):
            if self._cast.is_container(thing):
                yield from self._stage.holder(thing)
            elif self._stage.scene:
                yield {"event": "move", "what": thing, "to": self._stage.scene}
            else:
                raise InputError(f"it is not clear where {thing} is", fix="Name the place.")

    def _on_saw(self, clause: Clause) -> Items:
        for agent in clause.names("who"):
            thing, place = clause.name("value"), self._known.place_of(agent)
            yield from self._personal(Proposition(agent, clause.act, thing))
            if clause.act == "saw" and place:
                where = (
                    self._known.holder_of(thing) if self._known.place_of(thing) == place else place
                )
                yield _statement("observe", Proposition(thing, LOCATED_IN, where or place)) | {
                    "who": [agent]
                }

    _on_lost = _on_saw

    def _personal(self, claim: Proposition) -> Items:
        """A fact about somebody, which only they know."""
        yield from self._declare_many(claim.predicate)
        yield _statement("set", claim) | {"witnesses": [claim.subject]}

    def _declare_many(self, predicate: str) -> Items:
        if predicate not in self._many_valued:
            self._many_valued.add(predicate)
            yield {"declare": "predicate", "name": predicate, "values": "many"}

    def _on_tell(self, clause: Clause) -> Items:
        speaker, hearers = _only(clause, "who"), clause.names("whom")
        if not hearers and self._conventions.everyone_hears:
            hearers = [agent for agent in self._cast.agents if agent != speaker]
        if self._conventions.trust_by_exit:
            for hearer in hearers:
                trusts = self._stage.saw_last_room_later(speaker, hearer)
                yield _trust(hearer, speaker, _TRUSTED if trusts else _DISTRUSTED)
        fields: Json = {"speaker": speaker}
        if hearers:
            fields["to"] = hearers
        if "mind" in clause.slots:
            fields["mind"] = clause.names("mind")
        if "lied" in clause.slots or "honestly" in clause.slots:
            fields["sincere"] = "honestly" in clause.slots
        elif self._conventions.claims_are_not_meant:
            fields["sincere"] = False
        if "news" in clause.slots or "moved" in clause.slots:
            fields["news"] = True
        for claim in propositions_of(clause.slots, self._cast.has):
            if "feels" in clause.slots:
                yield from self._declare_many(claim.predicate)
            yield _statement("tell", claim) | fields

    def _on_think(self, clause: Clause) -> Items:
        for claim in propositions_of(clause.slots, self._cast.has):
            if "feels" in clause.slots:
                yield from self._declare_many(claim.predicate)
            for agent in clause.names("who"):
                yield record_of(claim, [agent, *clause.names("mind")])

    def _on_trust(self, clause: Clause) -> Items:
        level = _TRUSTED if clause.act == "trust" else _DISTRUSTED
        for hearer in clause.names("who"):
            for speaker in clause.names("whom"):
                yield _trust(hearer, speaker, float(clause.name("number") or level))

    _on_distrust = _on_trust

    def _on_want(self, clause: Clause) -> Items:
        yield from attitudes_in(clause, self._cast.has)

    _on_want_place = _on_want_knowledge = _on_want_state = _on_want_look = _on_want

    def _on_place(self, clause: Clause) -> Items:
        for name in clause.names("what"):
            yield from self._stage.place(name)

    def _on_agent(self, clause: Clause) -> Items:
        for name in clause.names("who"):
            yield from self._stage.agent(name)

    def _on_container(self, clause: Clause) -> Items:
        for name in clause.names("what"):
            place = clause.name("place") or self._known.place_of(name)
            yield from self._stage.container(name, place, "clear" not in clause.slots)

    def _on_group(self, clause: Clause) -> Items:
        yield {"declare": "group", "name": clause.name("value"), "members": clause.names("whom")}

    def _on_many(self, clause: Clause) -> Items:
        yield {"declare": "predicate", "name": _opening_word(clause, "value"), "values": clause.act}

    _on_one = _on_many

    def _on_changes(self, clause: Clause) -> Items:
        name, changes = _opening_word(clause, "value"), "never" not in clause.slots
        yield {"declare": "predicate", "name": name, "changes": changes}

    def _on_exclusive(self, clause: Clause) -> Items:
        values = clause.names("what")
        if values[-1].islower():
            values[0] = _opening_word(clause, "what")
        yield {"declare": "exclusive", "values": [*map(number_or_text, values)]}


def _only(clause: Clause, slot: str) -> str:
    names = clause.names(slot)
    if len(names) > 1:
        raise InputError("only one agent can do this", value=names, fix="Name one of them.")
    return names[0]


def _opening_word(clause: Clause, slot: str) -> str:
    """A common word that may owe its capital to the start of the sentence."""
    name = clause.name(slot)
    return name.lower() if name == name.capitalize() else name


def _statement(event: str, claim: Proposition) -> Json:
    item: Json = {"event": event, "subject": claim.subject, "object": claim.object}
    if claim.predicate != LOCATED_IN:
        item["predicate"] = claim.predicate
    return item | {"negated": True} if claim.negated else item


def _trust(hearer: str, speaker: str, level: float) -> Json:
    return {"declare": "trust", "hearer": hearer, "speaker": speaker, "level": level}
