"""Questions about what an agent's acts show: what it wants, and where it thinks things are."""

from collections.abc import Iterable, Mapping

from tom_graph.engine.scope import Scope, When
from tom_graph.formats.json_values import read_struct
from tom_graph.journal.renaming import renamed
from tom_graph.planning.attitudes import attitudes_of, strength
from tom_graph.planning.goals.inference import Inference, LikelyGoal
from tom_graph.planning.goals.watch import Watch
from tom_graph.planning.states import BeliefState
from tom_graph.questions.formulas import from_words
from tom_graph.values.aims import ACTOR, HAS, Attitude, Condition
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.formulas import Formula
from tom_graph.values.limits import MAX_GOAL_OPTIONS
from tom_graph.values.names import Chain
from tom_graph.values.terms import Proposition

Wish = str | Mapping[str, object] | Formula | Proposition | Attitude | LikelyGoal
"""The fields of a desire. A name alone is the wish to have that thing; in `assuming`, text is a
claim in English."""


def likely_goals(
    scope: Scope,
    chain: Chain,
    options: Iterable[Wish] | None,
    assuming: Iterable[Wish],
    at: When | None,
) -> list[LikelyGoal]:
    with scope.engine:
        watch = _watch(scope, chain, at)
        goals = None if options is None else _propositions(scope, watch, options, "options")
        if goals == []:
            fix = "Leave it out, for all that the observer knows of."
            raise InputError("must not be empty", field="options", fix=fix)
        assumed = _propositions(scope, watch, assuming, "assuming")
        return Inference(watch, (goals and dict.fromkeys(goals, 1.0)) or None, assumed).goals()


def likely_places(
    scope: Scope,
    chain: Chain,
    thing: str,
    goal: Wish | None,
    assuming: Iterable[Wish],
    at: When | None,
) -> dict[str, float]:
    with scope.engine:
        watch = _watch(scope, chain, at)
        beliefs, name = watch.beliefs, scope.named(thing, "thing")
        if goal is None:
            declared = attitudes_of(beliefs.reasoner, chain, beliefs.now)
            goals = {a.proposition: strength(a) for a in declared if a.proposition and strength(a)}
        else:
            goals = {_proposition(scope, watch, goal, "goal"): 1.0}
        assumed = _propositions(scope, watch, assuming, "assuming")
        return Inference(watch, goals or None, assumed).places(name)


def _watch(scope: Scope, chain: Chain, at: When | None) -> Watch:
    if not chain:
        raise InputError("reality does not act", fix='Name an agent: `mind("sally")`.')
    reasoner = scope.reasoner_of(chain)
    return Watch(BeliefState(reasoner, chain, reasoner.instant(at)))


def _propositions(
    scope: Scope, watch: Watch, wishes: Iterable[Wish], field: str
) -> list[Proposition]:
    """Without those that say the same as an earlier one."""
    is_one = isinstance(wishes, str | Mapping) or not isinstance(wishes, Iterable)
    distinct: dict[Proposition, Proposition] = {}
    for number, wish in enumerate([wishes] if is_one else wishes):
        if number == MAX_GOAL_OPTIONS:
            raise LimitError(f"lists more than {MAX_GOAL_OPTIONS:,}", field=field)
        found = _proposition(scope, watch, wish, field)
        distinct.setdefault(watch.beliefs.normal(found), found)
    return list(distinct.values())


def _proposition(scope: Scope, watch: Watch, wish: object, field: str) -> Proposition:
    if isinstance(wish, Attitude | LikelyGoal):
        wish = wish.proposition
    elif isinstance(wish, str):
        is_name = field != "assuming" and not wish.lstrip().startswith("{")
        wish = {"predicate": HAS, "object": wish} if is_name else from_words(wish, field)
    if isinstance(wish, Formula):
        denied = wish.not_ is not None and wish.not_.proposition
        wish = denied.negation() if denied else wish.proposition or wish.as_json()
    if isinstance(wish, Mapping):
        read = read_struct(Condition, wish, field)
        subject = watch.agent if read.subject == ACTOR else read.subject
        wish = Proposition(subject, read.predicate, read.object, read.negated)
    if not isinstance(wish, Proposition):
        fix = 'Write it as in a desire: {"subject": "tea", "predicate": ..., "object": ...}.'
        raise InputError("is no proposition", field=field, value=wish, fix=fix)
    return renamed(wish, lambda name, role: scope.named(name, field, role))
