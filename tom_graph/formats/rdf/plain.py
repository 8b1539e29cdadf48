"""RDF that holds no items: a user's ontology, shapes, or graph of plain triples."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from unicodedata import normalize

from tom_graph.formats.iris import DEFAULT_BASE, TOM, Iris
from tom_graph.formats.rdf.terms import (
    RDF,
    RDFS,
    TYPE,
    VOCABULARIES,
    Quad,
    Term,
    compact,
    is_blank,
    literal,
)
from tom_graph.values.errors import InputError
from tom_graph.values.limits import MAX_ITEM_BYTES
from tom_graph.values.literals import Literal, plain_value
from tom_graph.values.terms import Proposition

Triple = tuple[str, str, Term]

_OWL = VOCABULARIES["owl"]
_ABOUT_INDIVIDUALS = (f"{_OWL}sameAs", f"{_OWL}differentFrom")
_OF_ANYTHING = tuple(RDFS + word for word in ("label", "comment", "seeAlso", "isDefinedBy"))
_EMPTY_CLASSES = (f"{_OWL}NamedIndividual", f"{_OWL}Thing")
_PART_BYTES = MAX_ITEM_BYTES // 3  # JSON may write two bytes for one.


def distinct_triples(quads: Iterable[Quad], name: str) -> list[Triple]:
    """With blank nodes labelled by the content, so that one file always gives the same ones."""
    numbers: dict[Term, str] = {}
    graphs: set[str | None] = set()

    def numbered(node: str) -> str:
        return numbers.setdefault(node, f"_:{len(numbers)}") if is_blank(node) else node

    triples: dict[Triple, None] = {}
    for subject, predicate, term, graph in quads:
        graphs.add(graph)
        triples[numbered(subject), predicate, numbered(term) if isinstance(term, str) else term] = (
            None
        )
    if not triples:
        raise InputError("holds no triples", where=name)
    if len(graphs - {None}) > 1:
        fix = "They may be different minds, and are never merged. Add one at a time."
        raise InputError("holds several named graphs", where=name, fix=fix)
    if not numbers:
        return list(triples)
    stem = f"_:b{digest(*sorted(map(repr, triples)))}n"

    def labelled(node: str) -> str:
        return stem + node[2:] if is_blank(node) else node

    return [(labelled(s), p, labelled(o) if isinstance(o, str) else o) for s, p, o in triples]


def split_ontology(triples: list[Triple]) -> tuple[list[Triple], list[Triple]]:
    """The axioms with their annotations, and the statements about individuals."""
    terms = {triple[0] for triple in triples if _is_axiom(triple)}
    axioms: list[Triple] = []
    facts: list[Triple] = []
    for triple in triples:
        subject, predicate, value = triple
        is_annotation = subject in terms or predicate in _OF_ANYTHING or value in _EMPTY_CLASSES
        is_list = predicate in (f"{RDF}first", f"{RDF}rest")
        (axioms if is_annotation or is_list else facts).append(triple)
    return axioms, facts


def propositions_in(triples: Iterable[Triple], iris: Iris) -> Iterator[tuple[str, Proposition]]:
    """Each with its triple as a message shows it."""
    for triple in triples:
        subject, predicate, term = triple
        shown = " ".join(
            repr(t.text[:40]) if isinstance(t, Literal) else compact(t) for t in triple
        )
        if _is_axiom(triple):
            fix = "Axioms are shared by all minds: load the file with add_ontology (--ontology)."
            raise InputError("is an axiom, not a fact or a belief", where=shown, fix=fix)
        if predicate == TYPE and str(term).startswith(TOM):
            fix = "Records and events name their own minds: add the file without `mind`."
            raise InputError("is part of an item, not a plain triple", where=shown, fix=fix)
        value = plain_value(*term[:2]) if isinstance(term, Literal) else iris.name_in(term)
        yield shown, Proposition(iris.name_in(subject), iris.predicate_in(predicate), value)


def ntriples_parts(triples: Iterable[Triple], iris: Iris) -> list[str]:
    """N-Triples under the default base, in parts that each fit an item."""
    parts: list[list[str]] = []
    size = _PART_BYTES
    for line in sorted(" ".join(map(_written, triple)) + " .\n" for triple in triples):
        if size >= _PART_BYTES:
            parts.append([])
            size = 0
        parts[-1].append(line)
        size += len(line.encode(errors="replace"))
    return [rebased("".join(lines), iris) for lines in parts]


def rebased(text: str, iris: Iris) -> str:
    """A store has no base of its own, so it keeps our names and predicates under the default."""
    text = text.replace(f"<{iris.names}", f"<{DEFAULT_BASE}name/")
    return text.replace(f"<{iris.predicates}", f"<{DEFAULT_BASE}predicate/")


def digest(*texts: str) -> str:
    return blake2b("\n".join(texts).encode(errors="replace"), digest_size=8).hexdigest()


def _is_axiom(triple: Triple) -> bool:
    _, predicate, value = triple
    if predicate == TYPE:
        is_kind_of_term = str(value).startswith((_OWL, RDFS, f"{RDF}Property"))
        return is_kind_of_term and value not in _EMPTY_CLASSES
    is_vocabulary = predicate.startswith((_OWL, RDFS))
    return is_vocabulary and predicate not in (*_ABOUT_INDIVIDUALS, *_OF_ANYTHING)


def _written(term: Term) -> str:
    if isinstance(term, Literal):
        kind = f"@{term.language}" if term.language else f"^^<{term.datatype}>"
        return literal(normalize("NFC", term.text)) + kind
    return term if is_blank(term) else f"<{normalize('NFC', term)}>"
