"""Tables in: CSV and TSV as spreadsheets save them, and data frames."""

import csv
import io
import json
import sys
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tests.command import run
from tests.serving import SALLY_ANNE
from tom_graph import ImpossibleEventError, InputError, LimitError, TomGraphError, World

HANDOVER = Path(__file__).parent.parent / "examples" / "handover.csv"
CLEAN = HANDOVER.read_text("utf-8")
HEAD = "entity,subject,predicate,object"


def world_of(source, **options):
    world = World()
    if isinstance(source, str):
        world.add(io.BytesIO(source.encode()), format="csv", **options)
    else:
        world.add(source, **options)
    return world


def refusal(source, **options):
    with pytest.raises(InputError) as caught:
        world_of(source, **options)
    return str(caught.value)


def objects(source, **options):
    return [record["Proposition"]["Object"] for record in world_of(source, **options).records()]


def with_objects(separator, *cells):
    rows = [HEAD.split(","), *(["ann", f"s{n}", "is", cell] for n, cell in enumerate(cells))]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def test_a_table_gives_what_its_records_do():
    record = {
        "KnowledgeID": "k1",
        "EntityID": "cy",
        "Proposition": {
            "Subject": "van",
            "PredicateClass": "weight",
            "Object": 1.5,
            "Unit": "t",
            "Negated": True,
            "PropositionTime": "2026-03-01",
        },
        "EpistemicStatus": "believed",
        "Confidence": 0.8,
        "Perspective": {"AttributorID": ["ann", "bob"]},
        "Temporal": {"ObservedAt": "2026-03-02", "ValidityInterval": "2026-03-01/2027-01-01"},
        "TemporalContext": {"epoch": "Q1", "scenario": "claim"},
        "Justifications": [{"type": "document", "strength": 0.7}],
        "SocialContext": {"roles": ["driver", "witness"]},
        "Uncertainty": {"params": {"low": 1, "high": 2}},
    }
    table = (
        "id,entity,subject,predicate,object,Unit,negated,Proposition time,status,confidence,"
        "attributor,at,validity,epoch,scenario,Justifications.type,strength,roles,params\n"
        "k1,cy,van,weight,1.5,t,yes,2026-03-01,Believed,80%,ann > bob,2026-03-02,"
        '2026-03-01/2027-01-01,Q1,claim,document,0.7,driver; witness,"{""low"":1,""high"":2}"'
    )
    assert world_of(table).records() == world_of(record).records()
    assert (
        world_of(pd.json_normalize([record], max_level=1)).records() == world_of(record).records()
    )
    assert world_of(pa.Table.from_pylist([record])).records() == world_of(record).records()


def test_one_table_holds_events_declarations_records_and_facts():
    world = world_of(
        "event,declare,retract,id,who,place,what,to,by,speaker,name,members,entity,subject,object,predicate\n"
        'enter,,,,"sally, anne",room\n'
        "move,,,,,,marble,basket,sally\n"
        "Leave,,,,sally\n"
        "move,,,,,,marble,box,anne\n"
        ',group,,,,,,,,,#pair,"[""Lee, Jo"", ""cy""]"\n'
        "tell,,,,,,,#pair; dan,,anne,,,,marble,box\n"
        ",,,7,,,,,,,,,eve,marble,box,located_in\n"
        ",,7\n"
        ",,,,,,,,,,,,Reality,party,friday,day\n"
    )
    assert world.who_is_wrong("marble") == ["sally"]
    assert world.who_knows("marble") == ["Lee, Jo", "anne", "cy", "dan"]
    assert world.mind().about("party").value == "friday"
    assert world.who_knows("party") == []


def test_a_validity_may_have_a_column_for_each_end():
    world = world_of(f"{HEAD},Valid from,Valid until\nann,shop,is,open,3,5")
    values = [world.mind("ann").about("shop", "is", at=at).value for at in (2, 4, 5)]
    assert values == [None, "open", None]


SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "semicolons and decimal commas": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": "\n".join(
        '"' + line.replace(";", '","') + '"' for line in SEMICOLONS.splitlines()
    ),
    "a byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "another case": CLEAN.replace(HEAD, HEAD.upper()).replace("known", "Known"),
    "empty rows": "\n,,,\n" + CLEAN.replace("\n", "\n,,,,,,,,\n\n"),
    "a title": 'Handover, ward 3;;\n"Subject: ""night""\nshift";;\n;;\n' + SEMICOLONS,
    "sep=": "sep=;\n" + SEMICOLONS,
    "padding": CLEAN.replace(",", " ,\xa0"),
    "empty columns": "\n".join(f",{line},," for line in CLEAN.splitlines()),
    "a repeated header": CLEAN.replace("\nRuiz", f"\n{CLEAN.splitlines()[0]}\nRuiz"),
    "R's missing values": CLEAN.replace(",,", ",NA,").replace(",\n", ",NA\n"),
    "pandas' row numbers": pd.read_csv(HANDOVER, dtype=str).to_csv(),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_it_is_saved_gives_the_clean_result(text):
    assert world_of(text).records() == world_of(HANDOVER).records()


