"""The means that a plan about variables has to do without."""

from tom_graph.events.reveal import Reveal
from tom_graph.minds.declarations import Declarations
from tom_graph.planning.influence.acts import Means
from tom_graph.planning.influence.task import Terms
from tom_graph.values.aims import ACTOR, Action
from tom_graph.values.errors import InputError
from tom_graph.values.formulas import mentions_of
from tom_graph.values.variables import holders_among


def refuse_entangled_means(declarations: Declarations, terms: Terms) -> None:
    """The search takes an act to bear only on what it shows, but laws carry a value further."""
    _refuse_fixing(declarations, terms)
    _refuse_looks(declarations, terms)


def _refuse_fixing(declarations: Declarations, terms: Terms) -> None:
    for _, action in declarations.declared(Action):
        for effect in action.effects if action.name in terms.means else ():
            subjects = {s for s, name, _ in declarations.variables if name == effect.predicate}
            if effect.subject == ACTOR:
                subjects &= set(terms.actors)
            elif not effect.subject.startswith("?"):
                subjects &= {effect.subject}
            if subjects:
                raise InputError(
                    f"cannot plan with {action.name!r}, which may fix the value of a variable",
                    field="means",
                    fix="Leave it out of `means`, and try it with `what_if`.",
                )


def _refuse_looks(declarations: Declarations, terms: Terms) -> None:
    if not {Means.LOOK, Means.PEEK} & terms.means:
        return
    for item in (entry.item for entry in declarations.openings):
        tie = item.whether if isinstance(item, Reveal) else getattr(item, "that", None)
        slots = () if tie is None else mentions_of(tie).slots
        tied = filter(None, map(declarations.variables.get, slots if slots[1:] else ()))
        if any(declarations.containers.keys() & holders_among(each.options) for each in tied):
            raise InputError(
                "cannot plan with looks, as a look at one of these variables may settle another",
                field="means",
                fix="Leave `look` and `peek` out of `means`, and try them with `what_if`.",
            )
