import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).parents[2] / "shared"

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")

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


@pytest.fixture(scope="session")
def official(shared):
    """MPAI's own schema of a Knowledge record, with format checks, in a closed registry."""
    import jsonschema_rs
    from jsonschema import Draft202012Validator, FormatChecker
    from referencing import Registry
    from referencing.jsonschema import DRAFT202012

    folder = shared / "mpai" / "schemas"
    schemas = {path.stem: json.loads(path.read_bytes()) for path in folder.rglob("*.json")}
    # A Goal's targets refer to this one, which is not among them.
    location = "https://schemas.mpai.community/OSD/V1.5/data/LocationObject.json"
    schemas["LocationObject"] = {"$id": location, "type": "object"}
    registry = Registry().with_resources(
        (schema["$id"], DRAFT202012.create_resource(schema)) for schema in schemas.values()
    )
    formats = FormatChecker(())
    for name in ("uri", "date-time"):
        checker = jsonschema_rs.Draft202012Validator({"format": name}, validate_formats=True)
        formats.checks(name)(checker.is_valid)
    return Draft202012Validator(schemas["Knowledge"], registry=registry, format_checker=formats)
