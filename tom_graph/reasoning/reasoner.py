"""Everything that answers questions about one scenario for one reader."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar, cast

from tom_graph.findings import Derivation
from tom_graph.journal.entries import Entry
from tom_graph.journal.filing import Filing
from tom_graph.minds import shelf
from tom_graph.minds.minds import Minds
from tom_graph.minds.scenario import Scenario
from tom_graph.reasoning.answers import Answerer
from tom_graph.reasoning.derivation import Extent, derive
from tom_graph.reasoning.judge import Judge
from tom_graph.values.declarations import Ontology, Rule
from tom_graph.values.errors import AccessError, InputError, UnknownNameError, did_you_mean
from tom_graph.values.names import Chain, scenario_label
from tom_graph.values.time import Instant, just_before, parse_time

if TYPE_CHECKING:
    from tom_graph.reasoning.inference.minds import InferringMinds

# A running world lets go of its timelines, or they would pile up with its history.
_ENTRIES_BETWEEN_SWEEPS = 2000
_WORK_SPARED = 10_000
_MOST_KEPT = 2000
_MOST_REMEMBERED = 100_000


T = TypeVar("T")


class Reasoner:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._inferring: InferringMinds | None = None
        if scenario.infers:
            from tom_graph.reasoning.inference import minds  # It loads rdflib and owlrl.

            self._inferring = minds.InferringMinds(scenario)
        self.minds = self._inferring or Minds(scenario)
        self.judge = self._inferring.judge if self._inferring else Judge(self.minds)
        self.answerer = Answerer(self.minds, self.judge)
        self._remembered: dict[object, tuple[object, float]] = {}
        self._version = scenario.version

    def feed(self, new: Filing) -> bool:
        """Take an entry that has just joined the selection, unless it calls for a new reasoner."""
        if type(new.entry.item) in (Ontology, Rule):
            return False
        self.scenario.feed(new)
        is_due = self.scenario.version % _ENTRIES_BETWEEN_SWEEPS == 0
        if is_due and len(self.scenario.entries.shelf) > 2 * shelf.MOST_AT_HAND:
            self.scenario.entries.shelf.clear()  # An import asks no questions.
        if is_due and self.minds.plain.kept.work > _WORK_SPARED:
            self.minds.plain.kept.sweep()
        if self._inferring is None:
            return not self.scenario.has_identities
        self._inferring.take(new.entry)
        return True

    def trim(self) -> None:
        """Between batches. The next one needs the same agents and containers, but little else.

        Where minds infer, it may need the same topic, and would close it all again.
        """
        scenario = self.scenario
        kept = _MOST_KEPT if scenario.declarations.placings else 0
        if not scenario.infers and (len(scenario.indexes) > kept or self.minds.size > 20 * kept):
            scenario.release()

    def check_rules(self) -> None:
        if self._inferring:
            self._inferring.check_rules()

    def recall(self, question: object) -> object | None:
        """An answer given since the scenario last changed."""
        if self._version != self.scenario.version:
            self._version, self._remembered = self.scenario.version, {}
        try:
            found = self._remembered.get(question)
        except TypeError:  # It holds a list or the like, which is refused further on.
            return None
        return found[0] if found and time.time() < found[1] else None

    def remember(self, question: object, answer: object, instant: Instant) -> None:
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.clear()
        self._remembered[question] = answer, self.scenario.next_boundary(instant)

    def check_mind(self, chain: Chain) -> None:
        """Refuse a mind that the reader may not read, or an agent whom nothing names."""
        scenario = self.scenario
        if not scenario.clearance.sees_reality:  # Who else exists is not theirs to learn.
            scenario.clearance.require_mind(chain)
            return
        for agent in chain:
            if not scenario.is_agent(agent):
                raise UnknownNameError(
                    f"the scenario {scenario_label(scenario.key)!r} has no such agent",
                    field="mind",
                    value=agent,
                    fix=did_you_mean(agent, scenario.agents()) or self._where_to_look(),
                )

    def may_read(self, chain: Chain) -> bool:
        """As `check_mind`, for a caller that passes over such a mind."""
        with suppress(AccessError, UnknownNameError):
            self.check_mind(chain)
            return True
        return False

    def instant(self, at: object = None, before: object = None) -> Instant:
        """The instant that `at` or `before` means: a time or an item's id. By default, now."""
        if at is None and before is None:
            return self.scenario.now()
        if at is not None and before is not None:
            raise InputError("cannot be given with `at`", field="before", value=before)
        field, when = ("at", at) if before is None else ("before", before)
        if isinstance(when, str) and (entry := self.find(when)):
            return entry.instant if before is None else just_before(entry.instant)
        try:
            given = parse_time(when, field)
        except InputError as error:
            error.problem += ", and no item of the scenario has it as its id"
            raise
        if self.scenario.dated not in (None, given.dated):
            clock = "dates" if self.scenario.dated else "plain numbers"
            raise InputError(f"the scenario's clock shows {clock}", field=field, value=when)
        return self.scenario.end_of(given.reading) if before is None else (given.reading, -1)

    def find(self, id: str) -> Entry | None:
        """An item that the reader may know of."""
        entry = self.scenario.entries.find(id)
        return entry if entry and self.scenario.entries.knows_of(entry) else None

    def derive(self, subjects: Sequence[str], now: Instant, extent: Extent) -> Derivation:
        """`subjects` is a run of `minds.subjects()`."""
        if len(subjects) > 1:
            self.scenario.indexes.preload(subjects)
        return derive(self.minds, self.judge, subjects, now, extent)

    def _where_to_look(self) -> str:
        if self.scenario.is_empty:
            return (
                "It holds no items. `world.scenarios()` lists those that do; a record with an"
                " MInstanceID is in `world.scenario(name, instance)`."
            )
        return "Check the name."


def remembered(reasoner: Reasoner, question: object, now: Instant, answer: Callable[[], T]) -> T:
    """An answer that is worked out once, for as long as the scenario and the instant stay."""
    found = reasoner.recall((remembered, question))
    if not isinstance(found, tuple) or found[0] != now:
        found = now, answer()
        reasoner.remember((remembered, question), found, now)
    return cast(T, found[1])
