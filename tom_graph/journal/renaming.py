"""The names in an item, each with the part that it plays, and the same item with other names."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import astuple, replace

from tom_graph.events.announce import Announce
from tom_graph.events.approach import Approach
from tom_graph.events.event import Staging
from tom_graph.events.read import Read
from tom_graph.events.reveal import Reveal
from tom_graph.journal.entries import Entry
from tom_graph.values.declarations import Agent, Alias, Container, Group, Label, Place, Thing
from tom_graph.values.formulas import Formula, MatterName, mentions_of
from tom_graph.values.items import Item, Record
from tom_graph.values.names import chain_of
from tom_graph.values.terms import LOCATED_IN, Proposition
from tom_graph.values.variables import Law, Variable

S = TypeVar("S", bound=Struct)


class NameRole(Enum):
    AGENT = auto()
    GROUP = auto()
    HEARER = auto()
    """An agent, or a group."""
    THING = auto()
    """Anything else: a thing, a place or a topic. It may be an agent's very name."""
    HOLDER = auto()
    """A thing, or else an agent."""

    __hash__ = object.__hash__  # Enum's own is written in Python, and every name meets it.


PLAYED_BY = {
    NameRole.AGENT: (NameRole.AGENT,),
    NameRole.GROUP: (NameRole.GROUP,),
    NameRole.HEARER: (NameRole.AGENT, NameRole.GROUP),
    NameRole.THING: (NameRole.THING, NameRole.AGENT, NameRole.GROUP),
    NameRole.HOLDER: (NameRole.THING, NameRole.AGENT, NameRole.GROUP),
}
"""For each role, the kinds of known name that can play it as they are."""


Rename = Callable[[str, NameRole], str]

# Agents come first, so that a speaker who speaks of themselves is known by then.
_BY_FIELD = {
    **dict.fromkeys(
        ("speaker", "by", "hearer", "secretly", "distracted", "unread", "members"), NameRole.AGENT
    ),
    **dict.fromkeys(("mind", "who", "to", "witnesses", "noticed_by"), NameRole.HEARER),
    **dict.fromkeys(("subject", "what", "place", "into"), NameRole.THING),
}
_DECLARED = {
    Agent: NameRole.AGENT,
    Group: NameRole.GROUP,
    Place: NameRole.THING,
    Container: NameRole.THING,
    Thing: NameRole.THING,
    Label: NameRole.HOLDER,
    Alias: NameRole.HOLDER,
}
_OWN_FIELDS: dict[type, dict[str, NameRole]] = {
    Thing: {"kind": NameRole.THING, "holder": NameRole.HOLDER},
    Approach: {"target": NameRole.HOLDER},
}
_ABOUT_VARIABLES = frozenset([Variable, Law, Reveal, Announce])
_OBJECTS = {
    LOCATED_IN: NameRole.HOLDER,
    None: NameRole.HOLDER,
    "has": NameRole.THING,
    "knows": NameRole.HOLDER,
}


def renamed(item: S, rename: Rename, known: Mapping[str, NameRole] = {}) -> S:
    """The very same object, if no name changes. It takes an item or a proposition.

    Names that are `known` to be of a kind that fits their role are passed over.
    """
    changes: dict[str, Any] = {}
    fields, has_object = _named_fields(struct := type(item))
    for field, role, kinds in fields:
        if not (old := getattr(item, field)) or known.get(old) in kinds:
            continue
        if type(old) is str:
            if (name := rename(old, role)) != old:
                changes[field] = name
        elif len(old) > 1 or known.get(old[0]) not in kinds:
            names = tuple([n if known.get(n) in kinds else rename(n, role) for n in old])
            if names != old:
                changes[field] = _distinct(field, names)
    if struct is Record:
        claim = cast(Record, item).proposition
        if (new_claim := renamed(claim, rename, known)) is not claim:
            changes["proposition"] = new_claim
    elif has_object and (its_role := _object_role(item)):
        old = item.object  # type: ignore[attr-defined]
        if known.get(old) not in PLAYED_BY[its_role] and (new := rename(old, its_role)) != old:
            changes["object"] = new
    elif struct in _ABOUT_VARIABLES:
        changes |= _renamed_inside(item, rename)
    return replace(item, **changes) if changes else item


