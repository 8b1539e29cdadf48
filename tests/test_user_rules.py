import json
import runpy
from pathlib import Path
from random import Random

import pytest

from tests.command import run
from tests.test_ontologies import PREFIXES, ZOO, belief
from tom_graph import InputError, RuleError, World

EXAMPLES = Path(__file__).parent.parent / "examples"
COUNTING = "CONSTRUCT { ?x tom:has ?m } WHERE { ?x tom:has ?n BIND (?n + 1 AS ?m) %s }"
SHAPES = f"""{PREFIXES} @prefix sh: <http://www.w3.org/ns/shacl#> .
:pet a sh:NodeShape ; sh:targetClass :animal ;
  sh:property [ sh:path pred:owner ; sh:minCount 1 ; sh:message "has no owner" ] ,
    [ sh:path pred:nick ; sh:datatype <http://www.w3.org/2001/XMLSchema#string> ] .
"""


def test_a_rule_runs_to_a_fixed_point_inside_each_mind():
    world = World()
    world.add_rule("CONSTRUCT { ?c tom:is name:ill } WHERE { ?c pred:met ?b . ?b a name:ill }")
    world.set("a", "is", "ill", witnesses=["x", "y"])
    world.set("b", "met", "a", witnesses=["x"])
    last = world.set("c", "met", "b", witnesses=["x", "y"])
    assert world.mind("x").believes("c", "is", "ill").answer.status == "known"
    assert not world.mind("y").believes("c", "is", "ill")
    assert not world.mind("x", "y").believes("c", "is", "ill")
    world.retract(last)
    assert not world.mind("x").believes("c", "is", "ill")


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_rules_run_in_dependency_order_through_axioms(names):
    world = World()
    world.add_ontology(ZOO)
    quiet = "?x pred:size ?s FILTER NOT EXISTS { ?x a name:dog }"
    world.add_rule(f"CONSTRUCT {{ ?x a name:quiet }} WHERE {{ {quiet} }}", names[0])
    world.add_rule("CONSTRUCT { ?x a name:poodle } WHERE { ?x tom:has name:curls }", names[1])
    world.add([belief("x", pet, "size", 1) for pet in ("rex", "kit")])
    world.add(belief("x", "rex", "has", "curls"))
    assert world.mind("x").believes("kit", "is", "quiet")
    assert not world.mind("x").believes("rex", "is", "quiet")


def test_a_path_rests_on_its_own_links_and_denials_can_be_read_and_concluded():
    world = World()
    world.add_rule(
        "CONSTRUCT { ?x not:is name:free } WHERE { ?x pred:boss+ ?y . ?y not:is name:kind }"
    )
    world.set("a", "boss", "b", witnesses=["x"])
    world.set("b", "boss", "c", witnesses=["x"], confidence=0.9)
    world.set("d", "boss", "c", witnesses=["x"], confidence=0.6)
    world.set("c", "is", "kind", negated=True, witnesses=["x"])
    assert world.mind("x").believes("a", "is", "free", negated=True).answer.confidence == 0.9


def test_a_rule_can_count_and_name_a_new_subject():
    world = World()
    counted = "SELECT (COUNT(?v) AS ?n) { ?v pred:votes name:ben }"
    world.add_rule(f"CONSTRUCT {{ name:tally pred:total ?n }} WHERE {{ {counted} }}")
    world.set("a", "votes", "ben", witnesses=["x", "y"])
    world.set("b", "votes", "ben", witnesses=["x"])
    assert [world.mind(m).about("tally").value for m in "xy"] == [2, 1]
    assert {c.subject for c in world.false_beliefs()} == {"tally"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (COUNTING % "", "never settles"),
        ("CONSTRUCT { ?x pred:p [] } WHERE { ?x ?p ?y }", "never settles"),
        ("CONSTRUCT { ?x pred:p ?u } WHERE { ?x ?p ?y BIND (UUID() AS ?u) }", "never settles"),
        ("CONSTRUCT { ?x ?p ?y } WHERE { SERVICE <urn:elsewhere> { ?x ?p ?y } }", "SERVICE"),
        ("CONSTRUCT { ?x ?p ?y } FROM <urn:elsewhere> WHERE { ?x ?p ?y }", "FROM"),
        ("CONSTRUCT { ?x ?p ?y } WHERE { GRAPH ?g { ?x ?p ?y } }", "GRAPH"),
        ("SELECT * { ?x ?p ?y }", "no CONSTRUCT"),
        ("CONSTRUCT { ?x ?p } WHERE {", "line 1"),
    ],
)
def test_a_bad_rule_is_refused_by_name(tmp_path, text, reason):
    world = World()
    world.add(belief("x", "n", "has", 0))
    (tmp_path / "bad.rq").write_text(text)
    with pytest.raises(RuleError, match=rf"bad\.rq.*{reason}"):
        world.add_rules(tmp_path)
    assert world.position == 1
    assert world.mind("x").about("n").values == (0,)


