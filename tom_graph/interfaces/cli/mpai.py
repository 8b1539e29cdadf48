"""`tom-graph respond`, `add-mpai` and `state`."""

from typing import Annotated

import typer

from tom_graph import World
from tom_graph.interfaces.cli.add import report_added
from tom_graph.interfaces.cli.domain import mind_named
from tom_graph.interfaces.cli.options import At, Conventions, InputFormat, Scenario, Source
from tom_graph.interfaces.cli.sources import file_or_input, only_scenario, open_world, require_files
from tom_graph.interfaces.cli.terminal import AsJson, print_json, say
from tom_graph.interfaces.cli.wording import Catalogues, Informal, Language, prepare_wording

commands = typer.Typer()


@commands.command()
def respond(
    source: Source,
    user: Annotated[str, typer.Argument(help="The agent who asks.")],
    question: Annotated[str | None, typer.Argument(help='Such as "Where is the key?"')] = None,
    speaker: Annotated[str | None, typer.Option(help="Say what this agent believes.")] = None,
    intent: Annotated[str | None, typer.Option(help="A DA Input's, such as locate.")] = None,
    target: Annotated[str | None, typer.Option(help="What is asked about.")] = None,
    predicate: Annotated[str | None, typer.Option(help="Only this of the target.")] = None,
    language: Language = "en",
    informal: Informal = False,
    catalogues: Catalogues = None,
    scenario: Scenario = None,
    input_format: InputFormat = None,
    conventions: Conventions = None,
    as_json: AsJson = False,
) -> None:
    """Answer a user in the light of what they believe; with --json, as an MPAI UR Input."""
    register = prepare_wording(informal, catalogues)
    with open_world(
        [source], scenario, input_format=input_format, conventions=conventions
    ) as world:
        response = only_scenario(world).ur_input(
            user,
            question,
            speaker=speaker,
            language=language,
            register=register,
            intent=intent,
            target=target,
            predicate=predicate,
        )
    if as_json:
        print_json(response)
    else:
        say(response["EnhancedResponse"]["Text"])


@commands.command()
def add_mpai(
    store: Annotated[str, typer.Argument(help="The store. It is made if it does not exist.")],
    files: Annotated[list[str], typer.Argument(help="JSON files; - is standard input.")],
    holder: Annotated[
        str | None, typer.Option(help="Whose they are: sally, or anne,sally.")
    ] = None,
    directive: Annotated[bool, typer.Option("--directive", help="Take Goals as binding.")] = False,
    access: Annotated[str | None, typer.Option(help="public, restricted or private.")] = None,
    scenario: Annotated[str | None, typer.Option(help="Put the items in this scenario.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add MPAI Beliefs, Desires, Goals, Intents, Motivations and EntityStates to a mind."""
    require_files(files)
    names = None if holder is None else mind_named(holder)
    with World(store) as world, world.batch():
        view = world.scenario(scenario or "")
        receipts = [
            view.add_mpai(file_or_input(file), names, directive=directive, access=access)
            for file in files
        ]
    report_added(receipts, store, as_json)


@commands.command()
def state(
    source: Source,
    mind: Annotated[list[str], typer.Argument(help="An agent, or several for a nested mind.")],
    at: At = None,
    scenario: Scenario = None,
    input_format: InputFormat = None,
    conventions: Conventions = None,
) -> None:
    """Print a mind as an MPAI EntityState."""
    with open_world(
        [source], scenario, input_format=input_format, conventions=conventions
    ) as world:
        print_json(only_scenario(world).mind(*mind).entity_state(at=at))
