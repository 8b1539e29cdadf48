"""Users' actions, with their variables bound to what one mind knows of."""

from collections.abc import Callable, Iterator
from functools import cached_property

from tom_graph.foresight.attitudes import members
from tom_graph.foresight.outlook import Outlook
from tom_graph.foresight.plans import Step
from tom_graph.values.aims import ACTOR, Action, Condition
from tom_graph.values.terms import Proposition, Value, value_text

Binding = dict[str, str]


class Actions:
    """`spend` is called for each binding that is tried, so that the caller can stop the work."""

    def __init__(self, outlook: Outlook, spend: Callable[[], None]) -> None:
        self._outlook = outlook
        self._spend = spend
        self._agent = agent = outlook.chain[-1]
        scenario, now = outlook.scenario, outlook.now
        declared = sorted(scenario.setting.declared(Action), key=lambda pair: pair[0].instant)
        latest = {(a.name, a.who): a for entry, a in declared if entry.instant <= now}
        self._actions = [
            a for a in latest.values() if not a.who or agent in members(scenario, a.who, now)
        ]

    def named(self, name: str, target: str | None) -> Iterator[Step]:
        for action in self._actions:
            binding = {ACTOR: self._agent}
            if action.name == name and (
                target is None or _bind(_target_of(action) or target, target, binding)
            ):
                yield from self._steps(action, binding)

    def meeting(self, need: Proposition) -> Iterator[Step]:
        """Those with an effect that may meet a need."""
        for wording in self._outlook.wordings(need):
            for action in self._actions:
                for effect in action.effects:
                    binding = {ACTOR: self._agent}
                    # One value can also do away with another.
                    is_rival = wording.negated and not effect.negated
                    if _match(effect, wording, binding, any_object=is_rival):
                        yield from self._steps(action, binding)

    def _steps(self, action: Action, binding: Binding) -> Iterator[Step]:
        self._spend()
        conditions = (*action.preconditions, *action.effects)
        open_ones = [c for c in conditions if any(_is_free(term, binding) for term in _terms(c))]
        if not open_ones:
            target = _target_of(action)
            yield Step(
                action.name,
                target and binding.get(target, target),
                needs=tuple([self._filled(each, binding) for each in action.preconditions]),
                effects=tuple([self._filled(each, binding) for each in action.effects]),
                cost=action.cost,
            )
            return
        variable = next(term for term in _terms(open_ones[0]) if _is_free(term, binding))
        for value in sorted(self._values(variable, action, binding)):
            yield from self._steps(action, binding | {variable: value})

    def _values(self, variable: str, action: Action, binding: Binding) -> set[str]:
        """Whatever would make some precondition with the variable a belief, or another's effect."""
        values = set()
        for condition in action.preconditions:
            if variable in _terms(condition):
                for fact in self._facts.get(condition.predicate, ()):
                    tried = dict(binding)
                    if _match(condition, fact, tried):
                        values.add(tried[variable])
        return values

    @cached_property
    def _facts(self) -> dict[str, list[Proposition]]:
        outlook = self._outlook
        facts = [fact for name in outlook.reasoner.minds.subjects() for fact in outlook.facts(name)]
        for action in self._actions:
            for effect in action.effects:
                if not any(_is_free(term, {ACTOR: self._agent}) for term in _terms(effect)):
                    facts.append(self._filled(effect, {ACTOR: self._agent}))
        by_predicate: dict[str, list[Proposition]] = {}
        for fact in facts:
            for wording in outlook.wordings(outlook.normal(fact)):
                by_predicate.setdefault(wording.predicate, []).append(wording)
        return by_predicate

    def _filled(self, condition: Condition, binding: Binding) -> Proposition:
        subject, value = (binding.get(term, term) for term in _terms(condition))
        filled = Proposition(subject, condition.predicate, value, condition.negated)
        return self._outlook.normal(filled)


def _terms(condition: Condition) -> tuple[str, str]:
    return condition.subject, value_text(condition.object)


def _target_of(action: Action) -> str | None:
    return action.target or next((t for t in _terms(action.effects[0]) if t != ACTOR), None)


def _is_free(term: str, binding: Binding) -> bool:
    return term.startswith("?") and term not in binding


def _bind(term: str, value: Value, binding: Binding) -> bool:
    text = value_text(value)
    return (binding.setdefault(term, text) if term.startswith("?") else term) == text


def _match(
    condition: Condition, fact: Proposition, binding: Binding, *, any_object: bool = False
) -> bool:
    subject, value = _terms(condition)
    if condition.predicate != fact.predicate or not _bind(subject, fact.subject, binding):
        return False
    return any_object or (condition.negated == fact.negated and _bind(value, fact.object, binding))
