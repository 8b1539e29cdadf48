"""Whether some items could be added without breaking a directive."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.engine.loading import CurrentStage, Source, story_items
from tom_graph.engine.scope import Scope
from tom_graph.engine.view import View
from tom_graph.engine.writing import raws_of, suppose
from tom_graph.events.event import Event
from tom_graph.events.tell import Tell
from tom_graph.findings import Conflict
from tom_graph.formats import results
from tom_graph.journal import filing
from tom_graph.journal.entries import Entry
from tom_graph.language.phrases import Phrases
from tom_graph.minds.clearance import Clearance
from tom_graph.minds.presence import scenes_of
from tom_graph.minds.scenario import Scenario
from tom_graph.minds.spellings import folded
from tom_graph.planning.attitudes import directives_in_force, members
from tom_graph.planning.compliance import compliance, violation_of
from tom_graph.planning.directives import Check, Violation, forbidding
from tom_graph.planning.situations import Situation
from tom_graph.planning.states import BeliefState
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.aims import Directive
from tom_graph.values.errors import AccessError, InputError, UnknownNameError
from tom_graph.values.items import Names, Record
from tom_graph.values.meaning import Kinship, key_of, kinship, value_text
from tom_graph.values.names import REALITY
from tom_graph.values.terms import Json, Proposition
from tom_graph.values.text import Person, Text
from tom_graph.values.time import Instant


class Verdict(Struct, frozen=True):
    """Whether some items could be added without breaking a directive: truthy if so."""

    violations: list[Conflict]
    """Those that they would cause."""

    @property
    def allowed(self) -> bool:
        return not self.violations

    @property
    def directives(self) -> list[str]:
        """The ids of those that they would break."""
        return list(dict.fromkeys(conflict.rests_on[0] for conflict in self.violations))

    @property
    def why(self) -> str:
        return " ".join(conflict.description for conflict in self.violations)

    def __bool__(self) -> bool:
        return self.allowed

    def as_json(self) -> Json:
        return results.object_of(self, results.Verdict)


class Permission(Struct, frozen=True):
    directives: list[str]
    """The ids of those that it would break."""
    why: str
    violations: list[Conflict] = []

    @property
    def allowed(self) -> bool:
        return not self.directives


class Guard:
    """Tells what a change to a situation would break."""

    def __init__(self, situation: Situation) -> None:
        self._before = situation
        self._supposed = len(situation.reasoner.scenario.selection.hypothetical)
        self._known = cache(self._standing_violations)

    def verdict(self, after: Situation) -> Verdict:
        """Against it are a new violation, a secret told again, and a query that cannot be run."""
        subjects = self._subjects_of_new_lies(after)
        known, broken = self._known(subjects), []
        for each in compliance(after.reasoner, after.now, subjects):
            is_secret = each.directive.kind == "must-not-know"
            for check, conflict in each.checks:
                if check.breach and conflict and conflict.current:
                    is_retold = is_secret and known.get(conflict.id) != conflict.rests_on
                    if conflict.id not in known or is_retold or check.breach.undecided:
                        broken.append(_as_supposed(conflict))
            if is_secret and not any(conflict.rests_on[0] == each.id for conflict in broken):
                broken += self._slips(after, each.directive)
        return Verdict(broken)

    def _standing_violations(self, lied_about: frozenset[str] | None) -> dict[str, Names]:
        standing = compliance(self._before.reasoner, self._before.now, lied_about)
        return {c.id: c.rests_on for each in standing for c in each.violations}

    def _subjects_of_new_lies(self, after: Situation) -> frozenset[str] | None:
        """Items that leave the past as it was make no lie of an old claim on another subject.

        None stands for any subject.
        """
        before, scenario = self._before.reasoner.scenario, after.reasoner.scenario
        entries = scenario.selection.hypothetical[self._supposed :]
        if scenario.infers or scenario.declarations.variables:
            return None
        if not all(_only_goes_on(before, entry) for entry in entries):
            return None
        subjects = (filing.subject_of(scenario.selection.aliased(entry)) for entry in entries)
        return frozenset(filter(None, subjects))

    def _slips(self, after: Situation, directive: Directive) -> Iterator[Conflict]:
        """To say a secret gives it away, even as another's thought or to one who doubts it."""
        reasoner, scenario = after.reasoner, after.reasoner.scenario
        reality, phrases = BeliefState(reasoner, REALITY, after.now), Phrases(scenario)
        for entry in scenario.selection.hypothetical[self._supposed :]:
            tell = entry.item
            if not isinstance(tell, Tell) or tell.scenario != scenario.key:
                continue
            claim = tell.proposition
            secrets = (
                [directive.proposition]
                if directive.proposition
                else [
                    fact
                    for fact in reality.facts(directive.subject or "")
                    if directive.covers(fact.slot)
                ]
            )
            if not any(
                reality.normal(claim) == reality.normal(secret) or _gives_away(claim, secret)
                for secret in secrets
            ):
                continue
            for agent in members(scenario, directive.who, after.now):
                scenes = scenes_of(entry)
                if agent != tell.speaker and any(
                    s.perceived_by(agent, scenario.presence) for s in scenes
                ):
                    clause = Text(
                        "{who} must not hear that {claim}",
                        who=Person(agent),
                        claim=phrases.clause(claim),
                    )
                    check = Check((agent,), claim.slot, 0.0, Violation((agent, entry.id), clause))
                    yield from filter(None, [violation_of(reasoner, directive, check)])


