"""Every example in the manual runs, and every link in it leads somewhere."""

import doctest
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

import tom_graph.world

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
SERVER_PORT = re.compile(r"\b(?:7878|8000|8786)\b")
NOT_FOR_A_TEST = re.compile(r"make |pip |pytest |python (benchmarks/|-m )|.*example\.org")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

every_page = pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])


def run_python(text, names, where):
    test = doctest.DocTestParser().get_doctest(text, names, where, None, 0)
    result = doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False)
    assert result.attempted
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


@every_page
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names, port = {}, free_port()
    with ExitStack() as servers:
        for kind, text in FENCE.findall(page.read_text("utf-8")):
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


def test_the_example_in_the_docstring_of_world():
    assert doctest.testmod(tom_graph.world) == (0, 4)
