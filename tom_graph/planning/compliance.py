"""From the checks of directives to scores, `violation` conflicts and verdicts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from statistics import fmean

from msgspec import Struct
from msgspec.structs import replace

from tom_graph.engine.loading import CurrentStage, Source, story_items
from tom_graph.engine.scope import Scope, When
from tom_graph.engine.view import View
from tom_graph.engine.writing import raws_of, suppose
from tom_graph.events.tell import Tell
from tom_graph.findings import Conflict
from tom_graph.formats import results
from tom_graph.journal import filing
from tom_graph.journal.entries import Entry
from tom_graph.language.phrases import Phrases, phrasebook, sentence
from tom_graph.minds.clearance import Clearance
from tom_graph.minds.presence import scenes_of
from tom_graph.minds.scenario import Scenario
from tom_graph.minds.spellings import folded
from tom_graph.planning.attitudes import directives_in_force, members
from tom_graph.planning.directives import Check, Inspector, Violation, check_query, forbidding
from tom_graph.planning.states import BeliefState
from tom_graph.reasoning.conflicts import notes_of, reviews_of, stable_id, status_of
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.scenario_graph import query_scenario
from tom_graph.reasoning.sparql.pool import QueryError
from tom_graph.values.aims import Directive
from tom_graph.values.errors import AccessError, InputError, UnknownNameError
from tom_graph.values.items import Names
from tom_graph.values.meaning import Kinship, key_of, kinship, value_text
from tom_graph.values.names import REALITY
from tom_graph.values.terms import ConflictKind, ConflictType, Json, Proposition, Slot
from tom_graph.values.text import Person, Text
from tom_graph.values.time import Instant, just_before

_MOST_PAST_MOMENTS = 16
_CHANGING = ("must-know", "must-not-know", "must-agree")


class Situation:
    """One scenario at one instant, from which other items can be supposed."""

    def __init__(self, scope: Scope, key: str, at: When | None = None) -> None:
        self._scope = scope.of_scenario(key)
        self.reasoner = self._scope.reasoner()
        self.now = self.reasoner.instant(at)

    def what_if(self, items: Sequence[Json]) -> "Situation":
        other = self._scope.frozen()
        suppose(other, [("", item, None) for item in items])
        return Situation(other, self.reasoner.scenario.key)


class Permission(Struct, frozen=True):
    directives: list[str]
    """The ids of those that it would break."""
    why: str
    violations: list[Conflict] = []

    @property
    def allowed(self) -> bool:
        return not self.directives


def _ask(reasoner: Reasoner, now: Instant, text: str) -> bool:
    from pyoxigraph import QueryResultsFormat, parse_query_results

    with query_scenario(reasoner, now, text) as reply:
        if reply.form != "boolean":
            raise QueryError("must be an ASK query", field="query")
        return bool(parse_query_results(b"".join(reply.chunks), QueryResultsFormat.JSON))


class Compliance(Struct, frozen=True):
    """How far one directive is met: truthy if nothing breaks it."""

    id: str
    directive: Directive
    checks: list[tuple[Check, Conflict | None]]
    strangers: Names = ()
    """The names in it that no other item shows to be an agent's; perhaps they are misspelt."""

    @property
    def alignment(self) -> float:
        """From 0 to 1: the mean over the minds and subjects that it bears on."""
        return round(fmean([check.alignment for check, _ in self.checks] or [1]), 12)

    @property
    def violations(self) -> list[Conflict]:
        return [conflict for _, conflict in self.checks if conflict and conflict.current]

    def __bool__(self) -> bool:
        return not self.violations

    def as_json(self) -> Json:
        return results.object_of(self, results.Compliance)

    def __repr__(self) -> str:
        return f"<Compliance {self.id}: {self.directive.kind}, alignment {self.alignment:g}>"


class Verdict(Struct, frozen=True):
    """Whether some items could be added without breaking a directive: truthy if so."""

    violations: list[Conflict]
    """Those that they would cause."""

    @property
    def why(self) -> str:
        return " ".join(conflict.description for conflict in self.violations)

    def __bool__(self) -> bool:
        return not self.violations

    def as_json(self) -> Json:
        return results.object_of(self, results.Verdict)


