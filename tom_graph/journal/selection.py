"""The part of a journal that an answer is derived from."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from heapq import merge
from math import inf
from typing import cast

from tom_graph.events.event import Event
from tom_graph.journal import chain, filing
from tom_graph.journal.amendments import LEDGER
from tom_graph.journal.entries import Entry
from tom_graph.journal.filing import Filing
from tom_graph.journal.journal import Journal, entries_where
from tom_graph.journal.renaming import under_aliases
from tom_graph.values.declarations import Alias
from tom_graph.values.items import Record
from tom_graph.values.time import FOREVER, Instant

_PAGE = 8
_IN_SCENARIO = "e.scenario = ? AND e.seq <= ?"
_TAGGED = entries_where(
    "t.scenario = ? AND t.seq <= ? AND t.tag = ? AND t.seq > ? ORDER BY t.seq LIMIT ?",
    source="tags t JOIN entries e ON e.seq = t.seq",
)
_DECLARATIONS = entries_where(
    "t.scenario = ? AND t.seq <= ? AND t.tag = ? AND NOT e.is_event ORDER BY t.seq",
    source="tags t JOIN entries e ON e.seq = t.seq",
)
_SETTING_TAGS = f"tag >= '{filing.SETTING}' AND tag < '{filing.SETTING};'"
_SETTING = entries_where(
    f"e.seq IN (SELECT seq FROM tags WHERE scenario = ? AND seq <= ? AND {_SETTING_TAGS})"
    " ORDER BY e.seq"
)
_GOVERNED_SETTING = entries_where(
    f"""e.seq IN (SELECT seq FROM tags s WHERE scenario = ? AND seq <= ? AND {_SETTING_TAGS}
    AND (scenario, '{filing.GOVERNED}', seq) IN tags)"""
)
_LONG_SETTING = f"""SELECT (SELECT user_version FROM pragma_user_version) > 1 FROM tags
    WHERE scenario = ? AND {_SETTING_TAGS} LIMIT 1 OFFSET ?"""


def _first_of_each(table: str, column: str, after: str = "", before: str | None = None) -> str:
    """Each value of a column with its first position. It hops through the index."""
    is_wanted = "name NOTNULL" if before is None else f"name < '{before}'"
    return f"""WITH RECURSIVE names(name) AS (
        SELECT '{after}' UNION ALL
        SELECT (SELECT min({column}) FROM {table} WHERE scenario = ?1 AND {column} > name)
        FROM names WHERE {is_wanted}
    ) SELECT name, (SELECT min(seq) FROM {table} WHERE scenario = ?1 AND {column} = name) AS first
    FROM names WHERE {is_wanted} AND first <= ?2"""


_FIRST_MOVEMENTS = _first_of_each("tags", "tag", f"{filing.SETTING}:", f"{filing.SETTING};")
_SUBJECTS = _first_of_each("entries", "subject")
_RECENT_SUBJECTS = """SELECT subject, seq FROM entries NOT INDEXED
    WHERE scenario = ?1 AND seq BETWEEN ?2 - 500 AND ?2 AND subject NOTNULL ORDER BY seq DESC"""
_LAST_OF_SUBJECTS = f"""SELECT name, (
        SELECT max(seq) FROM entries WHERE scenario = ?1 AND subject = name AND seq <= ?2
    ) AS last FROM ({_SUBJECTS}) ORDER BY last DESC"""
_NAMING = entries_where(
    "a.scenario = ? AND a.seq <= ? AND a.name = ? AND a.until > ?"
    " ORDER BY a.until DESC LIMIT ? OFFSET ?",
    source="agents a JOIN entries e ON e.seq = a.seq",
)
_ABOUT = entries_where(f"{_IN_SCENARIO} AND e.subject BETWEEN ? AND ?")
_BY_ID_RANGE = entries_where(f"{_IN_SCENARIO} AND e.id > ? AND e.id < ?")
_EVERY = entries_where(f"{_IN_SCENARIO} ORDER BY +e.seq")
_SINCE = entries_where(
    f"{_IN_SCENARIO} AND e.seq > ? ORDER BY e.seq", source="entries e NOT INDEXED"
)
_EVENTS = entries_where(f"{_IN_SCENARIO} AND e.is_event")
_BACKWARDS = "ORDER BY e.time DESC, e.tick DESC, e.seq DESC LIMIT ? OFFSET ?"
_LATEST_FIRST = entries_where(f"{_IN_SCENARIO} AND (e.time, e.tick) <= (?, ?) {_BACKWARDS}")
_LAST_EVENT = f"""SELECT time, tick FROM entries e INDEXED BY events_by_instant
    WHERE {_IN_SCENARIO} AND is_event AND (time, tick) <= (?, ?) AND NOT (? AND EXISTS (
        SELECT 1 FROM retractions r WHERE r.scenario = e.scenario AND r.id = e.id AND r.seq <= ?2))
    ORDER BY time DESC, tick DESC LIMIT 1"""
# Hops from one scenario to the next in the index, without reading the entries between.
_SCENARIOS = """WITH RECURSIVE keys(key) AS (
        SELECT min(scenario) FROM entries
        UNION ALL
        SELECT (SELECT min(scenario) FROM entries WHERE scenario > key) FROM keys
        WHERE key IS NOT NULL
    ) SELECT key FROM keys WHERE EXISTS (
        SELECT 1 FROM entries WHERE scenario = key AND seq <= ? AND (until IS NULL OR until >= ?)
    )"""


class Selection:
    """A journal up to a position, followed by hypothetical entries.

    Retracted and hidden entries are included: the roster needs them.
    """

    def __init__(
        self, journal: Journal, until: int | None = None, hypothetical: Iterable[Entry] = ()
    ) -> None:
        self.journal = journal
        self.until = until
        """None follows the journal as it grows."""
        self.hypothetical: list[Entry] = []
        self._supposed: dict[str, dict[str, Entry]] = {}
        self._supposedly_retracted: set[tuple[str, str]] = set()
        self._aliases: dict[str, dict[str, str]] = {}
        for entry in hypothetical:
            self.suppose(entry)
        if until is not None and journal.in_transaction:
            journal.on_rollback(self._fall_back)

    @property
    def position(self) -> int:
        return self.journal.head if self.until is None else self.until

    def suppose(self, entry: Entry) -> None:
        self.hypothetical.append(entry)
        entry.seq = self.position + len(self.hypothetical)
        self._supposed.setdefault(entry.item.scenario, {})[entry.id] = entry
        if target := entry.retracts():
            self._supposedly_retracted.add((entry.item.scenario, target))

    def aliases(self, scenario: str) -> dict[str, str]:
        """For each name that was joined to another, the name under which entries give it."""
        names = self._aliases.get(scenario)
        if names is None:
            names = self._aliases[scenario] = {}
            for entry in list(self.tagged(scenario, filing.ALIAS)):
                if isinstance(alias := entry.item, Alias) and not self.is_retracted(entry):
                    kept, gone = (names.get(name, name) for name in (alias.name, alias.other))
                    if kept != gone:
                        names |= {n: kept for n, to in names.items() if to == gone} | {gone: kept}
        return names

    def forget_aliases(self) -> None:
        self._aliases.clear()

    def aliased(self, entry: Entry) -> Entry:
        names = self.aliases(entry.item.scenario)
        return under_aliases(entry, names) if names else entry

    def is_retracted(self, entry: Entry) -> bool:
        if entry.retracted_by is not None and entry.retracted_by <= self.position:
            return True
        return (entry.item.scenario, entry.id) in self._supposedly_retracted

    def find(self, scenario: str, id: str) -> Entry | None:
        entry = self.journal.find(scenario, id)
        if entry is None or entry.seq > self.position:
            entry = self._supposed.get(scenario, {}).get(id)
        return entry and self.aliased(entry)

    def with_id_prefix(self, scenario: str, word: str) -> list[Entry]:
        """The entries whose id is this word, a hyphen and more."""
        return self._entries(scenario, _BY_ID_RANGE, f"{word}-", f"{word}.") + self._among_supposed(
            scenario, lambda entry: entry.id.startswith(f"{word}-")
        )

    def about(self, scenario: str, first: str, last: str) -> list[Entry]:
        """The entries whose subject lies in a range of names, ends included."""

        def is_in_range(entry: Entry) -> bool:
            return first <= (filing.subject_of(entry) or "") <= last

        entries = self._entries(scenario, _ABOUT, first, last)
        if aliases := self.aliases(scenario):
            entries = list(filter(is_in_range, entries))
            for other, name in aliases.items():
                if first <= name <= last and not first <= other <= last:
                    entries += self._entries(scenario, _ABOUT, other, other)
        return entries + self._among_supposed(scenario, is_in_range)

    def moves_into(self, scenario: str, holder: str) -> list[Entry]:
        return self.filed_under(scenario, holder, filing.holder_tag(""))

    def filed_under(self, scenario: str, name: str, *prefixes: str) -> list[Entry]:
        """Those with a tag that ends in a name, in journal order."""
        names = self.spellings(scenario, name)
        tags = [prefix + each for prefix in prefixes for each in names]
        found = {e.seq: e for tag in tags for e in self._entries(scenario, _TAGGED, tag, 0, -1)}
        found |= {e.seq: e for e in self.supposed(scenario) if {*tags} & {*Filing.of(e).tags()}}
        return [found[seq] for seq in sorted(found)]

    def setting(self, scenario: str) -> list[Entry]:
        """All of it, in journal order."""
        return self._entries(scenario, _SETTING) + self._among_supposed(scenario, filing.in_setting)

    def governed_setting(self, scenario: str) -> list[Entry]:
        """That part of it which somebody may not be shown."""
        supposed = self._among_supposed(scenario, lambda entry: filing.is_governed(entry.item))
        return [*self._entries(scenario, _GOVERNED_SETTING), *filter(filing.in_setting, supposed)]

    def has_long_setting(self, scenario: str, tags: int) -> bool:
        """And one that can be read name by name, which it cannot in format 1."""
        rows = self.journal.rows(scenario, _LONG_SETTING, (scenario, tags))
        return rows == [(True,)] and not self.journal.is_upgrading

    def first_movements(self, scenario: str) -> list[tuple[str, Entry]]:
        """Each tag under which the setting is filed by name, with its first stored entry."""
        return [(tag, self.at(seq)) for tag, seq in self._rows(scenario, _FIRST_MOVEMENTS)]

    def supposed(self, scenario: str) -> list[Entry]:
        return self._among_supposed(scenario)

    def declarations(self, scenario: str) -> list[Entry]:
        supposed = self._among_supposed(scenario)
        return self._entries(scenario, _DECLARATIONS, filing.SETTING) + supposed

    def things(self, scenario: str) -> set[str]:
        """Every subject and holder of a stored entry, agents among them."""
        holders = self._rows(
            scenario, f"SELECT DISTINCT holder FROM contents e WHERE {_IN_SCENARIO}"
        )
        supposed = filter(None, map(filing.subject_of, self.supposed(scenario)))
        return {*self._names(scenario, holders + self._rows(scenario, _SUBJECTS)), *supposed}

    def tagged(self, scenario: str, tag: str, after: int = 0) -> Iterator[Entry]:
        """In journal order. Pages grow, so that a caller who stops early reads little."""
        size = _PAGE
        while True:
            page = self._entries(scenario, _TAGGED, tag, after, size)
            yield from page
            if len(page) < size:
                break
            after, size = page[-1].seq, size * 8
        yield from self._among_supposed(
            scenario, lambda entry: entry.seq > after and tag in Filing.of(entry).tags()
        )

    def latest_tagged(self, scenario: str, tag: str, count: int) -> list[int]:
        """The positions of the last entries with a tag, latest first."""
        supposed = self._among_supposed(scenario, lambda entry: tag in Filing.of(entry).tags())
        sql = f"SELECT seq FROM tags e WHERE {_IN_SCENARIO} AND tag = ? ORDER BY seq DESC LIMIT ?"
        stored = self.journal.rows(scenario, sql, (scenario, self.position, tag, count))
        return [*(entry.seq for entry in reversed(supposed)), *(row[0] for row in stored)][:count]

    def at(self, position: int) -> Entry:
        if position > self.position:
            return self.aliased(self.hypothetical[position - self.position - 1])
        return self.aliased(cast(Entry, self.journal.at(position)))

    def latest_subjects(self, scenario: str) -> Iterator[tuple[str, int]]:
        """Each once, with the position at which it last came up, latest first."""

        def mentions() -> Iterator[tuple[str | None, int]]:
            yield from ((filing.subject_of(e), e.seq) for e in reversed(self.supposed(scenario)))
            yield from self._rows(scenario, _RECENT_SUBJECTS)
            yield from self._rows(scenario, _LAST_OF_SUBJECTS)

        seen, aliases = set(), self.aliases(scenario)
        for name, seq in mentions():
            if name and (name := aliases.get(name, name)) not in seen:
                seen.add(name)
                yield name, seq

    def every(self, scenario: str) -> list[Entry]:
        """In journal order."""
        return self._entries(scenario, _EVERY) + self._among_supposed(scenario)

    def since(self, scenario: str, position: int) -> list[Entry]:
        """In journal order."""
        supposed = self._among_supposed(scenario, lambda entry: entry.seq > position)
        return self._entries(scenario, _SINCE, position) + supposed

    def spelling_out(self, scenario: str, *names: str) -> Iterator[Entry]:
        """The entries that have one of some names anywhere, latest first. It takes no index."""
        texts = [chain.encode(each) for name in names for each in self.spellings(scenario, name)]
        for entry in reversed(self.supposed(scenario)):
            if any(map(chain.encode(entry).__contains__, texts)):
                yield entry
        has_any = " OR ".join(["instr(e.entry, ?)"] * len(texts))
        sql = entries_where(f"{_IN_SCENARIO} AND ({has_any}) {_BACKWARDS}")
        yield from self._in_pages(scenario, sql, *texts)

    def without_records(self, scenario: str) -> list[Entry]:
        """Events, declarations and reviews, in journal order."""
        entries = {entry.seq: entry for entry in self._entries(scenario, _EVENTS)}
        entries |= {e.seq: e for e in self._among_supposed(scenario) if type(e.item) is not Record}
        for tag in filing.SETTING, filing.REVIEW:
            entries |= {entry.seq: entry for entry in self.tagged(scenario, tag)}
        return [entries[seq] for seq in sorted(entries)]

    def latest_first(self, scenario: str, start: Instant = FOREVER) -> Iterator[Entry]:
        """From an instant backwards."""
        supposed = self._among_supposed(scenario, lambda entry: entry.instant <= start)
        stored = self._in_pages(scenario, _LATEST_FIRST, *start)
        if not supposed:
            return stored
        supposed.sort(key=_order, reverse=True)
        return merge(stored, supposed, key=_order, reverse=True)

    def last_event(
        self, scenario: str, until: Instant = FOREVER, in_force: bool = False
    ) -> Instant | None:
        """The instant of the last event up to another; if asked, of the last one in force."""
        supposed = self._among_supposed(
            scenario, lambda entry: entry.instant <= until and isinstance(entry.item, Event)
        )
        stored = self.journal.rows(
            scenario, _LAST_EVENT, (scenario, self.position, *until, in_force)
        )
        return max([*stored, *(entry.instant for entry in supposed)], default=None)

    def subjects_of_events(self, scenario: str) -> set[str | None]:
        """None stands for those that have none, such as `enter`."""
        supposed = self._among_supposed(scenario, lambda entry: isinstance(entry.item, Event))
        stored = self._census(scenario, only_events=True).items()
        return {*self._names(scenario, stored), *map(filing.subject_of, supposed)}

    def subjects(self, scenario: str) -> dict[str, int]:
        """How many entries each subject has."""
        counts = dict(self._census(scenario, only_events=False))
        for other, name in self.aliases(scenario).items():
            if other in counts:
                counts[name] = counts.get(name, 0) + counts.pop(other)
        for entry in self._among_supposed(scenario):
            if subject := filing.subject_of(entry):
                counts[subject] = counts.get(subject, 0) + 1
        return counts

    def agents(self, scenario: str, name: str | None = None) -> set[str]:
        """Every agent that an entry still served names, or just the one asked for."""
        sql = f"SELECT DISTINCT name FROM agents e WHERE {_IN_SCENARIO} AND until > ?"
        if name is None:
            rows = self._rows(scenario, sql, time.time())
        else:
            sql, spellings = f"{sql} AND name = ? LIMIT 1", self.spellings(scenario, name)
            rows = [
                row for each in spellings for row in self._rows(scenario, sql, time.time(), each)
            ]
        supposed = (agent for entry in self._among_supposed(scenario) for agent in entry.agents())
        return self._names(scenario, rows) | {agent for agent in supposed if name in (None, agent)}

    def naming(self, scenario: str, agent: str) -> Iterator[Entry]:
        """Some that name an agent: of those that lapse at one time, or never, only the first."""
        for name in self.spellings(scenario, agent):
            yield from self._in_pages(scenario, _NAMING, name, time.time())

    def contents(self, scenario: str, holder: str) -> set[str]:
        """Whatever anybody ever placed directly in a holder."""
        sql = f"SELECT subject FROM contents e WHERE {_IN_SCENARIO} AND holder = ?"
        supposed = (
            pair for e in self._among_supposed(scenario) for pair in Filing.of(e).containments()
        )
        rows = (
            row for n in self.spellings(scenario, holder) for row in self._rows(scenario, sql, n)
        )
        stored = self._names(scenario, rows)
        return stored | {content for outer, content in supposed if outer == holder}

    def bounded_between(self, scenario: str, first: float, last: float) -> set[str]:
        """The subjects of stored records whose validity begins or ends in a period."""
        sql = f"SELECT subject FROM boundaries e WHERE {_IN_SCENARIO} AND time BETWEEN ? AND ?"
        return self._names(scenario, self._rows(scenario, sql, first, last))

    def scenarios_bounded_between(self, first: float, last: float) -> list[str]:
        sql = "SELECT DISTINCT +scenario FROM boundaries WHERE time BETWEEN ? AND ? AND seq <= ?"
        return [row[0] for row in self.journal.rows(None, sql, (first, last, self.position))]

    def scenarios(self, *, lapsed: bool = False) -> list[str]:
        """Those of which anything is still served, or all of them."""
        rows = self.journal.rows(None, _SCENARIOS, (self.position, -inf if lapsed else time.time()))
        return sorted({row[0] for row in rows if row[0] != LEDGER} | self._supposed.keys())

    def sizes(self) -> dict[str, int]:
        """How many entries each of `scenarios` has."""
        sql = "SELECT scenario, count(*) FROM entries WHERE +seq <= ? GROUP BY scenario"
        stored = dict(self.journal.rows(None, sql, (self.position,)))
        return {k: stored.get(k, 0) + len(self._supposed.get(k, ())) for k in self.scenarios()}

    def _fall_back(self) -> None:
        """Positions that were undone will be used again, for other entries."""
        self.until = min(self.position, self.journal.head)

    def _in_pages(self, scenario: str, sql: str, *values: object) -> Iterator[Entry]:
        """They grow, so that a caller who stops early reads little."""
        offset, size = 0, 1
        while page := self._entries(scenario, sql, *values, size, offset):
            yield from page
            if len(page) < size:
                break
            offset, size = offset + size, size * 8

    def _among_supposed(
        self, scenario: str, wanted: Callable[[Entry], bool] | None = None
    ) -> list[Entry]:
        supposed = self._supposed.get(scenario)
        return list(filter(wanted, map(self.aliased, supposed.values()))) if supposed else []

    def spellings(self, scenario: str, name: str) -> list[str]:
        """Those under which the indexes have it."""
        return [name, *(other for other, to in self.aliases(scenario).items() if to == name)]

    def _census(self, scenario: str, *, only_events: bool) -> Mapping[str, int]:
        return self.journal.census.count(self.journal.rows, scenario, self.position, only_events)

    def _names(self, scenario: str, rows: Iterable[tuple[str, int]]) -> set[str]:
        aliases = self.aliases(scenario)
        return {aliases.get(row[0], row[0]) for row in rows}

    def _entries(self, scenario: str, sql: str, *values: object) -> list[Entry]:
        entries = self.journal.entries(scenario, sql, (scenario, self.position, *values))
        return list(map(self.aliased, entries)) if entries and self.aliases(scenario) else entries

    def _rows(self, scenario: str, sql: str, *values: object) -> list[tuple[str, int]]:
        return self.journal.rows(scenario, sql, (scenario, self.position, *values))


def _order(entry: Entry) -> tuple[Instant, int]:
    return entry.instant, entry.seq
