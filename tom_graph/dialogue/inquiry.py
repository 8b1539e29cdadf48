"""Answering a question that was put in words."""

import re
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from functools import partial

from msgspec.structs import replace

from tom_graph.engine.scope import Scope, When
from tom_graph.events.event import Event
from tom_graph.language.stories.claims import DISCUSSED, attribute_of, propositions_of
from tom_graph.language.stories.patterns import Slots, unreadable
from tom_graph.language.stories.questions import QUESTIONS, read_question
from tom_graph.language.stories.words import words_of
from tom_graph.mind import Mind
from tom_graph.minds.spellings import folded
from tom_graph.questions.answers import Answer
from tom_graph.values.errors import InputError, UnknownNameError, did_you_mean
from tom_graph.values.items import Item
from tom_graph.values.meaning import Value, value_text
from tom_graph.values.names import Chain, chain_of
from tom_graph.values.terms import IS, LOCATED_IN, Proposition, Status

_ARTICLE = re.compile(r"^(the|an?) ")
_TIME = re.compile(r"(start(ing)? )?(day|weekday|date|time|hour|week|month|year)|start|when")
_NEARLY = 0.8


class Vocabulary:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._scenario = scope.reasoner().scenario

    def agent(self, name: str) -> str:
        """An unknown one is left for the mind to refuse."""
        scenario = self._scenario
        if own := scenario.clearance.agent:
            return name if name == own else self.find(name) or name
        return name if scenario.is_agent(name) else _only_match(name, scenario.agents()) or name

    def find(self, name: str) -> str | None:
        """The scenario's spelling of any name."""
        scenario = self._scenario
        if scenario.clearance.sees_reality and (
            scenario.subject(name).matters or scenario.is_agent(name)
        ):
            return name
        return _only_match(name, self._names_that(partial(filter, partial(same_name, name))))

    def has(self, name: str) -> bool:
        return self.find(name) is not None

    def thing(self, name: str) -> str:
        """An unheard-of name stands, unless it looks like a slip of the pen."""
        if found := self.find(name):
            return found
        if near := self._names_that(partial(_close_to, name)):
            raise UnknownNameError(
                "the scenario has no such name",
                field="question",
                value=name,
                fix=did_you_mean(name, near),
            )
        return name

    def time_of(self, subject: str, mind: Mind) -> str:
        """The predicate that "when" asks for."""
        if not self._scenario.clearance.sees_reality:
            had = {answer.predicate for answer in mind.beliefs() if answer.subject == subject}
        else:
            had = {
                slot[1]
                for slot in self._scope.reasoner_of(mind.chain).minds.slots(
                    subject, chain=mind.chain
                )
            }
        times = {name for name in had if _TIME.fullmatch(_folded(name))}
        if len(times) == 1 or not had:
            return next(iter(times), "time")
        raise InputError(
            f"it is not clear which predicate of {subject!r} is its time",
            field="question",
            fix=f"Ask for one of these: {', '.join(sorted(times or had))}.",
        )

    def _names_that(self, fitting: Callable[[set[str]], Iterable[str]]) -> set[str]:
        scenario = self._scenario
        if agent := scenario.clearance.agent:
            # What else exists is not theirs to learn from a match or a hint.
            held = Mind(self._scope, (agent,)).beliefs()
            values = (value for answer in held for value in answer.values if isinstance(value, str))
            return set(fitting({agent, *(answer.subject for answer in held), *values}))
        holders = scenario.declarations.places.union(scenario.declarations.containers)
        return scenario.names_that(fitting).union(fitting(holders))


def same_name(one: str, other: str) -> bool:
    return _folded(one) == _folded(other)


def _close_to(name: str, names: set[str]) -> list[str]:
    folds = {other: _folded(other) for other in names}
    close = set(get_close_matches(_folded(name), folds.values(), len(folds) or 1, _NEARLY))
    return [other for other, fold in folds.items() if fold in close]


def _folded(name: str) -> str:
    return folded(_ARTICLE.sub("", name.casefold().replace("_", " ").replace("\u2019", "'")))


def _only_match(name: str, names: Collection[str]) -> str | None:
    if name in names:
        return name
    matches = sorted(other for other in names if same_name(name, other))
    if len(matches) > 1:
        fix = f"Write {' or '.join(map(repr, matches))}."
        raise InputError("fits several names", field="question", value=name, fix=fix)
    return matches[0] if matches else None


