"""What an agent should have in mind before it speaks to an audience.

Only minds that begin with the agent are read, and no status, so it holds nothing that the agent did
not perceive.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import islice
from typing import cast

from msgspec import Struct

from tom_graph.engine.scope import Scope
from tom_graph.events.asks import Asks
from tom_graph.formats.json_values import as_list
from tom_graph.journal import filing
from tom_graph.journal.renaming import NameRole
from tom_graph.language.phrases import Phrases, phrasebook
from tom_graph.minds.clearance import is_confidence
from tom_graph.minds.earshot import subjects_within_earshot
from tom_graph.minds.presence import was_perceived
from tom_graph.minds.stance import Stance
from tom_graph.minds.timeline import innermost
from tom_graph.planning.attitudes import directives_in_force, members
from tom_graph.planning.directives import forbidding
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.errors import InputError, require_count
from tom_graph.values.names import chain_of
from tom_graph.values.options import Who
from tom_graph.values.terms import Access, Slot
from tom_graph.values.text import Person, Text, people
from tom_graph.values.time import just_before

_LATEST_QUESTIONS = 50
_MISSES_BEFORE_A_SEARCH = 50
_SHORTEST_LINE = 20
_MOST_NAMED = 8
_MORE = "(More is left out.)"


class Briefing(Struct, frozen=True):
    """`str` gives it as a block for a prompt. Each list holds the sentences that fitted."""

    secrets: list[str]
    behind: list[str]
    """Who is behind, or doubts it, as far as the agent can tell."""
    questions: list[str]
    beliefs: list[str]
    text: str

    def __str__(self) -> str:
        return self.text


_HEADINGS = {
    "secrets": "Do not say:",
    "behind": "Not up to date:",
    "questions": "Open questions:",
    "beliefs": "{agent} believes:",
}


def briefing(
    scope: Scope, agent: str, audience: Who | None, about: Who | None, max_chars: int
) -> Briefing:
    require_count(max_chars, "max_chars")
    with scope.engine:
        (agent,) = chain = scope.chain([agent], "agent")
        reasoner = scope.reasoner_of(chain)
        named = [scope.named(name, "audience", NameRole.HEARER) for name in as_list(audience or ())]
        everybody = members(reasoner.scenario, tuple(named), reasoner.instant()) if named else ()
        hearers = [name for name in everybody if name != agent]
        for name in hearers:
            if name[0] == "#":
                raise InputError(
                    "is no group", field="audience", value=name, fix="Declare it first."
                )
            reasoner.check_mind((agent, name))
        subjects = [scope.named(name, "about") for name in as_list(about or ())]
        return _fitted(
            _Briefer(reasoner, agent, hearers).lines(subjects, max_chars), agent, max_chars
        )


class _Briefer:
    def __init__(self, reasoner: Reasoner, agent: str, hearers: list[str]) -> None:
        self._reasoner = reasoner
        self._scenario = scenario = reasoner.scenario
        self._agent = agent
        self._hearers = hearers
        self._now = reasoner.instant()
        self._phrases, self._book = Phrases(scenario, (agent, *hearers)), phrasebook(scenario)
        self._lines: dict[str, list[str]] = {part: [] for part in _HEADINGS}

    def lines(self, subjects: list[str], max_chars: int) -> dict[str, list[str]]:
        """Secrets are always looked at. Of the rest, the latest subjects that could fit."""
        scenario = self._scenario
        kept = [
            d.subject
            for _, d in directives_in_force(scenario, self._now)
            if d.kind == "must-not-know"
        ]
        topics = subjects or self._latest_subjects()
        held = (slot for name in topics for slot in self._slots(name))
        slots = dict.fromkeys(islice(held, max_chars // _SHORTEST_LINE + 1))
        for slot in dict.fromkeys(
            (*(s for name in kept if name for s in self._slots(name)), *slots)
        ):
            for stance in innermost(self._beliefs((self._agent,), slot), self._now):
                if not self._is_secret(stance) and slot in slots:
                    self._add("beliefs", self._clause(stance))
                    self._compare(stance)
        self._find_questions(subjects)
        return self._lines

    def _latest_subjects(self) -> Iterator[str]:
        """By the last item that the agent goes by: what it missed must not set the order."""
        scenario, waiting = self._scenario, list[tuple[int, str]]()
        near, misses = None, 0
        for subject, last_mention in scenario.selection.latest_subjects(scenario.key):
            if near is not None and subject not in near:
                continue
            while waiting and -waiting[0][0] > last_mention:
                yield heappop(waiting)[1]
            held = [s for slot in self._slots(subject) for s in self._beliefs((self._agent,), slot)]
            entries = (ground.entry for stance in held for ground in stance.grounds)
            last = max((e.seq for e in entries if filing.subject_of(e) == subject), default=0)
            if last or (held and scenario.subject(subject).is_spoken_of):
                heappush(waiting, (-last, subject))
            elif (misses := misses + 1) == _MISSES_BEFORE_A_SEARCH:
                near = subjects_within_earshot(scenario, self._agent)
        yield from (subject for _, subject in sorted(waiting))

    def _slots(self, subject: str) -> Iterator[Slot]:
        own = (self._agent,)
        slots = self._reasoner.minds.slots(subject, self._now, own)
        return (slot for slot in slots if self._beliefs(own, slot))

    def _beliefs(self, chain: tuple[str, ...], slot: Slot) -> list[Stance]:
        return self._reasoner.minds.beliefs(chain, slot, self._now)

    def _clause(self, stance: Stance) -> Text:
        claim = self._phrases.clause(stance.proposition)
        timeline = self._reasoner.minds.timeline((self._agent,), stance.proposition.slot, self._now)
        word = self._reasoner.minds.hearing.word_of((self._agent,), stance, self._now)
        is_sure = word.confident and not any(timeline.against(stance, self._now))
        return claim if is_sure else Text("{claim} (not sure)", claim=claim)

    def _is_secret(self, stance: Stance) -> bool:
        """By a directive, or because the agent has it only in confidence."""
        claim, presence = stance.proposition, self._scenario.presence
        entries = [ground.entry for ground in stance.grounds]

        def is_kept_from(hearer: str) -> bool:
            if forbidding(self._reasoner, hearer, claim, self._now):
                return True
            return not self._reasoner.answerer.bearing_out(
                (self._agent, hearer), claim, self._now
            ) and all(
                each.item.access not in (None, Access.PUBLIC)
                or is_confidence(each, hearer, presence)
                for each in entries
            )

        if barred := [hearer for hearer in self._hearers if is_kept_from(hearer)]:
            clause = self._phrases.clause(claim)
            self._add(
                "secrets", Text("keep from {whom} that {claim}", whom=_some(barred), claim=clause)
            )
        return bool(barred)

    def _compare(self, stance: Stance) -> None:
        reasoner, claim, own = self._reasoner, stance.proposition, (self._agent,)
        unaware, camps = [], dict[tuple[Text, bool], list[str]]()
        for hearer in self._hearers:
            chain = self._agent, hearer
            theirs = self._beliefs(chain, claim.slot)
            other = next(
                (s for s in theirs if reasoner.judge.clash(own, stance, chain, s, self._now)), None
            )
            if other and not any(s.value == other.value for s in self._beliefs(own, claim.slot)):
                disputes = self._disputes(hearer, other, stance)
                camps.setdefault((self._phrases.clause(other.proposition), disputes), []).append(
                    hearer
                )
            elif not other and not reasoner.answerer.bearing_out(chain, claim, self._now):
                unaware.append(hearer)
        clause = self._phrases.clause(claim)
        for (held, disputes), who in camps.items():
            if disputes:
                text = Text(
                    "{whom}: said since that {held}, and so doubts that {claim}",
                    whom=_some(who),
                    held=held,
                    claim=clause,
                )
            else:
                text = Text(
                    "{whom}: last heard that {held}, but {claim}",
                    whom=_some(who),
                    held=held,
                    claim=clause,
                )
            self._add("behind", text)
        if unaware:
            self._add(
                "behind",
                Text("{whom}: may not have heard that {claim}", whom=_some(unaware), claim=clause),
            )

    def _disputes(self, hearer: str, theirs: Stance, own: Stance) -> bool:
        """They have said otherwise since, and not just what the agent itself once believed."""
        lead, slot = theirs.lead(self._now), own.proposition.slot
        if getattr(lead.entry.item, "speaker", None) != hearer or lead.start <= own.start:
            return False
        before = just_before(own.start)
        timeline = self._reasoner.minds.timeline((self._agent,), slot, self._now, before)
        return timeline.find(theirs.value, theirs.negated, before) is None

    def _find_questions(self, subjects: list[str]) -> None:
        scenario, seen = self._scenario, set()
        for position in scenario.selection.latest_tagged(
            scenario.key, filing.QUESTION, _LATEST_QUESTIONS
        ):
            entry = scenario.selection.at(position)
            asks = cast(Asks, entry.item)
            slot = asks.subject, asks.predicate, ""
            is_wanted = not asks.unknown and (not subjects or asks.subject in subjects)
            is_heard = scenario.entries.shows(entry) and was_perceived(
                entry, self._agent, scenario.presence
            )
            is_shared = not any(
                is_confidence(entry, hearer, scenario.presence) for hearer in self._hearers
            )
            if is_wanted and is_heard and is_shared and (asks.speaker, slot) not in seen:
                seen.add((asks.speaker, slot))
                if not self._beliefs(chain_of((self._agent, asks.speaker)), slot):
                    self._add("questions", asks.words(self._phrases))

    def _add(self, part: str, clause: Text) -> None:
        # A name must not be able to start a line of its own in a prompt.
        self._lines[part].append(" ".join(self._book.sentence(clause).split()))


def _fitted(lines: dict[str, list[str]], agent: str, max_chars: int) -> Briefing:
    """Whole lines, the most pressing first."""
    kept: dict[str, list[str]] = {part: [] for part in _HEADINGS}
    headings = {
        part: text.format(agent=" ".join(agent.split())) for part, text in _HEADINGS.items()
    }
    size = sum(
        len(headings[p]) + 1 + sum(len(line) + 3 for line in lines[p]) for p in lines if lines[p]
    )
    is_cut = size - 1 > max_chars
    room = max_chars + 1 - (len(_MORE) + 1) * is_cut
    # In turns, so that a long part leaves room for the others. Secrets go first, and whole.
    turns = sorted(
        (n * (part != "secrets"), rank, n, part, line)
        for rank, part in enumerate(lines)
        for n, line in enumerate(lines[part], 1)
    )
    for *_, part, line in turns:
        cost = len(line) + 3 + (0 if kept[part] else len(headings[part]) + 1)
        if cost <= room:
            kept[part].append(line)
            room -= cost
    blocks = ["\n- ".join((headings[part], *kept[part])) for part in kept if kept[part]]
    text = "\n".join(blocks + [_MORE] * (is_cut and room >= 0))
    return Briefing(**kept, text=text)


def _some(names: list[str]) -> tuple[Person | Text, ...]:
    more = len(names) - _MOST_NAMED
    rest = (Text("{count} more", count=more),) if more > 0 else ()
    return (*people(tuple(names[:_MOST_NAMED])), *rest)
