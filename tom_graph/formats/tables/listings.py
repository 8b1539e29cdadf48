"""Beliefs and conflicts as rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tom_graph.findings import Conflict, Derivation, Finding
from tom_graph.formats.tables.cells import chain_cell
from tom_graph.formats.tables.writing import Cells, Tabular
from tom_graph.values.meaning import Value
from tom_graph.values.names import Chain, mind_label, scenario_label, scenario_parts
from tom_graph.values.terms import Proposition, Status

_CONFLICT_COLUMNS = (
    *("id", "kind", "type", "status", "scenario", "subject", "predicate"),
    *("minds", "claims", "description", "notes", "current"),
)


class BeliefRow(NamedTuple):
    """One proposition that one mind believes, under the headings that `World.add` reads."""

    attributor: str | None
    """Who thinks that the entity believes it: `anne`, or `anne > bob`."""
    entity: str
    subject: str
    predicate: str
    object: Value
    unit: str | None
    negated: bool
    status: str
    confidence: float
    datatype: str | None
    language: str | None
    qualifier: str | None
    scenario: str | None
    instance: str | None

    @classmethod
    def of(
        cls, mind: Chain, claim: Proposition, status: Status, confidence: float, scenario: str = ""
    ) -> "BeliefRow":
        literal, (name, instance) = claim.literal, scenario_parts(scenario)
        return cls(
            chain_cell(mind[:-1]),
            mind_label(mind[-1:]),
            claim.subject,
            claim.predicate,
            literal.text if literal else claim.object,
            claim.unit or None,
            claim.negated,
            status.value,
            float(confidence),
            literal.datatype if literal and not literal.language else None,
            literal.language if literal else None,
            claim.qualifier or None,
            name or None,
            instance or None,
        )


def belief_rows(derivation: Derivation) -> list[BeliefRow]:
    """Those that are held at the derivation's time, each once, though several records state it."""
    held: dict[tuple[object, ...], Finding] = {}
    for each in derivation.findings:
        if each.belief and not each.ended and each.status is not Status.UNKNOWN:
            claim = each.proposition
            key = each.mind, claim.slot, claim.key, claim.negated
            held[key] = max(each, held.get(key, each), key=_weight)
    return [
        BeliefRow.of(each.mind, each.proposition, each.status, each.confidence, each.scenario)
        for each in held.values()
    ]


def _weight(finding: Finding) -> tuple[bool, bool, float]:
    """An inferred one is judged on all the evidence, and a record only on its own."""
    return finding.entry is None, finding.status is Status.KNOWN, finding.confidence


class Beliefs(list[BeliefRow], Tabular):
    """A list, with `to_csv`, `to_pandas`, `to_polars`, `to_arrow` and `to_dicts`."""

    def _table(self) -> tuple[Sequence[str], Iterable[Cells]]:
        return BeliefRow._fields, self


class Conflicts(list[Conflict], Tabular):
    """A list, with `to_csv`, `to_pandas`, `to_polars`, `to_arrow` and `to_dicts`."""

    def _table(self) -> tuple[Sequence[str], Iterable[Cells]]:
        return _CONFLICT_COLUMNS, map(_conflict_row, self)


def _conflict_row(conflict: Conflict) -> Cells:
    return (
        conflict.id,
        conflict.kind.value,
        conflict.type.value,
        conflict.status.value,
        scenario_label(conflict.scenario),
        conflict.subject,
        conflict.predicate,
        "; ".join(dict.fromkeys(map(mind_label, conflict.minds))),
        "; ".join(_claims(conflict)),
        conflict.description,
        " ".join(conflict.notes) or None,
        conflict.current,
    )


def _claims(conflict: Conflict) -> Iterator[str]:
    for camp in conflict.camps:
        claim, minds = camp.proposition, ", ".join(map(mind_label, camp.minds))
        yield f"{minds}: {'not ' if claim.negated else ''}{claim.object_text}"
