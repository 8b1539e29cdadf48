"""Fitting what may be said to what the user believes."""

from tom_graph.dialogue.discretion import Discretion, Reading
from tom_graph.events.set import Set
from tom_graph.formats.mpai_types.ur_input import Assertion, Mention, Response
from tom_graph.language.phrases import Phrases, sentence
from tom_graph.values.aims import HAS
from tom_graph.values.meaning import value_text
from tom_graph.values.names import chain_of
from tom_graph.values.terms import LOCATED_IN, Proposition, Status
from tom_graph.values.text import Text


def silence() -> tuple[Response, list[Text]]:
    """True whether there is nothing to tell or something to keep, so it cannot tell them apart."""
    return Response(), [Text("I have no information for you on that.")]


def compose(discretion: Discretion, user: str) -> tuple[Response, list[Text]]:
    parts = [_Part(discretion, user, reading) for reading in discretion.readings]
    if not parts:
        return silence()
    news = [part for part in parts if not part.is_known]
    response = Response(
        mentions=tuple(dict.fromkeys(each for part in parts for each in part.mentions())),
        temporal_cue="past" if discretion.readings[0].is_past else "now",
        update_focus=any(part.is_told and part.is_certain for part in news),
        modify_user_state=any(part.is_told for part in news),
        trigger_scene_change=any(part.leads_elsewhere() for part in news),
    )
    return response, [text for part in parts for text in part.sentences()]


class _Part:
    """What is said of one subject and predicate."""

    def __init__(self, discretion: Discretion, user: str, reading: Reading) -> None:
        self._discretion = discretion
        self._user = user
        self._reading = reading
        self._reply = reply = reading.reply
        self._scenario = scenario = discretion.open.scenario
        self._phrases = Phrases(scenario)

        # The status is no guide to confidence: a speaker who is wrong sounds like one who is right.
        confidence, least = self._confidence(), scenario.declarations.policy.min_confidence
        is_uncertain = reply.status is Status.UNCERTAIN
        self.is_certain = confidence >= least and not is_uncertain
        self._is_divided = (
            is_uncertain
            and bool(reply.values)
            and reply.value is None
            and (confidence >= least or scenario.clashes(reading.slot).single_valued)
        )
        self.is_told = not (self._is_divided or reading.is_past or reading.is_bare)
        """The user can be taken to believe it afterwards."""
        self._assertion = Assertion(
            reply.predicate,
            reply.values,
            reply.ruled_out if self._is_divided or not reply.values else (),
            reading.asked,
            confidence if self.is_certain or confidence < least else least / 2,
            discretion.is_private(reading),
        )
        self._claims = self._assertion.claims(reply.subject)
        self.is_known, self._mistakes = self._against_the_user() if self.is_told else (False, [])

    def sentences(self) -> list[Text]:
        reading, claims = self._reading, self._clauses(self._claims)
        verdict = reading.verdict if self.is_certain or reading.is_bare else None
        said = [] if verdict is None else [Text("Yes.") if verdict else Text("No.")]
        if reading.is_bare:
            return said
        if self._mistakes:
            said.append(Text("You may think that {claim}.", claim=self._clauses(self._mistakes)))
        if reading.is_past:
            said.append(Text("This is how things stood then."))
        if self._is_divided:
            accounts = tuple(Text("one has it that {claim}", claim=claim) for claim in claims)
            main = Text("I am not sure, as the accounts differ: {accounts}.", accounts=accounts)
        elif not self.is_certain:
            main = Text("I am not sure, but it may be that {claim}.", claim=claims)
        elif self._is_hearsay():
            main = Text("I have been told that {claim}.", claim=claims)
        elif self._mistakes:
            main = Text("In fact, {claim}.", claim=claims)
        elif said:
            return [*said, *map(sentence, claims)]
        elif self.is_known:
            main = Text("Indeed, {claim}.", claim=claims)
        else:
            main = Text("I can tell you that {claim}.", claim=claims)
        return [*said, main]

    def mentions(self) -> list[Mention]:
        reply, type_of = self._reply, self._type_of
        assertion = self._assertion if self.is_told else None
        found = [Mention(reply.subject, type_of(reply.subject), "subject", assertion)]
        found += [Mention(agent, "agent", "believer") for agent in self._reading.asked]
        are_names = reply.predicate in (LOCATED_IN, HAS)
        for role, claims in ("value", self._claims), ("mistaken", self._mistakes):
            for claim in () if self._reading.is_bare else claims:
                name = value_text(claim.object)
                part = "ruled-out" if claim.negated and role == "value" else role
                found.append(Mention(name, type_of(name) if are_names else "value", part))
        return found

    def leads_elsewhere(self) -> bool:
        """The thing is in a place other than the user's."""
        reading, places = self._reading, self._scenario.declarations.places
        if reading.asked or reading.slot[1] != LOCATED_IN or not (self.is_told and self.is_certain):
            return False
        holders = self._discretion.surroundings(reading) or ()
        here = self._discretion.open.minds.holder(self._user, reading.instant)
        return here not in holders and not places.isdisjoint(holders)

    def _against_the_user(self) -> tuple[bool, list[Proposition]]:
        """Whether they believe it all, and those of their beliefs that it contradicts."""
        reading, reasoner = self._reading, self._discretion.visible
        mind, now = chain_of((self._user, *reading.asked)), reasoner.scenario.now()
        held = reasoner.answerer.reply(mind, reading.slot, now)
        denials = () if held.values else tuple(set(held.ruled_out) & set(self._reply.values))
        beliefs = Assertion(held.predicate, held.values, denials).claims(held.subject)
        source = self._discretion.open.answerer
        mistakes = [
            belief
            for belief in beliefs
            if source.bearing_out(self._reply.mind, belief.negation(), reading.instant)
        ]
        believed = all(reasoner.answerer.bearing_out(mind, claim, now) for claim in self._claims)
        if believed and reading.by_containment:  # Asked for the room, they have the room right.
            return True, []
        return believed and not mistakes, mistakes

    def _confidence(self) -> float:
        """A fact has none of its own, but the event that stated it may have."""
        reply = self._reply
        entries = (
            () if reply.mind else [self._scenario.entries.find(e.source) for e in reply.evidence]
        )
        stated = [e.item.confidence for e in entries if e and isinstance(e.item, Set)]
        is_seen_absent = not (reply.values or reply.evidence or reply.confidence)
        return min([1.0 if is_seen_absent else reply.confidence, *stated])

    def _is_hearsay(self) -> bool:
        kinds = {evidence.type for evidence in self._reply.evidence}
        return not self._reading.asked and kinds == {"testimony"}

    def _clauses(self, claims: list[Proposition]) -> tuple[Text, ...]:
        return tuple(self._phrases.held(self._reading.asked, claim) for claim in claims)

    def _type_of(self, name: str) -> str:
        declarations = self._scenario.declarations
        if name in declarations.places:
            return "place"
        if name in declarations.containers:
            return "container"
        return "agent" if self._scenario.is_agent(name) else "thing"
