"""`tom-graph reason`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import typer

from tom_graph import Conflict, World
from tom_graph.findings import Derivation
from tom_graph.formats.iris import Iris
from tom_graph.formats.mpai import Form
from tom_graph.interfaces.cli.cluster import ON_A_CLUSTER, Cluster, PartitionBytes, cluster_job
from tom_graph.interfaces.cli.conflicts import print_conflicts
from tom_graph.interfaces.cli.options import (
    At,
    Depth,
    FormName,
    Scenario,
    Sources,
    form_named,
)
from tom_graph.interfaces.cli.sources import open_world
from tom_graph.interfaces.cli.tables import print_table
from tom_graph.interfaces.cli.terminal import (
    AsJson,
    counted,
    print_json_in_order,
    progress,
    report,
    say,
)
from tom_graph.reports.listings import Tally, written
from tom_graph.values.names import mind_label, scenario_label

T = TypeVar("T")


def reason(
    sources: Sources,
    as_json: AsJson = False,
    form: Annotated[
        FormName | None, typer.Option(help="Print JSON records in this form, not in their own.")
    ] = None,
    at: At = None,
    depth: Depth = None,
    scenario: Scenario = None,
    cluster: Cluster = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="The folder to write.",
            rich_help_panel=ON_A_CLUSTER,
        ),
    ] = None,
    partition_bytes: PartitionBytes = None,
) -> None:
    """Derive every belief's status, and the conflicts."""
    if cluster is not None:
        extent = {"scenario": scenario, "at": at, "depth": depth}
        with cluster_job(
            cluster, sources, output, partition_bytes=partition_bytes, **extent
        ) as job:
            tally = job.reason(form_named(form))
        report(*_tally_lines(tally))
        return
    if output:
        raise typer.BadParameter(
            "needs --cluster; redirect the output instead", param_hint="--output"
        )
    tally = Tally()
    with open_world(sources, scenario) as world:
        if as_json or form:
            parts = world.map(partial(_as_json, form_named(form)), at=at, depth=depth)
            print_json_in_order(chain.from_iterable(_tallied(world, parts, tally)))
            report(*_tally_lines(tally), *world.unenforced())
        else:
            derivations = world.derivations(at=at, depth=depth)
            seen = _tallied(world, ((Tally.of(each), each) for each in derivations), tally)
            by_scenario = groupby(seen, attrgetter("scenario"))
            # Tables wait for the progress bar to go.
            for tables in [_Tables.of(key, parts) for key, parts in by_scenario]:
                tables.show()
            say(*_tally_lines(tally), *world.unenforced())


def _as_json(form: Form | None, derivation: Derivation) -> tuple[Tally, list[tuple[int, bytes]]]:
    records = written(form, Iris(), derivation)
    return Tally.of(derivation), [(rank, msgspec.json.encode(record)) for rank, record in records]


def _tallied(world: World, parts: Iterable[tuple[Tally, T]], total: Tally) -> Iterator[T]:
    with progress("Reasoning", world.position) as advance:
        for tally, part in parts:
            total.add(tally)
            advance(tally.given)
            yield part


def _tally_lines(tally: Tally) -> Iterator[str]:
    yield f"{counted(tally.records, 'record')}, {counted(tally.open_conflicts, 'open conflict')}."
    if tally.depths:
        depths = " or ".join(map(str, sorted(tally.depths)))
        yield f"Events were followed to depth {depths}; --depth changes that."
    if tally.ended:
        yield f"{counted(tally.ended, 'record')} ended (replaced or expired); --at looks back."
    if tally.differing:
        records = counted(tally.differing, "record")
        yield f"The derived status differs from the assigned one in {records}:"
        for id, assigned, derived in tally.differences:
            yield f"  {id}: assigned {assigned}, derived {derived}"
        if tally.differing > len(tally.differences):
            yield f"  and {tally.differing - len(tally.differences):,} more"
    yield from tally.hints
    if tally.hint_count > len(tally.hints):
        yield f"There are {tally.hint_count - len(tally.hints):,} more hints like these."


@dataclass
class _Tables:
    """What is shown of one scenario."""

    scenario: str
    facts: list[tuple[str, str]] = field(default_factory=list)
    beliefs: list[tuple[int, str, str, str, str]] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)

    @classmethod
    def of(cls, scenario: str, derivations: Iterable[Derivation]) -> "_Tables":
        tables = cls(scenario)
        for derivation in derivations:
            tables.conflicts += derivation.conflicts
            for fact in derivation.facts:
                tables.facts.append((str(fact.proposition), "contested" if fact.contested else ""))
            for finding in derivation.findings:
                doubt = "" if finding.belief else "does not believe: "
                tables.beliefs.append(
                    (
                        len(finding.mind),
                        mind_label(finding.mind),
                        f"{doubt}{finding.proposition}",
                        finding.status,
                        "ended" if finding.ended else "",
                    )
                )
        return tables

    def show(self) -> None:
        if self.scenario:
            say(f"Scenario {scenario_label(self.scenario)}", "")
        if self.facts:
            print_table(("Reality", ""), sorted(self.facts))
            say("")
        if self.beliefs:
            print_table(("Mind", "Belief", "Status", ""), (row[1:] for row in sorted(self.beliefs)))
            say("")
        if self.conflicts:
            print_conflicts(self.conflicts)
            say("")
