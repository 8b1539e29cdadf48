"""A world in the user's own triple store."""

from contextlib import closing
from copy import copy

from msgspec import Struct

from tom_graph.api.exporting import Exporting, Include
from tom_graph.api.handle import When
from tom_graph.formats.iris import Iris
from tom_graph.values.errors import InputError

REQUEST_BYTES = 1 << 20
RETRIES = 5


class Publication(Struct, frozen=True):
    """What `publish` changed in the store."""

    added: int
    removed: int
    """Both count quads."""
    requests: int
    """How many updates it took."""


class Publishing(Exporting):
    def publish(
        self,
        url: str,
        *,
        query_url: str | None = None,
        auth: tuple[str, str] | None = None,
        token: str | None = None,
        include: Include = "public",
        at: When | None = None,
        depth: int | None = None,
        base: str | None = None,
        dry_run: bool = False,
        retries: int = RETRIES,
        request_bytes: int = REQUEST_BYTES,
    ) -> Publication:
        """Make a SPARQL store hold what `export` gives, by sending it only the difference.

        Whatever else an export put there under the same base is removed; a scenario's view keeps
        to that scenario. `auth` is a user and a password, and `token` a bearer token. Only a
        change that fits in one request can be atomic. After a `PublishError`, publish again.
        """
        from tempfile import TemporaryFile

        from pyoxigraph import RdfFormat, parse

        from tom_graph.api.remote.changes import Changes
        from tom_graph.api.remote.endpoint import Endpoint
        from tom_graph.api.remote.territory import Territory

        for field, number in ("retries", retries), ("request_bytes", request_bytes):
            if type(number) is not int or number < 0:
                raise InputError("must be a whole number, 0 or more", field=field, value=number)
        exporter = copy(self)
        exporter._iris = self._iris if base is None else Iris(base)
        endpoint = Endpoint(url, query_url, auth, token, retries)
        territory = Territory(endpoint, exporter._iris, self._scenario)
        graphs = territory.graphs()  # A wrong address shows before the long work.
        with closing(Changes()) as changes, TemporaryFile() as stream:
            exporter.export(stream, format="nquads", at=at, depth=depth, include=include)
            stream.seek(0)
            changes.want(parse(stream, RdfFormat.N_QUADS, lenient=True))
            changes.hold(graphs, territory.quads(graphs))
            requests = 0
            for request in changes.requests(request_bytes):
                if not dry_run:
                    endpoint.update(request)
                requests += 1
            return Publication(changes.added, changes.removed, requests)
