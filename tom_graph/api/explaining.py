"""Proofs of conflicts and records, and what names are called in them."""

from typing import Unpack

from tom_graph.api.answers import Answer, Belief
from tom_graph.api.handle import When
from tom_graph.api.proof import Proof
from tom_graph.api.proving import Asking
from tom_graph.api.recording import ItemOptions
from tom_graph.api.reporting import Reporting
from tom_graph.formats.languages import Text
from tom_graph.reasoning.proofs.conflicts import explain_conflict, last_moment, side_of
from tom_graph.reasoning.proofs.explainer import Explainer
from tom_graph.reasoning.proofs.steps import Question, Step, StepKind
from tom_graph.values.errors import InputError, UnknownNameError
from tom_graph.values.findings import Conflict
from tom_graph.values.items import Record, kind_of
from tom_graph.values.labels import SOURCE_LANGUAGE
from tom_graph.values.names import Chain, scenario_label
from tom_graph.values.terms import ConflictKind, Slot


class Explaining(Reporting):
    def label(
        self,
        name: str,
        text: str,
        language: str = SOURCE_LANGUAGE,
        *,
        pronoun: str | None = None,
        **options: Unpack[ItemOptions],
    ) -> str:
        """Say what a name is called in a language's sentences, with its article."""
        fields = {"name": name, "text": text, "language": language, "pronoun": pronoun}
        return self._store_one({"declare": "label", **fields, **options})

    def why(
        self,
        what: Conflict | Answer | Belief | str,
        *,
        at: When | None = None,
        depth: int | None = None,
    ) -> Proof:
        """The proof of a conflict or an answer, or of the conflict or record that has an id.

        `at` and `depth` are those under which `conflicts` or `records` listed it.
        """
        if isinstance(what, Answer | Belief):
            return what.why
        if not isinstance(what, Conflict | str):
            raise InputError("must be a conflict, an answer or an id", field="what", value=what)
        with self._engine:
            if isinstance(what, Conflict):
                return self._with_scenario(what.scenario)._why_conflict(what, at)
            proof = self._why_given(what, at) or self._why_derived(what, at, depth)
        if proof is None:
            fix = "`records` and `conflicts` list the ids."
            raise UnknownNameError("no record or conflict has it", field="id", value=what, fix=fix)
        return proof

    def _why_given(self, id: str, at: When | None) -> Proof | None:
        view = self._view()
        keys = [key for key in self._keys(view) if view.selection.find(key, id)]
        entries = [entry for key in keys if (entry := view.reasoner(key).find(id))]
        if len(entries) > 1:
            names = ", ".join(scenario_label(entry.item.scenario) for entry in entries[:5])
            raise InputError(f"is in several scenarios ({names})", value=id, fix="Name one.")
        for entry in entries:
            item = entry.item
            if not isinstance(item, Record):
                fix = "Give the id of a record or a conflict, or ask a question."
                raise InputError(f"is the id of a {kind_of(item)!r} item", value=id, fix=fix)
            scoped = self._with_scenario(item.scenario)
            return scoped._why_record(item.mind, item.proposition.slot, id, at)
        return None

    def _why_derived(self, id: str, at: When | None, depth: int | None) -> Proof | None:
        if id.rpartition("-")[0] in list(ConflictKind):
            conflicts = self.conflicts(at=at, depth=depth)
            return next((self.why(c, at=at) for c in conflicts if c.id == id), None)
        for derivation in self.derivations(at=at, depth=depth) if id.startswith("stance-") else ():
            for finding in derivation.findings:
                if finding.accepted.id == id:
                    scoped, slot = self._with_scenario(finding.scenario), finding.proposition.slot
                    claim = finding.proposition if finding.belief else None
                    asking = scoped._asking(at)
                    return asking.answer_proof(Question(finding.mind, slot, asking.instant, claim))
        return None

    def _why_record(self, chain: Chain, slot: Slot, id: str, at: When | None) -> Proof:
        reasoner, asking = self._reasoner(), self._asking(at)
        side = side_of(reasoner, chain, slot, id, asking.instant)
        if side is None:
            text = Text("record {id} is not yet in force", id=id)
            root = Step(StepKind.CONCLUSION, text, chain, id)
            return asking.proof(reasoner, Explainer(reasoner), root, [])
        instant = last_moment(reasoner, side, asking.instant)
        return asking.answer_proof(Question(chain, slot, instant, record=id))

    def _why_conflict(self, conflict: Conflict, at: When | None) -> Proof:
        reasoner, asking = self._reasoner(), self._asking(at)
        explainer = Explainer(reasoner)
        root, questions = explain_conflict(reasoner, explainer, conflict, asking.instant)
        return asking.proof(reasoner, explainer, root, questions)

    def _asking(self, at: When | None) -> Asking:
        reasoner = self._reasoner()
        return Asking.of(self, reasoner, reasoner.instant(at))
