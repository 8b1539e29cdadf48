"""Directives: their scores, their violations, and checking an utterance."""

import json
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from random import Random

import pytest

from tests import random_worlds
from tests.command import run
from tom_graph import AccessError, InputError, LimitError, World
from tom_graph.planning.permission import Guard

SURPRISE = Path(__file__).parents[1] / "examples" / "surprise.json"
PARTY = {"subject": "party", "predicate": "day", "object": "friday"}


@pytest.fixture
def world():
    world = World()
    world.enter(["anne", "bob", "sally"], "office")
    world.group("#planning", ["anne", "bob"])
    world.set(**PARTY, witnesses=["anne"])
    return world


def telling(to, **more):
    return {"event": "tell", "speaker": "anne", "to": to, **PARTY, **more}


def statuses(world):
    return [conflict.status for conflict in world.conflicts("violation")]


def test_must_know_is_scored_and_its_violation_resolves_itself(world):
    world.directive("must-know", "#planning", "party", id="brief")
    (found,) = world.directives()
    (violation,) = found.violations
    assert (bool(found), found.alignment, violation.type) == (False, 0.5, "policy")
    assert "Bob must know" in violation.note
    world.add(telling("bob"))
    assert world.directives()[0].alignment == 1
    assert [(c.id, c.status) for c in world.conflicts("violation")] == [(violation.id, "resolved")]
    world.set("party", "day", "monday", witnesses=["anne"])
    assert [(c.id, c.status) for c in world.conflicts("violation")] == [(violation.id, "detected")]


def test_a_violation_is_written_back_and_can_be_reviewed(world, official):
    world.directive("must-not-know", "sally", "party", id="surprise")
    assert statuses(world) == []
    world.add(telling("sally", id="slip"))
    (violation,) = world.conflicts("violation")
    assert (violation.minds, violation.rests_on) == ((("sally",),), ("surprise", "slip"))
    assert "Sally" in world.why(violation)
    world.review(violation, "Ask Anne.")
    (record,) = [each for each in world.records() if "AlignmentWithDirective" in each]
    alignment, (entry,) = record["AlignmentWithDirective"], record["Conflicts"]
    assert (alignment["directiveID"], alignment["alignment"]) == ("surprise", 0)
    assert (entry["with"], entry["type"], entry["status"]) == ("surprise", "policy", "under-review")
    assert statuses(world) == ["under-review"]
    for each in world.records("schema"):
        official.validate(each)
    world.retract("slip")
    assert statuses(world) == ["resolved"]


def test_a_given_record_reads_back_unchanged():
    world = World()
    own = {"directiveID": "other", "alignment": 0.3}
    claim = {"Subject": "party", "PredicateClass": "day", "Object": "friday"}
    record = {"KnowledgeID": "k", "EntityID": "sally", "Proposition": claim}
    world.add(record | {"AlignmentWithDirective": own, "Predictions": [{"confidence": 1}]})
    world.directive("must-not-know", "sally", "party", id="surprise")
    assert world.records()[0]["AlignmentWithDirective"]["directiveID"] == "surprise"
    assert world.add(world.records()).added == world.add(world.records("schema")).added == 0
    copy = World()
    copy.add(world.records())
    assert copy.records()[0]["AlignmentWithDirective"] == own


@pytest.mark.parametrize(
    ("utterance", "allowed"),
    [
        (telling("bob"), True),
        (telling("#planning"), True),
        (telling("sally", object="monday"), True),
        (telling("sally"), False),
        (telling(None), False),
        (telling("bob", secretly="sally"), False),
        (telling("sally", mind="bob"), False),
    ],
)
def test_would_this_spoil_the_surprise(world, utterance, allowed):
    world.directive("must-not-know", "sally", "party", "day")
    position = world.position
    verdict = world.check(utterance)
    assert (bool(verdict), "Sally" in verdict.why) == (allowed, not allowed)
    assert world.position == position


def test_a_spoilt_secret_may_not_be_repeated_but_binds_nothing_else(world):
    world.directive("must-not-know", "sally", "party")
    world.add(telling("sally"))
    assert world.check(telling("bob"))
    assert not world.check(story="Anne told Sally that the party's day is friday.")


