"""From a mind to an MPAI EntityState."""

from collections.abc import Iterable, Sequence
from typing import cast

import msgspec
from msgspec.structs import replace

from tom_graph.formats.items import item_json, type_of
from tom_graph.formats.mpai.schema_form import simple_time
from tom_graph.formats.mpai.table_form import without
from tom_graph.formats.mpai_types.fields import HIGHEST_PRIORITY, digest, present
from tom_graph.formats.mpai_types.reading import PAYLOAD, SOURCE_BELIEF, belief_id
from tom_graph.journal.entries import AnyItem
from tom_graph.values.aims import HAS, KNOWS, Attitude, Intention
from tom_graph.values.meaning import value_text
from tom_graph.values.names import Chain, scenario_parts
from tom_graph.values.terms import LOCATED_IN, Json

_LONGEST_DESCRIPTION = 2048
_ACTIONS = {HAS: "fetch", KNOWS: "query"}


def entity_state(
    chain: Chain,
    scenario: str,
    records: Sequence[Json],
    attitudes: Iterable[Attitude],
    contexts: Iterable[Json],
) -> Json:
    """`records` are in the schema form. Attitudes and contexts come oldest first."""
    state: Json = {}
    for context in contexts:
        state |= context
    state.pop("EntityStateTime", None)  # It is that of the state that was read.
    goals: dict[str, Json] = {}
    intents: list[Json] = []
    for attitude in attitudes:
        original = attitude.original or {}
        kind = type_of(original)
        if kind == "Motivation":
            state["Motivation"] = original
        elif isinstance(attitude, Intention):
            intents.append(original if kind == "Intent" else _intent(chain, attitude))
        else:
            is_goal = kind == "Goal" and isinstance(original.get("Objectives"), list)
            _join(goals, original if is_goal else _goal(chain, scenario, attitude))
    state |= {
        "Intentions": intents,
        "Beliefs": [_belief(record) for record in records if record["Belief"]],
        "Goals": list(goals.values()),
        "Knowledge": records,
    }
    if instance := scenario_parts(scenario)[1]:
        state.setdefault("MInstanceID", instance)
    named = {"Header": "MMC-EST-V2.5", "EntityStateID": f"state-{digest([chain, state])}"}
    copy: Json = msgspec.json.decode(msgspec.json.encode(named | state))
    return copy


def _join(goals: dict[str, Json], goal: Json) -> None:
    """A Goal was read one objective at a time."""
    rest = without(goal, "Objectives")
    objectives = goals.setdefault(digest(rest), rest | {"Objectives": []})["Objectives"]
    objectives += [each for each in goal["Objectives"] if each not in objectives[-1:]]


def _belief(record: Json) -> Json:
    claim = record["Proposition"]
    source = claim.get(SOURCE_BELIEF)
    if not (isinstance(source, dict) and isinstance(source.get("BeliefData"), dict)):
        source = {"BeliefData": present({"Confidence": record.get("Confidence")})}
    data = {"Proposition": without(claim, SOURCE_BELIEF)} | source["BeliefData"]
    id = belief_id(record, record["DataXMData"]["DataID"])
    return {"Header": "MMC-EBL-V2.5"} | source | {"BeliefID": id, "BeliefData": data}


def _goal(chain: Chain, scenario: str, attitude: Attitude) -> Json:
    action, target = _act(chain, attitude)
    objective: Json = {
        "ObjectiveID": attitude.id,
        "ActionType": action,
        "Description": (attitude.description or str(attitude.proposition))[:_LONGEST_DESCRIPTION],
        "Priority": min(max(round(attitude.priority * HIGHEST_PRIORITY), 1), HIGHEST_PRIORITY),
        "Targets": [target] if target else None,
        "IntentPayload": _payload(attitude),
    }
    if (wanted := attitude.proposition) and wanted.predicate == LOCATED_IN:
        relation = "leaves" if wanted.negated else "reaches"
        objective["Predicate"] = {"Relation": relation, "Reference": value_text(wanted.object)}
    if attitude.until:
        objective["Constraints"] = {"Deadline": simple_time(attitude.until, "Deadline")}
    name, instance = scenario_parts(scenario)
    return {
        "Header": "MMC-GOA-V2.5",
        "MInstance": instance,
        "UEnvironment": "",
        "GoalID": attitude.id,
        "GoalTime": simple_time(attitude.at, "GoalTime"),
        "SessionID": name,
        "Provenance": {"Source": "specification"},
        "Objectives": [present(objective)],
    }


def _intent(chain: Chain, intention: Intention) -> Json:
    action, target = intention.act or _act(chain, intention)
    return {
        "Header": "MMC-EIT-V2.5",
        "IntentID": intention.id,
        "Intent": {
            "Category": "Informational" if action in ("ask", "query") else "Procedural",
            "Action": action,
        },
        "Parameters": present({"Target": target, "Payload": _payload(intention)}),
        "Confidence": intention.confidence,
        "Trace": {},
    }


def _act(chain: Chain, attitude: Attitude) -> tuple[str, str | None]:
    """The nearest of MPAI's action types, and its target."""
    wanted = attitude.proposition
    if wanted is None:
        return "act", None
    if wanted.subject == chain[-1] and not wanted.negated and wanted.predicate in _ACTIONS:
        return _ACTIONS[wanted.predicate], value_text(wanted.object)
    return "act", wanted.subject


def _payload(attitude: Attitude) -> str:
    item = item_json(cast(AnyItem, replace(attitude, scenario="")))
    return PAYLOAD + msgspec.json.encode(item).decode()
