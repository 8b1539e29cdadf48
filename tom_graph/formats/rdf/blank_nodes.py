"""Names for blank nodes, so that two with the same content are one value wherever they stand."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b

from tom_graph.formats.rdf.objects import claim_of
from tom_graph.formats.rdf.terms import Term, Triple, is_blank
from tom_graph.values.limits import MAX_NESTING
from tom_graph.values.literals import Literal
from tom_graph.values.meaning import in_any_unit

_Content = Mapping[str, list[tuple[str, Term]]]


def names_by_content(triples: Sequence[Triple]) -> dict[str, str]:
    """A node without content stands for some value of its subject's, and is named after that."""
    content: dict[str, list[tuple[str, Term]]] = {}
    uses: dict[str, set[str]] = {}
    for subject, predicate, term in triples:
        if is_blank(subject):
            content.setdefault(subject, []).append((predicate, term))
        if isinstance(term, str) and is_blank(term):
            uses.setdefault(term, set()).add(f"{'' if is_blank(subject) else subject} {predicate}")
    names = {node: _name(used) for node, used in uses.items() if node not in content}
    for group in _innermost_first(content):
        names |= _names_in(group, content, names)
    return names


def digest(*texts: str) -> str:
    return blake2b("\n".join(texts).encode(errors="replace"), digest_size=8).hexdigest()


def _innermost_first(content: _Content) -> list[set[str]]:
    """Nodes that contain each other are one group."""
    links = [(node, term) for node in content for _, term in content[node] if term in content]
    if not links:
        return [{node} for node in content]
    import networkx as nx

    graph: nx.DiGraph[Term] = nx.DiGraph(links)
    graph.add_nodes_from(content)
    groups = nx.condensation(graph)
    return [groups.nodes[n]["members"] for n in reversed(list(nx.topological_sort(groups)))]


def _names_in(group: set[str], content: _Content, known: Mapping[str, str]) -> dict[str, str]:
    """In a cycle, each round tells more nodes apart by the names that the last one gave."""
    names = dict.fromkeys(group, "")

    def said(predicate: str, term: Term) -> str:
        if isinstance(term, Literal):
            return repr((predicate, in_any_unit(claim_of("", predicate, term).key)))
        return repr((predicate, names[term] if term in group else known.get(term, term)))

    for _ in range(MAX_NESTING):
        kinds = len(set(names.values()))
        names = {node: _name(said(*each) for each in content[node]) for node in group}
        if len(set(names.values())) == kinds:
            return names
    return {node: node for node in group}  # So long a cycle keeps the labels of its file.


def _name(parts: Iterable[str]) -> str:
    return f"_:b{digest(*sorted(set(parts)))}"
