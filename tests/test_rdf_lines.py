"""N-Quads, of which only the new pieces are parsed, read just as Oxigraph reads all of them."""

import io
from random import Random

import pyoxigraph as ox
import pytest

from tests.random_records import HOSTILE
from tom_graph import InputError
from tom_graph.formats.files import NQUADS, NTRIPLES
from tom_graph.formats.rdf import lines
from tom_graph.formats.rdf.parsing import parse_quads
from tom_graph.formats.rdf.terms import from_oxigraph

NODES = ["<urn:a>", "<urn:a:b>", "<http://example.org/é#x>", "_:a", "_:a.b", "_:0f"]
OBJECTS = [
    *NODES,
    *(str(ox.Literal(text)) for text in (*HOSTILE, "x <urn:a> .", '" <urn:a> .\n<urn:a> ')),
    '"1"^^<http://www.w3.org/2001/XMLSchema#integer>',
    '"chat"@fr-BE',
    '"caf\\u00E9\t\x01"',
    '"x"^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#langString>',
]
SLIPS = [*' \t\r\n.#<>"\\:@_\ufeff', "", " .", " . # ", " <urn:g>", "\\u0041", "%", "X", " .\n"]


def document(random, graphs):
    end = random.choice([" .\n", " .\n", " .\r\n"])
    text = ""
    for _ in range(random.randint(1, 4)):
        subject, graph = random.choice(NODES), random.choice(graphs)
        for _ in range(random.randint(1, 3)):
            text += f"{subject} <urn:p{random.randrange(2)}> {random.choice(OBJECTS)}{graph}{end}"
    for _ in range(random.choice([0, 1, 1, 2])):
        place = random.randrange(1, len(text) + 1)
        text = text[:place] + random.choice(SLIPS) + text[place + random.randrange(2) :]
    return text


def as_oxigraph_reads(text, syntax):
    return [
        (
            *map(from_oxigraph, quad.triple),
            None if quad.graph_name == ox.DefaultGraph() else from_oxigraph(quad.graph_name),
        )
        for quad in ox.parse(text, ox.RdfFormat.from_media_type(syntax.media_type))
    ]


@pytest.mark.parametrize("block", [7, 150, 1 << 18])
@pytest.mark.parametrize("syntax", [NQUADS, NTRIPLES], ids=lambda syntax: syntax.name)
def test_the_same_quads_or_the_same_error(syntax, block, monkeypatch):
    monkeypatch.setattr(lines, "_BLOCK_BYTES", block)
    random, cut, refused = Random(block), 0, 0
    graphs = ["", " <urn:g>", " _:g"] if syntax.has_graphs else [""] * 20 + [" <urn:g>"]
    for _ in range(2000):
        text = document(random, graphs)
        quads = parse_quads(io.BytesIO(text.encode()), "file", syntax.name)
        cut += lines.LineReader(syntax).runs_in(text) is not None
        try:
            expected = as_oxigraph_reads(text, syntax)
        except SyntaxError as error:
            refused += 1
            with pytest.raises(InputError) as caught:
                list(quads)
            assert "quoted" in str(caught.value) or caught.value.where == f"file:{error.lineno}"
        else:
            assert list(quads) == expected
    assert min(cut, refused) > 300


def test_a_byte_order_mark_is_skipped_and_other_encodings_are_refused():
    line = '<urn:a> <urn:p> "é" .\n'
    assert len(list(parse_quads(io.BytesIO(line.encode("utf-8-sig")), "file.nq"))) == 1
    with pytest.raises(InputError, match=r"file\.nq: is not UTF-8"):
        list(parse_quads(io.BytesIO(line.encode("latin-1")), "file.nq"))
