"""The grammar of questions."""

from dataclasses import dataclass

from tom_graph.language.stories.clauses import with_times
from tom_graph.language.stories.forms import CLAIM, CONTAINS, DOES, IS, SENTENCES, THINKS, WITHIN
from tom_graph.language.stories.patterns import Form, Slots, match, unreadable
from tom_graph.language.stories.words import words_of
from tom_graph.values.errors import InputError

_WHERE = "(where|[in|at] (which|what) <level>)"
_WHAT_DAY = "(<time>|[on|at] (what|which) <unit>)"
_REALLY = "[really|actually|now|currently|still]"
_THINK = f"{_REALLY} {THINKS} [that]"
_TIME = f"({_REALLY} [now]|in reality|at the end|[at|(at|in) the] <when> [of the story|<rest>])"
_MIGHT = f"({DOES}|will|would)"
_KNOW = f"{_REALLY} (know|knows|knew)"
_LOOK = "[will|would] [first] (look|looks|looked|search|searches|searched) [first]"
_RETURNS = "when (she|he|they) (returns|return|comes back|come back)"
_YES_OR_NO = "[? answer yes or no]"

QUESTIONS = (
    Form(
        "where",
        "Where does Anne think Sally thinks the marble is?",
        f"{_WHERE} {_MIGHT} <mind> {_THINK} <what> {IS} [located|hidden] [in] {_TIME}",
    ),
    Form(
        "where",
        "Where will Sally look for the marble?",
        f"{_WHERE} {_MIGHT} <mind> {_LOOK} for <what> ({_TIME}|{_RETURNS})",
    ),
    Form(
        "where",
        "Where is the marble really?",
        f"{_WHERE} {IS} <what> [located|hidden] [in] {_TIME}",
    ),
    Form(
        "knows_about",
        "Does Bob know about the budget?",
        f"{DOES} <mind> {_KNOW} about <topic> {_YES_OR_NO}",
    ),
    Form(
        "thinks_knows_about",
        "What does Anne think about Bob's belief on the budget?",
        f"what {DOES} <mind> {THINKS} about <whom> belief (on|about) <topic>"
        r" [? \( knows about it / does not know about it \)]",
    ),
    Form(
        "what",
        "What does Carl think the meeting's day is?",
        f"what {_MIGHT} <mind> ({_THINK} (<what> {IS}|{IS} <what>)"
        f"|({THINKS}|know) about <what>) {_TIME}",
    ),
    Form(
        "contents",
        "What does Omar think is in the box?",
        f"what ({_MIGHT} <mind> {_THINK} ({IS} (in|inside) <holder>|<holder> (contains|contained))"
        f"|{IS} {_REALLY} (in|inside) <holder>|{DOES} <holder> {_REALLY} contain)",
    ),
    Form("what", "What is the meeting's day?", f"what {IS} <what> {_TIME}"),
    Form(
        "what",
        "What day does Bob think the meeting is?",
        f"{_WHAT_DAY} ({_MIGHT} <mind> {_THINK} <what> {IS}|{IS} <what>) [on|at] {_TIME}",
    ),
    Form(
        "knows_where",
        "Does Sally know where the marble is?",
        f"{DOES} <mind> {_KNOW} where <what> {IS} [now] {_YES_OR_NO}",
    ),
    Form(
        "knows_whether",
        "Does Anne think Sally knows whether the marble is in the box?",
        f"{DOES} <mind> {_KNOW} (whether|if) {CLAIM} {_YES_OR_NO}",
    ),
    Form(
        "believes",
        "Does Sally think the marble is in the basket?",
        f"{DOES} <mind> {_THINK} ({CLAIM}|{CONTAINS}) {_YES_OR_NO}",
    ),
    Form(
        "knows",
        "Does Anne know that the marble is in the box?",
        f"{DOES} <mind> {_KNOW} [that] ({CLAIM}|{CONTAINS}) {_YES_OR_NO}",
    ),
    Form(
        "believes",
        "Is the marble in the box?",
        f"{IS} <what> {_REALLY} {WITHIN} <holder> {_REALLY} {_YES_OR_NO}",
    ),
    Form(
        "knows_what",
        "Does Bob know Ann's role?",
        f"{DOES} <mind> {_KNOW} (what <what> {IS}|<what>) {_YES_OR_NO}",
    ),
    Form("believes", "Is the door open?", f"{IS} <what> {_REALLY} <word> [now] {_YES_OR_NO}"),
)


@dataclass(frozen=True)
class Question:
    act: str
    slots: Slots
    event: tuple[str, Slots] | None
    """The act and slots of the clause after "before" or "after"."""
    loose: bool
    """It could be read only with names that may have swallowed other words."""


def read_question(text: str) -> Question:
    if not isinstance(text, str):
        raise InputError("must be text", field="question", value=text)
    words = words_of(text)
    end = len(words)
    while end and words[end - 1] in ("?", ".", "!"):
        end -= 1
    words = words[:end]
    for loose in (False, True):
        if found := match(QUESTIONS, words, loose):
            act, slots = with_times(*found)
            return Question(act, _with_unit(slots), _event(slots), loose)
    if words and words[0].lower() == "who":
        raise InputError(
            "cannot read this question, as an answer is about one mind",
            value=text,
            fix='Ask of each, as in "Does Sally know where the marble is?", or use `who_knows`.',
        )
    raise unreadable("question", QUESTIONS, words)


def _with_unit(slots: Slots) -> Slots:
    """To ask what day the meeting is, is to ask for the meeting's day."""
    if "unit" not in slots:
        return slots
    unit = slots["unit"][0].name
    return slots | {"what": tuple(m._replace(name=f"{m.name}'s {unit}") for m in slots["what"])}


def _event(slots: Slots) -> tuple[str, Slots] | None:
    when = slots["when"][0].name if "when" in slots else ""
    words = tuple(mention.name for mention in slots.get("rest", ()))
    if when not in ("before", "after"):
        if words:
            raise unreadable("question", QUESTIONS, (when, *words))
        return None
    found = match(SENTENCES, words) or match(SENTENCES, words, loose=True)
    if found and not found[1].keys() & {"all", "quote"}:  # Only a story's reader fills these in.
        return found
    raise unreadable(f"event after {when!r}", SENTENCES, words)
