"""Telling MPAI's other data types from items, and from one another."""

from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json

UR_INPUT = "URInput"
DIRECTIVE = "AUCBKN"
CONTEXT_TYPES = ("CognitiveState", "Emotion", "SocialAttitude", "SpatialAttitude")

# A Desire has no schema, and so no header that could be relied on.
_BY_KEY = {
    "EntityStateID": "EntityState",
    "BeliefData": "Belief",
    "DesireID": "Desire",
    "Objectives": "Goal",
    "IntentID": "Intent",
    "MotivationID": "Motivation",
    "EnhancedResponse": UR_INPUT,
    "AUCBKNID": DIRECTIVE,
}
_BY_HEADER = {
    "MMC-EST": "EntityState",
    "MMC-EBL": "Belief",
    "MMC-GOA": "Goal",
    "MMC-EIT": "Intent",
    "MMC-MOT": "Motivation",
    "MMC-ECS": "CognitiveState",
    "MMC-EEM": "Emotion",
    "MMC-ESA": "SocialAttitude",
    "OSD-OSA": "SpatialAttitude",
    "MMC-INT": "Intention",
    "PGM-URI": UR_INPUT,
    "PGM-UCK": DIRECTIVE,
}


def type_of(raw: Json) -> str | None:
    """The name of an object's MPAI type; `None` for a Knowledge record or any other item."""
    header = raw.get("Header")
    if isinstance(header, str) and (name := _BY_HEADER.get(header[:7].replace("\u2011", "-"))):
        return name
    if _BY_KEY.keys().isdisjoint(raw):
        return None
    return next(name for key, name in _BY_KEY.items() if key in raw)


def not_an_item(name: str) -> InputError:
    """Says how an object of another MPAI type is added."""
    if name == "Intention":
        fix = "What an agent intends is an Intent (MMC-EIT)."
        return InputError("is an MPAI Intention, which is the analysis of a question", fix=fix)
    if name == UR_INPUT:
        return InputError("is required of a UR Input", field="EnhancedResponse", fix="Add it.")
    if name == DIRECTIVE:
        fix = "Use `world.add_mpai(it, directive=True)`, or `tom-graph add-mpai --directive`."
        return InputError("is a PGM request, whose Goal is a directive", fix=fix)
    fix = 'Use `world.add_mpai(it, holder="sally")`, or `tom-graph add-mpai --holder sally`.'
    return InputError(f"is an MPAI {name}, which names no holder", fix=fix)
