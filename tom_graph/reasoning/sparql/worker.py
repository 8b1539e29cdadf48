"""The process that parses and evaluates readers' queries.

Oxigraph has no time-out, and deep nesting overflows its stack, so a query never runs in the
caller's process. This file is run as a script and imports nothing of ours, to start quickly.

Both directions carry frames: one byte for the kind, four for the length, then the payload.
"""

import io
import pickle
import re
import signal
import struct
import sys
from typing import IO, Any

REQUEST, QUADS, LOADED, FORM, CHUNK, DONE, REFUSED = b"RQLFCDX"

HEADER = struct.Struct("!BI")
_CHUNK_BYTES = 1 << 16
_ORPHAN_GRACE_SECONDS = 5

_SERVICE = re.compile(r"(servi)(c)(e)", re.IGNORECASE | re.ASCII)
_SERVICE_CLAUSE = re.compile(r"service(\s*silent)?", re.IGNORECASE)
_UPDATE = re.compile(
    r"(?:\s|#[^\r\n]*|(?:prefix\s*[^\s:]*:|base)\s*<[^>]*>)*+"
    r"(insert|delete|load|clear|drop|create|add|move|copy|with)\b",
    re.IGNORECASE,
)


def send(stream: IO[bytes], kind: int, payload: bytes = b"") -> None:
    stream.write(HEADER.pack(kind, len(payload)))
    stream.write(payload)


def receive(stream: IO[bytes]) -> tuple[int, bytes]:
    """The next frame. Raises `EOFError` once the other side has gone."""
    header = stream.read(HEADER.size)
    if len(header) == HEADER.size:
        kind, length = HEADER.unpack(header)
        payload = stream.read(length)
        if len(payload) == length:
            return kind, payload
    raise EOFError


class _Chunks(io.RawIOBase):
    """Sends what is written to it as frames of a good size."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.pending = bytearray()

    def write(self, data: Any) -> int:
        self.pending += data
        if len(self.pending) >= _CHUNK_BYTES:
            send(self._stream, CHUNK, bytes(self.pending))
            self._stream.flush()
            self.pending.clear()
        return len(data)


def _syntax_error(text: str, names: dict[str, Any]) -> SyntaxError | None:
    from pyoxigraph import Store

    try:
        Store().query(text, **names)
    except SyntaxError as error:
        return error
    return None


def _refuse_service(text: str, names: dict[str, Any]) -> None:
    """Oxigraph cannot be told to stay off the network, and only its own parser is a safe judge.

    Misspelling the word harms no string, comment or name. It breaks the keyword alone.
    """
    misspelt = _SERVICE.sub(lambda word: word[1] + "qQ"[word[2] == "C"] + word[3], text)
    if misspelt == text or not (error := _syntax_error(misspelt, names)):
        return
    if _syntax_error(_SERVICE_CLAUSE.sub("graph", text), names):
        raise error
    raise ValueError("SERVICE is refused: a query reads this world alone")


def _dataset(store: Any, request: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """A store, and the options that choose its graphs.

    Oxigraph would give a triple once for each default graph that has it. SPARQL merges them.
    """
    from pyoxigraph import DefaultGraph, NamedNode, Quad, Store

    default, named = (
        list(map(NamedNode, dict.fromkeys(request[key])))
        for key in ("default_graphs", "named_graphs")
    )
    if len(default) < 2:
        return store, {"default_graph": default, "named_graphs": named} if default or named else {}
    merged = Store()
    for graph in default:
        merged.extend(
            Quad(*quad.triple) for quad in store.quads_for_pattern(None, None, None, graph)
        )
    for graph in named:
        merged.extend(store.quads_for_pattern(None, None, None, graph))
    return merged, {"default_graph": DefaultGraph(), "named_graphs": named}


def _answer(store: Any, request: dict[str, Any], replies: IO[bytes]) -> None:
    from pyoxigraph import QueryBoolean, QueryResultsFormat, QueryTriples, RdfFormat

    text, names = request["text"], {"prefixes": request["prefixes"], "base_iri": request["base"]}
    if update := _UPDATE.match(text):
        raise ValueError(f"{update[1].upper()} is refused: queries only read")
    _refuse_service(text, names)
    store, dataset = _dataset(store, request)
    results = store.query(text, **names, **dataset)
    output: Any
    if isinstance(results, QueryTriples):
        form, output = b"graph", RdfFormat.from_media_type(request["graph_type"])
    else:
        form = b"boolean" if isinstance(results, QueryBoolean) else b"rows"
        output = QueryResultsFormat.from_media_type(request["rows_type"])
    send(replies, FORM, form)
    chunks = _Chunks(replies)
    results.serialize(chunks, output)
    send(replies, DONE, bytes(chunks.pending))


def remove(store: Any, nquads: bytes) -> None:
    from pyoxigraph import RdfFormat, parse

    for quad in parse(nquads, RdfFormat.N_QUADS, lenient=True):
        store.remove(quad)


def _opened(request: dict[str, Any], beneath: Any, requests: IO[bytes]) -> Any:
    from pyoxigraph import RdfFormat, Store

    if request["folder"]:
        return Store.read_only(request["folder"])
    store = Store() if beneath is None else beneath
    for _ in range(request["layers"]):
        remove(store, receive(requests)[1])
        store.load(receive(requests)[1], RdfFormat.N_QUADS, lenient=True)
    return store


def _end_after(seconds: int) -> None:
    """An alarm without a handler ends the process; 0 calls it off. Windows has none."""
    if hasattr(signal, "alarm"):
        signal.alarm(seconds)


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    stores: dict[int, Any] = {}
    while True:
        request = pickle.loads(receive(requests)[1])
        beneath = stores.get(request["beneath"])
        stores = {key: stores[key] for key in request["keep"] if key in stores}
        key = request["keep"][-1]
        if key not in stores:
            stores[key] = _opened(request, beneath, requests)
            send(replies, LOADED)
            replies.flush()
        # If our parent has died, nobody else will stop a runaway query.
        _end_after(int(request["seconds"]) + _ORPHAN_GRACE_SECONDS)
        try:
            _answer(stores[key], request, replies)
        except (SyntaxError, ValueError, RuntimeError) as error:
            send(replies, REFUSED, str(error).encode())
        replies.flush()
        _end_after(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    # With PYTHONUNBUFFERED, as in many containers, a small reply would take four writes.
    with open(sys.stdout.fileno(), "wb", _CHUNK_BYTES, closefd=False) as replies:
        _serve(sys.stdin.buffer, replies)
