"""From MPAI's objects to the items of the mind that holds them."""

from collections.abc import Callable, Iterator

import msgspec

from tom_graph.formats.items import read_item
from tom_graph.formats.json_values import field_in
from tom_graph.formats.mpai.derivation import DERIVATION
from tom_graph.formats.mpai.headers import CONTEXT_TYPES, not_an_item
from tom_graph.formats.mpai.neighbours import fields
from tom_graph.formats.mpai.neighbours.fields import (
    HIGHEST_PRIORITY,
    PRIORITIES,
    digest,
    fields_of,
    present,
    record_of,
    time_in,
)
from tom_graph.formats.mpai.table_form import canonical_record, without
from tom_graph.values.aims import HAS, KNOWS, Attitude
from tom_graph.values.errors import InputError
from tom_graph.values.items import Record
from tom_graph.values.names import Chain, chain_of
from tom_graph.values.terms import LOCATED_IN, Json, Proposition

SOURCE_BELIEF = "SourceBelief"
"""The key of `Proposition` under which a record keeps the rest of the Belief that it came from."""

PAYLOAD = "tom-graph:"
"""Begins the JSON of one of our own attitudes, where MPAI's fields cannot hold all of it."""

_NOT_CONTEXT = ("Header", "EntityStateID", "Knowledge", "Beliefs", "Goals", "Intentions")
_ARRIVING = ("enters", "reaches")
_AIMS = {"fetch": HAS, "take": HAS, "query": KNOWS, "watch": KNOWS}


class Holder:
    """A mind, and the scenario that it is in. The caller names both; the objects do not."""

    def __init__(self, chain: Chain, scenario: str) -> None:
        self._chain = chain
        self._scenario = scenario

    def items(self, name: str, raw: Json) -> Iterator[Json]:
        """The items for an object of the MPAI type of this name."""
        if name in CONTEXT_TYPES:
            yield {"declare": "context", "mind": self._chain, "original": {name: raw}}
            return
        readers: dict[str, Callable[[Json], Iterator[Json]]] = {
            "EntityState": self._state,
            "Belief": self._belief,
            "Desire": self._desire,
            "Goal": self._goal,
            "Intent": self._intent,
            "Motivation": self._motivation,
        }
        if name not in readers:
            raise not_an_item(name)
        yield from readers[name](raw)

    def _id(self, *parts: str) -> str:
        """Two holders may well use the same ids."""
        return "/".join((*self._chain, *parts))

    def _state(self, raw: Json) -> Iterator[Json]:
        state = fields_of(raw, fields.EntityState)
        at = time_in(state.entity_state_time.time, "EntityStateTime.Time")
        context = without(raw, *_NOT_CONTEXT, "Motivation")
        if context:
            item = {"declare": "context", "id": self._id(state.id), "mind": self._chain}
            yield present(item | {"at": at, "original": context})
        ours: set[str] = set()
        parts: list[tuple[str, list[Json], Callable[[Json], Iterator[Json]]]] = [
            ("Knowledge", state.knowledge, lambda each: self._knowledge(each, state, ours)),
            ("Beliefs", state.beliefs, lambda each: self._belief(each, (state.id,), at, ours)),
            ("Goals", state.goals, self._goal),
            ("Intentions", state.intentions, self._intent),
            ("Motivation", [state.motivation] if state.motivation else [], self._motivation),
        ]
        for key, objects, read in parts:
            for index, each in enumerate(objects):
                try:
                    yield from read(each)
                except InputError as error:
                    error.field = field_in(field_in(key, index), error.field or "").rstrip(".")
                    raise

    def _knowledge(self, raw: Json, state: fields.EntityState, ours: set[str]) -> Iterator[Json]:
        """Of our own records, `ours` gets the ids of the Beliefs that only repeat them."""
        incoming = read_item(raw)
        record = incoming.item
        if not isinstance(record, Record):
            raise InputError("must be a Knowledge record")
        if not (record.belief or incoming.accepted):  # Where the two lists differ, Beliefs stand.
            held = (fields_of(each, fields.Belief).belief_data for each in state.beliefs)
            if any(self._proposition(each.proposition) == record.proposition for each in held):
                return
        table = canonical_record(msgspec.json.decode(incoming.given))
        if incoming.accepted:
            ours.add(belief_id(table, incoming.accepted.id))
        is_own = record.mind[: len(self._chain)] == self._chain
        if is_own and record.scenario in ("", self._scenario):
            yield raw
            return
        table = without(table, "MInstanceID", DERIVATION)
        if "TemporalContext" in table:
            table["TemporalContext"] = without(table["TemporalContext"], "scenario")
        if record.id:
            table["KnowledgeID"] = self._id(state.id, record.id)
        yield record_of(record.mind if is_own else chain_of(self._chain + record.mind), table)

    def _belief(
        self,
        raw: Json,
        within: tuple[str, ...] = (),
        at: str | float | None = None,
        repeats: set[str] | None = None,
    ) -> Iterator[Json]:
        belief = fields_of(raw, fields.Belief)
        if repeats and belief.id in repeats:
            return
        claim = belief.belief_data.proposition
        if isinstance(claim, dict):
            rest = raw | {"BeliefData": without(raw["BeliefData"], "Proposition")}
            claim = claim | {SOURCE_BELIEF: rest}
        if belief.belief_time is not None:
            at = time_in(belief.belief_time, "BeliefTime")
        yield record_of(
            self._chain,
            {
                "KnowledgeID": self._id(*within, belief.id),
                "Proposition": claim,
                "Confidence": belief.belief_data.confidence,
                "Temporal": None if at is None else {"ObservedAt": at},
            },
        )

    def _desire(self, raw: Json) -> Iterator[Json]:
        desire = fields_of(raw, fields.Desire)
        wanted: Json = {"description": desire.proposition}
        if isinstance(desire.proposition, dict):
            wanted = without(
                msgspec.to_builtins(self._proposition(desire.proposition)), "qualifier"
            )
        weights = {"priority": desire.priority / HIGHEST_PRIORITY, "confidence": desire.certainty}
        yield self._attitude("desire", desire.id, raw, wanted | weights)

    def _goal(self, raw: Json) -> Iterator[Json]:
        goal = fields_of(raw, fields.Goal)
        for objective, original, terms in objectives_of(goal, raw):
            if objective.intent_payload.startswith(PAYLOAD):
                yield self._own(objective.intent_payload)
                continue
            for wanted in wanted_by(objective, self._chain[-1]) or [{}]:
                yield self._attitude("goal", goal.id, original, wanted | terms)

    def _intent(self, raw: Json) -> Iterator[Json]:
        intent = fields_of(raw, fields.Intent)
        action, target = intent.intent.action, intent.parameters.target
        if intent.parameters.payload.startswith(PAYLOAD):
            yield self._own(intent.parameters.payload)
            return
        wanted: Json = {"action": action, "target": target}
        if target and action in _AIMS:
            wanted = {"predicate": _AIMS[action], "object": target}
        terms = {
            "priority": PRIORITIES[intent.parameters.urgency],
            "confidence": intent.confidence,
            "at": time_in(intent.intent_time, "IntentTime"),
        }
        yield self._attitude("intention", intent.id, raw, wanted | terms)

    def _motivation(self, raw: Json) -> Iterator[Json]:
        motivation = fields_of(raw, fields.Motivation)
        drive = {
            "description": ": ".join(filter(None, (motivation.type, motivation.subtype))),
            "priority": PRIORITIES[motivation.strength],
            "confidence": motivation.confidence,
            "at": time_in(motivation.motivation_time, "MotivationTime"),
        }
        yield self._attitude("desire", motivation.id, raw, drive)

    def _attitude(self, kind: str, id: str, original: Json, terms: Json) -> Json:
        """Its id follows from its content, so that a state may repeat what an earlier one said."""
        item = present({"declare": kind, "who": self._chain, **terms, "original": original})
        return item | {"id": self._id(id, digest(item))}

    def _own(self, payload: str) -> Json:
        try:
            item = msgspec.json.decode(payload.removeprefix(PAYLOAD), type=Json)
        except (msgspec.DecodeError, RecursionError):
            item = {}
        attitude = read_item(item).item if "declare" in item else None
        if not isinstance(attitude, Attitude):
            raise InputError("holds a damaged tom-graph attitude", value=payload, fix="Remove it.")
        if attitude.chain == self._chain:
            return item
        return without(item, "mind") | {"who": self._chain, "id": self._id(str(attitude.id))}

    def _proposition(self, claim: Json | str) -> Proposition:
        record = read_item(record_of(self._chain, {"Proposition": claim})).item
        assert isinstance(record, Record)
        return record.proposition


