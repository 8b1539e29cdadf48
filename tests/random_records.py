"""Seeded records drawn from the JSON Schema itself: valid ones, and ones with one fault."""

import copy
import re

from tom_graph.formats.mpai.schemas import IMPLIED, schema_of

SCHEMA = schema_of("table")

HOSTILE = [
    "sally",
    "Sally",
    "two words",
    "a/b",
    "a%2Fb",
    "a:b",
    "a.",
    "..",
    "-x",
    "~x",
    'say "no"\\',
    "line\nbreak\r\t\u2028\x00",
    "<x> . } #",
    "<< [[[ '''",
    "name:sally",
    "_:b0",
    "@type",
    "caf\u00e9",
    "cafe\u0301",
    "हिन्दी",
    "µª²",
    "🙂",
    "3",
    "true",
    "http://example.org/sally",
    "http://example.org/not an iri",
    "urn:tom-graph:name/sally",
    "urn:tom-graph:item/k1",
    "urn:tom-graph:vocab#Knowledge",
]
TIMES = [
    "2026-03-01",
    "2026-03-01T09:00",
    "2026-03-01T09:00:00",
    "2026-03-01T09:00:00Z",
    "2026-03-01T09:00:00+00:00",
    "2026-03-01T09:00:00.500+05:30",
    "2026-03-01T09:00:00.123456789Z",
    "2026-03-01T09:00:00Z/2026-03-02T09:00:00Z",
    "3/..",
]
FRACTIONS = [0, 1, 1.0, 0.5, 0.1 + 0.2, 1e-7, 0.00012345678901234567]
PATTERNED = [*HOSTILE, *TIMES, "MMC-EKN-V2.5"]
WRONG = [None, True, 7, 256, -1, 0.5, "", " ", "word", "x" * 5000, "2026-03-01 09:00", [], {}]
WRONG += [["word"], [{}], {"colour": "red"}, "2026-03-01"]


def valid_record(random, fullness=0.3):
    record = _drawn(SCHEMA, random, fullness)
    status = record.get("EpistemicStatus")
    record |= IMPLIED.get(status, {})
    if status == "known" and not record.get("Justifications"):
        record["Justifications"] = [{"type": "memory", "strength": 1}]
    return record


def changed_once(record, random):
    """The record with one key dropped or added, or one value replaced. It may still be valid."""
    record = copy.deepcopy(record)
    holder, key = random.choice(list(_places(record)))
    match random.randrange(6):
        case 0:
            del holder[key]
        case 1 if isinstance(holder, dict):
            holder["colour"] = "red"
        case _:
            holder[key] = random.choice(WRONG)
    return record


def _places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from _places(inner)


def _drawn(schema, random, fullness):
    if "$ref" in schema:
        return _drawn(SCHEMA["$defs"][schema["$ref"].split("/")[-1]], random, fullness)
    if "anyOf" in schema:
        return _drawn(random.choice(schema["anyOf"]), random, fullness)
    if "enum" in schema:
        return random.choice(schema["enum"])
    match schema["type"]:
        case "object" if "properties" in schema:
            drawn = {
                key: _drawn(inner, random, fullness * 0.8)
                for key, inner in schema["properties"].items()
                if key in schema.get("required", ()) or random.random() < fullness
            }
            is_open = "additionalProperties" not in schema
            return drawn | {"my key": [1, None]} if is_open and random.random() < 0.3 else drawn
        case "object":
            return random.choice([{}, {"a": [1, {"b": None}]}, {"é\n": 0.1}])
        case "array":
            length = random.randint(schema.get("minItems", 0), 3)
            return [_drawn(schema["items"], random, fullness) for _ in range(length)]
        case "string":
            fitting = [text for text in PATTERNED if re.search(schema.get("pattern", ""), text)]
            return random.choice(fitting + [""] * ("pattern" not in schema))
        case "number":
            return random.choice(FRACTIONS + [10**20, 1.5e30] * ("maximum" not in schema))
        case "integer":
            return random.randint(0, 31)
    return random.random() < 0.5
