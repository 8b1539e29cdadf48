"""What the tests of history, governance and durability share."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

ROOT = Path(__file__).parents[1]

SALLY_ANNE = [
    {"event": "enter", "who": ["sally", "anne"], "place": "room", "id": "in"},
    {"event": "move", "what": "marble", "to": "basket", "by": "sally", "id": "hide"},
    {"event": "leave", "who": "sally", "id": "out"},
    {"event": "move", "what": "marble", "to": "box", "by": "anne", "id": "swap"},
]
SENTENCES = {
    "Zelda": "Ask Zelda about it",
    "王小明": "王小明住在河边",
    "محمد": "أعطيت الكتاب لمحمد أمس",
}


def belief(id, entity, subject, value, predicate="located_in", **fields):
    proposition = {"Subject": subject, "PredicateClass": predicate, "Object": value}
    return {"KnowledgeID": id, "EntityID": entity, "Proposition": proposition, **fields}


def fill_with_mentions(world, name):
    """The name stands wherever one can, among things that others go on knowing."""
    sentence = SENTENCES[name]
    world.enter([name, "anne"], "room")
    world.move("marble", "box", by=name)
    world.add({"declare": "label", "name": name, "text": f"Dr {name}", "language": "it"})
    world.add(belief("own", name, "key", "jar"))
    world.add({"EntityID": "bot", "Proposition": sentence})
    world.add(belief("why", "bot", "key", "box", Trace={"Origin": "dm", "Rationale": sentence}))
    world.agent("guest")
    world.move("hat", name)
    world.add(world.ur_input("guest", f'Is the marble in "{name}"?'))
    world.scenario(name).add([belief("a", name, "hat", "jar"), belief("b", "anne", "hat", "jar")])
    world.scenario(name).add(belief("c", "bot", "hat", "jar", TemporalContext={"scenario": name}))
    world.scenario("visit", name).enter(name, "ward")


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def unprivileged(command):
    """One that files' permissions apply to, even if the tests run as root."""
    return command if os.geteuid() else ["setpriv", "--bounding-set=-dac_override", *command]


def files_hold(folder, text):
    """As it is, or as JSON, an IRI or the id of a response would spell it."""
    spellings = {text, json.dumps(text)[1:-1], quote(text), text.encode().hex()}
    contents = (file.read_bytes().lower() for file in folder.rglob("*") if file.is_file())
    return any(each.encode().lower() in content for content in contents for each in spellings)