class Inquiry:
    """Has a method `_ask_<act>` for each act in the table of questions."""

    def __init__(self, scope: Scope, text: str, frame: Chain = (), at: When | None = None) -> None:
        """`frame` is the mind that answers; by default, reality."""
        self._scope = scope
        self._question = question = read_question(text)
        self._slots = slots = question.slots
        self._at = at
        if at is not None and (question.event or self._word("when")):
            raise InputError("the question has a time of its own", field="at", fix="Give just one.")
        self._reasoner = scope.reasoner()
        self._vocabulary = vocabulary = Vocabulary(scope)
        if question.loose and not all(map(vocabulary.has, _names(slots, "what"))):
            raise unreadable("question", QUESTIONS, words_of(text))
        if len(slots.get("what", ())) > 1:
            raise InputError("asks about several things", field="question", fix="Ask about each.")
        owners = [name.removesuffix("'s") for name in _names(slots, "whom")]
        asked = map(vocabulary.agent, _names(slots, "mind") + owners)
        self._mind = Mind(scope, chain_of((*frame, *asked)))

    def answer(self) -> Answer:
        answer: Answer = getattr(self, f"_ask_{self._question.act}")()
        return answer

    def _word(self, slot: str) -> str:
        return "".join(_names(self._slots, slot))

    def _ask_where(self) -> Answer:
        return self._when_asked(self._vocabulary.thing(self._word("what")), LOCATED_IN)

    def _ask_what(self) -> Answer:
        if "time" in self._slots:
            subject = self._vocabulary.thing(self._word("what"))
            return self._when_asked(subject, self._vocabulary.time_of(subject, self._mind))
        subject, predicate = attribute_of(self._word("what"), self._vocabulary.has)
        subject = self._vocabulary.thing(subject)
        return self._when_asked(subject, self._predicate(subject, predicate))

    def _ask_contents(self) -> Answer:
        """Its status is the worst of theirs, and its proof that of the same one."""
        holder, scenario = self._vocabulary.thing(self._word("holder")), self._reasoner.scenario
        things = sorted(scenario.selection.contents(scenario.key, holder))
        answers = [self._mind.about(thing, LOCATED_IN, at=self._at) for thing in things]
        inside = [answer for answer in answers if holder in answer.values]
        if not inside:
            return self._mind.about(holder, "contains", at=self._at)
        names = tuple(answer.subject for answer in inside)
        worst = max(
            inside,
            key=lambda answer: (
                answer.status is Status.FALSE_BELIEF,
                answer.status is not Status.KNOWN,
            ),
        )
        return replace(worst, value=None if names[1:] else names[0], values=names, is_verdict=True)

    def _predicate(self, subject: str, asked: str) -> str | None:
        """The scenario's spelling; none where the question leaves the predicate open."""
        if not self._reasoner.scenario.clearance.sees_reality:
            return None if asked == IS else asked
        predicates = self._predicates(subject)
        if asked in predicates:
            return asked
        fallback = None if asked == IS else asked
        return next((other for other in predicates if same_name(asked, other)), fallback)

    def _predicates(self, subject: str) -> list[str]:
        return [slot[1] for slot in self._reasoner.minds.slots(subject, chain=self._mind.chain)]

    def _when_asked(self, subject: str, predicate: str | None) -> Answer:
        mind, when = self._mind, self._word("when")
        if self._question.event:
            event = self._event_id(*self._question.event)
            at, before = (event, None) if when == "after" else (None, event)
            return self._at_level(mind.about(subject, predicate, at=at, before=before))
        for change in mind.history(subject, predicate) if when else ():
            if (answer := self._at_level(change.answer)).values:
                return answer
        return self._at_level(mind.about(subject, predicate, at=self._at))

    def _at_level(self, answer: Answer) -> Answer:
        """The room or the container that was asked for, by the mind's own containment."""
        level = self._word("level")
        if not level:
            return answer
        places = self._reasoner.scenario.declarations.places
        found: dict[str, None] = {}
        for holder in map(value_text, answer.values):
            around = self._reasoner.minds.enclosing(holder, answer.asking.instant, answer.mind)
            fitting = (h for h in (holder, *around) if (h in places) != (level == "container"))
            if name := next(fitting, None):
                found[name] = None
        if not found and level != "container":
            # One can be told the room, and not know that the box is there.
            slot = answer.subject, LOCATED_IN, ""
            held = self._reasoner.minds.beliefs(answer.mind, slot, answer.asking.instant)
            found = {s.value: None for s in held if s.value in places and not s.negated}
        value = next(iter(found)) if len(found) == 1 else None
        return replace(answer, value=value, values=tuple(found))

    def _event_id(self, act: str, slots: Slots) -> str:
        scenario = self._reasoner.scenario
        for entry in scenario.selection.latest_first(scenario.key):
            if _tells_of(act, slots, entry.item) and self._reasoner.find(entry.id):
                return entry.id
        raise InputError(
            "the scenario has no such event",
            field="question",
            value=" ".join(_names(self._slots, "rest")),
            fix="Name an entry, an exit, a move, a look or a claim, as the story tells it.",
        )

    def _ask_believes(self) -> Answer:
        holds, answer = self._belief()
        if not (holds or self._mind.chain or answer.values or answer.ruled_out):
            return answer
        return _verdict(answer, holds)

    def _ask_knows(self) -> Answer:
        holds, answer = self._belief()
        [claim] = propositions_of(self._slots, self._vocabulary.has)
        if holds and claim.negated and not answer.values:  # To rule a value out gives no status.
            return _verdict(answer, self._is_knowledge(answer) or self._knows(answer, claim.object))
        return _verdict(answer, holds and self._is_knowledge(answer))

    def _ask_knows_where(self) -> Answer:
        answer = self._ask_where()
        if answer.values or not answer.mind:
            return _verdict(answer, bool(answer.values) and self._is_knowledge(answer))
        return _verdict(answer, self._knows(answer))

    def _ask_knows_whether(self) -> Answer:
        [claim] = propositions_of(self._slots, self._vocabulary.has)
        answer = self._belief()[1]
        return _verdict(answer, self._knows(answer, claim.object))

    def _ask_knows_what(self) -> Answer:
        answer = self._ask_what()
        return _verdict(answer, self._knows(answer))

    def _knows(self, answer: Answer, value: Value | None = None) -> bool:
        """The matter's value, or else whether it is this one."""
        if not answer.mind:
            return False
        return self._mind.knows_whether(answer.subject, answer.predicate, value, at=self._at)

    def _is_knowledge(self, answer: Answer) -> bool:
        """In "Anne thinks that Sally knows", it is Anne who judges Sally's belief."""
        if len(answer.mind) == 1:
            return answer.status is Status.KNOWN
        judge = Mind(self._scope, answer.mind[:-1])
        claims = [Proposition(answer.subject, answer.predicate, v) for v in answer.values] or [
            Proposition(answer.subject, answer.predicate, v, True) for v in answer.ruled_out
        ]
        return all(self._believes(judge, claim)[0] for claim in claims)

    def _ask_knows_about(self) -> Answer:
        return _verdict(*self._heard_of_topic())

    def _ask_thinks_knows_about(self) -> Answer:
        return _verdict(*self._heard_of_topic(), "knows about it", "does not know about it")

    def _heard_of_topic(self) -> tuple[Answer, bool]:
        topic = self._vocabulary.thing(self._word("topic"))
        predicates = [DISCUSSED, *self._predicates(topic)]
        answers = [self._mind.about(topic, predicate, at=self._at) for predicate in predicates]
        answer = next((answer for answer in answers if answer.values), answers[0])
        return answer, bool(answer.values)

    def _belief(self) -> tuple[bool, Answer]:
        [claim] = propositions_of(self._slots, self._vocabulary.has)
        subject = self._vocabulary.thing(claim.subject)
        predicate = self._predicate(subject, claim.predicate) or IS
        value = claim.object
        if isinstance(value, str):
            held = self._mind.about(subject, predicate, at=self._at).values
            spelt = self._vocabulary.thing(value) if predicate == LOCATED_IN else value
            value = next((other for other in held if same_name(value_text(other), value)), spelt)
        return self._believes(self._mind, Proposition(subject, predicate, value, claim.negated))

    def _believes(self, mind: Mind, claim: Proposition) -> tuple[bool, Answer]:
        triple = claim.subject, claim.predicate, claim.object
        belief = mind.believes(*triple, negated=claim.negated, at=self._at)
        return belief.holds, belief.answer


def _verdict(answer: Answer, holds: bool, yes: str = "yes", no: str = "no") -> Answer:
    """A yes or a no, with the status and the reasons of the stance behind it."""
    word = yes if holds else no
    return replace(answer, value=word, values=(word,), is_verdict=True)


def _names(slots: Slots, slot: str) -> list[str]:
    return [mention.name for mention in slots.get(slot, ())]


def _tells_of(act: str, slots: Slots, item: Item) -> bool:
    """Whether a clause describes an item: each name in it has the same part there."""
    parts = item.roles(act) if isinstance(item, Event) else None
    return parts is not None and all(
        any(same_name(name, str(other)) for other in names)
        for slot, names in parts.items()
        for name in _names(slots, slot)
    )
