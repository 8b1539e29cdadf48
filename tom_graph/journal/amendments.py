"""The two ways in which an entry's fate changes for all time, even for views of the past.

An amendment is an entry itself, so the chain vouches for each erasure and each withdrawal.
"""

import os
import time
from typing import Literal

from msgspec import Struct, json

from tom_graph.events.event import Staging
from tom_graph.journal.entries import Entry
from tom_graph.values.items import Retract
from tom_graph.values.time import BEGINNING

LEDGER = "\x1f"
"""The scenario key under which amendments are filed. No name yields it."""

WITHDRAWN = "withdrawn"


class Amendment(Struct, frozen=True, omit_defaults=True):
    action: Literal["erase", "withdraw"]
    positions: list[int]
    seals: list[bytes] = []
    """For an erasure: the salted digest of what it left at each position."""


def ledger_entry(amendment: Amendment) -> tuple[Entry, bytes]:
    """An amendment's entry, and its JSON."""
    item = Retract(scenario=LEDGER, target="", consent=WITHDRAWN)
    return Entry(_fresh_id(amendment.action), BEGINNING, item, time.time()), json.encode(amendment)


def blank(entry: Entry, target: str | None, staging: Staging | None) -> Entry:
    """What stands for an erased entry: a retraction that is served to nobody.

    It goes on retracting `target` and changing the roster, so that nothing is revived and no
    audience grows.
    """
    item = Retract(scenario=entry.item.scenario, target=target or "", consent=WITHDRAWN)
    id = entry.id if is_blank(entry) else _fresh_id("erased")
    ended = entry.ended_facts
    staging = staging or (Staging() if ended else None)  # That files it with the declarations.
    return Entry(
        id, entry.instant, item, entry.stored, entry.dated, staging, (), ended, seq=entry.seq
    )


def is_blank(entry: Entry) -> bool:
    return not entry.given


def _fresh_id(word: str) -> str:
    return f"{word}-{os.urandom(8).hex()}"
