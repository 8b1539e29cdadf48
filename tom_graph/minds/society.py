"""Who belongs to which group, and whose standing earns them trust."""

import re
from bisect import insort
from collections.abc import Iterable, Iterator
from operator import attrgetter

import msgspec

from tom_graph.formats.mpai import canonical_record
from tom_graph.journal.entries import Entry
from tom_graph.minds.stance import Basis, Ground, Stance, by_start, clash
from tom_graph.minds.subjects import PredicateIndex
from tom_graph.values.declarations import Group
from tom_graph.values.items import Names, Record
from tom_graph.values.names import Chain, clean_name
from tom_graph.values.policy import Policy
from tom_graph.values.time import BEGINNING, FOREVER, Instant

_RELATION = re.compile(r"\s*([^\s:]+)[\s:]+(.+)")
_instant = attrgetter("instant")


class _Context(msgspec.Struct, frozen=True):
    """What one record's `SocialContext` gives for one of its fields."""

    instant: Instant
    entry: Entry
    words: Names


class Society:
    """Made from `group` declarations and the records that have a `SocialContext`."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._declarations: dict[str, list[Entry]] = {}
        self._members: dict[str, dict[str, list[Entry]]] = {}
        self._contexts: dict[tuple[Chain, str], list[_Context]] = {}
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        item = entry.item
        if isinstance(item, Group):
            insort(self._declarations.setdefault(item.name, []), entry, key=_instant)
            self._enrol(item.name, item.members, entry)
        elif isinstance(item, Record):
            context = canonical_record(msgspec.json.decode(entry.given))["SocialContext"]
            for field, given in context.items():
                words = [given] if isinstance(given, str) else given
                names = tuple(clean_name(word, field) for word in words if word.strip())
                history = self._contexts.setdefault((item.mind, field), [])
                insort(history, _Context(entry.instant, entry, names), key=_instant)
                for group in names if field == "groups" and len(item.mind) == 1 else ():
                    self._enrol(group, item.mind, entry)

    def membership(self, agent: str, group: str) -> list[Entry]:
        """The entries that make an agent a member."""
        return self._members.get(group, {}).get(agent, [])

    def member_minds(self, matter: PredicateIndex) -> Iterator[Chain]:
        """The minds that may share the groups' records on a slot."""
        for *frame, group in matter.group_minds:
            members = self._members.get(group, ())
            yield from ((*frame, member) for member in members if frame[-1:] != [member])

    def shared_grounds(self, chain: Chain, matter: PredicateIndex) -> list[Ground]:
        """The records on a slot that hold for a mind because its last agent is in a group."""
        grounds, own = [], matter.stated.get(chain, ())
        for mind in matter.group_minds:
            if mind[:-1] != chain[:-1] or mind == chain:
                continue
            for joined, left in self._spells(chain[-1], mind[-1]):
                for ground in matter.stated[mind]:
                    start = max(ground.start, joined)
                    if start < min(left, ground.until) and not any(
                        ground.start <= other.start <= start and _replaces(other, ground, matter)
                        for other in _rivals(ground, start, own, matter.stated[mind])
                    ):
                        grounds.append(
                            msgspec.structs.replace(ground, start=start, basis=Basis.SHARED)
                        )
        return sorted(grounds, key=by_start)

    def trust(self, hearer: str, speaker: str, instant: Instant, policy: Policy) -> float:
        """By the speaker's relation to the hearer, else role, else authority; the lowest counts."""
        for field, levels in (
            ("relations", policy.trust_by_relation),
            ("roles", policy.trust_by_role),
            ("authority", policy.trust_by_authority),
        ):
            context = self._context(hearer, speaker, field, instant)
            words: Iterable[str] = context.words if context else ()
            if field == "relations":
                relations = filter(None, map(_RELATION.fullmatch, words))
                words = [relation[1] for relation in relations if relation[2] == hearer]
            if found := [levels[word] for word in words if word in levels]:
                return min(found)
        return policy.default_trust

    def trust_sources(self, hearer: str, speaker: str, instant: Instant) -> list[Entry]:
        """The records that `trust` reads."""
        fields = "relations", "roles", "authority"
        contexts = (self._context(hearer, speaker, field, instant) for field in fields)
        return list({c.entry.seq: c.entry for c in contexts if c}.values())

    def _context(self, hearer: str, speaker: str, field: str, instant: Instant) -> _Context | None:
        """What the hearer attributes to the speaker, or else what the speaker's records give."""
        for mind in (hearer, speaker), (speaker,):
            for context in reversed(self._contexts.get((mind, field), ())):
                if context.instant <= instant:
                    return context
        return None

    def _enrol(self, group: str, members: Names, entry: Entry) -> None:
        for member in members:
            self._members.setdefault(group, {}).setdefault(member, []).append(entry)

    def _spells(self, agent: str, group: str) -> Iterator[tuple[Instant, Instant]]:
        """When an agent joined a group and left it. The first members were always there."""
        reasons = self.membership(agent, group)
        if any(isinstance(entry.item, Record) for entry in reasons):
            yield BEGINNING, FOREVER
            return
        naming, joined = {entry.seq for entry in reasons}, None
        for number, entry in enumerate(self._declarations[group] if reasons else ()):
            if entry.seq in naming:
                joined = joined or (entry.instant if number else BEGINNING)
            elif joined:
                yield joined, entry.instant
                joined = None
        if joined:
            yield joined, FOREVER


def _rivals(
    ground: Ground, start: Instant, own: Iterable[Ground], of_group: list[Ground]
) -> Iterator[Ground]:
    """The member's own records; for one who joined later, the group's later ones too."""
    yield from own
    if start > ground.start:
        yield from (other for other in of_group if other.start > ground.start)


def _replaces(later: Ground, earlier: Ground, matter: PredicateIndex) -> bool:
    new, old = Stance(later), Stance(earlier)
    if (new.value, new.negated) == (old.value, old.negated):
        return True
    return new.belief and old.belief and clash(new, old, matter.clashes, None, later.start)
