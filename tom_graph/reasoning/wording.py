"""The notes of conflicts, and the hints of `reason`."""

import json
from collections.abc import Sequence

from tom_graph.perception.clashes import Clashes
from tom_graph.values.findings import Camp
from tom_graph.values.names import Chain
from tom_graph.values.terms import ConflictKind, value_text

_NAMED = 3


def describe_conflict(
    kind: ConflictKind, camps: Sequence[Camp], clashes: Clashes, *, current: bool
) -> str:
    first, second = camps[0], camps[1]
    if kind is ConflictKind.FALSE_BELIEF:
        text = f"{_holding(first, current)}, but in reality {second.proposition}."
    elif kind is ConflictKind.MISATTRIBUTION:
        text = f"{_holding(first, current)}, but {_holding(second, current)}."
    elif kind is ConflictKind.DISAGREEMENT:
        more = f"; {len(camps) - _NAMED} more camps differ" if len(camps) > _NAMED else ""
        text = "; ".join([_holding(camp, current) for camp in camps[:_NAMED]]) + f"{more}."
    elif kind is ConflictKind.INCONSISTENCY:
        text = f"{_holding(first, current)}, and at once that {second.proposition}."
    else:
        text = f"It is stated both that {first.proposition} and that {second.proposition}."
    if clashes.by_default and _differ_only_in_value(camps, clashes):
        name = first.proposition.predicate
        lift = _declaration(declare="predicate", name=name, values="many")
        text += f" If {name} can have several values, declare {lift}."
    return text


def uncovered_values_hint(subject: str, values: Sequence[str]) -> str:
    shown = list(values[: _NAMED + 1])
    return (
        f"Minds differ on what {subject} is ({', '.join(shown)}), which is no conflict by itself."
        f" If these exclude each other, declare {_declaration(declare='exclusive', values=shown)}."
    )


def _differ_only_in_value(camps: Sequence[Camp], clashes: Clashes) -> bool:
    values = [value_text(camp.proposition.object) for camp in camps if not camp.proposition.negated]
    return len(values) > 1 and values[1] not in clashes.mates.get(values[0], ())


def _declaration(**fields: object) -> str:
    return json.dumps(fields, ensure_ascii=False)


def _holding(camp: Camp, current: bool) -> str:
    minds = camp.minds
    if len(minds) == 1:
        agents, verb = minds[0][-1], "believes"
    else:
        named = [mind[-1] for mind in minds[:_NAMED]]
        last = f"{len(minds) - _NAMED} more" if len(minds) > _NAMED else named.pop()
        agents, verb = f"{', '.join(named)} and {last}", "believe"
    frame = _frame(minds[0][:-1], current) if len(minds[0]) > 1 else ""
    return f"{frame}{agents} {verb if current else 'believed'} that {camp.proposition}"


def _frame(chain: Chain, current: bool) -> str:
    return "".join([f"{agent} {'thinks' if current else 'thought'} " for agent in chain])
