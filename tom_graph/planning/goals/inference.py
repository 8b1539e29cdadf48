"""The likely goals of an agent, and the places where it likely thinks that a thing may be."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import log

from msgspec import Struct

from tom_graph.formats import results
from tom_graph.language.phrases import framed
from tom_graph.planning.goals.candidates import candidates
from tom_graph.planning.goals.leads import Leads, Pull, as_goal
from tom_graph.planning.goals.watch import ELSEWHERE, Watch
from tom_graph.planning.states import located
from tom_graph.planning.wording import PlanPhrases, Words
from tom_graph.values.aims import Goal
from tom_graph.values.meaning import Value
from tom_graph.values.names import Chain, mind_label
from tom_graph.values.terms import Json, Proposition
from tom_graph.values.text import Person, Text

_TELLING = 1.2
"""An act speaks for a goal, or against it, if it changes the odds by this factor."""
_MOST_SPELT_OUT = 3
_MOST_ADOPTED = 3
_DIGITS = 12


class Clue(Struct, frozen=True):
    """An act that spoke for a goal, or against it."""

    item: str | None
    """Its id, unless the observer saw only a part of it."""
    act: Words
    factor: float
    """How many times likelier it is with this goal than with the others."""


class LikelyGoal(Struct, frozen=True):
    """Something that a mind's last agent may want, going by its acts."""

    mind: Chain
    proposition: Proposition
    probability: float
    acts_for: tuple[Clue, ...]
    acts_against: tuple[Clue, ...]
    why: Words

    @property
    def subject(self) -> str:
        return self.proposition.subject

    @property
    def predicate(self) -> str:
        return self.proposition.predicate

    @property
    def object(self) -> Value:
        return self.proposition.object

    @property
    def negated(self) -> bool:
        return self.proposition.negated

    def as_json(self) -> Json:
        return results.object_of(self, results.LikelyGoal)

    def __repr__(self) -> str:
        return f"<LikelyGoal {mind_label(self.mind)}: {self.proposition}, {self.probability:.2f}>"