def objectives_of(goal: fields.Goal, raw: Json) -> Iterator[tuple[fields.Objective, Json, Json]]:
    """Each objective, the Goal with it alone, and what all its items share."""
    for objective, given in zip(goal.objectives, raw["Objectives"], strict=True):
        limits, named = objective.constraints, (t for t in objective.targets if isinstance(t, str))
        if objective.priority:
            priority = objective.priority / HIGHEST_PRIORITY
        else:
            priority = PRIORITIES[limits.priority_level]
        words = " ".join((objective.action_type, *named, f"({goal.id}/{objective.id})"))
        terms = {
            "description": objective.description or words,
            "priority": priority,
            "at": time_in(goal.goal_time, "GoalTime"),
            "until": time_in(limits.deadline, "Objectives.Constraints.Deadline"),
        }
        yield objective, raw | {"Objectives": [given]}, terms


def wanted_by(objective: fields.Objective, agent: str | None) -> list[Json]:
    """The propositions that an objective asks for; none if it does not say."""
    targets = [target for target in objective.targets if isinstance(target, str)]
    relation, place = objective.predicate.relation, objective.predicate.reference
    is_wanted = objective.action_type != "watch"  # To watch for it is not to want it.
    if is_wanted and relation in (*_ARRIVING, "leaves") and isinstance(place, str):
        located = {"predicate": LOCATED_IN, "object": place, "negated": relation == "leaves"}
        return [{"subject": name} | located for name in targets or filter(None, [agent])]
    if agent and (predicate := _AIMS.get(objective.action_type)):
        return [{"subject": agent, "predicate": predicate, "object": name} for name in targets]
    return []


def belief_id(table: Json, record_id: str) -> str:
    """The id of the Belief that a record is written as."""
    claim = table["Proposition"]
    source = claim.get(SOURCE_BELIEF) if isinstance(claim, dict) else None
    return str(source.get("BeliefID", record_id)) if isinstance(source, dict) else record_id
