"""What a call that adds items did."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct

from tom_graph.journal.entries import Entry
from tom_graph.minds.minds import Minds
from tom_graph.minds.presence import scenes_of
from tom_graph.minds.subjects import period_of
from tom_graph.values.items import Record
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import Json, Proposition
from tom_graph.values.time import just_before


class Replacement(Struct, frozen=True):
    """A value that an item took the place of, in reality or in a mind that it reached."""

    item: str
    mind: Chain
    old: Proposition
    new: Proposition


@dataclass(frozen=True)
class Receipt:
    """What a call that adds items did."""

    ids: list[str]
    """The id of each item, in the order given."""
    added: int
    """How many were new."""
    position: int
    """The journal's position afterwards, for `as_of`."""
    resolved: dict[str, str] = field(default_factory=dict, repr=False)
    """Each spelling that was taken for a known name, with that name."""
    created: list[str] = field(default_factory=list, repr=False)
    """The names that were new."""
    future: list[str] = field(default_factory=list, repr=False)
    """The ids of the items that are dated in the future, and so do not count yet."""
    find_replaced: Callable[[], list[Replacement]] = field(default=list, repr=False, compare=False)

    @cached_property
    def replaced(self) -> list[Replacement]:
        """Worked out when it is first read, so the world must still be open."""
        return self.find_replaced()


@dataclass(frozen=True)
class TextReceipt(Receipt):
    """What `add_text` did. After a dry run it has no ids, and nothing was added."""

    items: list[Json] = field(default_factory=list, repr=False)
    """What the model read, as `add` takes it."""


def replacements(minds: Minds, entry: Entry) -> Iterator[Replacement]:
    claim, item, scenario = entry.proposition(), entry.item, minds.scenario
    if claim is None or not scenario.entries.shows(entry):
        return
    if type(item) is Record:
        chains, start = [item.mind], period_of(entry, item)[0]
    else:
        present = {
            agent for scene in scenes_of(entry) for agent in scene.present(scenario.presence)
        }
        chains, start = [(agent,) for agent in sorted(present)], entry.instant
    for chain in filter(scenario.clearance.reads_mind, (REALITY, *chains)):
        timeline = minds.timeline(chain, claim.slot, start, just_before(start))
        standing = [stance for stance in timeline.standing(start) if stance.belief]
        held = {(stance.value, stance.negated) for stance in standing}
        if any(stance.lead(start).entry.id == entry.id for stance in standing):
            for old in timeline.standing(just_before(start)):
                if (
                    old.belief
                    and (old.value, old.negated) not in held
                    and not old.is_about_a_period
                ):
                    yield Replacement(entry.id, chain, old.proposition, claim)
