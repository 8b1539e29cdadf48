"""Under which subject and tags an entry is filed, so that a question loads only its topic."""

from tom_graph.values.entries import Entry
from tom_graph.values.items import Event, Move, Record, Retract, Review, Statement
from tom_graph.values.terms import Access
from tom_graph.values.time import UNDATED_TICK

SETTING = "setting"
"""Declarations, and whatever says who was where. Every topic of the scenario depends on these."""

GOVERNED = "governed"
"""What some reader may not see, now or later."""

REVIEW = "review"
GROUP_RECORD = "group"
SOCIAL_RECORD = "social"


def holder_tag(name: str) -> str:
    """Moves into this holder, which show where it stands."""
    return "holder:" + name


def many_tag(predicate: str) -> str:
    """Records that make this predicate many-valued."""
    return "many:" + predicate


def subject_of(entry: Entry) -> str | None:
    item = entry.item
    if type(item) is Record:
        return item.proposition.subject
    if type(item) is Move:
        return item.what
    return item.subject if isinstance(item, Statement | Review) else None


def tags_of(entry: Entry) -> list[str]:
    item = entry.item
    tags = [SETTING] if in_setting(entry) else []
    if type(item) is Record:
        if item.many:
            tags.append(many_tag(item.proposition.predicate))
        if item.group:
            tags.append(GROUP_RECORD)
        if item.social:
            tags.append(SOCIAL_RECORD)
    elif type(item) is Move:
        tags.append(holder_tag(item.to))
    elif type(item) is Review:
        tags.append(REVIEW)
    if item.retention or item.consent or item.access not in (None, Access.PUBLIC):
        tags.append(GOVERNED)
    return tags


def in_setting(entry: Entry) -> bool:
    item, staging = entry.item, entry.staging
    if type(item) is Record or type(item) is Review:
        return False
    if type(item) is Retract:
        return staging is not None
    if staging is None or not isinstance(item, Move | Statement):
        return True
    return bool(
        staging.arrivals
        or staging.new_container
        or staging.holder_place
        or staging.whereabouts
        or staging.members
        or item.distracted
        or is_dated_after_undated(entry)
    )


def is_dated_after_undated(entry: Entry) -> bool:
    """An event at time t that follows undated items after t. `at=t` has to reach it."""
    item = entry.item
    return entry.instant[1] >= UNDATED_TICK and item.at is not None and isinstance(item, Event)
