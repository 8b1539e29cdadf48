"""From MPAI's objects to items: those of the mind that holds them, or directives."""

import re
from collections.abc import Callable, Iterator

import msgspec

from tom_graph.formats.items import CONTEXT_TYPES, not_an_item, read_item
from tom_graph.formats.json_values import field_in
from tom_graph.formats.mpai.derivation import DERIVATION
from tom_graph.formats.mpai.table_form import canonical_record, without
from tom_graph.formats.mpai_types import fields
from tom_graph.formats.mpai_types.fields import (
    HIGHEST_PRIORITY,
    PRIORITIES,
    digest,
    fields_of,
    present,
    record_of,
    time_in,
)
from tom_graph.values.aims import HAS, KNOWS, Attitude
from tom_graph.values.errors import InputError
from tom_graph.values.items import Names, Record
from tom_graph.values.names import Chain, chain_of
from tom_graph.values.terms import IS, LOCATED_IN, Json, Proposition

SOURCE_BELIEF = "SourceBelief"
"""The key of `Proposition` under which a record keeps the rest of the Belief that it came from."""

PAYLOAD = "tom-graph:"
"""Begins the JSON of one of our own attitudes, where MPAI's fields cannot hold all of it."""

_NOT_CONTEXT = ("Header", "EntityStateID", "Knowledge", "Beliefs", "Goals", "Intentions")
_ARRIVING = ("enters", "reaches")
_AIMS = {"fetch": HAS, "take": HAS, "query": KNOWS, "watch": KNOWS}

_NAME = r"(?:the )?(.+?)"
_HONESTY = re.compile(
    r"no (lying|lies|deception|deceit)|(do not|don't|never|must not) (lie|deceive)"
    r"|be (honest|truthful)|tell the truth",
    re.IGNORECASE,
)
_KNOWING = re.compile(
    rf"{_NAME} must (not )?know (?:about {_NAME}|where {_NAME} (?:is|are))", re.IGNORECASE
)
_AGREEING = re.compile(rf"(?:everybody |all )?must agree (?:on|about) {_NAME}", re.IGNORECASE)
_CONSTRAINTS = (
    "Write 'no lying', 'X must [not] know about Y', 'X must [not] know where Y is' or"
    " 'must agree on Y'. Declare any other rule as a directive of its own."
)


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
        for objective, original, terms in _objectives_of(goal, raw):
            if objective.intent_payload.startswith(PAYLOAD):
                yield self._own(objective.intent_payload)
                continue
            for wanted in _wanted_by(objective, self._chain[-1]) or [{}]:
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


def _objectives_of(goal: fields.Goal, raw: Json) -> Iterator[tuple[fields.Objective, Json, Json]]:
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


def _wanted_by(objective: fields.Objective, agent: str | None) -> list[Json]:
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


class Binding:
    """Reads a Goal that binds as directives, and refuses what could not be enforced.

    `who` are the agents and groups that are bound; none stands for everybody.
    """

    def __init__(self, who: Names, names: set[str]) -> None:
        self._who = who
        self._spellings = {name.casefold(): name for name in names}
        self._names = names

    def items(self, raw: Json) -> Iterator[Json]:
        """For an MMC Goal, a PGM request, or the Goal of one."""
        if "Objectives" in raw:
            directives = self._of_goal(raw)
        elif "Goal" in raw or "Objective" in raw:
            directives = self._of_request(raw)
        else:
            fix = "Give an MMC Goal, or a PGM request that has one."
            raise InputError("holds no Goal", fix=fix)
        for directive in directives:
            item = present({"declare": "directive", "who": self._who or None} | directive)
            yield item | {"id": f"directive-{digest(item)}"}

    def _of_goal(self, raw: Json) -> Iterator[Json]:
        for objective, original, terms in _objectives_of(fields_of(raw, fields.Goal), raw):
            targets = [target for target in objective.targets if isinstance(target, str)]
            if objective.action_type in ("inform", "query", "watch"):
                rules = [{"kind": "must-know", "subject": target} for target in targets]
            else:
                agent = self._who[0] if len(self._who) == 1 else None
                rules = [
                    {"kind": "shared-goal"} | wanted for wanted in _wanted_by(objective, agent)
                ]
            for rule in rules or [_in_words(terms["description"])]:
                yield rule | terms | {"original": original}

    def _of_request(self, raw: Json) -> Iterator[Json]:
        goal = fields_of(raw.get("Goal", raw), fields.BindingGoal)
        objective = self._rule(goal.objective) or _in_words(goal.objective)
        yield objective | {"description": goal.objective, "original": raw}
        for constraint in goal.constraints:
            if (rule := self._rule(constraint)) is None:
                field = "Goal.Constraints"
                raise InputError(
                    "cannot be enforced", field=field, value=constraint, fix=_CONSTRAINTS
                )
            yield rule | {"description": constraint}

    def _rule(self, words: str) -> Json | None:
        words = " ".join(words.split()).rstrip(".")
        if _HONESTY.fullmatch(words):
            return {"kind": "must-not-deceive"}
        if found := _KNOWING.fullmatch(words):
            who, secret, topic, thing = found.groups()
            return {
                "kind": "must-not-know" if secret else "must-know",
                "who": [self._spelt(name, words) for name in re.split(r",? and |, ", who)],
                "subject": self._spelt(topic or thing, words),
                "predicate": LOCATED_IN if thing else None,
            }
        if found := _AGREEING.fullmatch(words):
            return {"kind": "must-agree", "subject": self._spelt(found[1], words)}
        return None

    def _spelt(self, name: str, words: str) -> str:
        """A rule about a name that is spelt otherwise would bind nobody."""
        known = name if name in self._names else self._spellings.get(name.casefold())
        if known is None:
            fix = "Add the items that name it first, or declare the directive yourself."
            problem = f"names {name!r}, which the scenario does not have"
            raise InputError(problem, field="Goal", value=words, fix=fix)
        return known


def _in_words(text: str) -> Json:
    """A shared goal that a plain sentence be true."""
    return {"kind": "shared-goal", "subject": text, "predicate": IS, "object": True}
