"""Pages of a world agree with the whole, and keep to what their reader may see."""

from pathlib import Path

import pytest

from benchmarks import workloads
from tom_graph import AccessError, InputError, LimitError, UnknownNameError, World

PARTY = Path(__file__).parent.parent / "examples" / "surprise-party.txt"


@pytest.fixture
def party():
    world = World()
    world.add(PARTY)
    return world


@pytest.fixture(params=[workloads.one_scenario, lambda n, seed: workloads.rooms(n, seed, 6)])
def busy(request):
    world = World()
    world.add(list(request.param(40, 1)))
    return world


def subjects(grid):
    return [subject for subject, _, _ in grid.columns.items]


def minds(rows):
    return [row.mind for row in rows]


def wrong_cells(grid):
    answers = (answer for row in grid.rows + grid.baselines[1:] for answer in row.answers)
    return {(a.mind, a.subject) for a in answers if a.mistaken or a.status == "false-belief"}


def record(mind, place):
    claim = {"Subject": "key", "PredicateClass": "located_in", "Object": place}
    outer = {"Perspective": {"AttributorID": mind[:-1]}} if mind[1:] else {}
    return {"EntityID": mind[-1], "Proposition": claim, **outer}


def told(world, **options):
    return [moment.text for moment in world.chronicle(**options).moments]


def test_a_grid_sets_each_mind_against_reality(party):
    grid = party.grid(columns=3)
    assert subjects(grid) == ["cake", "party", "present"]
    assert [a.value for a in grid.baselines[0].answers] == ["cupboard", "Saturday", "basket"]
    assert [a.value for a in grid.rows[3].answers] == ["oven", "Friday", "drawer"]
    assert grid.columns.more


def test_a_nested_grid_has_its_own_mind_as_a_baseline(party):
    grid = party.grid(["Bob"], agents="SAL", subjects="cake")
    assert minds(grid.baselines) == [(), ("Bob",)]
    assert grid.rows[0].answers == [party.mind("Bob", "Sally").about("cake")]
    assert grid.total_rows == 1


def test_pages_make_up_the_whole_grid(party):
    whole = party.grid(columns=100)
    page = party.grid(first_row=2, rows=2, first_column=4, columns=3)
    assert [row.answers for row in page.rows] == [row.answers[4:7] for row in whole.rows[2:4]]
    assert not whole.columns.more


@pytest.mark.parametrize("depth", [0, 1])
def test_the_wrong_beliefs_are_those_of_the_grids_inside_a_mind(busy, depth):
    outer = tuple(busy.agents()[:depth])
    inner = [(*outer, name) for name in busy.agents() if (name,) != outer]
    grids = [busy.grid(mind, rows=100, columns=100) for mind in (outer, *inner)]
    expected = set().union(*map(wrong_cells, grids))
    found = busy.wrong_beliefs(outer, depth=2, count=10_000)
    listed = [(each.answer.mind, each.answer.subject) for each in found.page.items]
    assert {each for each in listed if len(each[0]) <= depth + 2} == expected
    assert sum(found.agents.values()) == found.page.total == len(listed)
    assert listed == sorted(listed, key=lambda each: len(each[0]))
    assert depth or listed


def test_wrong_beliefs_say_how_deep_they_were_sought():
    world = World()
    world.add(record(["ann"], "box") | {"TruthValue": "true"})
    world.add(record(["ann", "bob", "ann", "bob", "ann"], "bag"))
    found = world.wrong_beliefs()
    assert (found.page.total, found.agents, found.depth) == (1, {"ann": 1}, None)
    assert [answer.value for answer in found.page.items[0].against] == ["box"]
    world.enter(["ann", "bob"], "hall", access="restricted")
    assert (world.wrong_beliefs().depth, world.as_reader().wrong_beliefs().depth) == (2, None)
    world.enter([f"guest{n}" for n in range(200)], "hall")
    assert (world.wrong_beliefs().depth, world.wrong_beliefs().can_go_deeper) == (1, False)
    with pytest.raises(LimitError, match="depth"):
        world.wrong_beliefs(depth=2)


