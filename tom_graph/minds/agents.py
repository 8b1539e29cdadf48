"""Which names of a scenario are agents', as far as one reader's entries show."""

from collections.abc import Iterable
from itertools import islice

from tom_graph.journal.entries import Entry
from tom_graph.minds.clearance import VisibleEntries
from tom_graph.minds.declarations import Declarations

_MOST_TRIED = 9


class KnownAgents:
    def __init__(self, entries: VisibleEntries, declarations: Declarations) -> None:
        self._entries = entries
        self._declarations = declarations
        self.found: set[str] = set()
        """So far. Those of each new entry have to be added."""
        self._has_all = False

    def fork(self, entries: VisibleEntries, declarations: Declarations) -> "KnownAgents":
        other = KnownAgents(entries, declarations)
        other.found, other._has_all = self.found.copy(), self._has_all
        return other

    def look_up(self, name: str) -> bool:
        """For a name that has not been found yet."""
        selection, key = self._entries.selection, self._entries.key
        if self._has_all:
            return False
        if not self._entries.may_hide_something():
            self.found |= selection.agents(key, name)
        elif selection.agents(key, name) and (
            self._is_plainly_agent(name)
            or self._is_agent_in(selection.spelling_out(key, name), name)
        ):
            self.found.add(name)
        return name in self.found

    def every(self) -> set[str]:
        if not self._has_all:
            entries = self._entries
            agents = entries.selection.agents(entries.key)
            if entries.may_hide_something() and not all(map(self._is_plainly_agent, agents)):
                agents = {agent for entry in entries.every() for agent in entry.agents()}
            self.found, self._has_all = agents, True
        return self.found

    def _is_plainly_agent(self, name: str) -> bool:
        """Whether the reader is shown one of the entries that the indexes have for an agent."""
        naming = islice(self._entries.selection.naming(self._entries.key, name), _MOST_TRIED)
        return self._is_agent_in(naming, name) or any(
            name in entry.agents() for entry in self._declarations.placings.get(name, ())
        )

    def _is_agent_in(self, entries: Iterable[Entry], name: str) -> bool:
        return any(name in entry.agents() for entry in self._entries.shown(entries))
