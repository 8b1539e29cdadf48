"""A conflict in one sentence, with every name as it was given."""

from collections.abc import Sequence

from msgspec import json

from tom_graph.findings import Camp
from tom_graph.language.phrasebook import Phrasebook
from tom_graph.language.phrases import Phrases
from tom_graph.minds.scenario import Scenario
from tom_graph.values.names import Chain
from tom_graph.values.terms import ConflictKind, Proposition
from tom_graph.values.text import Person, Term, Thing

_NAMED = 3


def uncovered_values_hint(subject: str, values: Sequence[str]) -> str:
    shown = list(values[: _NAMED + 1])
    return (
        f"Minds differ on what {subject} is ({', '.join(shown)}), which is no conflict by itself."
        f" If these exclude each other, declare {_declaration(declare='exclusive', values=shown)}."
    )


def _declaration(**fields: object) -> str:
    return json.format(json.encode(fields), indent=0).decode()


class _Verbatim(Phrasebook):
    def _name(self, part: Person | Thing | Term) -> str:
        return part.name


class Describer:
    """It words each claim once, since many minds are wrong in the same way."""

    def __init__(self, scenario: Scenario) -> None:
        self._phrases, self._book = Phrases(scenario, agents=()), _Verbatim()
        self._claims: dict[Proposition, str] = {}

    def describe(self, kind: ConflictKind, camps: Sequence[Camp], *, current: bool) -> str:
        claim = self._claim

        def holding(camp: Camp) -> str:
            return f"{_holders([mind for mind in camp.minds if mind], current)} that {claim(camp)}"

        first, second = camps[0], camps[1]
        if kind is ConflictKind.FALSE_BELIEF:
            return f"{holding(first)}, but in reality {claim(second)}."
        if kind is ConflictKind.MISATTRIBUTION:
            return f"{holding(first)}, but {holding(second)}."
        if kind is ConflictKind.INCONSISTENCY:
            return f"{holding(first)}, and at once that {claim(second)}."
        if kind is ConflictKind.CONTESTED_FACT:
            return f"It is stated both that {claim(first)} and that {claim(second)}."
        sides = [holding(c) if all(c.minds) else f"in reality {claim(c)}" for c in camps[:_NAMED]]
        more = f"; {len(camps) - _NAMED} more camps differ" if len(camps) > _NAMED else ""
        return f"{'; '.join(sides)}{more}."

    def _claim(self, camp: Camp) -> str:
        claim = camp.proposition
        if type(claim.object) is not str or claim not in self._claims:  # 1 equals 1.0 and True.
            self._claims[claim] = self._book.phrase(self._phrases.clause(claim))
        return self._claims[claim]


def how_to_settle(predicate: str) -> str:
    one, many = (
        _declaration(declare="predicate", name=predicate, values=v) for v in ("one", "many")
    )
    return f"If these exclude each other, declare {one}. If they may all hold, declare {many}."


def _holders(minds: list[Chain], current: bool) -> str:
    named, verb = [mind[-1] for mind in minds[:_NAMED]], "believes"
    agents = named[0]
    if len(minds) > 1:
        last = f"{len(minds) - _NAMED} more" if len(minds) > _NAMED else named.pop()
        agents, verb = f"{', '.join(named)} and {last}", "believe"
    frame = "".join([f"{agent} {'thinks' if current else 'thought'} " for agent in minds[0][:-1]])
    return f"{frame}{agents} {verb if current else 'believed'}"
