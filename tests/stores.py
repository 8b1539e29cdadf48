"""What the tests of history, governance and durability share."""

import sqlite3
import subprocess
import sys
from contextlib import closing

SALLY_ANNE = [
    {"event": "enter", "who": ["sally", "anne"], "place": "room", "id": "in"},
    {"event": "move", "what": "marble", "to": "basket", "by": "sally", "id": "hide"},
    {"event": "leave", "who": "sally", "id": "out"},
    {"event": "move", "what": "marble", "to": "box", "by": "anne", "id": "swap"},
]


def belief(id, entity, subject, value, predicate="located_in", **fields):
    proposition = {"Subject": subject, "PredicateClass": predicate, "Object": value}
    return {"KnowledgeID": id, "EntityID": entity, "Proposition": proposition, **fields}


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def files_hold(folder, text):
    """Searched by another process, since closing a file here would drop SQLite's locks on it."""

    code = (
        "import pathlib, sys; print(any(sys.argv[2].encode() in file.read_bytes().lower()"
        " for file in pathlib.Path(sys.argv[1]).rglob('*') if file.is_file()))"
    )
    command = [sys.executable, "-S", "-c", code, str(folder), text.lower()]
    return subprocess.check_output(command, text=True).strip() == "True"
