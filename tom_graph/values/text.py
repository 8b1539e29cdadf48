"""Something to say, before a language is chosen."""

from typing import TypeAlias

from msgspec import Struct

Part: TypeAlias = "Text | Person | Thing | Term | str | float | tuple[Part, ...]"
"""What fills a placeholder. A `str` stands as it is, and a tuple is joined with "and"."""
MOST_NAMED = 4


class Person(Struct, frozen=True, gc=False):
    """An agent's name."""

    name: str
    again: bool = False
    """They were the subject of the last sentence too, so a declared pronoun can stand in."""


class Thing(Struct, frozen=True, gc=False):
    """The name of a thing, a container or a place. It takes an article."""

    name: str


class Term(Struct, frozen=True, gc=False):
    """A predicate or a value. It takes no article."""

    name: str


class Text:
    """A message and its parts. The message is English, and is its own id in the catalogues.

    Write it as a literal, so that `pybabel extract -k Text` finds it.
    """

    __slots__ = ("message", "parts")

    def __init__(self, message: str, /, **parts: Part) -> None:
        self.message = message
        self.parts = parts


def people(names: tuple[str, ...]) -> tuple[Person | Text, ...]:
    if len(names) <= MOST_NAMED:
        return tuple(map(Person, names))
    named = map(Person, names[: MOST_NAMED - 1])
    return *named, Text("{count} others", count=len(names) - MOST_NAMED + 1)
