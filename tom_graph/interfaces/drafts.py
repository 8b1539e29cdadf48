"""Drafts: text that a caller sends with a request, to read the world as if it had been added."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Literal

from cachetools import LRUCache
from pydantic import BaseModel, ConfigDict, Field

from tom_graph.engine.grants import Grant
from tom_graph.engine.receipts import Receipt
from tom_graph.formats.files import format_by_opening
from tom_graph.values.errors import InputError
from tom_graph.values.limits import MAX_DRAFT_LENGTH
from tom_graph.world import World, granted, scope_of

_SUFFIXES = {"story": "txt", "nquads": "nq"}

_worlds: LRUCache[object, World] = LRUCache(8)
"""A screen sends one draft with many requests."""


class Draft(BaseModel):
    """A story, a table or records. It is never stored."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    text: str = Field(max_length=MAX_DRAFT_LENGTH, examples=["Sally entered the garden."])
    format: Literal["story", "csv", "json"] | None = Field(
        default=None, description="If absent, its first characters tell."
    )
    alone: bool = Field(default=False, description="Read it in place of the world, not on top.")

    def apart_from(self, world: World) -> World:
        """A world of its own. Only an administrator's may hold rules and the like, as in any."""
        caller = world.grant
        key = self, caller.admin
        if key not in _worlds:
            grant = Grant(name="draft", write=True, restricted=True, admin=caller.admin)
            self.add_to(own := granted(World(workers=1), grant))
            _worlds[key] = own
        return _worlds[key]

    def on_top_of(self, world: World) -> World:
        scope = scope_of(world)
        with scope.engine as engine:
            state = engine, engine.epoch, engine.journal.head_hash
        key = self, *state, scope.grant, scope.scenario, scope.as_of
        if key not in _worlds:
            with self._stream() as stream:
                _worlds[key] = world.what_if(stream)
        return _worlds[key]

    def add_to(self, world: World) -> Receipt:
        with self._stream() as stream:
            return world.add(stream)

    @contextmanager
    def _stream(self) -> Iterator[BytesIO]:
        """`World` could take the text itself for a path. A fault's place is left as its line."""
        content = self.text.encode(errors="surrogatepass")
        format = self.format or format_by_opening(content)
        if not self.text.strip():  # A file may not be empty, but every draft begins so.
            content, format = b"[]", "json"
        stream = BytesIO(content)
        stream.name = name = f"draft.{_SUFFIXES.get(format, format)}"
        try:
            yield stream
        except InputError as error:
            error.where = (error.where or "").removeprefix(name).removeprefix(", ") or None
            raise