def test_a_rule_that_later_beliefs_set_off_says_what_to_retract():
    world = World()
    (id,) = world.add_rule(COUNTING % "", "count").ids
    world.add_rule(COUNTING % "FILTER (?n < 3)", "bounded")
    world.add(belief("x", "n", "has", 0))
    with pytest.raises(RuleError, match=f"'count'.*{id}"):
        world.mind("x").about("n")
    world.retract(id)
    assert sorted(world.mind("x").about("n").values) == [0, 1, 2, 3]


def test_shapes_are_checked_in_each_mind_with_its_conclusions():
    world = World()
    world.add_ontology(ZOO)
    world.add_shapes(SHAPES)
    world.set("rex", "is", "poodle", witnesses=["x", "y"])
    world.set("rex", "nick", "Rexy", witnesses=["x", "y"])
    world.set("ann", "owns", "rex", witnesses=["x"])
    found = [(b.mind, b.subject, b.predicate, b.message) for b in world.breaches(depth=1)]
    assert found == [(("y",), "rex", "owner", "has no owner")]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (SHAPES + ':pet sh:sparql [ sh:select "SELECT $this {}" ] .', "sh:sparql"),
        (SHAPES + ":pet sh:property [ sh:path pred:a, pred:b ] .", "not valid SHACL"),
        (ZOO, "no SHACL shapes"),
    ],
)
def test_bad_shapes_are_refused(text, reason):
    with pytest.raises(InputError, match=reason):
        World().add_shapes(text)


def output_of(example, capsys):
    runpy.run_path(str(EXAMPLES / example))
    return capsys.readouterr().out.splitlines()


def test_the_hidden_role_game(capsys):
    lines = output_of("hidden_roles/play.py", capsys)
    assert lines[:4] == [
        "ada takes ben for wolf (known), and suspects ben, cy",
        "cy takes ben for wolf (known), and suspects nobody",
        "dee takes ben for seer, villager (false-belief), and suspects nobody",
        "ada fears ben",
    ]
    assert lines[-3:] == [
        "dee takes ben for wolf (known), and suspects cy",
        "ada thinks that dee suspects cy",
        "ben thinks that dee suspects None",
    ]


def test_the_tutor(capsys):
    lines = output_of("tutor/lesson.py", capsys)
    cure = lines.index("the tutor corrects that one belief")
    assert "  whale must_surface False: false-belief, inferred" in lines[:cure]
    assert "  whale must_surface True: believed, inferred" in lines[cure:]
    assert not any("false-belief" in line for line in lines[cure:])
    assert lines[-1] == "  trout: has no idea how it breathes"


def test_the_commands_take_a_domain(tmp_path):
    tutor, store = EXAMPLES / "tutor", tmp_path / "w.tom"
    assert run("add", store, tutor / "facts.ttl", "--mind", "pia").returncode == 0
    domain = "--ontology", tutor / "biology.ttl", "--rules", tutor / "rules"
    records = json.loads(
        run("reason", store, *domain, "--facts", tutor / "facts.ttl", "--json").stdout
    )
    assert [r["TruthValue"] for r in records] == ["true"] * 6
    assert run("add", store, "--shapes", tutor / "syllabus.ttl").returncode == 0
    assert [b["mind"] for b in json.loads(run("breaches", store, "--json").stdout)] == [["pia"]] * 2


