"""A client of the SPARQL 1.1 Protocol."""

import re
from urllib.parse import quote_plus, unquote
from urllib.request import getproxies, proxy_bypass

import pyoxigraph as ox
import urllib3
from urllib3.exceptions import HTTPError, LocationParseError, MaxRetryError
from urllib3.util import Url, parse_url

from tom_graph.values.errors import InputError, PublishError

_TIMEOUT = urllib3.Timeout(connect=10, read=300)
_PASSING_FAULTS = (408, 429, 500, 502, 503, 504)
_QUOTED_CHARACTERS = 200
_TOKEN = re.compile(r"[!-~]+")

# Stores that take updates and queries at two addresses: Oxigraph and Fuseki, RDF4J and GraphDB.
_LAYOUTS = (
    (re.compile(r"(.*/repositories/[^/]+)(?:/statements)?/?"), r"\1/statements", r"\1"),
    (re.compile(r"(?:(.*)/(?:update|query|store|data))?/?"), r"\1/update", r"\1/query"),
)


class RejectedError(PublishError):
    """The store read a request, and will not carry it out as it stands."""


class Endpoint:
    """It follows no redirect, so data and credentials go only where the caller said.

    Requests go as forms. Every store takes those, and Virtuoso 7.2 never answers a direct POST.
    """

    def __init__(
        self,
        url: str,
        query_url: str | None,
        auth: tuple[str, str] | None,
        token: str | None,
        retries: int,
    ) -> None:
        given = _parsed(url, "url")
        self._update_url, self._query_url = (
            (given, _parsed(query_url, "query_url")) if query_url else _addresses(given)
        )
        auth = auth or _credentials_in(given)
        self._headers = _authorization(auth, token)
        self._secrets = [value.split()[-1] for value in self._headers.values()]
        self._secrets += filter(None, (auth and auth[1], given.query))
        self.updates = 0
        """How many have been sent."""
        # Each request has the same effect however often it arrives, so a POST may be repeated.
        self._retry = urllib3.Retry(
            retries,
            allowed_methods=None,
            status_forcelist=_PASSING_FAULTS,
            backoff_factor=0.25,
            raise_on_status=False,
        )

    def select(self, query: str) -> list[ox.QuerySolution]:
        results = ox.QueryResultsFormat.JSON
        body = self._post(self._query_url, f"query={_encoded(query)}", results.media_type)
        try:
            solutions = ox.parse_query_results(body, results)
            if isinstance(solutions, ox.QuerySolutions):
                return list(solutions)
        except SyntaxError:
            pass
        raise PublishError(
            f"{_shown(self._query_url)} did not answer with SPARQL results."
            " Give the address of the store's query endpoint."
        )

    def update(self, request: str) -> None:
        self._post(self._update_url, f"update={_encoded(request)}", "*/*")
        self.updates += 1

    def _post(self, url: Url, form: str, accept: str) -> bytes:
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": accept}
        try:
            with self._connections(url) as pool:
                response = pool.request(
                    "POST",
                    url._replace(auth=None).url,
                    body=form.encode(),
                    headers=headers | self._headers,
                    retries=self._retry,
                    redirect=False,
                    timeout=_TIMEOUT,
                )
        except HTTPError as error:
            cause = self._quoted(str(error.reason if isinstance(error, MaxRetryError) else error))
            raise PublishError(f"{_shown(url)} cannot be reached: {cause}") from None
        if response.status >= 300:
            kind = RejectedError if response.status == 400 else PublishError
            raise kind(f"{_shown(url)} answered {response.status}. {self._why(response)}")
        return response.data

    def _connections(self, url: Url) -> urllib3.PoolManager:
        address = not proxy_bypass(url.netloc or "") and getproxies().get(url.scheme or "")
        if not address:
            return urllib3.PoolManager()
        proxy = _parsed(address if "://" in address else f"http://{address}", "the proxy")
        headers = {}
        if auth := _credentials_in(proxy):
            [basic] = _authorization(auth, None).values()
            headers["Proxy-Authorization"] = basic
            self._secrets += {basic.split()[-1], auth[1]}.difference(self._secrets, [""])
        return urllib3.ProxyManager(_shown(proxy), proxy_headers=headers)

    def _why(self, response: urllib3.BaseHTTPResponse) -> str:
        if location := response.get_redirect_location():
            target = self._quoted(re.sub(r"(?<=//)[^/]*@|\?.*", "", location))
            return f"It redirects to {target}. If you trust that address, publish to it."
        if response.status in (401, 403):
            return "Check the credentials, and that they allow queries and updates."
        if response.status == 407:
            return "Check the user and the password in the proxy's address."
        if response.status in (404, 405, 415):
            return "Give the addresses of the store's update and query endpoints."
        if response.status == 413:
            return "Make the requests smaller."
        return self._quoted(response.data.decode(errors="replace"))

    def _quoted(self, text: str) -> str:
        """Error pages often echo the request."""
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return " ".join(text.split())[:_QUOTED_CHARACTERS]


def size_when_sent(text: str) -> int:
    return len(_encoded(text))


def _encoded(text: str) -> str:
    return quote_plus(text, safe=":/")


def _credentials_in(url: Url) -> tuple[str, str] | None:
    user, _, password = (url.auth or "").partition(":")
    return (unquote(user), unquote(password)) if url.auth else None


def _parsed(url: str, field: str) -> Url:
    try:
        parsed = parse_url(url)
    except LocationParseError:
        parsed = Url()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        # The value is not shown: it may hold a password.
        fix = "For example, http://localhost:7878/update."
        raise InputError("must be an http or https address", field=field, fix=fix)
    return parsed


def _addresses(url: Url) -> tuple[Url, Url]:
    """Where updates go, and where queries do."""
    for pattern, update, query in _LAYOUTS:
        if found := pattern.fullmatch(url.path or ""):
            return url._replace(path=found.expand(update)), url._replace(path=found.expand(query))
    return url, url


def _authorization(auth: tuple[str, str] | None, token: str | None) -> dict[str, str]:
    if token is None:
        return urllib3.make_headers(basic_auth=auth and ":".join(auth), basic_auth_encoding="utf-8")
    if auth is not None:
        raise InputError("cannot be given with a user and a password", field="token")
    if not _TOKEN.fullmatch(token.strip()):
        raise InputError("must be one word of ASCII characters", field="token")
    return {"Authorization": f"Bearer {token.strip()}"}


def _shown(url: Url) -> str:
    return url._replace(auth=None, query=None, fragment=None).url
