"""Settles what clauses leave to their neighbours: pronouns, possessives and "this"."""

from collections.abc import Iterable
from itertools import groupby

from tom_graph.language.stories.clauses import QUALIFYING, Clause
from tom_graph.language.stories.names import AGENT_PRONOUNS, POSSESSIVES, THING_PRONOUNS, Mention
from tom_graph.language.stories.patterns import Mentions
from tom_graph.values.errors import InputError

_THING_SLOTS = ("what", "source", "holder")
_REPORTS = ("tell", "think")


def resolved(clauses: Iterable[Clause]) -> list[Clause]:
    """The clauses with a name for every pronoun, and each qualifier inside its event."""
    referents = _Referents()
    story: list[Clause] = []
    for _, group in groupby(clauses, lambda clause: clause.sentence):
        sentence = list(group)
        for clause in sentence:
            referents.fill(clause)
        for clause in sentence:
            if clause.act not in QUALIFYING:
                _append(story, clause)
        for clause in sentence:
            if clause.act in QUALIFYING:
                _qualify(story, clause)
    return story


def _append(story: list[Clause], clause: Clause) -> None:
    """Taking a thing and putting it somewhere, in one sentence, is one move."""
    if story and (story[-1].act, clause.act) == ("take", "move"):
        taken = story[-1]
        if taken.sentence == clause.sentence and all(
            taken.names(slot) == clause.names(slot) for slot in ("who", "what")
        ):
            clause.slots = story.pop().slots | clause.slots
    story.append(clause)


def _qualify(story: list[Clause], qualifier: Clause) -> None:
    """A qualifier covers what the last actor did in the latest sentence."""
    if not story:
        raise InputError(
            "no event comes before this sentence",
            fix="Put it just after the event that it is about.",
            where=qualifier.where,
        )
    for clause in reversed(story):
        if (clause.sentence, clause.names("who")) != (story[-1].sentence, story[-1].names("who")):
            break
        clause.qualifiers.append(qualifier)


def _proper(mentions: Mentions) -> Mentions:
    return tuple(one for one in mentions if not (one.article or one.name.islower()))


class _Referents:
    def __init__(self) -> None:
        self._agents: Mentions = ()
        self._things: Mentions = ()
        self._holder: Mentions = ()
        self._pronoun_of: dict[str, str] = {}
        self._owner_of: dict[str, str] = {}
        self._owned: dict[str, dict[str, str]] = {}
        """For "basket", the names like "Sally's basket", by owner."""

    def fill(self, clause: Clause) -> None:
        slots = clause.slots
        for slot, mentions in slots.items():
            slots[slot] = tuple(
                named for mention in mentions for named in self._named(clause, slot, mention)
            )
        people = slots.get("who", ())
        if clause.act == "state":
            people = _proper(slots["what"])
        if people:
            of_others = clause.act == "think" and ("mind" in slots or _proper(slots["what"]))
            self._agents = () if "whom" in slots or of_others else people
        elif "all" in slots:
            self._agents = ()
        if things := slots.get("what") or slots.get("holder"):
            self._things = self._things if things == people else things
            self._holder = slots.get("holder") or things

    def _named(self, clause: Clause, slot: str, mention: Mention) -> Mentions:
        if mention.name in AGENT_PRONOUNS:
            found = (
                self._people(mention.name) if clause.act not in _REPORTS or slot == "who" else ()
            )
        elif mention.name in THING_PRONOUNS:
            found = self._things if slot == "what" else self._holder if slot in _THING_SLOTS else ()
            found = found if mention.name == "them" or len(found) == 1 else ()
        elif mention.article in POSSESSIVES and clause.act == "think" and "mind" in clause.slots:
            raise InputError(
                f"it is not clear whose {mention.name} this is",
                fix="Write the name.",
                where=clause.where,
            )
        elif slot in _THING_SLOTS:
            return (mention._replace(name=self._possession(clause, mention)),)
        else:
            return (mention,)
        if not found:
            raise InputError(
                f"it is not clear what {mention.name!r} stands for",
                fix="Write the name.",
                where=clause.where,
            )
        return found

    def _people(self, pronoun: str) -> Mentions:
        if pronoun == "they":
            return self._agents if len(self._agents) > 1 else ()
        if len(self._agents) != 1:
            return ()
        fits = self._pronoun_of.setdefault(self._agents[0].name, pronoun) == pronoun
        return self._agents if fits else ()

    def _possession(self, clause: Clause, mention: Mention) -> str:
        """One name for "her basket", "Sally's basket" and "the basket": the first one used."""
        owner, _, thing = mention.name.partition("'s ")
        if thing:
            if self._owner_of.get(thing) == owner:
                return thing
            self._owned.setdefault(thing, {})[owner] = mention.name
            return mention.name
        thing, owned = mention.name, self._owned.get(mention.name, {})
        if (mention.article in POSSESSIVES or clause.act == "have") and "who" in clause.slots:
            owner = clause.name("who")
            if owner in owned:
                return owned[owner]
            claims = clause.act == "have" or mention in clause.slots.get("holder", ())
            if self._owner_of.setdefault(thing, owner) != owner and claims:
                raise InputError(
                    f"{self._owner_of[thing]} and {owner} both have a {thing}",
                    fix=f'If there are two, call this one "{owner}\'s {thing}"; '
                    f'if not, "the {thing}".',
                    where=clause.where,
                )
        elif mention.article == "the" and len(owned) == 1 and thing not in self._owner_of:
            return next(iter(owned.values()))
        return thing
