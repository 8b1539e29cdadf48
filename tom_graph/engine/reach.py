"""The subjects whose answers some new entries can change. To name too many only costs time."""

from collections.abc import Iterable

from tom_graph.events.event import Event
from tom_graph.events.say import Say
from tom_graph.journal import filing
from tom_graph.journal.entries import Entry
from tom_graph.journal.filing import Filing
from tom_graph.journal.selection import Selection
from tom_graph.minds.scenario import Scenario
from tom_graph.values.aims import Action, Aim
from tom_graph.values.declarations import Agent, Context, Declaration, Label, Place, Trust
from tom_graph.values.items import Record
from tom_graph.values.policy import DISTRUST_BELOW
from tom_graph.values.time import DAWN, Instant

_CHANGES_NO_STANCE = Agent, Label, Aim, Action, Context


def subjects_reached(
    before: Scenario, after: Selection, entries: Iterable[Entry], period: tuple[Instant, Instant]
) -> set[str] | None:
    """`period` is now, before and after the entries. None stands for every subject."""
    if before.infers or before.declarations.policy.memory:
        return None
    start, end = sorted(instant[0] for instant in period)
    names = after.bounded_between(before.key, start, end)
    in_the_past, glimpsed = set(names), set()
    names.update(slot[0] for slot in before.declarations.variables)  # Laws tie them together.
    for entry in entries:
        undone = after.find(before.key, target) if (target := entry.retracts()) else None
        if _reaches_all(before, entry) or (undone and _held_up_all(undone)):
            return None
        names.update(_names_in(entry))
        shown = entry.item.shown_holder if isinstance(entry.item, Event) else None
        if shown and shown not in before.declarations.places:
            glimpsed.add(shown)
        if entry.instant <= before.latest:
            in_the_past.update(
                *Filing.of(entry).containments(), filter(None, [filing.subject_of(entry)])
            )
        if undone:
            if undone.instant >= before.latest:  # Now moves back.
                in_the_past |= after.bounded_between(before.key, DAWN, end)
                names |= in_the_past
            names.update(_names_in(undone), *Filing.of(undone).containments())
            in_the_past.update(_names_in(undone))
    if before.declarations.views:  # Where a container stood decides what was in plain sight.
        names.update(in_the_past, *map(before.may_enclose, in_the_past))
    for holder in glimpsed:  # To see where it stands matters only to what was also put there.
        around = before.may_enclose(holder)
        contents = after.contents(before.key, holder)
        names.update(name for name in contents if around & before.subject(name).holders)
    pending = list(names)
    while pending:
        fresh = after.contents(before.key, pending.pop()) - names
        names |= fresh
        pending += fresh
    return names | glimpsed


def _reaches_all(before: Scenario, entry: Entry) -> bool:
    item = entry.item
    if isinstance(item, Trust):
        return entry.instant <= before.latest or item.level < DISTRUST_BELOW
    if isinstance(item, Place):
        return bool(before.declarations.views)
    if isinstance(item, Record) and item.social:
        return True
    return Filing.of(entry).speaks_of_identity or (
        isinstance(item, Declaration) and not isinstance(item, _CHANGES_NO_STANCE)
    )


def _held_up_all(entry: Entry) -> bool:
    item = entry.item
    return (
        filing.in_setting(entry)
        or type(item) is Say
        or (isinstance(item, Record) and (item.many or item.social))
    )


def _names_in(entry: Entry) -> list[str]:
    item, staging = entry.item, entry.staging
    names = [subject] if (subject := filing.subject_of(entry)) else []
    if staging:
        names += [*entry.placings(), *staging.arrivals.values()]
        names += item.opens_to_view(staging) if isinstance(item, Event) else ()
        if filing.in_setting(entry) and staging.audience and staging.audience.place:
            names.append(staging.audience.place)
    return names
