"""Pages of a world agree with the whole, and keep to what their reader may see."""

from pathlib import Path

import pytest

from benchmarks import workloads
from tom_graph import AccessError, InputError, UnknownNameError, World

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
    answers = (answer for row in grid.rows for answer in row.answers)
    return {(a.mind, a.subject) for a in answers if a.mistaken or a.status == "false-belief"}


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
def test_wrong_only_loses_no_wrong_answer_and_adds_no_row(busy, depth):
    everything = {"mind": busy.agents()[:depth], "rows": 100, "columns": 100}
    wrong = busy.grid(**everything, wrong_only=True)
    assert wrong_cells(wrong) == wrong_cells(busy.grid(**everything))
    assert set(minds(wrong.rows)) == {mind for mind, _ in wrong_cells(wrong)}
    assert depth or wrong.rows


def test_a_search_that_ran_out_of_time_is_taken_up_again(party):
    pages = [party.grid(wrong_only=True, seconds=0) for _ in range(20)]
    assert pages[0].columns.searching and not pages[-1].columns.searching
    assert subjects(pages[0]) == ["cake"]
    assert subjects(pages[-1]) == ["cake", "party", "present", "Dev"]


def test_pages_follow_the_world(party):
    before = party.grid(wrong_only=True), party.chronicle(), party.conflict_page(count=999)
    party.enter(["Dev", "Sally"], "kitchen")
    assert set(subjects(before[0])) - set(subjects(party.grid(wrong_only=True))) == {"Dev"}
    assert party.chronicle().total == before[1].total + 1
    assert party.conflict_page(count=999) != before[2]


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


def test_pages_of_conflicts_make_up_the_whole_list(busy):
    busy.directive("must-know", busy.agents()[0], "thing1")
    busy.resolve(busy.conflicts()[-1], "seen to")
    whole = busy.conflicts()
    pages = [busy.conflict_page(first=n, count=7) for n in range(0, len(whole), 7)]
    listed = [conflict for page in pages for conflict in page.items]
    assert sorted(listed, key=repr) == sorted(whole, key=repr)
    assert [page.more for page in pages] == [True] * (len(pages) - 1) + [False]
    assert all(busy.conflict_on(each.subject, each.id) == each for each in whole[:5])


def test_conflicts_are_filtered(party):
    [found] = party.conflict_page("false-belief", "detected", agents="dev", subjects="CAKE").items
    assert (found.subject, found.minds[0]) == ("cake", ("Dev",))
    assert party.conflict_page(status="resolved", subjects="none such").items == []
    with pytest.raises(UnknownNameError):
        party.conflict_on("present", found.id)


def test_forecasts_are_of_those_who_want_something(party):
    page = party.forecast_page(count=2)
    assert [(mind, forecast[0].succeeds) for mind, forecast in page.items] == [
        (("Carla",), False),
        (("Dev",), False),
    ]
    assert page.more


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
    for options in {}, {"mind": ["bob"]}, {"mind": ["anne"], "wrong_only": True}:
        with pytest.raises(AccessError):
            anne.grid(**options)