def compliance(reasoner: Reasoner, now: Instant) -> list[Compliance]:
    """Of every directive in force."""
    scenario, found = reasoner.scenario, []
    for entry, directive in directives_in_force(scenario, now):
        if directive.kind == "ask":
            checks = [check_query(entry.id, directive, partial(_ask, reasoner, now))]
        else:
            inspector = Inspector(reasoner, entry, directive, now)
            checks = [check for slot in inspector.slots() for check in inspector.checks(slot)]
        pairs = [(check, _conflict(reasoner, directive, check)) for check in checks]
        named = members(scenario, directive.who, now) if directive.who else ()
        strangers = tuple(name for name in named if not scenario.is_agent(name))
        found.append(Compliance(entry.id, directive, pairs, strangers))
    return found


def past_violations(reasoner: Reasoner, now: Instant) -> Iterator[Conflict]:
    """Those that stood before each of the latest changes of a slot, the latest first."""
    for entry, directive in directives_in_force(reasoner.scenario, now):
        if directive.kind in _CHANGING:
            present = Inspector(reasoner, entry, directive, now)
            for slot in present.slots():
                for moment in _moments(reasoner, entry, present.members, slot, now):
                    for check in Inspector(reasoner, entry, directive, moment).checks(slot):
                        if check.breach:
                            gone = replace(check, breach=replace(check.breach, current=False))
                            yield from filter(None, [_conflict(reasoner, directive, gone)])


class Guard:
    """Tells what a change to a situation would break."""

    def __init__(self, situation: Situation) -> None:
        reasoner = situation.reasoner
        standing = compliance(reasoner, situation.now)
        self._known = {c.id: c.rests_on for each in standing for c in each.violations}
        self._supposed = len(reasoner.scenario.selection.hypothetical)

    def verdict(self, after: Situation) -> Verdict:
        """Against it are a new violation, a secret told again, and a query that cannot be run."""
        known, broken = self._known, []
        for each in compliance(after.reasoner, after.now):
            is_secret = each.directive.kind == "must-not-know"
            for check, conflict in each.checks:
                if check.breach and conflict and conflict.current:
                    is_retold = is_secret and known.get(conflict.id) != conflict.rests_on
                    if conflict.id not in known or is_retold or check.breach.undecided:
                        broken.append(_as_supposed(conflict))
            if is_secret and not any(conflict.rests_on[0] == each.id for conflict in broken):
                broken += self._slips(after, each.directive)
        return Verdict(broken)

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
                    yield from filter(None, [_conflict(reasoner, directive, check)])


def _moments(
    reasoner: Reasoner, entry: Entry, agents: list[str], slot: Slot, now: Instant
) -> list[Instant]:
    changes = {
        instant
        for chain in (REALITY, *((agent,) for agent in agents))
        for stance in reasoner.minds.timeline(chain, slot, now, entry.instant).stances
        for instant in (stance.start, stance.end)
        if entry.instant < instant <= now
    }
    return [just_before(each) for each in sorted(changes, reverse=True)[:_MOST_PAST_MOMENTS]]


def _conflict(reasoner: Reasoner, directive: Directive, check: Check) -> Conflict | None:
    breach, scenario = check.breach, reasoner.scenario
    if breach is None:
        return None
    assert directive.id
    id = stable_id(ConflictKind.VIOLATION, scenario.key, directive.id, check.slot, breach.identity)
    reviews = reviews_of(scenario, check.slot[0]).get(id, [])
    clause = Text("by the directive {id}, {claim}", id=directive.id, claim=breach.clause)
    if not breach.current:
        clause = Text("no longer so: {claim}", claim=clause)
    return Conflict(
        id,
        ConflictKind.VIOLATION,
        ConflictType.POLICY,
        status_of(breach.camps, reviews, current=breach.current),
        scenario.key,
        *check.slot[:2],
        breach.camps,
        phrasebook(scenario).say(sentence(clause)),
        notes_of(reviews),
        breach.current,
        (directive.id, *breach.rests_on),
    )


def permission_of_agent(view: View, utterances: list[Entry]) -> Permission:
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
        broken = {conflict.rests_on[0]: None for conflict in verdict.violations}
        return Permission(list(broken), verdict.why, verdict.violations)
    with scope.engine:
        after = scope.frozen()
        known = len(after.view().selection.hypothetical)
        new = suppose(after, raws_of(after, items))
        utterances = after.view().selection.hypothetical[known:]
        _refuse_doubtful_names(scope, after.view(), utterances, new)
        return permission_of_agent(after.view(), utterances)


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
