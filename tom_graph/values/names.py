"""Names, minds and scenario keys."""

from collections.abc import Iterable
from unicodedata import normalize

from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import MAX_CHAIN_LENGTH, MAX_NAME_LENGTH

Chain = tuple[str, ...]
"""A mind: `("anne", "sally")` is what Anne thinks Sally believes."""

REALITY: Chain = ()
DEFAULT_SCENARIO = ""

_INSTANCE_SEPARATOR = "\x1f"

EVERY_SCENARIO = "*"
"""The scenario key of declarations that hold in all scenarios, later ones too."""


def clean_name(name: object, field: str) -> str:
    """The form in which a name is compared: Unicode NFC, with its case kept."""
    if type(name) is str and name.isascii() and name.strip() and len(name) <= MAX_NAME_LENGTH:
        return name
    if not isinstance(name, str):
        raise InputError("must be a name", field=field, value=name, fix="Write it as text.")
    if len(name) > MAX_NAME_LENGTH:
        raise LimitError(f"is longer than {MAX_NAME_LENGTH} characters", field=field, value=name)
    if not name or name.isspace():
        raise InputError("must not be empty", field=field, value=name, fix="Give a name.")
    try:
        name.encode()
    except UnicodeEncodeError:
        raise InputError("holds half of a surrogate pair", field=field, value=name) from None
    return normalize("NFC", name)


def chain_of(agents: Iterable[object], field: str = "mind") -> Chain:
    """The mind that a sequence of agents names. Neighbouring repeats collapse."""
    chain: list[str] = []
    for agent in agents:
        name = clean_name(agent, field)
        if not chain or name != chain[-1]:
            chain.append(name)
    if len(chain) > MAX_CHAIN_LENGTH:
        raise LimitError(f"nests more than {MAX_CHAIN_LENGTH} agents", field=field)
    return tuple(chain)


def mind_label(chain: Chain) -> str:
    """A mind as people read it: `anne > sally`, or `reality`."""
    return " > ".join(chain) or "reality"


def scenario_key(name: object = None, instance: object = None) -> str:
    """One text for a scenario's name together with its MPAI `MInstanceID`."""
    name = _scenario_part(name, "scenario")
    instance = _scenario_part(instance, "MInstanceID")
    return f"{name}{_INSTANCE_SEPARATOR}{instance}" if instance else name


def scenario_parts(key: str) -> tuple[str, str]:
    """The name and the instance in a scenario key; either may be empty."""
    name, _, instance = key.partition(_INSTANCE_SEPARATOR)
    return name, instance


def scenario_label(key: str) -> str:
    """A scenario as people read it."""
    name, instance = scenario_parts(key)
    return "/".join(part for part in (instance, name) if part) or "default"


def _scenario_part(part: object, field: str) -> str:
    if part is None or part == "":
        return ""
    text = clean_name(part, field)
    if _INSTANCE_SEPARATOR in text:
        raise InputError("must not hold the control character U+001F", field=field, value=text)
    return text
