"""Stances, the grounds that give rise to them, and when two of them clash."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from enum import StrEnum
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.events.event import Statement
from tom_graph.events.tell import Tell
from tom_graph.findings import Evidence
from tom_graph.journal.entries import Entry
from tom_graph.minds.clashes import Clashes
from tom_graph.minds.weighing import ClaimKind, Reason, Word
from tom_graph.rules import do_clash
from tom_graph.values.items import Item, Record
from tom_graph.values.meaning import Kinship
from tom_graph.values.policy import Policy
from tom_graph.values.terms import IDENTITY_PREDICATES, Proposition
from tom_graph.values.time import FOREVER, Instant

Inside = Callable[[str, str, Instant], bool]
"""Whether one holder is inside another at an instant."""

by_start = attrgetter("start")


_FIRST_HAND = ("perception", "sensor")
_ITSELF: frozenset[str | None] = frozenset([None])


class Basis(StrEnum):
    """How an item gave rise to a stance."""

    STATED = "stated"
    HAPPENED = "happened"
    WITNESSED = "witnessed"
    SEEN = "seen"
    SEEN_LEAVING = "seen-leaving"
    SEEN_ABSENT = "seen-absent"
    TOLD = "told"
    SPOKEN = "spoken"
    SHARED = "shared"
    """A member holds the record of its group."""
    OPPOSED = "opposed"
    """A record states the opposite: who dislikes a thing does not like it."""
    INFERRED = "inferred"
    DEDUCED = "deduced"
    """It is so in every world that the mind considers possible."""
    LOST = "lost"
    """It gives no stance, and ends some: by forgetting, by distrust, or as a successor that is no
    longer shown."""


_HAPPENED, _STATED = Basis.HAPPENED, Basis.STATED  # To look a member up is slow in Python 3.11.


class Inference(Struct, frozen=True, eq=False):
    """How a conclusion follows inside one mind."""

    premises: "tuple[Stance, ...]"
    """Stances of the same mind, none of them inferred."""
    instant: Instant
    """When the premises were read."""
    entries: tuple[Entry, ...]
    """The declarations of the ontologies and rules that were used."""
    steps: tuple[str, ...]
    """The axioms and rules, as people read them."""
    evidence: tuple[Evidence, ...]


class Ground(Struct, gc=False):
    """One item's bearing on one mind."""

    proposition: Proposition
    entry: Entry
    start: Instant
    basis: Basis
    belief: bool = True
    """If not, it withdraws the proposition."""
    absolute: bool = False
    """It replaces all that was held, clashing or not. Nothing earlier needs to be read."""
    until: Instant = FOREVER
    inference: Inference | None = None
    """If it is inferred. Its `entry` is then that of one premise."""
    word: Word | None = None
    """If it was said."""
    spares: "tuple[Stance, ...]" = ()
    """Beliefs that it clashes with, and stands beside."""

    @property
    def is_asserted(self) -> bool:
        """A record states it in so many words, so it is written out as that record."""
        return self.basis is _STATED


class Stance:
    """A proposition held, or withdrawn, without a break. Restating it adds a ground."""

    __slots__ = (
        "belief",
        "end",
        "exact",
        "expiring",
        "grounds",
        "negated",
        "refined_by",
        "start",
        "value",
        "words",
    )

    def __init__(self, ground: Ground) -> None:
        claim = ground.proposition
        self.value, self.negated = claim.key, claim.negated
        self.belief = ground.belief
        self.start = ground.start
        self.end = ground.until
        self.grounds = [ground]
        self.words: tuple[int, Word] | None = None
        """Where it comes from, as worked out for so many of its grounds."""
        self.expiring: Sequence[Ground] = () if ground.until == FOREVER else [ground]
        self.exact = ground.absolute and ground.basis is _HAPPENED
        """A fact that names the thing's very holder, and so rules out any holder inside it."""
        self.refined_by: Stance | None = None
        """A stance on a holder inside this one's. This one lapses if that holder is taken away."""

    @property
    def proposition(self) -> Proposition:
        return self.grounds[0].proposition

    @property
    def is_about_a_period(self) -> bool:
        """One with an end. Such a claim is not given up when that time has passed."""
        periods = self.expiring
        return len(periods) == len(self.grounds) and self.end == max(g.until for g in periods)

    @property
    def rules_out(self) -> bool:
        """The mind saw that this is not so, and has nothing to put in its place."""
        return not self.belief and self.grounds[-1].basis is not Basis.STATED

    @property
    def is_renamed(self) -> bool:
        """It is an older stance again, by a name for its value that was learnt since."""
        inference, claim = self.grounds[0].inference, self.proposition
        if inference is None or claim.predicate in IDENTITY_PREDICATES:
            return False
        rest = [p for p in inference.premises if p.proposition.predicate not in IDENTITY_PREDICATES]
        return len(rest) < len(inference.premises) and all(
            p.proposition.slot == claim.slot and p.start < self.start for p in rest
        )

    def finer_at(self, instant: Instant) -> "Stance | None":
        finer = self.refined_by
        return finer if finer and finer.start <= instant < finer.end else None

    def lead(self, instant: Instant) -> Ground:
        """The latest ground in force."""
        grounds = self.grounds
        if len(grounds) == 1:
            return grounds[0]
        for index in reversed(range(1, bisect_right(grounds, instant, key=by_start))):
            if instant < grounds[index].until:
                return grounds[index]
        return grounds[0]


