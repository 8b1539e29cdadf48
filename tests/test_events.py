"""Beliefs from events, and the questions that can be asked of nested minds."""

import pytest

from tom_graph import AccessError, ImpossibleEventError, InputError, LimitError, World


@pytest.fixture
def world():
    """Sally has left, and Anne has moved the marble from the basket to the box."""
    world = World()
    world.enter(["sally", "anne"], "room")
    world.move("marble", to="basket", by="sally", id="hide")
    world.leave("sally", id="exit")
    world.move("marble", to="box", by="anne", id="swap")
    return world


def where(world, *chain, thing="marble", **when):
    return world.mind(*chain).about(thing, **when).value


def test_any_depth(world):
    assert where(world, *["anne", "sally"] * 200) == "basket"


def test_belief_follows_the_containment_that_the_mind_believes(world):
    sally = world.mind("sally")
    assert sally.believes("marble", "located_in", "room")
    assert not sally.believes("marble", "located_in", "box")
    assert sally.believes("marble", "located_in", "drawer", negated=True)
    world.container("chest", "attic")
    world.tell("anne", "marble", object="chest", to="sally")
    assert not sally.believes("marble", "located_in", "attic")


def test_who_knows_who_is_wrong_and_who_is_ignorant(world):
    world.enter("bob", "room")
    assert world.who_knows("marble") == world.who_knows("marble", object="room")[:1] == ["anne"]
    assert (
        world.who_is_wrong("marble") == world.who_believes("marble", object="basket") == ["sally"]
    )
    assert world.who_is_ignorant("marble") == ["bob"]


def test_history(world):
    changes = world.mind().history("marble")
    assert [(change.item, change.value) for change in changes] == [
        ("hide", "basket"),
        ("swap", "box"),
    ]
    assert world.mind("anne").first("marble").value == "basket"
    assert (where(world, "anne", before="swap"), where(world, "anne", at="swap")) == (
        "basket",
        "box",
    )


def test_comparing_minds(world):
    difference = world.mind("sally").compare("anne")
    assert [(mine.value, theirs.value) for mine, theirs in difference.clashing] == [
        ("basket", "box")
    ]
    assert [answer.subject for answer in difference.only_theirs] == ["box"]
    assert difference.alignment == 0.5
    assert world.mind("anne").compare(world.mind()).clashing == []


def test_told_separately_is_shared_but_not_common():
    world = World()
    world.group("#pair", ["john", "mary"])
    for hearer in "john", "mary":
        world.tell("seller", "van", object="church", to=hearer)
    assert world.shared_belief("#pair", "van", object="church")
    assert world.common_belief("#pair", "van", object="church").fails_at == ("john", "mary")
    world.tell("seller", "van", object="church", to="#pair")
    assert world.common_belief("#pair", "van", object="church")


def test_common_belief_can_fail_only_deep_down():
    world, agents = World(), list("abcdef")
    for absent in agents:
        world.set("plan", "day", "friday", witnesses=[a for a in agents if a != absent])
    assert sorted(world.common_belief(agents, "plan", "day", "friday").fails_at) == agents


def test_common_belief_in_a_crowd():
    world, crowd = World(), [f"a{n}" for n in range(500)]
    world.enter(crowd, "square")
    world.move("flag", to="pole", by="a0")
    assert world.common_belief(crowd, "flag", object="pole")


def test_lies_and_whom_they_deceived(world):
    world.trust("carl", "anne", 0.1)
    world.enter("dora", "room")
    world.look("dora", "box")
    lie = world.tell("anne", "marble", object="drawer", to=["sally", "bob", "carl"])
    world.tell("dora", "marble", object="box", to="bob")
    (found,) = world.lies()
    assert (found.event, found.deceived, found.still_deceived) == (
        lie,
        ("bob", "sally"),
        ("sally",),
    )
    assert [proposition.object for proposition in found.believed] == ["box"]


def test_a_rumour_fades_and_does_not_weaken_what_was_seen(world):
    mouths = ["anne", *(f"m{n}" for n in range(1500))]
    with world.batch():
        for speaker, hearer in zip(mouths, [*mouths[1:], "anne"], strict=True):
            world.tell(speaker, "marble", object="box", to=hearer)
    assert world.mind(mouths[-1]).about("marble").status == "believed"
    assert world.who_knows("marble") == ["anne", "m0", "m1", "m2"]


def test_a_reported_thought_goes_to_the_nested_mind(world):
    world.tell("anne", "marble", object="basket", to="bob", mind="sally")
    assert (where(world, "bob"), where(world, "bob", "sally")) == (None, "basket")
    assert where(world, "bob", "anne", "sally") == "basket"


