"""The folders of data that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel holds them inside the package; a checkout, beside it.
_ROOT = _PACKAGE if (_PACKAGE / "queries").is_dir() else _PACKAGE.parent

EXAMPLES = _ROOT / "examples"
ONTOLOGY = _ROOT / "ontology"
QUERIES = _ROOT / "queries"
SHAPES = _ROOT / "shapes"

STATUS_RULE = "queries/rules/40-status.rq"
CONFLICT_RULE = "queries/rules/50-conflicts.rq"
