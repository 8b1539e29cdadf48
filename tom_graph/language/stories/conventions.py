"""How each public benchmark writes its stories, and what its labels take for granted."""

from dataclasses import dataclass, field

from tom_graph.language.stories.forms import EXPLORETOM, SENTENCES
from tom_graph.language.stories.patterns import Form
from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json


@dataclass(frozen=True, eq=False)
class Conventions:
    forms: tuple[Form, ...] = SENTENCES
    """The grammar, with any templates that only the benchmark has."""
    opaque: bool = True
    """Containers hide their content, unless the story says otherwise."""
    loose_names: bool = False
    """The text is generated, so a name with "and" or "for" in it hides no second clause."""
    holders_are_containers: bool = False
    """Things go into containers only, even where a room has the same name."""
    bare_moves_carry: bool = False
    """A move that does not say where its holder stands is a move to a room."""
    containers_follow_scene: bool = False
    """A container stands in the room entered last, whatever room it was in before."""
    things_start_near_mover: bool = False
    """A container whose room is never stated stands where the mover of its content is."""
    everyone_hears: bool = False
    """A public claim reaches the whole cast."""
    claims_are_not_meant: bool = False
    """A claim never changes its speaker's mind, and is as new as its telling."""
    trust_by_exit: bool = False
    """A hearer trusts only a speaker who saw the last room later than they did."""
    waiting_room: str | None = None
    """A room that does not count as the last one, in any case and with or without underscores."""
    policy: Json = field(default_factory=dict)


_DEFAULT = Conventions()
CONVENTIONS = {
    "tomi": Conventions(opaque=False, holders_are_containers=True, things_start_near_mover=True),
    "hi-tom": Conventions(
        opaque=False,
        holders_are_containers=True,
        containers_follow_scene=True,
        everyone_hears=True,
        claims_are_not_meant=True,
        trust_by_exit=True,
        waiting_room="waiting room",
        policy={"testimony": "pairwise"},
    ),
    "exploretom": Conventions(
        forms=(*SENTENCES, *EXPLORETOM),
        loose_names=True,
        bare_moves_carry=True,
        policy={"default_trust": 1.0},
    ),
}


def conventions_named(name: str | None) -> Conventions:
    if name is None:
        return _DEFAULT
    if not isinstance(name, str) or name not in CONVENTIONS:
        fix = f"Choose from {', '.join(CONVENTIONS)}."
        raise InputError("are not known", field="conventions", value=name, fix=fix)
    return CONVENTIONS[name]
