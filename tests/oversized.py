"""Input past each limit. Run as a program, it tries all of it under a cap on memory and time."""

import io
import json
import resource

from tom_graph import TomGraphError, World

MEMORY_BYTES = 1 << 30
CPU_SECONDS = 20

MANY = 100_000
XML = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="urn:e:">'
TOM = "@prefix tom: <urn:tom-graph:vocab#> ."
RECORD = 'a tom:Knowledge ; tom:entity <urn:a> ; tom:proposition "It rains"'
EVIDENCE = "; tom:justification [ tom:evidenceType tom:evidence-memory ; tom:strength 0.5 ]"


def add(format, text):
    World().add(io.BytesIO(text.encode()), format=format)


def record(**more):
    return {"EntityID": "a", "Proposition": "It rains"} | more


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


def with_entities(entities, content):
    declared = "".join(f'<!ENTITY e{n} "{value}">' for n, value in enumerate(entities))
    body = f"<rdf:Description><e:p>{content}</e:p></rdf:Description>"
    return f"<!DOCTYPE r [{declared}]>{XML}{body}</rdf:RDF>"


def room():
    world = World()
    world.enter(["A", "B"], "room")
    return world


CASES = {
    "large JSON": ("larger", lambda: add("json", json.dumps(record(EntityLabel="x" * (9 << 20))))),
    "deep JSON": ("nests", lambda: add("json", "[" * MANY + "]" * MANY)),
    "deep dict": ("nests", lambda: World().add(record(Uncertainty={"params": nested(MANY)}))),
    "long name": ("longer", lambda: World().agent("x" * MANY)),
    "long time": ("no.* time", lambda: World().agent("a", at="1" * 9 * MANY + "x")),
    "long chain of attributors": (
        "agents",
        lambda: World().add(record(Perspective={"AttributorID": ["a", "b"] * MANY})),
    ),
    "long chain of minds": ("agents", lambda: room().mind(*["A", "B"] * MANY)),
    "long question": ("words", lambda: room().ask("Where does A think " + "B thinks " * MANY)),
    "long sentence": ("words", lambda: World().add_story("Sally and " * MANY + "Anne left.")),
    "long query": ("longer", lambda: room().query("ASK {" + " " * (1 << 20) + "}")),
    "deep query": ("nested", lambda: room().query("ASK " + "{" * MANY + "}" * MANY)),
    "deep Turtle": (
        "in no record",
        lambda: add("ttl", "<urn:a> <urn:p> " + "[ <urn:p> " * 30_000 + "1" + "]" * 30_000 + "."),
    ),
    "deep quoted triples": ("quoted", lambda: add("ttl", "<urn:a> <urn:p> <<( " * MANY)),
    "long literal": ("too long", lambda: add("nt", f'<urn:a> <urn:p> "{"x" * (17 << 20)}" .')),
    "long prefix": (
        "through prefixes",
        lambda: add(
            "ttl",
            f"@prefix a: <urn:{'x' * MANY}> ." + "".join(f"a:{n} a:p 1 ." for n in range(MANY)),
        ),
    ),
    "large record in RDF": (
        "larger",
        lambda: add("ttl", f"{TOM} <urn:k> {RECORD} {EVIDENCE * 33_000} ."),
    ),
    "shared nodes": (
        "items share",
        lambda: add(
            "ttl",
            TOM
            + "".join(
                f"[] a tom:SetEvent ; tom:accepted <urn:m> ; tom:at {n} ." for n in range(500)
            )
            + f"<urn:m> tom:lineage {', '.join(f'<urn:{n}>' for n in range(1500))} .",
        ),
    ),
    "deep JSON-LD": ("nests", lambda: add("jsonld", '{"urn:p":' * MANY + "1" + "}" * MANY)),
    "chained JSON-LD terms": (
        "defines a term",
        lambda: add("jsonld", json.dumps({"@context": {n: f"{n + 1}:a" for n in range(20_000)}})),
    ),
    "deep RDF/XML": ("nests", lambda: add("rdf", XML + "<rdf:Description><e:p>" * MANY)),
    "nested XML entities": (
        "XML entity",
        lambda: add("rdf", with_entities(["a", *(f"&e{n};" * 10 for n in range(12))], "&e12;")),
    ),
    "repeated XML entity": (
        "XML entities",
        lambda: add("rdf", with_entities(["a" * 4000], "&e0;" * 7 * MANY)),
    ),
}
"""For each, a pattern that its refusal matches, and how to bring it."""

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    for name, (_, bring) in CASES.items():
        try:
            bring()
        except TomGraphError as error:
            print(json.dumps([name, str(error)]), flush=True)
