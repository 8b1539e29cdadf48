"""Telling: what a claim is to its speaker, and what each mind that it reaches makes of it."""

from functools import partial, reduce
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.events.asks import Asks
from tom_graph.events.event import Event, Statement
from tom_graph.events.tell import Tell
from tom_graph.journal.entries import Entry
from tom_graph.minds.eras import Memo
from tom_graph.minds.presence import Scene, scenes_of, was_perceived
from tom_graph.minds.sight import Sight, Timelines
from tom_graph.minds.stance import Basis, Ground, Stance, Weighing, is_weak, word_of
from tom_graph.minds.subjects import PredicateIndex
from tom_graph.minds.timeline import Timeline
from tom_graph.minds.weighing import ClaimKind, Reason, Word, weigh
from tom_graph.values.declarations import Trust
from tom_graph.values.meaning import Kinship
from tom_graph.values.names import REALITY, Chain, chain_of
from tom_graph.values.policy import DISTRUST_BELOW
from tom_graph.values.terms import Proposition, Slot
from tom_graph.values.time import Instant, just_before
from tom_graph.values.vocabulary import Nature

_MOST_MOUTHS_ON_THE_STACK = 24


class Utterance(Struct, gc=False):
    """A claim in the light of its speaker's own mind just before."""

    word: Word
    is_lie: bool
    chain: Chain
    """That mind: the speaker's own, or their model of those whose thought they report."""
    agreeing: list[Stance]
    opposing: list[Stance]

    @property
    def sources(self) -> list[Stance]:
        """The beliefs whose evidence it passes on."""
        return [] if self.is_lie else self.agreeing


