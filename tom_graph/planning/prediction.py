"""What an agent will do next: plans made in its mind, ranked, and checked against reality."""

from collections.abc import Iterable, Iterator, Sequence
from math import prod
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.events import AnyEvent
from tom_graph.formats import results
from tom_graph.formats.items import item_json
from tom_graph.language.phrases import Phrases, framed
from tom_graph.minds.stance import Stance
from tom_graph.planning.actions import ASK, BUILT_IN, LOOK, SEARCH, TELL
from tom_graph.planning.attitudes import attitudes_of, strength
from tom_graph.planning.goals.inference import Inference
from tom_graph.planning.goals.watch import under_way
from tom_graph.planning.rehearsal import Rehearsal
from tom_graph.planning.search import DEFAULT_LIMIT, Planner, chance_of
from tom_graph.planning.states import BeliefState, PlanStep, State, Steps
from tom_graph.planning.wording import PlanPhrases, Words
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.aims import AnyAttitude
from tom_graph.values.errors import ImpossibleEventError
from tom_graph.values.names import REALITY, Chain, mind_label
from tom_graph.values.terms import Json, Proposition
from tom_graph.values.text import Person, Text
from tom_graph.values.time import Instant


class Prediction(Struct, frozen=True, kw_only=True):
    """An agent's next action, and the plan that it begins."""

    mind: Chain
    attitude: AnyAttitude
    plan: Steps
    confidence: float
    """That of the attitude, times that of each belief and the chance of each guess."""
    beliefs: tuple[Proposition, ...]
    """Those that the plan rests on."""
    succeeds: bool | None
    """Whether the whole plan works. None where reality is silent, or hidden from the reader."""
    fails_at: PlanStep | None
    false_belief: Proposition | None
    """The belief that makes it fail. A guess can fail without one."""
    horizon: str | float
    """The attitude's `until`; else a duration: a tick a step, or a minute on a date clock."""
    why: Words
    events: tuple[AnyEvent, ...] = ()
    inferred: bool = False
    """Nobody declared the attitude: it was read from the agent's acts."""

    @property
    def action(self) -> str:
        return self.plan[0].action

    @property
    def target(self) -> str | None:
        return self.plan[0].target

    @property
    def items(self) -> list[Json]:
        """The events that a plan which `succeeds` comes to, for `world.add`."""
        return list(map(item_json, self.events))

    @property
    def makes_for(self) -> str | None:
        """The container in which the plan first expects to find something that it is after."""
        opened = [step for step in self.plan if step.action in (LOOK, SEARCH)]
        ways_in = {step.target for step in opened}
        return next((step.target for step in opened if step.thing not in ways_in), None)

    def as_json(self) -> Json:
        return results.object_of(self, results.Prediction)

    def __repr__(self) -> str:
        outcome = {True: ", succeeds", False: ", fails", None: ""}[self.succeeds]
        mark = ", inferred" * self.inferred
        return f"<Prediction {mind_label(self.mind)}: {self.plan[0]}{outcome}{mark}>"


class Unplanned(Struct, frozen=True):
    """An attitude that is met already, for which there is no plan, or whose search gave up."""

    attitude: AnyAttitude
    reason: Literal["met", "no-plan", "gave-up"]
    why: Words

    def as_json(self) -> Json:
        return results.object_of(self, results.Unplanned)


class Forecast(list[Prediction]):
    """Predictions, the likeliest first."""

    def __init__(self, predictions: Iterable[Prediction], unplanned: list[Unplanned]) -> None:
        super().__init__(predictions)
        self.unplanned = unplanned

    @property
    def gave_up(self) -> bool:
        """A search reached its limit, so there may be plans that are not listed."""
        return any(each.reason == "gave-up" for each in self.unplanned)

    def as_json(self) -> Json:
        return results.object_of(self, results.Forecast)


def forecast(
    reasoner: Reasoner, chain: Chain, now: Instant, limit: int = DEFAULT_LIMIT, infers: bool = False
) -> Forecast:
    """If it `infers`, an agent without attitudes who is after something gets likely goals."""
    beliefs, phrases = BeliefState(reasoner, chain, now), PlanPhrases(reasoner.scenario)
    planner = Planner(beliefs, limit)
    predictions, unplanned = [], []
    attitudes: Sequence[AnyAttitude] = attitudes_of(reasoner, chain, now)
    inferred = infers and not attitudes
    if inferred and (watch := under_way(beliefs)):
        attitudes = Inference(watch).adopted()
    for attitude in attitudes:
        wish = framed(chain[:-1], phrases.attitude(attitude))
        if inferred:
            wish = Text("to judge by what {who} did, {wish}", who=Person(chain[-1]), wish=wish)
        outcome = planner.plan(attitude)
        predictions += [
            replace(_predict(beliefs, phrases, attitude, wish, plan), inferred=inferred)
            for plan in outcome.plans
        ]
        reason: Literal["met", "no-plan", "gave-up"]
        if outcome.gave_up:
            reason, why = "gave-up", Text("the search gave up after {count} tries", count=limit)
        elif outcome.is_met:
            reason, why = "met", Text("{who} believes that it is so", who=Person(chain[-1]))
        elif not outcome.plans:
            reason, why = "no-plan", Text("{who} knows of no way to it", who=Person(chain[-1]))
        else:
            continue
        unplanned.append(Unplanned(attitude, reason, Words.of(reasoner.scenario, (wish, why))))
    predictions.sort(key=lambda each: (-strength(each.attitude), -each.confidence))
    return Forecast(predictions, unplanned)


