import pytest

from benchmarks.accuracy import RUNS, outcomes_of, score


@pytest.mark.parametrize("run", [run for run in RUNS if run.target], ids=lambda run: run.title)
def test_each_public_set_reaches_its_target(run, shared):
    outcomes = outcomes_of(run, shared / "data")
    assert score(outcomes) >= run.target, [miss for miss in outcomes if not miss.right]
    assert not [miss for miss in outcomes if isinstance(miss.answer, Exception)]
