"""The items that change the possible worlds, and what each does to the model."""

from functools import partial

from msgspec import Struct

from tom_graph.events.announce import Announce
from tom_graph.events.event import Event
from tom_graph.events.look import Look
from tom_graph.events.reveal import Reveal
from tom_graph.journal.entries import Entry
from tom_graph.minds.declarations import Declarations
from tom_graph.minds.worlds.model import Members, Model
from tom_graph.minds.worlds.pointers import Pointers
from tom_graph.values.formulas import mentions_of
from tom_graph.values.items import Item, Names
from tom_graph.values.time import Instant
from tom_graph.values.variables import Law, Variable


class Step(Struct, frozen=True, eq=False):
    entry: Entry
    instant: Instant
    """The entry's, unless it fixed a variable before that was declared."""
    model: Model
    """As it is afterwards."""
    shown_to: Names
    noticed_by: Names | None
    """Those in `shown_to` too. None stands for everybody."""

    def is_known_to(self, agent: str) -> bool:
        return self.noticed_by is None or agent in self.noticed_by


def members_at(declarations: Declarations, instant: Instant) -> Members:
    return partial(declarations.members_of, instant=instant)


def audience_of(item: Item, members: Members, witnesses: Names) -> tuple[Names, Names | None]:
    """Who sees the answer, and who notices. `witnesses` are those of an ordinary event."""
    if isinstance(item, Look):
        return tuple([a for a in witnesses if a in (item.only_viewers or witnesses)]), witnesses
    if isinstance(item, Reveal):
        return members(item.to), None if item.is_public else members(item.actors())
    return ((), None) if isinstance(item, Variable | Law | Announce) else (witnesses, witnesses)


def model_after(
    model: Model, item: Item, pointers: Pointers, members: Members, witnesses: Names = ()
) -> Model | None:
    """None if it speaks of what is no variable, as it may once a declaration is taken away."""
    if isinstance(item, Variable):
        is_new = item.slot not in model.variables
        return model.with_variable(item, pointers.targets(item.slot)) if is_new else None
    if isinstance(item, Law | Announce):
        return model.with_law(model.where(item.that, members)) if model.covers(item.that) else None
    audience = audience_of(item, members, witnesses)
    if isinstance(item, Look):
        slots = model.sought_in(item.into)
        questions = [model.variables[slot].tests[item.into] for slot in slots]
        return model.with_reveal(questions, slots, *audience) if slots else None
    if isinstance(item, Reveal) and item.whether is not None:
        if not model.covers(item.whether):
            return None
        question = model.where(item.whether, members)
        return model.with_reveal([question], mentions_of(item.whether).slots, *audience)
    assert isinstance(item, Event)
    matter = item.what if isinstance(item, Reveal) else item.fact
    if matter is None or (encoding := model.variables.get(matter.slot)) is None:
        return None
    if (fact := item.fact) is None:
        return model.with_reveal(encoding.bits, [matter.slot], *audience)
    test = encoding.tests.get(fact.key, model.diagrams.none)
    if fact.negated:
        return model.with_reveal([test], [fact.slot], *audience, fixed=~test)
    return model.with_reveal(encoding.bits, [fact.slot], *audience, fixed=test)


def is_about_knowledge(item: Item) -> bool:
    formula = item.that if isinstance(item, Law | Announce) else getattr(item, "whether", None)
    return formula is not None and bool(mentions_of(formula).minds)
