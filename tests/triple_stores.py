"""Real triple stores, each started on this machine for as long as a test needs it."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode
from zipfile import ZipFile

import urllib3

from tests.conftest import missing
from tests.peers import answers, quads

FORM = "application/x-www-form-urlencoded"
JARS = Path("/usr/share/java")
# Debian's jars name no class path of their own.
LIBRARIES = """jena-arq jena-base jena-core jena-iri jena-shacl commons-codec commons-compress
    commons-csv commons-io commons-lang3 commons-logging dexx.collection gson guava httpclient
    httpclient-cache httpcore jackson-annotations jackson-core jackson-databind jakarta.json-api
    jsonld-java protobuf slf4j-api slf4j-simple thrift titanium-json-ld jena-tdb2 jena-dboe-base
    jena-dboe-index jena-dboe-storage jena-dboe-trans-data jena-dboe-transaction"""
VIRTUOSO_SETTINGS = """[Database]
DatabaseFile = virtuoso.db
[Parameters]
ServerPort = {}
DisableUnixSocket = 1
[HTTPServer]
ServerPort = {}
[SPARQL]
ResultSetMaxRows = 10000
"""
VIRTUOSO_RIGHTS = """GRANT SPARQL_UPDATE TO "SPARQL";
    DB.DBA.RDF_DEFAULT_USER_PERMS_SET('nobody', 7);"""


class Store:
    def __init__(self, url):
        self.url = url

    def post(self, path, body, media_type, accept="*/*"):
        headers = {"Content-Type": media_type, "Accept": accept}
        return urllib3.request("POST", self.url + path, body=body, headers=headers)

    def load(self, nquads):
        assert self.post("/store", nquads.encode(), "application/n-quads").status < 300

    def update(self, request):
        assert self.post("/update", urlencode({"update": request}), FORM).status < 300

    def select(self, query):
        return answers(self.post("/query", urlencode({"query": query}), FORM).data)

    def dump(self):
        headers = {"Accept": "application/n-quads"}
        return urllib3.request("GET", self.url + "/store", headers=headers).data.decode()

    def data(self):
        """Its quads, less the marks of who published them."""
        return {each for each in quads(self.dump()) if "#publishedFrom" not in each.predicate.value}

    def holds(self, *texts):
        return self.data() == quads("".join(texts))


class Virtuoso(Store):
    def dump(self):
        query = "SELECT * { GRAPH ?g { ?s ?p ?o } FILTER STRSTARTS(STR(?g), 'urn:tom-graph:') }"
        found = self.post("", urlencode({"query": query}), FORM, "application/sparql-results+json")
        return str(json.loads(found.data))


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"127.0.0.1:{free.getsockname()[1]}"


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, text=True, **options) as server:
        try:
            yield server
        finally:
            server.kill()


@contextmanager
def oxigraph(*options):
    address = free_address()
    command = [Path(sys.executable).with_name("oxigraph"), "serve", "--bind", address, *options]
    with running(command, stderr=subprocess.PIPE) as server:
        assert any("Listening" in line for line in server.stderr)
        yield Store(f"http://{address}")


def java_with_jena(program, folder):
    """The command that runs one of the tests' Java files."""
    if not (shutil.which("javac") and (JARS / "jena-arq.jar").exists()):
        missing("Apache Jena (libapache-jena-java) or a JDK is absent")
    # Debian's Jena 4.5 moved Xerces's classes and not their messages, and fails without them.
    with ZipFile(JARS / "jena-core.jar") as jar:
        jar.extractall(folder, [name for name in jar.namelist() if "/ext/xerces/" in name])
    paths = [*(JARS / f"{name}.jar" for name in LIBRARIES.split()), folder / "org/apache/jena/ext"]
    class_path = os.pathsep.join(map(str, paths))
    return ["java", "-XX:TieredStopAtLevel=1", "-cp", class_path, Path(__file__).with_name(program)]


@contextmanager
def jena_with_a_union_default_graph(folder):
    with running(java_with_jena("JenaServer.java", folder), stdout=subprocess.PIPE) as server:
        yield Store(f"http://127.0.0.1:{int(server.stdout.readline())}")


@contextmanager
def virtuoso(folder):
    if not shutil.which("virtuoso-t"):
        missing("Virtuoso (virtuoso-opensource-7-bin) is absent")
    sql, http = free_address(), free_address()
    (folder / "virtuoso.ini").write_text(VIRTUOSO_SETTINGS.format(sql, http))
    with running(["virtuoso-t", "+foreground"], cwd=folder, stderr=subprocess.PIPE) as server:
        assert any("Server online" in line for line in server.stderr)
        # A new database's administrator has this name and password.
        grant = ["isql-vt", sql, "dba", "dba", f"exec={VIRTUOSO_RIGHTS}"]
        subprocess.run(grant, check=True, capture_output=True)
        yield Virtuoso(f"http://{http}/sparql")
