"""Metrics: latency by stage, coverage and accuracy."""

from collections.abc import Callable, Sequence
from random import Random
from statistics import median
from time import perf_counter
from typing import TypeVar

from msgspec.structs import asdict

from tom_graph.api.handle import Handle
from tom_graph.api.predicting import require_count
from tom_graph.foresight.attitudes import attitudes_of
from tom_graph.foresight.metrics import Accuracy, Coverage, accuracy, coverage, topics_of
from tom_graph.foresight.prediction import forecast
from tom_graph.reasoning.proofs.explainer import Explainer
from tom_graph.reasoning.proofs.steps import Question
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.reasoning.view import View
from tom_graph.values.entries import Json
from tom_graph.values.names import scenario_label

DEFAULT_SAMPLE = 500
STAGES = ("open", "load", "perceive", "judge", "explain", "predict")

_MOST_PROBES = 30
T = TypeVar("T")


class Measuring(Handle):
    def stats(self, *, sample: int = DEFAULT_SAMPLE) -> Json:
        """Latency by stage, the coverage of each mind, and the accuracy of past predictions.

        Questions keep no clocks: latency comes from probes that this call puts to a fresh view.
        In each scenario it reads at most `sample` subjects, and as many of the latest events.
        A reader's figures come only from what that reader may see.
        """
        require_count(sample, "sample")
        stopwatch, minds, scores, is_sampled = _Stopwatch(), [], [], False
        with self._engine:
            view = self._snapshot()
            keys = self._keys(view)
        for key in keys:
            with self._engine:
                reasoner = view.reasoner(key)
                own = reasoner.scenario.confined_to
                agents = [own] if own else sorted(reasoner.scenario.agents())
                subjects = _subjects(reasoner)
                is_sampled |= len(subjects) > sample
                subjects = _some(subjects, sample)
                covered = coverage(reasoner, agents, subjects)
                minds += [(key, agent, each) for agent, each in covered.items()]
                scores += [] if own else [accuracy(reasoner, sample)]
                stopwatch.probe(view, key, agents, subjects)
                view.release(key)
        is_confined = bool(self._reader and self._reader.agent is not None)
        return {
            "latency": stopwatch.as_json(),
            "coverage": _coverage_json(minds) | {"sampled": is_sampled},
            "accuracy": None if is_confined else _accuracy_json(scores),
        }


class _Stopwatch:
    def __init__(self) -> None:
        self._seconds: dict[str, list[float]] = {stage: [] for stage in STAGES}

    def probe(self, view: View, key: str, agents: list[str], subjects: list[str]) -> None:
        """Ask some agents about some subjects, one stage at a time, with nothing loaded before."""
        room = _MOST_PROBES - len(self._seconds["judge"])
        if room <= 0 or not agents:
            return
        view.release(key)
        reasoner = self._timed("open", view.reasoner, key)
        now, asked = reasoner.scenario.now(), _some(agents, room)
        for number, subject in enumerate(_some(subjects, room)):
            chain = (asked[number % len(asked)],)
            self._timed("load", reasoner.scenario.dossier, subject)
            for slot in reasoner.minds.slots(subject)[:1]:
                self._timed("perceive", reasoner.minds.timeline, chain, slot, now)
                self._timed("judge", reasoner.answerer.reply, chain, slot, now)
                self._timed("explain", Explainer(reasoner).answer, Question(chain, slot, now))
        aiming = [agent for agent in agents if attitudes_of(reasoner, (agent,), now)]
        for agent in _some(aiming, room):
            self._timed("predict", forecast, reasoner, (agent,), now)

    def as_json(self) -> Json:
        return {
            stage: {
                "probes": len(seconds),
                "median_ms": round(median(seconds) * 1000, 4) if seconds else None,
                "max_ms": round(max(seconds) * 1000, 4) if seconds else None,
            }
            for stage, seconds in self._seconds.items()
        }

    def _timed(self, stage: str, work: Callable[..., T], *arguments: object) -> T:
        start = perf_counter()
        result = work(*arguments)
        self._seconds[stage].append(perf_counter() - start)
        return result


def _subjects(reasoner: Reasoner) -> list[str]:
    """The journal's index names hidden subjects too, which must not shape a reader's sample."""
    names = list(reasoner.minds.subjects())
    if reasoner.scenario.reader is None or not names:
        return names
    reasoner.scenario.dossiers.preload(names)
    return [name for name in names if topics_of(reasoner, name)]


def _some(names: Sequence[str], most: int) -> list[str]:
    return list(names) if len(names) <= most else sorted(Random(0).sample(names, most))


def _coverage_json(minds: list[tuple[str, str, Coverage]]) -> Json:
    def shares(each: list[Coverage]) -> Json:
        topics, modelled = sum(c.topics for c in each), sum(c.modelled for c in each)
        return {
            "modelled_share": _share(modelled, topics),
            "justified_share": _share(sum(c.justified for c in each), modelled),
        }

    rows = [
        {"scenario": scenario_label(key), "agent": agent} | asdict(each) | shares([each])
        for key, agent, each in minds
    ]
    return shares([each for *_, each in minds]) | {"minds": rows}


def _accuracy_json(scores: list[Accuracy]) -> Json:
    total: Json = {
        name: sum(getattr(score, name) for score in scores) for name in Accuracy.__struct_fields__
    }
    return total | {"right_share": _share(total["right"], total["predicted"])}


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
