"""Plans that make a formula hold: found part by part, and given as items with their reasons."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.formats import results
from tom_graph.planning.influence.acts import Act
from tom_graph.planning.influence.needs import Need, needs_of
from tom_graph.planning.influence.search import Effort, GaveUp, Search, items_of
from tom_graph.planning.influence.task import Task, Terms
from tom_graph.planning.influence.variables import refuse_entangled_means
from tom_graph.planning.situations import Situation
from tom_graph.planning.wording import PlanPhrases, Words
from tom_graph.reasoning.formulas import Evaluation, truth_of
from tom_graph.values.formulas import Formula, mentions_of
from tom_graph.values.terms import Json
from tom_graph.values.text import Text

DEFAULT_TRIES = 5000


class Plan(Struct, frozen=True):
    """A way to make a formula hold. `world.add(plan.items)` carries it out."""

    items: list[Json]
    steps: int
    """A user's action is one step, though it may come to several items."""
    why: Words

    def as_json(self) -> Json:
        return results.object_of(self, results.Plan)

    def __repr__(self) -> str:
        return f"<Plan: {self.why}>"


class Plans(list[Plan]):
    """The shortest plans, the most natural first."""

    def __init__(self, plans: Iterable[Plan], effort: Effort, gave_up: bool, why: Words) -> None:
        super().__init__(plans)
        self.gave_up = gave_up
        """The search reached its limit, so there may be a plan all the same."""
        self.why = why
        self.tried, self.expanded = effort.tried, effort.expanded

    def as_json(self) -> Json:
        return results.object_of(self, results.Plans)


def plans(start: Situation, formula: Formula, terms: Terms, max_steps: int, limit: int) -> Plans:
    scenario, effort, gave_up = start.reasoner.scenario, Effort(limit), False
    is_open = not scenario.declarations.variables.keys().isdisjoint(mentions_of(formula).slots)
    if is_open:
        refuse_entangled_means(scenario.declarations, terms)
    try:
        ways = _ways(start, formula, terms, max_steps, effort)
    except GaveUp:
        ways, gave_up = [], True
    found = [
        Plan(
            items_of(acts, scenario.key),
            len(acts),
            described(start, acts),
        )
        for acts in ways
    ]
    if gave_up:
        why = Text("the search gave up after {count} tries", count=effort.tried)
    elif not found and is_open:
        why = Text(
            "there is no plan of at most {count} steps without a reveal or an announcement",
            count=max_steps,
        )
    elif not found:
        why = Text("there is no plan of at most {count} steps", count=max_steps)
    else:
        why = Text("the fewest steps are {count}", count=found[0].steps)
    return Plans(found, effort, gave_up, Words.of(scenario, [why]))


def described(start: Situation, acts: Sequence[Act]) -> Words:
    scenario = start.reasoner.scenario
    phrases = PlanPhrases(scenario)
    return Words.of(scenario, [act.words(phrases) for act in acts] or [Text("it is so already")])


def _ways(
    start: Situation, formula: Formula, terms: Terms, max_steps: int, effort: Effort
) -> list[list[Act]]:
    """Each part goes on from the best plan for the one before. The last gives the choice."""
    done: list[Act] = []
    evaluation = Evaluation(start.reasoner, start.now)
    parts = _parts(start, needs_of(formula, evaluation), terms)
    parts.sort(key=lambda part: not all(need.is_met(evaluation) for need in part))
    for part in parts[:-1]:
        task = Task(start, part, replace(terms, most=1))
        end = next(Search(task, effort).shortest(max_steps - len(done)), None)
        if end is None:
            return []
        start, done = end.situation, [*done, *end.acts()]

    def holds(after: Situation) -> bool:
        return truth_of(after.reasoner, after.now, formula) is True

    ends = Search(Task(start, parts[-1], terms, holds), effort).shortest(max_steps - len(done))
    return [[*done, *end.acts()] for end in ends]


def _parts(start: Situation, needs: list[Need], terms: Terms) -> list[list[Need]]:
    """No act serves two of them, so the shortest plans for each add up to a shortest for all."""
    parts: list[tuple[set[str | None], list[Need]]] = [({None}, [])]
    for need in needs:
        is_shared = start.reasoner.scenario.infers or Task(start, [need], terms).is_spatial
        links: set[str | None] = {*need.subjects, *[None] * is_shared}
        joined = [part for part in parts if part[0] & links]
        parts = [part for part in parts if not part[0] & links]
        earlier = [each for _, some in joined for each in some]
        parts.append((links.union(*(names for names, _ in joined)), [*earlier, need]))
    return [part for _, part in parts if part] or [[]]
