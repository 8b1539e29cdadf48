"""The hearer's table, slowly and plainly: every mind is kept whole, and updated by every event.

It shares no code with the engine, and knows of one single-valued matter and of named audiences.
"""

from dataclasses import dataclass, field, replace
from itertools import pairwise, product

DEFAULT_TRUST = 0.8
ITSELF = None


@dataclass
class Held:
    value: str
    kind: str
    date: int
    origin: str
    said: int
    news: bool = False
    sure: bool = True
    first_hand: bool = False
    sources: set = field(default_factory=set)


class Model:
    def __init__(self, agents, nature, subject, depth=3):
        every = (c for n in range(1, depth + 1) for c in product(agents, repeat=n))
        self.beliefs = {c: [] for c in every if all(a != b for a, b in pairwise(c))}
        self.given_up = {chain: [] for chain in self.beliefs}
        """For each mind: a value, when it went for more than a bare word, and who was there."""
        self.nature, self.subject, self.time = nature, subject, 0
        self.trusts, self.first_lies, self.liars = {}, {}, []

    def values(self, chain):
        return sorted(held.value for held in self.beliefs[chain])

    def add(self, item):
        self.time += 1
        getattr(self, item.get("event") or item["declare"])(item)

    def set(self, item):
        for chain in self._within(item["witnesses"]):
            seen = Held(item["object"], "founded", self.time, chain[-1], self.time, first_hand=True)
            self._adopt(chain, replace(seen, sources={ITSELF}), [], item["witnesses"])

    def unlearn(self, item):
        for chain in self.beliefs:
            if chain[0] == item["who"]:
                self.beliefs[chain], self.given_up[chain] = [], []

    def trust(self, item):
        self.trusts[item["hearer"], item["speaker"]] = item["level"]
        if item["level"] < 0.5:
            own = self.beliefs[item["hearer"],]
            own[:] = [held for held in own if held.sources != {item["speaker"]}]

    def tell(self, item):
        speaker, audience = item["speaker"], [item["speaker"], *item["to"]]
        p, is_lie = self._claim(item)
        if is_lie:
            self.liars.append(speaker)
        refused = set()
        for chain in self._within(audience):  # Shorter chains come first.
            rivals = [q for q in self.beliefs[chain] if q.value != p.value]
            ties = []
            if chain == (speaker,):
                is_same = not rivals and self.values(chain) and p.date != self.time
                takes = not is_lie and not is_same
            elif chain[1:] in ((), (speaker,)) and self._trust(chain[0], speaker) < 0.5:
                takes = False
            elif chain[-1] == speaker:
                takes = not (chain[:-1] in refused and any(q.first_hand for q in rivals))
            else:
                outcomes = [self._weigh(chain, speaker, p, q) for q in rivals]
                ties = [q for q, outcome in zip(rivals, outcomes, strict=True) if outcome == "both"]
                takes = "keep" not in outcomes
            if takes:
                source = ITSELF if chain[-1] == speaker else speaker
                first_hand = p.kind == "founded" and p.origin == chain[-1]
                self._adopt(
                    chain, replace(p, first_hand=first_hand, sources={source}), ties, audience
                )
            else:
                refused.add(chain)

    def _claim(self, item):
        speaker, value, news = item["speaker"], item["object"], item.get("news", False)
        own = self.beliefs[speaker,]
        rivals, same = ([h for h in own if (h.value == value) is side] for side in (False, True))
        saw_otherwise = any(q.first_hand for q in rivals)
        sincere = item.get("sincere")
        is_lie = sincere is False or (saw_otherwise and not sincere and not news)
        p = Held(value, "update" if news or rivals else "bare", self.time, speaker, self.time, news)
        if is_lie:
            p = replace(
                p, kind="bare", date=self.first_lies.setdefault((speaker, value), self.time)
            )
        elif same and not (news and same[0].kind == "bare"):
            [held] = same
            said = self.time if held.origin == speaker else held.said
            p = Held(value, held.kind, held.date, held.origin, said, held.news or news)
        return replace(p, sure=item.get("confidence", 1) >= 0.5), is_lie

    def _weigh(self, chain, speaker, p, q):
        hearer, founded = chain[-1], p.kind == "founded"
        later = p if p.date >= q.date else q
        steady_and_new = self.nature == "steady" and (later.kind == "founded" or later.news)
        old_news = any(
            value == p.value and when > p.date and not (founded and speaker in present)
            for value, when, present in self.given_up[chain]
        )

        def trust(source):
            return self._trust(hearer, source) if len(chain) == 1 else DEFAULT_TRUST

        theirs, held = trust(speaker), max(map(trust, q.sources))
        rows = [
            (p.origin == hearer or (q.sure and not p.sure), "keep"),
            (p.sure and not q.sure, "take"),
            (q.sources == {speaker}, "take"),
            (p.origin == q.origin and not q.first_hand, "take" if p.said >= q.said else "keep"),
            (old_news, "keep"),
            (self.nature != "steady" and q.kind == "bare" and founded, "take"),
            (self.nature == "changing" or steady_and_new, "take" if later is p else "keep"),
            (
                q.first_hand or (ITSELF in q.sources and hearer == self.subject and not founded),
                "keep",
            ),
            (q.sources == {ITSELF} and founded, "take"),
            (True, "both" if theirs == held else "take" if theirs > held else "keep"),
        ]
        return next(outcome for fits, outcome in rows if fits)

    def _adopt(self, chain, new, spared, present):
        kept, is_bare = list(spared), new.kind == "bare"
        for old in self.beliefs[chain]:
            if old.value == new.value and not (new.kind == "founded" and new.date == self.time):
                rank = [(h.kind != "bare", h.date, h.said) for h in (old, new)]
                saw_it = old.first_hand and not new.first_hand and new.date <= old.date
                lead = new if rank[1] >= rank[0] and not saw_it else old
                new = replace(
                    lead,
                    said=max(old.said, new.said) if old.origin == new.origin else lead.said,
                    sure=old.sure or new.sure,
                    first_hand=old.first_hand or new.first_hand,
                    sources=old.sources | new.sources,
                )
        for old in self.beliefs[chain]:
            if old.value != new.value and old not in spared and not is_bare:
                self.given_up[chain].append((old.value, self.time, present))
        self.beliefs[chain] = [*kept, new]

    def _trust(self, hearer, speaker):
        return self.trusts.get((hearer, speaker), DEFAULT_TRUST)

    def _within(self, audience):
        return [chain for chain in self.beliefs if set(chain) <= set(audience)]
