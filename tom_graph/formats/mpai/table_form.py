"""The canonical table form of a record, from either form or a mix of them."""

from functools import cache, lru_cache

from tom_graph.formats.json_values import PREDICATE_CLASSES, plain_json, spelt_like
from tom_graph.formats.mpai.respelling import NESTED, respell_record
from tom_graph.formats.mpai.schema_form import from_schema_form
from tom_graph.formats.mpai.schemas import (
    HEADER,
    IMPLIED,
    contradiction,
    gate,
    schema_faults,
    schema_of,
)
from tom_graph.values.terms import Json


def canonical_record(raw: Json) -> Json:
    """A record in the table form, with the fields that its status implies.

    A record that is canonical already is returned as it is, not copied.
    """
    return with_implied(in_table_form(raw))


def in_table_form(raw: Json) -> Json:
    if "Entity" in raw or "DataXMData" in raw:
        raw = from_schema_form(raw)
    if _is_tidy(raw):
        return raw
    table = {"Header": HEADER} | respell_record(plain_json(raw))
    # MPAI's conditions are judged once the absent fields have been filled in.
    for fault in schema_faults(without(table, "EpistemicStatus"), "table"):
        raise fault
    return table


def with_implied(table: Json) -> Json:
    status = table.get("EpistemicStatus", "")
    absent = {} if "Belief" in table else {"Belief": status != "unknown"}
    if status in IMPLIED:
        for key, implied in IMPLIED[status].items():
            if key not in table:
                absent[key] = implied
            elif table[key] != implied:
                raise contradiction(status, key, table[key])
        if status == "known" and not table.get("Justifications"):
            return table | absent | {"Justifications": [assigned_justification()]}
    return table | absent if absent else table


def assigned_justification() -> Json:
    return {"type": "other", "strength": 1, "note": "The record was given as known."}


def without(members: Json, *keys: str) -> Json:
    return {key: member for key, member in members.items() if key not in keys}


def _is_tidy(raw: Json) -> bool:
    """It passes the schema, and has none of the spellings that pass but need a closer look."""
    try:
        if not gate("table")(raw):
            return False
    except ValueError:  # It holds a Python value that JSON lacks, such as a datetime.
        return False
    for prediction in raw.get("Predictions", ()):
        if not _is_tidy_claim(prediction.get("proposition", "")):
            return False
    return _is_tidy_claim(raw["Proposition"])


def _is_tidy_claim(claim: Json | str) -> bool:
    if isinstance(claim, str):
        return True
    if not _is_tidy_predicate(claim["PredicateClass"]):
        return False
    if "Predicate" in claim and not _is_tidy_predicate(claim["Predicate"]):
        return False
    known = _claim_keys()
    return claim.keys() <= known or not any(
        key == NESTED or spelt_like(key, known) for key in claim.keys() - known
    )


@lru_cache(maxsize=1024)
def _is_tidy_predicate(word: str) -> bool:
    return spelt_like(word, PREDICATE_CLASSES) in (None, word)


@cache
def _claim_keys() -> frozenset[str]:
    return frozenset(schema_of("table")["$defs"]["Proposition"]["properties"])
