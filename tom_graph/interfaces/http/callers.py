"""The parameters by which a route gets its caller's world."""

from typing import Annotated

from fastapi import Depends, Request

from tom_graph.api.access.granted import GrantedWorld
from tom_graph.api.access.grants import PUBLIC
from tom_graph.interfaces.http.problems import unauthorized


async def _world(request: Request) -> GrantedWorld:
    world: GrantedWorld = request.scope["world"]
    return world


async def _world_of_a_token(request: Request) -> GrantedWorld:
    world = await _world(request)
    if world.grant is PUBLIC:
        raise unauthorized("This takes a token. `tom-graph token create` makes one.")
    return world


async def _world_of_an_administrator(request: Request) -> GrantedWorld:
    world = await _world_of_a_token(request)
    world.require_admin("do this")
    return world


Administrator = Annotated[GrantedWorld, Depends(_world_of_an_administrator)]
Caller = Annotated[GrantedWorld, Depends(_world)]
TokenHolder = Annotated[GrantedWorld, Depends(_world_of_a_token)]
