"""Commands that fill a store, check it, follow it and erase from it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Annotated

import msgspec
import typer

from tom_graph import InputError, Receipt, Verification
from tom_graph.formats import results
from tom_graph.formats.rdf.contexts import Contexts, read_contexts
from tom_graph.formats.tables.reading import TableOptions
from tom_graph.interfaces.cli.options import (
    ColumnNames,
    ContextFiles,
    Conventions,
    DecimalMark,
    Depth,
    FormName,
    InputFormat,
    IntoScenario,
    NewStore,
    Ontologies,
    Rules,
    Scenario,
    Source,
    form_named,
    mind_named,
)
from tom_graph.interfaces.cli.prose import DryRun, Model, items_for_store
from tom_graph.interfaces.cli.sources import (
    Domain,
    Reading,
    add_files,
    adding_to,
    format_of,
    open_store,
    open_world,
    opened,
    require_files,
    scenario_named,
    table_options,
)
from tom_graph.interfaces.cli.terminal import (
    AsJson,
    counted,
    print_json,
    print_json_array,
    print_table,
    report,
    say,
)
from tom_graph.reports.changes import Holding
from tom_graph.values.errors import UnknownNameError
from tom_graph.values.meaning import value_text
from tom_graph.values.names import mind_label

Store = Annotated[str, typer.Argument(help="The store.")]
Items = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="An item's id. May be repeated.")
]
Entity = Annotated[str | None, typer.Option(metavar="NAME", help="An agent, a thing or a place.")]

_POINT = "a position in the journal, an item's id, or a wall time"


def add(
    store: NewStore,
    files: Annotated[
        list[str] | None, typer.Argument(help="Data files; - is standard input.")
    ] = None,
    mind: Annotated[
        str | None,
        typer.Option(
            metavar="MIND",
            help="The files are plain triples of this mind: reality, lois or anne,sally.",
        ),
    ] = None,
    ontology: Ontologies = None,
    rules: Rules = None,
    shapes: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A SHACL file, for `breaches`.")
    ] = None,
    model: Model = None,
    dry_run: DryRun = False,
    context: ContextFiles = None,
    scenario: IntoScenario = None,
    input_format: InputFormat = None,
    conventions: Conventions = None,
    columns: ColumnNames = None,
    decimal: DecimalMark = None,
    as_json: AsJson = False,
) -> None:
    """Add files to a store: all of them, or nothing."""
    files, shapes, domain = files or [], shapes or [], Domain(ontology or (), rules or ())
    if not (files or shapes or any(domain)):
        raise InputError("there is nothing to add", fix="Name the store, then the files.")
    require_files([*files, *shapes, *domain.ontology])
    chain = None if mind is None else mind_named(mind)
    table = table_options(columns, decimal)
    if model is None and dry_run:
        raise InputError("goes only with --model", field="--dry-run", fix="Use `validate`.")
    if model is not None and mind is not None:
        raise InputError("does not go with --model", field="--mind", fix="Add triples apart.")
    read = None
    if model is not None:  # Ahead of the transaction, which must not wait for a model.
        how = Reading(input_format, conventions, Domain(context=context or ()), table)
        read = items_for_store(store, scenario, files, model, how)
        if dry_run:
            print_json_array(read)
            return
    with adding_to(store, Domain(context=context or ()).contexts) as world:
        view = world if scenario is None else world.scenario(scenario)
        receipts = [*domain.add_to(view), *map(view.add_shapes, shapes)]
        if read is None:
            receipts += add_files(view, files, input_format, conventions, table, chain)
        else:
            receipts.append(view.add(read))
        report_it = _report_of(receipts, store, as_json)
    report_it()


def add_mpai(
    store: NewStore,
    files: Annotated[list[str], typer.Argument(help="JSON files; - is standard input.")],
    holder: Annotated[
        str | None, typer.Option(metavar="MIND", help="Whose they are: sally, or anne,sally.")
    ] = None,
    directive: Annotated[bool, typer.Option("--directive", help="Take Goals as binding.")] = False,
    access: Annotated[
        str | None, typer.Option(metavar="LEVEL", help="public, restricted or private.")
    ] = None,
    scenario: IntoScenario = None,
    as_json: AsJson = False,
) -> None:
    """Add MPAI's neighbouring types to a mind.

    They are Belief, Desire, Goal, Intent, Motivation and EntityState.
    """
    require_files(files)
    names = None if holder is None else mind_named(holder)
    receipts = []
    with adding_to(store) as world:
        view = world.scenario(scenario or "")
        for file in files:
            with opened(file, "Reading") as stream:
                receipts.append(view.add_mpai(stream, names, directive=directive, access=access))
        report_it = _report_of(receipts, store, as_json)
    report_it()


def validate(
    files: Annotated[list[str], typer.Argument(help="Data files; - is standard input.")],
    form: Annotated[
        FormName | None, typer.Option(help="Hold JSON records to this form, not to their own.")
    ] = None,
    input_format: InputFormat = None,
    columns: ColumnNames = None,
    decimal: DecimalMark = None,
    context: ContextFiles = None,
    as_json: AsJson = False,
) -> None:
    """Check files strictly, and report every fault."""
    require_files(files)
    table = table_options(columns, decimal)
    contexts = read_contexts(Domain(context=context or ()).contexts)
    faults = [
        fault for file in files for fault in _faults_in(file, form, input_format, table, contexts)
    ]
    if as_json:
        print_json_array(
            {"where": fault.where, "field": fault.field, "message": str(fault)} for fault in faults
        )
    elif faults:
        say(*faults, f"{counted(len(faults), 'fault')}.")
    else:
        say(f"Valid: {', '.join(files)}")
    if faults:
        raise typer.Exit(1)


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
        print_json(results.object_of(found, results.Changes))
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
        print_json(results.object_of(trail, results.AuditTrail))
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
        items = counted(len(ids), "item")
        say(f"Stopped serving {f'what names {entity}, in ' if entity else ''}{items}.")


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
        print_json(results.object_of(erasure, results.Erasure))
        return
    if dry_run:
        say(*(f"erase {id}" for id in erasure.erased), *(f"edit {id}" for id in erasure.edited))
    edits = f", and struck the name from {len(erasure.edited):,} more" if erasure.edited else ""
    if dry_run:
        say("Nothing was changed.")
    else:
        say(f"Erased {counted(len(erasure.erased), 'item')}{edits}.")
    if erasure.remaining:
        report(f"The word may remain in: {', '.join(erasure.remaining)}. --item erases those.")


_MOST_NAMED = 10


def _report_of(receipts: list[Receipt], store: str, as_json: bool) -> Callable[[], None]:
    """Made while the world is open, and printed once all is stored."""
    ids = [id for receipt in receipts for id in receipt.ids]
    added = sum(receipt.added for receipt in receipts)
    total = Receipt(
        ids,
        added,
        receipts[-1].position,
        {typed: name for receipt in receipts for typed, name in receipt.resolved.items()},
        [name for receipt in receipts for name in receipt.created],
        [id for receipt in receipts for id in receipt.future],
        lambda: [each for receipt in receipts for each in receipt.replaced],
    )
    if as_json:
        return partial(print_json, results.object_of(total, results.Receipt))
    repeats = f"; it held {len(ids) - added:,} already" if len(ids) > added else ""
    lines = [f"Added {counted(added, 'item')} to {store}{repeats}."]
    if pairs := [f"{typed!r} as {name!r}" for typed, name in total.resolved.items()]:
        lines.append(f"Read {', '.join(pairs[:_MOST_NAMED])}{', …' * (len(pairs) > _MOST_NAMED)}.")
    if total.future:
        lines.append(f"{counted(len(total.future), 'item')} will count later, being in the future.")
    return partial(say, "\n".join(lines))


def _faults_in(
    file: str,
    form: FormName | None,
    input_format: str | None,
    table: TableOptions,
    contexts: Contexts,
) -> Iterator[InputError]:
    from tom_graph.formats.validation import file_faults

    with opened(file, "Validating") as stream:
        yield from file_faults(
            stream, stream.name, form_named(form), format_of(file, input_format), table, contexts
        )


def _held(holding: Holding) -> str:
    words = [*map(value_text, holding.values), *(f"not {value_text(v)}" for v in holding.ruled_out)]
    return f"{', '.join(words)} ({holding.status})" if words else "-"


def _print_verification(result: Verification, as_json: bool) -> None:
    if as_json:
        print_json(results.object_of(result, results.Verification))
    elif result:
        erased = f", {result.erased:,} of them erased" if result.erased else ""
        say(f"The store is sound: {result.entries:,} entries{erased}.", f"Head: {result.head}")
    else:
        say(f"The store is not sound: {result.problem}.")
        say("--reindex mends this." if result.repairable else "Restore it from a backup.")
    if not result:
        raise typer.Exit(1)
