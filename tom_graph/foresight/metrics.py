"""How much of each mind is modelled, and how well past predictions came true."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from tom_graph.foresight.attitudes import attitudes_of
from tom_graph.foresight.prediction import Prediction, forecast
from tom_graph.perception.roster import scenes_of
from tom_graph.perception.scenario import Scenario
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.aims import Desire, Directive, Goal, Intention
from tom_graph.values.entries import Entry
from tom_graph.values.items import Enter, Event, Look, Move, Tell
from tom_graph.values.terms import Slot
from tom_graph.values.time import FOREVER, just_before

_Act = tuple[str, str, str | None]
"""Who, what kind of deed, and its target."""

# The deed that each built-in action shows as. A search goes through a place or a container.
_DEEDS = {
    "go": ("enter",),
    "look": ("look", "enter"),
    "search": ("look", "enter"),
    "take": ("take",),
    "put": ("put",),
    "tell": ("tell",),
}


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
    if own := reasoner.scenario.confined_to:
        return [slot for slot in slots if minds.timeline((own,), slot, now).standing(now)]
    return slots


def coverage(reasoner: Reasoner, agents: list[str], subjects: list[str]) -> dict[str, Coverage]:
    minds, now = reasoner.minds, reasoner.scenario.now()
    least = reasoner.scenario.setting.policy.min_strength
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
    starts = [entry.instant for kind in kinds for entry, _ in scenario.setting.declared(kind)]
    first = min(starts, default=FOREVER)
    for entry in scenario.selection.latest_first(scenario.key):
        if entry.instant < first:
            return
        if isinstance(entry.item, Event) and scenario.shows(entry):
            yield entry


def _acts(entry: Entry, scenario: Scenario) -> list[_Act]:
    event = entry.item
    if isinstance(event, Enter):
        return [(agent, "enter", event.place) for agent in event.who]
    if isinstance(event, Look):
        return [(agent, "look", event.into) for agent in event.who]
    if isinstance(event, Move) and event.by:
        is_taken = event.to == event.by
        return [(event.by, "take", event.what) if is_taken else (event.by, "put", event.to)]
    if isinstance(event, Tell):
        hearers = {name for scene in scenes_of(entry) for name in scene.present(scenario.roster)}
        return [(event.speaker, "tell", hearer) for hearer in hearers]
    return []  # Leaving is how going begins, so it is the entry that counts.


def _came_true(prediction: Prediction, done: set[tuple[str, str | None]]) -> bool:
    return any((deed, prediction.target) in done for deed in _DEEDS.get(prediction.action, ()))
