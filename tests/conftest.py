import os
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def missing(reason):
    """Skip a test whose outside needs are absent. CI has them all, so there it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of MPAI's schemas and the public benchmarks, which are read in place."""
    if not (SHARED / "mpai").is_dir():
        missing("../shared, with MPAI's schemas and the public benchmarks, is absent")
    return SHARED