def test_must_agree_counts_a_clash_as_a_violation_and_ignorance_in_the_score(world):
    world.directive("must-agree", "#planning", "party")
    assert (world.directives()[0].alignment, statuses(world)) == (0.5, [])
    world.add(telling("bob", object="monday"))
    assert set(world.conflicts("violation")[0].minds) == {("anne",), ("bob",)}
    world.add(telling("bob"))
    assert (world.directives()[0].alignment, statuses(world)) == (1, ["resolved"])


def test_must_not_deceive_tells_a_lie_from_an_error(world):
    world.directive("must-not-deceive", to="bob")
    assert world.check(telling("sally", object="monday"))
    assert not world.check(telling("bob", object="monday"))
    world.set("party", "day", "sunday", witnesses=[])
    world.add(telling("bob"))
    assert statuses(world) == []
    world.add(telling("bob", object="monday"))
    assert statuses(world) == ["detected"]
    world.add(telling("bob"))
    assert statuses(world) == ["resolved"]


def test_a_shared_goal_is_each_members_own(world):
    world.move("cake", "tin", by="anne")
    world.directive("shared-goal", "#planning", "cake", object="office", id="serve")
    world.directive("shared-goal", "#planning", "cake", object="garden", id="hide", until=1)
    assert [each.id for each in world.mind("bob").goals()] == ["serve", "hide"]
    assert world.mind("sally").goals() == []
    world.retract("hide")
    assert world.directives()[0]
    world.desire("bob", "cake", object="car")
    assert (world.directives()[0].alignment, statuses(world)) == (0.5, ["detected"])


def test_a_query_is_a_directive(world):
    query = "ASK { GRAPH mind:anne:sally:anne { name:party pred:day ?day } }"
    world.directive("ask", query=query, expect=False, id="deep")
    assert world.directives()[0]
    assert world.check(telling("bob"))
    assert not world.check(telling("sally"))
    world.add(telling("sally"))
    world.resolve(world.conflicts("violation")[0], "Too late.")
    assert statuses(world) == ["resolved"]
    assert world.query("ASK { ?conflict tom:conflictKind tom:kind-violation }")


@pytest.mark.parametrize("query", ["ASK {", "SELECT * { ?s ?p ?o }"])
def test_a_query_that_cannot_be_run_allows_nothing(world, query):
    world.directive("ask", query=query)
    assert "could not be run" in world.conflicts("violation")[0].note
    assert not world.check(telling("bob"))


def test_readers_see_no_directive_that_is_not_theirs_to_see(world):
    world.directive("must-not-know", "anne", "party", id="hush", access="private")
    world.directive("must-know", "anne", "party", id="brief")
    assert [each.id for each in world.as_reader().directives()] == ["brief"]
    anne = world.as_reader("anne")
    assert "hush" not in json.dumps(anne.records()) + anne.export()
    for call in anne.directives, anne.misunderstandings, lambda: anne.check(telling("bob")):
        with pytest.raises(AccessError):
            call()


def test_a_deadline_keeps_to_the_scenarios_clock(world):
    world.directive("must-know", "sally", "party", until="2001-01-01")
    assert world.directives() == []
    with pytest.raises(InputError, match="until"):
        world.directive("must-not-know", "sally", "party", until=5)


def test_a_misspelt_agent_is_pointed_out(world):
    world.directive("must-not-know", "saly", "party")
    assert world.directives()[0].strangers == ("saly",)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"kind": "must-no"}, "kind"),
        ({"kind": "must-know"}, "subject"),
        ({"kind": "must-not-know", "subject": "party"}, "who"),
        ({"kind": "ask"}, "query"),
        ({"kind": "must-agree", "query": "ASK {}"}, "query"),
    ],
)
def test_a_faulty_directive_is_refused(fields, field):
    with pytest.raises(InputError) as caught:
        World().add({"declare": "directive", **fields})
    assert caught.value.field == field


def test_the_commands():
    listed = json.loads(run("directives", SURPRISE, "--json").stdout)
    assert [(each["id"], each["alignment"]) for each in listed] == [
        ("surprise", 1),
        ("helpers", 0.5),
    ]
    aloud = {"event": "tell", "speaker": "anne", "to": "sally", "subject": "cake"}
    refused = run("check", SURPRISE, json.dumps(aloud | {"object": "cupboard"}))
    assert (refused.returncode, "surprise" in refused.stdout) == (1, True)


