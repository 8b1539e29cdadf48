"""`tom-graph reason`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Annotated

import typer

from tom_graph import Conflict, ConflictStatus, World
from tom_graph.formats.iris import Iris
from tom_graph.formats.mpai import write_record
from tom_graph.interfaces.cli.conflicts import print_conflicts
from tom_graph.interfaces.cli.options import (
    At,
    Conventions,
    Depth,
    FormName,
    InputFormat,
    Scenario,
    Sources,
    form_named,
)
from tom_graph.interfaces.cli.sources import open_world
from tom_graph.interfaces.cli.terminal import (
    AsJson,
    counted,
    print_json_in_order,
    print_table,
    progress,
    report,
    say,
)
from tom_graph.values.findings import Derivation, Finding
from tom_graph.values.items import Record
from tom_graph.values.names import mind_label, scenario_label

commands = typer.Typer()

_MOST_LISTED = 10
_AFTER_THE_GIVEN = 1 << 62


@commands.command()
def reason(
    sources: Sources,
    as_json: AsJson = False,
    form: Annotated[
        FormName | None, typer.Option(help="Print JSON records in this form, not in their own.")
    ] = None,
    at: At = None,
    depth: Depth = None,
    scenario: Scenario = None,
    input_format: InputFormat = None,
    conventions: Conventions = None,
) -> None:
    """Derive every belief's status, and the conflicts."""
    summary = _Summary()
    with open_world(sources, scenario, input_format=input_format, conventions=conventions) as world:
        derivations = summary.counting(world, world.derivations(at=at, depth=depth))
        if as_json or form:
            iris = Iris()
            print_json_in_order(
                (
                    finding.entry.seq if finding.entry else _AFTER_THE_GIVEN,
                    write_record(finding, form_named(form), iris),
                )
                for derivation in derivations
                for finding in derivation.findings
            )
            report(*summary.lines())
        else:
            by_scenario = groupby(derivations, attrgetter("scenario"))
            # Tables wait for the progress bar to go.
            for tables in [_Tables.of(key, parts) for key, parts in by_scenario]:
                tables.show()
            say(*summary.lines())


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


@dataclass
class _Summary:
    records: int = 0
    ended: int = 0
    open_conflicts: int = 0
    differing: int = 0
    differences: list[str] = field(default_factory=list)
    depths: set[int] = field(default_factory=set)
    hints: dict[str, None] = field(default_factory=dict)

    def counting(self, world: World, derivations: Iterable[Derivation]) -> Iterator[Derivation]:
        with progress("Reasoning", world.position) as advance:
            for derivation in derivations:
                self.hints |= dict.fromkeys(derivation.hints)
                self.open_conflicts += sum(
                    conflict.status != ConflictStatus.RESOLVED for conflict in derivation.conflicts
                )
                for finding in derivation.findings:
                    self._count(finding, derivation.depth)
                advance(sum(finding.entry is not None for finding in derivation.findings))
                yield derivation

    def _count(self, finding: Finding, depth: int) -> None:
        self.records += 1
        self.ended += finding.ended
        if finding.entry is None:
            self.depths.add(depth)
        elif isinstance(record := finding.entry.item, Record) and record.assigned not in (
            None,
            finding.status,
        ):
            self.differing += 1
            if self.differing <= _MOST_LISTED:
                change = f"assigned {record.assigned}, derived {finding.status}"
                self.differences.append(f"  {finding.accepted.id}: {change}")

    def lines(self) -> Iterator[str]:
        conflicts = counted(self.open_conflicts, "open conflict")
        yield f"{counted(self.records, 'record')}, {conflicts}."
        if self.depths:
            depths = " or ".join(map(str, sorted(self.depths)))
            yield f"Events were followed to depth {depths}; --depth changes that."
        if self.ended:
            yield f"{counted(self.ended, 'record')} ended (replaced or expired); --at looks back."
        if self.differing:
            records = counted(self.differing, "record")
            yield f"The derived status differs from the assigned one in {records}:"
            yield from self.differences
            if self.differing > _MOST_LISTED:
                yield f"  and {self.differing - _MOST_LISTED:,} more"
        yield from list(self.hints)[:_MOST_LISTED]
        if len(self.hints) > _MOST_LISTED:
            yield f"There are {len(self.hints) - _MOST_LISTED:,} more hints like these."
