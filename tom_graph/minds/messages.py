"""Which messages reached a mind, and what reading one late tells its reader."""

from collections.abc import Iterator
from sys import maxsize
from typing import cast

from msgspec.structs import replace

from tom_graph.events.event import refuse
from tom_graph.events.read import Read
from tom_graph.events.say import Say
from tom_graph.events.tell import Tell
from tom_graph.journal import filing
from tom_graph.journal.entries import Entry
from tom_graph.minds.presence import Scene, main_scene
from tom_graph.minds.scenario import Scenario
from tom_graph.values.errors import UnknownNameError
from tom_graph.values.names import Chain
from tom_graph.values.time import FOREVER, Instant


def has_reached(scenario: Scenario, message: Entry, chain: Chain, until: Instant = FOREVER) -> bool:
    """Whoever reads a message late takes it to have reached those who were there."""
    scene, presence = cast(Scene, main_scene(message)), scenario.presence
    if not chain or message.instant > until:
        return message.instant <= until
    if not all(scene.has(agent, presence) for agent in chain[1:]):
        return False
    return scene.perceived_by(chain[0], presence) or scenario.entries.has_read_late(
        chain[0], message, until
    )


def message_in(scenario: Scenario, id: str) -> Entry:
    entry = scenario.entries.find(id)
    if entry is None or type(entry.item) is not Say:
        fix = "Give the id that `say` returned."
        raise UnknownNameError(
            "the scenario has no such message", field="message", value=id, fix=fix
        )
    return entry


def _last_reading(scenario: Scenario, agent: str, what: str) -> int:
    """A position up to which an agent has read all of a message or a group."""
    selection = scenario.selection
    last = selection.latest_tagged(scenario.key, filing.reading_tag(agent, what), 1)
    return last[0] if last and scenario.entries.shows(selection.at(last[0])) else 0


def late_claims(scenario: Scenario, read: Read) -> Iterator[Tell]:
    """Those that a reading brings, in the order in which they were made. Refuses one that cannot
    happen."""
    reader, presence, entries = read.by, scenario.presence, scenario.entries
    if read.message:
        scene = cast(Scene, main_scene(message_in(scenario, read.message)))
        is_member = any(reader in presence.members(group, maxsize) for group in scene.groups)
        if not (is_member or scene.has(reader, presence)):
            refuse(
                f"was not sent to {reader!r}", "message", read.message, "Let somebody tell them."
            )
        if entries.is_deleted(read.message):
            refuse("has been deleted", "message", read.message, "Read it before that.")
    elif reader not in presence.members(read.group or "", maxsize):
        refuse(
            f"is no group that {reader!r} is in", "group", read.group or "", "Declare it so first."
        )
    what = read.message or read.group or ""
    for entry in entries.tagged(filing.claims_tag(what), _last_reading(scenario, reader, what)):
        tell = cast(Tell, entry.item)
        message = message_in(scenario, tell.message or "")
        if not (has_reached(scenario, message, (reader,)) or entries.is_deleted(message.id)):
            present = cast(Scene, main_scene(entry)).present(presence) - {tell.speaker}
            yield replace(
                tell,
                id=None,
                at=read.at,
                to=tuple(sorted(present)),
                witnesses=None,
                secretly=(reader,),
                distracted=(),
                unread=(),
                first_said=entry.id,
            )