def test_no_scenario_of_hi_tom_hides_a_false_record(shared):
    world = World()
    world.add(shared / "data" / "hi-tom-records.jsonl")
    for view in world.scenarios():
        found = view.wrong_beliefs(count=1000).page.items
        false = [row for row in view.beliefs() if row.status == "false-belief"]
        assert sum(each.answer.status == "false-belief" for each in found) == len(false)


def test_a_search_that_ran_out_of_time_is_taken_up_again(party):
    pages = [party.wrong_beliefs(seconds=0).page for _ in range(1000)]
    assert pages[0].searching and pages[0].total < pages[-1].total
    assert pages[-1] == party.wrong_beliefs().page


def test_pages_follow_the_world(party):
    def totals():
        return party.wrong_beliefs().page.total, party.conflict_page(status="open").total

    before, moments = totals(), party.chronicle().total
    party.enter(["Dev", "Sally"], "kitchen")
    assert all(now < then for now, then in zip(totals(), before, strict=True))
    assert party.chronicle().total == moments + 1


def test_a_page_moves_to_keep_a_cell_or_to_hold_anything(party):
    grid = party.grid(rows=2, columns=2, keep=(["Dev"], ("present", "located_in", "")))
    assert (subjects(grid), minds(grid.rows)) == (["party", "present"], [("Carla",), ("Dev",)])
    assert (grid.columns.first, grid.first_row) == (1, 2)
    assert minds(party.grid(first_row=50, rows=2).rows) == [("Sally",)]


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ({"subjects": "cat"}, ["cat"]),
        ({"subjects": "The  CAKE "}, ["cake"]),
        ({"subjects": "old chest"}, ["old_chest"]),
        ({"subjects": "pudding"}, ["cake"]),
        ({"agents": "emile"}, ["Émile"]),
        ({"agents": "ann "}, ["Ann"]),
        ({"agents": "nn"}, ["Ann", "Anna"]),
    ],
)
def test_a_search_goes_by_the_names_that_are_shown(search, expected):
    world = World()
    world.enter(["Ann", "Anna", "Émile"], "hall")
    (
        world.move("cat", "old_chest", by="Ann"),
        world.move("cake", "tin"),
        world.label("cake", "the pudding"),
    )
    grid = world.grid(**search)
    assert (
        subjects(grid) if "subjects" in search else [m[0] for m in minds(grid.rows)]
    ) == expected


def test_a_modal_belief_has_a_column_and_a_proof():
    world = World()
    claim = {"Subject": "door", "PredicateClass": "is", "Object": "open", "Modality": "possible"}
    world.add({"EntityID": "anne", "Proposition": claim})
    [column] = world.grid().columns.items
    answer = world.cell(["anne"], column)
    assert (answer.value, bool(answer.qualifier)) == ("open", True)
    assert "the door is open" in answer.why


def test_the_chronicle_finds_a_moment_by_number_or_by_id(party):
    run = party.chronicle(number=5, around=1)
    assert (run.first, run.current, run.total) == (4, 5, 10)
    assert run.moments[1].text == "Anne moved the cake to the cupboard."
    assert run.moments[1].secretly == ("Sally",)
    assert party.chronicle(at=run.moments[1].id, around=1) == run


def test_records_of_one_instant_are_one_moment():
    world = World()
    world.add(list(workloads.split_crowd(30, 0)))
    [moment] = world.chronicle().moments
    assert (moment.items, moment.at.plain()) == (30, "2026-03-01T00:00:00Z")
    assert len(set(world.chronicle(unfold=100).moments[0].others)) == 29


def test_pages_of_conflicts_make_up_the_whole_list(busy):
    busy.directive("must-know", busy.agents()[0], "thing1")
    busy.resolve(busy.conflicts()[-1], "seen to")
    whole = busy.conflicts(depth=2)
    pages = [busy.conflict_page(depth=2, first=n, count=7) for n in range(0, len(whole), 7)]
    listed = [conflict for page in pages for conflict in page.items]
    assert sorted(listed, key=repr) == sorted(whole, key=repr)
    assert [page.more for page in pages] == [True] * (len(pages) - 1) + [False]
    assert all(busy.conflict_on(each.subject, each.id, depth=2) == each for each in whole[:5])


