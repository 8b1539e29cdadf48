"""How a mind worked something out about a variable, in sentences that a player could follow."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from tom_graph.events.announce import Announce
from tom_graph.events.event import Event
from tom_graph.events.look import Look
from tom_graph.events.reveal import Reveal
from tom_graph.journal.entries import Entry
from tom_graph.language.phrases import Phrases, framed
from tom_graph.minds.scenario import Scenario
from tom_graph.minds.stance import Ground
from tom_graph.values.formulas import Formula, mentions_of
from tom_graph.values.names import Chain
from tom_graph.values.terms import Proposition, Slot
from tom_graph.values.text import Person, Text
from tom_graph.values.time import Instant
from tom_graph.values.variables import Law, Variable

if TYPE_CHECKING:
    from tom_graph.minds.worlds.diagrams import Worlds
    from tom_graph.minds.worlds.possibilities import Worldline
    from tom_graph.minds.worlds.premises import PremiseSearch
    from tom_graph.minds.worlds.steps import Step

_MOST_ELIMINATIONS = 8
_MOST_PREMISES = 40
_MOST_VALUES = 6


class Argument(NamedTuple):
    text: Text
    entry: Entry
    because: "tuple[Argument, ...]" = ()
    is_lemma: bool = False


class Deductions:
    """For one proof, in which no premise is told twice to one mind."""

    def __init__(self, scenario: Scenario, phrases: Phrases, use: Callable[[Entry], None]) -> None:
        self._scenario = scenario
        self._phrases = phrases
        self._use = use
        self._told: set[tuple[Chain, int]] = set()

    def words(self, chain: Chain, ground: Ground, is_argued: bool) -> Text:
        """Without an argument before it, it names the event that settled the matter."""
        claim = ground.proposition if ground.belief else ground.proposition.negation()
        item = ground.entry.item
        if _was_shown(chain, ground.entry, ground.proposition):
            return self._found_out(chain, self._phrases.clause(claim))
        text = _conclusion(chain, self._phrases.clause(claim))
        if is_argued or not isinstance(item, Event):
            return text
        return Text("when {event}, {seen}", event=item.words(self._phrases), seen=text)

    def behind(self, chain: Chain, ground: Ground) -> list[Argument]:
        """A value that is left over is argued by how each of the others fell away."""
        claim = ground.proposition
        self._use_declarations((claim.slot,))
        if _was_shown(chain, ground.entry, ground.proposition):
            return []
        with self._scenario.possibilities.until(ground.start) as line:
            assert line
            encoding, changes = line.model.variables[claim.slot], line.narrowings(chain, claim.slot)
            search, test = _search(line, chain), encoding.tests[claim.key]
            if claim.negated or not ground.belief:
                return self._reasons(chain, search, test)
            is_stepwise = len(chain) < 2 and 1 < len(changes) <= _MOST_ELIMINATIONS
            if not is_stepwise or search.sole_reason(~test):
                return self._reasons(chain, search, ~test)
            lemmas = []
            for change in changes:
                gone = [key for key in change.before if key not in change.left]
                if not gone or claim.key not in change.left:
                    return self._reasons(chain, search, ~test)
                doubt = line.model.diagrams.any_of([encoding.tests[key] for key in gone])
                earlier = _search(line, chain, change.index_of_step + 1)
                because = self._reasons(chain, earlier, doubt)
                claims = [encoding.options[key] for key in gone]
                if len(because) == len(gone) == 1 and _was_shown(
                    chain, because[0].entry, claims[0]
                ):
                    lemmas += because
                    continue
                text = _conclusion(chain, self._listed([each.negation() for each in claims]))
                entry = because[-1].entry if because else ground.entry
                lemmas.append(Argument(text, entry, tuple(because), True))
            return lemmas

    def of_formula(self, chain: Chain, formula: Formula, instant: Instant) -> list[Argument]:
        """Why it holds in all of a mind's worlds."""
        self._use_declarations(mentions_of(formula).slots)
        with self._scenario.possibilities.until(instant) as line:
            assert line
            doubt = ~line.where(formula)
            if not mentions_of(formula).minds:
                return self._reasons(chain, _search(line, chain), doubt)
            # What somebody knows rests on what they were shown, and on what is public.
            mentioned = mentions_of(formula)
            slots, agents = set(mentioned.slots), set(line.members(mentioned.minds))
            steps = [
                step
                for step in line.steps
                if all(map(step.is_known_to, chain))
                and not slots.isdisjoint(_slots_of(step))
                and (isinstance(step.entry.item, Law | Announce) or agents & {*step.shown_to})
            ]
            return self._told_once(chain, _search(line, chain), steps)

    def _reasons(self, chain: Chain, search: "PremiseSearch", doubt: "Worlds") -> list[Argument]:
        steps = search.ruling_out(doubt)
        reasons = self._told_once(chain, search, steps)
        if len(reasons) > 1 and search.is_surprised:
            text = Text("all this could be so only if a reveal had gone unnoticed")
            reasons.append(Argument(text, steps[-1].entry, (), True))
        return reasons

    def _told_once(
        self, chain: Chain, search: "PremiseSearch", steps: "list[Step]"
    ) -> list[Argument]:
        fresh = [step for step in steps if (chain, step.entry.seq) not in self._told]
        for step in fresh:
            self._told.add((chain, step.entry.seq))
            self._use(step.entry)
            self._use_declarations(_slots_of(step))
        return [self._argument(chain, search, step) for step in fresh[-_MOST_PREMISES:]]

    def _argument(self, chain: Chain, search: "PremiseSearch", step: "Step") -> Argument:
        """What a mind takes somebody to have been shown rests on what it knows itself."""
        because = []
        if len(chain) > 1 and chain[-1] in step.shown_to:
            because = self._reasons(chain[:-1], search.outwards(), ~search.answer_of(step))
        return Argument(self._premise(chain, search, step), step.entry, tuple(because))

    def _premise(self, chain: Chain, search: "PremiseSearch", step: "Step") -> Text:
        item, phrases = step.entry.item, self._phrases
        if isinstance(item, Law):
            return Text("by the rules, {claim}", claim=phrases.formula(item.that))
        assert isinstance(item, Event)
        if not (chain and chain[-1] in step.shown_to):
            return item.words(phrases)
        if isinstance(item, Look):
            return self._seen_inside(chain, search, step, item)
        if not isinstance(item, Reveal):
            return item.words_of_witness(Person(chain[-1]), phrases)
        answer, outer = None, search.outer
        if item.what:
            encoding = step.model.variables[item.what.slot]
            if len(keys := encoding.keys_in(outer)) == 1:
                answer = phrases.clause(encoding.options[keys[0]])
        elif item.whether is not None and (said := step.model.answer_in(outer)) is not None:
            answer = phrases.formula(item.whether if said else ~item.whether)
        return self._found_out(chain, answer) if answer else item.words(phrases)

    def _seen_inside(self, chain: Chain, search: "PremiseSearch", step: "Step", look: Look) -> Text:
        claims, happening = [], look.words(self._phrases)
        for encoding in map(step.model.variables.__getitem__, _slots_of(step)):
            left, claim = encoding.keys_in(search.outer), encoding.options[look.into]
            if left == [look.into] or look.into not in left:
                claims.append(claim if look.into in left else claim.negation())
        if not claims:
            return happening
        seen = self._found_out(chain, self._listed(claims))
        return Text("when {event}, {seen}", event=happening, seen=seen)

    def _found_out(self, chain: Chain, claim: Text) -> Text:
        who = Person(chain[-1])
        return framed(chain[:-1], Text("{who} found out that {claim}", who=who, claim=claim))

    def _listed(self, claims: list[Proposition]) -> Text:
        text = self._phrases.clauses(claims[:_MOST_VALUES])
        if len(claims) > _MOST_VALUES:
            return Text("{claim} (and {count} more)", claim=text, count=len(claims) - _MOST_VALUES)
        return text

    def _use_declarations(self, slots: tuple[Slot, ...]) -> None:
        for entry, variable in self._scenario.declarations.declared(Variable):
            if variable.slot in slots:
                self._use(entry)


