"""A question in any words, as one of ours. The model never sees or gives the answer."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from tom_graph.engine.scope import Scope
from tom_graph.language.stories.questions import QUESTIONS
from tom_graph.prose.models import LanguageModel, ModelChoice
from tom_graph.prose.names import known_names
from tom_graph.prose.passages import text_within
from tom_graph.prose.prompts import question_task
from tom_graph.questions.answers import Answer
from tom_graph.values.errors import InputError, UnknownNameError
from tom_graph.values.limits import MAX_PASSAGE_LENGTH
from tom_graph.values.terms import LOCATED_IN, Json


def ask_freely(
    scope: Scope, question: str, choice: ModelChoice, answer: Callable[[str], Answer]
) -> Answer:
    """`answer` takes one of our questions."""
    if not text_within(question, MAX_PASSAGE_LENGTH, "question").strip():
        raise InputError("must not be empty", field="question")
    model, known = LanguageModel(scope, choice), known_names(scope, question)
    with suppress(InputError):
        if _is_about_something_known(direct := answer(question), known):
            return direct

    unknown_names: list[UnknownNameError] = []

    def answered(reply: Json) -> Answer | None:
        ours = reply["question"]
        try:
            return None if ours is None else replace(answer(ours), read_as=ours)
        except UnknownNameError as error:
            unknown_names.append(error)
            raise

    task = question_task([form.example for form in QUESTIONS])
    if found := model.read(task, question, known, answered):
        return found
    if unknown_names:  # That is why the model gave up.
        raise unknown_names[0]
    fix = "Ask where or what something is, or what somebody thinks or knows of that."
    raise InputError("is none that a world can answer", field="question", value=question, fix=fix)


def _is_about_something_known(answer: Answer, known: Json) -> bool:
    """If not, the grammar may have taken free words for a name."""
    if answer.predicate == LOCATED_IN:
        return any(answer.subject in names for names in known.values())
    return answer.predicate in known.get("subjects", {}).get(answer.subject, ())
