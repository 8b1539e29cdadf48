"""The package as users get it: installed outside the checkout, with no extras."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PIP = sys.executable, "-m", "pip", "--quiet"


@pytest.fixture(autouse=True)
def compile_on_first_use(monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def environment(folder, *requirements):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(*PIP, "--python", folder / "bin" / "python", "install", "--no-compile", *requirements)
    return folder / "bin"


def do_the_main_job(programs, shared, folder):
    def tom_graph(*words):
        return run(programs / "tom-graph", *words, cwd=folder)

    records = shared / "data" / "hi-tom-records.jsonl"
    lines = records.with_suffix(".expected.jsonl").read_text("utf-8").splitlines()

    def statuses(found):
        return {record["KnowledgeID"]: record["EpistemicStatus"] for record in found}

    expected = statuses(map(json.loads, lines))
    assert statuses(json.loads(tom_graph("reason", records, "--json"))) == expected
    tom_graph("export", records, "--output", "export.ttl")
    assert statuses(json.loads(tom_graph("reason", "export.ttl", "--json"))) == expected
    story = ROOT / "examples" / "sally-anne.txt"
    assert "basket" in tom_graph("why", story, "Where does Sally think the marble is?")
    assert "Sally" in tom_graph("query", story, "false-beliefs")
    assert tom_graph("validate", ROOT / "examples" / "records.json")


def test_the_wheel(shared, tmp_path):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    programs = environment(tmp_path / "venv", wheel)
    do_the_main_job(programs, shared, tmp_path)
    story = ROOT / "examples" / "sally-anne.txt"
    for extra, words in {
        "server": ["serve", story],
        "mcp": ["mcp", tmp_path / "new.tom"],
        "cluster": ["reason", story, "--cluster", "tcp://127.0.0.1:1", "--output", "out"],
        "llm": ["ask", story, "Where is it?", "--model", "ollama:tiny"],
    }.items():
        done = subprocess.run([programs / "tom-graph", *words], capture_output=True, cwd=tmp_path)
        assert done.returncode == 1
        assert f'pip install ".[{extra}]"' in done.stderr.decode()


@pytest.mark.long
def test_a_git_url(shared, tmp_path):
    do_the_main_job(environment(tmp_path / "venv", f"git+{ROOT.as_uri()}"), shared, tmp_path)


@pytest.mark.long
def test_the_suite_on_the_declared_lower_bounds(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = (needs for name, needs in project["optional-dependencies"].items() if name != "dev")
    needs = [*project["dependencies"], *(need for extra in extras for need in extra)]
    oldest = [need.replace(">=", "==") for need in needs]
    oldest.append("pyarrow<21")  # The newest refuses the oldest NumPy.
    programs = environment(tmp_path / "venv", *oldest, "--editable", f"{ROOT}[dev]")
    suite = [programs / "pytest", "-q", "-n", "auto", "--deselect", "tests/test_install.py"]
    subprocess.run(suite, cwd=ROOT, check=True)
