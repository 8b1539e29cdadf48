"""`tom-graph goals` and `places`: what an agent's acts show."""

from typing import Annotated

import typer

from tom_graph.interfaces.cli.options import At, Scenario, Source, chain_given
from tom_graph.interfaces.cli.sources import only_scenario, open_world
from tom_graph.interfaces.cli.terminal import (
    AsJson,
    print_json,
    print_json_array,
    print_table,
    report,
    say,
)

Watched = Annotated[str, typer.Argument(help="An agent, or a chain such as robot,mum.")]
Assuming = Annotated[
    list[str] | None,
    typer.Option(metavar="CLAIM", help='What the agent believes, as in "the tea is in the tin".'),
]
_WISH = "A thing to have, or the fields of a desire in JSON."


def goals(
    source: Source,
    mind: Watched,
    option: Annotated[list[str] | None, typer.Option(metavar="GOAL", help=_WISH)] = None,
    assuming: Assuming = None,
    at: At = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Infer what an agent wants from what it did."""
    with open_world([source], scenario) as world:
        watched = only_scenario(world).mind(*chain_given([mind]))
        found = watched.likely_goals(option or None, assuming or (), at=at)
    if as_json:
        print_json_array(each.as_json() for each in found)
    elif found:
        rows = ([each.proposition, f"{each.probability:.2f}"] for each in found)
        print_table(["Goal", "Chance"], rows)
        say(found[0].why)
    else:
        report("The observer knows of nothing to want. Name some goals with --option.")


def places(
    source: Source,
    mind: Watched,
    thing: Annotated[str, typer.Argument(help="A thing, or a kind of thing.")],
    goal: Annotated[str | None, typer.Option("--goal", metavar="GOAL", help=_WISH)] = None,
    assuming: Assuming = None,
    at: At = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Infer where an agent thinks that a thing may be."""
    with open_world([source], scenario) as world:
        watched = only_scenario(world).mind(*chain_given([mind]))
        chances = watched.likely_places(thing, goal, assuming=assuming or (), at=at)
    if as_json:
        print_json(chances)
    else:
        print_table(["Holder", "Chance"], ([name, f"{p:.2f}"] for name, p in chances.items()))
