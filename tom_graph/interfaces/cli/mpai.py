"""`tom-graph respond`, `add-mpai` and `state`."""

from typing import Annotated

import typer

from tom_graph.interfaces.cli.add import report_added
from tom_graph.interfaces.cli.options import (
    At,
    IntoScenario,
    NewStore,
    Scenario,
    Source,
)
from tom_graph.interfaces.cli.reading import chain_given, mind_named
from tom_graph.interfaces.cli.sources import (
    adding_to,
    only_scenario,
    open_world,
    opened,
    require_files,
)
from tom_graph.interfaces.cli.terminal import AsJson, print_json, say
from tom_graph.interfaces.cli.wording import Catalogues, Informal, Language, prepare_wording


def respond(
    source: Source,
    user: Annotated[str, typer.Argument(help="The agent who asks.")],
    question: Annotated[str | None, typer.Argument(help='Such as "Where is the key?"')] = None,
    speaker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Say what this agent believes.")
    ] = None,
    intent: Annotated[
        str | None, typer.Option(metavar="NAME", help="A DA Input's, such as locate.")
    ] = None,
    target: Annotated[str | None, typer.Option(metavar="NAME", help="What is asked about.")] = None,
    predicate: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this of the target.")
    ] = None,
    language: Language = "en",
    informal: Informal = False,
    catalogues: Catalogues = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Answer a user in the light of what they believe.

    With --json, the answer is an MPAI UR Input.
    """
    register = prepare_wording(informal, catalogues)
    with open_world([source], scenario) as world:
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
    report_added(receipts, store, as_json)


def state(
    source: Source,
    mind: Annotated[list[str], typer.Argument(help="An agent, or a chain such as anne,sally.")],
    at: At = None,
    scenario: Scenario = None,
) -> None:
    """Print a mind as an MPAI EntityState."""
    with open_world([source], scenario) as world:
        print_json(only_scenario(world).mind(*chain_given(mind)).entity_state(at=at))
