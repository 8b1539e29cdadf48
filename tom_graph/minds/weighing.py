"""How a mind weighs a claim against a belief that it clashes with. docs/semantics.md has the table.

Nothing here knows of timelines or of events: it compares two `Word`s.
"""

from enum import StrEnum
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.values.time import Instant
from tom_graph.values.vocabulary import Nature


class ClaimKind(StrEnum):
    FOUNDED = "founded"
    """It descends from something seen, or from a record that is known, true or perceived."""
    UPDATE = "update"
    """A change of mind, or news."""
    BARE = "bare"
    """A first assertion without evidence, or a lie."""


class Word(Struct, frozen=True, gc=False):
    """Where a claim, or a belief, comes from."""

    kind: ClaimKind
    date: Instant
    origin: str
    """Who first said it, or saw it."""
    said: Instant
    """When its origin last stood by it."""
    news: bool = False
    confident: bool = True
    first_hand: bool = False
    """This and the rest are of a belief alone."""
    unjustified: bool = False
    """It rests on records without a justification, and on nothing else."""
    sources: frozenset[str | None] = frozenset()
    """The speakers that it rests on. None is the mind itself."""

    @property
    def is_founded(self) -> bool:
        return self.kind is ClaimKind.FOUNDED

    def restated(self, later: "Word") -> "Word":
        """A belief after more has come that agrees with it. The better and newer word leads."""
        rank, later_rank = ((w.kind is not ClaimKind.BARE, w.date, w.said) for w in (self, later))
        lead = later if later_rank >= rank or self.unjustified else self
        if self.first_hand and not later.first_hand and later.date <= self.date:
            lead = self
        return replace(
            lead,
            said=max(self.said, later.said) if self.origin == later.origin else lead.said,
            confident=self.confident or later.confident,
            first_hand=self.first_hand or later.first_hand,
            unjustified=self.unjustified and later.unjustified,
            sources=self.sources | later.sources,
        )


class Reason(StrEnum):
    """Why a claim was taken or refused."""

    UNOPPOSED = "unopposed"
    SPEAKERS_OWN = "speakers-own"
    WEAK_BELIEF = "weak-belief"
    SAID_LAST = "said-last"
    FOUNDED = "founded"
    NEWER = "newer"
    MORE_TRUSTED = "more-trusted"
    TIE = "tie"

    DISTRUSTED = "distrusted"
    PAIRWISE = "pairwise"
    SAW_BETTER = "saw-better"
    ECHO = "echo"
    UNSURE = "unsure"
    SAID_EARLIER = "said-earlier"
    OLD_NEWS = "old-news"
    OLDER = "older"
    FIRST_HAND = "first-hand"
    ABOUT_ONESELF = "about-oneself"
    LESS_TRUSTED = "less-trusted"
    SPEAKER_SAW_OTHERWISE = "speaker-saw-otherwise"

    @property
    def takes(self) -> bool:
        return self in _TAKING


_TAKING = frozenset(list(Reason)[: list(Reason).index(Reason.DISTRUSTED)])


class Hearer(Protocol):
    """What the table asks of the mind that hears, and of the matter."""

    @property
    def name(self) -> str: ...
    @property
    def speaker(self) -> str: ...
    @property
    def nature(self) -> Nature: ...
    @property
    def is_the_subject(self) -> bool: ...
    def trust(self, source: str | None) -> float: ...
    def gave_it_up(self) -> bool: ...
    def has_seen_since(self, date: Instant) -> bool: ...


def weigh(p: Word, q: Word, hearer: Hearer) -> Reason:
    """The hearer believes q, and is told p. Distrust and what is in sight are settled before."""
    if p.origin == hearer.name:
        return Reason.ECHO
    if q.confident and not p.confident:
        return Reason.UNSURE
    if q.unjustified or (p.confident and not q.confident):
        return Reason.WEAK_BELIEF
    if q.sources == {hearer.speaker}:
        return Reason.SAID_LAST
    if p.origin == q.origin and not q.first_hand:
        return Reason.SAID_LAST if p.said >= q.said else Reason.SAID_EARLIER
    if q.first_hand and q.is_founded and q.date > p.date:
        return Reason.OLDER  # Every later row keeps it, so the mind's past need not be searched.
    reason = _unless_old_news(p, q, hearer)
    if not reason.takes and hearer.has_seen_since(p.date):
        return reason  # Likewise. A repeated lie would have the search go back to its first day.
    return Reason.OLD_NEWS if hearer.gave_it_up() else reason


def _unless_old_news(p: Word, q: Word, hearer: Hearer) -> Reason:
    if hearer.nature is not Nature.STEADY and q.kind is ClaimKind.BARE and p.is_founded:
        return Reason.FOUNDED
    later = p if p.date >= q.date else q
    if hearer.nature is Nature.CHANGING or (
        hearer.nature is Nature.STEADY and (later.is_founded or later.news)
    ):
        return Reason.NEWER if later is p else Reason.OLDER
    if q.first_hand:
        return Reason.FIRST_HAND
    if None in q.sources and hearer.is_the_subject and not p.is_founded:
        return Reason.ABOUT_ONESELF
    if q.sources == {None} and p.is_founded:
        return Reason.FOUNDED
    theirs, held = hearer.trust(hearer.speaker), max(map(hearer.trust, q.sources))
    return (
        Reason.TIE
        if theirs == held
        else Reason.MORE_TRUSTED
        if theirs > held
        else Reason.LESS_TRUSTED
    )