def test_cells_keep_their_spelling():
    cells = ["007", "3.10", "1e3", "+5", "NA", "1,5", "12345678901234567890", "-2", "3.1", "TRUE"]
    assert objects(with_objects(",", *cells)) == [*cells[:7], -2, 3.1, True]
    assert objects(f"{HEAD},language\nann,film,title,true,en") == ["true"]


def test_stories_keep_their_spelling_too():
    world = World()
    world.add_story(
        "Ann is in the room. The app's version is 3.10. Bob thinks the app's version is 3.1."
        " The spy's code is 007."
    )
    assert world.ask("What is the app's version?").value == "3.10"
    assert world.ask("What is the spy's code?").value == "007"
    assert world.mind("Bob").about("app").status == "false-belief"


def test_decimal_commas():
    cells = "37,5", "1,234", "-1.234,5", "1 234,50", "70,5 kg", "3.10", "2,4-D", "10.0.0.1"
    expected = [37.5, 1.234, -1234.5, "1234.50", "70.5 kg", "3.10", "2,4-D", "10.0.0.1"]
    assert objects(with_objects(";", *cells)) == expected


@pytest.mark.parametrize(
    ("cells", "comma", "point"),
    [
        (["1,234"], 1.234, "1,234"),
        (["1.234"], 1234, 1.234),
        (["3.10", "0,5", "1.234"], 1234, 1.234),
    ],
)
def test_a_mark_that_may_stand_for_thousands_is_not_guessed(cells, comma, point):
    table = with_objects(";", *cells)
    assert f"row {len(cells) + 1}, column D: object: is ambiguous" in refusal(table)
    assert [objects(table, decimal=mark)[-1] for mark in ",."] == [comma, point]


def test_columns_maps_and_drops_headings():
    table = "Nurse,Patient,What,Value,Remarks\nruiz,lind,bed,4,tired"
    columns = {"nurse": "entity", "Patient": "subject", "What": "predicate", "Value": "Object"}
    message = refusal(table, columns=columns)
    assert "row 1, column E: Remarks: is an unknown heading" in message
    assert "columns={'Remarks': None}" in message
    columns["Remarks"] = None
    frame = pd.read_csv(io.StringIO(table))
    for source in table, frame, frame.to_dict("records"):
        assert objects(source, columns=columns) == [4]
    assert World().what_if(frame, columns=columns).mind("ruiz").about("lind").value == 4
    assert "Each heading comes first" in refusal(table, columns={"entity": "Nurse"})


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (f"Title\n\n{HEAD},Confidence\na,b,c,d,7", "row 4, column E: Confidence: is out of range"),
        (f'{HEAD},at\na,b,c,"d\ne",1\na,b,c,d,01/02/2026', "row 3, column E: at: is ambiguous"),
        (f"{HEAD},status\na,b,c,d,sure", "row 2, column E: status: is not an allowed value"),
        (f"{HEAD},id\na,b,c,d,1\na,b,c,e,1", "row 3, column E: id: another item already has"),
        (f"{HEAD},confidense\na,b,c,d,1", "Did you mean 'confidence'?"),
        (f"{HEAD}\na,b,c,", "row 2, column D: object: is required"),
        (f"{HEAD}\n,b,c,d", "row 2, column A: entity: is required"),
        ("entity,subject,object\na,b,c", "row 2: predicate: is required. Add that column"),
        (f"{HEAD}\na,b,c,1,5", "row 2, column E: lies beyond the last heading"),
        (f"{HEAD},\na,b,c,d,e", "row 2, column E: has no heading"),
        (f"{HEAD},Object\na,b,c,d,e", "column E: Object: disagrees with another column"),
        (f'{HEAD}\na,b,c,d\na,b,c,"d\na,b,c,d', "row 3: has a quote that does not end"),
        (f"a,b,c,d\n{HEAD}\ne,f,g,h", "row 1: stands above the header"),
        ("subject,predicate,object\na,b,c", "has no column 'entity'"),
        ("speaker,subject,object\na,b,c", "It needs a column 'event'"),
        ("event,who,what\nleave,ann,key", "column C: what: does not go with 'leave'"),
        ("event,subject\n,key", "row 2, column A: event: is required"),
        ("\n \n", "is empty"),
    ],
)
def test_an_error_names_the_row_and_the_column(table, expected):
    assert expected in refusal(table)


def test_an_impossible_event_names_its_cell_and_stores_nothing():
    world = World()
    with pytest.raises(ImpossibleEventError, match="row 3, column B: Who"):
        world.add(io.BytesIO(b"event,Who,place\nenter,ann,hall\nleave,bob"), format="csv")
    assert world.position == 0


def test_files_that_are_no_utf8_text_say_so(tmp_path):
    (path := tmp_path / "old.csv").write_bytes(f"{HEAD}\nZoë,b,c,d".encode("cp1252"))
    assert "is not UTF-8" in refusal(path)
    assert "Save it as CSV" in refusal(path.rename(tmp_path / "book.xlsx"))


