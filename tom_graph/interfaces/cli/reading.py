"""The options that say how to read a SOURCE, which every command with one takes."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import wraps
from typing import Annotated, Any, NamedTuple

import typer

from tom_graph import InputError, Receipt, World
from tom_graph.interfaces.cli.options import READING, Conventions, InputFormat

Ontologies = Annotated[
    list[str] | None,
    typer.Option(
        "--ontology",
        metavar="FILE",
        help="An OWL or RDFS file; may be repeated.",
        rich_help_panel=READING,
    ),
]
Rules = Annotated[
    list[str] | None,
    typer.Option(
        "--rules",
        metavar="PATH",
        help="A SPARQL CONSTRUCT file, or a folder of them.",
        rich_help_panel=READING,
    ),
]
_Facts = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE", help="An RDF file of plain triples, as facts.", rich_help_panel=READING
    ),
]
_Beliefs = Annotated[
    list[str] | None,
    typer.Option(
        metavar="MIND=FILE",
        help="The same, as a mind's beliefs: lois=a.ttl, or anne,sally=a.ttl.",
        rich_help_panel=READING,
    ),
]
_OPTIONS = {
    "input_format": InputFormat,
    "conventions": Conventions,
    "ontology": Ontologies,
    "rules": Rules,
    "facts": _Facts,
    "beliefs": _Beliefs,
}


class Domain(NamedTuple):
    ontology: Sequence[str] = ()
    rules: Sequence[str] = ()
    facts: Sequence[str] = ()
    beliefs: Sequence[str] = ()

    def add_to(self, world: World) -> list[Receipt]:
        receipts = [world.add_ontology(file) for file in self.ontology]
        receipts += [world.add(file, mind=mind) for file, mind in self._graphs()]
        return [*receipts, world.add_rules(self.rules)] if self.rules else receipts

    def supposed_in(self, world: World) -> World:
        for file in self.ontology:
            world = world.what_if(ontology=file)
        for file, mind in self._graphs():
            world = world.what_if(file, mind=mind)
        return world.what_if(rules=self.rules) if self.rules else world

    def _graphs(self) -> Iterator[tuple[str, list[str]]]:
        yield from ((file, []) for file in self.facts)
        for given in self.beliefs:
            mind, _, file = given.partition("=")
            if not (mind and file):
                fix = "Write AGENT=FILE."
                raise InputError("names no mind", field="--beliefs", value=given, fix=fix)
            yield file, mind_named(mind)


class Reading(NamedTuple):
    input_format: str | None
    conventions: str | None
    domain: Domain


requested: ContextVar[Reading] = ContextVar("reading")
"""That of the running command, for `open_world`."""


def mind_named(agents: str) -> list[str]:
    return [] if agents == "reality" else [agent.strip() for agent in agents.split(",")]


def chain_given(words: Sequence[str]) -> list[str]:
    """A mind as one word, `anne,sally`, or as one word an agent."""
    return mind_named(words[0]) if len(words) == 1 else list(words)


def with_reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """A command that reads a SOURCE gains the options; any other is left as it is."""
    signature = inspect.signature(command)
    if signature.parameters.keys().isdisjoint(("source", "sources")):
        return command

    @wraps(command)
    def extended(**arguments: Any) -> Any:
        domain = Domain(*(arguments.pop(name) or () for name in Domain._fields))
        input_format, conventions = arguments.pop("input_format"), arguments.pop("conventions")
        token = requested.set(Reading(input_format, conventions, domain))
        try:
            return command(**arguments)
        finally:
            requested.reset(token)

    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _OPTIONS.items()
    ]
    parameters = [*signature.parameters.values(), *added]
    extended.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    extended.__annotations__ = command.__annotations__ | _OPTIONS
    return extended
