"""Deciding what may be said.

Every word comes from the scenario less all that the user may not hear. The rest has one power: to
turn an answer into silence, which is the same silence as when there is no answer.
"""

from collections.abc import Callable, Iterator

from msgspec import Struct

from tom_graph.engine.view import View
from tom_graph.events.event import Event
from tom_graph.events.tell import Tell
from tom_graph.formats.mpai_types.ur_input import Request
from tom_graph.journal import filing
from tom_graph.minds.clearance import Screen, is_confidence
from tom_graph.minds.stance import Basis, Ground
from tom_graph.planning.attitudes import directives_in_force, members
from tom_graph.planning.directives import requiring
from tom_graph.reasoning.answers import Reply
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.meaning import value_text
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import LOCATED_IN, Access, Proposition, Slot, Status
from tom_graph.values.time import Instant


class Reading(Struct, frozen=True, kw_only=True):
    """The answer to a request about one subject and predicate, in one view."""

    reply: Reply
    asked: Chain
    """Whose thoughts were asked about: the reply's mind, less the speaker."""
    instant: Instant
    is_past: bool = False
    verdict: bool | None = None
    """The yes or no."""
    is_bare: bool = False
    """The verdict is all that was asked for."""
    by_containment: bool = False
    """It may turn on where the subject's holders stand."""

    @property
    def slot(self) -> Slot:
        return self.reply.subject, self.reply.predicate, self.reply.qualifier

    def is_borne_out_by(self, other: "Reading") -> bool:
        """The other may hold more values, if they do not clash."""
        mine, theirs = self.reply, other.reply
        if (self.slot, self.verdict) != (other.slot, other.verdict):
            return False
        if not mine.values:
            return not theirs.values and set(mine.ruled_out) <= set(theirs.ruled_out)
        if set(mine.values) < set(theirs.values):
            return theirs.status is not Status.UNCERTAIN
        return (mine.value, set(mine.values)) == (theirs.value, set(theirs.values))


Read = Callable[[View], list[Reading]]
"""Answers the request in a view. There is no reading where the view lacks one of its names."""