def _search(line: "Worldline", chain: Chain, count: int | None = None) -> "PremiseSearch":
    from tom_graph.minds.worlds.premises import PremiseSearch  # It loads OxiDD.

    return PremiseSearch(line.steps[:count], chain)


def _was_shown(chain: Chain, entry: Entry, claim: Proposition) -> bool:
    """Whether it is the very answer that the mind's last agent was given."""
    item = entry.item
    if not (chain and isinstance(item, Reveal) and chain[-1] in item.to):
        return False
    asked = None if item.whether is None else item.whether.proposition
    return item.is_about(claim.slot) and (asked is None or asked.key == claim.key)


def _conclusion(chain: Chain, claim: Text) -> Text:
    if not chain:
        return Text("it follows that {claim}", claim=claim)
    who = Person(chain[-1])
    return framed(chain[:-1], Text("{who} could work out that {claim}", who=who, claim=claim))


def _slots_of(step: "Step") -> tuple[Slot, ...]:
    item = step.entry.item
    if isinstance(item, Look):
        return tuple(step.model.sought_in(item.into))
    if isinstance(item, Reveal) and item.what:
        return (item.what.slot,)
    if claim := step.entry.proposition():
        return (claim.slot,)
    formula = item.whether if isinstance(item, Reveal) else getattr(item, "that", None)
    return () if formula is None else mentions_of(formula).slots
