"""Why, and why not."""

import json
import random

import pytest
from rdflib import PROV, RDFS, Literal

from tests.command import run
from tests.random_worlds import AGENTS, SLOTS, all_answers, chains, claim, random_world
from tests.test_ontologies import ZOO
from tom_graph import InputError, StoreError, UnknownNameError, World

SALLY = (
    "Sally saw the marble put in the basket. Sally had left when Anne moved the marble to the box."
)


def room():
    world = World()
    world.enter(["sally", "anne"], "room", id="in")
    world.move("marble", "basket", by="sally", id="put")
    return world


@pytest.fixture
def world():
    world = room()
    world.leave("sally", id="out")
    world.move("marble", "box", by="anne", id="moved")
    return world


def record(id, who, value, **fields):
    proposition = {"Subject": "meeting", "PredicateClass": "day", "Object": value}
    return {"KnowledgeID": id, "EntityID": who, "Proposition": proposition, **fields}


def replayed(proof):
    world = World()
    world.add(json.loads(json.dumps(proof.items)))
    return world


def test_a_false_belief_names_what_was_seen_what_was_missed_and_the_rule(world):
    why = world.mind("sally").about("marble").why
    assert str(why).startswith(SALLY)
    assert why.evidence == ("put", "out", "moved")
    assert (why.rule, why.row) == ("queries/rules/40-status.rq", 3)
    assert [(step.item, step.how) for step in why.missed] == [("moved", "had-left")]
    assert why.tree().splitlines()[-1].startswith("└─ Sally had left")
    assert why.as_json()["tree"]["because"][1]["how"] == "had-left"
    assert why.explanations() == [
        {"text": str(why), "method": "causal", "evidenceRef": ["put", "out", "moved"]}
    ]


def test_a_proof_is_of_the_journal_as_it_was_when_the_question_was_asked(world):
    answer = world.mind("sally").about("marble")
    before = str(answer.why)
    world.retract("moved")
    world.enter("sally", "room")
    assert str(answer.why) == before
    assert replayed(answer.why).mind("sally").about("marble").status == "false-belief"


@pytest.mark.parametrize(
    ("events", "chain", "how"),
    [
        (
            [{"event": "move", "what": "marble", "to": "box", "distracted": "sally"}],
            ["sally"],
            "distracted",
        ),
        (
            [{"event": "move", "what": "marble", "to": "box", "witnesses": "anne"}],
            ["sally"],
            "not-a-witness",
        ),
        ([{"declare": "agent", "name": "bob"}], ["bob"], "elsewhere"),
        (
            [
                {"event": "leave", "who": "sally"},
                {"event": "move", "what": "marble", "to": "box", "secretly": "sally"},
            ],
            ["anne", "sally"],
            "unseen-watcher",
        ),
        (
            [{"event": "tell", "speaker": "anne", "subject": "marble", "object": "box"}],
            ["sally"],
            None,
        ),
    ],
)
def test_the_ways_of_missing_an_event(events, chain, how):
    world = room()
    world.add(events)
    why = world.mind(*chain).believes("marble", "located_in", "box").why
    assert [step.how for step in why.missed] == [how or "saw-better"]


@pytest.mark.parametrize(
    ("options", "hearers", "chain", "how"),
    [
        ({}, ["bob"], ["sally"], "not-a-hearer"),
        ({"default_trust": 0.2}, ["sally"], ["sally"], "distrusted"),
        ({"testimony": "pairwise"}, ["sally", "bob"], ["sally", "bob"], "pairwise"),
    ],
)
def test_the_ways_of_missing_a_claim(options, hearers, chain, how):
    world = World(**options)
    world.agent("sally")
    world.tell("anne", "meeting", "day", "friday", to=hearers, id="claim")
    why = world.mind(*chain).about("meeting").why
    assert [(step.item, step.how) for step in why.missed] == [("claim", how)]
    assert replayed(why).mind(*chain).about("meeting").status == "unknown"


def test_being_right_by_luck_is_told_apart_from_knowing(world):
    world.move("marble", "basket", by="anne")
    why = world.mind("sally").about("marble").why
    assert str(why).startswith(SALLY)
    assert "only by luck" in str(why)


def test_a_belief_by_containment_says_where_the_container_stood():
    world = room()
    why = world.mind("anne").believes("marble", "located_in", "room").why
    assert "Anne saw that the basket was in the room" in str(why)
    assert str(why).endswith("So Anne knows that the marble is in the room.")
    assert "The basket was in the room" in str(world.ask("Which room is the marble in?").why)


def test_a_claim_is_traced_through_two_thousand_mouths():
    world = World(default_trust=1)
    world.set("meeting", "day", "friday", witnesses="p0", id="origin")
    tell = {"event": "tell", "subject": "meeting", "predicate": "day", "object": "friday"}
    world.add([{**tell, "speaker": f"p{n}", "to": f"p{n + 1}"} for n in range(2000)])
    why = world.mind("p2000").about("meeting").why
    assert why.trail[0].item == "origin"
    assert [step.speaker for step in why.trail[1:]] == [f"p{n}" for n in range(2000)]
    assert len(json.loads(json.dumps(why.as_json()))["evidence"]) == 2001


