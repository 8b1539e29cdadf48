"""One mind, at any depth."""

from tom_graph.engine.scope import AsOf, Scope, When
from tom_graph.planning.prediction import Forecast
from tom_graph.planning.search import DEFAULT_LIMIT
from tom_graph.questions import foresight, one_mind
from tom_graph.questions.answers import Answer, Belief, Change, Difference, answers_table
from tom_graph.reports import neighbours
from tom_graph.values.aims import AnyAttitude, Desire, Goal, Intention
from tom_graph.values.names import Chain, chain_of, mind_label
from tom_graph.values.terms import Json, Value

_MOST_ROWS = 200


class Mind:
    """A chain of agents in a world. It follows the world as that grows.

    `at` and `before` take a time or an event's id. `as_of` reads an earlier journal.
    """

    __slots__ = ("_scope", "chain")

    def __init__(self, scope: Scope, chain: Chain) -> None:
        self._scope = scope
        self.chain = chain

    def __repr__(self) -> str:
        return f"<Mind {mind_label(self.chain)}>"

    def _repr_html_(self) -> str:
        answers = self.beliefs()
        more = len(answers) - _MOST_ROWS
        table = answers_table(self.chain, answers[:_MOST_ROWS])
        return table + (f"<p>… and {more:,} more</p>" if more > 0 else "")

    def mind(self, *agents: str) -> "Mind":
        """What this mind thinks that others think."""
        return Mind(self._scope, chain_of((*self.chain, *agents)))

    def about(
        self,
        subject: str,
        predicate: str | None = None,
        *,
        at: When | None = None,
        before: When | None = None,
        as_of: AsOf | None = None,
    ) -> Answer:
        """What it holds on a subject: by default on its location, or on its only predicate."""
        with self._scope.engine:
            scope = self._scope if as_of is None else self._scope.at_point(as_of)
            return one_mind.about(scope, self.chain, subject, predicate, at, before)

    def believes(
        self,
        subject: str,
        predicate: str | None = None,
        object: Value | None = None,
        *,
        negated: bool = False,
        at: When | None = None,
        as_of: AsOf | None = None,
    ) -> Belief:
        """Whether it believes a proposition, or a plain sentence given alone."""
        claim = one_mind.proposition_of(subject, predicate, object, negated)
        with self._scope.engine:
            scope = self._scope if as_of is None else self._scope.at_point(as_of)
            return one_mind.believes(scope, self.chain, claim, at)

    def beliefs(self, *, at: When | None = None) -> list[Answer]:
        """Everything that it holds, one answer for each subject and predicate."""
        with self._scope.engine:
            return one_mind.beliefs(self._scope, self.chain, at)

    def history(self, subject: str, predicate: str | None = None) -> list[Change]:
        """Each change in what it held on a subject, oldest first."""
        with self._scope.engine:
            return list(one_mind.history(self._scope, self.chain, subject, predicate))

    def first(self, subject: str, predicate: str | None = None) -> Answer:
        """The first value that it held, as it was then."""
        with self._scope.engine:
            return one_mind.first(self._scope, self.chain, subject, predicate)

    def compare(self, other: "Mind | str", *, at: When | None = None) -> Difference:
        """Where it and another mind of its scenario agree, clash, or stand alone."""
        chain = other.chain if isinstance(other, Mind) else chain_of((other,))
        with self._scope.engine:
            return one_mind.compare(self._scope, self.chain, chain, at)

    def attitudes(self, *, at: When | None = None) -> list[AnyAttitude]:
        """Its desires, goals and intentions, the strongest first.

        A nested mind has its last agent's public attitudes, unless its own override them.
        """
        return foresight.attitudes(self._scope, self.chain, at)

    def desires(self, *, at: When | None = None) -> list[Desire]:
        return [each for each in self.attitudes(at=at) if isinstance(each, Desire)]

    def goals(self, *, at: When | None = None) -> list[Goal]:
        return [each for each in self.attitudes(at=at) if isinstance(each, Goal)]

    def intentions(self, *, at: When | None = None) -> list[Intention]:
        return [each for each in self.attitudes(at=at) if isinstance(each, Intention)]

    def predict(self, *, at: When | None = None, limit: int = DEFAULT_LIMIT) -> Forecast:
        """What its last agent will do next, the likeliest first.

        The search tries at most `limit` actions for each attitude, and then sets `gave_up`.
        """
        return foresight.predict(self._scope, self.chain, at, limit)

    def entity_state(self, *, at: When | None = None) -> Json:
        """As an MPAI EntityState: what it holds and wants, with its emotion and context."""
        return neighbours.state_of(self._scope, self.chain, at)
