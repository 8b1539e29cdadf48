"""Responses to users: MPAI-PGM's UR Input."""

import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from tom_graph.dialogue.composing import compose, silence
from tom_graph.dialogue.discretion import Discretion, Reading
from tom_graph.dialogue.inquiry import Inquiry, Vocabulary
from tom_graph.engine.scope import Scope
from tom_graph.engine.view import View
from tom_graph.formats.json_values import as_id, as_text
from tom_graph.formats.mpai_types.ur_input import Request, read_da_input, request_in, write_ur_input
from tom_graph.journal.renaming import NameRole
from tom_graph.journal.selection import Selection
from tom_graph.language.phrasebook import Register
from tom_graph.language.phrases import phrasebook
from tom_graph.language.stories.questions import Question, read_question
from tom_graph.mind import Mind
from tom_graph.planning.permission import check
from tom_graph.questions.answers import Answer
from tom_graph.questions.proof import Proof
from tom_graph.values.declarations import SOURCE_LANGUAGE
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import MAX_NAME_LENGTH
from tom_graph.values.names import DEFAULT_SCENARIO, Chain
from tom_graph.values.terms import LOCATED_IN, Json

_LOCATING = ("locate", "find", "fetch", "where", "search", "look", "take")
_INTENTS = {"where": "locate", "what": "describe"}


def ur_input(
    scope: Scope,
    user: str,
    question: str | Mapping[str, object] | None = None,
    *,
    speaker: str | None = None,
    language: str = SOURCE_LANGUAGE,
    register: Register = "formal",
    intent: str | None = None,
    target: str | None = None,
    predicate: str | None = None,
    da_input_id: str | None = None,
) -> Json:
    scope.require_reality("responses, which are fitted to another's mind")
    given: tuple[object, ...] = intent, target, predicate, da_input_id
    if isinstance(question, Mapping):
        pairs = zip(given, read_da_input(question), strict=True)
        given, question = tuple(b if a is None else a for a, b in pairs), None
    intent, target, predicate, da_input_id = (
        None if value is None else as_id(value, field)
        for value, field in zip(given, ("intent", "target", "predicate", "id"), strict=True)
    )
    inferred = _intent_of(question, intent, target, predicate)
    user = scope.named(user, "user", NameRole.AGENT)
    speaker = None if speaker is None else scope.named(speaker, "speaker", NameRole.AGENT)
    predicate = predicate or (LOCATED_IN if target and inferred == "locate" else None)
    with scope.engine:
        scope.reasoner().check_mind((user, *_frame(speaker)))
        key, wall = scope.scenario or DEFAULT_SCENARIO, scope.view().wall or time.time()
        request = Request(user, key, wall, speaker, question, target, predicate)
        return _respond(
            scope,
            request,
            language,
            register,
            None if inferred == intent else inferred,
            da_input_id,
        )[0]


def _respond(
    scope: Scope,
    request: Request,
    language: str = SOURCE_LANGUAGE,
    register: Register = "formal",
    intent: str | None = None,
    da_input_id: str | None = None,
) -> tuple[Json, Discretion | None]:
    """The UR Input, and how it was arrived at unless it is silent."""
    owner = scope.for_reader(None) if scope.reader else scope
    read = partial(_readings, scope, request)
    discretion = Discretion(scope.view(), owner.view(), request, read)
    book = phrasebook(discretion.open.scenario, language, register)
    response, sentences = compose(discretion, request.user)
    written = write_ur_input(request, response, book.say(*sentences), intent, da_input_id)
    if discretion.readings and (not discretion.directives or check(owner, written)):
        return written, discretion
    response, sentences = silence()
    return write_ur_input(request, response, book.say(*sentences), intent, da_input_id), None


