"""Which desires, goals and intentions a mind holds, and which directives are in force."""

from collections.abc import Iterable
from math import inf

from msgspec.structs import replace

from tom_graph.journal.entries import Entry
from tom_graph.minds.scenario import Scenario
from tom_graph.reasoning.reasoner import Reasoner, remembered
from tom_graph.values.aims import Aim, AnyAttitude, Desire, Directive, Goal, Intention
from tom_graph.values.items import Names
from tom_graph.values.meaning import value_text
from tom_graph.values.names import Chain
from tom_graph.values.terms import Access
from tom_graph.values.time import Instant

_FIRMEST_FIRST: tuple[type[AnyAttitude], ...] = (Intention, Goal, Desire)


def attitudes_of(reasoner: Reasoner, chain: Chain, now: Instant) -> list[AnyAttitude]:
    """Those that a mind ascribes to its last agent, the strongest first, each with its id.

    An agent's public attitudes are taken to be known to all. What is declared for the nested mind
    itself overrides those of the same subject and predicate.
    """
    by_mind = _declared(reasoner, now)
    held = by_mind.get(chain, [])
    if len(chain) > 1:
        overridden = {_topic(attitude) for attitude in held}
        held = held + [
            attitude
            for attitude in by_mind.get(chain[-1:], ())
            if attitude.access in (None, Access.PUBLIC) and _topic(attitude) not in overridden
        ]
    return sorted((attitude for attitude in held if not attitude.withdrawn), key=_rank)


def aiming_agents(reasoner: Reasoner, now: Instant) -> set[str]:
    """Those to whom any mind ascribes an attitude."""
    return {chain[-1] for chain in _declared(reasoner, now)}


def aiming_minds(reasoner: Reasoner, now: Instant) -> list[Chain]:
    """The minds for which an attitude was ever declared."""
    entries = _entries(reasoner.scenario)
    return sorted({attitude.chain for entry, attitude in entries if entry.instant <= now})


def strength(attitude: AnyAttitude) -> float:
    return attitude.priority * attitude.confidence


def directives_in_force(scenario: Scenario, now: Instant) -> list[tuple[Entry, Directive]]:
    return [
        (entry, replace(directive, id=entry.id))
        for entry, directive in scenario.declarations.declared(Directive)
        if entry.instant <= now and not _has_expired(directive, now)
    ]


def next_expiry(scenario: Scenario, now: Instant) -> float:
    """The wall time at which a directive or an attitude next ends by itself."""
    aims = (
        (*_entries(scenario), *scenario.declarations.declared(Directive)) if scenario.dated else ()
    )
    return min(
        (a.until.reading for _, a in aims if a.until and not _has_expired(a, now)), default=inf
    )


def members(scenario: Scenario, names: Names, now: Instant) -> list[str]:
    """The agents that some names of agents and groups stand for. No name stands for everybody."""
    if not names:
        return sorted(scenario.agents())
    groups = ((name, scenario.declarations.members(name, now)) for name in names)
    return list({a: None for name, group in groups for a in ((name,) if group is None else group)})


def _declared(reasoner: Reasoner, now: Instant) -> dict[Chain, list[AnyAttitude]]:
    return remembered(reasoner, "attitudes", now, lambda: _by_mind(reasoner.scenario, now))


def _by_mind(scenario: Scenario, now: Instant) -> dict[Chain, list[AnyAttitude]]:
    latest: dict[object, AnyAttitude] = {}
    for entry, attitude in sorted(_entries(scenario), key=lambda e: (e[0].instant, e[0].seq)):
        if entry.instant <= now:
            quote = scenario.entries.quote_of(entry)
            latest[attitude.chain, _content(attitude)] = replace(attitude, id=entry.id, quote=quote)
    by_mind: dict[Chain, list[AnyAttitude]] = {}
    for attitude in (*latest.values(), *_shared_goals(scenario, now)):
        if not _has_expired(attitude, now):
            by_mind.setdefault(attitude.chain, []).append(attitude)
    return by_mind


def _entries(scenario: Scenario) -> Iterable[tuple[Entry, AnyAttitude]]:
    for kind in _FIRMEST_FIRST:
        yield from scenario.declarations.declared(kind)


def _shared_goals(scenario: Scenario, now: Instant) -> Iterable[Goal]:
    """Each member takes a shared goal as their own, under the directive's id."""
    for _, directive in directives_in_force(scenario, now):
        if directive.kind == "shared-goal" and (goal := directive.proposition):
            for member in members(scenario, directive.who, now):
                yield Goal(
                    id=directive.id,
                    scenario=directive.scenario,
                    access=directive.access,
                    who=(member,),
                    subject=goal.subject,
                    predicate=goal.predicate,
                    object=goal.object,
                    negated=goal.negated,
                    priority=directive.priority,
                    until=directive.until,
                )


def _has_expired(aim: Aim, now: Instant) -> bool:
    return aim.until is not None and aim.until.reading <= now[0]


def _topic(attitude: AnyAttitude) -> object:
    wanted = attitude.proposition
    return wanted.slot if wanted else attitude.act or attitude.description


def _content(attitude: AnyAttitude) -> object:
    """Two attitudes of one mind with the same content are one: the later stands."""
    wanted = attitude.proposition
    return _topic(attitude), wanted and value_text(wanted.object)


def _rank(attitude: AnyAttitude) -> tuple[float, int]:
    return -strength(attitude), _FIRMEST_FIRST.index(type(attitude))
