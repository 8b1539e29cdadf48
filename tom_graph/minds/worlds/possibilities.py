"""A scenario's possible worlds over time, as one reader may see them."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from operator import attrgetter
from threading import Lock
from weakref import ref

from tom_graph.events.announce import Announce
from tom_graph.events.event import Event
from tom_graph.events.look import Look
from tom_graph.journal.entries import Entry
from tom_graph.minds.clearance import VisibleEntries
from tom_graph.minds.declarations import Declarations
from tom_graph.minds.presence import scenes_of
from tom_graph.minds.stance import Ground, is_weak
from tom_graph.minds.worlds.deductions import Narrowing, grounds_of, narrowings
from tom_graph.minds.worlds.diagrams import Diagrams, Worlds, cache_for
from tom_graph.minds.worlds.encoding import width_of
from tom_graph.minds.worlds.model import Members, Model, value_in
from tom_graph.minds.worlds.outlooks import outlook_of, worlds_of
from tom_graph.minds.worlds.pointers import Pointers
from tom_graph.minds.worlds.steps import (
    Step,
    audience_of,
    is_about_knowledge,
    members_at,
    model_after,
)
from tom_graph.values.declarations import Group, PolicyChange
from tom_graph.values.formulas import Formula
from tom_graph.values.items import Item, Names
from tom_graph.values.names import Chain
from tom_graph.values.terms import Slot
from tom_graph.values.time import BEGINNING, Instant
from tom_graph.values.variables import Law, Variable

_MOST_AT_WORK = 32
_order = attrgetter("instant", "seq")
_instant = attrgetter("instant")


class Possibilities:
    """It reads its items when it is first asked, and follows the later ones."""

    def __init__(self, declarations: Declarations, entries: VisibleEntries) -> None:
        self._declarations = declarations
        self._entries = entries
        self._work: _Work | None = None
        self._pending: deque[Entry] = deque()
        self._last = BEGINNING, 0
        self._is_sceptical = False

    def take(self, entry: Entry) -> None:
        """An entry that the scenario has just been fed."""
        if type(entry.item) is Group or type(entry.item) is PolicyChange:  # They reach back.
            self._work = None
        elif entry is self._declarations.openings[-1] or self._is_perceived(entry.item):
            if _order(entry) < self._last:
                self._work = None
            self._pending.append(entry)
            self._last = _order(entry)

    def fork(self, declarations: Declarations, entries: VisibleEntries) -> "Possibilities":
        other = copy(self)
        other._declarations, other._entries = declarations, entries
        other._pending = self._pending.copy()
        if work := self._work:
            other._start(work.fork())
        return other

    @contextmanager
    def until(self, instant: Instant) -> Iterator["Worldline | None"]:
        """The steps up to an instant, to work on within the limits. None if there are none."""
        work = self._caught_up()
        count = bisect_right(work.steps, instant, key=_instant)
        with work.diagrams.limited():
            yield Worldline(work, count, self._members(instant)) if count else None

    def allows(self, item: Item, instant: Instant) -> bool:
        """Whether some world is left after one more item."""
        work = self._caught_up()
        with work.diagrams.limited():
            model = model_after(work.model, item, work.pointers, self._members(instant))
        work.tried = (item, model) if not self._fixed_by(item) else None
        return model is None or model.real.satisfiable()

    def grounds(self, chain: Chain, slot: Slot, after: Instant, until: Instant) -> list[Ground]:
        """What a mind deduced about a variable in a period."""
        with self.until(until) as line:
            return [
                ground
                for change in (line.narrowings(chain, slot) if line else ())
                if line and after < line.steps[change.index_of_step].instant
                for ground in grounds_of(line.steps, chain, slot, change)
            ]

    def _members(self, instant: Instant) -> Members:
        return members_at(self._declarations, instant)

    def _caught_up(self) -> "_Work":
        work = self._work
        if work is None or (self._is_growing() and work.diagrams.cache < self._cache_needed()):
            work = self._start(_Work(Diagrams(self._cache_needed())))
            self._pending = deque(self._read())
            self._last = _order(self._pending[-1])
        if self._pending:
            self._heed_pointers(work)
            while self._pending:
                with work.diagrams.limited():
                    self._step(work, self._pending[0])
                self._pending.popleft()
            if not self._is_sceptical and self._has_surprised_the_reader(work):
                self._work, self._is_sceptical = None, True
                return self._caught_up()
        return work

    def _heed_pointers(self, work: "_Work") -> None:
        """Go back to the declaration of a variable that turns out to be one, to lay it out anew."""
        declared, moved = list(work.model.variables), set[Slot]()
        for item in (entry.item for entry in self._pending):
            if isinstance(item, Variable):
                declared.append(item.slot)
            elif isinstance(item, Law | Announce):
                moved |= work.pointers.take(item.that, declared)
        undone = []
        while not moved.isdisjoint(work.model.variables):
            undone.append(work.steps.pop())
        # A value that was fixed before its variable was declared comes back with the declaration.
        self._pending.extendleft(
            step.entry for step in undone if step.instant == step.entry.instant
        )

    def _is_growing(self) -> bool:
        return any(type(entry.item) is Variable for entry in self._pending)

    def _cache_needed(self) -> int:
        variables = self._declarations.variables.values()
        return cache_for(len(variables), sum(map(width_of, variables)))

    def _start(self, work: "_Work") -> "_Work":
        """Diagrams hold memory and two threads, so those that were started long ago are let go."""
        self._work = work
        with _lock:
            alive = [each for each in _at_work if each() not in (None, self)]
            _at_work[:] = [*alive[1 - _MOST_AT_WORK :], ref(self)]
        for each in alive[: 1 - _MOST_AT_WORK]:
            if oldest := each():
                oldest._work = None
        return work

    def _read(self) -> list[Entry]:
        subjects = {subject for subject, _, _ in self._declarations.variables}
        facts = [entry for subject in subjects for entry in self._facts_on(subject)]
        views = filter(None, map(self._declarations.views.get, self._declarations.hiding_places()))
        looks = [s.entry for index in views for s in index.scenes() if type(s.event) is Look]
        return sorted([*self._declarations.openings, *facts, *looks], key=_order)

    def _facts_on(self, subject: str) -> list[Entry]:
        entries = self._entries
        about = entries.shown(entries.selection.about(entries.key, subject, subject))
        return [entry for entry in about if self._fixed_by(entry.item)]

    def _is_perceived(self, item: Item) -> bool:
        """Whether it is an ordinary event that shows something of a variable to those present."""
        if type(item) is Look:
            return item.into in self._declarations.hiding_places()
        return self._fixed_by(item) is not None

    def _fixed_by(self, item: Item) -> Slot | None:
        """The variable whose real value an item speaks of."""
        fact = item.fact if isinstance(item, Event) else None
        if fact is None or fact.slot not in self._declarations.variables:
            return None
        return None if is_weak(item, self._declarations.policy) else fact.slot

    def _step(self, work: "_Work", entry: Entry) -> None:
        item = entry.item
        if self._is_sceptical and is_about_knowledge(item):
            return
        if self._apply(work, entry, entry.instant) and type(item) is Variable:
            facts = (e for e in self._facts_on(item.subject) if self._fixed_by(e.item) == item.slot)
            if earlier := [each for each in facts if _order(each) < _order(entry)]:
                self._apply(work, max(earlier, key=_order), entry.instant)

    def _apply(self, work: "_Work", entry: Entry, instant: Instant) -> bool:
        """An item that cannot be so without one that is retracted or hidden is passed over."""
        item, members, witnesses = entry.item, self._members(instant), self._witnesses(entry)
        audience = audience_of(item, members, witnesses)
        if type(item) is Look and _has_been_seen(work.steps, item, audience):
            return False
        tried, work.tried = work.tried, None
        if tried and tried[0] is item and (tried[1] is None or tried[1].previous is work.model):
            model = tried[1]
        else:
            model = model_after(work.model, item, work.pointers, members, witnesses)
        if model is None or not model.real.satisfiable():
            return False
        work.steps.append(Step(entry, instant, model, *audience))
        return True

    def _witnesses(self, entry: Entry) -> Names:
        scenes = scenes_of(entry) if self._is_perceived(entry.item) else ()
        return tuple(sorted({a for scene in scenes for a in scene.present(self._entries.seen)}))

    def _has_surprised_the_reader(self, work: "_Work") -> bool:
        """Its agent would then guess at the reveals that it missed, and so show which there were.

        Such a reader does without all that was said about knowledge, where surprises come from.
        """
        agent = self._entries.clearance.agent
        if agent is None or not work.model.secrets & work.model.hidden_from((agent,)):
            return False
        with work.diagrams.limited():
            outlooks = (outlook_of(work.steps, (agent,), n) for n in range(len(work.steps)))
            return any(outlook.may_have_grown for outlook in outlooks)


def _has_been_seen(steps: list[Step], look: Look, audience: tuple[Names, Names | None]) -> bool:
    """Values never change, so the same look before the same eyes need not take more bits."""
    for step in reversed(steps):
        if type(item := step.entry.item) is Variable:
            break
        is_alike = (step.shown_to, step.noticed_by) == audience
        if is_alike and type(item) is Look and item.into == look.into:
            return True
    return False


class _Work:
    """All that has been worked out."""

    def __init__(self, diagrams: Diagrams) -> None:
        self.diagrams = diagrams
        self.steps: list[Step] = []
        self.pointers = Pointers()
        self.narrowings: dict[tuple[Chain, Slot], tuple[int, tuple[Narrowing, ...]]] = {}
        """Each with the number of steps that have been searched."""
        self.tried: tuple[Item, Model | None] | None = None
        """The item that was checked last, which is about to be added."""
        self._empty = Model(diagrams)

    def fork(self) -> "_Work":
        other = copy(self)
        other.steps, other.pointers = self.steps.copy(), self.pointers.copy()
        other.narrowings = self.narrowings.copy()
        return other

    @property
    def model(self) -> Model:
        return self.steps[-1].model if self.steps else self._empty


class Worldline:
    """The steps up to some instant."""

    def __init__(self, work: _Work, count: int, members: Members) -> None:
        self._work = work
        self.steps = work.steps[:count]
        self.model = self.steps[-1].model
        self.members = members

    def worlds(self, chain: Chain) -> Worlds:
        return worlds_of(self.steps, chain, len(self.steps) - 1)

    def where(self, formula: Formula) -> Worlds:
        return self.model.where(formula, self.members)

    def value_of(self, chain: Chain, formula: Formula) -> bool | None:
        """None unless it is the same in all of a mind's worlds."""
        return value_in(self.worlds(chain), self.where(formula))

    def counts(self, chain: Chain, slot: Slot) -> dict[str, int]:
        """For the key of each value that a mind has left, a measure of its worlds with that."""
        model, diagrams = self.model, self.model.diagrams
        tests, changes = model.variables[slot].tests, self.narrowings(chain, slot)
        left = changes[-1].left if changes else tuple(tests)
        if len(left) == 1:
            return {left[0]: 1}
        worlds, counts = self.worlds(chain), {}
        if model.secrets:  # Worlds that differ only in who was shown what count once.
            own = sum(encoding.mask for encoding in model.variables.values())
            worlds = diagrams.blurred(worlds, model.used & ~own)
        for key in left:
            diagrams.check()
            counts[key] = diagrams.size(worlds & tests[key])
        return counts

    def narrowings(self, chain: Chain, slot: Slot) -> list[Narrowing]:
        steps, known = self.steps, self._work.narrowings
        if slot not in self.model.variables:
            return []
        done, found = known.get((chain, slot)) or (
            bisect_right(steps, False, key=lambda step: slot in step.model.variables),
            (),
        )
        if done < len(steps):
            found += tuple(narrowings(steps, chain, slot, done, len(steps) - 1))
            known[chain, slot] = len(steps), found
        return [change for change in found if change.index_of_step < len(steps)]


_at_work: list[ref[Possibilities]] = []
_lock = Lock()
