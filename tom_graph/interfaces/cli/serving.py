"""`serve`, `mcp` and `token`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tom_graph import InputError, World
from tom_graph.engine.grants import Grant
from tom_graph.formats import results
from tom_graph.governance.tokens import LOG_SUFFIX, TOKENS_SUFFIX, Tokens
from tom_graph.interfaces.cli.options import (
    STANDARD_INPUT,
    NewStore,
)
from tom_graph.interfaces.cli.sources import open_world, require_files, require_store_name
from tom_graph.interfaces.cli.terminal import (
    AsJson,
    needing_extra,
    print_json,
    print_table,
    report,
    say,
)
from tom_graph.reasoning.sparql.pool import DEFAULT_MEMORY, DEFAULT_SECONDS
from tom_graph.values.limits import REQUEST_SECONDS, RESPONSE_BYTES
from tom_graph.values.names import clean_name, scenario_key, scenario_label
from tom_graph.world import granted

token = typer.Typer(no_args_is_help=True, help="Make, list and revoke a server's tokens.")

Served = Annotated[str, typer.Argument(help="The store or data file that is served.")]
TokenName = Annotated[str, typer.Argument(help="Who holds it. The access log shows this name.")]
TokenFile = Annotated[
    Path | None,
    typer.Option("--tokens", metavar="FILE", help="The file of tokens (default: SOURCE.tokens)."),
]
AccessLog = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Where to note cleared readers (default: SOURCE.access.jsonl)."
    ),
]
Restricted = Annotated[bool, typer.Option("--restricted", help="Show restricted items too.")]


def serve(
    source: Annotated[
        str | None,
        typer.Argument(help="A store or a data file; - is standard input. None is a playground."),
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one.")
    ] = 8000,
    host: Annotated[
        str, typer.Option(metavar="NAME", help="Any but loopback needs tokens.")
    ] = "127.0.0.1",
    request_timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Stop a request after this many seconds.")
    ] = REQUEST_SECONDS,
    response_limit: Annotated[
        int, typer.Option(metavar="MIB", min=1, help="Refuse a response of more than so many MiB.")
    ] = RESPONSE_BYTES >> 20,
    query_timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Stop a SPARQL query after this many seconds.")
    ] = DEFAULT_SECONDS,
    query_memory: Annotated[
        int, typer.Option(metavar="MIB", min=1, help="Stop a SPARQL query at this many MiB.")
    ] = DEFAULT_MEMORY >> 20,
    public: Annotated[
        bool | None,
        typer.Option(help="Serve public items without a token (default: until one is made)."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name of this server, such as a proxy's."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="A site whose pages may call it: https://example.org."),
    ] = None,
    tokens: TokenFile = None,
    access_log: AccessLog = None,
) -> None:
    """Serve SPARQL at /sparql, the HTTP API at /api and the explorer at /."""
    with needing_extra("server"):
        from tom_graph.interfaces.http.workers import preload

        preload("tom_graph.interfaces.http.server")  # On another core, while we import it too.
        from tom_graph.interfaces.http.data_file import DataFile
        from tom_graph.interfaces.http.gate import Settings
        from tom_graph.interfaces.http.server import listen, run, url_of
    for option, seconds in (
        ("--request-timeout", request_timeout),
        ("--query-timeout", query_timeout),
    ):
        if not seconds > 0:
            raise InputError("must be more than 0", field=option, value=seconds)
    is_store = source is not None and World.is_store(source)
    settings = Settings(
        tokens=_tokens(source, tokens),
        access_log=access_log or _beside(source, LOG_SUFFIX),
        is_store=is_store,
        host=host.lower(),
        allowed_hosts=frozenset(name.lower() for name in allow_host or ()),
        allowed_origins=frozenset(origin.lower().rstrip("/") for origin in allow_origin or ()),
        public=public,
        request_seconds=request_timeout,
        response_bytes=response_limit << 20,
        query_seconds=query_timeout,
        query_memory=query_memory << 20,
    )
    opening = partial(open_world, [] if source is None else [source])
    data_file = None if source is None or is_store else DataFile(Path(source), opening)
    with listen(settings, port) as listener, data_file or opening() as world:
        url, what = url_of(listener), source or "a playground"
        report(f"Serving {what} at {url}/ (SPARQL at {url}/sparql). Ctrl-C stops it.")
        if settings.serves_public and any(
            grant.agent or grant.scenarios for grant in settings.tokens.grants()
        ):
            report("With --public, a confined caller can read public items without its token.")
        run(world, data_file, settings, listener)


def mcp(
    store: NewStore,
    agent: Annotated[
        str | None,
        typer.Option("--as", metavar="NAME", help="Confine it to this agent's minds and acts."),
    ] = None,
    restricted: Restricted = False,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME", help="Confine it to this scenario.")
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Offer no `record`.")] = False,
    access_log: AccessLog = None,
) -> None:
    """Serve a language-model agent over MCP, on standard input and output."""
    with needing_extra("mcp"):
        from tom_graph.interfaces.mcp.server import Server
    grant = Grant(
        name="mcp",
        is_witness=agent is not None,
        write=not read_only,
        restricted=restricted,
        agent=_agent(agent),
        scenarios=_scenarios(None if scenario is None else [scenario], None),
    )
    require_store_name(store)
    with World(store, create=not read_only) as world:
        log = access_log or _beside(store, LOG_SUFFIX)
        Server(granted(world, grant), log).run()


@token.command()
def create(
    source: Served,
    name: TokenName,
    write: Annotated[bool, typer.Option("--write", help="Let it add items.")] = False,
    restricted: Restricted = False,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Confine it to this agent's minds and acts.")
    ] = None,
    scenario: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Confine it to this scenario; repeat it for more."),
    ] = None,
    instance: Annotated[
        str | None, typer.Option(metavar="NAME", help="The scenarios' MInstanceID.")
    ] = None,
    admin: Annotated[bool, typer.Option("--admin", help="Let it see and do everything.")] = False,
    tokens: TokenFile = None,
) -> None:
    """Print a new token. Only its hash is kept."""
    grant = Grant(
        name=clean_name(name, "NAME"),
        write=write,
        restricted=restricted,
        agent=_agent(agent),
        scenarios=_scenarios(scenario, instance),
        admin=admin,
    )
    say(_tokens(source, tokens).create(grant))


@token.command("list")
def list_tokens(source: Served, tokens: TokenFile = None, as_json: AsJson = False) -> None:
    """List the tokens' names, and what each allows."""
    grants = _tokens(source, tokens).grants()
    if as_json:
        return print_json(results.json_of(grants, list[results.Caller]))
    rows = [
        (
            grant.name,
            "everything" if grant.admin else "read, write" if grant.write else "read",
            "yes" if grant.restricted or grant.admin else "no",
            grant.agent or "any",
            ", ".join(sorted(map(scenario_label, grant.scenarios or ()))) or "all",
        )
        for grant in grants
    ]
    return print_table(["Name", "May", "Restricted", "Agent", "Scenarios"], rows)


@token.command()
def revoke(source: Served, name: TokenName, tokens: TokenFile = None) -> None:
    """End a token. A running server refuses it from then on."""
    _tokens(source, tokens).revoke(clean_name(name, "NAME"))
    say(f"Revoked {name}.")


def _agent(name: str | None) -> str | None:
    return None if name is None else clean_name(name, "agent")


def _scenarios(names: list[str] | None, instance: str | None) -> frozenset[str] | None:
    if not names and instance is None:
        return None
    # "default" is how every listing shows the scenario that has no name.
    return frozenset(scenario_key("" if n == "default" else n, instance) for n in names or [""])


def _tokens(source: str | None, file: Path | None) -> Tokens:
    require_files([] if source is None else [source])
    return Tokens(file or _beside(source, TOKENS_SUFFIX))


def _beside(source: str | None, suffix: str) -> Path:
    name = "stdin" if source == STANDARD_INPUT else source or "playground"
    return Path(f"{name}.{suffix}").absolute()
