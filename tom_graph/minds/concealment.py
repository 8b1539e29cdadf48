"""Who was where, as a reader has it from whom some comings and goings are hidden.

A hidden item takes people out of audiences, and never puts them in. So the items that the reader
sees name nobody, and no place, that only hidden ones do.
"""

from msgspec.structs import replace

from tom_graph.events.event import Audience, Event, Staging
from tom_graph.journal.entries import Entry
from tom_graph.minds.presence import Presence, after, before
from tom_graph.values.declarations import Group


def hidden_effect(entry: Entry, seen: Presence) -> Entry:
    """What is left of a hidden entry."""
    staging, item = entry.staging or Staging(), entry.item
    places = staging.whereabouts | dict.fromkeys(staging.departures) | staging.arrivals
    groups = staging.members | ({item.name: item.members} if isinstance(item, Group) else {})
    narrowed = Staging(
        whereabouts=dict.fromkeys(places),
        members={
            group: tuple(m for m in members if m in seen.members(group, before(entry)))
            for group, members in groups.items()
        },
    )
    return replace(entry, item=Event(), staging=narrowed)


def as_seen(entry: Entry, seen: Presence) -> Entry:
    """An entry that is shown, less what its staging owes to hidden ones."""
    staging, event, position = entry.staging, entry.item, before(entry)
    if staging is None or not isinstance(event, Event):
        return entry

    def is_in(agent: str, place: str) -> bool:
        return seen.last_there(agent, place, position) == position

    departures = {a: place for a, place in staging.departures.items() if is_in(a, place)}
    changed = replace(staging, departures=departures)
    place = staging.audience and staging.audience.place
    if place and not event.moves_agents:
        start = staging.origin or place
        actors = event.actors()[:1] if event.claim else event.actors()
        is_unseen = not (actors or seen.visitors(place))
        if is_unseen or not all(is_in(agent, start) or is_in(agent, place) for agent in actors):
            named = tuple(sorted({*actors, *seen.crowd(place, after(entry))}))
            changed = Staging(Audience(None, named), new_container=staging.new_container)
    return entry if changed == staging else replace(entry, staging=changed)
