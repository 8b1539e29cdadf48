"""RDF that holds no items: a user's ontology, shapes, or graph of plain triples."""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from unicodedata import normalize

from tom_graph.formats.iris import DEFAULT_BASE, TOM, Iris
from tom_graph.formats.rdf.blank_nodes import digest, names_by_content
from tom_graph.formats.rdf.objects import claim_of
from tom_graph.formats.rdf.terms import (
    RDF,
    RDFS,
    TYPE,
    VOCABULARIES,
    Quad,
    Term,
    Triple,
    compact,
    is_blank,
    literal,
)
from tom_graph.values.errors import InputError
from tom_graph.values.graphs import reachable
from tom_graph.values.limits import MAX_ITEM_BYTES
from tom_graph.values.literals import Literal
from tom_graph.values.meaning import Kinship, kinship
from tom_graph.values.terms import HIERARCHY_PREDICATES, Proposition

_OWL = VOCABULARIES["owl"]
_ABOUT_INDIVIDUALS = (f"{_OWL}sameAs", f"{_OWL}differentFrom")
_OF_ANYTHING = tuple(RDFS + word for word in ("label", "comment", "seeAlso", "isDefinedBy"))
_EMPTY_CLASSES = (f"{_OWL}NamedIndividual", f"{_OWL}Thing")
_DECLARED = (
    *(
        _OWL + word
        for word in ("Class", "ObjectProperty", "DatatypeProperty", "AnnotationProperty")
    ),
    *(f"{RDFS}Class", f"{RDF}Property"),
)
_SCHEMA_ORG = ("https://schema.org/", "http://schema.org/")
_CREDITS = ("/creator", "/contributor", "/publisher", "/source", "/license")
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
    terms = _with_their_parts(_terms_in(triples), triples)
    axioms: list[Triple] = []
    facts: list[Triple] = []
    for triple in triples:
        subject, predicate, value = triple
        is_annotation = subject in terms or predicate in _OF_ANYTHING or value in _EMPTY_CLASSES
        is_list = predicate in (f"{RDF}first", f"{RDF}rest")
        (axioms if is_annotation or is_list else facts).append(triple)
    return axioms, _with_values_named(facts, triples, terms)


def statements_in(triples: list[Triple]) -> list[Triple]:
    """Those of a graph of facts or beliefs. An `owl:Ontology` header speaks only of the file."""
    headers = {s for s, p, o in triples if (p, o) == (TYPE, f"{_OWL}Ontology")}
    headers = _with_their_parts(headers, triples, credits=False)
    statements = [triple for triple in triples if triple[0] not in headers]
    return _with_values_named(statements, statements, ())


def propositions_in(
    triples: Iterable[Triple], iris: Iris, *, are_beliefs: bool
) -> Iterator[tuple[str, Proposition]]:
    """Each with its triple as a message shows it."""
    for triple in triples:
        subject, predicate, term = triple
        shown = " ".join(
            repr(t.text[:40]) if isinstance(t, Literal) else compact(t) for t in triple
        )
        if _is_axiom(triple) and not _can_be_held(triple, are_beliefs):
            fix = "Axioms are shared by all minds: load the file with add_ontology (--ontology)."
            raise InputError("is an axiom, not a fact or a belief", where=shown, fix=fix)
        if predicate == TYPE and str(term).startswith(TOM):
            fix = "Records and events name their own minds: add the file without `mind`."
            raise InputError("is part of an item, not a plain triple", where=shown, fix=fix)
        matter = iris.name_in(subject), iris.predicate_in(predicate)
        if isinstance(term, Literal):
            yield shown, claim_of(*matter, term._replace(text=normalize("NFC", term.text)))
        else:
            yield shown, Proposition(*matter, iris.name_in(term))


def many_valued(claims: Iterable[Proposition]) -> list[str]:
    """The predicates of which one subject has several values. A translation is not another."""
    values: dict[tuple[str, str], set[str]] = {}
    for claim in claims:
        values.setdefault((claim.subject, claim.predicate), set()).add(claim.key)
    return sorted(
        {
            predicate
            for (_, predicate), keys in values.items()
            if any(kinship(*pair) is Kinship.DIFFERENT for pair in combinations(keys, 2))
        }
    )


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


def _terms_in(triples: list[Triple]) -> set[str]:
    """The members of an enumeration, such as `schema:InStock`, are among them."""
    narrower: dict[Term, list[str]] = {}
    for subject, predicate, term in triples:
        if predicate in (f"{RDFS}subClassOf", TYPE):
            narrower.setdefault(term, []).append(subject)
    lists = [term for term in narrower if isinstance(term, str) and term.endswith("Enumeration")]
    own = {t[0] for t in triples if _is_axiom(t) or t[0].startswith(_SCHEMA_ORG)}
    return own.union(reachable(lists, lambda node: narrower.get(node, ())))


def _with_their_parts(nodes: set[str], triples: list[Triple], credits: bool = True) -> set[str]:
    """With the blank nodes that hang from them, and those whom they credit."""
    parts: dict[str, list[str]] = {}
    for subject, predicate, term in triples if nodes else ():
        is_credit = credits and predicate.endswith(_CREDITS)
        if isinstance(term, str) and (is_blank(term) or is_credit):
            parts.setdefault(subject, []).append(term)
    return set(reachable(nodes, lambda node: parts.get(node, ())))


def _with_values_named(
    triples: list[Triple], whole: list[Triple], terms: Collection[str]
) -> list[Triple]:
    """An unnamed class keeps the label by which the axioms know it."""
    names = {node: name for node, name in names_by_content(whole).items() if node not in terms}
    named = (
        (names.get(s, s), p, names.get(o, o) if isinstance(o, str) else o) for s, p, o in triples
    )
    return list(dict.fromkeys(named))


def _can_be_held(axiom: Triple, is_belief: bool) -> bool:
    """A mind may have its own idea of how named terms are related. Reality has only a hierarchy."""
    subject, predicate, value = axiom
    if is_blank(subject) or is_blank(value):
        return False
    return (
        value in _DECLARED if predicate == TYPE else is_belief or predicate in HIERARCHY_PREDICATES
    )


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