class Hearing:
    def __init__(self, minds: Timelines, sight: Sight) -> None:
        self._minds = minds
        self._sight = sight
        self._scenario = minds.scenario
        self._utterances = Memo[tuple[int, str], Utterance](minds.scenario.eras)
        self._mouths = 0

    def grounds(
        self, chain: Chain, slot: Slot, matter: PredicateIndex, after: Instant, until: Instant
    ) -> list[Ground]:
        """What reached a mind in a period, and has an effect that depends on what it then held."""
        presence, found = self._scenario.presence, []
        for reported in matter.reported_minds if matter.heard else ():
            cut = len(chain) - len(reported)
            if matter.heard and cut > 0 and chain[cut:] == reported:
                for scene in matter.heard.backwards(chain[:cut], after, until, presence):
                    if ground := _ground(chain[:cut], reported, scene):
                        found.append(ground)
        subject, distrusts = self._scenario.indexes[slot[0]], self._scenario.declarations.distrusts
        if not (subject.unlearnt or distrusts or matter.asked):
            return found
        causes = [] if matter.is_variable else subject.forgettings(chain[0], slot[1])
        if matter.heard:
            causes += distrusts.get(chain[0], ())
        for entry in matter.asked.get(chain[-1], ()) if len(chain) > 1 else ():
            if after < entry.instant and any(s.reaches(chain, presence) for s in scenes_of(entry)):
                causes.append(entry)
        nothing = Proposition(slot[0], slot[1], "")
        return found + [
            Ground(nothing, entry, entry.instant, Basis.LOST)
            for entry in causes
            if after < entry.instant <= until
        ]

    def takes_hold(self, chain: Chain, ground: Ground, timeline: Timeline) -> bool:
        """Whether a ground is to be added to a mind's timeline, which holds all before it.

        The timeline is told why a claim was taken or refused.
        """
        item = ground.entry.item
        if ground.basis is Basis.LOST:
            timeline.lose(_lost(chain, ground, timeline), ground.entry, ground.start)
            return False
        if not isinstance(item, Tell):
            return True
        utterance = self.utterance(ground.entry)
        ground.word = utterance.word
        if item.first_said and (later := self._said_since(item, timeline, ground.start)):
            timeline.weighings[ground.entry.seq] = Weighing(
                ground.entry, Reason.SAID_EARLIER, later
            )
            return False
        if ground.basis is Basis.SPOKEN:
            is_new = bool(utterance.opposing) or not utterance.agreeing
            return not utterance.is_lie and (is_new or utterance.word.date == ground.start)
        reason, against, ground.spares = self.weigh(
            chain, item, utterance.word, timeline, ground.start, ground.entry
        )
        timeline.weighings[ground.entry.seq] = Weighing(ground.entry, reason, against)
        return reason.takes and not self._holds_better(chain, item, timeline, ground.start)

    def utterance(self, entry: Entry) -> Utterance:
        """A claim's word is its speaker's, whose belief may rest on other claims in turn."""
        tell = cast(Tell, entry.item)
        if tell.first_said:
            entry = replace(self._first_saying(tell), item=(tell := replace(tell, first_said=None)))
        known = self._utterances.about(tell.subject)
        found = known.get((entry.seq, tell.predicate))
        if found is None:
            if self._mouths > _MOST_MOUTHS_ON_THE_STACK:
                self._hear_all_before(entry, tell)
            self._mouths += 1
            try:
                found = known[entry.seq, tell.predicate] = self._utter(entry, tell)
            finally:
                self._mouths -= 1
        return found

    def weigh(
        self,
        chain: Chain,
        tell: Tell,
        word: Word,
        timeline: Timeline,
        instant: Instant,
        entry: Entry | None = None,
    ) -> tuple[Reason, Stance | None, tuple[Stance, ...]]:
        """The reason, the belief that decides it, and those that stay beside the claim.

        `entry` is the claim's, unless it has yet to be made.
        """
        listeners, policy = chain[: len(chain) - len(tell.mind)], self._scenario.declarations.policy
        if listeners[1:] in ((), (tell.speaker,)):
            if self._scenario.trust(listeners[0], tell.speaker, instant) < DISTRUST_BELOW:
                return Reason.DISTRUSTED, None, ()
        elif policy.testimony == "pairwise" and (
            len(listeners) > 2 or listeners[0] != tell.speaker
        ):
            return Reason.PAIRWISE, None, ()

        held = timeline.denying(tell.proposition.key, tell.negated, instant)
        sees_otherwise = partial(self._sees_otherwise, chain, tell, timeline, instant, held)
        words = {stance: self.word_of(chain, stance, instant) for stance in held}
        if tell.speaker in (listeners[-1], chain[-1]):
            seen = next((stance for stance in held if words[stance].first_hand), None)
            if (
                entry
                and (seen or sees_otherwise())
                and self._refused(listeners[:-1] + tell.mind, tell, entry)
            ):
                return Reason.SPEAKER_SAW_OTHERWISE, seen, ()
            return Reason.SPEAKERS_OWN, None, ()
        if sees_otherwise():
            return Reason.SAW_BETTER, next(iter(held), None), ()
        if not held:
            return Reason.UNOPPOSED, None, ()

        hearer = _Hearer(self, self._minds, chain, tell, word, timeline, instant)
        claim = replace(word, confident=not is_weak(tell, policy))
        reasons = {stance: weigh(claim, words[stance], hearer) for stance in held}
        ties = tuple(stance for stance in held if reasons[stance] is Reason.TIE)
        decisive = min(held, key=lambda stance: (reasons[stance].takes, stance not in ties))
        return reasons[decisive], decisive, ties

    def weigh_against(self, chain: Chain, told: Ground, held: Word, timeline: Timeline) -> Reason:
        """A claim that a mind took, against a belief that it turns out to clash with."""
        tell, word = cast(Tell, told.entry.item), cast(Word, told.word)
        if tell.speaker == chain[-1]:
            return Reason.SPEAKERS_OWN
        claim = replace(word, confident=not is_weak(tell, self._scenario.declarations.policy))
        return weigh(
            claim, held, _Hearer(self, self._minds, chain, tell, word, timeline, told.start)
        )

    def word_of(self, chain: Chain, stance: Stance, instant: Instant) -> Word:
        policy = self._scenario.declarations.policy
        word = word_of(stance, chain[-1], instant, policy)
        return (
            replace(word, confident=False)
            if self._sight.has_faded(chain, stance, instant)
            else word
        )

    def _utter(self, entry: Entry, tell: Tell) -> Utterance:
        now, before = entry.instant, just_before(entry.instant)
        chain, claim = chain_of((tell.speaker, *tell.mind)), tell.proposition
        timeline, value = self._minds.timeline(chain, claim.slot, before), claim.key
        agreeing = timeline.denying(value, not tell.negated, before)
        opposing = timeline.denying(value, tell.negated, before)
        is_lie = tell.sincere is False
        if tell.sincere is None and not tell.news:
            is_lie = any(self.word_of(chain, each, before).first_hand for each in opposing) or (
                not agreeing and self._sees_otherwise(chain, tell, timeline, before, opposing)
            )
        kind = ClaimKind.UPDATE if tell.news or opposing else ClaimKind.BARE
        word = Word(kind, now, tell.speaker, now, tell.news)
        if is_lie:
            word = replace(word, kind=ClaimKind.BARE, date=self._first_told(entry, tell))
        elif agreeing:
            own = reduce(Word.restated, (self.word_of(chain, each, before) for each in agreeing))
            if not (tell.news and own.kind is ClaimKind.BARE):
                said = now if own.origin == tell.speaker else own.said
                word = Word(own.kind, own.date, own.origin, said, own.news or tell.news)
        return Utterance(word, is_lie, chain, agreeing, opposing)

    def _first_saying(self, tell: Tell) -> Entry:
        return cast(Entry, self._scenario.entries.find(tell.first_said or ""))

    def _said_since(self, late: Tell, timeline: Timeline, instant: Instant) -> Stance | None:
        """A belief that rests on what the speaker said after a claim that is only now read."""
        then = self._first_saying(late).instant
        for stance in timeline.denying(late.proposition.key, late.negated, instant):
            for entry in (ground.entry for ground in stance.grounds):
                if isinstance(tell := entry.item, Tell) and tell.speaker == late.speaker:
                    said = self._first_saying(tell) if tell.first_said else entry
                    if said.instant > then:
                        return stance
        return None

    def _first_told(self, entry: Entry, tell: Tell) -> Instant:
        """A repeated lie keeps its first date."""
        matter = self._scenario.matter(tell.proposition.slot)
        for earlier in matter.tellings_of(tell) if matter else ():
            if earlier.instant >= entry.instant:
                break
            if self.utterance(earlier.entry).is_lie:
                return earlier.instant
        return entry.instant

    def _hear_all_before(self, entry: Entry, tell: Tell) -> None:
        """A rumour can pass through more mouths than Python's stack has frames. Taken in order,
        each claim finds those that it rests on ready."""
        matter, mouths = self._scenario.matter(tell.proposition.slot), self._mouths
        self._mouths = 0
        try:
            for scene in matter.heard.scenes() if matter and matter.heard else ():
                if scene.instant < entry.instant and scene.event.claim:
                    self.utterance(scene.entry)
        finally:
            self._mouths = mouths

    def _sees_otherwise(
        self, chain: Chain, tell: Tell, timeline: Timeline, at: Instant, held: list[Stance]
    ) -> bool:
        return not tell.mind and self._sight.sees_otherwise(
            chain, tell.proposition, timeline, at, held
        )

    def _refused(self, chain: Chain, tell: Tell, entry: Entry) -> bool:
        """Whether the mind that imagines the speaker turned the claim down."""
        if len(chain) <= len(tell.mind) or chain[-1] == tell.speaker:
            return False
        slot, instant = tell.proposition.slot, entry.instant
        weighing = self._minds.timeline(chain, slot, instant).weighings.get(entry.seq)
        return weighing is not None and not weighing.reason.takes

    def _holds_better(self, chain: Chain, tell: Tell, timeline: Timeline, instant: Instant) -> bool:
        """A claim that agrees with a more exact belief leaves that belief, unless it is news to a
        mind that did not know where its own holder stands."""
        claimed = tell.proposition.key
        for stance in () if tell.negated else timeline.values(instant):
            if stance.value == claimed:
                return False
            if timeline.clashes.kinship(stance.value, claimed) is Kinship.AGREE:
                return True
            if timeline.inside and timeline.inside(stance.value, claimed, instant):
                return claimed in self._minds.enclosing(stance.value, instant, chain)
        return False


