"""Names as people type them: which known name another spelling stands for."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Protocol

from tom_graph.journal.entries import AnyItem, Entry
from tom_graph.journal.renaming import PLAYED_BY, NameRole, renamed
from tom_graph.journal.selection import Selection
from tom_graph.minds.scenario import Scenario
from tom_graph.values.aims import Directive
from tom_graph.values.declarations import Agent, Alias, Group
from tom_graph.values.errors import InputError
from tom_graph.values.items import Names

_OPENING = re.compile(r"\A(?:@|the\s+(?=\S))")
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d_])(?:\s+|[_-])(?=[^\W\d_])")
_EXACT = re.compile(r"://|\A(?:urn|mailto|did|tag|tel|doi|info|geo|_):")
_KINDS = NameRole.AGENT, NameRole.GROUP, NameRole.THING
_OF_AGENTS = NameRole.AGENT, NameRole.HEARER
_OF_THINGS = NameRole.THING, NameRole.HOLDER
_KINDS_SOUGHT = {
    NameRole.AGENT: (NameRole.AGENT, NameRole.THING),
    NameRole.GROUP: (NameRole.GROUP,),
    NameRole.HEARER: _KINDS,
    NameRole.THING: (NameRole.THING,),
    NameRole.HOLDER: (NameRole.THING, NameRole.AGENT),
}


def folded(name: str) -> str:
    """What all spellings of a name share. An IRI has only its own."""
    if name.isalnum():
        return name.casefold()
    if ":" in name and _EXACT.search(name):
        return name
    return _BETWEEN_LETTERS.sub("", _OPENING.sub("", name.strip().casefold()))


class Host(Protocol):
    """The view that a book belongs to."""

    selection: Selection

    def scenario(self, key: str) -> Scenario: ...
    def has_loaded(self, key: str) -> bool: ...
    def earlier_names(self, key: str) -> "NameBook | None":
        """Those of a view that holds the same, or less by some supposed entries."""

    def left_names(self, key: str) -> "tuple[NameBook, int] | None":
        """Those of the same reader's last view, and the position up to which they go."""


