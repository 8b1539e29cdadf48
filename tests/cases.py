"""The worked cases in cases/ (model-labelled), and what it takes to pass one."""

import json
from pathlib import Path

import pytest

CASES = [
    case
    for name in ("records.json", "events.json", "weighing.json", "values.json")
    for case in json.loads((Path(__file__).parent / "cases" / name).read_bytes())
]

every_case = pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])


def check(world, case):
    for row in case["expect"]:
        answer = world.mind(*row["mind"]).about(
            row["subject"], row.get("predicate"), at=row.get("at")
        )
        expected = {key: row[key] for key in ("value", "status", "mistaken") if key in row}
        assert "values" not in row or sorted(answer.values) == row["values"], row
        assert {key: getattr(answer, key) for key in expected} == expected, row
    if "liars" in case:
        assert sorted({lie.speaker for lie in world.lies()}) == case["liars"]
    if "open_conflict_kinds" in case:
        kinds = {conflict.kind for conflict in world.conflicts() if conflict.status != "resolved"}
        assert kinds == set(case["open_conflict_kinds"])
