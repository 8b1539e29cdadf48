"""`tom-graph predict`, `plan`, `misunderstandings`, `directives` and `check`."""

import io
from typing import Annotated

import typer

from tom_graph.interfaces.cli.options import At, Scenario, Source, Sources, chain_given
from tom_graph.interfaces.cli.sources import only_scenario, open_world
from tom_graph.interfaces.cli.terminal import (
    AsJson,
    counted,
    print_json,
    print_json_array,
    print_table,
    progress,
    report,
    say,
)
from tom_graph.planning.influence.plans import DEFAULT_TRIES
from tom_graph.planning.search import DEFAULT_LIMIT
from tom_graph.values.names import mind_label, scenario_label

_OUTCOMES = {True: "succeeds", False: "fails", None: "unknown"}


def predict(
    source: Source,
    mind: Annotated[
        list[str] | None,
        typer.Argument(help="An agent, or a chain such as anne,sally. By default, each agent."),
    ] = None,
    limit: Annotated[
        int, typer.Option(metavar="N", min=1, help="Actions to try for a goal.")
    ] = DEFAULT_LIMIT,
    at: At = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Predict what agents will do next, and whether it will work."""
    with open_world([source], scenario) as opened:
        world = only_scenario(opened)
        chains = [chain_given(mind)] if mind else [[agent] for agent in world.agents()]
        forecasts = [world.mind(*chain).predict(at=at, limit=limit) for chain in chains]
    predictions = [each for forecast in forecasts for each in forecast]
    unplanned = [each.why for forecast in forecasts for each in forecast.unplanned]
    if as_json:
        print_json_array(each.as_json() for each in predictions)
    elif predictions:
        print_table(
            ["Mind", "Next", "Confidence", "Outcome", "Why"],
            (
                [mind_label(p.mind), p.plan[0], f"{p.confidence:.2f}", _OUTCOMES[p.succeeds], p.why]
                for p in predictions
            ),
        )
    report(*unplanned)
    if not (predictions or unplanned):
        report('Nobody here wants anything. Declare a desire, as in "Sally wants the marble."')


def plan(
    source: Source,
    formula: Annotated[str, typer.Argument(help='JSON, or such as "Bob knows where the cake is".')],
    actor: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Who may act. By default, anybody.")
    ] = None,
    means: Annotated[
        list[str] | None, typer.Option(metavar="ACT", help="A kind of act. By default, all.")
    ] = None,
    max_steps: Annotated[int, typer.Option(metavar="N", min=0, help="The longest plan.")] = 6,
    honest: Annotated[
        bool, typer.Option("--honest/--may-lie", help="Speakers say only what they believe.")
    ] = True,
    most: Annotated[int, typer.Option(metavar="N", min=1, help="The most plans.")] = 3,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="States to try.")] = DEFAULT_TRIES,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Find the shortest ways to make a formula hold.

    The exit status is 1 if none is found.
    """
    with open_world([source], scenario) as world, progress("Planning"):
        plans = only_scenario(world).plan(
            formula, actor or None, max_steps, honest, means=means or None, most=most, limit=limit
        )
    if as_json:
        print_json(plans.as_json())
    else:
        say(*[each.why for each in plans] or [plans.why])
    if not plans:
        raise typer.Exit(1)


def misunderstandings(
    sources: Sources,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only those of this agent.")
    ] = None,
    repairs: Annotated[
        int, typer.Option(metavar="N", min=0, help="The most repairs for each.")
    ] = 3,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Foresee misunderstandings, and propose repairs."""
    with open_world(sources, scenario) as world:
        with progress("Reasoning"):
            found = world.misunderstandings(agent, repairs=repairs)
        if as_json:
            print_json_array(each.as_json() for each in found)
            return
        for each in found:
            where = f" in {scenario_label(each.scenario)}" if each.scenario else ""
            say(f"{each.kind}{where}: {each.description}")
            say(*(f"  Repair: {repair.description}" for repair in each.repairs))
    say(f"{counted(len(found), 'misunderstanding')}.")


def directives(
    sources: Sources,
    at: At = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """List the directives in force, with their alignment and violations."""
    with open_world(sources, scenario) as world, progress("Reasoning"):
        found = world.directives(at=at)
    for each in found:
        report(*(f"{each.id} names {name!r}, who is no agent so far." for name in each.strangers))
    if as_json:
        print_json_array(each.as_json() for each in found)
        return
    if found:
        print_table(
            ["Directive", "Kind", "Alignment", "Violations"],
            ([c.id, c.directive.kind, f"{c.alignment:.2f}", len(c.violations)] for c in found),
        )
    say(*(violation.note for each in found for violation in each.violations))
    say(f"{counted(len(found), 'directive')}.")


def check(
    source: Source,
    utterance: Annotated[str, typer.Argument(help="Sentences of a story, or items in JSON.")],
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Check an utterance before it is made.

    The exit status is 1 if it would break a directive.
    """
    with open_world([source], scenario) as opened:
        world = only_scenario(opened)
        if utterance.lstrip().startswith(("{", "[")):
            verdict = world.check(io.BytesIO(utterance.encode(errors="surrogateescape")))
        else:
            verdict = world.check(story=utterance)
    if as_json:
        print_json(verdict.as_json())
    else:
        say(verdict.why or "It breaks no directive.")
    if not verdict:
        raise typer.Exit(1)