def test_a_lie_is_named_to_the_owner_and_never_to_its_hearer(world):
    world.tell("anne", "marble", object="drawer", to="sally", sincere=False, secretly="bob")
    assert "lie" in [step.kind for step in world.mind("sally").about("marble").why.steps]
    own = world.as_reader("sally").mind("sally").about("marble")
    assert own.why.sentences() == [
        "Anne told Sally that the marble is in the drawer.",
        "Sally gave up the belief that the marble is in the basket.",
        "So Sally believes that the marble is in the drawer.",
    ]
    everything = json.dumps([own.as_json(), own.why.items]).lower()
    assert not [word for word in ("box", "bob", "sincere", "mistaken") if word in everything]


def test_records_and_conflicts_are_explained_by_id():
    world = World().scenario("office")
    world.add([record("k1", "sally", "monday"), record("k2", "anne", "friday", TruthValue="true")])
    assert "Record k2 states that in reality the day of the meeting is friday" in world.why("k1")
    for conflict in world.conflicts():
        why = world.why(conflict.id)
        assert (why.evidence, why.rule) == (("k1", "k2"), "queries/rules/50-conflicts.rq")
        assert conflict.id in [other.id for other in replayed(why).conflicts()]
    with pytest.raises(UnknownNameError):
        world.why("k3")


def test_an_inferred_record_and_an_ended_conflict_are_explained(world):
    [own] = [
        r
        for r in world.records(depth=1)
        if r["EpistemicStatus"] == "false-belief" and r["Proposition"]["Subject"] == "marble"
    ]
    assert str(world.why(own["KnowledgeID"])).startswith(SALLY)
    [conflict] = [c for c in world.false_beliefs() if c.subject == "marble"]
    world.enter("sally", "room")
    world.look("sally", "box")
    assert str(world.why(conflict)).startswith(SALLY)
    assert "has ended" in world.why(conflict.id)
    with pytest.raises(InputError, match="'move'"):
        world.why("moved")


def test_records_carry_explanations_that_never_pile_up(world):
    world.add([record("k1", "sally", "monday"), record("k2", "anne", "friday", TruthValue="true")])
    records = world.records()
    assert {"text": SALLY, "method": "causal", "evidenceRef": ["put", "moved"]} in [
        explanation for each in records for explanation in each.get("Explanations", ())
    ]
    assert [each["KnowledgeID"] for each in records if "Explanations" not in each] == ["k2"]
    assert records[0]["Explanations"][0]["evidenceRef"] == ["k2"]
    assert world.add(records).added == 0
    assert world.records() == records


def test_the_graph_has_proofs_as_provenance_and_labels_as_labels(world):
    world.label("marble", "la biglia", "it")
    graph = world.to_rdflib()
    quads = list(graph.quads())
    assert any((p, o) == (RDFS.label, Literal("la biglia", lang="it")) for _, p, o, _ in quads)
    missing = {s for s, p, o, _ in quads if p.endswith("missed") and o.endswith("moved")}
    used = {
        o.rsplit("/")[-1].rsplit(":")[-1] for s, p, o, _ in quads if s in missing and p == PROV.used
    }
    assert {"put", "moved"} <= used
    again = World()
    again.add(graph)
    assert "la biglia" in again.mind("sally").about("marble").why.text("it")


def test_an_inference_names_its_axiom_and_its_premise():
    world = World()
    world.add_ontology(ZOO)
    world.set("rex", "is", "poodle", witnesses="anne", id="seen")
    why = world.mind("anne").believes("rex", "is", "animal").why
    [inferred] = why.conclusion.because
    assert (inferred.kind, [step.item for step in inferred.because]) == ("inferred", ["seen"])
    assert "dog subClassOf animal" in why
    assert replayed(why).mind("anne").believes("rex", "is", "animal").status == "known"


def test_a_violation_says_what_the_agent_missed(world):
    world.add({"declare": "directive", "kind": "must_know", "who": "sally", "subject": "marble"})
    [violation] = world.conflicts("violation")
    why = world.why(violation.id)
    assert str(why).startswith(SALLY)
    assert [conflict.id for conflict in replayed(why).conflicts("violation")] == [violation.id]


def test_a_proof_stays_small_on_a_long_history():
    world, rng = World(), random.Random(1)
    world.enter(["sally", "anne", "bob"], "room")
    for _ in range(300):
        world.leave("bob")
        world.move("marble", rng.choice(["basket", "box", "jar"]), by="anne")
        world.enter("bob", "room")
    world.leave("sally")
    for _ in range(300):
        world.move("marble", rng.choice(["bag", "tin"]), by="anne")
    for chain in ["sally"], ["bob", "sally"], ["sally", "bob"], []:
        why = world.mind(*chain).about("marble").why
        assert len(why.steps) <= 7
        assert len(why.items) <= 7


