"""A world, and its views."""

import os
from collections.abc import Iterable, Sequence
from copy import copy
from pathlib import Path
from typing import Self, TypedDict, Unpack

import msgspec

from tom_graph.api.aiming import Aiming
from tom_graph.api.browsing import Browsing
from tom_graph.api.domains import Domains
from tom_graph.api.explaining import Explaining
from tom_graph.api.foreseeing import Foreseeing
from tom_graph.api.governance import Governance
from tom_graph.api.graphs import GraphSource, RuleSource
from tom_graph.api.handle import AsOf
from tom_graph.api.history import History
from tom_graph.api.loading import Source
from tom_graph.api.measuring import Measuring
from tom_graph.api.neighbours import AddingNeighbours
from tom_graph.api.publishing import Publishing
from tom_graph.api.querying import Querying
from tom_graph.api.questions import Questions
from tom_graph.api.recording import Who
from tom_graph.api.reporting import Reporting
from tom_graph.api.responding import Responding
from tom_graph.api.stories import Stories
from tom_graph.formats.iris import DEFAULT_BASE, Iris
from tom_graph.journal.database import is_store
from tom_graph.reasoning.engine import Engine
from tom_graph.values.errors import AccessError, InputError
from tom_graph.values.items import Testimony
from tom_graph.values.names import clean_name, scenario_key, scenario_label, scenario_parts
from tom_graph.values.policy import Policy, Reader


class PolicyOptions(TypedDict, total=False):
    testimony: Testimony
    default_trust: float
    min_confidence: float
    min_strength: float
    opposites: Iterable[Iterable[str]]
    trust_by_authority: dict[str, float]
    trust_by_role: dict[str, float]
    trust_by_relation: dict[str, float]


class World(
    Responding,
    AddingNeighbours,
    Measuring,
    Aiming,
    Foreseeing,
    Stories,
    Domains,
    Browsing,
    Explaining,
    Questions,
    Publishing,
    Querying,
    History,
    Governance,
    Reporting,
):
    """Items, and all that follows from them. Threads may share it.

    `World()` lives in memory. `World(path)` is durable, and makes the store unless `create` is
    false. `World(scratch=True)` lives in a temporary file, for input too large for memory.
    `base` is where the IRIs of its graph begin. Bulk work takes all cores, or `workers`.

    >>> world = World()
    >>> _ = world.enter(["sally", "anne"], "room"), world.move("marble", "basket", by="sally")
    >>> _ = world.leave("sally"), world.move("marble", "box", by="anne")
    >>> world.mind("anne", "sally").about("marble")
    <Answer anne > sally: marble located_in 'basket', false-belief>
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        create: bool = True,
        scratch: bool = False,
        base: str = DEFAULT_BASE,
        workers: int | None = None,
        **policy: Unpack[PolicyOptions],
    ) -> None:
        try:
            settings = msgspec.convert(policy, Policy)
        except msgspec.ValidationError as error:
            raise InputError(str(error), field="policy") from None
        self._iris = Iris(base)
        self._workers = workers
        source = None if path is None else Path(path)
        self._engine = Engine(source, settings, create=create, scratch=scratch and not source)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        scenario = "" if self._scenario is None else f", scenario {scenario_label(self._scenario)}"
        return f"<World {self._engine.journal.path or 'in memory'}{scenario}>"

    @staticmethod
    def is_store(path: str | os.PathLike[str]) -> bool:
        """Whether a file is to be opened as a store, and not added as data."""
        return is_store(Path(path))

    def close(self) -> None:
        """Close the world, and all its views."""
        with self._engine.lock:
            self._engine.journal.close()

    @property
    def position(self) -> int:
        """How many items the journal holds; a value for `as_of`."""
        with self._engine:
            return self._view().selection.position

    def scenario(self, name: str = "", instance: str | None = None) -> Self:
        """A view of one scenario. `instance` is MPAI's `MInstanceID`."""
        return self._with_scenario(scenario_key(name, instance))

    def scenarios(self) -> list[Self]:
        """A view of each scenario that holds anything."""
        with self._engine:
            return [self._with_scenario(key) for key in self._keys(self._view())]

    @property
    def name(self) -> str:
        """The name of this view's scenario; empty for the default one."""
        return scenario_parts(self._scenario or "")[0]

    @property
    def instance(self) -> str:
        """The `MInstanceID` of this view's scenario, if it has one."""
        return scenario_parts(self._scenario or "")[1]

    def as_of(self, point: AsOf) -> Self:
        """A read-only view of what the store would have answered at a point of its journal."""
        with self._engine:
            return self._with_as_of(point)

    def as_reader(self, agent: str | Reader | None = None, *, restricted: bool = False) -> Self:
        """A read-only view, derived only from what a reader may see. By default, the public.

        An agent also sees its private items, and is confined to the minds that begin with it.
        """
        if self._reader is not None:
            raise AccessError("A reader's view cannot change its reader.")
        if not isinstance(agent, Reader):
            name = None if agent is None else clean_name(agent, "agent")
            agent = Reader(agent=name, restricted=restricted)
        with self._engine:
            return self._with_reader(agent)

    def what_if(
        self,
        items: Source = (),
        *,
        mind: Who | None = None,
        ontology: "GraphSource | None" = None,
        rules: RuleSource | Sequence[RuleSource] = (),
    ) -> Self:
        """A read-only view of the world as it stands, with hypothetical items added.

        The options are as for `add`, `add_ontology` and `add_rules`.
        """
        with self._engine:
            other = copy(self)
            other._supposed = view = self._snapshot()
            reader = other._graph_reader()
            axioms = () if ontology is None else reader.ontology(ontology, None)
            for raws in axioms, reader.rules(rules), other._raws(items, None, None, mind):
                self._engine.suppose(view, other._checked(raws))
            return other
