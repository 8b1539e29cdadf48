"""Items, times and JSON files as people write them."""

import copy
import io
import json
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tom_graph.formats.items import item_json, read_item
from tom_graph.formats.json_files import read_json
from tom_graph.formats.validation import json_faults
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import MAX_ITEM_BYTES
from tom_graph.values.time import Time, expiry, parse_span, parse_time

CASES = Path(__file__).parent / "cases"
EVERY_FIELD = json.loads((CASES / "every-field.json").read_bytes())
PROPOSITION = {
    "Subject": "marble",
    "PredicateCategory": "State",
    "PredicateClass": "located_in",
    "Object": "box",
    "Domain": "PhysicalWorld",
}
RECORD = {"Header": "MMC-EKN-V2.5", "EntityID": "zoë", "Proposition": PROPOSITION}
MOVE = {"event": "move", "what": "marble", "to": "box"}
TELL = {"event": "tell", "speaker": "anne", "subject": "marble", "object": "box"}
NOON = datetime(2026, 3, 14, 12, tzinfo=UTC)


def simple_time(flags, start, end):
    segment = {"FlagsByte": flags, "StartTime": start, "EndTime": end, "AccuracyPlusMinus": 0}
    return {"Header": "OSD-STM-V1.5", "SimpleTimeID": "s", "SimpleTimeData": [segment]}


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-14T12:00:00Z",
        "2026-03-14t12:00:00z",
        "2026-03-14 13:00+01:00",
        "2026-03-14 12:00:00 UTC",
        "2026/3/14 12:00",
        "14.03.2026 12:00",
        "3/14/2026 12:00 PM",
        "March 14th, 2026 at 12:00",
        "Sat, 14 Mar 2026 07:00:00 -0500",
        NOON,
        NOON.replace(tzinfo=None),
        {"Header": "OSD-TIM-V1.5", "TimeID": "t", "Data": "2026-03-14T12:00:00Z"},
        simple_time(0b011, NOON.timestamp() * 1e3, NOON.timestamp() * 1e3),
        simple_time(0b111, NOON.timestamp() * 1e9, NOON.timestamp() * 1e9),
    ],
)
def test_spellings_of_one_instant(spelling):
    assert parse_time(spelling, "at") == Time(NOON.timestamp(), True)


def test_plain_numbers_are_another_clock():
    assert parse_time("7", "at") == parse_time(simple_time(0, 7, 7), "at") == Time(7, False)


@pytest.mark.parametrize(
    "value", ["01/02/2026", "2026-02-30", "soon", "", True, float("nan"), 1e300, "5/3", {}, "../4"]
)
def test_what_is_no_time_is_refused(value):
    with pytest.raises(InputError, match=r"^at: "):
        parse_time(value, "at")


