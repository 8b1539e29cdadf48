"""Why not: how an event failed to reach a mind, or to change it."""

from typing import cast

from tom_graph.events.asks import Asks
from tom_graph.events.event import Event, Miss
from tom_graph.events.tell import Tell
from tom_graph.journal.entries import Entry
from tom_graph.minds.presence import Scene, scenes_of
from tom_graph.minds.stance import Basis, Ground
from tom_graph.minds.weighing import Reason
from tom_graph.reasoning.proofs.grounds import Grounds, ProofStep, StepKind
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.declarations import Trust
from tom_graph.values.names import Chain
from tom_graph.values.terms import Slot
from tom_graph.values.text import Person, Text
from tom_graph.values.time import Instant

_CLAIMS_SEARCHED = 50


class Misses:
    def __init__(self, reasoner: Reasoner, grounds: Grounds) -> None:
        self._reasoner = reasoner
        self._scenario = reasoner.scenario
        self._grounds = grounds

    def of_ground(self, chain: Chain, ground: Ground, *, again: bool = False) -> ProofStep | None:
        """How a mind missed what gave another mind, or reality, its stance.

        `again` says that the sentence before was about the mind's first agent.
        """
        event, phrases = ground.entry.item, self._grounds.phrases
        if not isinstance(event, Event) or ground.inference:
            return None
        is_variable = ground.proposition.slot in self._scenario.declarations.variables
        if is_variable and event.witnesses == ():  # It only says what was so all along.
            return None
        if ground.basis is Basis.SEEN_LEAVING:  # Where they went may not have been seen.
            happening = Text("{who} left", who=Person(ground.proposition.subject))
        else:
            happening = event.words(phrases)
        return self._of_event(chain, ground.entry, happening, again)

    def of_claims(
        self, chain: Chain, slot: Slot, after: Instant, until: Instant, *, unheard: bool
    ) -> list[ProofStep]:
        """The last claim of a period that left a mind as it was, for each way in which one did.

        Without `unheard`, only those that it heard and turned down.
        """
        matter = self._scenario.matter(slot)
        scenes = matter.heard.scenes() if matter and matter.heard else []
        found: dict[Miss | None, ProofStep] = {}
        presence = self._scenario.presence
        claims = [
            (scene.entry, tell)
            for scene in scenes
            if after < scene.instant <= until
            and isinstance(tell := scene.event, Tell)
            and (tell.first_said is None or chain[0] in tell.secretly)
            and chain[len(chain) - len(tell.mind) :] == tell.mind != chain
            and (
                unheard
                or chain[0] in tell.unread
                or scene.reaches(chain[: len(chain) - len(tell.mind)], presence)
            )
            and self._scenario.entries.knows_of(scene.entry)
        ]
        for entry, tell in reversed(claims[-_CLAIMS_SEARCHED:]):
            used = dict(self._grounds.used)
            step = self._of_event(chain, entry, tell.words(self._grounds.phrases), False)
            if step and step.how not in found:
                found[step.how] = step
            else:
                self._grounds.used = used
        return list(found.values())[::-1]

    def _of_event(self, chain: Chain, entry: Entry, event: Text, again: bool) -> ProofStep | None:
        item, presence = entry.item, self._scenario.presence
        listeners = chain[: len(chain) - len(item.mind)] if isinstance(item, Tell) else chain
        scenes = list(scenes_of(entry))
        if not (scenes and listeners):
            return None
        first = Person(chain[0], again)
        perceived = [scene for scene in scenes if scene.perceived_by(chain[0], presence)]
        found: tuple[Miss, Text] | None
        if not perceived:
            found = self._absence(first, scenes, event)
        elif not any(scene.reaches(listeners, presence) for scene in perceived):
            absent = next(a for a in listeners[1:] if not perceived[0].has(a, presence))
            found = self._noticed_absence(first, Person(absent), perceived[:1], event)
        elif isinstance(item, Tell) and listeners != (item.speaker,):
            return self._refusal(chain, entry, item, event)
        else:
            found = None
        if found is None:
            return None
        self._grounds.use(entry)
        return ProofStep(StepKind.MISSED, found[1], chain, entry.id, (), found[0])

    def _absence(self, who: Person, scenes: list[Scene], event: Text) -> tuple[Miss, Text]:
        presence = self._scenario.presence
        if who.name in getattr(scenes[0].event, "unread", ()):
            return Miss.UNREAD, Text(
                "{event}, in a message that {who} did not read", who=who, event=event
            )
        if any(scene.has(who.name, presence) for scene in scenes):
            return Miss.DISTRACTED, Text("{who} was distracted when {event}", who=who, event=event)
        for scene in scenes:
            if departure := self._departure(who.name, scene):
                self._grounds.use(departure)
                return Miss.HAD_LEFT, Text("{who} had left when {event}", who=who, event=event)
        if scenes[0].place:
            return Miss.ELSEWHERE, Text("{who} was not there when {event}", who=who, event=event)
        return scenes[0].event.left_out(who, event)

    def _noticed_absence(
        self, who: Person, absent: Person, scenes: list[Scene], event: Text
    ) -> tuple[Miss, Text]:
        if absent.name in scenes[0].event.secretly and self._reasoner.judge.sees_reality:
            return Miss.UNSEEN_WATCHER, Text(
                "{who} did not notice that {other} was secretly there when {event}",
                who=who,
                other=absent,
                event=event,
            )
        how, absence = self._absence(absent, scenes, event)
        return how, Text("as far as {who} could tell, {claim}", who=who, claim=absence)

    def _departure(self, agent: str, scene: Scene) -> Entry | None:
        """The event by which an agent last left a scene's place, if the reader may know of it."""
        last = self._scenario.presence.last_there(agent, scene.place or "", scene.position)
        placings = self._scenario.declarations.placings.get(agent)
        entry = placings.at(last // 2) if placings and last // 2 in placings.seqs else None
        return entry if entry and self._reasoner.scenario.entries.knows_of(entry) else None

    def of_losses(
        self, chain: Chain, slot: Slot, after: Instant, until: Instant
    ) -> list[ProofStep]:
        """The last time in a period that a mind forgot the matter, or dropped a liar's word."""
        losses = self._reasoner.minds.timeline(chain, slot, until).losses
        for cause, stance in reversed(losses):
            if after < stance.end <= until:
                item, phrases, who = cause.item, self._grounds.phrases, Person(chain[0])
                self._grounds.use(cause)
                because = tuple(self._grounds.of_ground(chain, stance.grounds[0]))
                if isinstance(item, Trust):
                    how, text = (
                        Miss.DISTRUSTED,
                        Text(
                            "{who} then came to distrust {speaker}",
                            who=who,
                            speaker=Person(item.speaker),
                        ),
                    )
                else:
                    how = Miss.ASKED if isinstance(item, Asks) else Miss.FORGOTTEN
                    text = cast(Event, item).words(phrases)
                return [ProofStep(StepKind.MISSED, text, chain, cause.id, because, how)]
        return []

    def _refusal(self, chain: Chain, entry: Entry, tell: Tell, event: Text) -> ProofStep | None:
        """A claim that was heard, and did not take hold."""
        timeline = self._reasoner.minds.timeline(chain, tell.proposition.slot, entry.instant)
        weighing = timeline.weighings.get(entry.seq)
        if weighing is None or weighing.reason.takes:
            return None
        grounds = self._grounds
        grounds.use(entry)
        if weighing.reason in (Reason.DISTRUSTED, Reason.LESS_TRUSTED):
            grounds.use_trust(chain[0], tell.speaker, entry.instant)
        text = Text(
            "{event}, but {outcome}", event=event, outcome=grounds.why_weighed(chain, weighing)
        )
        how = next((each for each in Miss if each.value == weighing.reason.value), Miss.OUTWEIGHED)
        return ProofStep(
            StepKind.MISSED, text, chain, entry.id, (), how, reason=grounds.reason(weighing)
        )
