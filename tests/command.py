"""Run the real `tom-graph` command."""

import subprocess
import sys


def run(*arguments, stdin="", cwd=None):
    return subprocess.run(
        [sys.executable, "-m", "tom_graph", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        check=False,
    )
