"""`tom-graph changes`, `audit`, `backup`, `withdraw` and `forget`."""

from contextlib import suppress
from typing import Annotated

import msgspec
import typer

from tom_graph import InputError, Verification
from tom_graph.interfaces.cli.options import Depth, Scenario, Source
from tom_graph.interfaces.cli.sources import open_store, open_world, scenario_named
from tom_graph.interfaces.cli.tables import print_table
from tom_graph.interfaces.cli.terminal import AsJson, counted, print_json, report, say
from tom_graph.reports.changes import Holding
from tom_graph.values.errors import UnknownNameError
from tom_graph.values.names import mind_label
from tom_graph.values.terms import value_text

Store = Annotated[str, typer.Argument(help="The store.")]
Items = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="An item's id. May be repeated.")
]
Entity = Annotated[str | None, typer.Option(metavar="NAME", help="An agent, a thing or a place.")]

_POINT = "a position in the journal, an item's id, or a wall time"


def changes(
    source: Source,
    since: Annotated[str, typer.Option(metavar="POINT", help=f"After this point: {_POINT}.")] = "0",
    until: Annotated[
        str | None, typer.Option(metavar="POINT", help="Up to this point (default: the end).")
    ] = None,
    depth: Depth = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Show which stances and conflicts changed between two points."""
    with open_world([source], scenario) as world:
        found = world.changes(since, until, depth=depth)
    if as_json:
        print_json(found)
        return
    if found.stances:
        rows = (
            [mind_label(c.mind), c.subject, c.predicate, _held(c.before), _held(c.after)]
            for c in found.stances
        )
        print_table(["Mind", "Subject", "Predicate", "Before", "After"], rows)
    say(*(f"{each.conflict.status}: {each.conflict.note}" for each in found.conflicts))
    say(f"{counted(len(found.items), 'item')} added, up to position {found.until}.")


def audit(
    source: Source,
    id: Annotated[str | None, typer.Argument(help="The item whose trail to show.")] = None,
    verify: Annotated[bool, typer.Option("--verify", help="Check the whole store.")] = False,
    head: Annotated[
        str | None, typer.Option(metavar="HASH", help="A head hash that was kept earlier.")
    ] = None,
    reindex: Annotated[bool, typer.Option("--reindex", help="Rebuild the indexes first.")] = False,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Show where an item came from, or check a store's hash chain and indexes."""
    if (id is not None) == (verify or reindex or head is not None):
        raise InputError("Give either an item's id or --verify.")
    if id is None:
        with open_store(source) as store:
            if reindex:
                store.reindex()
            _print_verification(store.verify(head), as_json)
        return
    with open_world([source], scenario) as world:
        trail = world.audit(id)
    if as_json:
        print_json(trail)
        return
    fields = msgspec.to_builtins(trail) | {"given": None}
    fields["retracted_by"] = trail.retracted_by and trail.retracted_by.id
    rows = (
        [name.replace("_", " "), ", ".join(value) if isinstance(value, tuple) else value]
        for name, value in fields.items()
        if value or (name == "at" and value is not None)
    )
    print_table(["Field", "Value"], rows)


def backup(store: Store, target: Annotated[str, typer.Argument(help="A new file.")]) -> None:
    """Copy a store, even while it is in use."""
    with open_store(store) as world:
        world.backup(target)
    say(f"Copied {store} to {target}.")


def withdraw(
    store: Store,
    item: Items = None,
    entity: Entity = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Withdraw consent: stop serving some items, or all that name an entity."""
    with open_store(store) as world:
        ids = scenario_named(world, scenario).withdraw_consent(item or None, entity=entity)
    if as_json:
        print_json(ids)
    else:
        say(f"Stopped serving {counted(len(ids), 'item')}.")


def forget(
    store: Store,
    item: Items = None,
    entity: Entity = None,
    expired: Annotated[
        bool, typer.Option("--expired", help="All that is past retention or without consent.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would go.")] = False,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Erase items or an entity from a store, for good."""
    with open_store(store) as world:
        # A scenario of which nothing is served any more is not listed, and can still be erased.
        view = world if scenario is None else world.scenario(scenario)
        with suppress(UnknownNameError):
            view = scenario_named(world, scenario)
        erasure = view.forget(item or None, entity=entity, expired=expired, dry_run=dry_run)
    if as_json:
        print_json(erasure)
        return
    if dry_run:
        say(*(f"erase {id}" for id in erasure.erased), *(f"edit {id}" for id in erasure.edited))
    edits = f", and struck the name from {len(erasure.edited):,} more" if erasure.edited else ""
    if dry_run:
        say("Nothing was changed.")
    else:
        say(f"Erased {counted(len(erasure.erased), 'item')}{edits}.")
    if erasure.remaining:
        report(f"The word remains in: {', '.join(erasure.remaining)}. --item erases those.")


def _held(holding: Holding) -> str:
    words = [*map(value_text, holding.values), *(f"not {value_text(v)}" for v in holding.ruled_out)]
    return f"{', '.join(words)} ({holding.status})" if words else "-"


def _print_verification(result: Verification, as_json: bool) -> None:
    if as_json:
        print_json(msgspec.structs.asdict(result) | {"ok": result.ok})
    elif result:
        erased = f", {result.erased:,} of them erased" if result.erased else ""
        say(f"The store is sound: {result.entries:,} entries{erased}.", f"Head: {result.head}")
    else:
        say(f"The store is not sound: {result.problem}.")
        say("--reindex mends this." if result.repairable else "Restore it from a backup.")
    if not result:
        raise typer.Exit(1)
