"""What everyday predicates are like, by ontology/predicates.txt."""

import re
from enum import StrEnum
from functools import cache, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.values.resources import ONTOLOGY

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")
_NO_HEAD = ("of", "in", "at", "on", "for", "per", "to", "by", "with")


class Nature(StrEnum):
    """How a matter behaves in time."""

    CHANGING = "changing"
    STEADY = "steady"
    FIXED = "fixed"


class Traits(Struct, frozen=True):
    single_valued: bool | None = None
    """None if the vocabulary does not know."""
    nature: Nature = Nature.STEADY
    numeric: bool = False


class _Vocabulary(Struct):
    traits: dict[str, Traits] = {}
    lists: dict[str, set[str]] = {}
    opposites: dict[str, set[str]] = {}


@lru_cache(maxsize=1 << 12)
def traits_of(predicate: str) -> Traits:
    """By the whole name, or else by its head word: `date` in `due_date` and `date_of_sale`."""
    vocabulary, words = _vocabulary(), words_in(predicate)
    if len(words) > 1 and words[0] in ("has", "is") and "_".join(words) not in vocabulary.traits:
        words = words[1:]
    if found := vocabulary.traits.get("_".join(words)):
        return found
    end = next((n for n, word in enumerate(words) if n and word in _NO_HEAD), len(words))
    head, modifiers = words[end - 1] if words else "", words[: end - 1] + words[end:]
    found = vocabulary.traits.get(head)
    if found is None or (end == len(words) - 1 and found.single_valued):  # As in `votes_for`.
        singulars = head.removesuffix("s"), head.removesuffix("es"), head.removesuffix("ies") + "y"
        found = next(filter(None, map(vocabulary.traits.get, singulars)), None)
        is_plural = found is not None and head not in vocabulary.traits
        return replace(found, single_valued=False) if found and is_plural else Traits()
    if not vocabulary.lists["fixes"].isdisjoint(modifiers):
        found = replace(found, nature=Nature.FIXED)
    if found.single_valued and not vocabulary.lists["blocks"].isdisjoint(modifiers):
        found = replace(found, single_valued=False)
    return found


def is_a_state(value: str) -> bool:
    """Whether a value of `is` comes and goes, as `open` does."""
    return value in _vocabulary().lists["state"]


def words_in(predicate: str) -> list[str]:
    """Those of its local name, however they are joined."""
    return [word.lower() for word in _WORD.findall(re.split(r"[/#:]", predicate.rstrip("/#"))[-1])]


@cache
def _vocabulary() -> _Vocabulary:
    vocabulary = _Vocabulary()
    for line in (ONTOLOGY / "predicates.txt").read_text(encoding="utf-8").splitlines():
        label, _, listed = line.partition("#")[0].partition(":")
        match label.split(), listed.split():
            case ["opposite"], [one, other]:
                vocabulary.opposites.setdefault(one, set()).add(other)
                vocabulary.opposites.setdefault(other, set()).add(one)
                for word in one, other:
                    vocabulary.traits.setdefault(word, Traits(False, Nature.CHANGING))
            case [name], words:
                vocabulary.lists.setdefault(name, set()).update(words)
            case [count, nature, *more], words:
                traits = Traits(count == "one", Nature(nature), "numeric" in more)
                vocabulary.traits |= dict.fromkeys(words, traits)
    return vocabulary


@lru_cache(maxsize=1 << 12)
def opposites_of(predicate: str) -> list[list[str]]:
    """Each as its words."""
    return [
        other.split("_") for other in _vocabulary().opposites.get("_".join(words_in(predicate)), ())
    ]