def check_replays(seed):
    rng = random.Random(seed)
    world = random_world(rng, 45, records=rng.choice([0, 0.3, 0.8]), dated=seed % 3 == 0)
    when = {"at": rng.randrange(20)} if seed % 6 == 0 else {}
    for (chain, slot), answer in rng.sample(list(all_answers(world, **when).items()), 20):
        again = replayed(answer.why).mind(*chain).about(*slot)
        assert (again.value, again.status) == (answer.value, answer.status), (chain, slot)
        assert answer.why.text("it") != answer.why.text()
        assert len(answer.why.items) <= 30
    for chain in rng.sample(list(chains(2)), 4):
        proposition = claim(rng)
        belief = world.mind(*chain).believes(*proposition)
        again = replayed(belief.why).mind(*chain).believes(*proposition)
        assert (again.holds, again.status) == (belief.holds, belief.status)
    conflicts = [conflict for conflict in world.conflicts() if conflict.camps]
    for conflict in rng.sample(conflicts, min(5, len(conflicts))):
        why = world.why(conflict)
        assert "has gone" not in why
        assert ("has ended" in why) != conflict.current
        assert conflict.kind in [other.kind for other in replayed(why).conflicts(depth=3)]
    given = [r for r in world.records() if r["KnowledgeID"].startswith("record")]
    for each in [r for r in given[:4] if "not yet in force" not in world.why(r["KnowledgeID"])]:
        [again] = [
            r
            for r in replayed(world.why(each["KnowledgeID"])).records()
            if r["KnowledgeID"] == each["KnowledgeID"]
        ]
        assert again["EpistemicStatus"] == each["EpistemicStatus"]


@pytest.mark.parametrize("seed", range(12))
def test_replaying_a_proofs_items_gives_the_same_value_and_status(seed):
    check_replays(seed)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(12, 200))
def test_replaying_on_many_worlds(seed):
    check_replays(seed)


@pytest.mark.parametrize("seed", range(5))
def test_a_confined_readers_proof_cites_only_what_they_perceived(seed):
    rng = random.Random(seed)
    world, agent = random_world(rng, 45), rng.choice(AGENTS)
    own = world.as_reader(agent)
    for chain in [chain for chain in chains(2) if chain[0] == agent]:
        for slot in SLOTS:
            answer = own.mind(*chain).about(*slot)
            why = answer.why
            for id in why.evidence:
                own.mind(agent).about(*slot, at=id)  # An id that they may not know is refused.
            assert not {step.kind for step in why.steps} & {"lie", "fact"}
            assert {step.mind[0] for step in why.steps} == {agent}
            assert "unseen-watcher" not in [step.how for step in why.missed]
            again = replayed(why).mind(*chain).about(*slot)
            assert (again.value, again.status) == (answer.value, answer.status), (chain, slot)


def test_notebooks_get_escaped_html():
    world = World()
    world.set("<b>x</b>", "day", "<script>", witnesses="<i>")
    mind = world.mind("<i>")
    for html in mind._repr_html_(), mind.about("<b>x</b>")._repr_html_():
        assert "&lt;script&gt;" in html
        assert not [tag for tag in ("<script>", "<b>", "<i>") if tag in html]


def test_the_command_explains_a_question_and_an_id(world, tmp_path):
    source = tmp_path / "world.trig"
    source.write_text(world.export(format="trig"), encoding="utf-8")
    said = run("why", source, "Where will Sally look for the marble?")
    assert " ".join(said.stdout.splitlines()).startswith(SALLY)
    [conflict] = [c for c in world.false_beliefs() if c.subject == "marble"]
    proof = json.loads(run("why", source, conflict.id, "--json", "--language", "it").stdout)
    assert "Sally non c'era più" in proof["text"]
    refused = run("why", source, "k9")
    assert (refused.returncode, "no record or conflict" in refused.stderr) == (1, True)


def test_an_answer_from_an_undone_batch_has_no_proof_though_the_journal_has_grown_back():
    world = World()
    with world.batch():
        world.set("meeting", "day", "monday")
        kept = world.mind().about("meeting")
    with pytest.raises(KeyError), world.batch():
        world.set("meeting", "day", "friday")
        undone = world.mind().about("meeting")
        raise KeyError
    world.set("meeting", "day", "sunday")
    with pytest.raises(StoreError, match="undone"):
        str(undone.why)
    assert "monday" in kept.why


def test_a_trail_reaches_an_origin_that_it_shares_with_another():
    world = World()
    seen = world.set("meeting", "day", "friday", witnesses=["olga"])
    told = world.tell("olga", "meeting", "day", "friday", to=["anne", "bob"])
    world.tell("anne", "meeting", "day", "friday", to="carl")
    last = world.tell("bob", "meeting", "day", "friday", to="carl")
    why = world.mind("carl").about("meeting").why
    assert [step.item for step in why.trail] == [seen, told, last]
    assert str(why).count("Olga saw") == 1


def test_what_a_liar_did_is_told_once_and_before_the_lie():
    world = World()
    world.enter("thief", "gate")
    world.move("key", "thief", by="thief")
    world.tell("thief", "key", object="well", to="guard")
    assert world.mind("guard").about("key").why.sentences() == [
        "Thief took the key.",
        "Thief then told a lie.",
        "Thief told Guard that the key is in the well.",
        "So Guard believes that the key is in the well, which is false.",
    ]