def _permission_of_agent(view: View, utterances: list[Entry]) -> Permission:
    """From the directives and the speaker's own beliefs: what hearers know is not theirs to learn.

    The utterances have been supposed in the view.
    """
    reasons: dict[str, str] = {}
    for entry in utterances:
        tell = entry.item
        if not isinstance(tell, Tell):
            raise AccessError("A caller confined to an agent may check only a `tell`.")
        reasons |= _objections(view.reasoner(tell.scenario), entry, tell)
    return Permission(list(reasons), " ".join(dict.fromkeys(reasons.values())))


def _objections(reasoner: Reasoner, entry: Entry, tell: Tell) -> Iterator[tuple[str, str]]:
    scenario, now, claim = reasoner.scenario, entry.instant, tell.proposition
    hearers = members(scenario, tell.to or (), now)
    for hearer in hearers:
        for id in forbidding(reasoner, hearer, claim, now):
            yield id, "A hearer must not know this."
    for declared, directive in directives_in_force(scenario, now):
        if _keeps_from(scenario, directive, hearers, now):
            own = BeliefState(reasoner, (tell.speaker,), now).facts(directive.subject or "")
            secrets = [directive.proposition] if directive.proposition else own
            if any(directive.covers(each.slot) and _gives_away(claim, each) for each in secrets):
                yield declared.id, "A hearer must not know this."
        if (
            directive.kind == "must-not-deceive"
            and directive.covers(claim.slot)
            and tell.speaker in members(scenario, directive.who, now)
            and not set(hearers).isdisjoint(members(scenario, directive.to, now))
            and reasoner.minds.hearing.utterance(entry).is_lie
        ):
            yield declared.id, "The speaker must not deceive, and does not believe this."


def check(scope: Scope, items: "Source | None" = None, *, story: str | None = None) -> Verdict:
    scope.require_reality("directives")
    if (items is None) == (story is None):
        raise InputError("Give either items or `story`.")
    with scope.engine:
        after = scope.frozen()
        hypothetical = after.view().selection.hypothetical
        known = len(hypothetical)
        if items is None:
            new = suppose(after, story_items(story or "", "story", None, CurrentStage(after)))
        else:
            new = suppose(after, raws_of(after, items))
        _refuse_doubtful_names(scope, after.view(), hypothetical[known:], new)
        violations = []
        for key in {entry.item.scenario: None for entry in hypothetical[known:]}:
            violations += Guard(Situation(scope, key)).verdict(Situation(after, key)).violations
        return Verdict(violations)


def permission(scope: Scope, items: list[Json]) -> Permission:
    """As `check`, which a caller confined to an agent may not call."""
    if Clearance(scope.reader).sees_reality:
        verdict = check(scope, items)
        return Permission(verdict.directives, verdict.why, verdict.violations)
    with scope.engine:
        after = scope.frozen()
        known = len(after.view().selection.hypothetical)
        new = suppose(after, raws_of(after, items))
        utterances = after.view().selection.hypothetical[known:]
        _refuse_doubtful_names(scope, after.view(), utterances, new)
        return _permission_of_agent(after.view(), utterances)


def _only_goes_on(scenario: Scenario, entry: Entry) -> bool:
    item = entry.item
    is_plain_record = isinstance(item, Record) and not (item.social or item.valid_from)
    return (
        (isinstance(item, Event) or is_plain_record)
        and entry.instant > scenario.latest
        and not entry.retracts()
        and not (entry.staging and (entry.staging.whereabouts or entry.staging.members))
        and all(map(scenario.is_agent, entry.agents()))
    )


def _keeps_from(
    scenario: Scenario, directive: Directive, hearers: Iterable[str], now: Instant
) -> bool:
    is_secret = directive.kind == "must-not-know"
    return is_secret and not set(members(scenario, directive.who, now)).isdisjoint(hearers)


def _gives_away(claim: Proposition, secret: Proposition) -> bool:
    """It links the same two things, in whatever words: "the fridge contains the cake"."""

    def ends(each: Proposition) -> list[str]:
        return [key_of(folded(each.subject)), key_of(folded(each.object_text))]

    if claim.negated != secret.negated:
        return False
    is_alike = kinship(claim.key, secret.key) is Kinship.AGREE
    return (claim.subject == secret.subject and is_alike) or sorted(ends(claim)) == sorted(
        ends(secret)
    )


def _refuse_doubtful_names(
    scope: Scope, after: View, entries: list[Entry], new: Collection[str]
) -> None:
    """A name that nothing has used may stand for a secret, or for one who must not hear it."""
    for entry in entries:
        tell, key = entry.item, entry.item.scenario
        if not isinstance(tell, Tell):
            continue
        before, scenario = scope.view().reasoner(key).scenario, after.reasoner(key).scenario
        directives = [each for _, each in directives_in_force(scenario, entry.instant)]
        hearers = {
            agent for scene in scenes_of(entry) for agent in scene.present(scenario.presence)
        }
        doubts = {"to": tell.to or ()} if directives or before.is_empty else {}
        kept = [
            d
            for d in directives
            if _keeps_from(scenario, d, hearers - {tell.speaker}, entry.instant)
        ]
        if kept:
            doubts["subject"] = (tell.subject,)
        if any(each.covers(tell.proposition.slot) for each in kept):
            doubts["object"] = (value_text(tell.object),)
        introduced = {
            n
            for e in entries
            if not isinstance(e.item, Tell)
            for n in (*e.agents(), filing.subject_of(e))
        }
        for field, names in doubts.items():
            for name in names:
                if name in new and name not in introduced:
                    raise UnknownNameError(
                        "is a name that nothing has used, so it cannot be cleared",
                        field=field,
                        value=name,
                        fix="Use a known name, or first record who or what this one is.",
                    )


def _as_supposed(violation: Conflict) -> Conflict:
    """Nothing has happened yet."""
    said = violation.description.replace(", and does.", ", and would.")
    return replace(violation, description=said.replace(", and does not.", ", and would not."))
