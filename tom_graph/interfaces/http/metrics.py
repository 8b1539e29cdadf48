"""Counts of requests, in Prometheus's text format."""

from collections import Counter, defaultdict

from starlette.types import Scope

MEDIA_TYPE = "text/plain; version=0.0.4"


class Metrics:
    """Used on the event loop alone."""

    def __init__(self) -> None:
        self._requests: Counter[str] = Counter()
        self._seconds: defaultdict[str, float] = defaultdict(float)

    def count(self, scope: Scope, status: int, seconds: float) -> None:
        # A route's own path: what a caller typed never becomes a label.
        route = "/sparql" if scope["path"] == "/sparql" else getattr(scope.get("route"), "path", "")
        labels = f'route="{route}",status="{status}"'
        self._requests[labels] += 1
        self._seconds[labels] += seconds

    def text(self) -> str:
        name = "tom_graph_request_seconds"
        lines = [f"# HELP {name} Time spent on requests.", f"# TYPE {name} summary"]
        for labels, count in sorted(self._requests.items()):
            lines.append(f"{name}_count{{{labels}}} {count}")
            lines.append(f"{name}_sum{{{labels}}} {self._seconds[labels]:.6f}")
        return "\n".join(lines) + "\n"
