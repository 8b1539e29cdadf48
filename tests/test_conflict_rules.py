"""Users' rules that compare across minds, and raise conflicts of their own kinds."""

import pytest

from tests.audit import by_oxigraph, exports, findings
from tom_graph import RuleError, World

DIFFER = """
CONSTRUCT { [] tom:conflictKind "sources-differ" ; tom:restsOn ?a, ?b ; tom:note ?note }
WHERE {
  GRAPH ?one { ?a a tom:Knowledge ; tom:subject ?s ; tom:predicate pred:level ; tom:object ?x }
  GRAPH ?other { ?b a tom:Knowledge ; tom:subject ?s ; tom:predicate pred:level ; tom:object ?y }
  FILTER (?one != ?other && ?x > ?y * 1.05)
  BIND (CONCAT(STR(?x), " against ", STR(?y), ".") AS ?note)
}"""
STALE = """
CONSTRUCT { [] tom:conflictKind "stale" ; tom:restsOn ?record }
WHERE { ?record a tom:Knowledge ; tom:time ?time FILTER (?time < NOW() - "P30D"^^xsd:duration) }"""


def reading(id, sensor, level, day):
    proposition = {"Subject": "tank", "PredicateClass": "level", "Object": level}
    time = {"ObservedAt": f"2026-03-{day:02}"}
    return {"KnowledgeID": id, "EntityID": sensor, "Proposition": proposition, "Temporal": time}


@pytest.fixture
def world():
    world = World()
    world.add_rule(DIFFER)
    world.add([reading("a", "north", 100, 1), reading("b", "south", 104, 2)])
    world.add(reading("c", "east", 107, 20))
    return world


def test_it_sees_real_values_and_is_written_back(world):
    [conflict] = world.conflicts("sources-differ")
    assert (conflict.kind, conflict.status, conflict.rests_on) == (
        "sources-differ",
        "detected",
        ("a", "c"),
    )
    assert (conflict.subject, conflict.minds) == ("tank", (("north",), ("east",)))
    entries = {r["KnowledgeID"]: r.get("Conflicts", []) for r in world.records()}
    own = {"with": "c", "type": "other", "status": "detected", "note": "107 against 100."}
    assert own in entries["a"] and own | {"with": "a"} in entries["c"]
    assert all(entry["type"] != "other" for entry in entries["b"])
    assert str(world.why(conflict.id)).endswith("So there is a conflict: 107 against 100.")
    assert world.query("ASK { ?conflict tom:conflictKind tom:kind-sources-differ }")


def test_it_is_reviewed_and_resolves_itself_like_any_other(world):
    [conflict] = world.conflicts("sources-differ")
    world.review(conflict, "Recalibrate.")
    assert [c.status for c in world.conflicts("sources-differ")] == ["under-review"]
    since = world.position
    world.add(reading("d", "east", 101, 21))
    assert conflict.id in [each.id for each in world.changes(since).closed]
    world.retract("c")
    [gone] = world.conflicts("sources-differ")
    assert (gone.id, gone.status, gone.notes) == (conflict.id, "resolved", ("Recalibrate.",))
    full, bare = exports(world)
    assert findings(by_oxigraph(bare)) == findings(full)


def test_now_is_the_time_that_is_asked_about(world):
    world.add_rule(STALE)
    assert world.conflicts("stale", at="2026-03-25") == []
    assert sorted(c.rests_on for c in world.conflicts("stale", at="2026-04-05")) == [("a",), ("b",)]


def test_a_hidden_record_raises_nothing_for_a_reader(world):
    world.add(reading("e", "west", 500, 22) | {"Governance": {"access": "restricted"}})
    assert len(world.conflicts("sources-differ")) == 4
    assert len(world.as_reader().conflicts("sources-differ")) == 1


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (DIFFER.replace("tom:object ?x", "tom:objet ?x"), "Did you mean 'object'"),
        (DIFFER.replace("?a, ?b", "?a, ?c"), "nothing gives ?c a value"),
        (DIFFER.replace("?y * 1.05", "?z * 1.05"), "its FILTER reads ?z"),
        (
            DIFFER.replace("tom:object ?x", 'tom:object ?x ; tom:status "known"'),
            "never has the text",
        ),
        (DIFFER.replace("; tom:restsOn ?a, ?b", ""), "rests on no record"),
        (DIFFER.replace('tom:conflictKind "sources-differ"', "a tom:Conflict"), "no kind"),
        (DIFFER.replace("sources-differ", "disagreement"), "cannot be the kind"),
        (
            DIFFER.replace("BIND", "FILTER (1 > 2) BIND").replace("FILTER (?one", "#"),
            "always false",
        ),
        (
            "CONSTRUCT { ?x a name:unsure } WHERE { ?x tom:confidence ?c }",
            "no belief has tom:confidence",
        ),
        ("CONSTRUCT { ?x a name:ill } WHERE { ?y a name:pale }", "nothing gives ?x a value"),
        ("CONSTRUCT { name:a a name:b } WHERE {}", "it reads no belief"),
    ],
)
def test_a_rule_that_can_never_fire_is_refused(rule, message):
    world = World()
    with pytest.raises(RuleError) as refusal:
        world.add_rule(rule)
    assert message in str(refusal.value)
    assert world.position == 0
