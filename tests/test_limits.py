"""Past a limit the refusal is quick and clear, the manual states each, and nothing is fetched."""

import io
import json
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from socket import create_server

import pytest

from tests.oversized import CASES, XML, nested, record, room
from tom_graph import InputError, World
from tom_graph.engine.scope import MAX_MINDS_LISTED
from tom_graph.language.stories.words import MAX_NAME_WORDS
from tom_graph.reasoning.common_belief import MOST_CLASSES
from tom_graph.reasoning.sparql.mentions import MAX_MINDS_NAMED
from tom_graph.reasoning.sparql.pool import DEFAULT_MEMORY, DEFAULT_SECONDS
from tom_graph.values import limits

ROOT = Path(__file__).parent.parent
UNITS = {"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}


@pytest.fixture(scope="module")
def refusals():
    command = [sys.executable, "-m", "tests.oversized"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(map(json.loads, done.stdout.splitlines()))


@pytest.mark.parametrize("name", CASES)
def test_input_past_a_limit_is_refused_under_a_cap(refusals, name):
    assert re.search(CASES[name][0], refusals[name])
    assert len(refusals[name]) < 400


def test_input_at_the_limits_is_taken_and_survives_an_export():
    world = room()
    chain = ["A", "B"] * (limits.MAX_CHAIN_LENGTH // 2)
    name = "\N{SLIGHTLY SMILING FACE}" * limits.MAX_NAME_LENGTH
    world.move(name, "box", by="A")
    world.add(record(EntityID=chain[-1], Perspective={"AttributorID": chain[:-1]}))
    world.add(record(Uncertainty={"params": nested(limits.MAX_NESTING - 2)}))
    world.add(record(EntityLabel="x" * (limits.MAX_ITEM_BYTES - 2000)))
    copy = World()
    copy.add(io.BytesIO(world.export().encode()), format="trig")
    assert copy.mind(*chain).about(name).value == "box"
    assert len(copy.records()) == len(world.records())


def test_the_manual_states_every_limit_as_it_is():
    from tom_graph.interfaces.http.bounds import MAX_BODY_BYTES
    from tom_graph.interfaces.requests import MAX_DEPTH, MAX_SUPPOSED

    actual = {name: value for name, value in vars(limits).items() if name.isupper()} | {
        "MAX_NAME_WORDS": MAX_NAME_WORDS,
        "MAX_MINDS_NAMED": MAX_MINDS_NAMED,
        "MAX_MINDS_LISTED": MAX_MINDS_LISTED,
        "MOST_CLASSES": MOST_CLASSES,
        "DEFAULT_SECONDS": DEFAULT_SECONDS,
        "DEFAULT_MEMORY": DEFAULT_MEMORY,
        "MAX_BODY_BYTES": MAX_BODY_BYTES,
        "MAX_DEPTH": MAX_DEPTH,
        "MAX_SUPPOSED": MAX_SUPPOSED,
    }
    page = (ROOT / "docs" / "limits.md").read_text("utf-8")
    rows = re.findall(r"\| ([\d,]+) (\w+) \| `(\w+)` \|", page)
    assert actual == {
        name: int(number.replace(",", "")) * UNITS.get(unit, 1) for number, unit, name in rows
    }


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("jsonld", '{"@context": "URL", "a": 1}'),
        ("jsonld", '{"@context": {"@version": 1.1, "@import": "URL"}, "urn:a": 1}'),
        ("rdfxml", f'<!DOCTYPE r SYSTEM "URL">{XML}</rdf:RDF>'),
        ("rdfxml", f'<!DOCTYPE r [<!ENTITY e SYSTEM "URL">]>{XML}<e:A>&e;</e:A></rdf:RDF>'),
        ("turtle", "<urn:a> <http://www.w3.org/2002/07/owl#imports> <URL> ."),
    ],
)
def test_nothing_that_a_file_names_is_fetched(format, text):
    with create_server(("127.0.0.1", 0)) as server:
        data = text.replace("URL", f"http://127.0.0.1:{server.getsockname()[1]}/").encode()
        for read in World().add, World().add_ontology:
            with suppress(InputError):
                read(io.BytesIO(data), format=format)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