def _predict(
    beliefs: BeliefState, phrases: PlanPhrases, attitude: AnyAttitude, wish: Text, plan: Steps
) -> Prediction:
    chain, scenario = beliefs.chain, beliefs.scenario
    grounds = _grounds(beliefs, plan)
    stances = list(dict.fromkeys(grounds.values()))
    clauses = [wish]
    clauses += [phrases.held(chain, _claim(stance)) for stance in stances]
    steps = tuple(map(phrases.step, plan))
    clauses.append(Text("so the plan is to {steps}", steps=steps))

    succeeds = fails_at = false_belief = None
    events: tuple[AnyEvent, ...] = ()
    if scenario.clearance.sees_reality:
        reality = BeliefState(beliefs.reasoner, REALITY, beliefs.now)
        succeeds = True if plan[-1].effects or plan[-1].action in BUILT_IN else None
        for step, need, truth in _replay(reality, plan):
            if truth is False:
                succeeds, fails_at = False, step
                if need in grounds and reality.truth(belief := _claim(grounds[need])) is False:
                    false_belief = belief
                fact = reality.support(need.negation())
                instead = phrases.clause(_claim(fact) if fact else need.negation())
                clauses.append(Text("it fails, because {claim}", claim=instead))
                break
            succeeds = succeeds and truth
        rehearsal = Rehearsal(reality, chain[-1])
        if fails_at is None and (refused := _first_refused(rehearsal, reality, chain[-1], plan)):
            fails_at, reason = refused
            succeeds = False if fails_at else None
            clauses.append(reason)
        events = tuple(rehearsal.events) if succeeds else ()
    certainty = attitude.confidence * chance_of(plan) * prod(map(beliefs.confidence, stances))
    return Prediction(
        mind=chain,
        attitude=attitude,
        plan=plan,
        confidence=round(certainty, 12),
        beliefs=tuple(map(_claim, stances)),
        succeeds=succeeds,
        fails_at=fails_at,
        false_belief=false_belief,
        horizon=_horizon(beliefs, attitude, len(plan)),
        why=Words.of(scenario, clauses),
        events=events,
    )


def _grounds(beliefs: BeliefState, plan: Steps) -> dict[Proposition, Stance]:
    """The needs that the plan does not bring about itself, each with the stance that meets it."""
    state, grounds = State(beliefs), {}
    for step in plan:
        for need in step.needs:
            if state.changed_truth(need) is None and (stance := beliefs.support(need)):
                grounds[need] = stance
        state = state.after((step,))
    return grounds


def _replay(
    reality: BeliefState, plan: Steps
) -> Iterator[tuple[PlanStep, Proposition, bool | None]]:
    state = State(reality)
    for step in plan:
        for need in step.needs:
            yield step, need, state.truth(need)
        state = state.after((step,))


def _first_refused(
    rehearsal: Rehearsal, reality: BeliefState, agent: str, plan: Steps
) -> tuple[PlanStep | None, Text] | None:
    """A step that the engine or a hearer would not accept, and why.

    There is no step to blame if the plan left the way open, for an answer to fill in.
    """
    for earlier, step in zip((None, *plan), plan, strict=False):
        if step.action in (TELL, ASK) and step.target and step.thing:
            speaker, hearer = (agent, step.target) if step.action == TELL else (step.target, agent)
            if doubted := reality.refusal(speaker, hearer, step.thing):
                clause, who = Phrases(reality.scenario).clause(doubted), Person(hearer)
                claim = Text("{who} will not be convinced that {claim}", who=who, claim=clause)
                return step, Text("it fails, because {claim}", claim=claim)
        try:
            rehearsal.play(step)
        except ImpossibleEventError as error:
            if earlier and earlier.action == ASK and earlier.effects:
                return None, Text(
                    "the answer will show that {who} has further to go", who=Person(agent)
                )
            return step, Text("it fails, because {claim}", claim=f"{error.value} {error.problem}")
    return None


def _claim(stance: Stance) -> Proposition:
    return stance.proposition if stance.belief else stance.proposition.negation()


def _horizon(beliefs: BeliefState, attitude: AnyAttitude, steps: int) -> str | float:
    if attitude.until:
        return attitude.until.plain()
    return f"PT{steps}M" if beliefs.scenario.dated else steps