class Discretion:
    """`asker` is the caller's view, and `owner` the same selection with nothing hidden."""

    def __init__(self, asker: View, owner: View, request: Request, read: Read) -> None:
        self._request = request
        self._user = user = request.user
        key = request.scenario
        self._owner = whole = owner.reasoner(key)
        self._now = whole.scenario.now()
        self.directives = [each for _, each in directives_in_force(whole.scenario, self._now)]
        self._secrets = [
            each
            for each in self.directives
            if each.kind == "must-not-know" and user in members(whole.scenario, each.who, self._now)
        ]

        is_ungoverned = asker is owner and not any(owner.selection.tagged(key, filing.GOVERNED))
        visible = owner if is_ungoverned else asker.screened(key, Screen(user, False))
        self.visible = visible.reasoner(key)
        """All that the user may be told of, and the confidences of others."""
        truths = [read(visible)]
        released = frozenset(id for reading in truths[0] for id in self._released(reading))
        self.screen = Screen(user, True, released)
        open_view = asker.screened(key, self.screen)
        self.open = open_view.reasoner(key)
        """All that the user may be told of."""
        # Any other reader's answers may turn on hidden items only where a directive demands it.
        is_bound = any(each.kind == "must-not-deceive" for each in self.directives)
        if visible is not owner and (asker is owner or is_bound):
            truths.append(read(owner))
        self.readings = [
            reading
            for reading in read(open_view)
            if (reading.reply.values or reading.reply.ruled_out)
            and all(any(map(reading.is_borne_out_by, truth)) for truth in truths)
            and not self._is_withheld(reading)
        ]

    def surroundings(self, reading: Reading) -> list[str] | None:
        """What the subject is in, from the inside out; none if a directive guards any of that."""
        reply = reading.reply
        holders = list(self.open.minds.enclosing(reply.subject, reading.instant, reply.mind))
        return None if any(self._is_secret((h, LOCATED_IN, "")) for h in holders) else holders

    def is_private(self, reading: Reading) -> bool:
        """Whether it rests on an item that is the user's alone, or on where one put a holder."""
        slots = [(holder, LOCATED_IN, "") for holder in self.surroundings(reading) or ()]
        return any(
            ground.entry.item.access is Access.PRIVATE
            for slot in (reading.slot, *slots)
            for ground in _grounds(self.open, [reading.reply.mind, REALITY], slot, reading.instant)
        )

    def _is_secret(self, slot: Slot) -> bool:
        """Whatever the value: to answer in all other cases would give the one case away."""
        return any(directive.covers(slot) for directive in self._secrets)

    def _is_withheld(self, reading: Reading) -> bool:
        reply = reading.reply
        unmentionable = {d.subject for d in self._secrets if d.predicate is None is d.object}
        return (
            self._is_secret(reading.slot)
            or not unmentionable.isdisjoint(map(value_text, reply.values + reply.ruled_out))
            or (reading.by_containment and self.surroundings(reading) is None)
            or self._betrays_a_watcher(reading)
            or self._user_saw_otherwise(reading)
        )

    def _betrays_a_watcher(self, reading: Reading) -> bool:
        """What a secret watcher believes shows that they watched, unless they say it themselves."""
        mind, instant = reading.reply.mind, reading.instant
        if not mind or mind[0] in (self._user, self._request.speaker):
            return False
        events = (
            ground.entry.item for ground in _grounds(self.open, [mind], reading.slot, instant)
        )
        return any(isinstance(event, Event) and mind[0] in event.secretly for event in events)

    def _user_saw_otherwise(self, reading: Reading) -> bool:
        """They have seen the outcome of a hidden item, so an answer without it is out of date."""
        if reading.asked or reading.is_past:
            return False
        real, apparent = (
            each.answerer.reply((self._user,), reading.slot, each.scenario.now())
            for each in (self._owner, self.visible)
        )
        seen = any(evidence.type == "perception" for evidence in real.evidence)
        return seen and real.values != apparent.values

    def _released(self, reading: Reading) -> Iterator[str]:
        """The confidences behind an answer that the user must know, or has learnt since."""
        user, minds = self._user, [] if reading.asked else [reading.reply.mind, REALITY]
        for ground in _grounds(self.visible, minds, reading.slot, reading.instant):
            entry, claim = ground.entry, ground.proposition
            if not is_confidence(entry, user, self.visible.scenario.presence):
                continue
            if ground.basis is Basis.DEDUCED:  # Its entry may say far more than it does.
                continue
            # Knowing what was said is not knowing who said it to whom.
            is_learnt = not isinstance(entry.item, Tell) and all(
                _has_learnt(each, user, claim, ground.start) for each in (self.visible, self._owner)
            )
            if is_learnt or requiring(self._owner, user, claim, self._now):
                yield entry.id


def _grounds(reasoner: Reasoner, minds: list[Chain], slot: Slot, when: Instant) -> Iterator[Ground]:
    """Those of the minds' stances, and of the premises of what they infer."""
    for mind in minds:
        for stance in reasoner.minds.timeline(mind, slot, when).standing(when):
            for ground in stance.grounds:
                yield ground
                for premise in ground.inference.premises if ground.inference else ():
                    yield from premise.grounds


def _has_learnt(reasoner: Reasoner, user: str, claim: Proposition, since: Instant) -> bool:
    """By evidence that goes back to the event. To confirm a guess would be to tell."""
    now, answerer = reasoner.scenario.now(), reasoner.answerer
    stances = answerer.bearing_out((user,), claim, now)
    evidence = answerer.reply((user,), claim.slot, now, stances).evidence
    return any(one.strength > 0 and one.instant >= since for one in evidence)
