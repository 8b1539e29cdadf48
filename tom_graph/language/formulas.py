"""Formulas as clauses."""

from collections.abc import Sequence

from tom_graph.events.event import Wording
from tom_graph.values.formulas import Formula
from tom_graph.values.text import Text, people

_MOST_PARTS = 6
_DEEPEST = 12


def clause_of(formula: Formula, wording: Wording, is_so: bool = True, depth: int = 0) -> Text:
    """That it holds, or else that it does not."""
    if claim := formula.proposition:
        return wording.clause(claim if is_so else claim.negation())
    if depth > _DEEPEST:
        return Text("…")
    if formula.not_ is not None:
        return clause_of(formula.not_, wording, not is_so, depth)
    if formula.knowers:
        return _attitude(formula, wording, is_so, depth)
    parts = formula.parts
    if is_so and formula.or_ and len(parts) == 2 and parts[0].not_ is not None:
        first, second = (_part(part, wording, True, depth) for part in (parts[0].not_, parts[1]))
        return Text("if {first} then {second}", first=first, second=second)
    if formula.count is None and parts:
        clauses = [_part(part, wording, is_so, depth, len(parts)) for part in parts[:_MOST_PARTS]]
        return _joined(clauses, len(parts), (formula.or_ is None) == is_so)
    clauses = [_part(part, wording, True, depth, len(parts)) for part in parts[:_MOST_PARTS]]
    counted = _counted(*formula.bounds, len(parts), _listed(clauses, len(parts)))
    return counted if is_so else Text("it is not so that {claim}", claim=counted)


def _part(formula: Formula, wording: Wording, is_so: bool, depth: int, among: int = 2) -> Text:
    """In brackets, if it has parts that could be taken for its neighbours."""
    clause = clause_of(formula, wording, is_so, depth + 1)
    core = formula if formula.not_ is None else formula.not_
    return Text("({claim})", claim=clause) if len(core.parts) > 1 and among > 1 else clause


def _joined(clauses: Sequence[Text], count: int, needs_all: bool) -> Text:
    if count > len(clauses):
        more = count - len(clauses)
        if needs_all:
            return Text("{claim} (and {count} more)", claim=tuple(clauses), count=more)
        clauses = [*clauses, Text("one of {count} more holds", count=more)]
    joined, *rest = clauses
    for clause in rest:
        if needs_all:
            joined = Text("{first} and {second}", first=joined, second=clause)
        else:
            joined = Text("{first} or {second}", first=joined, second=clause)
    return joined


def _listed(clauses: Sequence[Text], count: int) -> Text:
    listed, *rest = clauses or [Text("…")]
    for clause in rest:
        listed = Text("{first}; {second}", first=listed, second=clause)
    if count > len(clauses):
        return Text("{claim} (and {count} more)", claim=listed, count=count - len(clauses))
    return listed


def _counted(least: int, most: int, size: int, claims: Text) -> Text:
    if least == most:
        count = Text("exactly {count}", count=least)
    elif most >= size:
        count = Text("at least {count}", count=least)
    elif least == 0:
        count = Text("at most {count}", count=most)
    else:
        count = Text("from {least} to {most}", least=least, most=most)
    if most == 1 or (least == 1 and most >= size):
        return Text("{count} of these is true: {claims}", count=count, claims=claims)
    return Text("{count} of these are true: {claims}", count=count, claims=claims)


def _attitude(formula: Formula, wording: Wording, is_so: bool, depth: int) -> Text:
    who = people(formula.knowers)
    if formula.what:
        topic = wording.topic(formula.what.subject, formula.what.predicate)
    elif formula.that is not None:
        topic = Text("that {claim}", claim=_part(formula.that, wording, True, depth))
    else:
        topic = Text("whether {claim}", claim=_part(formula.parts[0], wording, True, depth))
    if formula.knows:
        if is_so:
            return Text("{who} knows {topic}", who=who, topic=topic)
        return Text("{who} does not know {topic}", who=who, topic=topic)
    if formula.believes and formula.that is not None:
        claim = topic.parts["claim"]
        if is_so:
            return Text("{who} believes that {claim}", who=who, claim=claim)
        return Text("{who} does not believe that {claim}", who=who, claim=claim)
    if formula.believes:
        if is_so:
            return Text("{who} has a belief about {topic}", who=who, topic=topic)
        return Text("{who} has no belief about {topic}", who=who, topic=topic)
    if formula.common:
        held = Text("it is common knowledge among {who} {topic}", who=who, topic=topic)
    else:
        held = Text("together {who} would know {topic}", who=who, topic=topic)
    return held if is_so else Text("it is not so that {claim}", claim=held)
