"""Turns a clause such as "Anne thinks Sally wants the marble" into declarations."""

from collections.abc import Callable, Iterator

from tom_graph.language.stories.claims import propositions_of
from tom_graph.language.stories.clauses import Clause
from tom_graph.values.aims import HAS, KNOWS
from tom_graph.values.terms import LOCATED_IN, Json

_KINDS = {"aim": "goal", "tr": "goal", "intend": "intention", "plan": "intention"}
"""By the verb's stem. Any other verb states a desire."""


def attitudes_in(clause: Clause, exists: Callable[[str], bool]) -> Iterator[Json]:
    verb = clause.name("aims")
    kind = next((kind for stem, kind in _KINDS.items() if verb.startswith(stem)), "desire")
    for agent in clause.names("who"):
        holder: Json = {"who": [*clause.names("mind"), agent]}
        if clause.act == "want_look":
            yield {
                "declare": "intention",
                **holder,
                "action": "look",
                "target": clause.name("holder"),
            }
            continue
        for subject, predicate, value in _wanted(clause, agent, exists):
            wanted = {"subject": subject, "predicate": predicate, "object": value}
            yield {"declare": kind, **holder, **wanted}


def _wanted(
    clause: Clause, agent: str, exists: Callable[[str], bool]
) -> list[tuple[str, str, object]]:
    if clause.act == "want_state":
        return [(p.subject, p.predicate, p.object) for p in propositions_of(clause.slots, exists)]
    if clause.act == "want_place":
        return [(agent, LOCATED_IN, clause.name("place"))]
    predicate = KNOWS if clause.act == "want_knowledge" else HAS
    subjects = clause.names("whom") or [agent]
    return [(subject, predicate, thing) for subject in subjects for thing in clause.names("what")]
