"""One mind, at any depth."""

from collections.abc import Iterable

from tom_graph.engine.scope import AsOf, Scope, When
from tom_graph.planning.goals.inference import LikelyGoal
from tom_graph.planning.prediction import Forecast
from tom_graph.planning.search import DEFAULT_LIMIT
from tom_graph.questions import foresight, formulas, goals, one_mind, recall
from tom_graph.questions.answers import (
    Answer,
    Answers,
    Belief,
    Change,
    Difference,
    HeardClaim,
    answers_table,
)
from tom_graph.questions.goals import Wish
from tom_graph.questions.recall import Message
from tom_graph.reports import neighbours
from tom_graph.values.aims import AnyAttitude, Desire, Goal, Intention
from tom_graph.values.meaning import Value
from tom_graph.values.names import Chain, mind_label
from tom_graph.values.terms import Json

_MOST_ROWS = 200


class Mind:
    """A chain of agents in a world, which `World.mind` gives. It follows the world as that grows.

    The example of each method goes on from this one:

    >>> from tom_graph import World
    >>> world = World()
    >>> _ = world.enter(["sally", "anne"], "room"), world.move("marble", "basket", by="sally")
    >>> _ = world.leave("sally", id="out"), world.move("marble", "box", by="anne", id="swap")
    >>> sally, anne = world.mind("sally"), world.mind("anne")
    >>> sally.chain
    ('sally',)

    `at` is a time or an item's id, and asks what held then, by all that is known now. `as_of`
    reads the journal as it stood at an earlier point, as `World.as_of` does. `subject`,
    `predicate`, `object` and `negated` spell a proposition.

    Any method raises `InputError` for an argument that cannot be used, `UnknownNameError` for an
    agent whom the scenario has never seen, and `AccessError` for a mind that is not the reader's.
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
        """What this mind thinks that other `agents` think.

        Their names are checked only when the new mind is asked something.

        >>> anne.mind("sally")
        <Mind anne > sally>
        """
        return Mind(self._scope, self._scope.chain((*self.chain, *agents)))

    def about(
        self,
        subject: str,
        predicate: str | None = None,
        *,
        at: When | None = None,
        before: When | None = None,
        as_of: AsOf | None = None,
    ) -> Answer:
        """Its answer on a subject: by default on its location, or on its only predicate.

        `before` is like `at`, but means the moment just before. A subject that it has never heard
        of is `unknown`. Raises `InputError` if both times are given, or if the predicate is left
        out and the subject has several but no location.

        >>> sally.about("marble")
        <Answer sally: marble located_in 'basket', false-belief>
        >>> anne.about("marble", before="swap").value
        'basket'
        """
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
        """Whether it believes a proposition, or a plain sentence given alone. Truthy if it does.

        The predicate defaults to `located_in`, which follows the containment that the mind itself
        believes. Raises `InputError` for a predicate without an `object`.

        >>> bool(sally.believes("marble", object="room")), bool(sally.believes("It is raining"))
        (True, False)
        """
        claim = one_mind.proposition_of(subject, predicate, object, negated)
        with self._scope.engine:
            scope = self._scope if as_of is None else self._scope.at_point(as_of)
            return one_mind.believes(scope, self.chain, claim, at)

    def knows_whether(
        self,
        subject: str,
        predicate: str | None = None,
        object: Value | None = None,
        *,
        at: When | None = None,
    ) -> bool:
        """Whether its last agent knows a matter's value; or, with `object`, whether it is that.

        The agents before the last may think so without knowing the answer themselves. The predicate
        is as for `about`. Raises `InputError` for reality.

        >>> _ = world.variable("coin", "face", ["heads", "tails"])
        >>> _ = world.reveal("sally", "coin", "face")
        >>> anne.mind("sally").knows_whether("coin"), anne.knows_whether("coin")
        (True, False)
        """
        return formulas.knows_whether(self._scope, self.chain, subject, predicate, object, at)

    def beliefs(self, *, at: When | None = None) -> Answers:
        """Everything that it believes: one answer for each matter.

        The list has `to_csv`, `to_pandas`, `to_polars` and `to_arrow`.

        >>> [(answer.subject, answer.value) for answer in sally.beliefs()]
        [('anne', 'room'), ('basket', 'room'), ('marble', 'basket')]
        """
        with self._scope.engine:
            return Answers(one_mind.beliefs(self._scope, self.chain, at))

    def history(self, subject: str, predicate: str | None = None) -> list[Change]:
        """Each change in its answer on a subject, oldest first. The predicate is as for `about`.

        >>> [change.value for change in anne.history("marble")]
        ['basket', 'box']
        """
        with self._scope.engine:
            return list(one_mind.history(self._scope, self.chain, subject, predicate))

    def claims(
        self, subject: str, predicate: str | None = None, *, at: When | None = None
    ) -> list[HeardClaim]:
        """Who told it what about a subject, oldest first, with why it took or refused each claim.

        >>> _ = world.tell("sally", "marble", object="basket", to="anne")
        >>> [(claim.speaker, claim.value, claim.why) for claim in anne.claims("marble")]
        [('sally', 'basket', 'Anne could see otherwise.')]
        """
        with self._scope.engine:
            return one_mind.claims(self._scope, self.chain, subject, predicate, at)

    def recall(self, query: str = "", *, limit: int = 5, at: When | None = None) -> list[Message]:
        """Up to `limit` of the messages that reached it and share words with a `query`, the best
        first. Without such words, the latest.

        >>> _ = world.say("anne", "Lunch is at noon.", to="sally")
        >>> [message.text for message in world.mind("anne", "sally").recall("when is lunch")]
        ['Lunch is at noon.']
        """
        return recall.recall(self._scope, self.chain, query, limit, at)

    def first(self, subject: str, predicate: str | None = None) -> Answer:
        """The first answer in `history` that has a value, as it was then; else the present one.

        >>> anne.first("marble")
        <Answer anne: marble located_in 'basket', known>
        """
        with self._scope.engine:
            return one_mind.first(self._scope, self.chain, subject, predicate)

    def compare(self, other: "Mind | str", *, at: When | None = None) -> Difference:
        """Where it and an `other` mind of its scenario, or an agent, agree, clash, or stand alone.

        >>> [(hers.value, annes.value) for hers, annes in sally.compare(anne).clashing]
        [('basket', 'box')]
        """
        chain = other.chain if isinstance(other, Mind) else self._scope.chain((other,))
        with self._scope.engine:
            return one_mind.compare(self._scope, self.chain, chain, at)

    def attitudes(self, *, at: When | None = None) -> list[AnyAttitude]:
        """Its desires, goals and intentions, the strongest first.

        A nested mind has its last agent's public attitudes, unless its own override them.

        >>> _ = world.desire("sally", predicate="has", object="marble")
        >>> _ = world.goal("sally", object="garden", priority=0.9)
        >>> [str(attitude.proposition) for attitude in anne.mind("sally").attitudes()]
        ['sally is in garden', 'sally has marble']
        """
        return foresight.attitudes(self._scope, self.chain, at)

    def desires(self, *, at: When | None = None) -> list[Desire]:
        """The desires among its `attitudes`.

        >>> _ = world.desire("sally", predicate="has", object="marble")
        >>> [str(desire.proposition) for desire in sally.desires()]
        ['sally has marble']
        """
        return [each for each in self.attitudes(at=at) if isinstance(each, Desire)]

    def goals(self, *, at: When | None = None) -> list[Goal]:
        """The goals among its `attitudes`.

        >>> _ = world.goal("sally", object="garden")
        >>> [str(goal.proposition) for goal in sally.goals()]
        ['sally is in garden']
        """
        return [each for each in self.attitudes(at=at) if isinstance(each, Goal)]

    def intentions(self, *, at: When | None = None) -> list[Intention]:
        """The intentions among its `attitudes`.

        >>> _ = world.intention("anne", action="look", target="box")
        >>> [(intention.action, intention.target) for intention in anne.intentions()]
        [('look', 'box')]
        """
        return [each for each in self.attitudes(at=at) if isinstance(each, Intention)]

    def predict(self, *, at: When | None = None, limit: int = DEFAULT_LIMIT) -> Forecast:
        """What its last agent will do next, the likeliest first.

        The search tries at most `limit` actions for each attitude, and then sets `gave_up`. An
        agent without attitudes, who is searching or carrying, gets plans for its `likely_goals`,
        marked `inferred`. Raises `InputError` for reality, which does not act.

        >>> _ = world.desire("sally", predicate="has", object="marble")
        >>> first = sally.predict()[0]
        >>> first.makes_for, first.succeeds
        ('basket', False)
        """
        return foresight.predict(self._scope, self.chain, at, limit)

    def likely_goals(
        self,
        options: Iterable[Wish] | None = None,
        assuming: Iterable[Wish] = (),
        *,
        at: When | None = None,
    ) -> list[LikelyGoal]:
        """What its last agent wants, going by the acts that reached it. The chances add up to 1.

        Each of the `options` has the fields of a desire, or is the name of a thing to have. By
        default they are what the observer knows of. `assuming` lists propositions that the agent
        is taken to believe, also in English. Raises `InputError` for reality, which does not act.

        >>> _ = world.enter("sally", "room"), world.approach("sally", "basket")
        >>> anne.mind("sally").likely_goals(["marble", "ball"])[0].object
        'marble'
        """
        return goals.likely_goals(self._scope, self.chain, options, assuming, at)

    def likely_places(
        self,
        thing: str,
        goal: Wish | None = None,
        *,
        assuming: Iterable[Wish] = (),
        at: When | None = None,
    ) -> dict[str, float]:
        """For each holder, the chance that its last agent thinks that a `thing` may be in it.

        The thing may be a kind. The agent is taken to have the `goal`; by default one that is
        declared, or else any of its `likely_goals`. `assuming` is as there.

        >>> _ = world.enter("sally", "room"), world.look("sally", "basket")
        >>> _ = world.approach("sally", "box")
        >>> places = sally.likely_places("marble", goal="marble")
        >>> places["basket"], places["box"] > 0.9
        (0.0, True)
        """
        return goals.likely_places(self._scope, self.chain, thing, goal, assuming, at)

    def entity_state(self, *, at: When | None = None) -> Json:
        """As an MPAI EntityState: what it holds and wants, with its emotion and context.

        Raises `InputError` for reality, which has no state of mind.

        >>> _ = world.goal("sally", object="garden")
        >>> len(sally.entity_state()["Goals"])
        1
        """
        return neighbours.state_of(self._scope, self.chain, at)
