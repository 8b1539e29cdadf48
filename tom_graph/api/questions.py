"""Questions about minds: one, all of them, or a group's."""

from collections.abc import Callable, Sequence

from tom_graph.api.answers import Answer, SharedBelief
from tom_graph.api.handle import Handle, When
from tom_graph.api.mind import Mind, proposition_of
from tom_graph.reasoning.common_belief import first_doubter, shortest_failing_chain
from tom_graph.reasoning.lies import Lie, lies_about
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.errors import InputError, UnknownNameError
from tom_graph.values.names import Chain, chain_of, clean_name
from tom_graph.values.terms import Proposition, Status, Value
from tom_graph.values.time import Instant


class Questions(Handle):
    def mind(self, *agents: str) -> Mind:
        """`mind("anne", "sally")` is what Anne thinks Sally believes; `mind()` is reality."""
        mind = Mind(self, chain_of(agents))
        try:
            with self._engine.lock:
                mind._reasoner()
        except UnknownNameError:  # Only now is it worth asking what other processes have added.
            with self._engine:
                mind._reasoner()
        return mind

    def agents(self) -> list[str]:
        """The scenario's agents, in order. A reader confined to one gets only that one."""
        with self._engine:
            scenario = self._reasoner().scenario
            return [scenario.confined_to] if scenario.confined_to else sorted(scenario.agents())

    def who_knows(
        self,
        subject: str,
        predicate: str | None = None,
        object: Value | None = None,
        *,
        at: When | None = None,
    ) -> list[str]:
        """The agents whose answer on a subject is `known`; with `object`, who know just that."""
        return self._who(subject, predicate, object, at, lambda a: a.status is Status.KNOWN)

    def who_believes(
        self,
        subject: str,
        predicate: str | None = None,
        object: Value | None = None,
        *,
        negated: bool = False,
        at: When | None = None,
    ) -> list[str]:
        """The agents who believe a proposition, rightly or not."""
        with self._engine:
            return [
                mind.chain[0]
                for mind in self._everybody()
                if mind.believes(subject, predicate, object, negated=negated, at=at)
            ]

    def who_is_wrong(
        self, subject: str, predicate: str | None = None, *, at: When | None = None
    ) -> list[str]:
        """The agents whose belief on a subject clashes with reality."""
        return self._who(subject, predicate, None, at, lambda answer: bool(answer.mistaken))

    def who_is_ignorant(
        self, subject: str, predicate: str | None = None, *, at: When | None = None
    ) -> list[str]:
        """The agents who have no belief on a subject."""
        return self._who(subject, predicate, None, at, lambda a: a.status is Status.UNKNOWN)

    def shared_belief(
        self,
        group: str | Sequence[str],
        subject: str,
        predicate: str | None = None,
        object: Value | None = None,
        *,
        negated: bool = False,
        at: When | None = None,
    ) -> SharedBelief:
        """Whether each of some agents, or of a declared group, believes a proposition."""
        proposition = proposition_of(subject, predicate, object, negated)
        with self._engine:
            reasoner, members, instant = self._group(group, at)
            holds = _believes(reasoner, proposition, instant)
            return SharedBelief(proposition, first_doubter(members, holds))

    def common_belief(
        self,
        group: str | Sequence[str],
        subject: str,
        predicate: str | None = None,
        object: Value | None = None,
        *,
        negated: bool = False,
        at: When | None = None,
    ) -> SharedBelief:
        """Whether each believes it, and believes that each does, and so on without end."""
        proposition = proposition_of(subject, predicate, object, negated)
        with self._engine:
            reasoner, members, instant = self._group(group, at)
            holds = _believes(reasoner, proposition, instant)
            fails_at = shortest_failing_chain(
                reasoner.minds, members, proposition.slot, instant, holds
            )
            return SharedBelief(proposition, fails_at)

    def lies(self, *, at: When | None = None) -> list[Lie]:
        """Every claim that its speaker did not believe, in order, with whom it deceived."""
        self._require_sight_of_reality("who lied")
        with self._engine:
            view, found = self._view(), []
            for key in self._keys(view):
                reasoner = view.reasoner(key)
                minds, now = reasoner.minds, reasoner.instant(at)
                told = [lie for name in minds.subjects() for lie in lies_about(minds, name, now)]
                found += [lie for _, lie in sorted(told, key=lambda pair: pair[0])]
            return found

    def _everybody(self) -> list[Mind]:
        self._require_sight_of_reality("other agents' minds")
        return [Mind(self, (agent,)) for agent in self.agents()]

    def _who(
        self,
        subject: str,
        predicate: str | None,
        object: Value | None,
        at: When | None,
        fits: Callable[[Answer], bool],
    ) -> list[str]:
        def is_one(mind: Mind) -> bool:
            if object is None:
                return fits(mind.about(subject, predicate, at=at))
            belief = mind.believes(subject, predicate, object, at=at)
            return belief.holds and fits(belief.answer)

        with self._engine:
            return [mind.chain[0] for mind in self._everybody() if is_one(mind)]

    def _group(
        self, group: str | Sequence[str], at: When | None
    ) -> tuple[Reasoner, list[str], Instant]:
        reasoner = self._reasoner()
        instant = reasoner.instant(at)
        members: dict[str, None] = {}
        for given in [group] if isinstance(group, str) else group:
            name = clean_name(given, "group")
            members |= dict.fromkeys(reasoner.scenario.setting.members(name, instant) or [name])
        if not members:
            raise InputError("must name somebody", field="group", value=group)
        for member in members:
            reasoner.check_mind((member,))
        return reasoner, list(members), instant


def _believes(
    reasoner: Reasoner, proposition: Proposition, instant: Instant
) -> Callable[[Chain], bool]:
    return lambda chain: bool(reasoner.answerer.bearing_out(chain, proposition, instant))