class Weighing(Struct, gc=False):
    """What became of a claim that reached a mind."""

    entry: Entry
    reason: Reason
    against: Stance | None = None
    """The belief that decided it."""


class Probe(Struct, frozen=True, gc=False):
    """A proposition that nobody need hold, to be compared with stances."""

    value: str
    negated: bool
    exact: bool = False


def clash(
    a: Stance | Probe, b: Stance | Probe, clashes: Clashes, inside: Inside | None, instant: Instant
) -> bool:
    """Whether one belief would replace another, by queries/rules/10-clash.rq."""
    x, y = a.value, b.value
    a_in_b = b_in_a = False
    if inside and x != y:
        a_in_b, b_in_a = inside(x, y, instant), inside(y, x, instant)
    found = clashes.kinship(x, y)
    return do_clash(
        clashes.single_valued and found is not Kinship.APART,
        found is Kinship.AGREE,
        y in clashes.mates.get(x, ()),
        (a.negated, a.exact, a_in_b),
        (b.negated, b.exact, b_in_a),
    )


def is_weak(item: Item, policy: Policy) -> bool:
    """A weak statement says nothing of reality, and replaces no confident belief."""
    if type(item) is not Record:
        return isinstance(item, Statement) and item.confidence < policy.min_confidence
    if item.confidence * item.estimation_confidence < policy.min_confidence:
        return True
    given = item.justifications
    return bool(given) and all(each.strength < policy.min_strength for each in given)


def word_of(stance: Stance, agent: str, instant: Instant, policy: Policy) -> Word:
    """Where a stance of a mind that ends in this agent comes from, by its grounds until then."""
    count = max(1, bisect_right(stance.grounds, instant, key=by_start))
    if stance.words is None or stance.words[0] > count:
        stance.words = 1, _word_of_ground(stance.grounds[0], agent, policy)
    done, word = stance.words
    for ground in stance.grounds[done:count]:
        word = word.restated(_word_of_ground(ground, agent, policy))
    stance.words = count, word
    return word


def _word_of_ground(ground: Ground, agent: str, policy: Policy) -> Word:
    item, start = ground.entry.item, ground.start
    if ground.inference:  # A conclusion is as good as the weakest, or else the newest, premise.
        words = [
            word_of(p, agent, ground.inference.instant, policy) for p in ground.inference.premises
        ]
        return max(words, key=lambda w: (not w.is_founded, not w.first_hand, w.date))
    confident = not is_weak(item, policy)
    if ground.word and isinstance(item, Tell):
        word, is_own = ground.word, item.speaker == agent
        first_hand = word.is_founded and word.origin == agent
        sources = frozenset([None if is_own else item.speaker])
        return replace(word, confident=confident, first_hand=first_hand, sources=sources)
    is_founded, unjustified = True, False
    if type(item) is Record:
        is_perceived = any(each.type in _FIRST_HAND for each in item.justifications)
        is_founded, unjustified = bool(item.truth or is_perceived), not item.justifications
    kind = ClaimKind.FOUNDED if is_founded else ClaimKind.BARE
    return Word(kind, start, agent, start, False, confident, is_founded, unjustified, _ITSELF)
