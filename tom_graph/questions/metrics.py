"""Latency by stage, how much of each mind is modelled, and how well predictions came true."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random
from statistics import median
from time import perf_counter
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import asdict

from tom_graph.engine.scope import Scope
from tom_graph.engine.view import View
from tom_graph.events.event import Deed, Event
from tom_graph.journal.entries import Entry
from tom_graph.minds.presence import scenes_of
from tom_graph.minds.scenario import Scenario
from tom_graph.planning.attitudes import attitudes_of
from tom_graph.planning.prediction import Prediction, forecast
from tom_graph.reasoning.proofs.explainer import Explainer
from tom_graph.reasoning.proofs.grounds import Question
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.aims import Desire, Directive, Goal, Intention
from tom_graph.values.errors import require_count
from tom_graph.values.names import scenario_label
from tom_graph.values.terms import Json, Slot
from tom_graph.values.time import FOREVER, just_before

# The deed that each built-in action shows as. A search goes through a place or a container.
_DEEDS = {
    "go": ("enter",),
    "look": ("look", "enter"),
    "search": ("look", "enter"),
    "take": ("take",),
    "put": ("put",),
    "tell": ("tell",),
}

DEFAULT_SAMPLE = 500
STAGES = ("open", "load", "perceive", "judge", "explain", "predict")

_MOST_PROBES = 30
T = TypeVar("T")


class Coverage(Struct):
    """One agent's own mind. A topic is a subject with a predicate."""

    topics: int = 0
    """Those that the reader can see in the scenario."""
    modelled: int = 0
    """Those on which it has a stance."""
    justified: int = 0
    """Those of them with a justification that is strong enough for knowledge."""
    attitudes: int = 0


class Accuracy(Struct):
    acts: int = 0
    """Those of agents who had an attitude at the time."""
    predicted: int = 0
    """Those for which there was a prediction that an event could bear out."""
    right: int = 0
    """The first prediction came true."""
    among: int = 0
    """One of the predictions did."""


def topics_of(reasoner: Reasoner, subject: str) -> list[Slot]:
    """A confined reader has no topics but those that their own mind has a stance on."""
    minds, now = reasoner.minds, reasoner.scenario.now()
    slots = minds.slots(subject, now)
    if own := reasoner.scenario.clearance.agent:
        return [slot for slot in slots if minds.timeline((own,), slot, now).standing(now)]
    return slots


def coverage(reasoner: Reasoner, agents: list[str], subjects: list[str]) -> dict[str, Coverage]:
    minds, now = reasoner.minds, reasoner.scenario.now()
    least = reasoner.scenario.declarations.policy.min_strength
    slots = [slot for subject in subjects for slot in topics_of(reasoner, subject)]
    modelled, justified, wanted = Counter[str](), Counter[str](), set(agents)
    for slot in slots:
        for chain in minds.chains(slot, 1, now):
            if len(chain) > 1 or chain[0] not in wanted:
                continue
            stances = minds.timeline(chain, slot, now).standing(now)
            if held := [stance for stance in stances if stance.belief or stance.rules_out]:
                weighed = (reasoner.judge.weigher.of_stance(chain, each, now) for each in held)
                modelled[chain[0]] += 1
                justified[chain[0]] += all(any(e.strength >= least for e in w) for w in weighed)
    return {
        agent: Coverage(
            len(slots),
            modelled[agent],
            justified[agent],
            len(attitudes_of(reasoner, (agent,), now)),
        )
        for agent in agents
    }


def accuracy(reasoner: Reasoner, most: int) -> Accuracy:
    """Each of the latest acts, against what was predicted of its agent just before."""
    score, scenario = Accuracy(), reasoner.scenario
    for entry in reversed(list(islice(_since_the_first_attitude(scenario), most))):
        before = just_before(entry.instant)
        deeds: dict[str, set[tuple[str, str | None]]] = {}
        for agent, deed, target in _acts(entry, scenario):
            deeds.setdefault(agent, set()).add((deed, target))
        for agent, done in deeds.items():
            if not attitudes_of(reasoner, (agent,), before):
                continue
            score.acts += 1
            predictions = forecast(reasoner, (agent,), before)
            if predictions and predictions[0].action in _DEEDS:
                outcomes = [_came_true(prediction, done) for prediction in predictions]
                score.predicted += 1
                score.right += outcomes[0]
                score.among += any(outcomes)
    return score


def _since_the_first_attitude(scenario: Scenario) -> Iterator[Entry]:
    """The events that the reader may see, the latest first."""
    kinds = Desire, Goal, Intention, Directive
    starts = [entry.instant for kind in kinds for entry, _ in scenario.declarations.declared(kind)]
    first = min(starts, default=FOREVER)
    for entry in scenario.selection.latest_first(scenario.key):
        if entry.instant < first:
            return
        if isinstance(entry.item, Event) and scenario.entries.shows(entry):
            yield entry


def _acts(entry: Entry, scenario: Scenario) -> list[Deed]:
    present = {name for scene in scenes_of(entry) for name in scene.present(scenario.presence)}
    return entry.item.deeds(present) if isinstance(entry.item, Event) else []


def _came_true(prediction: Prediction, done: set[tuple[str, str | None]]) -> bool:
    return any((deed, prediction.target) in done for deed in _DEEDS.get(prediction.action, ()))


def stats(scope: Scope, *, sample: int = DEFAULT_SAMPLE) -> Json:
    require_count(sample, "sample")
    stopwatch, minds, scores, is_sampled = _Stopwatch(), [], [], False
    with scope.engine:
        view = scope.snapshot()
        keys = scope.keys(view)
    for key in keys:
        with scope.engine:
            reasoner = view.reasoner(key)
            own = reasoner.scenario.clearance.agent
            agents = reasoner.scenario.nameable_agents()
            subjects = _subjects(reasoner)
            is_sampled |= len(subjects) > sample
            subjects = _some(subjects, sample)
            covered = coverage(reasoner, agents, subjects)
            minds += [(key, agent, each) for agent, each in covered.items()]
            scores += [] if own else [accuracy(reasoner, sample)]
            stopwatch.probe(view, key, agents, subjects)
            view.release(key)
    return {
        "latency": stopwatch.as_json(),
        "coverage": _coverage_json(minds) | {"sampled": is_sampled},
        "accuracy": _accuracy_json(scores) if view.clearance.sees_reality else None,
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
            self._timed("load", reasoner.scenario.subject, subject)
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
    if reasoner.scenario.clearance.reader is None or not names:
        return names
    reasoner.scenario.indexes.preload(names)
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
