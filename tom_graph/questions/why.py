"""Proofs of conflicts and records, and what names are called in them."""

from tom_graph.engine.scope import Scope, When
from tom_graph.findings import Conflict
from tom_graph.questions.answers import Answer, Asking, Belief
from tom_graph.questions.proof import Proof
from tom_graph.reasoning.proofs.conflicts import explain_conflict, last_moment, side_of
from tom_graph.reasoning.proofs.explainer import Explainer
from tom_graph.reasoning.proofs.grounds import ProofStep, Question, StepKind
from tom_graph.reports.listings import conflict_kinds, conflicts, derivations
from tom_graph.values.errors import InputError, UnknownNameError
from tom_graph.values.items import Record, kind_of
from tom_graph.values.names import Chain, scenario_label
from tom_graph.values.terms import Slot
from tom_graph.values.text import Text


def why(
    scope: Scope,
    what: Conflict | Answer | Belief | str,
    *,
    at: When | None = None,
    depth: int | None = None,
) -> Proof:
    if isinstance(what, Answer | Belief):
        return what.why
    if not isinstance(what, Conflict | str):
        raise InputError("must be a conflict, an answer or an id", field="what", value=what)
    with scope.engine:
        if isinstance(what, Conflict):
            return _why_conflict(scope.of_scenario(what.scenario), what, at)
        proof = _why_given(scope, what, at) or _why_derived(scope, what, at, depth)
    if proof is None:
        fix = "`records` and `conflicts` list the ids."
        raise UnknownNameError("no record or conflict has it", field="id", value=what, fix=fix)
    return proof


def _why_given(scope: Scope, id: str, at: When | None) -> Proof | None:
    view = scope.view()
    keys = [key for key in scope.keys(view) if view.selection.find(key, id)]
    entries = [entry for key in keys if (entry := view.reasoner(key).find(id))]
    if len(entries) > 1:
        names = ", ".join(scenario_label(entry.item.scenario) for entry in entries[:5])
        raise InputError(f"is in several scenarios ({names})", value=id, fix="Name one.")
    for entry in entries:
        item = entry.item
        if not isinstance(item, Record):
            fix = "Give the id of a record or a conflict, or ask a question."
            raise InputError(f"is the id of a {kind_of(item)!r} item", value=id, fix=fix)
        scoped = scope.of_scenario(item.scenario)
        return _why_record(scoped, item.mind, item.proposition.slot, id, at)
    return None


def _why_derived(scope: Scope, id: str, at: When | None, depth: int | None) -> Proof | None:
    if id.rpartition("-")[0] in conflict_kinds(scope):
        found = conflicts(scope, at=at, depth=depth)
        return next((why(scope, c, at=at) for c in found if c.id == id), None)
    for derivation in derivations(scope, at=at, depth=depth) if id.startswith("stance-") else ():
        for finding in derivation.findings:
            if finding.accepted.id == id:
                scoped, slot = scope.of_scenario(finding.scenario), finding.proposition.slot
                claim = finding.proposition if finding.belief else None
                asking = _asking(scoped, at)
                return asking.answer_proof(Question(finding.mind, slot, asking.instant, claim))
    return None


def _why_record(scope: Scope, chain: Chain, slot: Slot, id: str, at: When | None) -> Proof:
    reasoner, asking = scope.reasoner(), _asking(scope, at)
    side = side_of(reasoner, chain, slot, id, asking.instant)
    if side is None:
        text = Text("record {id} is not yet in force", id=id)
        root = ProofStep(StepKind.CONCLUSION, text, chain, id)
        return asking.proof(reasoner, Explainer(reasoner), root, [])
    instant = last_moment(reasoner, side, asking.instant)
    return asking.answer_proof(Question(chain, slot, instant, record=id))


def _why_conflict(scope: Scope, conflict: Conflict, at: When | None) -> Proof:
    reasoner, asking = scope.reasoner(), _asking(scope, at)
    explainer = Explainer(reasoner)
    root, questions = explain_conflict(reasoner, explainer, conflict, asking.instant)
    return asking.proof(reasoner, explainer, root, questions)


def _asking(scope: Scope, at: When | None) -> Asking:
    reasoner = scope.reasoner()
    return Asking.of(scope, reasoner, reasoner.instant(at))
