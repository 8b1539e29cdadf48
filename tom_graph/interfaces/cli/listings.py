"""Commands that list what a world holds: `reason`, `conflicts`, `breaches` and `stats`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import typer

from tom_graph import Conflict, ConflictKind, ConflictStatus, InputError, World
from tom_graph.findings import Derivation
from tom_graph.formats import results
from tom_graph.formats.iris import Iris
from tom_graph.formats.mpai import Form
from tom_graph.formats.tables.listings import BeliefRow, Conflicts, belief_rows
from tom_graph.formats.tables.writing import csv_lines
from tom_graph.interfaces.cli.cluster import ON_A_CLUSTER, Cluster, PartitionBytes, cluster_job
from tom_graph.interfaces.cli.options import (
    At,
    Depth,
    FormName,
    Scenario,
    Sources,
    form_named,
)
from tom_graph.interfaces.cli.sources import open_store, open_world, scenario_named
from tom_graph.interfaces.cli.terminal import (
    AsCsv,
    AsJson,
    counted,
    print_json,
    print_json_array,
    print_json_in_order,
    print_serialised,
    print_table,
    progress,
    report,
    require_one_output,
    say,
)
from tom_graph.questions.metrics import DEFAULT_SAMPLE
from tom_graph.reports.listings import Tally, written
from tom_graph.values.names import mind_label, scenario_label
from tom_graph.values.terms import Json

T = TypeVar("T")

_COUNTS = ("scenario", "agent", "topics", "modelled", "justified", "attitudes")


def reason(
    sources: Sources,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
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
    require_one_output(as_csv, as_json or form or cluster)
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
        elif as_csv:
            rows = _tallied(world, world.map(_as_rows, at=at, depth=depth), tally)
            for line in csv_lines(BeliefRow._fields, chain.from_iterable(rows)):
                print_serialised(line)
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


def _as_rows(derivation: Derivation) -> tuple[Tally, list[BeliefRow]]:
    return Tally.of(derivation), belief_rows(derivation)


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
            _print_conflicts(self.conflicts)
            say("")


def conflicts(
    sources: Sources,
    kind: Annotated[
        str | None,
        typer.Option(metavar="KIND", help=f"Only {', '.join(ConflictKind)}, or a rule's."),
    ] = None,
    status: Annotated[
        ConflictStatus | None,
        typer.Option(metavar="STATUS", help=f"Only one of: {', '.join(ConflictStatus)}."),
    ] = None,
    review: Annotated[
        str | None, typer.Option(metavar="ID", help="Put this conflict under review.")
    ] = None,
    resolve: Annotated[
        str | None, typer.Option(metavar="ID", help="Mark this conflict as resolved.")
    ] = None,
    note: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A note for --review or --resolve.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who reviews or resolves it.")
    ] = None,
    at: At = None,
    depth: Depth = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List conflicts, or review or resolve one in a store."""
    require_one_output(as_csv, as_json)
    if id := review or resolve:
        if len(sources) != 1 or (review and resolve):
            raise InputError("Give one store, and either --review or --resolve.")
        verdict = ConflictStatus.UNDER_REVIEW if review else ConflictStatus.RESOLVED
        with open_store(sources[0]) as store:
            world = scenario_named(store, scenario)
            world.review(id, note, status=verdict, by=by)
            found = [conflict for conflict in world.conflicts() if conflict.id == id]
    elif note or by:
        raise InputError("--note and --by need --review ID or --resolve ID.")
    else:
        with (
            open_world(sources, scenario) as world,
            progress("Reasoning"),
        ):
            found = world.conflicts(kind, status, at=at, depth=depth)
    if as_json:
        print_json_array(results.object_of(each, results.Conflict) for each in found)
        return
    if as_csv:
        print_serialised(Conflicts(found).to_csv())
        return
    if found:
        _print_conflicts(found)
    say(f"{counted(len(found), 'conflict')}.")


def _print_conflicts(found: Sequence[Conflict]) -> None:
    columns = ["Conflict", "Kind", "Status", "Note"]
    rows = [[conflict.id, conflict.kind, conflict.status, conflict.note] for conflict in found]
    if len({conflict.scenario for conflict in found}) > 1:
        columns.insert(0, "Scenario")
        for row, conflict in zip(rows, found, strict=True):
            row.insert(0, scenario_label(conflict.scenario))
    print_table(columns, rows)


def breaches(
    sources: Sources,
    shapes: Annotated[
        str | None, typer.Option(metavar="FILE", help="A SHACL file, besides the store's.")
    ] = None,
    at: At = None,
    depth: Depth = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Check reality and each mind against your SHACL shapes."""
    with open_world(sources, scenario) as world:
        found = world.breaches(shapes, at=at, depth=depth)
    if as_json:
        print_json_array(results.json_of(found, list[results.Breach]))
        return
    if found:
        rows = [(mind_label(b.mind), b.subject, b.severity, b.message) for b in found]
        print_table(["Mind", "Subject", "Severity", "Message"], rows)
    say(f"{counted(len(found), 'misfit')}.")


def stats(
    sources: Sources,
    sample: Annotated[
        int,
        typer.Option(
            metavar="N", min=1, help="The most subjects, and events, to read in a scenario."
        ),
    ] = DEFAULT_SAMPLE,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Measure latency by stage, the coverage of each mind, and the accuracy of predictions."""
    with open_world(sources, scenario) as world:
        figures = world.stats(sample=sample)
    if as_json:
        print_json(figures)
        return
    stages = (
        (stage, each["probes"], f"{each['median_ms']:.3f}", f"{each['max_ms']:.3f}")
        for stage, each in figures["latency"].items()
        if each["probes"]
    )
    print_table(("Stage", "Probes", "Median ms", "Max ms"), stages, "Latency")
    say("")
    coverage = figures["coverage"]
    title = f"Coverage, on {counted(sample, 'subject')}" if coverage["sampled"] else "Coverage"
    minds = ([mind[key] for key in _COUNTS] for mind in coverage["minds"])
    print_table([key.capitalize() for key in _COUNTS], minds, title)
    say("", _accuracy(figures["accuracy"]))


def _accuracy(score: Json) -> str:
    if not score["predicted"]:
        return "Accuracy: no act has followed a prediction yet."
    return (
        f"Accuracy: the first prediction came true for {score['right']:,} of"
        f" {counted(score['predicted'], 'act')} ({score['right_share']:.0%}),"
        f" and one of the predictions for {score['among']:,}."
    )
