"""Run the real `tom-graph serve`, on loopback."""

import json
import re
import select
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import httpx
import psutil

from tom_graph.engine.grants import Grant
from tom_graph.governance.tokens import Tokens

SALLY_ANNE = [
    {"event": "enter", "who": ["sally", "anne"], "place": "room"},
    {"event": "move", "what": "marble", "to": "basket", "by": "sally"},
    {"event": "leave", "who": "sally", "id": "left"},
    {"event": "move", "what": "marble", "to": "box", "by": "anne", "id": "moved"},
]
RUNAWAY = "SELECT (COUNT(*) AS ?n) {{ {} }}".format(
    " ".join(f"GRAPH ?g{v} {{ ?{v} ?p{v} ?o{v} }}" for v in "abcdef")
)

# With `LONG`, a listing or an index that would take many minutes.
TOO_DEEP = {"scenario": "long", "depth": 10}
LONG = [
    {"event": "enter", "who": ["ann", "bob", "cy"], "place": "hall", "scenario": "long"},
    *(
        {"event": "move", "what": f"t{n}", "to": "bin", "by": "cy", "scenario": "long"}
        for n in range(1500)
    ),
]

_STARTING_SECONDS = 60


class Server:
    def __init__(self, url, client, pid):
        self.url, self.client, self.pid = url, client, pid

    def get(self, path, token=None, **parameters):
        return self.client.get(path, params=parameters or None, headers=bearer(token))

    def post(self, route, token=None, **fields):
        return self.client.post(f"/api/{route}", json=fields, headers=bearer(token))

    def sparql(self, query, token=None, accept="*/*", **parameters):
        headers = bearer(token) | {"Accept": accept}
        return self.client.post("/sparql", data={"query": query, **parameters}, headers=headers)

    def family(self):
        """Its process, and all that it has started."""
        return [process := psutil.Process(self.pid), *process.children(recursive=True)]

    def processor_seconds(self):
        """What those that are still there have used."""
        total = 0
        for process in self.family():
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:2])
        return total

    def is_at_rest(self):
        before = self.processor_seconds()
        time.sleep(0.3)
        return abs(self.processor_seconds() - before) < 0.025

    def leave_waiting(self, path, **fields):
        """A connection on which a request has been sent. Closing it leaves that request."""
        client = HTTPConnection(urlsplit(self.url).netloc)
        if path == "/sparql":
            client.request("GET", f"{path}?{urlencode(fields)}")
        else:
            client.request("POST", path, json.dumps(fields), {"Content-Type": "application/json"})
        return closing(client)


def eventually(holds):
    deadline = time.monotonic() + _STARTING_SECONDS
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_answered(client):
    return bool(select.select([client.sock], [], [], 0)[0])


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def token(source, name, **allowed):
    return Tokens(f"{source}.tokens").create(Grant(name=name, **allowed))


@contextmanager
def serve(source, *options):
    command = [sys.executable, "-m", "tom_graph", "serve", source, "--port", 0, *options]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "stderr")
        with log.open("wb") as stderr:
            process = subprocess.Popen(list(map(str, command)), stderr=stderr)
        try:
            url = _announced(process, log)
            with httpx.Client(base_url=url, timeout=_STARTING_SECONDS, trust_env=False) as client:
                yield Server(url, client, process.pid)
        finally:
            process.terminate()
            process.wait()


def _announced(process, log):
    deadline = time.monotonic() + _STARTING_SECONDS
    while not (found := re.search(r" at (http://\S+)/ ", log.read_text())):
        assert process.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.02)
    return found[1]
