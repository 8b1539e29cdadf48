"""The rule that turns names into IRIs, and back.

    name/marble                          a name, the same in every scenario
    predicate/day                        a domain predicate
    mind-of/anne:sally                   what Anne thinks Sally believes
    reality
    item/k1                              a record, an event or a declaration
    fact/marble:located_in:box
    conflict/3f2a
    matter/marble:located_in
    scenario/story-7/mind-of/anne        any of the last six in a named scenario

Each follows the base. Letters and digits of any script and `-._~` stand as they are; all else is
percent-encoded, `%`, `/` and `:` included, so two names never share an IRI.
"""

import re
from functools import lru_cache
from unicodedata import category
from urllib.parse import quote, unquote

from tom_graph.values.errors import InputError
from tom_graph.values.names import DEFAULT_SCENARIO, REALITY, Chain, scenario_key, scenario_parts
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot

DEFAULT_BASE = "urn:tom-graph:"
TOM = "urn:tom-graph:vocab#"
RULE = "urn:tom-graph:rule#"

_OWN_PREDICATES = {LOCATED_IN: f"{TOM}locatedIn"} | {
    word: TOM + word for word in ("is", "has", "can", "performs")
}
_OWN_PREDICATE_WORDS = {iri: word for word, iri in _OWN_PREDICATES.items()}
_FOLDERS = (
    "name/",
    "predicate/",
    "scenario/",
    "mind-of/",
    "item/",
    "fact/",
    "conflict/",
    "matter/",
)
_LEAVES = ("reality", "default-scenario", "dataset")

# `note:urgent` is an IRI by the letter of the RFC, but nobody means it as one.
_MEANT_AS_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|(?:urn|mailto|did|tag|tel|doi|info|geo):")
# A last dot too: `..` is a step in a path, and rdflib cannot parse `name:Jr\.`.
_UNSAFE = re.compile(r"[^\w.~-]|\.\Z")
_MIND = re.compile(r"[/:#](?:mind-of/([^/]+)|reality)\Z")
_SCOPED_MIND = re.compile(r"(?:scenario/(?:([^/:]*):)?([^/:]*)/)?(?:mind-of/[^/]+|reality)")
_LAST_MARK_ALLOWED = "\U000e0000"


class Iris:
    """The IRIs under one base."""

    def __init__(self, base: str = DEFAULT_BASE) -> None:
        if base != DEFAULT_BASE and not (base.endswith(("/", ":", "#")) and is_iri(base + "x/")):
            raise InputError(
                "must be an absolute IRI that ends in '/', '#' or ':'",
                field="base",
                value=base,
                fix="For example, https://example.org/game/.",
            )
        self.base = base
        self.names = f"{base}name/"
        self.predicates = f"{base}predicate/"
        self.dataset = f"{base}dataset"
        self._reserved = (TOM, RULE, *(base + folder for folder in _FOLDERS))
        self._leaves = {base + leaf for leaf in _LEAVES}

    def name(self, name: str) -> str:
        """An agent, a thing, a place or a value. A user's absolute IRI stays itself."""
        return name if ":" in name and self._is_users(name) else self.names + escaped(name)

    def predicate(self, predicate: str) -> str:
        if own := _OWN_PREDICATES.get(predicate):
            return own
        return predicate if self._is_users(predicate) else self.predicates + escaped(predicate)

    def scenario(self, scenario: str) -> str:
        if scenario == DEFAULT_SCENARIO:
            return f"{self.base}default-scenario"
        return self.base + _scope(scenario)[:-1]

    def mind(self, scenario: str, chain: Chain) -> str:
        """The name of a mind's graph; for the empty chain, of the scenario's reality."""
        if not chain:
            return f"{self.base}{_scope(scenario)}reality"
        return f"{self.base}{_scope(scenario)}mind-of/{':'.join(map(escaped, chain))}"

    def item(self, scenario: str, id: str) -> str:
        return f"{self.base}{_scope(scenario)}item/{escaped(id)}"

    def conflict(self, scenario: str, id: str) -> str:
        return f"{self.base}{_scope(scenario)}conflict/{escaped(id)}"

    def matter(self, scenario: str, slot: Slot) -> str:
        return f"{self.base}{_scope(scenario)}matter/{':'.join(map(escaped, filter(None, slot)))}"

    def fact(self, scenario: str, proposition: Proposition) -> str:
        words = proposition.subject, proposition.predicate, proposition.object_text
        parts = [*map(escaped, words)]
        if proposition.literal and proposition.literal.language:
            parts[2] += f"@{escaped(proposition.literal.language)}"
        if proposition.qualifier:
            parts.append(escaped(proposition.qualifier))
        sign = "not/" if proposition.negated else ""
        return f"{self.base}{_scope(scenario)}fact/{sign}{':'.join(parts)}"

    def name_in(self, iri: str) -> str:
        """The inverse of `name`. Any other IRI is a name as it stands."""
        return unquote(iri[len(self.names) :]) if iri.startswith(self.names) else iri

    def predicate_in(self, iri: str) -> str:
        """The inverse of `predicate`."""
        if iri.startswith(self.predicates):
            return unquote(iri[len(self.predicates) :])
        return _OWN_PREDICATE_WORDS.get(iri, iri)

    def is_domain_predicate(self, iri: str) -> bool:
        """Whether only a plain triple can have it."""
        return iri.startswith(self.predicates) or iri in _OWN_PREDICATE_WORDS

    def mind_in(self, iri: str) -> tuple[str, Chain] | None:
        """The scenario and the chain, if this is the IRI of a mind under our base."""
        found = iri.startswith(self.base) and _SCOPED_MIND.fullmatch(iri, len(self.base))
        if not found:
            return None
        instance, name = (unquote(part) for part in found.groups(""))
        return scenario_key(name, instance), chain_in(iri) or REALITY

    def _is_users(self, text: str) -> bool:
        return (
            is_absolute(text) and not text.startswith(self._reserved) and text not in self._leaves
        )


def chain_in(iri: str) -> Chain | None:
    """The chain that a mind's IRI names, under any base; `None` for any other text."""
    found = _MIND.search(iri)
    if not found or not is_iri(iri):
        return None
    return tuple(map(unquote, found[1].split(":"))) if found[1] else REALITY


def is_absolute(text: str) -> bool:
    """Whether text is a well-formed absolute IRI, and evidently meant as one."""
    return _MEANT_AS_IRI.match(text) is not None and is_iri(text)


@lru_cache(maxsize=1 << 14)
def escaped(text: str) -> str:
    """Text as one segment of an IRI."""
    return _UNSAFE.sub(_percent_encoded, text)


def _percent_encoded(found: re.Match[str]) -> str:
    character = found[0]
    if category(character).startswith("M") and character < _LAST_MARK_ALLOWED:
        return character  # Many scripts write their vowels as marks.
    return "%2E" if character == "." else quote(character, safe="", errors="surrogatepass")


@lru_cache(maxsize=1 << 10)
def _scope(scenario: str) -> str:
    if scenario == DEFAULT_SCENARIO:
        return ""
    name, instance = scenario_parts(scenario)
    return f"scenario/{escaped(instance) + ':' if instance else ''}{escaped(name)}/"


@lru_cache(maxsize=1 << 12)
def is_iri(text: str) -> bool:
    from pyoxigraph import NamedNode

    try:
        NamedNode(text)
    except ValueError:
        return False
    return True
