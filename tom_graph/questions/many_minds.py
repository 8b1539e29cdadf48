"""Questions about minds: one, all of them, or a group's."""

from collections.abc import Callable, Sequence

from tom_graph.engine.scope import Scope, When
from tom_graph.journal.renaming import NameRole
from tom_graph.questions.answers import Answer, SharedBelief
from tom_graph.questions.one_mind import about, believes, proposition_of, with_known_names
from tom_graph.reasoning import staleness
from tom_graph.reasoning.common_belief import first_doubter, shortest_failing_chain
from tom_graph.reasoning.lies import Lie, lies_about
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.collector import collector_paused
from tom_graph.values.errors import InputError
from tom_graph.values.meaning import Value
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import Proposition, Status
from tom_graph.values.time import FOREVER, Instant


def agents(scope: Scope) -> list[str]:
    with scope.engine:
        return scope.reasoner().scenario.nameable_agents()


def who_knows(
    scope: Scope,
    subject: str,
    predicate: str | None = None,
    object: Value | None = None,
    *,
    at: When | None = None,
) -> list[str]:
    def knows(answer: Answer) -> bool:
        if answer.status is not Status.KNOWN or object is not None:
            return answer.status is Status.KNOWN
        reasoner, instant = scope.reasoner(), answer.asking.instant
        slot = answer.subject, answer.predicate, answer.qualifier
        if reasoner.scenario.clashes(slot).single_valued:
            return True
        facts = (s.proposition for s in reasoner.minds.beliefs(REALITY, slot, instant))
        return all(believes(scope, answer.mind, fact, at) for fact in facts if not fact.negated)

    return _who(scope, subject, predicate, object, at, knows)


def who_believes(
    scope: Scope,
    subject: str,
    predicate: str | None = None,
    object: Value | None = None,
    *,
    negated: bool = False,
    at: When | None = None,
) -> list[str]:
    with scope.engine:
        claim = proposition_of(subject, predicate, object, negated)
        return [agent for agent in _everybody(scope) if believes(scope, (agent,), claim, at)]


def who_is_wrong(
    scope: Scope, subject: str, predicate: str | None = None, *, at: When | None = None
) -> list[str]:
    return _who(scope, subject, predicate, None, at, lambda answer: bool(answer.mistaken))


def who_is_ignorant(
    scope: Scope, subject: str, predicate: str | None = None, *, at: When | None = None
) -> list[str]:
    return _who(scope, subject, predicate, None, at, lambda a: a.status is Status.UNKNOWN)


def out_of_date(
    scope: Scope, subject: str, predicate: str | None = None, *, at: When | None = None
) -> list[str]:
    scope.require_reality("other agents' minds")
    with scope.engine:
        reasoner = scope.reasoner()
        now = reasoner.instant(at)
        slots = reasoner.minds.slots(scope.named(subject, "subject"), now)
        asked = (slot for slot in slots if predicate in (None, slot[1]))
        return sorted(
            {agent for slot in asked for agent in staleness.out_of_date(reasoner, slot, now)}
        )


def shared_belief(
    scope: Scope,
    group: str | Sequence[str],
    subject: str,
    predicate: str | None = None,
    object: Value | None = None,
    *,
    negated: bool = False,
    at: When | None = None,
) -> SharedBelief:
    with scope.engine:
        proposition = with_known_names(scope, proposition_of(subject, predicate, object, negated))
        reasoner, members, instant = _group(scope, group, at)
        holds = _believes(reasoner, proposition, instant)
        return SharedBelief(proposition, first_doubter(members, holds))


def common_belief(
    scope: Scope,
    group: str | Sequence[str],
    subject: str,
    predicate: str | None = None,
    object: Value | None = None,
    *,
    negated: bool = False,
    at: When | None = None,
) -> SharedBelief:
    with scope.engine:
        proposition = with_known_names(scope, proposition_of(subject, predicate, object, negated))
        reasoner, members, instant = _group(scope, group, at)
        holds = _believes(reasoner, proposition, instant)
        slots = [proposition.slot]
        fails_at = shortest_failing_chain(reasoner.minds, members, slots, instant, holds)
        return SharedBelief(proposition, fails_at)


def lies(scope: Scope, *, at: When | None = None) -> list[Lie]:
    scope.require_reality("who lied")
    with scope.engine, collector_paused():
        view, found = scope.view(), []
        for key in scope.keys(view):
            reasoner = view.reasoner(key)
            minds, now = reasoner.minds, reasoner.instant(at)
            told = [lie for name in minds.subjects() for lie in lies_about(minds, name, now)]
            found += [lie for _, lie in sorted(told, key=lambda pair: pair[0])]
        return found


def _everybody(scope: Scope) -> list[str]:
    scope.require_reality("other agents' minds")
    return agents(scope)


def _who(
    scope: Scope,
    subject: str,
    predicate: str | None,
    object: Value | None,
    at: When | None,
    fits: Callable[[Answer], bool],
) -> list[str]:
    def is_one(agent: str) -> bool:
        if object is None:
            return fits(about(scope, (agent,), subject, predicate, at))
        belief = believes(scope, (agent,), proposition_of(subject, predicate, object, False), at)
        return belief.holds and fits(belief.answer)

    with scope.engine:
        return list(filter(is_one, _everybody(scope)))


def known_mind(scope: Scope, agents: Sequence[str]) -> Chain:
    with scope.engine:
        reasoner = scope.reasoner()
        if not isinstance(chain := reasoner.recall(question := ("mind", agents)), tuple):
            reasoner.check_mind(chain := scope.chain(agents))
            reasoner.remember(question, chain, FOREVER)
    return chain


def _group(
    scope: Scope, group: str | Sequence[str], at: When | None
) -> tuple[Reasoner, list[str], Instant]:
    reasoner = scope.reasoner()
    instant = reasoner.instant(at)
    members: dict[str, None] = {}
    for given in [group] if isinstance(group, str) else group:
        name = scope.named(given, "group", NameRole.HEARER)
        members |= dict.fromkeys(reasoner.scenario.declarations.members(name, instant) or [name])
    if not members:
        raise InputError("must name somebody", field="group", value=group)
    for member in members:
        reasoner.check_mind((member,))
    return reasoner, list(members), instant


def _believes(
    reasoner: Reasoner, proposition: Proposition, instant: Instant
) -> Callable[[Chain], bool]:
    return lambda chain: bool(reasoner.answerer.bearing_out(chain, proposition, instant))