def why_fragment(scope: Scope, id: str) -> Proof:
    """The proof of what was said; if nothing was, of the answer that this view gives."""
    scope.require_reality("the proofs of responses")
    request = request_in(id)
    scope.view().reasoner(request.scenario)  # It refuses a scenario that is not the reader's.
    view = scope.view()
    selection, journal = view.selection, scope.engine.journal
    position = selection.position
    if not selection.hypothetical:
        position = min(position, journal.position_at(request.time))
    pinned = Selection(journal, position, selection.hypothetical)
    then = scope.of_scenario(request.scenario).seeing(
        View(pinned, view.policy, scope.reader, request.time)
    )
    if discretion := _respond(then, request)[1]:
        reading = discretion.readings[0]
        then = then.seeing(then.view().screened(request.scenario, discretion.screen))
        if request.question is None:
            return Mind(then, reading.reply.mind).about(*reading.slot[:2]).why
    if answers := _answers(then, request):
        return answers[0].why
    return Mind(then, _frame(request.speaker)).about(request.target or "").why


def _answers(scope: Scope, request: Request) -> list[Answer]:
    """A target without a predicate stands for all that the source holds of it."""
    frame = _frame(request.speaker)
    if request.question is not None:
        return [Inquiry(scope, request.question, frame).answer()]
    subject = Vocabulary(scope).find(request.target or "")
    if subject is None:
        return []
    slots = scope.reasoner().minds.slots(subject, chain=frame)
    predicates = [request.predicate] if request.predicate else [p for _, p, q in slots if not q]
    return [Mind(scope, frame).about(subject, predicate) for predicate in predicates]


def _readings(scope: Scope, request: Request, view: View) -> list[Reading]:
    world, answers = scope.of_scenario(request.scenario).seeing(view), []
    # An error about a name or an event would tell the user what does and does not exist.
    with suppress(InputError):
        answers = _answers(world, request)
    question = None if request.question is None else read_question(request.question)
    return [_reading(world, answer, question, request.speaker) for answer in answers]


def _reading(
    scope: Scope, answer: Answer, question: Question | None, speaker: str | None
) -> Reading:
    asked, instant = answer.mind[len(_frame(speaker)) :], answer.asking.instant
    if question is None or question.act in _INTENTS:
        slots = question.slots if question else {}
        return Reading(
            reply=answer,
            asked=asked,
            instant=instant,
            is_past="when" in slots,
            by_containment="level" in slots,
        )
    answerer, claim = scope.reasoner().answerer, answer.asking.claim
    verdict: bool | None = answer.value in ("yes", "knows about it")
    if not asked:  # To hold no belief on a claim is not to deny it.
        sides = [(True, claim), (False, claim.negation())] if claim else []
        held = (yes for yes, side in sides if answerer.bearing_out(answer.mind, side, instant))
        verdict = next(held, None)
    return Reading(
        reply=answerer.reply(answer.mind, (answer.subject, answer.predicate, ""), instant),
        asked=asked,
        instant=instant,
        verdict=verdict,
        is_bare=verdict is not None and "topic" in question.slots,
        by_containment=True,
    )


def _frame(speaker: str | None) -> Chain:
    return (speaker,) if speaker else ()


def _intent_of(
    question: str | None, intent: str | None, target: str | None, predicate: str | None
) -> str:
    """Refuses what is wrong with a request whatever the world holds."""
    if (question is None) == (target is None) or (question is not None and predicate):
        fix = "Give either a question, or a `target` with an `intent` or a `predicate`."
        raise InputError("the request is not clear", fix=fix)
    if question is None:
        first = (intent or "").casefold().replace("_", " ").split()[:1]
        locates = predicate == LOCATED_IN or (not predicate and set(first) & set(_LOCATING))
        return "locate" if locates else "describe"
    if len(as_text(question, "question")) > MAX_NAME_LENGTH // 4:
        raise LimitError(f"is longer than {MAX_NAME_LENGTH // 4} characters", field="question")
    parsed = read_question(question)
    if len(parsed.slots.get("what", ())) > 1:
        raise InputError("asks about several things", field="question", fix="Ask about each.")
    return _INTENTS.get(parsed.act, "verify")