def test_a_vaguer_claim_leaves_an_exact_belief(world):
    world.tell("anne", "marble", object="room", to="sally")
    assert world.mind("sally").about("marble").values == ("basket",)


def test_an_agent_carries_things_unseen(world):
    world.move("marble", to="anne", by="anne")
    world.enter(["anne", "sally"], "garden")
    assert world.mind("anne").believes("marble", object="garden")
    assert where(world, "sally") == "basket"


def test_taken_out_of_the_box_is_no_longer_in_it(world):
    world.move("marble", to="room", by="anne")
    assert world.mind("sally").about("marble").status == "false-belief"


def test_seen_absence_rules_a_holder_out(world):
    world.enter("sally", "room")
    world.look("sally", into="basket")
    assert world.mind("sally").about("marble").ruled_out == ("basket",)
    assert {c.status for c in world.conflicts("false-belief")} == {"resolved"}


def test_records_and_events_mix(world):
    proposition = {"Subject": "marble", "PredicateClass": "located_in", "Object": "drawer"}
    world.add({"EntityID": "sally", "Proposition": proposition})
    assert (where(world, "sally"), where(world, "sally", "anne")) == ("drawer", "basket")
    world.enter("sally", "room")
    world.look("sally", into="box")
    assert where(world, "sally") == "box"


def test_stances_come_out_as_records(world):
    (record,) = (
        record
        for record in world.records(depth=1)
        if (record["EntityID"], record["Proposition"]["Subject"]) == ("sally", "marble")
    )
    assert record["EpistemicStatus"] == "false-belief"
    assert [j["type"] for j in record["Justifications"]] == ["perception"]
    assert "swap" in {entry["with"] for entry in record["Conflicts"]}


def test_retracting_a_departure_widens_no_audience_but_puts_the_agent_back(world):
    world.retract("exit")
    assert where(world, "sally") == "basket"
    world.move("marble", to="drawer", by="anne")
    assert where(world, "sally") == "drawer"


def test_hiding_a_departure_widens_no_audience(tmp_path):
    world, copy = World(), World()
    world.enter(["sally", "anne"], "room")
    world.move("marble", to="basket", by="sally")
    world.leave("sally", access="restricted")
    world.move("marble", to="box", by="anne")
    world.as_reader().export(tmp_path / "public.trig")
    copy.add(tmp_path / "public.trig")
    assert where(world.as_reader(), "sally") == where(copy, "sally") == "basket"


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ({"event": "leave", "who": "sally"}, "is in no place"),
        ({"event": "leave", "who": "ane"}, "Did you mean 'anne'"),
        ({"event": "look", "who": "sally", "into": "box"}, "happens in 'room'"),
        ({"event": "look", "who": "anne", "into": "bx"}, "Did you mean 'box'"),
        ({"event": "move", "what": "box", "to": "marble", "by": "anne"}, "inside itself"),
        ({"event": "move", "what": "marble", "to": "basket", "by": "sally"}, "is in no place"),
        ({"event": "tell", "speaker": "sally", "subject": "a", "object": "b"}, "nobody can hear"),
        ({"event": "set", "subject": "a", "object": "b", "witnesses": "#x"}, "no such group"),
    ],
)
def test_impossible_events(world, item, message):
    with pytest.raises(ImpossibleEventError, match=f"item 2: .*{message}"):
        world.add([{"declare": "place", "name": "yard"}, item])
    assert world.position == 4


def test_only_an_event_that_names_its_audience_may_come_late():
    world = World()
    world.enter("anne", "room", at=10)
    world.set("meeting", "day", "friday", witnesses="anne", at=20)
    with pytest.raises(ImpossibleEventError, match="earlier than"):
        world.enter("bob", "room", at=15)
    world.set("meeting", "day", "monday", witnesses=["anne", "bob"], at=15)
    assert [where(world, agent, thing="meeting") for agent in ("anne", "bob")] == [
        "friday",
        "monday",
    ]


def test_events_of_one_time_keep_their_order_around_undated_items():
    world = World()
    world.enter("anne", "room", at=10)
    world.move("marble", to="basket", by="anne")
    world.move("marble", to="box", by="anne", at=10)
    assert where(world) == where(world, at=10) == "box"


