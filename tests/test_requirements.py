"""The table of MPAI's requirements is whole, and names only what exists."""

import re
from pathlib import Path

import pytest

import tom_graph
from tom_graph.interfaces.cli import COMMANDS

TESTS = Path(__file__).parent
PAGE = (TESTS.parent / "docs" / "records.md").read_text("utf-8")
LINES = PAGE.split("\n## MPAI's requirements\n")[1].splitlines()
ROWS = [line.strip("| ").split(" | ") for line in LINES if line.startswith("| ") and "`" in line]


def quoted(cell):
    names = re.findall(r"`(.+?)`", cell)
    assert names
    return names


@pytest.mark.parametrize(("requirement", "api", "tests"), ROWS, ids=[row[0] for row in ROWS])
def test_a_row_names_methods_commands_and_tests_that_exist(requirement, api, tests):
    for name in quoted(api):
        if name.startswith("tom-graph "):
            assert name.removeprefix("tom-graph ") in COMMANDS
        else:
            owner, member = name.split(".")
            assert hasattr(getattr(tom_graph, owner), member), name
    for name in quoted(tests):
        file, function = name.split("::")
        assert f"def {function}(" in (TESTS / file).read_text("utf-8"), name


def test_every_requirement_of_the_specifications_has_a_row(shared):
    knowledge, ur_input = (
        (shared / "mpai" / "spec" / name).read_text("utf-8")
        for name in ("knowledge.txt", "ur-input.txt")
    )
    numbers = re.findall(r"^(\d)\. [A-Z]", knowledge, re.MULTILINE)
    assert sorted({row[0][0] for row in ROWS if row[0][0].isdigit()}) == numbers
    elements = re.findall(r"^(.+?) (?:Contains|Extracts|Encodes|Provides) ", ur_input, re.MULTILINE)
    assert len(elements) == 4 and set(elements) <= {row[0] for row in ROWS}
