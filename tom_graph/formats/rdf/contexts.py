"""Local copies of the JSON-LD contexts that a file names by their address. None is ever fetched."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from tom_graph.formats.files import text_in
from tom_graph.formats.json_values import plain_json
from tom_graph.values.errors import InputError, LimitError
from tom_graph.values.limits import MAX_NESTING

ContextCopies: TypeAlias = Mapping[str, str | os.PathLike[str] | Mapping[str, Any]]
"""By its address, the path of a context's file, or its JSON."""
Contexts: TypeAlias = Mapping[str, Any]
"""What `read_contexts` makes of those."""

_CONTEXT = "@context"
_INESSENTIAL = re.compile(r"^https?://|/$")


def read_contexts(copies: ContextCopies) -> Contexts:
    if not isinstance(copies, Mapping):
        fix = 'Write {"https://schema.org": "schemaorg.jsonld"}.'
        raise InputError("must map addresses to files", field="contexts", value=copies, fix=fix)
    return {_key(str(address)): _read(str(address), copy) for address, copy in copies.items()}


def with_local_contexts(document: Any, contexts: Contexts, room: int) -> Any:
    """The document with each copy written in. They may come to `room` characters."""
    sizes = {key: len(repr(context)) for key, context in contexts.items()}

    def copy_of(address: str, depth: int) -> Any:
        nonlocal room
        if _key(address) not in contexts:
            raise InputError(
                "names a remote @context, and nothing is fetched",
                value=address,
                fix="Put it inline, or give a copy: World(contexts=...), or --context URL=FILE.",
            )
        room -= sizes[_key(address)]
        if room < 0 or depth > MAX_NESTING:
            raise LimitError("names a @context too many times", value=address)
        return written_out(contexts[_key(address)], depth + 1)

    def written_out(context: Any, depth: int) -> Any:
        if isinstance(context, str):
            return copy_of(context, depth)
        if isinstance(context, list):
            parts = (written_out(each, depth) for each in context)
            return [one for part in parts for one in (part if isinstance(part, list) else [part])]
        if not isinstance(context, dict):
            return context
        terms = {term: walked(definition, None, depth) for term, definition in context.items()}
        if isinstance(terms.get("@import"), str):
            imported = copy_of(terms.pop("@import"), depth)
            return imported | terms if isinstance(imported, dict) else [*imported, terms]
        return terms

    def walked(node: Any, active: Any, depth: int) -> Any:
        if isinstance(node, list):
            return [walked(each, active, depth) for each in node]
        if not isinstance(node, dict) or "@value" in node:
            return node
        own = node.get(_CONTEXT, active)
        members = {key: walked(v, own, depth) for key, v in node.items() if key != _CONTEXT}
        is_new = _CONTEXT in node and (own is None or own != active)
        return {_CONTEXT: written_out(own, depth)} | members if is_new else members

    return walked(_under_one_context(document), None, 0)


def _under_one_context(document: Any) -> Any:
    """A catalogue names the same context in each of its entries, and one copy is enough."""
    is_list = isinstance(document, list) and all(isinstance(each, dict) for each in document)
    named = [each.get(_CONTEXT) for each in document] if is_list else []
    if named and named[0] and named.count(named[0]) == len(named):
        return {_CONTEXT: named[0], "@graph": document}
    return document


def _key(address: str) -> str:
    """People write schema.org's in four ways."""
    return _INESSENTIAL.sub("", address)


def _read(address: str, copy: object) -> Any:
    where = f"the context {address}"
    if isinstance(copy, str | os.PathLike):
        where = os.fspath(copy)
        try:
            copy = json.loads(text_in(Path(where).read_bytes(), where))
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror or error}", where=where) from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"is not valid JSON: {error}", where=where) from None
    context = plain_json(copy.get(_CONTEXT, copy)) if isinstance(copy, Mapping) else None
    if not isinstance(context, dict | list):
        raise InputError("is no JSON-LD context", where=where, fix='Write {"@context": {...}}.')
    return context
