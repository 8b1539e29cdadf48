"""From the checks of directives to scores and `violation` conflicts."""

from collections.abc import Collection, Iterator
from functools import partial
from statistics import fmean

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.findings import Conflict
from tom_graph.formats import results
from tom_graph.journal.entries import Entry
from tom_graph.language.phrases import phrasebook, sentence
from tom_graph.planning.attitudes import directives_in_force, members
from tom_graph.planning.directives import Check, Inspector, check_query
from tom_graph.reasoning.conflicts import notes_of, reviews_of, stable_id, status_of
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.scenario_graph import query_scenario
from tom_graph.reasoning.sparql.pool import QueryError
from tom_graph.values.aims import Directive
from tom_graph.values.items import Names
from tom_graph.values.names import REALITY
from tom_graph.values.terms import ConflictKind, ConflictType, Json, Slot
from tom_graph.values.text import Text
from tom_graph.values.time import Instant, just_before

_MOST_PAST_MOMENTS = 16
_CHANGING = ("must-know", "must-not-know", "must-agree")


def _ask(reasoner: Reasoner, now: Instant, text: str) -> bool:
    from pyoxigraph import QueryResultsFormat, parse_query_results

    with query_scenario(reasoner, now, text) as reply:
        if reply.form != "boolean":
            raise QueryError("must be an ASK query", field="query")
        return bool(parse_query_results(b"".join(reply.chunks), QueryResultsFormat.JSON))


class Compliance(Struct, frozen=True):
    """How far one directive is met: truthy if nothing breaks it."""

    id: str
    directive: Directive
    checks: list[tuple[Check, Conflict | None]]
    strangers: Names = ()
    """The names in it that no other item shows to be an agent's; perhaps they are misspelt."""

    @property
    def alignment(self) -> float:
        """From 0 to 1: the mean over the minds and subjects that it bears on."""
        return round(fmean([check.alignment for check, _ in self.checks] or [1]), 12)

    @property
    def violations(self) -> list[Conflict]:
        return [conflict for _, conflict in self.checks if conflict and conflict.current]

    def __bool__(self) -> bool:
        return not self.violations

    def as_json(self) -> Json:
        return results.object_of(self, results.Compliance)

    def __repr__(self) -> str:
        return f"<Compliance {self.id}: {self.directive.kind}, alignment {self.alignment:g}>"


def compliance(
    reasoner: Reasoner, now: Instant, lied_about: Collection[str] | None = None
) -> list[Compliance]:
    """Of every directive in force. `lied_about` narrows the search for lies to some subjects."""
    scenario, found = reasoner.scenario, []
    for entry, directive in directives_in_force(scenario, now):
        if directive.kind == "ask":
            checks = [check_query(entry.id, directive, partial(_ask, reasoner, now))]
        else:
            inspector = Inspector(reasoner, entry, directive, now)
            slots = inspector.slots(lied_about if directive.kind == "must-not-deceive" else None)
            checks = [check for slot in slots for check in inspector.checks(slot)]
        pairs = [(check, violation_of(reasoner, directive, check)) for check in checks]
        named = members(scenario, directive.who, now) if directive.who else ()
        strangers = tuple(name for name in named if not scenario.is_agent(name))
        found.append(Compliance(entry.id, directive, pairs, strangers))
    return found


def past_violations(reasoner: Reasoner, now: Instant) -> Iterator[Conflict]:
    """Those that stood before each of the latest changes of a slot, the latest first."""
    for entry, directive in directives_in_force(reasoner.scenario, now):
        if directive.kind in _CHANGING:
            present = Inspector(reasoner, entry, directive, now)
            for slot in present.slots():
                for moment in _moments(reasoner, entry, present.members, slot, now):
                    for check in Inspector(reasoner, entry, directive, moment).checks(slot):
                        if check.breach:
                            gone = replace(check, breach=replace(check.breach, current=False))
                            yield from filter(None, [violation_of(reasoner, directive, gone)])


def _moments(
    reasoner: Reasoner, entry: Entry, agents: list[str], slot: Slot, now: Instant
) -> list[Instant]:
    changes = {
        instant
        for chain in (REALITY, *((agent,) for agent in agents))
        for stance in reasoner.minds.timeline(chain, slot, now, entry.instant).stances
        for instant in (stance.start, stance.end)
        if entry.instant < instant <= now
    }
    return [just_before(each) for each in sorted(changes, reverse=True)[:_MOST_PAST_MOMENTS]]


def violation_of(reasoner: Reasoner, directive: Directive, check: Check) -> Conflict | None:
    breach, scenario = check.breach, reasoner.scenario
    if breach is None:
        return None
    assert directive.id
    id = stable_id(ConflictKind.VIOLATION, scenario.key, directive.id, check.slot, breach.identity)
    reviews = reviews_of(scenario, check.slot[0]).get(id, [])
    clause = Text("by the directive {id}, {claim}", id=directive.id, claim=breach.clause)
    if not breach.current:
        clause = Text("no longer so: {claim}", claim=clause)
    return Conflict(
        id,
        ConflictKind.VIOLATION,
        ConflictType.POLICY,
        status_of(breach.camps, reviews, current=breach.current),
        scenario.key,
        *check.slot[:2],
        breach.camps,
        phrasebook(scenario).say(sentence(clause)),
        notes_of(reviews),
        breach.current,
        (directive.id, *breach.rests_on),
    )