def test_durations_go_by_the_calendar():
    january, february = parse_span("2026-01-31/P1M", "interval")
    assert february.plain() == "2026-02-28T00:00:00Z"
    assert expiry("P1DT1.5S", january.reading) == january.reading + 86401.5
    assert expiry("until the audit", 0) is None


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (RECORD | {"Header": "MMC\u2011EKN-V2.5"}, RECORD),
        (RECORD | {"EntityID": "zoe\u0308"}, RECORD),
        (RECORD | {"Confidence": None}, RECORD),
        (RECORD | {"Confidence": "0.4", "Belief": "TRUE"}, RECORD | {"Confidence": 0.4}),
        (RECORD | {"TruthValue": False}, RECORD | {"TruthValue": "false"}),
        (
            RECORD | {"EpistemicStatus": "False Belief"},
            RECORD | {"EpistemicStatus": "false-belief"},
        ),
        (RECORD | {"Proposition": {"Proposition": PROPOSITION}}, RECORD),
        (RECORD | {"Proposition": PROPOSITION | {"PredicateClass": "Located_In"}}, RECORD),
        (RECORD | {"Proposition": PROPOSITION | {"TemporalContext": "Now"}}, RECORD),
        (
            RECORD | {"Proposition": PROPOSITION | {"negated": True}},
            RECORD | {"Proposition": PROPOSITION | {"Negated": True}},
        ),
        (
            RECORD | {"Perspective": {"AttributorID": "urn:tom-graph:mind-of/bob:anne"}},
            RECORD | {"Perspective": {"AttributorID": ("bob", "anne")}},
        ),
        (
            RECORD | {"Temporal": {"ValidityInterval": {"start": date(2026, 3, 1)}}},
            RECORD | {"Temporal": {"ValidityInterval": "2026-03-01/.."}},
        ),
        ({"Entity": {"ID": "zoë"}, "Proposition": PROPOSITION}, RECORD),
        (MOVE | {"event": "Move", "by": None}, MOVE),
        (MOVE | {"witnesses": {"b", "a"}, "at": "3"}, MOVE | {"witnesses": ["a", "b"], "at": 3}),
        (TELL | {"to": "bob", "sincere": "false"}, TELL | {"to": ["bob"], "sincere": False}),
        (TELL | {"mind": ["bob", "bob"]}, TELL | {"mind": "bob"}),
        ({"event": "retract", "target": "k1"}, {"retract": "k1"}),
    ],
)
def test_typed_items_read_like_clean_ones(typed, clean):
    before = copy.deepcopy(typed)
    assert read_item(typed).item == read_item(clean).item
    assert typed == before


def test_a_status_fills_in_what_it_implies():
    known = read_item(RECORD | {"EpistemicStatus": "known"}).item
    assert (known.truth, known.aware, known.justifications[0].strength) == (True, True, 1)
    assert not read_item(RECORD | {"EpistemicStatus": "unknown"}).item.belief


@pytest.mark.parametrize(
    ("keys", "many"),
    [
        ({"PredicateClass": "day"}, False),
        ({"PredicateClass": "has"}, False),
        ({"PredicateClass": "likes", "PredicateCategory": "Action"}, True),
        ({"PredicateClass": "has", "Predicate": "likes"}, True),
    ],
)
def test_class_and_category_make_a_domain_predicate_many_valued(keys, many):
    assert read_item(RECORD | {"Proposition": PROPOSITION | keys}).item.many is many


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (RECORD | {"Beleif": True}, ["Beleif", "'Belief'"]),
        (RECORD | {"Confidence": 1.5}, ["Confidence", "1.5", "0 to 1"]),
        (RECORD | {"Uncertainty": {"params": {"x": float("nan")}}}, ["params.x", "finite"]),
        (RECORD | {"EpistemicStatus": "knwon"}, ["'knwon'", "'known'"]),
        (RECORD | {"EpistemicStatus": "known", "Belief": False}, ["Belief", "contradicts"]),
        (RECORD | {"Perspective": {"TargetID": "bob"}}, ["TargetID", "'bob'", "AttributorID"]),
        (RECORD | {"Justifications": [{"type": "memory"}]}, ["Justifications[0].strength"]),
        (RECORD | {"Proposition": PROPOSITION | {"Object": []}}, ["Proposition.Object", "[]"]),
        (RECORD | {"Temporal": {"ObservedAt": NOON, "ValidityInterval": "1/2"}}, ["mixes"]),
        (RECORD | {"Entity": {"ID": "bob"}}, ["Entity.ID", "disagrees"]),
        (
            RECORD | {"Proposition": PROPOSITION | {"Proposition": {"Object": "basket"}}},
            ["'basket'", "disagrees"],
        ),
        ({"Proposition": PROPOSITION}, ["EntityID", "required"]),
        (MOVE | {"event": "mvoe"}, ["'move'"]),
        (MOVE | {"event": "container"}, ['"declare"']),
        (MOVE | {"secretely": "bob"}, ["'secretly'"]),
        ({"event": "enter", "who": [], "place": "room"}, ["who", "at least 1"]),
        ({"evnt": "move"}, ["'event'"]),
        (TELL | {"confidence": 2}, ["confidence", "0 to 1"]),
        ("marble", ["JSON object"]),
    ],
)
def test_a_fault_names_the_field_the_value_and_the_fix(raw, words):
    with pytest.raises(InputError) as caught:
        read_item(raw)
    assert [word for word in words if word not in str(caught.value)] == []
    assert json_faults(raw)


