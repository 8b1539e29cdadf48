"""Steps, and the states that they lead through."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from tom_graph.foresight.outlook import Outlook, located
from tom_graph.values.terms import LOCATED_IN, Proposition, value_text

SOMEWHERE = ""
"""Where a plan leaves an agent when it cannot tell."""


class Step(Struct, frozen=True):
    """One action of a plan."""

    action: str
    target: str | None
    thing: str | None = None
    """What is looked for, asked about, told of or put."""
    needs: tuple[Proposition, ...] = ()
    effects: tuple[Proposition, ...] = ()
    chance: float = 1.0
    """Below 1, the step is a guess: the agent does not believe all that it needs."""
    cost: float = 1.0

    def __str__(self) -> str:
        return f"{self.action} {self.target}" if self.target else self.action


Plan = tuple[Step, ...]


class State:
    """An outlook, with the changes that a plan has made so far. All are in normal form."""

    __slots__ = ("changes", "outlook")

    def __init__(self, outlook: Outlook, changes: frozenset[Proposition] = frozenset()) -> None:
        self.outlook = outlook
        self.changes = changes

    def after(self, steps: Iterable[Step]) -> "State":
        changes = self.changes
        for step in steps:
            for effect in step.effects:
                changes = frozenset([c for c in changes if not self._clash(c, effect)]) | {effect}
        return State(self.outlook, changes)

    def truth(self, proposition: Proposition) -> bool | None:
        found = self.changed_truth(proposition)
        return self.outlook.truth(proposition) if found is None else found

    def meets(self, need: Proposition) -> bool:
        """What is not believed to be so is taken not to be."""
        return self.truth(need) is True or (need.negated and self.truth(need) is None)

    def changed_truth(self, proposition: Proposition) -> bool | None:
        """As far as the plan itself has settled it."""
        if not self.changes:
            return None
        if proposition in self.changes:
            return True
        if proposition.predicate == LOCATED_IN:
            path = [proposition.subject, *self.around(proposition.subject)]
            holder = value_text(proposition.object)
            inner = path[: path.index(holder, 1)] if holder in path[1:] else path
            if any(self._put_in(name) is not None for name in inner):
                return (holder in path[1:]) != proposition.negated
        for change in self.changes:
            if self._clash(change, proposition):
                return False
            if proposition.negated and self._clash(change, proposition.negation()):
                return True
        return None

    def holders(self, thing: str) -> list[str]:
        holder = self._put_in(thing)
        if holder is not None:
            return [] if holder == SOMEWHERE else [holder]
        held = self.outlook.holders(thing)
        return [holder for holder in held if located(thing, holder, True) not in self.changes]

    def around(self, thing: str) -> Iterator[str]:
        """What a thing is in, from the inside out, as far as that is beyond doubt."""
        seen = {thing}
        while len(holders := self.holders(thing)) == 1 and holders[0] not in seen:
            seen.add(thing := holders[0])
            yield thing

    def _put_in(self, thing: str) -> str | None:
        for change in self.changes:
            if change.subject == thing and change.predicate == LOCATED_IN and not change.negated:
                return value_text(change.object)
        return None

    def _clash(self, a: Proposition, b: Proposition) -> bool:
        if a.subject != b.subject or a.predicate != b.predicate:
            return False
        if a.object == b.object or a.negated or b.negated:
            return a.object == b.object and a.negated != b.negated
        return self.outlook.excludes(a.predicate, value_text(a.object), value_text(b.object))
