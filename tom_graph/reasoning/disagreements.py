"""Finding disagreements between camps, in time that is linear in the number of minds."""

from collections.abc import Iterator
from itertools import islice

from tom_graph.minds.minds import Minds
from tom_graph.reasoning.conflicts import Disputes, Side
from tom_graph.reasoning.judge import Judge
from tom_graph.values.meaning import Kinship
from tom_graph.values.names import Chain
from tom_graph.values.terms import LOCATED_IN, ConflictKind, ConflictType
from tom_graph.values.time import Instant

OPPOSING_CAMPS_NAMED = 10

Held = tuple[Side, Instant]
"""A belief, and now or its last moment."""

_Camps = dict[tuple[str, bool], dict[Chain, Side]]
_Found = tuple[ConflictKind, ConflictType]


class Disagreements:
    """Among the minds that one frame imagines: `[a]` and `[b]`, or `[c, a]` and `[c, b]`."""

    def __init__(self, minds: Minds, judge: Judge, disputes: Disputes) -> None:
        self._minds = minds
        self._judge = judge
        self._disputes = disputes

    def find(self, beliefs: list[Held]) -> None:
        families: dict[tuple[Chain, str], list[Held]] = {}
        for held in beliefs:
            side = held[0]
            identity = side.chain[:-1], self._disputes.clashes.family(side.stance.value)
            families.setdefault(identity, []).append(held)
        now = self._disputes.now
        for identity, family_beliefs in families.items():
            if len(family_beliefs) > 1:
                standing = [side for side, moment in family_beliefs if moment == now]
                self._current(identity, standing)
                if len(standing) < len(family_beliefs):
                    self._past(family_beliefs)

    def find_possible(self, sides: list[Side]) -> None:
        """On an undecided matter: minds, or a mind and reality, with no value in common."""
        frames: dict[Chain, dict[Chain, list[Side]]] = {}
        for side in sides:
            if not side.stance.negated:
                frames.setdefault(side.chain[:-1], {}).setdefault(side.chain, []).append(side)
        found = ConflictKind.POSSIBLE_CLASH, ConflictType.OTHER
        for frame, minds in frames.items():
            camps: dict[frozenset[str], list[Side]] = {}
            for held in minds.values():
                camps.setdefault(frozenset(s.stance.value for s in held), []).extend(held)
            for values, camp in () if frozenset.intersection(*camps) else camps.items():
                others = (camps[each] for each in camps if self._share_nothing(values, each))
                if opposing := next(others, None):
                    self._disputes.note(found, (frame,), camp, opposing[0], self._disputes.now)

    def _share_nothing(self, values: frozenset[str], others: frozenset[str]) -> bool:
        clashes = self._disputes.clashes
        return values.isdisjoint(others) and all(
            clashes.kinship(a, b) is Kinship.DIFFERENT and b not in clashes.mates.get(a, ())
            for a in values
            for b in others
        )

    def _current(self, identity: tuple[Chain, str], sides: list[Side]) -> None:
        now = self._disputes.now
        if len({(side.stance.value, side.stance.negated) for side in sides}) < 2:
            return
        camps = sorted(self._camps(sides), key=len, reverse=True)
        # Denials never clash with each other, so they are not offered to each other.
        affirming = [camp for camp in camps if not camp[0].stance.negated]
        for camp in camps:
            opposing = self._opposing(camp, affirming if camp[0].stance.negated else camps, now)
            for found, other in islice(opposing, OPPOSING_CAMPS_NAMED):
                # A mind that is in both camps needs another opponent than itself.
                torn = [side for side in camp if side.chain == other[0].chain]
                rest = [side for side in camp if side not in torn] if torn else camp
                self._disputes.note(found, identity, rest, other[0], now)
                if torn and (second := next((o for o in other if o.chain != torn[0].chain), None)):
                    self._disputes.note(found, identity, torn, second, now)

    def _opposing(
        self, camp: list[Side], candidates: list[list[Side]], instant: Instant
    ) -> Iterator[tuple[_Found, list[Side]]]:
        named = {(camp[0].stance.value, camp[0].stance.negated)}
        for other in candidates:
            key = other[0].stance.value, other[0].stance.negated
            if key in named:
                continue
            one, another = camp[0], other[0]
            if one.chain == another.chain:
                one, another = (camp[-1], another) if len(camp) > 1 else (one, other[-1])
            if one.chain != another.chain and (found := self._compare(one, another, instant)):
                named.add(key)
                yield found, other

    def _camps(self, sides: list[Side]) -> list[list[Side]]:
        """Holders of one value part ways where they differ on which value is inside which."""
        minds, now = self._minds, self._disputes.now
        values = {side.stance.value for side in sides}
        nested = []
        if sides[0].ground.proposition.predicate == LOCATED_IN:
            nested = sorted(
                v for v in values if not values.isdisjoint(minds.scenario.may_enclose(v))
            )
        camps: dict[tuple[object, ...], list[Side]] = {}
        for side in sides:
            key: tuple[object, ...] = _key(side)
            for value in nested:
                key += (frozenset(minds.enclosing(value, now, side.chain)) & values,)
            camps.setdefault(key, []).append(side)
        return list(camps.values())

    def _past(self, beliefs: list[Held]) -> None:
        """Sweep through time, giving each belief that ended one opponent of its last moment."""
        waiting = sorted(beliefs, key=lambda held: held[0].stance.start, reverse=True)
        camps: _Camps = {}
        leaving: list[Side] = []
        unlisted: _Camps = {}
        previous = None
        for side, moment in sorted(beliefs, key=lambda held: held[1]):
            if moment == self._disputes.now:
                break
            if moment != previous:
                for gone in leaving:
                    _leave(camps, gone)
                    _leave(unlisted, gone)
                leaving, previous = [], moment
            while waiting and waiting[-1][0].stance.start <= moment:
                joined = waiting.pop()[0]
                for each in camps, unlisted:
                    each.setdefault(_key(joined), {})[joined.chain] = joined
            leaving.append(side)
            identity = self._disputes.disagreement_identity(side.chain, side.stance)
            if side.stance.is_about_a_period:
                self._of_a_period(identity, side, camps, moment)
                continue
            for key, members in islice(camps.items(), OPPOSING_CAMPS_NAMED + 1):
                if key == _key(side):
                    continue
                other = next((o for o in members.values() if o.chain != side.chain), None)
                if other and (found := self._compare(side, other, moment)):
                    self._disputes.note(found, identity, [side], other, moment, both_ways=True)
                    self._enlist_opponents(identity, side, unlisted, moment)
                    break

    def _of_a_period(
        self, identity: tuple[object, ...], side: Side, camps: _Camps, moment: Instant
    ) -> None:
        """Whether it is open depends on the opponent, so it meets several of each camp."""
        for key, members in islice(camps.items(), OPPOSING_CAMPS_NAMED + 1):
            others = (o for o in members.values() if o.chain != side.chain and key != _key(side))
            for other in islice(others, OPPOSING_CAMPS_NAMED):
                if found := self._compare(side, other, moment):
                    self._disputes.note(found, identity, [side], other, moment, both_ways=True)

    def _enlist_opponents(
        self, identity: tuple[object, ...], side: Side, unlisted: _Camps, moment: Instant
    ) -> None:
        """Its record names one opponent, but all of them took part."""
        for key in [key for key in unlisted if key != _key(side)]:
            others = (other for other in unlisted[key].values() if other.chain != side.chain)
            opponents = [other for other in others if self._compare(side, other, moment)]
            self._disputes.enlist(ConflictKind.DISAGREEMENT, identity, opponents)
            for other in opponents:
                _leave(unlisted, other)

    def _compare(self, side: Side, other: Side, instant: Instant) -> _Found | None:
        return self._judge.compare(side.chain, side.stance, other.chain, other.stance, instant)


def _key(side: Side) -> tuple[str, bool]:
    return side.stance.value, side.stance.negated


def _leave(camps: _Camps, side: Side) -> None:
    members = camps.get(_key(side), {})
    if members.get(side.chain) is side:
        del members[side.chain]
        if not members:
            del camps[_key(side)]
