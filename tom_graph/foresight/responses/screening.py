"""A scenario less what a user may not be told. Nothing that is left out can shape a response."""

from weakref import WeakKeyDictionary

from msgspec import Struct

from tom_graph.journal.selection import Selection
from tom_graph.perception.roster import Roster, scenes_of
from tom_graph.perception.scenario import Scenario
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.view import View
from tom_graph.values.entries import Entry
from tom_graph.values.items import Event, Record, Tell
from tom_graph.values.policy import Reader
from tom_graph.values.responses import FRAGMENT
from tom_graph.values.terms import Access

_MOST_KEPT = 64
_MOST_FED = 5000


class Screen(Struct, frozen=True):
    """It always keeps out restricted items, and the private items of others."""

    user: str
    keeps_confidences: bool
    """It also keeps out what reached only a named audience that the user was not in."""
    released: frozenset[str] = frozenset()
    """The ids of confidences that the user may hear all the same."""


def is_confidence(entry: Entry, user: str, roster: Roster) -> bool:
    """Whether an entry reached only a named audience, to which the user is an outsider."""
    item = entry.item
    if item.access is Access.PUBLIC:
        return False
    if isinstance(item, Record):  # A response that was read back had an audience of one.
        sources = (justification.source or "" for justification in item.justifications)
        return item.mind[0] != user and any(source.startswith(FRAGMENT) for source in sources)
    if not isinstance(item, Event):
        return False
    if item.witnesses is None and not (isinstance(item, Tell) and item.to is not None):
        return False
    return user not in item.secretly and not any(s.has(user, roster) for s in scenes_of(entry))


class _ScreenedScenario(Scenario):
    def __init__(self, key: str, view: View, screen: Screen) -> None:
        self._screen = screen
        super().__init__(key, view.selection, view.policy, view.reader, view.wall)

    @property
    def confined_to(self) -> None:
        """The user's private items count, but it is not the user who reads."""
        return None

    def shows(self, entry: Entry) -> bool:
        screen = self._screen
        if screen.keeps_confidences and entry.id not in screen.released:
            return super().shows(entry) and not is_confidence(entry, screen.user, self.roster)
        return super().shows(entry)

    def is_agent(self, name: str) -> bool:
        """Settled without reading the whole scenario, where that can be done."""
        if any(name in entry.agents() for entry in self.setting.placings.get(name, ())):
            return True
        return bool(self.selection.agents(self.key, name)) and super().is_agent(name)

    def _hides_something(self) -> bool:
        return True


class ScreenedView(View):
    """Another view, screened. It has no more than that view's own reader may see."""

    def __init__(self, source: View, screen: Screen) -> None:
        given = source.selection
        selection = Selection(given.journal, given.position, given.hypothetical)
        reader = Reader(agent=screen.user if source.reader is None else None)
        super().__init__(selection, source.policy, reader, source.wall)
        self._screen = screen

    def catch_up(self, position: int) -> None:
        selection = self.selection
        for entry in list(selection.journal.between(selection.position, position)):
            selection.until = entry.seq
            self.feed(entry)
        selection.until = position

    def _load(self, key: str) -> Scenario:
        return _ScreenedScenario(key, self, self._screen)


# The source's reasoner goes whenever the journal changes in a way that views cannot be fed.
_kept: WeakKeyDictionary[Reasoner, dict[Screen, ScreenedView]] = WeakKeyDictionary()


def screened(source: View, key: str, screen: Screen) -> ScreenedView:
    """The latest views are kept, and fed what has been added since."""
    views, position = _kept.setdefault(source.reasoner(key), {}), source.selection.position
    view = views.pop(screen, None)
    if view is None or not 0 <= position - view.selection.position <= _MOST_FED:
        view = ScreenedView(source, screen)
    elif position != view.selection.position:
        view.catch_up(position)
    if len(views) >= _MOST_KEPT:
        del views[next(iter(views))]
    views[screen] = view
    return view
