"""What a world, and each view of it, is: an engine, and a choice of what to read from it."""

from collections.abc import Iterable
from datetime import date, datetime

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.engine.engine import Engine
from tom_graph.engine.grants import Grant
from tom_graph.engine.view import View
from tom_graph.formats.iris import Iris
from tom_graph.formats.rdf.contexts import Contexts
from tom_graph.journal.amendments import LEDGER
from tom_graph.journal.renaming import NameRole
from tom_graph.minds.clearance import Clearance
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.errors import AccessError, InputError, LimitError
from tom_graph.values.names import DEFAULT_SCENARIO, Chain, chain_of, clean_name
from tom_graph.values.policy import Reader
from tom_graph.values.time import parse_time

When = str | float | datetime | date
"""A time, or an item's id."""
AsOf = int | str | datetime | date
"""A journal position, an item's id, or the wall time at which the store is to be read."""


MAX_MINDS_LISTED = 10_000
_DEEPEST_FOR_AN_AGENT = 2


class Scope(Struct, frozen=True, eq=False):
    """Call whatever reads the engine inside `with scope.engine:`."""

    engine: Engine
    iris: Iris
    workers: int | None = None
    scenario: str | None = None
    """None stands for the default scenario in questions, and for all of them in listings."""
    reader: Reader | None = None
    as_of: int | None = None
    supposed: View | None = None
    """A view of its own, with hypothetical items."""
    grant: Grant | None = None
    """What a remote caller may write. It reads as `reader`."""
    is_durable: bool = True
    """If not, what a remote caller added would be lost."""
    contexts: Contexts = {}

    def view(self) -> View:
        engine, supposed = self.engine, self.supposed
        if supposed is None:
            return engine.view(self.reader, self.as_of)
        if supposed.epoch != engine.epoch:
            supposed.reset()
            supposed.epoch = engine.epoch
        return supposed

    def reasoner(self) -> Reasoner:
        return self.view().reasoner(self.scenario or DEFAULT_SCENARIO)

    def reasoner_of(self, chain: Chain) -> Reasoner:
        """It refuses a mind that is unknown, or not the reader's."""
        reasoner = self.reasoner()
        reasoner.check_mind(chain)
        return reasoner

    def named(self, name: object, field: str, role: NameRole = NameRole.THING) -> str:
        """The known name that one in a question stands for; else itself."""
        with self.engine.lock:
            book = self.view().names(self.scenario or DEFAULT_SCENARIO)
            return book.asked(clean_name(name, field), role)

    def chain(self, agents: Iterable[object], field: str = "mind") -> Chain:
        return chain_of(
            [self.named(agent, field, NameRole.HEARER) for agent in chain_of(agents, field)]
        )

    def keys(self, view: View) -> list[str]:
        """The scenarios that a listing covers."""
        return view.scenarios() if self.scenario is None else [self.scenario]

    def every_key(self) -> list[str]:
        """The scenarios that it covers, though nothing of them may be served."""
        selection = self.view().selection
        keys = selection.scenarios(lapsed=True) if self.scenario is None else [self.scenario]
        return list(filter(self.covers, keys))

    def covers(self, key: str) -> bool:
        is_allowed = key != LEDGER and Clearance(self.reader).reads_scenario(key)
        return is_allowed and self.scenario in (None, key)

    def snapshot(self, wall: float | None = None) -> View:
        """A view of its own, which later additions leave as it is."""
        return self.view().snapshot(self.reader, wall)

    def frozen(self) -> "Scope":
        """One that later additions leave as it is, and that can take hypothetical ones."""
        return self.seeing(self.snapshot())

    def seeing(self, view: View) -> "Scope":
        view.epoch = self.engine.epoch
        return replace(self, supposed=view)

    def of_scenario(self, key: str) -> "Scope":
        return replace(self, scenario=key)

    def for_reader(self, reader: Reader | None) -> "Scope":
        other = replace(self, reader=reader)
        return other.frozen() if self.supposed else other

    def granting(self, grant: Grant, is_durable: bool) -> "Scope":
        only = (
            next(iter(grant.scenarios)) if grant.scenarios and len(grant.scenarios) == 1 else None
        )
        scenario = self.scenario if only is None else only
        return replace(
            self, scenario=scenario, reader=grant.reader, grant=grant, is_durable=is_durable
        )

    def at_point(self, as_of: AsOf) -> "Scope":
        return replace(self, as_of=self.position_of(as_of), supposed=None)

    def position_of(self, as_of: AsOf) -> int:
        last = self.view().selection.position
        if isinstance(as_of, int) and not isinstance(as_of, bool):
            if not 0 <= as_of <= last:
                raise InputError(f"must be a position from 0 to {last}", field="as_of", value=as_of)
            return as_of
        if isinstance(as_of, str):
            entry = self.view().selection.find(self.scenario or DEFAULT_SCENARIO, as_of)
            if entry and (self.reader is None or self.reasoner().find(as_of)):
                return min(entry.seq, last)
        given = parse_time(as_of, "as_of")
        if not given.dated:
            return self.position_of(int(given.reading))
        return min(self.engine.journal.position_at(given.reading), last)

    def require_reality(self, what: str) -> None:
        Clearance(self.reader).require_reality(what)

    def require_writing(self) -> None:
        """Refuse a caller who may not add items here."""
        if self.grant and not self.grant.may_write:
            raise AccessError("Writing takes a token that may write.")
        if not self.is_durable:
            raise AccessError(
                "This world was read from a data file, so what is added would be lost. Make a"
                " store with `tom-graph add`, and serve that."
            )
        if self.supposed:
            raise AccessError("A what-if view cannot be added to; call `what_if` on it again.")
        if (self.reader and not self.grant) or self.as_of is not None:
            raise AccessError("This view is read-only; add to the world itself.")

    def require_owner_writing(self) -> None:
        """For whatever changes the store other than by adding items."""
        if self.grant and self.grant.may_write:
            self.grant.require_admin("do this")
        self.require_writing()

    def require_affordable(self, depth: int | None) -> None:
        """Refuse a listing so deep that it would keep the world from everybody else."""
        if depth is None or depth <= 1:
            return
        with self.engine:
            view = self.view()
            if view.clearance.sees_reality:
                counts = (len(view.reasoner(key).scenario.agents()) for key in self.keys(view))
                agents = max(counts, default=0)
                too_deep = agents * (agents - 1) ** (depth - 1) > MAX_MINDS_LISTED
            else:  # How many agents there are is not theirs to learn.
                too_deep = depth > _DEEPEST_FOR_AN_AGENT
        if too_deep:
            fix = "Ask for the deep minds that you need by name."
            raise LimitError("would list too many minds", field="depth", value=depth, fix=fix)
