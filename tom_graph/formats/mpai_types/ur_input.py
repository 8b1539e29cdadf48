"""MPAI-PGM's UR Input: writing one, and reading one as the user having been told."""

from collections.abc import Iterator, Mapping
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tom_graph.formats.json_values import plain_json
from tom_graph.formats.mpai.schemas import schema_faults
from tom_graph.formats.mpai_types.fields import digest, fields_of, present, record_of
from tom_graph.values.errors import InputError, UnknownNameError
from tom_graph.values.meaning import Value
from tom_graph.values.names import Chain, chain_of, scenario_parts
from tom_graph.values.policy import Policy
from tom_graph.values.terms import Json, Proposition
from tom_graph.values.time import Time

_YEAR_10000 = 253_402_300_800

FRAGMENT = "fragment-"
"""Begins the id that leads from a response to its proof."""

_HEARER, _SPEAKER = "hearer", "speaker"


class Request(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A question in words, or else a target. It holds nothing that the user did not give."""

    user: str
    scenario: str
    time: Annotated[float, Meta(ge=0, lt=_YEAR_10000)]
    """Wall time, which fixes the point of the journal without telling how much that holds."""
    speaker: str | None = None
    question: str | None = None
    target: str | None = None
    predicate: str | None = None


class Assertion(Struct, frozen=True, rename="pascal", omit_defaults=True):
    """What a response states of one subject. It travels in a ReferencedItem's `Attributes`."""

    predicate: str
    values: tuple[Value, ...] = ()
    ruled_out: tuple[Value, ...] = ()
    mind: Chain = ()
    """Whose thoughts it reports."""
    confidence: float = 1.0
    private: bool = False
    """It may rest on items that are the user's alone."""

    def claims(self, subject: str) -> list[Proposition]:
        sides = (self.values, False), (self.ruled_out, True)
        return [
            Proposition(subject, self.predicate, value, negated)
            for values, negated in sides
            for value in values
        ]


class Mention(Struct, frozen=True):
    name: str
    type: str
    role: str
    assertion: Assertion | None = None


class Response(Struct, frozen=True, kw_only=True):
    """All but the words of a UR Input. With its defaults it says nothing."""

    mentions: tuple[Mention, ...] = ()
    temporal_cue: str | None = None
    update_focus: bool = False
    modify_user_state: bool = False
    trigger_scene_change: bool = False


def write_ur_input(
    request: Request, response: Response, text: str, intent: str | None, da_input_id: str | None
) -> Json:
    name, instance = scenario_parts(request.scenario)
    parties = [Mention(request.user, "agent", _HEARER)]
    parties += [Mention(request.speaker, "agent", _SPEAKER)] if request.speaker else []
    bindings = {
        "ReferencedItems": [*map(_referenced, (*response.mentions, *parties))],
        "InferredIntent": intent,
        "TemporalCue": response.temporal_cue,
    }
    return {
        "Header": "PGM-URI-V1.0",
        "MInstanceID": instance,
        "MEnvironmentID": name,
        "URInputID": f"response-{digest([request, text])}",
        "EnhancedResponse": {"Text": text},
        "SemanticBindings": present(bindings),
        "AdaptationDirectives": {
            "UpdateFocus": response.update_focus,
            "ModifyUserState": response.modify_user_state,
            "TriggerSceneChange": response.trigger_scene_change,
        },
        "Trace": {
            "DAInputID": da_input_id or f"request-{digest(request)}",
            "BKFragmentID": FRAGMENT + msgspec.json.encode(request).hex(),
            "Timestamp": Time(request.time, True).plain(),
        },
    }


def request_in(fragment_id: str) -> Request:
    try:
        return msgspec.json.decode(bytes.fromhex(fragment_id.removeprefix(FRAGMENT)), type=Request)
    except (ValueError, msgspec.DecodeError):
        fix = "Give the whole of a UR Input's Trace.BKFragmentID."
        raise UnknownNameError("is damaged", field="id", value=fragment_id, fix=fix) from None


def read_da_input(raw: Mapping[str, object]) -> tuple[object, object, object, object]:
    """Its intent, target, predicate and id. The first two may be MPAI objects."""
    intent, target = raw.get("Intent"), raw.get("Target")
    while isinstance(intent, Mapping):
        intent = intent.get("Intent", intent.get("Action"))
    if isinstance(target, Mapping):
        target = target.get("TargetID", target.get("ItemID"))
    return intent, target, raw.get("Predicate"), raw.get("DAInputID")


def told_items(raw: Json, holder: Chain = ()) -> Iterator[Json]:
    """A claim with a speaker is a `tell`. One without is a record, since the engine is no agent.

    `holder` is the user of another producer's UR Input, of which only the text can be read.
    """
    raw = plain_json(raw)
    raw["Header"] = str(raw.get("Header")).replace("\u2011", "-")
    for fault in schema_faults(raw, "ur-input"):
        raise fault
    roles = _by_role(raw)
    if _HEARER not in roles:
        if not holder:
            fix = (
                'Use `world.add_mpai(it, holder="sally")`, or `tom-graph add-mpai --holder sally`.'
            )
            raise InputError("is a UR Input that does not name its user", fix=fix)
        sentence = raw["EnhancedResponse"]["Text"]
        yield _record(raw, "/".join((*holder, raw["URInputID"])), holder, sentence, Assertion(""))
        return
    user = roles[_HEARER][0]["ItemID"]
    if holder not in ((), (user,)):
        raise InputError(f"was said to {user!r}", field="holder", value=list(holder))
    told = [
        (claim, assertion)
        for item in roles.get("subject", ())
        if "Predicate" in item["Attributes"]
        for assertion in [fields_of(item["Attributes"], Assertion)]
        for claim in assertion.claims(item["ItemID"])
    ]
    for number, (claim, assertion) in enumerate(told, 1):
        id = f"{raw['URInputID']}/{number}"
        if _SPEAKER in roles:
            yield _tell(raw, id, roles[_SPEAKER][0]["ItemID"], user, claim, assertion)
        else:
            record = _record(raw, id, chain_of((user, *assertion.mind)), _claim(claim), assertion)
            if name := raw.get("MEnvironmentID"):
                record["TemporalContext"] = {"scenario": name}
            yield present(record | {"MInstanceID": raw.get("MInstanceID") or None})


def names_its_user(raw: Json) -> bool:
    return _HEARER in _by_role(raw)


def _by_role(raw: Json) -> dict[str, list[Json]]:
    roles: dict[str, list[Json]] = {}
    for item in raw["SemanticBindings"].get("ReferencedItems", ()):
        roles.setdefault(str(item.get("Attributes", {}).get("Role")), []).append(item)
    return roles


def _referenced(mention: Mention) -> Json:
    attributes = {"Role": mention.role}
    if mention.assertion:
        attributes |= msgspec.json.decode(msgspec.json.encode(mention.assertion))
    return {"ItemID": mention.name, "ItemType": mention.type, "Attributes": attributes}


def _claim(claim: Proposition) -> Json:
    fields = {"Subject": claim.subject, "PredicateClass": claim.predicate, "Object": claim.object}
    return fields | {"Negated": True} if claim.negated else fields


def _record(raw: Json, id: str, chain: Chain, claim: Json | str, assertion: Assertion) -> Json:
    evidence = {
        "type": "testimony",
        "strength": round(Policy().default_trust * assertion.confidence, 12),
        "source": raw["Trace"]["BKFragmentID"],
    }
    table = {
        "KnowledgeID": id,
        "Proposition": claim,
        "Awareness": True,
        "Confidence": assertion.confidence,
        "Justifications": [evidence],
        "Governance": {"access": "private"} if assertion.private else None,
    }
    return record_of(chain, table)


def _tell(
    raw: Json, id: str, speaker: str, user: str, claim: Proposition, assertion: Assertion
) -> Json:
    return present(
        {
            "event": "tell",
            "id": id,
            "speaker": speaker,
            "to": [user],
            **msgspec.to_builtins(claim),
            "mind": assertion.mind or None,
            "confidence": assertion.confidence,
            "access": "private" if assertion.private else None,
            "scenario": raw.get("MEnvironmentID") or None,
            "instance": raw.get("MInstanceID") or None,
        }
    )
