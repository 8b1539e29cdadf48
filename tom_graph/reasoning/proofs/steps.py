"""What a proof is made of."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from tom_graph.formats.languages import Text
from tom_graph.reasoning.proofs.phrases import sentence
from tom_graph.values.names import Chain
from tom_graph.values.terms import Proposition, Slot
from tom_graph.values.time import Instant


class StepKind(StrEnum):
    CONCLUSION = "conclusion"
    FACT = "fact"
    RECORD = "record"
    SEEN = "seen"
    TOLD = "told"
    SPOKEN = "spoken"
    INFERRED = "inferred"
    LIE = "lie"
    MISSED = "missed"
    REMARK = "remark"


class Miss(StrEnum):
    """How an event failed to change a mind."""

    HAD_LEFT = "had-left"
    ELSEWHERE = "elsewhere"
    DISTRACTED = "distracted"
    NOT_A_WITNESS = "not-a-witness"
    NOT_A_HEARER = "not-a-hearer"
    UNSEEN_WATCHER = "unseen-watcher"
    DISTRUSTED = "distrusted"
    SAW_BETTER = "saw-better"
    PAIRWISE = "pairwise"


class Step(Struct, frozen=True):
    kind: StepKind
    text: Text
    """A clause, in no language yet."""
    mind: Chain = ()
    item: str | None = None
    """The id of the record or event that it speaks of."""
    because: tuple["Step", ...] = ()
    """For testimony: every earlier mouth, side by side, from the origin on."""
    how: Miss | None = None
    speaker: str | None = None
    rule: str | None = None
    row: int | None = None
    """The row of the status table that fitted."""
    shared: tuple["Step", ...] = ()
    """For testimony: the mouths before those of `because`, which stand elsewhere in the proof."""

    def walk(self) -> Iterator["Step"]:
        """Reasons before what they lead to."""
        for reason in self.because:
            yield from reason.walk()
        yield self

    def story(self) -> list[Text]:
        """Its sentences, in the order in which one would tell them."""
        *reasons, last = [sentence(step.text) for step in self.walk()]
        if reasons and self.kind is StepKind.CONCLUSION:
            last = Text("So {clause}.", clause=self.text)
        return [*reasons, last]


class Question(Struct, frozen=True):
    """What is to be explained: all that a mind holds on a slot, or a part of that."""

    mind: Chain
    slot: Slot
    instant: Instant
    claim: Proposition | None = None
    """Whether the mind believes this."""
    record: str | None = None
    """The status of this record alone."""
    around: tuple[str, ...] = ()
    """Holders around the subject's own that the answer named instead."""
