"""Under which subject and tags an entry is filed, so that a question loads only its topic."""

from tom_graph.values.domain import speaks_of_identity
from tom_graph.values.entries import Entry
from tom_graph.values.items import Container, Event, Move, Record, Retract, Review, Statement
from tom_graph.values.terms import LOCATED_IN, Access, value_text
from tom_graph.values.time import UNDATED_TICK

SETTING = "setting"
"""Declarations, and whatever says who was where. Every topic of the scenario depends on these."""

GOVERNED = "governed"
"""What some reader may not see, now or later."""

REVIEW = "review"
GROUP_RECORD = "group"
SOCIAL_RECORD = "social"
IDENTITY = "identity"
"""What says that two names are the same."""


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


def containments(entry: Entry) -> list[tuple[str, str]]:
    """Each holder that an entry says something is in, or is not, with that thing."""
    item, staging = entry.item, entry.staging
    pairs = [(place, agent) for agent, place in staging.arrivals.items()] if staging else []
    if type(item) is Move:
        pairs.append((item.to, item.what))
        if staging and staging.holder_place:
            pairs.append((staging.holder_place, item.to))
    elif type(item) is Record or isinstance(item, Statement):
        claim = item.proposition
        if claim.predicate == LOCATED_IN:
            pairs.append((value_text(claim.object), claim.subject))
    elif type(item) is Container and item.place:
        pairs.append((item.place, item.name))
    return pairs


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
    if speaks_of_identity(item):
        tags.append(IDENTITY)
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