class Inference:
    """`options` are goals with their prior weights. Without any, the observer thinks of some."""

    def __init__(
        self,
        watch: Watch,
        options: Mapping[Proposition, float] | None = None,
        assumed: Sequence[Proposition] = (),
    ) -> None:
        from tom_graph.planning.goals.posterior import posterior  # It loads NumPy.

        self._watch = watch
        self._leads = leads = Leads(watch, [watch.beliefs.normal(each) for each in assumed])
        self._weights = weights = dict(candidates(watch) if options is None else options)
        # Goals that no turn tells apart, as for all the things never seen, share one row.
        rows: dict[tuple[Pull, ...], int] = {}
        self._rows = {
            goal: rows.setdefault(leads.of(watch.beliefs.normal(goal)), len(rows))
            for goal in weights
        }
        self._row_weights = [0.0] * len(rows)
        for goal, row in self._rows.items():
            self._row_weights[row] += weights[goal]
        total = sum(self._row_weights)
        priors = [weight / total for weight in self._row_weights]
        ways = [leads.way_to(holder) for holder in watch.holders]
        self._pulls = list(rows)
        self._posterior = posterior(self._pulls, priors, watch.holders, ways, leads.by_chance())

    def goals(self) -> list[LikelyGoal]:
        """The likeliest first."""
        return [self._explained(goal, chance) for goal, chance in self._ranked]

    def adopted(self) -> list[Goal]:
        """The few that stand out, as attitudes to plan for."""
        return [
            as_goal(self._watch.beliefs, goal, chance)
            for goal, chance in self._ranked[:_MOST_ADOPTED]
            if chance >= self._ranked[0][1] / 2
        ]

    def places(self, name: str) -> dict[str, float]:
        """The likeliest first. A place with containers in it is left to those."""
        from tom_graph.planning.goals.posterior import HUNCH

        watch, where = self._watch, self._leads.whereabouts(name)
        hunches = [HUNCH] * len(watch.holders)
        for goal, chance in self._ranked:
            if where.names & self._leads.sought[watch.beliefs.normal(goal)]:
                given = self._posterior.hunches[self._rows[goal]]
                hunches = [h + chance * (g - HUNCH) for h, g in zip(hunches, given, strict=True)]
        believed = where.believed[-1]
        left = where.open[-1] if where.is_kind or not believed else frozenset()
        furnished = watch.places & {outer for h in watch.holders for outer in watch.path(h)[1:]}
        chances = {
            holder: round(hunch, _DIGITS) if holder in left else 0.0
            for holder, hunch in zip(watch.holders, hunches, strict=True)
            if holder not in (ELSEWHERE, name, *furnished)
        } | dict.fromkeys(sorted(believed), 1.0)
        return dict(sorted(chances.items(), key=lambda pair: -pair[1]))

    @cached_property
    def _ranked(self) -> list[tuple[Proposition, float]]:
        chances = [
            (goal, round(self._posterior.goals[row] * self._part(goal), _DIGITS))
            for goal, row in self._rows.items()
        ]
        return sorted(chances, key=lambda pair: -pair[1])

    def _part(self, goal: Proposition) -> float:
        """Of its row."""
        return self._weights[goal] / self._row_weights[self._rows[goal]]

    @cached_property
    def _phrases(self) -> PlanPhrases:
        return PlanPhrases(self._watch.scenario)

    @cached_property
    def _acts(self) -> list[tuple[str | None, Text, Words]]:
        return [
            (
                turn.entry.id if turn.event is turn.entry.item else None,
                text := turn.event.words(self._phrases),
                Words.of(self._watch.scenario, [text]),
            )
            for turn in self._watch.turns
        ]

    @cached_property
    def _errand(self) -> int:
        """The turn at which the agent last seemed to move on from a goal that it had met."""
        first, former = 0, None
        for n, (shares, acts, _) in enumerate(self._posterior.turns):
            after = [share * act for share, act in zip(shares, acts, strict=True)]
            leader = after.index(max(after))
            if former not in (None, leader) and self._pulls[former or 0][n].is_met:
                first = n
            former = leader
        return first

    def _factors(self, goal: Proposition) -> dict[int, float]:
        """For the turns of the present errand that tell."""
        row, part, factors = self._rows[goal], self._part(goal), {}
        for n, (shares, acts, overall) in enumerate(self._posterior.turns):
            share = shares[row] * part
            if n >= self._errand and share < 1 - 1e-9:
                factor = acts[row] * (1 - share) / (overall - share * acts[row])
                if not 1 / _TELLING < factor < _TELLING:
                    factors[n] = factor
        return factors

    def _explained(self, goal: Proposition, chance: float) -> LikelyGoal:
        watch, factors = self._watch, self._factors(goal)
        chain, wish = watch.beliefs.chain, self._phrases.attitude(as_goal(watch.beliefs, goal))
        clauses = [
            framed(
                chain[:-1],
                Text(
                    "the chance is {percent}% that {wish}", percent=round(100 * chance), wish=wish
                ),
            )
        ]
        strongest = sorted(factors, key=lambda n: -abs(log(factors[n])))
        for n in sorted([n for n in strongest if factors[n] > 1][:_MOST_SPELT_OUT]):
            clauses.append(Text("it speaks for this that {act}", act=self._in_context(goal, n)))
        for n in sorted([n for n in strongest if factors[n] < 1][:_MOST_SPELT_OUT]):
            clauses.append(Text("it speaks against this that {act}", act=self._in_context(goal, n)))
        if not factors:
            clauses.append(Text("nothing that {who} did tells", who=Person(chain[-1])))
        clues = [
            Clue(self._acts[n][0], self._acts[n][2], round(factor, 6))
            for n, factor in factors.items()
        ]
        return LikelyGoal(
            chain,
            goal,
            chance,
            tuple(clue for clue in clues if clue.factor > 1),
            tuple(clue for clue in clues if clue.factor < 1),
            Words.of(watch.scenario, clauses),
        )

    def _in_context(self, goal: Proposition, n: int) -> Text:
        """An act, with the belief that makes it tell."""
        watch, act = self._watch, self._acts[n][1]
        for name in sorted(self._leads.sought[watch.beliefs.normal(goal)]):
            believed = sorted(self._leads.whereabouts(name).believed[n] - {watch.agent})
            if believed and not watch.turns[n].event.topic:
                claim = self._phrases.clause(located(name, believed[0]))
                return Text("{act}, believing that {claim}", act=act, claim=claim)
        return act