def test_events_and_declarations_survive_their_canonical_json():
    for case in json.loads((CASES / "events.json").read_bytes()):
        for raw in case["items"]:
            if "Proposition" not in raw:
                item = read_item(raw | {"instance": "i", "at": NOON}).item
                assert read_item(item_json(item)).item == item


def test_strict_checking_reports_all_that_reading_mends():
    typed = RECORD | {"Confidence": "0.9", "EntityType": "Group", "TruthValue": True}
    fixes = {fault.field: fault.fix for fault in json_faults(typed)}
    assert fixes == {
        "Confidence": "Write a number without quotes.",
        "EntityType": 'Write "group".',
        "TruthValue": 'Write "true".',
    }
    faults = json_faults({"event": "move", "what": 1, "access": "Private", "bi": "anne"})
    assert {fault.field for fault in faults} == {"to", "what", "access", "bi"}


def items_in(data):
    return [(where, raw) for where, raw, _ in read_json(io.BytesIO(data), "f")]


def test_arrays_and_lines_are_read_with_their_places():
    lines = b'\xef\xbb\xbf{"a": 1}\r\n\r\n{"a": 2}'
    assert items_in(lines) == [("f, line 1", {"a": 1}), ("f, line 3", {"a": 2})]
    array = b'[{"a": 1},\n {"a": 2}\n]\n[]'
    assert items_in(array) == [("f, line 1, item 1", {"a": 1}), ("f, line 2, item 2", {"a": 2})]


def test_a_file_of_many_blocks_loses_nothing():
    rows = [{"n": n, "text": "é" * 5000} for n in range(600)]
    read = items_in(json.dumps(rows, ensure_ascii=False, indent=1).encode())
    assert [raw for _, raw in read] == rows
    assert read[-1][0] == "f, line 2398, item 600"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{}\n{"a": {"b": 1, "b": 2}}', "line 2: b: is a duplicate key"),
        (b'{"a": [{"b": NaN}]}', r"line 1: a\[0\].b: must be a finite"),
        (b" \n", "f: is empty"),
        (b'{"a": 1e999}', "finite"),
        (b'{}\n{"a": 1', "line 2: .* cut short"),
        (b"[{} {}]", "comma"),
        (b"[{},]", "not valid JSON"),
        (b'{}\n{"a": "\xe9"}', "line 2: is not UTF-8"),
    ],
)
def test_faulty_files(data, message):
    with pytest.raises(InputError, match=message):
        items_in(data)


@pytest.mark.parametrize(
    "extra",
    ["[" * 70 + "]" * 70, "[" * 100_000, '"' + "x" * MAX_ITEM_BYTES + '"', '"' + "x" * 5_000_000],
    ids=["deep", "very deep", "large", "endless"],
)
def test_input_past_a_limit(extra):
    text = json.dumps(RECORD).replace('"Domain"', f'"extra": {extra}, "Domain"')
    with pytest.raises(LimitError):
        for _, raw, own_bytes in read_json(io.BytesIO(text.encode()), "f"):
            read_item(raw, own_bytes)


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["Data", "ID", "start", "Proposition"]), inner, max_size=2
        )
    ),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.data(), st.sampled_from([EVERY_FIELD, TELL | {"at": 1, "to": ["b"]}]), ANY_JSON)
def test_any_value_in_any_field_gives_only_our_own_errors(data, base, value):
    raw = copy.deepcopy(base)
    holder, key = raw, data.draw(st.sampled_from(sorted(raw)))
    while isinstance(member := holder[key], dict | list) and data.draw(st.booleans()):
        keys = sorted(member) if isinstance(member, dict) else range(len(member))
        holder, key = member, data.draw(st.sampled_from(keys))
    holder[key] = value
    try:
        read_item(raw)
    except InputError:
        assert json_faults(raw)