class _Hearer(Struct):
    """One mind at the moment when it hears one claim."""

    hearing: Hearing
    minds: Timelines
    chain: Chain
    tell: Tell
    word: Word
    timeline: Timeline
    instant: Instant

    @property
    def name(self) -> str:
        return self.chain[-1 - len(self.tell.mind)]

    @property
    def speaker(self) -> str:
        return self.tell.speaker

    @property
    def nature(self) -> Nature:
        return self.timeline.clashes.nature_of(self.tell.proposition.key)

    @property
    def is_the_subject(self) -> bool:
        return self.tell.subject == self.chain[-1]

    def trust(self, source: str | None) -> float:
        """Trust is private, so nested minds have the default."""
        scenario = self.minds.scenario
        if source is None or len(self.chain) - len(self.tell.mind) > 1:
            return scenario.declarations.policy.default_trust
        return scenario.trust(self.name, source, self.instant)

    def has_seen_since(self, date: Instant) -> bool:
        return date < self.timeline.last_settled(self.instant)

    def gave_it_up(self) -> bool:
        """Whether, after the claim's date, it gave that up for something founded or an update."""
        tell, timeline, scenario = self.tell, self.timeline, self.minds.scenario
        forgettings = scenario.subject(tell.subject).forgettings(self.chain[0], tell.predicate)
        since = max([self.word.date, *(e.instant for e in forgettings if e.instant < self.instant)])
        timelines = [timeline]
        if since < timeline.floor:
            slot = tell.proposition.slot
            timelines.append(self.minds.timeline(self.chain, slot, timeline.floor, since))
        for each in (each for each in timelines if each.last_firm > since):
            for former in each.held_before(tell.proposition.key, tell.negated):
                if former.end <= since:
                    break
                if (
                    former.end <= each.last_firm
                    and former.end < self.instant
                    and any(
                        self._outdates(successor, former.end)
                        for successor in each.denying(former.value, former.negated, former.end)
                    )
                ):
                    return True
        return False

    def _outdates(self, successor: Stance, instant: Instant) -> bool:
        ground = successor.lead(instant)
        word = ground.word or self.hearing.word_of(self.chain, successor, instant)
        if ground.start != instant or word.kind is ClaimKind.BARE:
            return False
        is_aware = was_perceived(ground.entry, self.speaker, self.minds.scenario.presence)
        return not (self.word.is_founded and is_aware)


