"""Who believed what about one matter, and when: a lane for each mind."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from textwrap import wrap
from xml.etree.ElementTree import Element

from msgspec import Struct

from tom_graph.engine.scope import Scope, When
from tom_graph.events.event import Event
from tom_graph.pictures import drawing
from tom_graph.pictures.drawing import LINE, MARGIN, Picture, shape, text, text_width
from tom_graph.pictures.subject import Subject
from tom_graph.questions.answers import Answer
from tom_graph.questions.browsing.chronicle import in_words
from tom_graph.questions.browsing.grid import Row, agents_inside, baselines
from tom_graph.questions.browsing.wrong import is_wrong
from tom_graph.questions.one_mind import answer_on
from tom_graph.reasoning.reasoner import Reasoner
from tom_graph.values.items import Record
from tom_graph.values.limits import MAX_PICTURE_AGENTS, MAX_PICTURE_STEPS
from tom_graph.values.meaning import value_text
from tom_graph.values.names import Chain
from tom_graph.values.terms import Status
from tom_graph.values.time import Instant, time_of

_LANE = 34
_TOP = 68
_NARROWEST = 64
_PADDING = 24
_MOST_POSSIBLE = 4
_LONGEST_LINE = 16
_LOOKS = {
    Status.KNOWN: ("✓", "good", "known"),
    Status.BELIEVED: ("○", "accent", "believed"),
    Status.UNCERTAIN: ("?", "odd", "uncertain"),
    Status.FALSE_BELIEF: ("✗", "bad", "false belief"),
    Status.UNKNOWN: ("", "quiet", "unknown"),
}
_MISATTRIBUTED = "≠", "odd", "misattributed"
_TINTS = {"accent": "tint", "quiet": "page"}


class Step(Struct, frozen=True):
    at: str | float | None
    """A value for `at`, if any names just this instant."""
    text: str


@dataclass(frozen=True, repr=False)
class TimelinePicture(Picture):
    title: str
    steps: list[Step]
    """The instants at which any lane changed."""
    lanes: list[Row]
    """Each has an answer for each step."""
    notes: list[str]
    """What is left out."""

    def __repr__(self) -> str:
        return f"<Timeline of {len(self.lanes)} lanes and {len(self.steps)} steps: {self.title}>"

    def _draw(self) -> Element:
        names = [_name(lane.mind) for lane in self.lanes]
        left = text_width(*(line for name in names for line in name)) + 2 * MARGIN
        edges = list(accumulate(self._widths(), initial=left))
        *tops, bottom = accumulate((_LANE + (len(name) - 1) * LINE for name in names), initial=_TOP)
        looks = {_look(a): None for lane in self.lanes if lane.mind for a in lane.answers}
        key = "   ".join(f"{sign} {word}" for sign, _, word in looks if sign)
        notes = [f"{number}. {step.text}" for number, step in enumerate(self.steps, 1)]
        notes = [key.replace(" ", "\xa0"), *notes, *self.notes]
        width = max(edges[-1], text_width(*notes) + MARGIN) + MARGIN
        root = drawing.canvas(width, bottom + (len(notes) + 1) * LINE + MARGIN, self.title)
        for number, (x, step) in enumerate(zip(edges, self.steps, strict=False), 1):
            heading = shape(root, "g")
            drawing.tooltip(heading, step.text)
            shape(heading, "line", x1=x, x2=x, y1=_TOP - 24, y2=bottom, stroke="line")
            text(heading, x + 6, _TOP - 10, str(number), "quiet")
        for lane, top in zip(self.lanes, tops, strict=True):
            self._draw_lane(root, lane, edges, top)
        drawing.footnotes(root, bottom + 1.5 * LINE, notes)
        gutter = shape(root, "g", data_pinned="")
        shape(gutter, "rect", y=_TOP - 26, width=left - 2, height=bottom - _TOP + 26, fill="card")
        for name, top in zip(names, tops, strict=True):
            for number, line in enumerate(name):
                text(gutter, MARGIN, top + 19 + number * LINE, line, font_weight="bold")
        return root

    def _widths(self) -> list[float]:
        """Each step is just wide enough for the runs that end with it."""
        widths: list[float] = [_NARROWEST] * len(self.steps)
        runs = (run for lane in self.lanes for run in _runs(lane))
        for start, end, answer in sorted(runs, key=lambda run: run[1]):
            lack = text_width(_label(answer)) + _PADDING - sum(widths[start:end])
            widths[end - 1] += max(0, round(lack))
        return widths

    def _draw_lane(self, root: Element, lane: Row, edges: list[float], y: float) -> None:
        for start, end, answer in _runs(lane):
            if not _held(answer):
                continue
            (_, colour, word), x, step = _look(answer), edges[start], self.steps[start]
            link = json.dumps({"mind": lane.mind, "at": step.at})
            run = shape(root, "g", data_answer=link)
            drawing.tooltip(run, f"{_held(answer)}, {word} from step {start + 1}: {step.text}")
            box = {"x": x + 2, "y": y, "width": edges[end] - x - 4, "height": _LANE - 6, "rx": 6}
            shape(run, "rect", **box, fill=_TINTS.get(colour, f"{colour}-tint"))
            stands_out = answer.status is Status.FALSE_BELIEF or answer.mistaken
            if stands_out:
                shape(run, "rect", x=x + 2, y=y, width=4, height=_LANE - 6, fill=colour)
            weight = "bold" if stands_out else "normal"
            text(run, x + 12, y + 19, _label(answer), colour, font_weight=weight)


def timeline(
    scope: Scope,
    subject: str,
    predicate: str | None,
    mind: Sequence[str],
    at: When | None,
    agents: str,
    qualifier: str,
) -> TimelinePicture:
    with scope.engine:
        about = Subject.of(scope, subject, predicate, mind, at, qualifier)
        reasoner, slot, outer = about.reasoner, about.slot, about.outer

        def changes(chain: Chain) -> dict[Instant, str | None]:
            found = reasoner.minds.changes(chain, slot, about.now)
            return {instant: cause for instant, cause in found.items() if instant <= about.now}

        inner = [(*outer, name) for name in agents_inside(reasoner, outer, agents)]
        if not reasoner.scenario.clearance.sees_reality:
            inner = list(filter(changes, inner))
        notes = []
        if len(inner) > MAX_PICTURE_AGENTS:
            notes.append(f"{MAX_PICTURE_AGENTS} of {len(inner):,} agents, the wrong ones first.")
            inner.sort(key=lambda chain: not is_wrong(reasoner, chain, slot, about.now))
            del inner[MAX_PICTURE_AGENTS:]
        chains = [*baselines(reasoner, outer), *inner]
        causes: dict[Instant, str | None] = {}
        for chain in chains:
            causes |= {at: id for at, id in changes(chain).items() if not causes.get(at)}
        if len(causes) > MAX_PICTURE_STEPS:
            notes.append(f"The last {MAX_PICTURE_STEPS} of {len(causes):,} changes.")
        steps, columns = [], list[list[Answer]]()
        # A status can also change for a reason elsewhere, so the picture ends with what holds now.
        for instant in sorted({*sorted(causes)[-MAX_PICTURE_STEPS:], about.now}):
            column = [answer_on(scope, reasoner, chain, slot, instant) for chain in chains]
            before = list(map(_label, columns[-1])) if columns else [""] * len(chains)
            if list(map(_label, column)) != before:
                columns.append(column)
                steps.append(_step(reasoner, instant, causes))
        lanes = [Row(chain, [each[n] for each in columns]) for n, chain in enumerate(chains)]
        notes += [] if steps else ["Nobody has held anything on it yet."]
        return TimelinePicture(about.title("Who believed what"), steps, lanes, notes)


def _step(reasoner: Reasoner, instant: Instant, causes: dict[Instant, str | None]) -> Step:
    entry = reasoner.find(cause) if (cause := causes.get(instant)) else None
    time = time_of(instant, bool(reasoner.scenario.dated))
    when = f" ({time.plain()})" if time else ""
    if entry is None or not isinstance(entry.item, Event | Record):
        words = "What was held ended or changed" if instant in causes else "As things stand"
        return Step(time.plain() if time else None, f"{words}{when}.")
    at = entry.id if entry.instant == instant or not time else time.plain()
    return Step(at, in_words(reasoner, entry) + when)


def _name(mind: Chain) -> list[str]:
    """In lines, so that a long one leaves room for the lanes on a phone."""
    return wrap(" \u203a ".join(mind), _LONGEST_LINE) or ["Reality"]


def _runs(lane: Row) -> list[tuple[int, int, Answer]]:
    """The steps from which and until which each answer stood."""
    runs = []
    for _, group in groupby(enumerate(lane.answers), lambda each: _label(each[1])):
        (start, answer), *rest = group
        runs.append((start, start + len(rest) + 1, answer))
    return runs


def _look(answer: Answer) -> tuple[str, str, str]:
    """A sign, a colour and a word."""
    if not answer.mind:
        return "", "accent", "so"
    if answer.mistaken and len(answer.mind) > 1:
        return _MISATTRIBUTED
    return _LOOKS[answer.status]


def _held(answer: Answer) -> str:
    if answer.values:
        return " ".join(filter(None, (", ".join(map(value_text, answer.values)), answer.unit)))
    if possible := answer.possible:
        few = len(possible) <= _MOST_POSSIBLE
        return " or ".join(map(value_text, possible)) if few else f"one of {len(possible):,}"
    return f"not {', '.join(map(value_text, answer.ruled_out))}" if answer.ruled_out else ""


def _label(answer: Answer) -> str:
    held = _held(answer)
    return held and f"{_look(answer)[0]} {held}".lstrip()
