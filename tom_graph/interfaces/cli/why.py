"""`tom-graph why`."""

from typing import Annotated

import typer

from tom_graph import InputError, Proof, UnknownNameError, World
from tom_graph.interfaces.cli.options import At, Depth, Scenario, Source
from tom_graph.interfaces.cli.sources import only_scenario, open_world
from tom_graph.interfaces.cli.terminal import AsJson, print_json, print_json_array, say
from tom_graph.interfaces.cli.wording import Catalogues, Informal, Language, prepare_wording


def why(
    source: Source,
    question: Annotated[str, typer.Argument(help="A question, or a record's or a conflict's id.")],
    tree: Annotated[bool, typer.Option("--tree", help="Show the steps as a tree.")] = False,
    items: Annotated[bool, typer.Option("--items", help="Print the items that replay it.")] = False,
    language: Language = "en",
    informal: Informal = False,
    catalogues: Catalogues = None,
    at: At = None,
    depth: Depth = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Explain an answer, a record or a conflict."""
    register = prepare_wording(informal, catalogues)
    with open_world([source], scenario) as world:
        proof = _proof(world, question, at, depth)
        if items:
            print_json_array(proof.items)
        elif as_json:
            print_json(proof.as_json(language, register))
        elif tree:
            say(*proof.tree_lines(language, register))
        else:
            say(*proof.sentences(language, register))


def _proof(world: World, question: str, at: str | None, depth: int | None) -> Proof:
    try:
        return world.why(question, at=at, depth=depth)
    except UnknownNameError:
        if len(question.split()) < 2:
            raise
    if at:
        raise InputError("goes only with an id", field="--at", fix="Say when in the question.")
    return only_scenario(world).ask(question).why