def _ground(listeners: Chain, reported: Chain, scene: Scene) -> Ground | None:
    event = scene.event
    assert isinstance(event, Statement)
    if (event.mind if isinstance(event, Tell) else REALITY) != reported:
        return None
    basis = Basis.WITNESSED
    if isinstance(event, Tell):
        basis = Basis.SPOKEN if listeners == (event.speaker,) else Basis.TOLD
    return Ground(event.proposition, scene.entry, scene.instant, basis)


def _lost(chain: Chain, ground: Ground, timeline: Timeline) -> list[Stance]:
    """All that is forgotten; what one who asks was only supposed to hold; or, of a hearer's own,
    what rests on a distrusted speaker alone."""
    cause, standing = ground.entry.item, timeline.standing(ground.start)
    if isinstance(cause, Asks):
        return [stance for stance in standing if not any(map(_was_seen_learning, stance.grounds))]
    if not isinstance(cause, Trust):
        return standing

    def is_their_word(each: Ground) -> bool:
        tell = each.entry.item
        is_theirs = isinstance(tell, Tell) and tell.speaker == cause.speaker
        return is_theirs and len(chain) - len(cast(Tell, tell).mind) == 1

    return [stance for stance in standing if all(map(is_their_word, stance.grounds))]


def _was_seen_learning(ground: Ground) -> bool:
    """Nobody sees who reads a channel, and hearsay about a mind is no sight of it."""
    item, staging = ground.entry.item, ground.entry.staging
    if not isinstance(item, Tell):
        return isinstance(item, Event)
    is_posted = item.message and staging and staging.audience and staging.audience.groups
    return not (is_posted or item.mind)