ROOM_RULES = {
    "free": "?x a name:room FILTER NOT EXISTS { ?x a name:booked }",
    "taken": "?x a name:booked",
    "shut": "?x a name:old FILTER NOT EXISTS { ?x a name:fit }",
}


@pytest.mark.parametrize("names", [("free", "taken"), ("free", "shut"), ("free", "taken", "shut")])
def test_a_conclusion_is_known_unless_a_rival_has_held_since_its_evidence(names):
    outcomes = set()
    for seed in range(12):
        rng, world = Random(seed), World()
        for name in names:
            where = ROOM_RULES[name]
            world.add_rule(f"CONSTRUCT {{ ?x pred:state name:{name} }} WHERE {{ {where} }}", name)
        for kind in ("fit", "old") if seed % 2 else ():
            world.set("den", "is", kind, witnesses=[])
        world.set("den", "is", "room", witnesses=["al"])
        was_spoilt = False
        for _ in range(8):
            kind = rng.choice(["booked", "old", "fit"])
            world.set("den", "is", kind, negated=rng.random() < 0.6, witnesses=[])
            real = world.mind().about("den", "state").values
            was_spoilt |= bool(set(real) - {"free"})
            if real == ("free",):
                status = world.mind("al").about("den", "state").status
                assert status == ("believed" if was_spoilt else "known")
                outcomes.add(was_spoilt)
    assert outcomes == {True, False}


def test_changes_include_what_only_a_nested_mind_concludes():
    world = World()
    world.add_rule("CONSTRUCT { ?x pred:mood name:low } WHERE { ?x a name:ill }")
    position = world.position
    world.add(belief("bob", "rex", "is", "ill", Perspective={"AttributorID": "anne"}))
    world.tell("cy", "tom", "is", "ill", mind="dee", to="cy")
    changed = {
        (c.mind, c.subject) for c in world.changes(position).stances if c.predicate == "mood"
    }
    assert {(("anne", "bob"), "rex"), (("cy", "dee"), "tom")} <= changed


@pytest.mark.parametrize(
    "where",
    [
        '?x pred:day "friday"',
        '?x pred:day ?d FILTER (?d = "friday")',
        '?x pred:day ?d FILTER (?d NOT IN ("monday"@en, "sunday"))',
        'VALUES ?d { "friday" } ?x pred:day ?d',
        '?x pred:day ?d FILTER NOT EXISTS { ?x pred:day "monday" }',
    ],
)
def test_a_rule_may_match_text_in_quotes(where):
    world = World()
    world.add_rule(f"CONSTRUCT {{ ?x a name:late }} WHERE {{ {where} }}")
    party = world.set("party", "day", "friday")
    world.set("exam", "day", "monday")
    assert party in world.mind().believes("party", "is", "late").why.evidence
    assert not world.mind().believes("exam", "is", "late")
    with pytest.raises(RuleError, match="both as text in quotes and as a name"):
        world.add_rule('CONSTRUCT { ?x a name:odd } WHERE { ?x pred:a "b" ; pred:c name:b }')


def test_a_rival_that_began_by_an_absence_makes_a_belief_lucky():
    world = World()
    world.add_rule(f"CONSTRUCT {{ ?x pred:state name:shut }} WHERE {{ {ROOM_RULES['shut']} }}")
    world.set("den", "is", "fit"), world.set("den", "is", "old")
    saw = {"Awareness": True, "Justifications": [{"type": "perception", "strength": 1}]}
    world.add(belief("al", "den", "state", "free", **saw))
    world.set("den", "is", "fit", negated=True), world.set("den", "is", "fit")
    world.set("den", "state", "free")
    answer = world.mind("al").about("den", "state")
    assert answer.status == "believed" and "luck" in answer.why
