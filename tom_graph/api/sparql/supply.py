"""The quads that an index needs: a whole scenario's, or only those that new items can change."""

import time
from collections.abc import Iterator

from tom_graph.api.deriving import derive_batch
from tom_graph.api.exporting import Exporting, entries_to_export
from tom_graph.api.handle import When
from tom_graph.api.sparql.sheet import Sheet
from tom_graph.formats.rdf.dataset import Lifting, lift_derivation, lift_entries
from tom_graph.reasoning.derivation import Extent
from tom_graph.reasoning.reach import subjects_reached
from tom_graph.reasoning.view import Batch
from tom_graph.values.aims import Aim
from tom_graph.values.entries import Entry
from tom_graph.values.items import Event, Record

# A batch that new subjects have swollen past this is split, by deriving its scenario again.
_MOST_SUBJECTS_IN_A_BATCH = 5000


class Supply:
    """Use it with the engine's lock held."""

    def __init__(self, world: Exporting, at: When | None, extent: Extent) -> None:
        self._world = world
        self._at = at
        self._extent = extent
        self._view = world._snapshot(time.time())
        self._lifting = Lifting(world._iris.base)

    def keys(self) -> list[str]:
        return self._world._keys(self._view)

    def opening(self) -> bytes:
        return self._world._opening(self._view, self._lifting)

    def whole(self, key: str, room: int) -> tuple[Sheet, Iterator[bytes]]:
        """A new sheet, which fills as its quads are read."""
        view, lifting = self._view, self._lifting
        firsts = [batch.subjects[0] for batch in view.batches(key) if batch.subjects]
        items = lift_entries(entries_to_export(view.reasoner(key), self._at), lifting)
        batches = self._world._with_scenario(key)._lifted(view, lifting, self._at, self._extent)
        sheet = Sheet(lifting, view.selection.position, firsts)
        return sheet, sheet.fill(batches, items, room)

    def patch(self, key: str, sheet: Sheet) -> tuple[bytes, bytes] | None:
        """The quads that go and those that come; None if the scenario has to be derived whole."""
        view = self._view
        if not sheet.is_kept or len(sheet.firsts) < 2 or sheet.expires <= time.time():
            return None
        reached = self._reached(key, sheet.position)
        if reached is None:
            return None
        reasoner = view.reasoner(key)
        now = reasoner.instant(self._at)
        runs: dict[int, list[str]] = {sheet.batch_of(subject): [] for subject in reached}
        for subject in reasoner.minds.subjects():
            runs.get(sheet.batch_of(subject), []).append(subject)
        if 2 * len(runs) > len(sheet.firsts) or any(
            len(subjects) > _MOST_SUBJECTS_IN_A_BATCH for subjects in runs.values()
        ):
            return None
        batches = {}
        for number, subjects in runs.items():
            batch = Batch(key, tuple(subjects), len(subjects), False, False)
            derivation = derive_batch(view, batch, now, self._extent)
            if derivation.depth != sheet.depth:
                return None
            batches[number] = lift_derivation(derivation, self._lifting)
        entries = entries_to_export(reasoner, self._at)
        items = lift_entries([e for e in entries if e[0].seq > sheet.position], self._lifting)
        sheet.position = view.selection.position
        return sheet.patch(batches, items)

    def _reached(self, key: str, since: int) -> set[str] | None:
        engine, selection = self._world._engine, self._view.selection
        if self._view.reasoner(key).scenario.setting.declares(Aim):  # These span subjects.
            return None
        entries = list(engine.journal.between(since, selection.position))
        own = [entry for entry in entries if entry.item.scenario == key]
        if not all(map(_leaves_other_items_alone, own)):
            return None
        with engine.cursor(self._view.reader, since) as cursor:
            before = cursor.reasoner(key).scenario
            period = before.latest, self._view.reasoner(key).scenario.latest
            reached = subjects_reached(before, selection, own, period)
            engine.advance(cursor, entries, selection.position)
        return reached


def _leaves_other_items_alone(entry: Entry) -> bool:
    return isinstance(entry.item, Record | Event) and not entry.retracts()
