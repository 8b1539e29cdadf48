"""Every example in the manual and in the API's docstrings runs, and every link leads somewhere."""

import doctest
import inspect
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.scripted_model import scripted_model
from tom_graph import Mind, World

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
SERVER_PORT = re.compile(r"\b(?:7878|8000|8786)\b")
MODEL = "http://127.0.0.1:8080/v1"
NOT_FOR_A_TEST = re.compile(r"make |pip |pytest |python (benchmarks/|-m )|.*example\.org")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

every_page = pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])
every_public_member = pytest.mark.parametrize(
    ("owner", "name"),
    [
        pytest.param(owner, name, id=f"{owner.__name__}.{name}")
        for owner in (World, Mind)
        for name, member in inspect.getmembers(owner)
        if not name.startswith("_") and not inspect.ismemberdescriptor(member)
    ],
)


def run_python(text, names, where):
    test = doctest.DocTestParser().get_doctest(text, names, where, None, 0)
    result = doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False)
    assert result.attempted, f"{where} has no example"
    assert not result.failed, where
    names.update(test.globs)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def start_server(command, port, servers):
    """It runs until the page ends."""
    assert str(port) in command, f"name the port: {command}"
    server = servers.enter_context(subprocess.Popen(f"exec {command}", shell=True, process_group=0))
    servers.callback(os.killpg, server.pid, signal.SIGKILL)
    while True:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert server.poll() is None, command
        time.sleep(0.05)


def with_scripted_model(text, servers):
    """A server with the replies that the manual shows stands in for a language model."""
    if MODEL not in text:
        return text
    replies = json.loads((ROOT / "tests" / "cases" / "manual-replies.json").read_bytes())
    server = servers.enter_context(scripted_model())
    return text.replace(MODEL, server.says(lambda asked: replies[asked["text"]]))


def run_commands(text, port, servers):
    """Output is compared where the page shows any. A free port stands in for the page's."""
    text = SERVER_PORT.sub(str(port), text)
    for part in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, shown = part.partition("\n")
        if command.endswith(" &"):
            start_server(command.removesuffix(" &"), port, servers)
            continue
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        if shown.strip():
            outputs = done.stdout, done.stdout + done.stderr
            matches = doctest.OutputChecker().check_output
            assert any(matches(shown, each, FLAGS) for each in outputs), f"{command}\n{outputs[1]}"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, with the installed commands on the path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return tmp_path


@every_page
def test_examples(page, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    names, port = {}, free_port()
    with ExitStack() as servers:
        for kind, text in FENCE.findall(with_scripted_model(page.read_text("utf-8"), servers)):
            if kind == "pycon":
                run_python(text, names, page.name)
            elif kind == "console":
                run_commands(text, port, servers)


@every_page
def test_no_example_hides_in_a_block_that_is_not_run(page):
    for kind, text in FENCE.findall(page.read_text("utf-8")):
        assert kind not in ("python", "py", "bash", "shell"), text
        if kind == "sh":
            lines = text.replace("\\\n", "").splitlines()
            assert [line for line in lines if not NOT_FOR_A_TEST.match(line)] == []
        elif kind not in ("pycon", "console"):
            assert not text.startswith((">>> ", "$ "))


@every_page
def test_links(page):
    broken = []
    for file, anchor in LINK.findall(FENCE.sub("", page.read_text("utf-8"))):
        target = page.parent / (file or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append((file, anchor))
    assert broken == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@every_public_member
def test_a_docstring_has_an_example_that_runs(owner, name, folder):
    """It goes on from the example of its class. One that names a port gets a triple store."""
    text, names = inspect.getdoc(getattr(owner, name)) or "", {}
    run_python(inspect.getdoc(owner), names, owner.__name__)
    with ExitStack() as servers:
        if SERVER_PORT.search(text):
            port = free_port()
            start_server(f"oxigraph serve --location data --bind 127.0.0.1:{port}", port, servers)
            text = SERVER_PORT.sub(str(port), text)
        run_python(with_scripted_model(text, servers), names, f"{owner.__name__}.{name}")


@every_public_member
def test_a_docstring_or_that_of_its_class_explains_each_argument(owner, name):
    member = getattr(owner, name)
    arguments = inspect.signature(member).parameters if callable(member) else ()
    text = f"{member.__doc__} {owner.__doc__}"
    assert [
        each for each in arguments if each != "self" and not re.search(rf"`{each}\b", text)
    ] == []
