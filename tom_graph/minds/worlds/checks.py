"""What an item about variables must be, before it is tried against the possible worlds."""

from tom_graph.events.announce import Announce
from tom_graph.events.event import Event, refuse
from tom_graph.events.look import Look
from tom_graph.events.reveal import Reveal
from tom_graph.events.unlearn import Unlearn
from tom_graph.minds.declarations import Declarations
from tom_graph.minds.stance import is_weak
from tom_graph.values.errors import (
    ImpossibleEventError,
    InputError,
    LimitError,
    did_you_mean,
    shown,
)
from tom_graph.values.formulas import Formula, mentions_of
from tom_graph.values.items import Item
from tom_graph.values.limits import MAX_VARIABLE_VALUES
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot
from tom_graph.values.time import Instant
from tom_graph.values.variables import Law, Variable

_MOST_LISTED = 12


def check(item: Item, instant: Instant, declarations: Declarations) -> bool:
    """Raise `InputError` for a fault, and say whether the item changes the possible worlds."""
    if isinstance(item, Event) and not item.is_about_variables:
        return _check_ordinary(item, declarations)
    if declarations.openings and instant < declarations.openings[-1].instant:
        fix = "Add variables, laws, reveals and announcements in order of time."
        raise ImpossibleEventError("is earlier than the last of its kind", field="at", fix=fix)
    if isinstance(item, Variable):
        _check_variable(item, declarations)
        return False
    if isinstance(item, Event):
        _refuse_asides(item, "witnesses", "secretly", "distracted")
    if isinstance(item, Law | Announce):
        _check_formula(item.that, "that", declarations)
    elif isinstance(item, Reveal) and item.whether is not None:
        _check_formula(item.whether, "whether", declarations)
    elif isinstance(item, Reveal) and item.what:
        _require_variable(item.what.slot, "what", declarations)
    return True


def impossibility(item: Item) -> ImpossibleEventError:
    if isinstance(item, Event) and (fact := item.fact):
        return ImpossibleEventError(
            f"is not a value that {_named(fact.slot)} can have, after what has been added",
            field="object",
            value=fact.object,
            fix="A variable keeps its value. For what changes, declare one for each round.",
        )
    fix = "It must be true. For a claim that need not be, use `tell`."
    problem = "cannot be true, by the laws, announcements and values so far"
    return ImpossibleEventError(problem, field="that", fix=fix)


def _check_ordinary(event: Event, declarations: Declarations) -> bool:
    variables = declarations.variables
    if isinstance(event, Unlearn) and (event.subject, event.predicate, "") in variables:
        fix = "To undo a reveal, retract it."
        refuse("is a variable, of which nothing is forgotten", "subject", event.subject, fix)
    if isinstance(event, Look) and event.into in declarations.hiding_places():
        _refuse_asides(event, "secretly", "distracted")
    fact = event.fact
    if fact is None or fact.slot not in variables or is_weak(event, declarations.policy):
        return False
    _refuse_asides(event, "secretly", "distracted")
    _require_value(fact, "object", declarations)
    return True


def _check_variable(variable: Variable, declarations: Declarations) -> None:
    if len(variable.values) > MAX_VARIABLE_VALUES:
        raise LimitError(f"are more than the limit of {MAX_VARIABLE_VALUES:,}", field="values")
    earlier = declarations.variables.get(variable.slot)
    if earlier and earlier.options.keys() != variable.options.keys():
        fix = "Retract the first declaration, or narrow it with a law."
        problem = f"{_named(variable.slot)} is already a variable, with other values"
        raise InputError(problem, field="values", fix=fix)


def _check_formula(formula: Formula, field: str, declarations: Declarations) -> None:
    mentioned = mentions_of(formula)
    if not mentioned.slots:
        raise InputError("speaks of no variable", field=field)
    for slot in mentioned.slots:
        _require_variable(slot, field, declarations)
    for claim in mentioned.propositions:
        _require_value(claim, field, declarations)
    for name in declarations.groups.keys() & mentioned.agents:
        refuse("is a group", field, name, "A group can stand only in `common` and `pooled`.")
    for name in mentioned.minds:
        if name[0] == "#" and name not in declarations.groups:
            refuse("there is no such group", field, name, "Declare it, with its members, first.")


def _require_variable(slot: Slot, field: str, declarations: Declarations) -> None:
    if slot not in declarations.variables:
        nearest = did_you_mean(
            " ".join(slot[:2]), (" ".join(s[:2]) for s in declarations.variables)
        )
        fix = nearest or "Declare it first. For an ordinary matter, use `set` or `tell`."
        raise InputError(f"{_named(slot)} is no variable", field=field, fix=fix)


def _require_value(claim: Proposition, field: str, declarations: Declarations) -> None:
    options = declarations.variables[claim.slot].options
    if claim.key not in options:
        texts = [option.object_text for option in options.values()]
        listed = ", ".join(texts[:_MOST_LISTED] + ["…"] * (len(texts) > _MOST_LISTED))
        raise ImpossibleEventError(
            f"is not among the values of {_named(claim.slot)}",
            field=field,
            value=claim.object,
            fix=did_you_mean(claim.object_text, texts) or f"They are: {listed}.",
        )


def _refuse_asides(event: Event, *fields: str) -> None:
    for field in fields:
        if getattr(event, field) != (None if field == "witnesses" else ()):
            fix = "For what only some notice, use `reveal` with `noticed_by`."
            raise InputError("cannot be given for an event about variables", field=field, fix=fix)


def _named(slot: Slot) -> str:
    return f"the {'location' if slot[1] == LOCATED_IN else slot[1]} of {shown(slot[0])}"