class NameBook:
    """The names that one reader may know of in one scenario. It is read at the first need."""

    def __init__(self, key: str, host: Host, is_owners: bool) -> None:
        self._key = key
        self._host = host
        self._selection = host.selection
        self._is_owners = is_owners
        self.is_read = self._has_news = False
        self._all_known: AnyItem | None = None
        """The last item that was written, if it has nothing new for the book."""
        self._whole: NameBook | None = None
        """With the names that the reader may not know of."""
        self._exact: dict[str, NameRole] = {}
        self._spellings: dict[NameRole, dict[str, Names]] = {kind: {} for kind in _KINDS}

    def take(self, entry: Entry) -> None:
        """An entry that has just joined the selection."""
        if entry.item is self._all_known:
            return
        if self.is_read:
            self._take(entry)
        if self._whole:
            self._whole.take(entry)

    def asked(self, name: str, role: NameRole) -> str:
        """A name in a question. Since it creates nothing, a subject may be an agent."""
        if self._exact.get(name) in PLAYED_BY[role] and self.is_read:
            return name
        if self._is_at_hand(name, role) or self._has_no_other_spelling(name):
            return name
        self._read()
        found = self._find(name, NameRole.HOLDER if role is NameRole.THING else role)
        return found or name

    def written(self, item: AnyItem, resolved: dict[str, str], created: dict[str, None]) -> AnyItem:
        """An item with known names in place of other spellings, which are noted in `resolved`."""
        in_item: dict[str, str] = {}
        self._has_news = not (self.is_read and self._is_owners)
        item = renamed(item, partial(self._resolve, in_item, resolved, created), self._exact)
        self._all_known = None if self._has_news else item
        return item

    def _take(self, entry: Entry) -> None:
        if self._is_owners or self._may_know_of(entry):
            renamed(entry.item, self._note, self._exact)

    def _resolve(
        self,
        in_item: dict[str, str],
        resolved: dict[str, str],
        created: dict[str, None],
        name: str,
        role: NameRole,
    ) -> str:
        self._has_news = True
        if not self.is_read:
            if self._host.has_loaded(self._key) and self._is_at_hand(name, role):
                return name
            if self._finds_mention(name, role):
                return name
            self._read()
        if self._is_exact(name, role):
            return name
        found = in_item.get(name) or self._find(name, role)
        if found is None:
            key = f"{role in _OF_THINGS} {folded(name)}"
            found = (
                in_item.setdefault(key, name) if key not in in_item or self._resolves() else name
            )
            if found == name:
                self._refuse_a_groups_name(name, role)
                if name not in self._exact:
                    created[name] = None
        if found != name:
            resolved[name] = in_item[name] = found
        return found

    def _find(self, name: str, role: NameRole) -> str | None:
        if self._is_exact(name, role):
            return name
        aliases = self._selection.aliases(self._key)
        if name in aliases:
            return aliases[name]
        key, first = folded(name), name.lstrip()[0]
        kinds = _KINDS_SOUGHT[role]
        if kinds[0] is NameRole.THING and (first == "@" or first.isupper()):
            # `Rose` may be the agent `rose`, but the `rose` is not the agent `Rose`.
            kinds = _KINDS_SOUGHT[NameRole.HOLDER][:: -1 if first == "@" else 1]
        for kind in kinds:
            fitting = self._spellings[kind].get(key, ())
            if kind is NameRole.THING and role in _OF_AGENTS:
                fitting = tuple(e for e in fitting if e[0].isupper() and name not in self._exact)
            if fitting and self._resolves():
                names = sorted({aliases.get(each, each) for each in fitting})
                if len(names) > 1:
                    fix = f"Write one of: {', '.join(map(repr, names))}."
                    raise InputError("fits several names", field="name", value=name, fix=fix)
                return names[0]
        return None

    def _is_exact(self, name: str, role: NameRole) -> bool:
        kind = self._exact.get(name)
        return kind is not None and not (kind is NameRole.THING and role in _OF_AGENTS)

    def _refuse_a_groups_name(self, name: str, role: NameRole) -> None:
        groups = role is NameRole.HEARER and self._spellings[NameRole.GROUP].get(folded(f"#{name}"))
        if groups and self._resolves():
            fix = f"Write {groups[0]!r}, or declare the agent {name!r} first."
            raise InputError("is no agent, but nearly a group", field="name", value=name, fix=fix)

    def _resolves(self) -> bool:
        return self._scenario().declarations.policy.names == "resolved"

    def _is_at_hand(self, name: str, role: NameRole) -> bool:
        """Whether the scenario shows it to be known, so that the book can stay unread."""
        scenario = self._scenario()
        if not scenario.clearance.sees_reality:
            return name == scenario.clearance.agent
        declarations = scenario.declarations
        if role in _OF_AGENTS:
            return scenario.is_agent(name) or name in declarations.groups
        return (
            name in declarations.placings
            or name in declarations.places
            or name in declarations.groups
            or name in declarations.containers
            or bool(scenario.subject(name).matters)
            or scenario.is_agent(name)
        )

    def _has_no_other_spelling(self, name: str) -> bool:
        """Then it stands for itself, whoever knows of it, and no item has to be read."""
        if self._is_owners or self.is_read:
            return False
        whole = self._whole or NameBook(self._key, self._host, True)
        self._whole, key = whole, folded(name)
        whole._read()
        spellings = {each for kind in whole._spellings.values() for each in kind.get(key, ())}
        return spellings <= {name} and name not in self._selection.aliases(self._key)

    def _finds_mention(self, name: str, role: NameRole) -> bool:
        """Look one name up, for a reader whose whole book would take every entry to read."""
        if self._reads_indexes():
            return False
        for entry in self._selection.spelling_out(self._key, name):
            self._take(entry)
            if self._is_exact(name, role):
                return True
        return False

    def _reads_indexes(self) -> bool:
        """They would give a reader the names in hidden entries."""
        return self._is_owners or not (
            self._scenario().clearance.agent or self._scenario().entries.may_hide_something()
        )

    def _may_know_of(self, entry: Entry) -> bool:
        entries = self._scenario().entries
        is_common = isinstance(entry.item, Directive | Group | Agent)  # It is bound by these.
        return entries.shows(entry) and (is_common or entries.knows_of(entry))

    def _scenario(self) -> Scenario:
        return self._host.scenario(self._key)

    def _borrow(self) -> bool:
        """A what-if starts from the names of its world, and a reader from those it had before."""
        selection = self._selection
        if (other := self._host.earlier_names(self._key)) and other._is_owners == self._is_owners:
            return self._go_on_from(
                other, selection.hypothetical[len(other._selection.hypothetical) :]
            )
        if left := self._host.left_names(self._key):
            later = selection.journal.between(left[1], selection.position)
            return self._go_on_from(left[0], list(later))
        return False

    def _go_on_from(self, other: "NameBook", later: Sequence[Entry]) -> bool:
        if any(type(entry.item) is Alias or entry.retracts() for entry in later):
            return False
        other._read()
        self._exact.clear()  # In place, since `written` may be holding it.
        self._exact.update(other._exact)
        self.is_read = True
        self._spellings = {kind: each.copy() for kind, each in other._spellings.items()}
        for entry in later:
            if entry.item.scenario == self._key:
                self._take(self._selection.aliased(entry))
        return True

    def _read(self) -> None:
        if self.is_read or self._borrow():
            return
        key, selection = self._key, self._selection
        entries: Iterable[Entry] = selection.declarations(key)
        if self._reads_indexes():
            names = selection.agents(key), selection.things(key)
        else:
            entries, names = filter(self._may_know_of, selection.every(key)), (set(), set())
        for entry in entries:
            renamed(entry.item, self._note)
        for role, some in zip((NameRole.AGENT, NameRole.THING), names, strict=True):
            for name in some:
                self._note(name, role)
        for other, name in selection.aliases(key).items():
            kind = self._exact.get(name, NameRole.THING)
            self._list(kind, other)
            self._exact.pop(other, None)
        self.is_read = True

    def _note(self, name: str, role: NameRole) -> str:
        known = self._exact.get(name)
        if role is NameRole.HEARER:
            role = (
                known
                if known is NameRole.GROUP
                else NameRole.GROUP
                if name[0] == "#"
                else NameRole.AGENT
            )
        elif role is NameRole.HOLDER:
            role = NameRole.THING
        if (
            known is not role
            and not (known and role is NameRole.THING)
            and known is not NameRole.GROUP
        ):
            if known:  # It was first a subject, and has turned out to be an agent.
                spellings, key = self._spellings[known], folded(name)
                spellings[key] = tuple(each for each in spellings[key] if each != name)
            self._exact[name] = role
            self._list(role, name)
        return name

    def _list(self, kind: NameRole, name: str) -> None:
        spellings, key = self._spellings[kind], folded(name)
        spellings[key] = (*spellings.get(key, ()), name)
