"""`tom-graph ask`."""

from typing import Annotated

import typer

from tom_graph import Answer
from tom_graph.interfaces.cli.options import Scenario, Source
from tom_graph.interfaces.cli.sources import only_scenario, open_world
from tom_graph.interfaces.cli.terminal import AsJson, print_json, say
from tom_graph.values.names import mind_label
from tom_graph.values.terms import value_text


def ask(
    source: Source,
    question: Annotated[str, typer.Argument(help='Such as "Where does Sally think the key is?"')],
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question in English."""
    with open_world([source], scenario) as world:
        answer = only_scenario(world).ask(question)
        if as_json:
            print_json(answer.as_json())
        else:
            say(_headline(answer), _details(answer))


def _headline(answer: Answer) -> str:
    if isinstance(answer.value, bool):
        return "yes" if answer.value else "no"
    values = answer.values if answer.value is None else [answer.value]
    return ", ".join(map(value_text, values)) or "unknown"


def _details(answer: Answer) -> str:
    details = [f"mind: {mind_label(answer.mind)}"]
    if answer.mind:
        details.append(f"status: {answer.status}")
    if len(answer.mind) > 1 and answer.mistaken:
        details.append(f"mistaken about {mind_label(answer.mind[1:])}")
    if answer.values and answer.confidence < 1:
        details.append(f"confidence: {answer.confidence:.2g}")
    if answer.ruled_out:
        details.append(f"ruled out: {', '.join(map(value_text, answer.ruled_out))}")
    return "; ".join(details)
