"""What has joined a scenario since an index was made, and whose records it can have changed."""

from typing import NamedTuple, cast

from cachetools import LRUCache

from tom_graph.engine.reach import subjects_reached
from tom_graph.engine.scope import Scope
from tom_graph.engine.touched import Touched, are_few_and_next, minds_touched
from tom_graph.events.event import Event
from tom_graph.journal.entries import Entry
from tom_graph.minds.presence import scenes_of, viewing_scene
from tom_graph.minds.scenario import Scenario
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.items import Record
from tom_graph.values.names import EVERY_SCENARIO
from tom_graph.values.policy import Reader

_MOST_KEPT = 16
_FEW_SUBJECTS = 2
"""To derive so many for everybody is quicker than to find out for whom."""


class Added(NamedTuple):
    entries: list[Entry]
    touched: Touched
    """For each subject, the agents with whom the changed minds begin. None stands for all."""


class News:
    """Of one view. Its indexes mostly want the same stretch of the journal, one after another."""

    def __init__(self) -> None:
        self._kept: LRUCache[object, Added | None] = LRUCache(_MOST_KEPT)

    def since(self, scope: Scope, key: str, position: int, by_agent: bool) -> Added | None:
        """None if anything may have changed. Agents are told apart only if that is asked."""
        stretch = scope.engine.epoch, key, position, scope.view().selection.position
        by_agent = by_agent or (stretch, True) in self._kept
        if (stretch, by_agent) not in self._kept:
            self._kept[stretch, by_agent] = _added(scope, key, position, by_agent)
        return self._kept[stretch, by_agent]


def _added(scope: Scope, key: str, since: int, by_agent: bool) -> Added | None:
    engine, view = scope.engine, scope.view()
    selection, after = view.selection, view.reasoner(key).scenario
    entries = list(engine.journal.between(since, selection.position))
    own = [entry for entry in entries if entry.item.scenario == key]
    if not all(isinstance(each.item, Record | Event) and not each.retracts() for each in own):
        return None
    reader = _reader_unless_all_is_seen(scope, key) if by_agent else scope.reader
    with engine.cursor(reader, since) as cursor:
        before = cursor.reasoner(key)
        period = before.scenario.latest, after.latest
        subjects = subjects_reached(before.scenario, selection, own, period)
        touched: Touched = dict.fromkeys(subjects or ())
        if by_agent and len(touched) > _FEW_SUBJECTS and are_few_and_next(before, own):
            touched |= _by_agent(before, after, own, touched)
        cursor.advance(entries, selection.position)
    return None if subjects is None else Added(own, touched)


def _by_agent(before: Reasoner, after: Scenario, entries: list[Entry], reached: Touched) -> Touched:
    """A second look changes no belief, but it renews the records of all who took it."""
    start, audience = before.scenario.latest, set[str]()
    if after.selection.bounded_between(after.key, start[0], after.now()[0]):
        return {}
    for entry in map(after.selection.aliased, entries):
        audience.update(cast(Event, entry.item).agents())
        for scene in filter(None, (*scenes_of(entry), viewing_scene(entry))):
            audience.update(scene.present(after.presence), scene.secretly)
    changed = minds_touched(before, after.selection, entries, before.scenario.now(), 1)
    return {
        subject: agents | audience
        for subject in reached
        if (agents := changed.get(subject, frozenset())) is not None
    }


def _reader_unless_all_is_seen(scope: Scope, key: str) -> Reader | None:
    """Only the owner's view can tell agents apart."""
    reader, owner = scope.reader, scope.engine.owner
    if reader is None or reader.agent is not None:
        return reader
    theirs = scope.view().scenario(key).entries.withheld
    sees_less = not theirs.keys() <= owner.scenario(key).entries.withheld.keys()
    return reader if sees_less or any(owner.hidden_from(reader, EVERY_SCENARIO)) else None