def _renamed_inside(item: Any, rename: Rename) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for field in item.__struct_fields__:
        old = getattr(item, field)
        if isinstance(old, Formula):
            changes[field] = renamed_formula(old, rename)
        elif isinstance(old, MatterName):
            changes[field] = renamed(old, rename)
        elif field == "values" and (role := _OBJECTS.get(item.predicate)):
            changes[field] = tuple([rename(v, role) if type(v) is str else v for v in old])
    return {field: new for field, new in changes.items() if new != getattr(item, field)}


def renamed_formula(formula: Formula, rename: Rename) -> Formula:
    """The very same object, if no name changes. Each name is looked up once."""
    new = {key: rename(*key) for key in _names_in(formula)}

    def rebuilt(part: Formula) -> Formula:
        if claim := part.proposition:
            claim = renamed(claim, lambda *key: new[key])
            return replace(part, subject=claim.subject, object=claim.object)
        changes: dict[str, Any] = {}
        if part.what:
            changes["what"] = renamed(part.what, lambda *key: new[key])
        for field in "knows", "believes":
            if agent := getattr(part, field):
                changes[field] = new[agent, NameRole.AGENT]
        for field in "common", "pooled":
            if names := getattr(part, field):
                changes[field] = _distinct(field, tuple([new[n, NameRole.HEARER] for n in names]))
        return replace(part.with_parts(rebuilt), **changes)

    return formula if all(old == name for (old, _), name in new.items()) else rebuilt(formula)


@lru_cache(maxsize=32)
def _names_in(formula: Formula) -> tuple[tuple[str, NameRole], ...]:
    mentioned = mentions_of(formula)
    names = [(agent, NameRole.AGENT) for agent in mentioned.agents]
    names += [(name, NameRole.HEARER) for name in mentioned.members]
    names += [(subject, NameRole.THING) for subject, _, _ in mentioned.slots]
    claims = mentioned.propositions
    names += [(str(claim.object), role) for claim in claims if (role := _object_role(claim))]
    return tuple(dict.fromkeys(names))


def under_aliases(entry: Entry, names: Mapping[str, str]) -> Entry:
    def name(old: str) -> str:
        return names.get(old, old)

    item = entry.item if type(entry.item) is Alias else renamed(entry.item, lambda n, _: name(n))
    staging = entry.staging and _staging(entry.staging, name)
    is_same = item is entry.item and staging == entry.staging
    return entry if is_same else replace(entry, item=item, staging=staging)


def _distinct(field: str, names: tuple[str, ...]) -> tuple[str, ...]:
    return chain_of(names) if field == "mind" else tuple(dict.fromkeys(names))


def _object_role(item: Any) -> NameRole | None:
    is_literal = getattr(item, "literal", None) or getattr(item, "datatype", None)
    return _OBJECTS.get(item.predicate) if type(item.object) is str and not is_literal else None


@cache
def _named_fields(
    struct: type[Item | Proposition],
) -> tuple[list[tuple[str, NameRole, tuple[NameRole, ...]]], bool]:
    own = struct.__struct_fields__
    parts = {field: role for field, role in _BY_FIELD.items() if field in own}
    parts |= _OWN_FIELDS.get(struct, {})
    if struct is Reveal:
        del parts["what"]
    elif "what" in own:
        parts["to"] = NameRole.HOLDER
    if struct is Read:
        parts["group"] = NameRole.GROUP
    if struct in _DECLARED:
        parts["name"] = _DECLARED[struct]
    return [(field, role, PLAYED_BY[role]) for field, role in parts.items()], "object" in own


def _staging(staging: Staging, name: Callable[[str], str]) -> Staging:
    def deep(value: Any) -> Any:
        if isinstance(value, Struct):
            fields = zip(value.__struct_fields__, astuple(value), strict=True)
            return replace(value, **{field: deep(old) for field, old in fields if old})
        if isinstance(value, dict):
            return {name(key): deep(member) for key, member in value.items()}
        if isinstance(value, tuple):
            return tuple(dict.fromkeys(map(name, value)))
        return name(value) if isinstance(value, str) else value

    renamed_staging: Staging = deep(staging)
    return renamed_staging
