"""A malformed query is refused at its place, in plain words."""

import pytest

from tom_graph import QueryError, World


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT * {\n ?a tom:x ?c\n tom:y ?f }", "line 2, column 11: a `.` or a `;` is missing"),
        (
            "SELECT * { ?a tom:x/tom:y* ?c , ?d ?e }",
            "column 33: a `.` or a `;` is missing after `?d`",
        ),
        ("SELECT * {\n GRAPH ?g { ?a ?b ?c }\nORDER BY ?a", "line 1, column 10: this `{` is never"),
        ("SELECT * { ?a ?b ?c }}", "column 22: this `}` closes nothing"),
        ("SELECT * { ?a ?b ?c FILTER(?a > 3 }", "column 27: this `(` is never closed"),
        ('SELECT * { ?a ?b "x }', "column 18: this quotation is never closed"),
        ("SELECT * { ?a ?b }", "column 15: this triple lacks"),
        ("SELECT * { VALUES ?a { 1 2 3 4 } ?a foo:b ?c }", "column 37: the prefix `foo:` is not"),
        ("SELEC * { ?a ?b ?c }", "column 1: a query begins with SELECT"),
        ("SELECT ?a (COUNT(?b) AS ?n) { ?a ?b ?c }", "must be in GROUP BY"),
        ("SELECT * { ?é ?b '😀' } LIMIT x", "column 30: it cannot be read at `x`"),
        ("SELECT ?a, ?b { ?a ?b ?c }", "column 10: variables are parted by spaces"),
    ],
)
def test_a_slip_is_named(query, expected):
    with pytest.raises(QueryError) as raised:
        World().query(query)
    assert expected in str(raised.value)