@pytest.mark.parametrize("size", [200_000, 2_000_000])
def test_an_endless_cell_is_past_a_limit(size):
    with pytest.raises(LimitError):
        world_of(f"{HEAD}\na,b,c,{'d' * size}")


def test_a_file_is_streamed_and_left_open():
    stream = io.BytesIO(f"{HEAD}\na,b,c,\n".encode() + b"a,b,c,d\n" * 100_000)
    with pytest.raises(InputError):
        World().add(stream, format="csv")
    assert stream.tell() < 50_000


@pytest.mark.parametrize("seed", range(5))
def test_mangled_tables_are_read_or_refused(seed):
    rng = Random(seed)
    pieces = [*',;"\n\t\0[]{}%>', "event", "reality", "proposition", "temporal", "sep=", "1,5"]
    for _ in range(200):
        cells = CLEAN.split(",")
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(cells))
            cells[at] = rng.choice(pieces) + rng.choice(["", cells[at]])
        try:
            world_of(",".join(cells))
        except InputError as error:
            assert error.where


COLUMNS = {
    "entity": [7, 8],
    "subject": ["van", "van"],
    "predicate": ["weight", "weight"],
    "object": [1.1, 2.0],
    "confidence": [0.9, None],
    "at": [datetime(2026, 3, 14, 9, tzinfo=UTC), None],
    "attributor": [None, 9],
    "negated": [None, True],
}
FRAMES = {
    "pandas": lambda: pd.DataFrame(COLUMNS),
    "pandas, nullable": lambda: pd.DataFrame(COLUMNS).convert_dtypes(),
    "pandas, indexed": lambda: pd.DataFrame(COLUMNS).set_index(["entity", "subject"]),
    "pandas, 32 bits": lambda: pd.DataFrame(COLUMNS).astype({"object": "float32"}),
    "pandas on Arrow": lambda: pa.table(COLUMNS).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "polars, 32 bits": lambda: pl.DataFrame(COLUMNS).cast({"object": pl.Float32}),
    "arrow": lambda: pa.table(COLUMNS),
    "arrow stream": lambda: pa.table(COLUMNS).to_reader(1),
}


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_a_data_frame_gives_what_its_file_does(make):
    rows = "7,van,weight,1.1,0.9,2026-03-14T09:00:00+00:00", "8,van,weight,2,,,9,true"
    table = "\n".join([",".join(COLUMNS), *rows])
    assert world_of(make()).records() == world_of(table).records()


def test_anything_with_to_dict_is_a_frame_and_may_hold_numpy_scalars():
    cells = np.int8(3), np.float32(0.1), np.True_, np.datetime64("2026-03-14"), date(2026, 3, 14)
    nothing = {"at": np.datetime64("NaT", "s"), "unit": pd.NA, "id": np.nan, "status": pd.NaT}

    class Frame:
        def to_dict(self, orient):
            row = {"entity": np.int64(1), "predicate": "is", **nothing}
            return [
                row | {"subject": n, "object": cell}
                for n, cell in enumerate([*cells, Decimal("2.50")])
            ]

    assert objects(Frame()) == [3, 0.1, True, "2026-03-14", "2026-03-14", 2.5]


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_of_events_may_hold_lists(library):
    events = [
        event | {"who": [event["who"]]} if "id" in event and "who" in event else event
        for event in SALLY_ANNE
    ]
    assert world_of(library.DataFrame(events)).who_is_wrong("marble") == ["sally"]


def test_an_error_in_a_frame_names_its_row_and_heading():
    frame = pd.DataFrame(COLUMNS | {"confidence": [1, 2]})
    assert refusal(frame).startswith("data frame, row 2: confidence: is out of range")


def test_no_library_of_frames_is_needed(monkeypatch):
    for name in "pandas", "polars", "pyarrow", "numpy":
        monkeypatch.setitem(sys.modules, name, None)
    beliefs = world_of(HANDOVER).beliefs()
    assert len(world_of(beliefs).beliefs()) == 4
    with pytest.raises(TomGraphError, match="pip install polars"):
        beliefs.to_polars()


def test_the_commands_read_tables(tmp_path):
    (path := tmp_path / "ward.csv").write_text("Nurse;subject;predicate;object;Note\na;b;c;1.234;x")
    options = "--columns", "Nurse=entity,Note=", "--decimal", ","
    assert run("validate", path, *options).returncode == 0
    assert run("add", store := tmp_path / "ward.tom", path, *options).returncode == 0
    assert ",a,b,c,1234," in run("reason", store, path, "--csv", *options).stdout
    assert "4 records" in run("reason", "-", stdin=SEMICOLONS).stdout
    assert "is not a store" in run("add", path, store).stderr


def test_validate_reports_every_faulty_row():
    table = f"{HEAD},confidence\na,b,c,d,7\na,b,c,d,1\na,b,,d,1"
    faults = json.loads(run("validate", "-", "--json", stdin=table).stdout)
    assert [(fault["where"][-15:], fault["field"]) for fault in faults] == [
        ("row 2, column E", "confidence"),
        ("row 4, column C", "predicate"),
    ]