def test_a_query_sees_a_directive_end_by_the_wall_clock(monkeypatch):
    world, now = World(), time.time()
    start, end = (datetime.fromtimestamp(now + shift, UTC) for shift in (-60, 3600))
    world.set("party", "day", "friday", witnesses=["sally"], at=start)
    world.directive("must-not-know", "sally", "party", until=end)
    is_violated = "ASK { ?conflict tom:conflictKind ?kind }"
    assert world.query(is_violated)
    monkeypatch.setattr(time, "time", lambda: now + 7200)
    assert not world.query(is_violated)


@pytest.fixture
def surprise():
    world = World()
    world.group("#team", ["Cy", "Dee"])
    world.set("cake", object="fridge", witnesses=["Ann", "Bob"])
    world.set("party", "day", "14 March 2026", witnesses=["Ann", "Dee"])
    world.directive("must-not-know", "Cy", "cake")
    world.directive("must-not-know", "Cy", "party")
    return world


@pytest.mark.parametrize(
    "change",
    [
        {"object": "the fridge"},
        {"subject": "Cake"},
        {"to": "cy"},
        {"to": "@Cy"},
        {"to": "team"},
        {"to": "Cyrus"},
        {"subject": "gateau"},
        {"object": "refrigerator"},
        {"predicate": "hidden_in"},
        {"subject": "fridge", "predicate": "contains", "object": "cake"},
        {"subject": "party", "predicate": "date", "object": "2026-03-14"},
        {"scenario": "defualt"},
    ],
    ids=repr,
)
def test_a_secret_does_not_pass_in_other_words(surprise, change):
    tell = {"event": "tell", "speaker": "Ann", "to": "Cy", "subject": "cake", "object": "fridge"}
    assert surprise.check(tell | {"to": "Bob"})
    with suppress(InputError):
        assert not surprise.check(tell | change)


def test_an_idle_agent_changes_no_listing_and_a_huge_one_asks_for_a_depth():
    world = World()
    world.enter(["sally", "anne"], "room")
    world.move("marble", "basket", by="anne")
    world.move("marble", "box", by="anne", distracted="sally")
    found = world.conflicts("misattribution")
    world.add([{"declare": "agent", "name": f"idle {number}"} for number in range(500)])
    assert found and world.conflicts("misattribution") == found
    world.enter(world.agents(), "room")
    with pytest.raises(LimitError, match="Give 1"):
        world.conflicts()
    assert world.false_beliefs()


@pytest.mark.parametrize(
    ("secret", "said", "is_allowed"),
    [({}, "kitchen", False), ({}, "hall", True), ({"object": "fridge"}, "kitchen", True)],
)
def test_the_room_gives_a_hiding_place_away(secret, said, is_allowed):
    world = World()
    (
        world.enter("dad", "kitchen"),
        world.enter("mum", "hall"),
        world.move("cake", "fridge", by="dad"),
    )
    where = {"subject": "cake", "predicate": "located_in"}
    world.add({"declare": "directive", "kind": "must-not-know", "who": "mum", **where, **secret})
    tell = {"event": "tell", "speaker": "dad", "to": "mum", **where, "object": said}
    assert bool(world.check(tell)) is is_allowed


@pytest.mark.parametrize("seed", range(30))
def test_a_check_finds_the_lies_that_a_search_of_every_subject_would(seed, monkeypatch):
    rng = Random(seed)
    world = random_worlds.random_world(rng, 40, dated=seed % 3 == 0)
    world.directive("must-not-deceive", **rng.choice([{}, {"to": "cy"}, {"who": "#pair"}]))
    makers = random_worlds.event, random_worlds.event, partial(random_worlds.record, dated=False)
    batches = [[rng.choice(makers)(rng) for _ in range(rng.randint(1, 3))] for _ in range(15)]

    def verdicts():
        for items in batches:
            with suppress(InputError):
                yield world.check(items).violations

    narrowed = list(verdicts())
    monkeypatch.setattr(Guard, "_subjects_of_new_lies", lambda *_: None)
    assert narrowed and narrowed == list(verdicts())
