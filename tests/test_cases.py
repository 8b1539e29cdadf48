from tests.cases import check, every_case
from tom_graph import World


@every_case
def test_case(case):
    world = World()
    world.add(case["items"])
    check(world, case)


@every_case
def test_case_from_a_reopened_store(case, tmp_path):
    with World(tmp_path / "world.tom") as world:
        world.add(case["items"])
        records = world.records()
    with World(tmp_path / "world.tom") as world:
        check(world, case)
        assert world.records() == records


@every_case
def test_reading_output_back_changes_nothing(case):
    world = World()
    world.add(case["items"])
    for form in None, "table", "schema":
        assert world.add(world.records(form)).added == 0
    check(world, case)
