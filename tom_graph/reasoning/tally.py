"""A summary of derivations that stays small however many there are."""

from msgspec import Struct, field

from tom_graph.values.findings import Derivation
from tom_graph.values.items import Record
from tom_graph.values.terms import ConflictStatus, Status

_MOST_LISTED = 10


class Tally(Struct):
    records: int = 0
    given: int = 0
    ended: int = 0
    open_conflicts: int = 0
    depths: set[int] = field(default_factory=set)
    """To which events were followed."""
    differing: int = 0
    differences: list[tuple[str, Status, Status]] = []
    """The first records whose assigned status is not the derived one: id, assigned, derived."""
    hint_count: int = 0
    hints: list[str] = []

    @classmethod
    def of(cls, derivation: Derivation) -> "Tally":
        findings = derivation.findings
        given = [(finding, finding.entry.item) for finding in findings if finding.entry]
        differences = [
            (finding.accepted.id, item.assigned, finding.status)
            for finding, item in given
            if isinstance(item, Record) and item.assigned and item.assigned is not finding.status
        ]
        return cls(
            len(findings),
            len(given),
            sum(finding.ended for finding in findings),
            sum(each.status is not ConflictStatus.RESOLVED for each in derivation.conflicts),
            {derivation.depth} if len(given) < len(findings) else set(),
            len(differences),
            differences[:_MOST_LISTED],
            len(derivation.hints),
            derivation.hints[:_MOST_LISTED],
        )

    def add(self, other: "Tally") -> None:
        self.records += other.records
        self.given += other.given
        self.ended += other.ended
        self.open_conflicts += other.open_conflicts
        self.depths |= other.depths
        self.differing += other.differing
        self.differences = (self.differences + other.differences)[:_MOST_LISTED]
        new = [hint for hint in other.hints if hint not in self.hints]
        self.hint_count += other.hint_count - (len(other.hints) - len(new))
        self.hints = (self.hints + new)[:_MOST_LISTED]