def test_conflicts_are_filtered(party):
    [found] = party.conflict_page("false-belief", "detected", agents="dev", subjects="CAKE").items
    assert (found.subject, found.minds[0]) == ("cake", ("Dev",))
    assert party.conflict_page(status="resolved", subjects="none such").items == []
    with pytest.raises(UnknownNameError):
        party.conflict_on("present", found.id)


def test_forecasts_are_of_those_who_want_something(party):
    page = party.forecast_page(count=2)
    assert [(each.mind, each.forecast[0].succeeds) for each in page.items] == [
        (("Carla",), False),
        (("Dev",), False),
    ]
    assert (page.more, page.total) == (True, 3)


def test_those_who_search_or_carry_come_last_with_their_likely_goals(party):
    party.move("cake", "Anne", by="Anne"), party.look("Bob", "drawer")
    *declared, anne, bob = party.forecast_page().items
    assert [each.goals for each in declared] == [[], [], []]
    for each, name in (anne, "Anne"), (bob, "Bob"):
        likeliest = party.mind(name).likely_goals()[0]
        assert (each.mind, each.goals[0]) == ((name,), likeliest)


def test_a_negative_offset_is_refused(party):
    with pytest.raises(InputError, match="first_row"):
        party.grid(first_row=-1)


def test_the_public_sees_nothing_of_a_restricted_event(party):
    public = party.as_reader()
    before = subjects(public.grid(columns=100)), told(public)
    party.set("budget", "size", "small", witnesses=["Eve"], access="restricted")
    assert (subjects(public.grid(columns=100)), told(public)) == before
    assert ("Eve",) not in minds(public.grid().rows)
    assert ("Eve",) in minds(party.grid().rows)


def test_a_confined_reader_learns_only_what_its_agent_perceived():
    world = World()
    world.enter(["anne", "bob"], "hall")
    world.enter("stranger", "cellar")
    world.move("gold", "chest", by="stranger")
    world.move("key", "pot", by="bob", secretly=["spy"])
    world.enter(["bob", "stranger"], "garden")
    world.desire("stranger", "stranger", "has", "gold")
    anne = world.as_reader("anne")

    grid = anne.grid(["anne"], columns=100)
    assert subjects(grid) == ["key", "anne", "bob", "pot"]
    assert minds(grid.baselines + grid.rows) == [("anne",), ("anne", "bob")]
    assert told(anne)[1:] == ["Bob moved the key to the pot.", "Bob left."]
    assert not any(moment.secretly for moment in anne.chronicle().moments)
    assert anne.forecast_page(["anne"]).items == []
    for page, mind in (anne.grid, []), (anne.grid, ["bob"]), (anne.wrong_beliefs, ["anne"]):
        with pytest.raises(AccessError):
            page(mind)


def test_a_confined_reader_is_told_of_no_lie_and_of_no_others_message(party):
    party.say("Anne", "Not a word to Dev.", to="Bob")
    party.say("Anne", "Come back!", to=["Dev", "Sally"], unread="Sally")
    dev = party.as_reader("Dev")
    assert [message.text for message in dev.message_page(["Dev"]).items] == ["Come back!"]
    assert party.chronicle().moments[-3].is_lie and party.chronicle().moments[-1].unread
    assert not any(each.is_lie or each.unread for each in dev.chronicle().moments)
    with pytest.raises(AccessError):
        dev.message_page()


def test_a_reviewed_conflict_is_not_listed_before_it_began(party):
    [conflict] = party.conflict_page("false-belief", agents="Dev", subjects="cake").items
    party.review(conflict, "Bob!")
    start = party.chronicle().moments[1].id
    assert party.conflicts(at=start) == party.conflict_page(at=start).items == []


def test_a_grid_of_those_who_are_wrong():
    party = World()
    party.add(Path(__file__).parent.parent / "examples" / "surprise-party.txt")
    grid = party.grid(["Bob"], subjects="cake", wrong_only=True)
    held = [(row.mind[-1], row.answers[0].value) for row in grid.rows]
    assert held == [("Dev", "oven"), ("Sally", "fridge")]


def test_the_mind_of_a_page_is_named_as_any_other():
    world = World()
    world.enter(["sally", "anne"], "room")
    for mind in ["Sally"], "sally":
        assert [row.mind for row in world.grid(mind).rows] == [("sally", "anne")]
        assert world.cell(mind, ("anne", "located_in", "")).mind == ("sally",)
