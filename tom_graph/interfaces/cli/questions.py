"""Commands that put one question: `ask`, `holds`, `why`, `recall`, `respond` and the like."""

from typing import Annotated

import typer

from tom_graph import Answer, Proof, UnknownNameError, World
from tom_graph.formats import results
from tom_graph.interfaces.cli.options import (
    At,
    Catalogues,
    Depth,
    Informal,
    Language,
    Scenario,
    Source,
    chain_given,
    prepare_wording,
)
from tom_graph.interfaces.cli.prose import Model, open_with
from tom_graph.interfaces.cli.sources import (
    only_scenario,
    open_world,
)
from tom_graph.interfaces.cli.terminal import AsJson, print_json, print_json_array, say
from tom_graph.values.meaning import value_text
from tom_graph.values.names import mind_label


def ask(
    source: Source,
    question: Annotated[str, typer.Argument(help='Such as "Where does Sally think the key is?"')],
    at: At = None,
    model: Model = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question in English."""
    with open_with(model, source, scenario) as world:
        answer = only_scenario(world).ask(question, at=at, model=model)
        if as_json:
            print_json(answer.as_json() | ({"read_as": answer.read_as} if answer.read_as else {}))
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
    if len(possible := answer.possible or {}) > 1:
        shares = (f"{value_text(value)} ({share})" for value, share in possible.items())
        details.append(f"possible: {', '.join(shares)}")
    if answer.read_as:
        details.append(f"read as: {answer.read_as}")
    return "; ".join(details)


def holds(
    source: Source,
    formula: Annotated[str, typer.Argument(help='JSON, or such as "Bob knows Ann\'s role".')],
    at: At = None,
    language: Language = "en",
    informal: Informal = False,
    catalogues: Catalogues = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Say whether a formula is true, false or not settled, and why."""
    register = prepare_wording(informal, catalogues)
    with open_world([source], scenario) as world:
        truth = only_scenario(world).holds(formula, at=at)
        if as_json:
            print_json(truth.as_json(language, register))
        else:
            headline = {True: "true", False: "false", None: "not settled"}[truth.value]
            say(headline, *truth.why.sentences(language, register))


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
    model: Model = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Explain an answer, a record or a conflict."""
    register = prepare_wording(informal, catalogues)
    with open_with(model, source, scenario) as world:
        proof = _proof(world, question, at, depth, model)
        if items:
            print_json_array(proof.items)
        elif as_json:
            print_json(proof.as_json(language, register))
        elif tree:
            say(*proof.tree_lines(language, register))
        else:
            say(*proof.sentences(language, register))


def _proof(
    world: World, question: str, at: str | None, depth: int | None, model: str | None
) -> Proof:
    try:
        return world.why(question, at=at, depth=depth)
    except UnknownNameError:
        if len(question.split()) < 2:
            raise
    return only_scenario(world).ask(question, at=at, model=model).why


def recall(
    source: Source,
    mind: Annotated[str, typer.Argument(help="An agent, or a chain such as anne,sally.")],
    query: Annotated[str, typer.Argument(help="Words to look for. Without any, the latest.")] = "",
    limit: Annotated[int, typer.Option(help="At most so many.")] = 5,
    at: At = None,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Search the messages that reached a mind."""
    with open_world([source], scenario) as world:
        found = only_scenario(world).mind(*chain_given([mind])).recall(query, limit=limit, at=at)
    if as_json:
        print_json(results.json_of(found, list[results.Message]))
    else:
        say(*[f"{each.speaker}: {each.text} [{each.id}]" for each in found] or ["No message fits."])


def briefing(
    source: Source,
    agent: Annotated[str, typer.Argument(help="Who is about to speak.")],
    audience: Annotated[list[str] | None, typer.Argument(help="Agents or groups.")] = None,
    about: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this.")] = None,
    max_chars: Annotated[int, typer.Option(help="At most so long.")] = 2000,
    scenario: Scenario = None,
    as_json: AsJson = False,
) -> None:
    """Say what an agent should have in mind before it speaks."""
    with open_world([source], scenario) as world:
        found = only_scenario(world).briefing(agent, audience, about, max_chars)
    if as_json:
        print_json(results.object_of(found, results.Briefing))
    else:
        say(*found.text.splitlines())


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


def state(
    source: Source,
    mind: Annotated[list[str], typer.Argument(help="An agent, or a chain such as anne,sally.")],
    at: At = None,
    scenario: Scenario = None,
) -> None:
    """Print a mind as an MPAI EntityState."""
    with open_world([source], scenario) as world:
        print_json(only_scenario(world).mind(*chain_given(mind)).entity_state(at=at))
