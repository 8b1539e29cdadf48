"""Who told whom about one matter, and who took their word: a line down for each agent."""

from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from msgspec import Struct

from tom_graph.engine.scope import Scope, When
from tom_graph.language.phrases import Phrases, phrasebook
from tom_graph.pictures import drawing
from tom_graph.pictures.drawing import LINE, MARGIN, Picture, shape, text, text_width
from tom_graph.pictures.subject import Subject
from tom_graph.questions.answers import HeardClaim
from tom_graph.questions.browsing.chronicle import is_lie
from tom_graph.questions.browsing.filters import AgentFilter
from tom_graph.questions.one_mind import claims
from tom_graph.values.limits import MAX_PICTURE_AGENTS, MAX_PICTURE_STEPS

_ROW = 52
_TOP = 72
_NARROWEST = 96
_RADIUS = 9


class Telling(Struct, frozen=True):
    speaker: str
    text: str
    """The claim, in English."""
    is_lie: bool
    hearers: dict[str, HeardClaim]
    """What became of it in each."""


@dataclass(frozen=True, repr=False)
class TellingsPicture(Picture):
    title: str
    agents: list[str]
    tellings: list[Telling]
    """Oldest first."""
    notes: list[str]
    """What is left out."""

    def __repr__(self) -> str:
        return f"<Diagram of {len(self.tellings)} claims: {self.title}>"

    def _draw(self) -> Element:
        gap = max(_NARROWEST, text_width(*self.agents) + MARGIN)
        xs = {agent: MARGIN + gap * (place + 0.5) for place, agent in enumerate(self.agents)}
        labels = [
            f"{number}. {each.text}{' (a lie)' * each.is_lie}"
            for number, each in enumerate(self.tellings, 1)
        ]
        starts = [min(xs[a] for a in (t.speaker, *t.hearers) if a in xs) for t in self.tellings]
        notes = ["●\xa0said it\xa0\xa0\xa0✓\xa0took it\xa0\xa0\xa0✗\xa0refused it"] * bool(labels)
        notes += [
            f"{number}. {heard.why}"
            for number, telling in enumerate(self.tellings, 1)
            for hearer, heard in telling.hearers.items()
            if hearer in xs and not heard.taken
        ] + self.notes
        bottom = _TOP + len(labels) * _ROW if labels else _TOP - 2 * LINE
        ends = (x + text_width(label) for x, label in zip(starts, labels, strict=True))
        width = max(MARGIN + gap * len(xs), MARGIN + text_width(*notes), *ends) + MARGIN
        root = drawing.canvas(width, bottom + (len(notes) + 1) * LINE + MARGIN, self.title)
        for agent, x in xs.items():
            text(root, x, _TOP - 10, agent, font_weight="bold", text_anchor="middle")
            shape(root, "line", x1=x, x2=x, y1=_TOP, y2=bottom, stroke="line")
        for row, (telling, x, label) in enumerate(zip(self.tellings, starts, labels, strict=True)):
            y, colour = _TOP + row * _ROW + 36, "bad" if telling.is_lie else "accent"
            shape(root, "rect", x=x - 2, y=y - 29, width=text_width(label), height=17, fill="card")
            text(root, x - _RADIUS, y - 16, label, "bad" if telling.is_lie else "ink")
            _draw_arrows(root, telling, xs, y, colour)
        drawing.footnotes(root, bottom + 1.5 * LINE, notes)
        return root


def _draw_arrows(
    root: Element, telling: Telling, xs: dict[str, float], y: float, colour: str
) -> None:
    source = xs[telling.speaker]
    hearers = {xs[name]: heard for name, heard in telling.hearers.items() if name in xs}
    left, right = min(source, *hearers), max(source, *hearers)
    shape(root, "line", x1=left, x2=right, y1=y, y2=y, stroke=colour, stroke_width=2)
    shape(root, "circle", cx=source, cy=y, r=5, fill=colour)
    for x, heard in hearers.items():
        back = -1 if x > source else 1
        tip, base = x + back * _RADIUS, x + back * (_RADIUS + 9)
        mark, (sign, ink) = shape(root, "g"), ("✓", "good") if heard.taken else ("✗", "bad")
        drawing.tooltip(mark, heard.why)
        shape(mark, "path", d=f"M{tip:g} {y:g}L{base:g} {y - 5:g}v10z", fill=colour)
        shape(mark, "circle", cx=x, cy=y, r=_RADIUS, fill=f"{ink}-tint", stroke=ink)
        text(mark, x, y + 4.5, sign, ink, text_anchor="middle")


def tellings(
    scope: Scope,
    subject: str,
    predicate: str | None,
    mind: Sequence[str],
    at: When | None,
    agents: str,
) -> TellingsPicture:
    with scope.engine:
        about = Subject.of(scope, subject, predicate, mind, at)
        wanted = AgentFilter(about.reasoner.scenario, agents)
        found = [t for t in _tellings(scope, about, at) if wanted.keeps(t.speaker, *t.hearers)]
        shown, notes = found[-MAX_PICTURE_STEPS:], []
        if len(shown) < len(found):
            notes.append(f"The last {len(shown)} of {len(found):,} claims.")
        # Each claim keeps its speaker and one hearer, however many are left out.
        needed = {a for t in shown for a in (t.speaker, max(t.hearers, key=wanted.keeps))}
        names = list(dict.fromkeys(a for t in shown for a in (t.speaker, *t.hearers)))
        room = max(0, MAX_PICTURE_AGENTS - len(needed))
        left_out = set([name for name in names if name not in needed][room:])
        if left_out:
            notes.append(f"{len(left_out):,} more hearers are not shown.")
        notes += [] if found else ["No claim about it has reached anybody."]
        names = [name for name in names if name not in left_out]
        return TellingsPicture(about.title("Who told whom"), names, shown, notes)


def _tellings(scope: Scope, about: Subject, at: When | None) -> list[Telling]:
    reasoner, (subject, predicate, _) = about.reasoner, about.slot
    heard: dict[str, dict[str, HeardClaim]] = {}
    for agent in sorted(reasoner.minds.plain.agents_near(about.slot)):
        chain = about.outer if about.outer[-1:] == (agent,) else (*about.outer, agent)
        for claim in claims(scope, chain, subject, predicate, at):
            if claim.speaker != agent:
                heard.setdefault(claim.id, {})[agent] = claim
    book, phrases = phrasebook(reasoner.scenario), Phrases(reasoner.scenario)
    found = []
    for entry in sorted(filter(None, map(reasoner.find, heard)), key=lambda entry: entry.instant):
        claim = next(iter(heard[entry.id].values()))
        words = book.phrase(phrases.held(getattr(entry.item, "mind", ()), claim.proposition))
        lied = not about.outer and is_lie(reasoner, entry)
        found.append(Telling(claim.speaker, words, lied, heard[entry.id]))
    return found
