"""The parameters by which a route gets its caller's world."""

from typing import Annotated

from fastapi import Depends, Request

from tom_graph.engine.grants import PUBLIC
from tom_graph.interfaces.http.problems import unauthorized
from tom_graph.world import World


async def _world(request: Request) -> World:
    world: World = request.scope["world"]
    return world


async def _world_of_a_token(request: Request) -> World:
    world = await _world(request)
    if world.grant is PUBLIC:
        raise unauthorized("This takes a token. `tom-graph token create` makes one.")
    return world


async def _world_of_an_administrator(request: Request) -> World:
    world = await _world_of_a_token(request)
    world.grant.require_admin("do this")
    return world


Administrator = Annotated[World, Depends(_world_of_an_administrator)]
Caller = Annotated[World, Depends(_world)]
TokenHolder = Annotated[World, Depends(_world_of_a_token)]