def test_entering_a_full_room_writes_no_more_than_an_empty_one(tmp_path):
    def bytes_to_enter(things):
        with World(path := tmp_path / f"{things}.tom") as world:
            world.place("room")
            world.add({"event": "move", "what": f"t{n}", "to": "room"} for n in range(things))
        size = path.stat().st_size
        with World(path) as world:
            world.enter("sally", "room")
            assert where(world, "sally", thing="t0") == "room"
        return path.stat().st_size - size

    assert bytes_to_enter(10_000) <= bytes_to_enter(1) + 3 * 4096  # A page may split in each index.


def test_a_confined_reader_learns_nothing_of_reality(world):
    world.tell("anne", "marble", object="drawer", to="sally")
    sally = world.as_reader("sally")
    answer = sally.mind("sally").about("marble")
    assert (answer.value, answer.status, answer.mistaken) == ("drawer", "believed", None)
    assert [evidence.strength for evidence in answer.evidence] == [0.8]
    assert {record["TruthValue"] for record in sally.records()} == {"unknown"}
    assert sally.false_beliefs() == []
    for forbidden in (
        sally.mind,
        sally.lies,
        lambda: sally.mind("anne"),
        lambda: sally.leave("anne"),
    ):
        with pytest.raises(AccessError):
            forbidden()


def test_answers_compare_by_what_they_say(world):
    sally = world.mind("sally").about("marble")
    again = world.as_of(world.position).mind("sally").about("marble")
    assert (sally == again, sally != again) == (True, False)
    assert sally != world.mind("anne").about("marble")


def test_a_hint_never_offers_a_hidden_name(world):
    world.move("diamond", to="box", by="anne", access="restricted")
    with pytest.raises(InputError, match="Did you mean 'diamond'"):
        world.ask("Where is the diamont?")
    assert world.as_reader().ask("Where is the diamont?").value is None


def test_a_late_event_reaches_the_members_of_its_own_time():
    world = World()
    world.group("team", ["anne"])
    world.set("lunch", "day", "monday", witnesses="team", at=5)
    world.group("team", ["bob"])
    world.set("meeting", "day", "friday", witnesses="team", at=3)
    assert (world.agents(), world.who_knows("meeting")) == (["anne", "bob"], ["anne"])


def test_a_record_comes_after_the_events_that_its_time_has_had():
    world = World()
    world.enter(["sally", "anne"], "room", at=0)
    world.move("marble", to="box", by="anne", at=1)
    world.leave("anne", at=2)
    claim = {"Subject": "marble", "PredicateClass": "located_in", "Object": "cup"}
    world.add({"EntityID": "sally", "Proposition": claim, "Temporal": {"ObservedAt": 1}})
    assert where(world, "sally") == where(world, "sally", at=1) == "cup"


def test_an_export_keeps_an_audience_whose_entry_was_retracted(tmp_path):
    world, copy = World(), World()
    world.enter("anne", "room")
    world.enter("bob", "room", id="entry")
    world.group("#team", ["carl"], id="team")
    world.move("marble", to="box", by="anne")
    world.tell("anne", "marble", object="box", to="#team")
    world.add([{"retract": "entry"}, {"retract": "team"}])
    world.export(tmp_path / "world.nq")
    copy.add(tmp_path / "world.nq")
    assert copy.who_knows("marble") == world.who_knows("marble") == ["anne", "bob", "carl"]


def test_a_stored_copy_of_an_inferred_record_shares_its_id_with_none(world):
    copy = world.records()[0]
    del copy["Derivation"]
    taken = world.agent("bob", id=world.records()[1]["KnowledgeID"])
    world.add(copy)
    ids = [taken, *(record["KnowledgeID"] for record in world.records())]
    assert len(ids) == len(set(ids))


def test_a_depth_with_too_many_minds_is_refused(world):
    world.enter(["sally", "bob"], "room")
    with pytest.raises(LimitError, match="too deep"):
        world.records(depth=100)


def test_becoming_a_container_does_not_change_what_was_seen_before():
    world = World()
    world.enter(["sally", "anne"], "room")
    for thing in "key", "bag":
        world.move(thing, to="room", by="anne")
    world.leave("sally")
    world.place("yard")
    world.move("key", to="yard", by="anne")
    world.enter("sally", "room")
    world.move("hat", to="bag", by="sally")
    assert world.as_of(world.position).mind("sally").about("key").ruled_out == ("room",)


def test_learning_that_a_name_is_a_person_gives_what_a_fresh_world_would():
    world = World()
    world.container("chest", "room")
    world.tell("anne", "bob", object="room", to="sally")
    world.enter("sally", "room")
    assert where(world, "sally", thing="bob") == "room"
    world.agent("bob")
    assert where(world, "sally", thing="bob") is None
