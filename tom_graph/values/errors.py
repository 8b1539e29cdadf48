"""Every error that tom-graph raises on purpose."""

from collections.abc import Iterable
from reprlib import Repr
from typing import Any

_SHOWN_CHARACTERS = 80
_NO_VALUE: Any = ...
_BOUNDED = Repr()
_BOUNDED.maxstring = _BOUNDED.maxother = _SHOWN_CHARACTERS


class TomGraphError(Exception):
    """The root of all our errors."""


class Place(str):
    """A place in the input that can say more of a fault there, such as its column."""

    def refine(self, error: "InputError") -> None:
        raise NotImplementedError


class InputError(TomGraphError, ValueError):
    """Input that cannot be used. Nothing from the call that raised it was stored.

    `where` is the file and the line or item. The code that finds a fault rarely knows it, so the
    code that walks the input sets it on the way out, through `at`.
    """

    def __init__(
        self,
        problem: str,
        *,
        field: str | None = None,
        value: object = _NO_VALUE,
        fix: str | None = None,
        where: str | None = None,
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.field = field
        self.value = value
        self.fix = fix
        self.where = where

    def at(self, where: str) -> "InputError":
        """Name the place of the fault, unless a closer one is known."""
        if not self.where:
            self.where = str(where)
            if isinstance(where, Place):
                where.refine(self)
        return self

    def __str__(self) -> str:
        message = ": ".join(part for part in (self.where, self.field, self.problem) if part)
        if self.value is not _NO_VALUE:
            message += f" (got {shown(self.value)})"
        return f"{message}. {self.fix}" if self.fix else message


class ImpossibleEventError(InputError):
    """An event that cannot happen in the scenario as it stands."""


class LimitError(InputError):
    """Input past one of the stated limits."""


class RuleError(InputError):
    """A user's rule that is malformed, never settles, or reaches outside its mind."""


class UnknownNameError(InputError, LookupError):
    """An agent, item or conflict that the scenario has never seen."""


class AccessError(TomGraphError, PermissionError):
    """The reader may not see or do this."""


class StoreError(TomGraphError):
    """A store that is missing, damaged, foreign, too new, or cannot be written."""


class PublishError(TomGraphError):
    """A triple store that cannot be reached, or that refuses a request."""


class ModelError(TomGraphError):
    """A language model that cannot be reached, refuses, or gives no reply that can be used."""

    def at(self, where: str) -> "ModelError":
        """The same, with the place of the text that it was reading."""
        return ModelError(f"{where}: {self}")


class ClusterError(TomGraphError):
    """A cluster that cannot be reached, or that cannot do the work."""


def shown(value: object) -> str:
    """A value as a message quotes it: on one line, and short."""
    text = repr(value) if isinstance(value, str) else _BOUNDED.repr(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"


def did_you_mean(word: str, choices: Iterable[str]) -> str | None:
    """A sentence that offers the nearest choice, if one is near."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), by_folded, n=1)
    return f"Did you mean {by_folded[nearest[0]]!r}?" if nearest else None


def require_count(count: object, field: str) -> None:
    if type(count) is not int or count < 0:
        raise InputError("must be a whole number, 0 or more", field=field, value=count)
