"""The quotes that would keep the words of what is forgotten."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec import json
from msgspec.structs import replace

from tom_graph.governance.erasure import Entity, Erasure
from tom_graph.journal.entries import Entry


def without_quotes(
    scenario: Callable[[], Iterable[Entry]],
    remains: list[Entry],
    report: Erasure,
    entity: Entity | None,
) -> list[Entry]:
    """`remains` and `report` are an erasure's plan. More entries may be added to both.

    Items that were read from one sentence share its words.
    """
    erased, edited, remaining = set(report.erased), set(report.edited), set(report.remaining)
    planned = {entry.id: entry for entry in remains}
    quoting = [entry for entry in scenario() if entry.item.quote]
    lost: dict[float, set[str]] = defaultdict(set)  # What one call stored shares its time.
    for entry in quoting:
        if entry.id in erased:
            lost[entry.stored].add(entry.item.quote or "")
    for entry in quoting:
        quote = entry.item.quote or ""
        if entry.id not in erased and (
            entry.id in edited
            or entry.id in remaining
            or any(quote in other or other in quote for other in lost[entry.stored])
        ):
            planned[entry.id] = bare = _unquoted(planned.get(entry.id, entry))
            if entry.id not in edited:
                report.edited.append(entry.id)
            if entity and entry.id in remaining and not entity.lingers_in(bare):
                remaining.remove(entry.id)
    report.remaining[:] = [id for id in report.remaining if id in remaining]
    return sorted(planned.values(), key=lambda entry: entry.seq)


def _unquoted(entry: Entry) -> Entry:
    given = {key: value for key, value in json.decode(entry.given).items() if key != "quote"}
    return replace(entry, item=replace(entry.item, quote=None), given=json.encode(given))
