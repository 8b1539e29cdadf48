"""Every example in the manual runs, and every link in it leads somewhere."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tom_graph.api.world

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

every_page = pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])


def run_python(text, names, where):
    test = doctest.DocTestParser().get_doctest(text, names, where, None, 0)
    result = doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False)
    assert result.attempted
    assert not result.failed, where
    names.update(test.globs)


def run_commands(text):
    """Output is compared where the page shows any."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for part in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, shown = part.partition("\n")
        done = subprocess.run(
            command, shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        if shown.strip():
            outputs = done.stdout, done.stdout + done.stderr
            matches = doctest.OutputChecker().check_output
            assert any(matches(shown, each, FLAGS) for each in outputs), f"{command}\n{outputs[1]}"


@every_page
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if kind == "pycon":
            run_python(text, names, page.name)
        else:
            run_commands(text)


@every_page
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_example_in_the_docstring_of_world():
    assert doctest.testmod(tom_graph.api.world) == (0, 4)
