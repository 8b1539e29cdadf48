"""`tom-graph add`."""

from typing import Annotated

import typer

from tom_graph import InputError, Receipt
from tom_graph.interfaces.cli.options import Conventions, InputFormat, IntoScenario, NewStore
from tom_graph.interfaces.cli.reading import Domain, Ontologies, Rules, mind_named
from tom_graph.interfaces.cli.sources import add_files, adding_to, require_files
from tom_graph.interfaces.cli.terminal import AsJson, counted, print_json, say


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
    scenario: IntoScenario = None,
    input_format: InputFormat = None,
    conventions: Conventions = None,
    as_json: AsJson = False,
) -> None:
    """Add files to a store: all of them, or nothing."""
    files, shapes, domain = files or [], shapes or [], Domain(ontology or (), rules or ())
    if not (files or shapes or any(domain)):
        raise InputError("there is nothing to add", fix="Name the store, then the files.")
    require_files([*files, *shapes, *domain.ontology])
    chain = None if mind is None else mind_named(mind)
    with adding_to(store) as world:
        view = world if scenario is None else world.scenario(scenario)
        receipts = [*domain.add_to(view), *map(view.add_shapes, shapes)]
        receipts += add_files(view, files, input_format, conventions, chain)
    report_added(receipts, store, as_json)


def report_added(receipts: list[Receipt], store: str, as_json: bool) -> None:
    ids = [id for receipt in receipts for id in receipt.ids]
    added = sum(receipt.added for receipt in receipts)
    if as_json:
        print_json({"added": added, "position": receipts[-1].position, "ids": ids})
    else:
        repeats = f"; it held {len(ids) - added:,} already" if len(ids) > added else ""
        say(f"Added {counted(added, 'item')} to {store}{repeats}.")
