"""`tom-graph stats`."""

from typing import Annotated

import typer

from tom_graph.interfaces.cli.options import Scenario, Sources
from tom_graph.interfaces.cli.sources import open_world
from tom_graph.interfaces.cli.tables import print_table
from tom_graph.interfaces.cli.terminal import AsJson, counted, print_json, say
from tom_graph.questions.metrics import DEFAULT_SAMPLE
from tom_graph.values.terms import Json

_COUNTS = ("scenario", "agent", "topics", "modelled", "justified", "attitudes")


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
